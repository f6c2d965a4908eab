"""Cancelling one of the customer's own appointments, or several at once."""

from booking import Flow, IntentContext, IntentResult, Stop, found_for, handle_flow
from booking.appointments.steps import existing


async def handle_cancel(ctx: IntentContext) -> IntentResult:
    """Take this message into a cancellation, commit the turn and return its result."""
    return await handle_flow(ctx, "cancel")


async def _cancel(ctx: IntentContext) -> str:
    async with ctx.calendar.locked():
        chosen = await existing.as_summarised(ctx)
        ctx.changed = [await ctx.calendar.cancel(each) for each in chosen]
    return ctx.message("CANCELLED", appointment=ctx.wording.visit(ctx.appointments))


async def _ask_confirm(ctx: IntentContext) -> str:
    return ctx.message("CANCEL_CONFIRM", appointment=await existing.summarise(ctx))


CANCEL = Flow(
    "cancel",
    ["appointment", "confirm"],
    {"appointment": existing.APPOINTMENT},
    finish=_cancel,
    kind="cancel",
)


@CANCEL.step("confirm", ask=_ask_confirm, extract=found_for("confirm"))
async def _step_confirm(ctx: IntentContext, value: bool) -> bool:
    if value is not True:
        raise Stop(await existing.parting_words(ctx))
    return True
