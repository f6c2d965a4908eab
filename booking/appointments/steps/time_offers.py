"""Which of a day's free times to offer, and the words and buttons for them."""

from datetime import date, time

from booking import IntentContext, Option, Reply
from booking.appointments import draft
from booking.appointments.button_values import OTHER_DAYS
from booking.appointments.draft import Wishes
from booking.appointments.found import as_day, as_time
from booking.appointments.schedule.availability import minute_of
from booking.appointments.steps import days
from booking.engine import buttons

OFFERED = 6
OFFERED_ON_A_PAGE = buttons.MAX_OPTIONS - 1


async def ask(ctx: IntentContext) -> Reply | None:
    """Offer the chosen day's times. None, having emptied the date, if it has none left."""
    if not (day := draft.chosen_day(ctx)):  # the time was put before the date in SLOT_ORDER
        return Reply(ctx.message("ASK_TIME_ONLY"))
    if not (free := await free_on(ctx, day)):
        # The day has filled up, or passed, since it was chosen.
        del ctx.slots["date"]
        ctx.refusals["date"] = await days.refusal(ctx, day)
        return None
    wanted, edge = await _in_view(ctx, day, free)
    if wanted:
        return offering(ctx, "ASK_TIME", day, wanted, free)
    offer = nearest(ctx, day, free, edge)
    return Reply(f"{ctx.message('NOTHING_THEN')} {offer.text}", offer.options)


def read_value(value: object) -> tuple[date | None, time | None]:
    """A stored time, or a button's, which carries its own day."""
    if isinstance(value, str) and " " in value:
        day, _, at = value.rpartition(" ")
        if day and not as_day(day):
            return None, None
        return as_day(day), as_time(at)
    return None, as_time(value)


async def free_on(ctx: IntentContext, day: date) -> list[time]:
    """The day's free times, less those that the customer has ruled out."""
    free = await ctx.calendar.free(day)
    return [at for at in free if at not in ctx.notes(Wishes).not_times]


def on_offer(ctx: IntentContext, day: date) -> list[time]:
    """That day's times among the options of the last question."""
    offered = map(read_value, draft.on_offer(ctx, "time"))
    return [at for on, at in offered if at and on == day]


async def _in_view(ctx: IntentContext, day: date, free: list[time]) -> tuple[list[time], time]:
    """The times to offer, and the one to stay near if there are none."""
    towards, wishes = draft.browsing(ctx, "time"), ctx.notes(Wishes)
    seen = await _seen(ctx, day) if towards else []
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


async def _seen(ctx: IntentContext, day: date) -> list[time]:
    """What "later" counts from: the times on offer, the chosen one, or the appointment's own."""
    offered = on_offer(ctx, day)
    if offered and (ctx.asked == "time" or draft.browsing(ctx, "time") == "more"):
        return offered
    if chosen := draft.chosen_time(ctx):
        return [chosen]
    old = await draft.to_move(ctx)
    return [old[0].starts_at.astimezone(ctx.business.zone).time()] if old else []


def _spaced(times: list[time]) -> list[time]:
    """All of them, or else one each half hour or hour if they are too many to offer."""
    if len(times) <= OFFERED:
        return times
    for minutes in 30, 60:
        spaced = sorted({minute_of(at) // minutes: at for at in reversed(times)}.values())
        if len(spaced) <= OFFERED:
            break
    return spaced


def nearest(ctx: IntentContext, day: date, free: list[time], at: time) -> Reply:
    """Offer the free times closest to `at`. An empty reply if there are none."""
    if not free:
        return Reply("")
    closest = sorted(free, key=lambda other: abs(minute_of(other) - minute_of(at)))[:OFFERED]
    return offering(ctx, "NEAREST_TIMES", day, sorted(closest), free)


def offering(
    ctx: IntentContext, message: str, day: date, times: list[time], free: list[time]
) -> Reply:
    language, times = ctx.language, times[:OFFERED_ON_A_PAGE]
    clock = ctx.wording.clock
    options = [Option(clock(day, at), f"{day} {at.isoformat('minutes')}") for at in times]
    named = language.either([option.label for option in options])
    if len(times) < len(free):
        options.append(Option(ctx.wording.label("more_times"), buttons.MORE))
    else:
        options.append(Option(ctx.wording.label("more_days"), OTHER_DAYS))
    text = ctx.message(message, day=ctx.wording.day(day), options=named)
    if ctx.wording.there(day, times[0]):  # each is given on two clocks
        text = f"{text} {ctx.message('YOUR_TIME')}"
    return Reply(text, options)
