"""Answers from the business file: hours, and what it tells of each service."""

from collections.abc import Sequence
from datetime import date

from booking.business import Service
from booking.dialogue.turn import Turn
from booking.schedule.availability import periods
from booking.schedule.need import duration

_MOST_SERVICES = 12  # in one answer


def hours(turn: Turn, days: Sequence[date], named: Sequence[str] = ()) -> str:
    """The weekly hours alone would mislead someone who asks about a holiday."""
    business = turn.ctx.business
    lines = [line for day in days if (line := unusual_hours(turn, day))]
    own = [_timetable(turn, each) for each in business.services if each.name in named]
    return " ".join([*lines, *(own or [turn.message("HOURS")])])


def unusual_hours(turn: Turn, day: date) -> str:
    business, wording = turn.ctx.business, turn.wording
    if not (open_then := periods(business, day)):
        return turn.message("DAY_CLOSED", day=wording.day(day))
    if open_then == business.week[day.weekday()]:
        return ""
    return turn.message("DAY_HOURS", day=wording.day(day), periods=wording.periods(open_then))


async def about_services(turn: Turn, topic: str, named: Sequence[str]) -> str:
    """Of the services named, or else the draft's, or else the customer's own, or else of all."""
    business = turn.ctx.business
    names: Sequence[object] = named or [each for g in turn.guests for each in g.services if each]
    if not names and turn.kind != "book" and topic == "duration":
        names = [each.service for each in await turn.upcoming()]
    if not business.services:
        return turn.message("DURATION", minutes=business.duration_minutes)
    services = [each for each in business.services if each.name in names] or business.services
    lines = [line for each in services if (line := _about(turn, topic, each))]
    more = ["…"] if lines[_MOST_SERVICES:] else []
    return " ".join([*lines[:_MOST_SERVICES], *more]) or turn.message("OFF_TOPIC")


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
