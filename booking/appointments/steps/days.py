"""For the date step: which day is meant, why it cannot be had, and which to offer."""

from datetime import date, time

from booking.appointments.found import Days, Extreme
from booking.appointments.rules.situation import as_day
from booking.appointments.schedule.availability import periods, runs_on
from booking.appointments.schedule.need import Need
from booking.appointments.steps import needs
from booking.engine import buttons
from booking.engine.context import IntentContext, turn_of
from booking.engine.replies import FollowUp, Invalid, Option, Reply, Stop
from booking.engine.turn import Turn
from booking.reading.days import DAY, WEEK, week_of
from booking.reading.result import Period

OFFERED = 3
OFFERED_IN_A_WEEK = 7


def show(ctx: IntentContext, value: str) -> str:
    return turn_of(ctx).wording.day(date.fromisoformat(value))


async def ask(ctx: IntentContext) -> Reply:
    turn = turn_of(ctx)
    need, calendar = await needs.need_of(turn), turn.calendar
    first, last = await _in_view(turn)
    count = OFFERED_IN_A_WEEK if last - first < WEEK else OFFERED
    if free := await _suitable(turn, need, first, last, count):
        return _offering(turn, "ASK_DATE", free)
    turn.draft.wishes.period = None
    nearest = await _suitable(turn, need, first, calendar.last_day, OFFERED)
    nearest = nearest or await _suitable(turn, need, calendar.today, calendar.last_day, OFFERED)
    if not nearest:
        raise Stop(turn.message("NOTHING_FREE"))
    offer = _offering(turn, "NEAREST_DAYS", nearest)
    return Reply(f"{turn.message('NOTHING_THEN')} {offer.text}", offer.options)


async def meant(turn: Turn, need: Need, value: object) -> date | None:
    """The one day that a value stands for. Where several stay possible, asks."""
    if day := as_day(value):
        return day
    match needs.as_if_typed(turn, "date", value):
        case Days((only,)):
            return only
        case Days(options, conflict):
            free = [day for day in options if await turn.calendar.is_free(need, day)]
            if len(free) < 2 and not conflict:
                return (free or options)[0]
            question = _offering(turn, "WHICH_DAY", sorted(options if conflict else free))
            raise FollowUp(question.text, question.options)
        case Extreme():
            first, last = turn.draft.wishes.period or (turn.calendar.today, turn.calendar.last_day)
            return next(iter(await _suitable(turn, need, first, last, 1)), None)
    raise Invalid(turn.message("NOT_UNDERSTOOD"))


async def refusal(turn: Turn, need: Need, day: date) -> Invalid:
    """Say why the day cannot be had, and offer the nearest that can."""
    if reason := why_never(turn, need, day):
        return await _with_nearest(turn, need, day, reason)
    full = await _with_nearest(turn, need, day, turn.message("DAY_FULL", day=turn.wording.day(day)))
    return or_wait(turn, need, full, day)


def or_wait(turn: Turn, need: Need, refused: Invalid, day: date, at: time | None = None) -> Invalid:
    """Add the offer of the waiting list, if there is one. It is for single appointments."""
    if not turn.ctx.business.waiting_list or need.then:
        return refused
    turn.draft.missed = {"date": day.isoformat()}
    if at is not None:
        turn.draft.missed["time"] = f"{at:%H:%M}"
    wait = Option(turn.wording.label("waiting_list"), buttons.WAIT)
    options = [*refused.options[: buttons.MAX_OPTIONS - 1], wait]
    return Invalid(f"{refused.text} {turn.message('OR_WAIT')}", options, understood=True)


async def _with_nearest(turn: Turn, need: Need, day: date, reason: str) -> Invalid:
    calendar = turn.calendar
    first = calendar.last_day - 6 * DAY if day > calendar.last_day else day
    if not (nearest := await _suitable(turn, need, first, calendar.last_day, OFFERED)):
        return Invalid(reason, understood=True)
    offer = _offering(turn, "NEAREST_DAYS", nearest)
    if day - calendar.today < WEEK:  # "Sunday?" "Closed." "Tuesday then" still counts from today
        turn.days_in_view = ()
    return Invalid(f"{reason} {offer.text}", offer.options, understood=True)


def why_never(turn: Turn, need: Need, day: date) -> str | None:
    """Why nothing can be booked on this day even if others cancel. None if it is merely full."""
    calendar, named = turn.calendar, turn.wording.day(day)
    if day < calendar.today:
        return turn.message("DAY_PAST", day=named)
    if day > calendar.last_day:
        return turn.message("DAY_TOO_FAR", last_day=turn.wording.day(calendar.last_day))
    if not periods(need.business, day):
        return turn.message("DAY_CLOSED", day=named)
    if need.staff and not periods(need.business, day, need.staff):
        return turn.message("DAY_OFF", day=named, staff=need.staff.name)
    for service in filter(None, need.parts):
        if not runs_on(Need(need.business, service), day):
            return turn.message("DAY_NO_SERVICE", day=named, service=service.name)
    return None


async def _in_view(turn: Turn) -> Period:
    """The days to offer from: the next page, those wished for, or from the appointment's week."""
    today, last_day = turn.calendar.today, turn.calendar.last_day
    offered = [day for value in needs.on_offer(turn, "date") if (day := as_day(value))]
    towards = needs.browsing(turn, "date")
    if offered and towards in ("later", "more"):
        return min(max(offered), last_day) + DAY, last_day + WEEK
    if offered and towards == "earlier":
        edge = max(min(offered), today)
        return edge - WEEK, edge - DAY
    if turn.draft.wishes.period:
        return turn.draft.wishes.period
    if towards != "earliest" and (old := await needs.to_move(turn)):
        monday, _ = week_of(old[0].starts_at.astimezone(turn.ctx.business.zone).date())
        return monday, last_day + WEEK
    return today, last_day + WEEK


async def _suitable(turn: Turn, need: Need, first: date, last: date, count: int) -> list[date]:
    """Free days that have the time or part of the day asked for; failing that, any free days."""
    at, wishes = needs.chosen_time(turn), turn.draft.wishes
    skip = wishes.rules_out if wishes.not_days else None
    wished = (at, at) if at else wishes.window
    for between in [wished, None] if wished else [None]:
        free = await turn.calendar.free_days(need, first, last, count, between=between, skip=skip)
        if free:
            return free
    return []


def _offering(turn: Turn, message: str, free: list[date]) -> Reply:
    wording, free = turn.wording, free[:OFFERED_IN_A_WEEK]
    turn.days_in_view = tuple(free)
    options = [Option(wording.day(day, short=True), day.isoformat()) for day in free]
    if free[0] - turn.calendar.today > WEEK:
        options.append(Option(wording.label("earlier_days"), buttons.EARLIER))
    options.append(Option(wording.label("more_days"), buttons.MORE))
    named = turn.ctx.business.language.either([wording.day(day) for day in free])
    return Reply(turn.message(message, options=named), options)
