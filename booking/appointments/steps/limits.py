"""How many appointments one customer, and one network address, may book."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from booking.appointments import draft, origins, prompts
from booking.appointments.context import IntentContext
from booking.engine.replies import Stop


async def check(ctx: IntentContext) -> None:
    """It runs as a booking opens too, so that nobody answers questions in vain."""
    limit, wanted = ctx.business.max_bookings, len(draft.services(ctx))
    if ctx.bot.business and len(await ctx.calendar.upcoming()) + wanted > limit:
        raise Stop(ctx.message("BOOK_LIMIT", limit=limit))
    if not await origins.has_room(ctx, wanted):
        refusal = prompts.needs_a_person(ctx, "BOOK_NEEDS_A_PERSON")
        raise Stop(refusal.text, refusal.options)


@asynccontextmanager
async def counted(ctx: IntentContext) -> AsyncIterator[None]:
    """Around the booking itself. Counting comes last, so that no lock waits for a host's diary."""
    await check(ctx)
    yield
    await origins.take(ctx, len(ctx.appointments))
