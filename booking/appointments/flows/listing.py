"""Listing the customer's appointments: a flow with no slots at all."""

from booking import Flow, IntentContext, IntentResult, Reply, handle_flow
from booking.appointments import prompts
from booking.appointments.steps import existing


async def handle_list(ctx: IntentContext) -> IntentResult:
    """Reply with the customer's upcoming appointments, and commit the turn."""
    return await handle_flow(ctx, "list")


async def _list(ctx: IntentContext) -> Reply:
    if ctx.business.waiting_list and await prompts.entries(ctx):
        ctx.say(await prompts.waiting_for(ctx), lasting=True)
    own = await existing.own_appointments(ctx)
    ctx.say(ctx.message("APPOINTMENTS", appointments=existing.listed(ctx, own)), lasting=True)
    prompts.warn_if_stranded(ctx, own)
    return Reply("")


LIST = Flow("list", [], finish=_list, kind="list")
