"""What may be booked from one network address, where a new customer id costs only a new cookie.

Each appointment holds one of its origin's places for a day. The places belong to no customer, so
neither cancelling nor `forget` frees one.
"""

import hashlib
import secrets
from datetime import timedelta

from booking.appointments.context import IntentContext

BAR_REACHES = timedelta(days=30)  # addresses change hands


async def has_room(ctx: IntentContext, wanted: int) -> bool:
    """Whether this many may be booked from where the message came."""
    return not ctx.origin or len(await _free_places(ctx)) >= wanted


async def take(ctx: IntentContext, wanted: int) -> None:
    """Count this many against the origin, in the turn's transaction."""
    if not ctx.origin:
        return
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
