"""Which business has spoken last, unprompted. An answer belongs to it, whoever sent the message."""

from collections.abc import Iterable
from typing import NamedTuple

from booking import IntentContext
from booking.contrib.businesses.state import stored

_CLOCK_SKEW = 5  # between a channel and a sender, in seconds


class Speaker(NamedTuple):
    business: str
    kind: str  # of its message


async def latest(ctx: IntentContext, businesses: Iterable[str]) -> Speaker | None:
    """Only the first message after theirs can answer it, so each is passed over from then on."""
    unanswered = await ctx.desk.unanswered_at(businesses, ctx.conversation.customer_id)
    seen = [each for each in unanswered if each.at <= ctx.sent_at.timestamp() + _CLOCK_SKEW]
    passed = _passed(ctx)
    if not (new := [each for each in seen if passed.get(each.business) != each.at]):
        return None
    ctx.store["passed"] = passed | {each.business: each.at for each in new}
    last = max(new, key=lambda each: (each.at, each.business == ctx.store.get("sender")))
    return Speaker(last.business, last.kind)


def note_sent(ctx: IntentContext, business: str) -> None:
    """Its message went out through the switchboard, which settles a tie between two times."""
    ctx.store["sender"] = business
    note_answered(ctx, business)


def note_answered(ctx: IntentContext, business: str) -> None:
    if business in (passed := _passed(ctx)):
        ctx.store["passed"] = {id: at for id, at in passed.items() if id != business}


def _passed(ctx: IntentContext) -> dict[str, float]:
    return stored(ctx.store.get("passed"), dict[str, float]) or {}
