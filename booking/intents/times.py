"""For the time step: which time is meant, why one is refused, and which to offer."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import date, datetime, time, timedelta

from booking.business import Staff
from booking.context import IntentContext
from booking.errors import Taken
from booking.intents import days
from booking.intents.needs import (
    about_the_offer,
    agreed,
    as_day,
    as_time,
    chosen_day,
    chosen_time,
    need_of,
    wanted_window,
)
from booking.reading.result import Reading
from booking.replies import FollowUp, Invalid, Option, Reply
from booking.schedule import availability
from booking.schedule.availability import Need, instant, minute_of

OFFERED = 6
Action = Callable[[IntentContext], Awaitable[str]]


async def mentioned(ctx: IntentContext) -> Reading | str | None:
    if ctx.direct and _exact(ctx.text)[1]:
        return None  # already a value
    reading = ctx.reading
    if reading.shift and reading.shift % timedelta(1):
        day, at = await agreed(ctx)
        if day and at:
            return f"{datetime.combine(day, at) + reading.shift:%Y-%m-%d %H:%M}"
        return Reading(wish="later" if reading.shift > timedelta() else "earlier")
    has_time = chosen_time(ctx) or ctx.conversation.intent == "reschedule"
    if ctx.asked not in ("date", "time", "appointment") and has_time and not _is_clear(reading):
        with ctx.as_answer("time", ctx.text, direct=False):  # "make it 5" is about the hour
            reading = ctx.reading if ctx.reading.correction else reading
    wishes = reading.wish and ctx.asked != "date" and not reading.shift
    rejects = reading.rejected_times and (ctx.asked == "time" or chosen_time(ctx))
    if reading.times or reading.window or wishes or rejects:
        return reading
    is_about_days = reading.dates or reading.period or not chosen_day(ctx)
    return None if is_about_days else about_the_offer(ctx, "time")


def _is_clear(reading: Reading) -> bool:
    return bool(reading.dates or reading.times or reading.name or reading.agrees)


def left_open(ctx: IntentContext) -> Reading | None:
    """ "At 8", said before the day was known."""
    readings = ctx.notes.pop("open", None)
    return Reading(times=tuple(map(time.fromisoformat, readings))) if readings else None


def show(ctx: IntentContext, value: str) -> str:
    return ctx.language.clock(time.fromisoformat(value))


async def ask(ctx: IntentContext) -> Reply | None:
    if not (day := chosen_day(ctx)):  # the time was put before the date in SLOT_ORDER
        return Reply(ctx.message("ASK_TIME_ONLY"))
    need = await need_of(ctx)
    if free := await ctx.calendar.free_times(need, day):
        return _within(ctx, day, free, *wanted_window(ctx))
    # The day has filled up, or passed, since it was chosen.
    del ctx.slots["date"]
    ctx.refusals["date"] = await days.refusal(ctx, need, day)
    return None


async def meant(ctx: IntentContext, need: Need, value: object) -> tuple[date | None, time | None]:
    """The one time that a value stands for, with its day. Where several stay possible, asks."""
    if not isinstance(value, Reading):
        day, at = _exact(value)
        if at is None:
            raise Invalid(ctx.message("NOT_UNDERSTOOD"))
        return (chosen_day(ctx) or day) if ctx.is_late else (day or chosen_day(ctx)), at
    day, still_open = chosen_day(ctx), left_open(ctx)
    if value.window:
        ctx.notes["window"] = [f"{bound:%H:%M}" for bound in value.window]
    readings = value.times
    if not readings and still_open and value.window:  # "pm"
        readings = tuple(at for at in still_open.times if _is_wanted(ctx, at))
    if readings:
        return day, await _settled(ctx, need, day, readings)
    if chosen_time(ctx) in value.rejected_times:
        del ctx.slots["time"]
    return day, await _narrowed(ctx, need, day, value) if day else None


async def is_possible(ctx: IntentContext, need: Need, day: date | None, at: time) -> bool:
    if day:
        return await ctx.calendar.is_free(need, day, at)
    return availability.obstacle(need, None, at) is None


async def refusal(ctx: IntentContext, need: Need, day: date | None, at: time) -> Invalid:
    reason = _reason(ctx, need, day, at)
    if not day:
        return Invalid(f"{reason} {ctx.message('HOURS')}", understood=True)
    free = await ctx.calendar.free_times(need, day)
    if not free and day != chosen_day(ctx):
        return Invalid((await days.refusal(ctx, need, day)).text, understood=True)
    offer = _nearest(ctx, day, free, at)
    return Invalid(f"{reason} {offer.text}".strip(), offer.options, understood=True)


async def secure(ctx: IntentContext, need: Need, day: date, at: time) -> list[Staff | None]:
    """Under the calendar's lock: who can still take this time."""
    if free := await ctx.calendar.who_is_free(need, day, at):
        return free
    raise Taken("That time was taken.")


def losing_gracefully(action: Action) -> Action:
    """The loser of a race is asked for another time, and keeps their other answers."""

    async def finish(ctx: IntentContext) -> str:
        try:
            async with ctx.lease.attempt():
                await ctx.lease.begin()
                return await action(ctx)
        except Taken:
            at = time.fromisoformat(ctx.slots.pop("time"))
            raise await refusal(ctx, await need_of(ctx), chosen_day(ctx), at) from None

    return finish


def _exact(value: object) -> tuple[date | None, time | None]:
    day, _, at = str(value).rpartition(" ")
    return as_day(day), as_time(at) if as_day(day) or not day else None


def _is_wanted(ctx: IntentContext, at: time) -> bool:
    first, last = wanted_window(ctx)
    return first <= at <= last


async def _settled(
    ctx: IntentContext, need: Need, day: date | None, readings: Sequence[time]
) -> time | None:
    """Opening hours settle am and pm, and so does a part of the day asked for earlier."""
    if len(readings) == 1:
        return readings[0]
    shut = ("closed", "off")
    is_open = [at for at in readings if availability.obstacle(need, day, at) not in shut]
    ahead = [at for at in is_open if not day or instant(day, at, ctx.business.zone) > ctx.now]
    possible = [at for at in ahead if _is_wanted(ctx, at)] or ahead
    free = [at for at in possible if await is_possible(ctx, need, day, at)]
    if len(possible) < 2 or not free:
        return (possible or is_open or readings)[0]
    if not day:
        ctx.slots.pop("time", None)
    ctx.notes["open"] = [f"{at:%H:%M}" for at in possible]
    if not day:
        return None
    question = _offering(ctx, "WHICH_TIME", day, sorted(free))
    raise FollowUp(question.text, question.options)


async def _narrowed(ctx: IntentContext, need: Need, day: date, reading: Reading) -> time | None:
    """For "in the afternoon", "anything later", "the earliest" and "not at 4"."""
    current, wish = chosen_time(ctx), reading.wish
    if current and not wish and _is_wanted(ctx, current):
        return None
    free = await ctx.calendar.free_times(need, day)
    if not (free := [at for at in free if at not in reading.rejected_times]):
        return None
    first, last = wanted_window(ctx)
    offered = [at for *_, value in ctx.notes.get("options", ()) if (at := _exact(value)[1])]
    if wish in ("earliest", "latest") and ctx.asked == "time" and not reading.dates:
        return ([at for at in free if first <= at <= last] or free)[0 if wish == "earliest" else -1]
    seen = offered if ctx.asked == "time" and not reading.dates else [current] if current else []
    if wish == "later" and seen and not reading.window:
        first, last = min([at for at in free if at > max(seen)], default=time.max), time.max
    elif wish == "earlier" and seen and not reading.window:
        first, last = time.min, max([at for at in free if at < min(seen)], default=time.min)
    question = _within(ctx, day, free, first, last, from_end=wish in ("earlier", "latest"))
    raise FollowUp(question.text, question.options)


def _within(
    ctx: IntentContext, day: date, free: list[time], first: time, last: time, from_end: bool = False
) -> Reply:
    """Free times between two bounds, spaced out if there are too many to offer."""
    wanted = [at for at in free if first <= at <= last]
    if not wanted:
        nearest = _nearest(ctx, day, free, first)
        return Reply(f"{ctx.message('NOTHING_THEN')} {nearest.text}", nearest.options)
    for minutes in 1, 30, 60:
        spaced = sorted({minute_of(at) // minutes: at for at in reversed(wanted)}.values())
        if len(spaced) <= OFFERED:
            break
    return _offering(ctx, "ASK_TIME", day, spaced[-OFFERED:] if from_end else spaced[:OFFERED])


def _nearest(ctx: IntentContext, day: date, free: list[time], at: time) -> Reply:
    nearest = sorted(free, key=lambda other: abs(minute_of(other) - minute_of(at)))[:OFFERED]
    return _offering(ctx, "NEAREST_TIMES", day, sorted(nearest)) if nearest else Reply("")


def _offering(ctx: IntentContext, message: str, day: date, free: list[time]) -> Reply:
    options = [Option(ctx.language.clock(at), f"{day} {at.isoformat('minutes')}") for at in free]
    named = ctx.language.either([option.label for option in options])
    return Reply(ctx.message(message, day=ctx.wording.day(day), options=named), options)


def _reason(ctx: IntentContext, need: Need, day: date | None, at: time) -> str:
    business, minutes = ctx.business, ctx.business.step_minutes
    key = f"TIME_{availability.obstacle(need, day, at) or 'taken'}".upper()
    if day and not availability.exists(day, at, business.zone):
        key = "TIME_SKIPPED"
    elif day and key != "TIME_CLOSED" and instant(day, at, business.zone) < ctx.calendar.earliest:
        is_past = instant(day, at, business.zone) < ctx.now
        key, minutes = "TIME_PAST" if is_past else "TIME_TOO_SOON", business.notice_minutes
    staff = need.staff and need.staff.name
    return ctx.message(key, at=ctx.language.clock(at), minutes=minutes, staff=staff)
