"""A host's gates and fallbacks: which of them get a message, and what comes of their answer."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from booking.engine import endings, saving
from booking.engine.replies import IntentResult
from booking.engine.turn import Turn
from booking.errors import BookingError

Handlers = Sequence[Callable[[Any], Any]]
Fallback = TypeVar("Fallback", bound=Callable[..., Any])


def eager(fallback: Fallback) -> Fallback:
    """Mark a fallback that also wants messages which the rules took, but for some words."""
    vars(fallback)["is_eager"] = True
    return fallback


def eager_for(fallbacks: Handlers, is_sure: bool) -> Handlers:
    """The fallbacks that get this message although the rules have acted on it."""
    marked = [each for each in fallbacks if getattr(each, "is_eager", False)]
    return marked if not is_sure else []


async def fall_back(turn: Turn, fallbacks: Handlers) -> IntentResult | None:
    """Try the fallbacks. If one answers, a step's "I didn't understand" is not said."""
    refused = {slot: each for slot, each in turn.refusals.items() if not each.understood}
    for slot in refused:
        del turn.refusals[slot]
    if result := await first_answer(turn, fallbacks):
        return result
    turn.refusals |= refused
    return None


async def first_answer(turn: Turn, handlers: Handlers) -> IntentResult | None:
    """Run the handlers in order until one commits the turn. None if they all pass."""
    for handler in handlers:
        result = await handler(turn.ctx)
        if turn.result:
            return turn.result
        if isinstance(result, IntentResult) and turn.heard:
            return await endings.respond(turn, result.reply)
        if isinstance(result, IntentResult):
            return await saving.commit(turn, result)
        if result is not None:
            raise BookingError(f"{handler!r} must return `await ctx.respond(...)` or None.")
    return None
