"""For the time step: which time is meant, whether it can be had, and why not."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import date, time

from msgspec.structs import replace

from booking.appointments import facts, zones
from booking.appointments.found import Beside, Days, Extreme, Times
from booking.appointments.schedule import availability
from booking.appointments.schedule.availability import instant
from booking.appointments.schedule.need import Need
from booking.appointments.steps import days, needs, time_offers, visits
from booking.appointments.zones import TIMEZONE
from booking.engine.context import IntentContext, turn_of
from booking.engine.replies import FollowUp, Invalid
from booking.engine.turn import Turn
from booking.errors import Taken

_TOO_EARLY = ("TIME_PAST", "TIME_TOO_SOON")
Action = Callable[[IntentContext], Awaitable[str]]


def show(ctx: IntentContext, value: str) -> str:
    turn, at = turn_of(ctx), time.fromisoformat(value)
    day = needs.chosen_day(turn) or turn.calendar.today
    return turn.wording.with_theirs(ctx.business.language.clock(at), day, at)


def left_open(ctx: IntentContext) -> Times | None:
    """Remove and return the hour that waits for a day, or for an "am" or a "pm"."""
    turn = turn_of(ctx)
    wishes = turn.draft.wishes
    hours, wishes.hours = wishes.hours, ()
    is_zone_unknown = not turn.wording.zone and TIMEZONE not in turn.refusals
    if not hours or (wishes.hours_are_theirs and is_zone_unknown):
        return None
    return Times(hours, is_ours=not wishes.hours_are_theirs)


async def meant(turn: Turn, need: Need, value: object) -> tuple[date | None, time | None]:
    """The one time that a value stands for, with its day. Where several stay possible, asks."""
    chosen = needs.chosen_day(turn)
    day, at = time_offers.day_and_time(value)
    if at is not None:
        if turn.is_late and chosen:  # a late tap does not change the day
            return chosen, at
        return day or chosen, at
    turn.draft.wishes.hours, turn.draft.wishes.hours_are_theirs = (), False
    match needs.as_if_typed(turn, "time", value):
        case Beside() as wish:
            start = await visits.start_beside(turn, need, wish)
            return start.date(), start.time()
        case Times(options, is_ours=False) if turn.wording.zone or TIMEZONE in turn.refusals:
            return await _from_their_clock(turn, need, options)
        case Times(options):
            return chosen, await _settled(turn, need, chosen, options)
        case Extreme(is_last):
            free = await time_offers.free_on(turn, need, chosen) if chosen else []
            if not free:
                return chosen, None
            suitable = list(filter(turn.draft.wishes.suits, free)) or free
            return chosen, suitable[-1 if is_last else 0]
    raise Invalid(turn.message("NOT_UNDERSTOOD"))


async def is_possible(turn: Turn, need: Need, day: date | None, at: time) -> bool:
    """Whether it is free or, with no day yet, within the hours of any day."""
    if await visits.joined(turn, need, day, at):
        need = replace(need, off_grid=True)
    if day:
        return await turn.calendar.is_free(need, day, at)
    return availability.obstacle(need, None, at) is None


async def refusal(turn: Turn, need: Need, day: date | None, at: time) -> Invalid:
    """Say why the time cannot be had, and offer the nearest that can."""
    if day and not turn.calendar.today <= day <= turn.calendar.last_day:
        return Invalid((await days.refusal(turn, need, day)).text, understood=True)
    is_joined = bool(await visits.joined(turn, need, day, at))
    why = reason(turn, replace(need, off_grid=is_joined), day, at)
    if not day:
        return Invalid(f"{why} {turn.message('HOURS')}", understood=True)
    free = await time_offers.free_on(turn, need, day)
    if not free and day != needs.chosen_day(turn):
        return Invalid((await days.refusal(turn, need, day)).text, understood=True)
    offer = time_offers.nearest(turn, day, free, at)
    refused = Invalid(f"{why} {offer.text}".strip(), offer.options, understood=True)
    is_ahead = instant(day, at, need.business.zone) >= turn.calendar.earliest
    is_taken = is_ahead and not availability.obstacle(need, day, at)
    return days.or_wait(turn, need, refused, day, at) if is_taken else refused


def losing_gracefully(action: Action) -> Action:
    """The loser of a race is asked for another time, and keeps their other answers."""

    async def finish(ctx: IntentContext) -> str:
        turn = turn_of(ctx)
        try:
            async with turn.lease.attempt():
                await turn.lease.begin()
                return await action(ctx)
        except Taken:
            at = time.fromisoformat(turn.slots.pop("time"))
            need = await needs.need_of(turn)
            raise await refusal(turn, need, needs.chosen_day(turn), at) from None

    return finish


async def _from_their_clock(
    turn: Turn, need: Need, hours: Sequence[time]
) -> tuple[date | None, time | None]:
    """The day is needed first, since the two clocks do not always differ by as much."""
    day, wishes = _their_day(turn), turn.draft.wishes
    if not day or TIMEZONE in turn.refusals:
        turn.slots.pop("time", None)
        wishes.hours, wishes.hours_are_theirs = tuple(hours), True
        return day, None
    starts = [zones.ours(turn, day, at) for at in hours]
    offered = set() if turn.has_named_zone else set(time_offers.on_offer(turn, day))
    as_listed = offered.intersection(hours)
    if as_listed and offered.isdisjoint(each.time() for each in starts):
        return day, min(as_listed)  # they have copied our time from the list
    is_open = [each for each in starts if not availability.obstacle(need, each.date(), each.time())]
    ours = (is_open or starts)[0].date()
    if ours != day:
        turn.refusals.pop("date", None)
    same_day = [each.time() for each in is_open or starts if each.date() == ours]
    return ours, await _settled(turn, need, ours, same_day)


def _their_day(turn: Turn) -> date | None:
    day, at = needs.chosen_day(turn), needs.chosen_time(turn)
    match turn.found.get("date"):
        case Days((named,)):
            return named
    there = turn.wording.there(day, at) if day and at is not None else None
    return there.date() if there else day


async def _settled(turn: Turn, need: Need, day: date | None, hours: Sequence[time]) -> time | None:
    """Opening hours settle am and pm, and so does a part of the day that was asked for."""
    if len(hours) == 1:
        return hours[0]
    wishes, now = turn.draft.wishes, turn.ctx.now
    is_open = [at for at in hours if availability.obstacle(need, day, at) not in ("closed", "off")]
    ahead = [at for at in is_open if not day or instant(day, at, need.business.zone) > now]
    possible = list(filter(wishes.suits, ahead)) or ahead
    if len(possible) < 2:
        return (possible or is_open or hours)[0]
    if not (free := [at for at in possible if await is_possible(turn, need, day, at)]):
        return possible[0]
    turn.slots.pop("time", None)
    wishes.hours = tuple(possible)
    if not day:
        return None
    question = time_offers.offering(
        turn, "WHICH_TIME", day, sorted(free), await time_offers.free_on(turn, need, day)
    )
    raise FollowUp(question.text, question.options)


def reason(turn: Turn, need: Need, day: date | None, at: time) -> str:
    """Why this start cannot be had, in words."""
    key, business = _key_of_reason(turn, need, day, at), need.business
    why = turn.message(
        key,
        at=turn.wording.clock(day, at),
        minutes=business.notice_minutes if key in _TOO_EARLY else business.step_minutes,
        staff=need.staff and need.staff.name,
    )
    if day and key in ("TIME_CLOSED", "TIME_OVERRUNS"):
        return f"{why} {facts.unusual_hours(turn, day)}".strip()
    return why


def _key_of_reason(turn: Turn, need: Need, day: date | None, at: time) -> str:
    zone, obstacle = need.business.zone, availability.obstacle(need, day, at)
    if day and not availability.exists(day, at, zone):
        return "TIME_SKIPPED"
    if day and obstacle != "closed":
        start = instant(day, at, zone)
        if start < turn.ctx.now:
            return "TIME_PAST"
        if start < turn.calendar.earliest:
            return "TIME_TOO_SOON"
    if obstacle:
        return f"TIME_{obstacle.upper()}"
    return "TIME_CLASS_FULL" if need.service and need.service.classes else "TIME_TAKEN"
