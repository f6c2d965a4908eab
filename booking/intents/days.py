"""For the date step: which day is meant, why one is refused, and which to offer."""

from datetime import date, timedelta

from booking.context import IntentContext
from booking.intents.needs import (
    about_the_offer,
    agreed,
    as_day,
    chosen_day,
    chosen_time,
    need_of,
    wanted_window,
)
from booking.reading.result import Reading
from booking.replies import FollowUp, Invalid, Option, Reply, Stop
from booking.schedule.availability import Need, periods

OFFERED = 3
OFFERED_IN_A_PERIOD = 7
_DAY = timedelta(1)
_NO_DAYS = (date.max.isoformat(), date.min.isoformat())


async def mentioned(ctx: IntentContext) -> Reading | str | None:
    if ctx.direct and as_day(ctx.text):
        return None  # already a value
    reading = ctx.reading
    if shift := reading.shift:
        day, _ = await agreed(ctx)
        if day or ctx.conversation.intent == "reschedule" or shift % _DAY:
            return (day + shift).isoformat() if day and not shift % _DAY else None
    if ctx.mentions("same") and not reading.dates and (kept := await _kept_day(ctx)):
        return kept.isoformat()
    # With a day chosen, "earlier" and "the earliest" are about its times.
    wishes = reading.wish and (ctx.asked == "date" or not chosen_day(ctx))
    rejects = reading.rejected_dates and (ctx.asked == "date" or chosen_day(ctx))
    if reading.dates or reading.period or wishes or rejects:
        return reading
    if ctx.asked == "time" and ctx.mentions("other_days") and (day := chosen_day(ctx)):
        return Reading(rejected_dates=(day,))
    return None if reading.times or reading.window else about_the_offer(ctx, "date")


async def _kept_day(ctx: IntentContext) -> date | None:
    """ "Same time next week" keeps the weekday, and "same day" the day."""
    day, _ = await agreed(ctx)
    if not day or not ctx.reading.period:
        return day if ctx.mentions("same_day") else None
    first, last = ctx.reading.period
    is_a_week = first.weekday() == 0 and (last - first).days == 6
    return first + _DAY * day.weekday() if is_a_week else None


def show(ctx: IntentContext, value: str) -> str:
    return ctx.wording.day(date.fromisoformat(value))


async def ask(ctx: IntentContext) -> Reply:
    need, calendar = await need_of(ctx), ctx.calendar
    free = await _suitable(ctx, need, calendar.today, calendar.last_day, OFFERED)
    if not free:
        raise Stop(ctx.message("NOTHING_FREE"))
    return _offering(ctx, "ASK_DATE", free)


async def meant(ctx: IntentContext, need: Need, value: object) -> date | None:
    """The one day that a value stands for. Where several stay possible, asks."""
    if not isinstance(value, Reading):
        if day := as_day(value):
            return day
        raise Invalid(ctx.message("NOT_UNDERSTOOD"))
    if value.window and not value.times:
        ctx.notes["window"] = [f"{bound:%H:%M}" for bound in value.window]
    first, last = map(date.fromisoformat, ctx.notes.pop("days", _NO_DAYS))
    if len(value.dates) == 1:
        # After "next week", a bare "Tuesday" is that week's.
        in_view = (first + _DAY * n for n in range(min((last - first).days + 1, 31)))
        return next(filter(value.could_mean, in_view), value.dates[0])
    if value.dates:
        free = [day for day in value.dates if await ctx.calendar.is_free(need, day)]
        if len(free) > 1 or value.conflict:
            raise _asking(ctx, "WHICH_DAY", sorted(value.dates if value.conflict else free))
        return (free or value.dates)[0]
    if (chosen := chosen_day(ctx)) and value.rejected().could_mean(chosen):
        del ctx.slots["date"]
    elif chosen and not value.period and not value.wish:
        return None
    return await _narrowed(ctx, need, value)


async def refusal(ctx: IntentContext, need: Need, day: date) -> Invalid:
    calendar = ctx.calendar
    first = calendar.last_day - _DAY * 6 if day > calendar.last_day else day
    nearest = await _suitable(ctx, need, first, calendar.last_day, OFFERED)
    return _with_nearest(ctx, _reason(ctx, need, day), nearest)


def _reason(ctx: IntentContext, need: Need, day: date) -> str:
    calendar, named = ctx.calendar, ctx.wording.day(day)
    if day < calendar.today:
        return ctx.message("DAY_PAST", day=named)
    if day > calendar.last_day:
        return ctx.message("DAY_TOO_FAR", last_day=ctx.wording.day(calendar.last_day))
    if not periods(ctx.business, day):
        return ctx.message("DAY_CLOSED", day=named)
    if need.staff and not periods(ctx.business, day, need.staff):
        return ctx.message("DAY_OFF", day=named, staff=need.staff.name)
    return ctx.message("DAY_FULL", day=named)


async def _narrowed(ctx: IntentContext, need: Need, reading: Reading) -> date | None:
    """For "next week", "the earliest", "anything later" and "not Tuesday"."""
    calendar = ctx.calendar
    first, last = reading.period or (calendar.today, calendar.last_day)
    offered = [day for *_, value in ctx.notes.get("options", ()) if (day := as_day(value))]
    if reading.wish == "later" and offered and not reading.period:
        first = max(offered) + _DAY
    elif reading.wish == "earlier" and offered and not reading.period:
        first, last = min(offered) - _DAY * 7, min(offered) - _DAY
    count = OFFERED_IN_A_PERIOD if (last - first).days < OFFERED_IN_A_PERIOD else OFFERED
    free = await _suitable(ctx, need, first, last, count + len(reading.rejected_dates))
    free = [day for day in free if day not in reading.rejected_dates][:count]
    if free and reading.wish == "earliest":
        return free[0]
    if not free:
        start = first if first <= calendar.last_day else calendar.today
        nearest = await _suitable(ctx, need, start, calendar.last_day, OFFERED)
        raise _with_nearest(ctx, ctx.message("NOTHING_THEN"), nearest)
    raise _asking(ctx, "ASK_DATE", free, reading.period)


def _asking(
    ctx: IntentContext, message: str, free: list[date], period: tuple[date, date] | None = None
) -> FollowUp:
    ctx.notes["days"] = [day.isoformat() for day in period or (free[0], free[-1])]
    question = _offering(ctx, message, free)
    return FollowUp(question.text, question.options)


async def _suitable(
    ctx: IntentContext, need: Need, first: date, last: date, count: int
) -> list[date]:
    """Free days that have the time or part of the day asked for; failing that, any free days."""
    at = chosen_time(ctx)
    for between in (at, at) if at else wanted_window(ctx), None:
        if free := await ctx.calendar.free_days(need, first, last, count, between=between):
            return free
    return []


def _with_nearest(ctx: IntentContext, reason: str, nearest: list[date]) -> Invalid:
    if not nearest:
        return Invalid(reason, understood=True)
    offer = _offering(ctx, "NEAREST_DAYS", nearest)
    return Invalid(f"{reason} {offer.text}", offer.options, understood=True)


def _offering(ctx: IntentContext, message: str, free: list[date]) -> Reply:
    named = ctx.language.either([ctx.wording.day(day) for day in free])
    options = [Option(ctx.wording.day(day, short=True), day.isoformat()) for day in free]
    return Reply(ctx.message(message, options=named), options)
