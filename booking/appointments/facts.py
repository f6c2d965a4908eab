"""Answers from the business file: hours, and what it tells of each service."""

from collections.abc import Sequence
from datetime import date

from booking.appointments.business import Service
from booking.appointments.schedule.availability import periods
from booking.appointments.schedule.need import duration
from booking.engine.turn import Turn

_MOST_SERVICES = 12  # in one answer


def hours(turn: Turn, days: Sequence[date], named: Sequence[str] = ()) -> str:
    """The hours of these days if all are open, and otherwise the week's, or the services' own."""
    business, wording = turn.ctx.business, turn.wording
    open_then = {day: periods(business, day) for day in days}
    if days and all(open_then.values()) and not named:
        return " ".join(
            turn.message("DAY_HOURS", day=wording.day(day), periods=wording.periods(each))
            for day, each in open_then.items()
        )
    lines = [line for day in days if (line := unusual_hours(turn, day))]
    own = [_timetable(turn, each) for each in business.services if each.name in named]
    return " ".join([*lines, *(own or [turn.message("HOURS")])])


def unusual_hours(turn: Turn, day: date) -> str:
    """That the day is closed or has hours of its own. Empty for an ordinary day."""
    business, wording = turn.ctx.business, turn.wording
    if not (open_then := periods(business, day)):
        return turn.message("DAY_CLOSED", day=wording.day(day))
    if open_then == business.week[day.weekday()]:
        return ""
    return turn.message("DAY_HOURS", day=wording.day(day), periods=wording.periods(open_then))


async def about_services(turn: Turn, topic: str, named: Sequence[str]) -> str:
    """The price, length or description of the services in question, or else of them all."""
    business = turn.ctx.business
    if not business.services:
        return turn.message("DURATION", minutes=business.duration_minutes)
    names = named or await _being_discussed(turn, topic)
    services = [each for each in business.services if each.name in names] or business.services
    lines = [line for each in services if (line := _about(turn, topic, each))]
    more = ["…"] if lines[_MOST_SERVICES:] else []
    return " ".join([*lines[:_MOST_SERVICES], *more]) or turn.message("OFF_TOPIC")


async def _being_discussed(turn: Turn, topic: str) -> Sequence[str | None]:
    """The draft's services. Outside a booking, "how long?" is about the customer's own."""
    drafted = [service for guest in turn.guests for service in guest.services if service]
    if drafted or turn.kind == "book" or topic != "duration":
        return drafted
    return [each.service for each in await turn.upcoming()]


def _about(turn: Turn, topic: str, service: Service) -> str | None:
    name, message = service.name, turn.message
    if topic == "price":
        return service.price and message("PRICE", service=name, price=service.price)
    if topic == "description":
        text = service.description
        return text and message("DESCRIPTION", service=name, description=text)
    return message("SERVICE_DURATION", service=name, minutes=duration(turn.ctx.business, service))


def _timetable(turn: Turn, service: Service) -> str:
    table = service.classes or service.timetable or turn.ctx.business.timetable
    week = turn.wording.week(table.week, starts_only=bool(service.classes))
    return turn.message("SERVICE_HOURS", service=service.name, periods=week)
