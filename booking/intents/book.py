"""Booking an appointment: four slots, four steps and a last action.

A step gets what its `extract` found in the message or, when it is rechecked, the value that it
stored. To add a slot, extend `SLOT_ORDER` and declare its step just like these.
"""

from datetime import date, time

from booking.context import IntentContext, handle_flow, turn_of
from booking.flow import Flow
from booking.intents.slots import days, names, summary, times
from booking.intents.slots.needs import mentioned, need_of
from booking.replies import IntentResult, Invalid, Stop
from booking.schedule.availability import instant

SLOT_ORDER = ["date", "time", "name", "confirm"]
_COLUMNS = ("service", "staff", "date", "time", "name")  # any other slot goes into `details`


async def handle_book(ctx: IntentContext) -> IntentResult:
    """Take this message into the customer's booking, commit the turn and return its result."""
    return await handle_flow(ctx, "book")


async def _book(ctx: IntentContext) -> str:
    turn = turn_of(ctx)
    day, at = date.fromisoformat(ctx.slots["date"]), time.fromisoformat(ctx.slots["time"])
    own = [slot for slot, step in turn.steps.items() if slot not in _COLUMNS and not step.only_says]
    async with turn.calendar.locked():
        await _refuse_over_limit(ctx)
        need = await need_of(turn)
        free = await times.secure(turn, need, day, at)
        ctx.appointment = await turn.calendar.book(
            need,
            instant(day, at, ctx.business.zone),
            free[0],
            customer_id=ctx.conversation.customer_id,
            name=ctx.slots.get("name"),
            details={slot: ctx.slots[slot] for slot in own if ctx.slots.get(slot) is not None},
        )
    if ctx.appointment.name:
        ctx.store["name"] = ctx.appointment.name
    return turn.message("BOOK_CONFIRMED", appointment=turn.wording.appointment(ctx.appointment))


async def _refuse_over_limit(ctx: IntentContext) -> None:
    turn, limit = turn_of(ctx), ctx.business.max_bookings
    if len(await turn.upcoming()) >= limit:
        raise Stop(turn.message("BOOK_LIMIT", limit=limit))


BOOK = Flow(
    "book",
    SLOT_ORDER,
    finish=times.losing_gracefully(_book),
    on_start=_refuse_over_limit,  # before they have answered anything
    _kind="book",
)


@BOOK.step("date", ask=days.ask, extract=mentioned("date"), recheck=True, show=days.show)
async def _step_date(ctx: IntentContext, value: object) -> str | None:
    turn = turn_of(ctx)
    need = await need_of(turn)
    if not (day := await days.meant(turn, need, value)):
        return None  # "the earliest", where nothing is free
    if not await turn.calendar.is_free(need, day):
        raise await days.refusal(turn, need, day)
    return day.isoformat()


@BOOK.step(
    "time",
    ask=times.ask,
    extract=mentioned("time"),
    compute=times.left_open,
    recheck=True,
    show=times.show,
)
async def _step_time(ctx: IntentContext, value: object) -> str | None:
    turn = turn_of(ctx)
    need = await need_of(turn)
    day, at = await times.meant(turn, need, value)
    if at is None:
        return None  # "at 8" waits for its day
    if not await times.is_possible(turn, need, day, at):
        raise await times.refusal(turn, need, day, at)
    if day:
        ctx.slots["date"] = day.isoformat()  # a time's button carries its own day
    return f"{at:%H:%M}"


@BOOK.step("name", ask=names.ask, extract=mentioned("name"), free_text=True, recheck=True)
def _step_name(ctx: IntentContext, value: object) -> str:
    name = " ".join(value.split()) if isinstance(value, str) else ""
    if len(name) > names.LONGEST or not any(letter.isalpha() for letter in name):
        raise Invalid(turn_of(ctx).message("NOT_UNDERSTOOD"))
    return name


@BOOK.step("confirm", ask=summary.ask, extract=mentioned("confirm"))
def _step_confirm(ctx: IntentContext, value: object) -> bool:
    """True for a yes. A no asks what to change."""
    return summary.validate(ctx, value)
