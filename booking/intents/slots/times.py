"""For the time step."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import date, time

from msgspec.structs import replace

from booking.context import IntentContext, turn_of
from booking.dialogue import buttons, facts, zones
from booking.dialogue.acts import Beside, Days, Extreme, Times
from booking.dialogue.situation import as_day, as_time
from booking.dialogue.turn import Turn
from booking.dialogue.zones import TIMEZONE
from booking.errors import Taken
from booking.intents.slots import days, needs, visits
from booking.replies import FollowUp, Invalid, Option, Reply
from booking.schedule import availability
from booking.schedule.availability import Need, instant, minute_of

OFFERED = 6
OFFERED_ON_A_PAGE = buttons.MAX_OPTIONS - 1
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


async def ask(ctx: IntentContext) -> Reply | None:
    turn = turn_of(ctx)
    if not (day := needs.chosen_day(turn)):  # the time was put before the date in SLOT_ORDER
        return Reply(turn.message("ASK_TIME_ONLY"))
    need = await needs.need_of(turn)
    if not (free := await _free(turn, need, day)):
        # The day has filled up, or passed, since it was chosen.
        del turn.slots["date"]
        turn.refusals["date"] = await days.refusal(turn, need, day)
        return None
    wanted, edge = await _in_view(turn, day, free)
    if wanted:
        return _offering(turn, "ASK_TIME", day, wanted, free)
    nearest = _nearest(turn, day, free, edge)
    return Reply(f"{turn.message('NOTHING_THEN')} {nearest.text}", nearest.options)


async def meant(turn: Turn, need: Need, value: object) -> tuple[date | None, time | None]:
    """The one time that a value stands for, with its day. Where several stay possible, asks."""
    chosen, (day, at) = needs.chosen_day(turn), _exact(value)
    if at is not None:
        return (chosen or day) if turn.is_late else (day or chosen), at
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
            free = await _free(turn, need, chosen) if chosen else []
            suitable = list(filter(turn.draft.wishes.suits, free)) or free
            return chosen, suitable[-1 if is_last else 0] if suitable else None
    raise Invalid(turn.message("NOT_UNDERSTOOD"))


async def is_possible(turn: Turn, need: Need, day: date | None, at: time) -> bool:
    if await visits.joined(turn, need, day, at):
        need = replace(need, off_grid=True)
    if day:
        return await turn.calendar.is_free(need, day, at)
    return availability.obstacle(need, None, at) is None


async def refusal(turn: Turn, need: Need, day: date | None, at: time) -> Invalid:
    if day and not turn.calendar.today <= day <= turn.calendar.last_day:
        return Invalid((await days.refusal(turn, need, day)).text, understood=True)
    is_joined = bool(await visits.joined(turn, need, day, at))
    why = reason(turn, replace(need, off_grid=is_joined), day, at)
    if not day:
        return Invalid(f"{why} {turn.message('HOURS')}", understood=True)
    free = await _free(turn, need, day)
    if not free and day != needs.chosen_day(turn):
        return Invalid((await days.refusal(turn, need, day)).text, understood=True)
    offer = _nearest(turn, day, free, at)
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


def _exact(value: object) -> tuple[date | None, time | None]:
    """A stored time, or a button's, which carries its own day."""
    day, _, at = value.rpartition(" ") if isinstance(value, str) else ("", "", value)
    return as_day(day), as_time(at) if as_day(day) or not day else None


async def _free(turn: Turn, need: Need, day: date) -> list[time]:
    free = await turn.calendar.free_times(need, day)
    return [at for at in free if at not in turn.draft.wishes.not_times]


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
    listed = [] if turn.has_named_zone else needs.on_offer(turn, "time")
    offered = {at for on, at in map(_exact, listed) if at and on == day}
    if offered.isdisjoint(each.time() for each in starts) and (as_listed := offered & {*hours}):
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
    question = _offering(turn, "WHICH_TIME", day, sorted(free), await _free(turn, need, day))
    raise FollowUp(question.text, question.options)


async def _in_view(turn: Turn, day: date, free: list[time]) -> tuple[list[time], time]:
    """The times to offer, and the one to stay near if there are none."""
    towards, wishes = needs.browsing(turn, "time"), turn.draft.wishes
    seen = await _seen(turn, day) if towards else []
    if towards == "more":  # unspaced and round again, so that tapping reaches every time
        following = [at for at in free if at > max(seen, default=time.max)]
        return (following or free)[:OFFERED_ON_A_PAGE], time.min
    if seen and towards == "later":
        return _spaced([at for at in free if at > max(seen)])[:OFFERED], time.max
    if seen and towards == "earlier":
        return _spaced([at for at in free if at < min(seen)])[-OFFERED:], time.min
    suitable = list(filter(wishes.suits, free))
    if towards in ("later", "latest"):
        return suitable[-OFFERED:], time.max
    return _spaced(suitable)[:OFFERED], wishes.window[0] if wishes.window else time.min


async def _seen(turn: Turn, day: date) -> list[time]:
    """What "later" counts from: the times on offer, the chosen one, or the appointment's own."""
    offered = [at for on, at in map(_exact, needs.on_offer(turn, "time")) if at and on == day]
    if offered and (turn.asked == "time" or needs.browsing(turn, "time") == "more"):
        return offered
    if chosen := needs.chosen_time(turn):
        return [chosen]
    old = await needs.to_move(turn)
    return [old[0].starts_at.astimezone(turn.ctx.business.zone).time()] if old else []


def _spaced(times: list[time]) -> list[time]:
    """All of them, or else one each half hour or hour if they are too many to offer."""
    for minutes in 1, 30, 60:
        spaced = sorted({minute_of(at) // minutes: at for at in reversed(times)}.values())
        if len(spaced) <= OFFERED:
            break
    return spaced


def _nearest(turn: Turn, day: date, free: list[time], at: time) -> Reply:
    nearest = sorted(free, key=lambda other: abs(minute_of(other) - minute_of(at)))[:OFFERED]
    return _offering(turn, "NEAREST_TIMES", day, sorted(nearest), free) if nearest else Reply("")


def _offering(turn: Turn, message: str, day: date, times: list[time], free: list[time]) -> Reply:
    language, times = turn.ctx.business.language, times[:OFFERED_ON_A_PAGE]
    clock = turn.wording.clock
    options = [Option(clock(day, at), f"{day} {at.isoformat('minutes')}") for at in times]
    named = language.either([option.label for option in options])
    if len(times) < len(free):
        options.append(Option(turn.wording.label("more_times"), buttons.MORE))
    else:
        options.append(Option(turn.wording.label("more_days"), buttons.OTHER_DAYS))
    text = turn.message(message, day=turn.wording.day(day), options=named)
    is_doubled = turn.wording.there(day, times[0])
    return Reply(f"{text} {turn.message('YOUR_TIME')}" if is_doubled else text, options)


def reason(turn: Turn, need: Need, day: date | None, at: time) -> str:
    business, minutes = need.business, need.business.step_minutes
    key = f"TIME_{availability.obstacle(need, day, at) or 'taken'}".upper()
    if day and not availability.exists(day, at, business.zone):
        key = "TIME_SKIPPED"
    elif day and key != "TIME_CLOSED" and instant(day, at, business.zone) < turn.calendar.earliest:
        is_past = instant(day, at, business.zone) < turn.ctx.now
        key, minutes = "TIME_PAST" if is_past else "TIME_TOO_SOON", business.notice_minutes
    if key == "TIME_TAKEN" and need.service and need.service.classes:
        key = "TIME_CLASS_FULL"
    staff = need.staff and need.staff.name
    why = turn.message(key, at=turn.wording.clock(day, at), minutes=minutes, staff=staff)
    is_about_hours = day and key in ("TIME_CLOSED", "TIME_OVERRUNS")
    return f"{why} {facts.unusual_hours(turn, day)}".strip() if day and is_about_hours else why
