"""Cancelling one of the customer's own appointments."""

from booking import summary
from booking.context import IntentContext
from booking.flow import Flow
from booking.handling import handle_flow
from booking.intents import existing
from booking.replies import IntentResult, Stop


async def handle_cancel(ctx: IntentContext) -> IntentResult:
    return await handle_flow(ctx, "cancel")


async def _cancel(ctx: IntentContext) -> str:
    await ctx.lease.begin()
    async with ctx.calendar.locked():
        ctx.appointment = await ctx.calendar.cancel(await existing.as_summarised(ctx))
    return ctx.message("CANCELLED", appointment=ctx.wording.appointment(ctx.appointment))


async def _ask_confirm(ctx: IntentContext) -> str:
    return ctx.message("CANCEL_CONFIRM", appointment=await existing.described(ctx))


CANCEL = Flow(
    "cancel", ["appointment", "confirm"], {"appointment": existing.APPOINTMENT}, finish=_cancel
)


@CANCEL.step("confirm", ask=_ask_confirm, extract=existing.yes_or_no)
def _step_confirm(ctx: IntentContext, value: bool | str) -> bool:
    if value is False or value == "no":
        raise Stop(ctx.message("CANCEL_GAVE_UP"))
    return summary.validate(ctx, value)
