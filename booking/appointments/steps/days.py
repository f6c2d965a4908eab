"""For the date step: which day is meant, why it cannot be had, and which to offer."""

from datetime import date, time

from booking import UNCHANGED, FollowUp, IntentContext, Invalid, Option, Reply, Stop
from booking.appointments import answers, draft, situating
from booking.appointments.button_values import WAIT
from booking.appointments.draft import Progress, Wishes
from booking.appointments.found import Days, Extreme, as_day
from booking.appointments.rules.subscriptions import WAITING_LIST
from booking.appointments.schedule.availability import runs_on
from booking.appointments.schedule.request import Request
from booking.engine import buttons
from booking.reading.days import DAY, WEEK, week_of
from booking.reading.result import Period

OFFERED = 3
OFFERED_IN_A_WEEK = 7


def show(ctx: IntentContext, value: str) -> str:
    return ctx.wording.day(date.fromisoformat(value))


async def ask(ctx: IntentContext) -> Reply:
    calendar = ctx.calendar
    first, last = await _in_view(ctx)
    count = OFFERED_IN_A_WEEK if last - first < WEEK else OFFERED
    if free := await _suitable(ctx, first, last, count):
        return _offering(ctx, "ASK_DATE", free)
    ctx.notes(Wishes).period = None
    nearest = await _suitable(ctx, first, calendar.last_day, OFFERED)
    nearest = nearest or await _suitable(ctx, calendar.today, calendar.last_day, OFFERED)
    if not nearest:
        raise Stop(ctx.message("NOTHING_FREE"))
    offer = _offering(ctx, "NEAREST_DAYS", nearest)
    return Reply(f"{ctx.message('NOTHING_THEN')} {offer.text}", offer.options)


def parsed(ctx: IntentContext, value: object) -> date:
    if not (day := as_day(value)):
        raise Invalid(ctx.message("NOT_UNDERSTOOD"))
    return day


async def meant(ctx: IntentContext) -> object:
    """The one day that the message stands for. Where several stay possible, asks."""
    if (found := ctx.found.get("date")) is None:
        return None
    day = as_day(found) or await _settled(ctx, found)
    return day.isoformat() if day else UNCHANGED  # "the earliest", where nothing is free


async def _settled(ctx: IntentContext, found: object) -> date | None:
    match situating.as_if_typed(ctx, "date", found):
        case Days((only,)):
            return _on_our_calendar(ctx, only)
        case Days(options, conflict):
            free = [day for day in options if await ctx.calendar.is_free(day)]
            if len(free) < 2 and not conflict:
                return (free or options)[0]
            question = _offering(ctx, "WHICH_DAY", sorted(options if conflict else free))
            raise FollowUp(question.text, question.options)
        case Extreme():
            first, last = ctx.notes(Wishes).period or (ctx.calendar.today, ctx.calendar.last_day)
            return next(iter(await _suitable(ctx, first, last, 1)), None)
    raise Invalid(ctx.message("NOT_UNDERSTOOD"))


def _on_our_calendar(ctx: IntentContext, day: date) -> date:
    """Wednesday morning in Sydney is Tuesday evening in London."""
    window = ctx.notes(Wishes).window
    is_theirs = "time" not in ctx.found and day.isoformat() not in draft.on_offer(ctx, "date")
    there = ctx.wording.there(day, window[0]) if window and is_theirs else None
    return day - (there.date() - day) if there else day


async def refusal(ctx: IntentContext, day: date) -> Invalid:
    """Say why the day cannot be had, and offer the nearest that can."""
    ctx.notes(Progress).refused_day = day
    if reason := await why_never(ctx, day):
        return await _with_nearest(ctx, day, reason)
    reason, request = ctx.message("DAY_FULL", day=ctx.wording.day(day)), await draft.request(ctx)
    if (
        request.service
        and request.service.classes
        and set(map(id, request.then)) == {id(request.service)}
    ):
        reason = await answers.places(ctx, request.service, [day])  # there may be room for fewer
    return await or_wait(ctx, await _with_nearest(ctx, day, reason), day)


async def or_wait(
    ctx: IntentContext, refused: Invalid, day: date, at: time | None = None
) -> Invalid:
    """Add the offer of the waiting list, if there is one. It is for single appointments."""
    if WAITING_LIST not in ctx.flows or (await draft.request(ctx)).then:
        return refused
    ctx.notes(Progress).missed = {"date": day.isoformat()}
    if at is not None:
        ctx.notes(Progress).missed["time"] = f"{at:%H:%M}"
    wait = Option(ctx.wording.label("waiting_list"), WAIT)
    options = [*refused.options[: buttons.MAX_OPTIONS - 1], wait]
    return Invalid(f"{refused.text} {ctx.message('OR_WAIT')}", options, understood=True)


async def _with_nearest(ctx: IntentContext, day: date, reason: str) -> Invalid:
    calendar = ctx.calendar
    first = calendar.last_day - 6 * DAY if day > calendar.last_day else day
    if not (nearest := await _suitable(ctx, first, calendar.last_day, OFFERED)):
        return Invalid(reason, understood=True)
    offer = _offering(ctx, "NEAREST_DAYS", nearest)
    if day - calendar.today < WEEK:  # "Sunday?" "Closed." "Tuesday then" still counts from today
        ctx.notes(Progress).counts_from_today = True
    return Invalid(f"{reason} {offer.text}", offer.options, understood=True)


async def why_never(ctx: IntentContext, day: date) -> str | None:
    """Why nothing can be booked on this day even if others cancel. None if it is merely full."""
    calendar, named = ctx.calendar, ctx.wording.day(day)
    if day < calendar.today:
        return ctx.message("DAY_PAST", day=named)
    if day > calendar.last_day:
        return ctx.message("DAY_TOO_FAR", last_day=ctx.wording.day(calendar.last_day))
    if not calendar.is_ours:
        return None
    request = await draft.request(ctx)
    if not request.business.hours_on(day):
        return ctx.message("DAY_CLOSED", day=named)
    if request.staff and not request.business.hours_on(day, request.staff):
        return ctx.message("DAY_OFF", day=named, staff=request.staff.name)
    for service in filter(None, request.parts):
        if not runs_on(Request(request.business, service), day):
            return ctx.message("DAY_NO_SERVICE", day=named, service=service.name)
    return None


async def _in_view(ctx: IntentContext) -> Period:
    """The days to offer from: the next page, those wished for, or from the appointment's week."""
    today, last_day = ctx.calendar.today, ctx.calendar.last_day
    offered = [day for value in draft.on_offer(ctx, "date") if (day := as_day(value))]
    towards = draft.browsing(ctx, "date")
    if offered and towards in ("later", "more"):
        return min(max(offered), last_day) + DAY, last_day + WEEK
    if offered and towards == "earlier":
        edge = max(min(offered), today)
        return edge - WEEK, edge - DAY
    if period := ctx.notes(Wishes).period:
        return period
    if towards != "earliest" and (old := await draft.to_move(ctx)):
        monday, _ = week_of(old[0].starts_at.astimezone(ctx.business.zone).date())
        return monday, last_day + WEEK
    return today, last_day + WEEK


async def _suitable(ctx: IntentContext, first: date, last: date, count: int) -> list[date]:
    """Free days that have the time or part of the day asked for; failing that, any free days."""
    at, wishes = draft.chosen_time(ctx), ctx.notes(Wishes)
    skip = wishes.rules_out if wishes.not_days else None
    wished = (at, at) if at else wishes.window
    for between in [wished, None] if wished else [None]:
        free = await ctx.calendar.free_days(first, last, count, between, skip)
        if free:
            return free
    return []


def _offering(ctx: IntentContext, message: str, free: list[date]) -> Reply:
    wording, free = ctx.wording, free[:OFFERED_IN_A_WEEK]
    ctx.notes(Progress).counts_from_today = False
    options = [Option(wording.day(day, short=True), day.isoformat()) for day in free]
    if free[0] - ctx.calendar.today > WEEK:
        options.append(Option(wording.label("earlier_days"), buttons.EARLIER))
    options.append(Option(wording.label("more_days"), buttons.MORE))
    named = ctx.language.either([wording.day(day) for day in free])
    return Reply(ctx.message(message, options=named), options)
