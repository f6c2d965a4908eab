"""How many appointments one customer, and one network address, may book.

From an address, a new customer id costs only a new cookie. So each appointment holds one of its
origin's places for a day. They belong to no customer: neither cancelling nor `forget` frees one.
"""

import hashlib
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from booking import IntentContext, Stop
from booking.appointments import draft, prompts

BAR_REACHES = timedelta(days=30)  # addresses change hands


async def check(ctx: IntentContext) -> None:
    """It runs as a booking opens too, so that nobody answers questions in vain."""
    limit, wanted = ctx.business.max_bookings, len(draft.services(ctx))
    if ctx.bot.business and len(await ctx.calendar.upcoming()) + wanted > limit:
        raise Stop(ctx.message("BOOK_LIMIT", limit=limit))
    if ctx.origin and len(await _free_places(ctx)) < wanted:
        raise prompts.stop_for_a_person(ctx, "BOOK_NEEDS_A_PERSON")


@asynccontextmanager
async def counted(ctx: IntentContext) -> AsyncIterator[None]:
    """Around the booking itself. Counting comes last, so that no lock waits for a host's diary."""
    await check(ctx)
    yield
    if ctx.origin:
        await _take_places(ctx, len(ctx.appointments))


async def _take_places(ctx: IntentContext, wanted: int) -> None:
    """Count this many against the origin, in the turn's transaction."""
    ours, tomorrow = secrets.token_hex(8), ctx.now + timedelta(days=1)
    for place in await _free_places(ctx):
        if wanted and await ctx.desk.remember(place, ours, until=tomorrow) == ours:
            wanted -= 1
    customer_id, until = ctx.conversation.customer_id, ctx.now + BAR_REACHES
    network = _key(ctx, None)  # the same for all who book from there, so the desk can list them
    await ctx.desk.remember(_key(ctx, customer_id), network, customer_id=customer_id, until=until)


async def _free_places(ctx: IntentContext) -> list[str]:
    """None where a barred customer has lately booked from."""
    if await ctx.desk.recall_each(_key(ctx, each) for each in await ctx.desk.barred()):
        return []
    limit = ctx.business.max_bookings_per_address
    places = [_key(ctx, place) for place in range(limit)]
    taken = await ctx.desk.recall_each(places)
    return [place for place in places if place not in taken]


def _key(ctx: IntentContext, part: object) -> str:
    return "origin:" + hashlib.blake2s(repr((ctx.origin, part)).encode()).hexdigest()[:32]
