"""For the time step: which time is meant, and why it cannot be had."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import date, datetime, time

from msgspec.structs import replace

from booking import UNCHANGED, FollowUp, IntentContext, Invalid, Taken
from booking.appointments import answers, draft, situating, zones
from booking.appointments.business import name_of
from booking.appointments.draft import Progress, Wishes
from booking.appointments.found import Beside, Days, Extreme, Times, as_time
from booking.appointments.schedule.availability import exists
from booking.appointments.steps import days, time_offers, visits
from booking.appointments.zones import TIMEZONE

_TOO_EARLY = ("TIME_PAST", "TIME_TOO_SOON")
_NEVER_THEN = ("closed", "off", "service_hours", "no_class")
_NEAR_HOURS = 2


def show(ctx: IntentContext, value: str) -> str:
    day, at = draft.chosen_day(ctx) or ctx.calendar.today, time.fromisoformat(value)
    return ctx.wording.with_theirs(ctx.language.clock(at), day, at)


def parsed(ctx: IntentContext, value: object) -> tuple[date | None, time]:
    """The draft's day, if it has one yet, and this time."""
    if (at := as_time(value)) is None:
        raise Invalid(ctx.message("NOT_UNDERSTOOD"))
    return draft.chosen_day(ctx), at


def chosen_start(ctx: IntentContext) -> datetime:
    day, at = date.fromisoformat(ctx.slots["date"]), time.fromisoformat(ctx.slots["time"])
    return datetime.combine(day, at, ctx.business.zone)


async def meant(ctx: IntentContext) -> object:
    """The one time that the message stands for. Where several stay possible, asks."""
    if (found := ctx.found.get("time")) is None:
        return await _only_session(ctx)
    return await _with_its_day(ctx, found) or UNCHANGED  # "at 8" waits for its day


async def left_open(ctx: IntentContext) -> str | None:
    """The hour that has waited for a day, an "am" or a "pm", or a person, if it is settled now."""
    wishes = ctx.notes(Wishes)
    hours, wishes.hours = wishes.hours, ()
    is_zone_unknown = not ctx.wording.zone and TIMEZONE not in ctx.refusals
    if not hours:
        return await _with_someone_else(ctx)
    if wishes.hours_are_theirs and is_zone_unknown:
        return None
    return await _with_its_day(ctx, Times(hours, is_ours=not wishes.hours_are_theirs))


async def day_and_time(ctx: IntentContext, found: object) -> tuple[date | None, time | None]:
    chosen, wishes = draft.chosen_day(ctx), ctx.notes(Wishes)
    day, at = time_offers.read_value(found)
    ctx.notes(Progress).refused = None
    if at is not None:
        return chosen if ctx.is_late and chosen else day or chosen, at  # a late tap keeps the day
    wishes.hours, wishes.hours_are_theirs = (), False
    match situating.as_if_typed(ctx, "time", found):
        case Beside() as wish:
            start = await visits.start_beside(ctx, wish)
            return start.date(), start.time()
        case Times(options, is_ours=False) if ctx.wording.zone or TIMEZONE in ctx.refusals:
            return await _from_their_clock(ctx, options)
        case Times(options):
            return chosen, await _settled(ctx, chosen, options)
        case Extreme(is_last):
            free = await time_offers.free_on(ctx, chosen) if chosen else []
            suitable = list(filter(wishes.suits, free)) or free
            return chosen, suitable[-1 if is_last else 0] if free else None
    raise Invalid(ctx.message("NOT_UNDERSTOOD"))


async def refusal(ctx: IntentContext, day: date | None, at: time) -> Invalid:
    """Say why the time cannot be had, and offer the nearest that can."""
    calendar = ctx.calendar
    if day and not calendar.today <= day <= calendar.last_day:
        return Invalid((await days.refusal(ctx, day)).text, understood=True)
    why = await reason(ctx, day, at)
    if not day:
        return Invalid(
            f"{why} {ctx.message('HOURS')}" if calendar.is_ours else why, understood=True
        )
    free = await time_offers.free_on(ctx, day)
    if not free and day != draft.chosen_day(ctx):
        return Invalid((await days.refusal(ctx, day)).text, understood=True)
    offer = time_offers.nearest(ctx, day, free, at)
    text = " ".join(filter(None, [why, offer.text, await _or_a_colleague(ctx, day, at)]))
    refused = Invalid(text, offer.options, understood=True)
    is_ahead = ctx.business.instant(day, at) >= calendar.earliest
    is_taken = is_ahead and not await calendar.obstacle(day, at)
    return await days.or_wait(ctx, refused, day, at) if is_taken else refused


async def reason(ctx: IntentContext, day: date | None, at: time) -> str:
    """Why this start cannot be had, in words."""
    key, business = await _key_of_reason(ctx, day, at), ctx.business
    staff = name_of((await draft.request(ctx)).staff)
    minutes = business.notice_minutes if key in _TOO_EARLY else business.step_minutes
    why = ctx.message(key, at=ctx.wording.clock(day, at), minutes=minutes, staff=staff)
    if day and key in ("TIME_CLOSED", "TIME_OVERRUNS"):
        return f"{why} {answers.unusual_hours(ctx, day)}".strip()
    return why


@asynccontextmanager
async def taking(ctx: IntentContext) -> AsyncIterator[datetime]:
    """Lock the calendar. The loser of a race is asked for another time, and keeps the rest."""
    start = chosen_start(ctx)
    try:
        async with ctx.attempt(), ctx.calendar.locked():
            yield start
    except Taken:
        del ctx.slots["time"]
        raise await refusal(ctx, start.date(), start.time()) from None


async def _or_a_colleague(ctx: IntentContext, day: date, at: time) -> str | None:
    """Name those who are free when the chosen person is not, and keep the time for them."""
    request, stored = await draft.request(ctx), ctx.calendar.stored
    if not request.staff or not stored or not draft.has_built_in(ctx, "staff"):
        return None
    ctx.notes(Progress).refused = request.staff.name, at
    free = [
        each.name
        for each in replace(request, staff=None).people()
        if each and await stored.is_free(replace(request, staff=each), day, at)
    ]
    if not free:
        return None
    names = ctx.language.either(free[: answers.MOST_NAMES])
    return ctx.message("OR_STAFF", options=names, at=ctx.wording.clock(day, at))


async def _with_someone_else(ctx: IntentContext) -> str | None:
    """The time that one person could not give, once another is chosen who can."""
    progress, day, wishes = ctx.notes(Progress), draft.chosen_day(ctx), ctx.notes(Wishes)
    if not progress.refused or not day:
        return None
    (refused_by, at), chosen = progress.refused, (await draft.request(ctx)).staff
    if chosen and chosen.name == refused_by:
        return None
    progress.refused = None
    is_wanted = wishes.suits(at) and not draft.browsing(ctx, "time")
    return f"{at:%H:%M}" if is_wanted and at in await time_offers.free_on(ctx, day) else None


async def _only_session(ctx: IntentContext) -> str | None:
    """To choose a class and a day on which it has one session is to choose that time."""
    day, wishes = draft.chosen_day(ctx), ctx.notes(Wishes)
    service = ctx.business.service(ctx.slots.get("service"))
    if not day or not service or not service.classes or not ctx.found.keys() & {"date", "service"}:
        return None
    if "time" in ctx.slots or wishes.hours or "date" in ctx.refusals:
        return None
    free = await time_offers.free_on(ctx, day)
    return f"{free[0]:%H:%M}" if len(free) == 1 and wishes.suits(free[0]) else None


async def _with_its_day(ctx: IntentContext, found: object) -> str | None:
    """A time's button carries its own day, and another zone's time may fall on another."""
    day, at = await day_and_time(ctx, found)
    if at is None:
        return None
    if day and day != draft.chosen_day(ctx):
        if not await ctx.calendar.is_free(day, at):
            raise await refusal(ctx, day, at)
        ctx.slots["date"] = day.isoformat()
    return f"{at:%H:%M}"


async def _from_their_clock(
    ctx: IntentContext, hours: Sequence[time]
) -> tuple[date | None, time | None]:
    """The day is needed first, since the two clocks do not always differ by as much."""
    day, wishes = _their_day(ctx), ctx.notes(Wishes)
    if not day or TIMEZONE in ctx.refusals or not ctx.calendar.is_ready():
        ctx.slots.pop("time", None)
        wishes.hours, wishes.hours_are_theirs = tuple(hours), True
        return day, None
    starts = [zones.ours(ctx, day, at) for at in hours]
    offered = set() if ctx.has_named_zone else set(time_offers.on_offer(ctx, day))
    as_listed = offered.intersection(hours)
    if as_listed and offered.isdisjoint(each.time() for each in starts):
        return day, min(as_listed)  # they have copied our time from the list
    is_open = [each for each in starts if not await ctx.calendar.obstacle(each.date(), each.time())]
    ours = (is_open or starts)[0].date()
    if ours != day:
        ctx.refusals.pop("date", None)
    same_day = [each.time() for each in is_open or starts if each.date() == ours]
    return ours, await _settled(ctx, ours, same_day)


def _their_day(ctx: IntentContext) -> date | None:
    day, at = draft.chosen_day(ctx), draft.chosen_time(ctx)
    match ctx.found.get("date"):
        case Days((named,)):
            return named
    there = ctx.wording.there(day, at) if day and at is not None else None
    return there.date() if there else day


async def _settled(ctx: IntentContext, day: date | None, hours: Sequence[time]) -> time | None:
    """Opening hours settle am and pm, and so does a part of the day that was asked for."""
    if len(hours) == 1:
        return hours[0]
    calendar, wishes = ctx.calendar, ctx.notes(Wishes)
    is_open = [at for at in hours if await calendar.obstacle(day, at) not in _NEVER_THEN]
    ahead = [at for at in is_open if not day or ctx.business.instant(day, at) > ctx.now]
    possible = list(filter(wishes.suits, ahead)) or ahead
    if len(possible) < 2:
        return (possible or is_open or hours)[0]
    if not (free := [at for at in possible if await calendar.is_free(day, at)]):
        return possible[0]
    if near := await _near_the_old_time(ctx, free):
        return near
    ctx.slots.pop("time", None)
    wishes.hours = tuple(possible)
    if not day or not calendar.is_ready():
        return None
    others = await time_offers.free_on(ctx, day)
    question = time_offers.offering(ctx, "WHICH_TIME", day, sorted(free), others)
    raise FollowUp(question.text, question.options)


async def _near_the_old_time(ctx: IntentContext, hours: Sequence[time]) -> time | None:
    """Whoever changes 6 pm "to 7:30" means the evening."""
    old = [each.starts_at.astimezone(ctx.business.zone) for each in await draft.to_move(ctx)]
    held = draft.chosen_time(ctx) or next(iter(old), None)
    near = [at for at in hours if held and abs(at.hour - held.hour) <= _NEAR_HOURS]
    return near[0] if near and len({(at.hour % 12, at.minute) for at in hours}) == 1 else None


async def _key_of_reason(ctx: IntentContext, day: date | None, at: time) -> str:
    calendar, business = ctx.calendar, ctx.business
    obstacle = await calendar.obstacle(day, at) if calendar.is_ours else None
    if day and not exists(day, at, business.zone):
        return "TIME_SKIPPED"
    if day and obstacle != "closed" and (start := business.instant(day, at)) < calendar.earliest:
        return "TIME_PAST" if start < ctx.now else "TIME_TOO_SOON"
    if obstacle:
        return f"TIME_{obstacle.upper()}"
    if not calendar.is_ours:  # a diary does not say why
        return "TIME_NOT_FREE"
    service = (await draft.request(ctx)).service
    return "TIME_CLASS_FULL" if service and service.classes else "TIME_TAKEN"
