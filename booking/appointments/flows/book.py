"""Booking an appointment: four slots, four steps and a last action.

A step's `extract` turns the customer's words into the form that the slot stores, and its validator
accepts or refuses that. To add a slot, extend `SLOT_ORDER` and declare its step just like these.
"""

from booking import Flow, IntentContext, IntentResult, found_for, handle_flow
from booking.appointments.steps import days, limits, names, summary, time_offers, times

SLOT_ORDER = ["date", "time", "name", "confirm"]


async def handle_book(ctx: IntentContext) -> IntentResult:
    """Take this message into the customer's booking, commit the turn and return its result."""
    return await handle_flow(ctx, "book")


async def _book(ctx: IntentContext) -> str:
    """The last action. Whoever loses a race for the time is asked for another."""
    async with times.taking(ctx) as start, limits.counted(ctx):
        ctx.changed = await ctx.calendar.book(start)
    names.keep_for_next_time(ctx)
    return ctx.message("BOOK_CONFIRMED", appointment=ctx.wording.visit(ctx.appointments))


BOOK: Flow = Flow("book", SLOT_ORDER, finish=_book, on_start=limits.check, kind="book")


@BOOK.step("date", ask=days.ask, extract=days.meant, recheck=True, show=days.show)
async def _step_date(ctx: IntentContext, value: str) -> str:
    day = days.parsed(ctx, value)
    if not await ctx.calendar.is_free(day):
        raise await days.refusal(ctx, day)
    return day.isoformat()


@BOOK.step(
    "time",
    ask=time_offers.ask,
    extract=times.meant,
    compute=times.left_open,
    recheck=True,
    show=times.show,
)
async def _step_time(ctx: IntentContext, value: str) -> str:
    day, at = times.parsed(ctx, value)
    if not await ctx.calendar.is_free(day, at):
        raise await times.refusal(ctx, day, at)
    return f"{at:%H:%M}"


@BOOK.step("name", ask=names.ask, extract=found_for("name"), free_text=True, recheck=True)
async def _step_name(ctx: IntentContext, value: str) -> str:
    name = names.tidied(ctx, value)
    await names.refuse_twice_at_once(ctx, name)
    return name


@BOOK.step("confirm", ask=summary.ask, extract=found_for("confirm"))
def _step_confirm(ctx: IntentContext, value: bool) -> bool:
    """True for a yes. A no asks what to change."""
    return summary.validate(ctx, value)
