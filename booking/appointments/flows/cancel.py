"""Cancelling one of the customer's own appointments, or several at once."""

from booking.appointments.asides import parting_words
from booking.appointments.steps import existing
from booking.engine.context import IntentContext, handle_flow, turn_of
from booking.engine.flow import Flow
from booking.engine.replies import IntentResult, Stop
from booking.engine.turn import Mentioned


async def handle_cancel(ctx: IntentContext) -> IntentResult:
    """Take this message into a cancellation, commit the turn and return its result."""
    return await handle_flow(ctx, "cancel")


async def _cancel(ctx: IntentContext) -> str:
    turn = turn_of(ctx)
    await turn.lease.begin()
    async with turn.calendar.locked():
        chosen = await existing.as_summarised(turn)
        cancelled = [await turn.calendar.cancel(each) for each in chosen]
    turn.changed(cancelled)
    return turn.message("CANCELLED", appointment=turn.wording.visit(cancelled))


async def _ask_confirm(ctx: IntentContext) -> str:
    turn = turn_of(ctx)
    return turn.message("CANCEL_CONFIRM", appointment=await existing.summarise(turn))


CANCEL = Flow(
    "cancel",
    ["appointment", "confirm"],
    {"appointment": existing.APPOINTMENT},
    finish=_cancel,
    _kind="cancel",
)


@CANCEL.step("confirm", ask=_ask_confirm, extract=Mentioned("confirm"))
async def _step_confirm(ctx: IntentContext, value: object) -> bool:
    if value is not True:
        raise Stop(await parting_words(turn_of(ctx)))
    return True
