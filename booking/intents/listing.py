"""Listing the customer's appointments: a flow with no slots at all."""

from booking.context import IntentContext
from booking.flow import Flow
from booking.handling import handle_flow
from booking.intents import existing
from booking.replies import IntentResult


async def handle_list(ctx: IntentContext) -> IntentResult:
    return await handle_flow(ctx, "list")


async def _list(ctx: IntentContext) -> str:
    own = await existing.own_appointments(ctx)
    return ctx.message("APPOINTMENTS", appointments=existing.listed(ctx, own))


LIST = Flow("list", [], finish=_list)
