"""Answers from the business file: its FAQ, its hours, and what it tells of each service."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from booking.appointments import draft
from booking.appointments.business import Service, does
from booking.appointments.context import IntentContext
from booking.appointments.own_calendar import OwnCalendar
from booking.appointments.schedule.availability import runs_on
from booking.appointments.schedule.request import Request

MOST_NAMES = 30  # in one sentence, so that a reply fits any channel
_MOST_SERVICES, _MOST_DAYS = 12, 3  # in one answer


async def about(
    ctx: IntentContext, topic: str, entry: int, days: Sequence[date], named: Sequence[str]
) -> str:
    business, message = ctx.business, ctx.message
    match topic:
        case "faq":
            return ctx.render(business.faq[entry].answer)
        case _ if not ctx.bot.business:  # a diary knows only what is free
            return message("OFF_TOPIC")
        case "hours":
            return hours(ctx, days, named)
        case "services":
            return message("SERVICES", services=_listed([s.name for s in business.services]))
        case "staff":
            able = [p for p in business.staff if all(does(p, business.service(s)) for s in named)]
            return message("STAFF", people=_listed([p.name for p in able or business.staff]))
        case "places":
            classes = filter(None, map(business.service, named))
            return " ".join([await places(ctx, each, days) for each in classes])
        case "notice":
            notice = business.cancel_notice_hours
            return message("NOTICE", notice=f"{notice:g}") if notice else message("NO_NOTICE")
    return await about_services(ctx, topic, named)


async def places(ctx: IntentContext, service: Service, days: Sequence[date]) -> str:
    """How many places each of a class's sessions has, on these days or else on its next."""
    if not isinstance(ctx.calendar, OwnCalendar):
        return ctx.message("OFF_TOPIC")
    stored, one, lines = ctx.calendar.stored, Request(ctx.business, service), []
    days = days or await stored.free_days(one, stored.today, stored.last_day, 1)
    for day in days[:_MOST_DAYS]:
        starts = await stored.free_times(one, day)
        for at in starts:
            left = 1
            while left < (service.capacity or 0) and await stored.is_free(
                replace(one, then=[service] * left), day, at
            ):
                left += 1
            key, when = "PLACES_LEFT" if left > 1 else "PLACE_LEFT", ctx.wording.when(day, at)
            lines.append(ctx.message(key, service=service.name, when=when, count=left))
        if not starts:
            key = "DAY_FULL" if runs_on(one, day) else "DAY_NO_SERVICE"
            lines.append(ctx.message(key, day=ctx.wording.day(day), service=service.name))
    return " ".join(lines) or ctx.message("NOTHING_FREE")


def _listed(names: list[str]) -> str:
    listed = ", ".join(names[:MOST_NAMES])
    return f"{listed}, …" if len(names) > MOST_NAMES else listed


def hours(ctx: IntentContext, days: Sequence[date], named: Sequence[str] = ()) -> str:
    """The hours of these days if all are open, and otherwise the week's, or the services' own."""
    business, wording = ctx.business, ctx.wording
    open_then = {day: business.hours_on(day) for day in days}
    if days and all(open_then.values()) and not named:
        return " ".join(
            ctx.message("DAY_HOURS", day=wording.day(day), periods=wording.periods(each))
            for day, each in open_then.items()
        )
    lines = [line for day in days if (line := unusual_hours(ctx, day))]
    own = [_timetable(ctx, each) for each in business.services if each.name in named]
    return " ".join([*lines, *(own or [ctx.message("HOURS")])])


def unusual_hours(ctx: IntentContext, day: date) -> str:
    """That the day is closed or has hours of its own. Empty for an ordinary day."""
    business, wording = ctx.business, ctx.wording
    if not (open_then := business.hours_on(day)):
        return ctx.message("DAY_CLOSED", day=wording.day(day))
    if open_then == business.week[day.weekday()]:
        return ""
    return ctx.message("DAY_HOURS", day=wording.day(day), periods=wording.periods(open_then))


async def about_services(ctx: IntentContext, topic: str, named: Sequence[str]) -> str:
    """The price, length or description of the services in question, or else of them all."""
    business = ctx.business
    if not business.services:
        return ctx.message("DURATION", minutes=business.duration_minutes)
    names = named or await _being_discussed(ctx, topic)
    services = [each for each in business.services if each.name in names] or business.services
    lines = [line for each in services if (line := _about(ctx, topic, each))]
    more = ["…"] if lines[_MOST_SERVICES:] else []
    return " ".join([*lines[:_MOST_SERVICES], *more]) or ctx.message("OFF_TOPIC")


async def _being_discussed(ctx: IntentContext, topic: str) -> Sequence[str | None]:
    """The draft's services. Outside a booking, "how long?" is about the customer's own."""
    drafted = [service for guest in draft.guests(ctx) for service in guest.services if service]
    if drafted or ctx.kind == "book" or topic != "duration":
        return drafted
    return [each.service for each in await ctx.calendar.upcoming()]


def _about(ctx: IntentContext, topic: str, service: Service) -> str | None:
    name, message = service.name, ctx.message
    if topic == "price":
        return service.price and message("PRICE", service=name, price=service.price)
    if topic == "description":
        text = service.description
        return text and message("DESCRIPTION", service=name, description=text)
    return message("SERVICE_DURATION", service=name, minutes=ctx.business.minutes_of(service))


def _timetable(ctx: IntentContext, service: Service) -> str:
    table = service.classes or service.timetable or ctx.business.timetable
    week = ctx.wording.week(table.week, starts_only=bool(service.classes))
    return ctx.message("SERVICE_HOURS", service=service.name, periods=week)
