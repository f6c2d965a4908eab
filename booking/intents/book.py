"""Booking an appointment: four slots, four steps and a last action.

A step gets what its `extract` found in the message or, when it is rechecked, the value that it
stored. To add a slot, extend `SLOT_ORDER` and declare its step just like these.
"""

from datetime import date, time

from booking import summary
from booking.context import IntentContext
from booking.flow import Flow
from booking.handling import handle_flow
from booking.intents import days, times
from booking.intents.needs import chosen_day, chosen_time, need_of
from booking.reading.result import Reading
from booking.replies import IntentResult, Invalid, Option, Reply, Stop
from booking.schedule.availability import instant

SLOT_ORDER = ["date", "time", "name", "confirm"]
MAX_NAME_LENGTH = 100
_COLUMNS = ("service", "staff", "date", "time", "name")  # any other slot goes into `details`


async def handle_book(ctx: IntentContext) -> IntentResult:
    """Take this message into the customer's booking, commit the turn and return its result."""
    return await handle_flow(ctx, "book")


async def _book(ctx: IntentContext) -> str:
    day, at = date.fromisoformat(ctx.slots["date"]), time.fromisoformat(ctx.slots["time"])
    async with ctx.calendar.locked():
        await _refuse_over_limit(ctx)
        need = await need_of(ctx)
        free = await times.secure(ctx, need, day, at)
        ctx.appointment = await ctx.calendar.book(
            need,
            instant(day, at, ctx.business.zone),
            free[0],
            customer_id=ctx.conversation.customer_id,
            name=ctx.slots.get("name"),
            details=_details(ctx),
        )
    if ctx.appointment.name:
        ctx.store["name"] = ctx.appointment.name
    return ctx.message("BOOK_CONFIRMED", appointment=ctx.wording.appointment(ctx.appointment))


def _details(ctx: IntentContext) -> dict[str, object]:
    own = [slot for slot, step in ctx.plan.items() if slot not in _COLUMNS and not step.only_says]
    return {slot: ctx.slots[slot] for slot in own if ctx.slots.get(slot) is not None}


async def _refuse_over_limit(ctx: IntentContext) -> None:
    limit = ctx.business.max_bookings
    if len(await ctx.calendar.upcoming(ctx.conversation.customer_id)) >= limit:
        raise Stop(ctx.message("BOOK_LIMIT", limit=limit))


async def _spare_the_questions(ctx: IntentContext) -> None:
    """Tell a returning customer that they are at the limit before they answer anything."""
    if not ctx.is_first:
        await _refuse_over_limit(ctx)


BOOK = Flow(
    "book", SLOT_ORDER, finish=times.losing_gracefully(_book), on_start=_spare_the_questions
)


@BOOK.step("date", ask=days.ask, extract=days.mentioned, recheck=True, show=days.show)
async def _step_date(ctx: IntentContext, value: Reading | str) -> str | None:
    need = await need_of(ctx)
    if not (day := await days.meant(ctx, need, value)):
        return None  # "next week" only narrows what is offered
    if not await ctx.calendar.is_free(need, day):
        raise await days.refusal(ctx, need, day)
    return day.isoformat()


@BOOK.step(
    "time",
    ask=times.ask,
    extract=times.mentioned,
    compute=times.left_open,
    recheck=True,
    show=times.show,
)
async def _step_time(ctx: IntentContext, value: Reading | str) -> str | None:
    need = await need_of(ctx)
    day, at = await times.meant(ctx, need, value)
    if at is None:
        return None  # "in the afternoon" only narrows what is offered
    if not await times.is_possible(ctx, need, day, at):
        raise await times.refusal(ctx, need, day, at)
    if day:
        ctx.slots["date"] = day.isoformat()  # a time's button carries its own day
    return f"{at:%H:%M}"


def _ask_name(ctx: IntentContext) -> Reply:
    day, at = chosen_day(ctx), chosen_time(ctx)
    when = ctx.wording.when(day, at) if day and at else ctx.wording.label("appointment").lower()
    question = ctx.message("ASK_NAME", when=when)
    if not isinstance(before := ctx.store.get("name"), str):
        return Reply(question)
    return Reply(f"{question} {ctx.message('SAME_NAME', options=before)}", [Option(before, before)])


def _name_in(ctx: IntentContext) -> object:
    if ctx.asked == "name" and ctx.is_only("same"):
        return ctx.store.get("name")
    if ctx.asked != "confirm" or ctx.heard or ctx.reading.name or ctx.reading.confirm:
        return ctx.reading.name
    with ctx.as_answer("name", ctx.text):  # "sorry, John Smith": it must look like a full name
        name = ctx.reading.name or ""
    return name if " " in name and name[0].isupper() and name.split()[-1][0].isupper() else None


@BOOK.step("name", ask=_ask_name, extract=_name_in, free_text=True, recheck=True)
def _step_name(ctx: IntentContext, value: object) -> str:
    name = " ".join(value.split()) if isinstance(value, str) else ""
    if len(name) > MAX_NAME_LENGTH or not any(letter.isalpha() for letter in name):
        raise Invalid(ctx.message("NOT_UNDERSTOOD"))
    return name


@BOOK.step("confirm", ask=summary.ask, extract=summary.extract)
def _step_confirm(ctx: IntentContext, value: bool | str) -> bool:
    """True for a yes. A no asks what to change."""
    return summary.validate(ctx, value)
