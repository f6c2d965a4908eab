"""Listing the customer's appointments: a flow with no slots at all."""

from booking.appointments.steps import existing
from booking.engine.context import IntentContext, handle_flow, turn_of
from booking.engine.flow import Flow
from booking.engine.replies import IntentResult


async def handle_list(ctx: IntentContext) -> IntentResult:
    """Reply with the customer's upcoming appointments, and commit the turn."""
    return await handle_flow(ctx, "list")


async def _list(ctx: IntentContext) -> str:
    turn = turn_of(ctx)
    own = await existing.own_appointments(turn)
    return turn.message("APPOINTMENTS", appointments=existing.listed(turn, own))


LIST = Flow("list", [], finish=_list, _kind="list")
