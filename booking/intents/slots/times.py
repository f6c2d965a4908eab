"""For the time step."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import date, time

from booking.business import Staff
from booking.context import IntentContext, turn_of
from booking.dialogue import buttons
from booking.dialogue.acts import Extreme, Times
from booking.dialogue.situation import as_day, as_time
from booking.dialogue.turn import Turn
from booking.errors import Taken
from booking.intents.slots import days, needs
from booking.replies import FollowUp, Invalid, Option, Reply
from booking.schedule import availability
from booking.schedule.availability import Need, instant, minute_of

OFFERED = 6
OFFERED_ON_A_PAGE = buttons.MAX_OPTIONS - 1
Action = Callable[[IntentContext], Awaitable[str]]


def show(ctx: IntentContext, value: str) -> str:
    return ctx.business.language.clock(time.fromisoformat(value))


def left_open(ctx: IntentContext) -> Times | None:
    """Remove and return the hour that waits for a day, or for an "am" or a "pm"."""
    wishes = turn_of(ctx).draft.wishes
    hours, wishes.hours = wishes.hours, ()
    return Times(hours) if hours else None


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
    turn.draft.wishes.hours = ()
    match needs.as_if_typed(turn, "time", value):
        case Times(options):
            return chosen, await _settled(turn, need, chosen, options)
        case Extreme(is_last):
            free = await _free(turn, need, chosen) if chosen else []
            suitable = list(filter(turn.draft.wishes.suits, free)) or free
            return chosen, suitable[-1 if is_last else 0] if suitable else None
    raise Invalid(turn.message("NOT_UNDERSTOOD"))


async def is_possible(turn: Turn, need: Need, day: date | None, at: time) -> bool:
    if day:
        return await turn.calendar.is_free(need, day, at)
    return availability.obstacle(need, None, at) is None


async def refusal(turn: Turn, need: Need, day: date | None, at: time) -> Invalid:
    if day and not turn.calendar.today <= day <= turn.calendar.last_day:
        return Invalid((await days.refusal(turn, need, day)).text, understood=True)
    why = reason(turn, need, day, at)
    if not day:
        return Invalid(f"{why} {turn.message('HOURS')}", understood=True)
    free = await _free(turn, need, day)
    if not free and day != needs.chosen_day(turn):
        return Invalid((await days.refusal(turn, need, day)).text, understood=True)
    offer = _nearest(turn, day, free, at)
    refused = Invalid(f"{why} {offer.text}".strip(), offer.options, understood=True)
    is_ahead = instant(day, at, need.business.zone) >= turn.calendar.earliest
    is_taken = is_ahead and not availability.obstacle(need, day, at)
    return days.or_wait(turn, refused, day, at) if is_taken else refused


async def secure(turn: Turn, need: Need, day: date, at: time) -> list[Staff | None]:
    """Under the calendar's lock: who can still take this time."""
    if free := await turn.calendar.who_is_free(need, day, at):
        return free
    raise Taken("That time was taken.")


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
    return [old.starts_at.astimezone(turn.ctx.business.zone).time()] if old else []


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
    options = [Option(language.clock(at), f"{day} {at.isoformat('minutes')}") for at in times]
    named = language.either([option.label for option in options])
    if len(times) < len(free):
        options.append(Option(turn.wording.label("more_times"), buttons.MORE))
    else:
        options.append(Option(turn.wording.label("more_days"), buttons.OTHER_DAYS))
    return Reply(turn.message(message, day=turn.wording.day(day), options=named), options)


def reason(turn: Turn, need: Need, day: date | None, at: time) -> str:
    business, minutes = need.business, need.business.step_minutes
    key = f"TIME_{availability.obstacle(need, day, at) or 'taken'}".upper()
    if day and not availability.exists(day, at, business.zone):
        key = "TIME_SKIPPED"
    elif day and key != "TIME_CLOSED" and instant(day, at, business.zone) < turn.calendar.earliest:
        is_past = instant(day, at, business.zone) < turn.ctx.now
        key, minutes = "TIME_PAST" if is_past else "TIME_TOO_SOON", business.notice_minutes
    staff = need.staff and need.staff.name
    return turn.message(key, at=business.language.clock(at), minutes=minutes, staff=staff)
