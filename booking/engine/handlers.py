"""A host's gates and fallbacks: which of them get a message, and what comes of their answer."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from booking.engine import ask, endings, saving
from booking.engine.acts import (
    Act,
    Understanding,
    Unread,
)
from booking.engine.admit import admit
from booking.engine.apply import apply_all
from booking.engine.replies import IntentResult, Reply
from booking.engine.turn import Turn
from booking.errors import BookingError

Handlers = Sequence[Callable[[Any], Any]]
Fallback = TypeVar("Fallback", bound=Callable[..., Any])
log = logging.getLogger("booking")


def eager(fallback: Fallback) -> Fallback:
    """Mark a fallback that gets every message in doubt, before the rules' reading is applied."""
    vars(fallback)["is_eager"] = True
    return fallback


async def respond(turn: Turn, reply: Reply | str | None, *, understood: bool) -> IntentResult:
    """Commit the turn with a handler's reply."""
    await _apply_doubted(turn)
    return await endings.respond(turn, reply, understood=understood)


async def proceed(turn: Turn) -> IntentResult:
    """Commit the turn with what a handler has said, and the next question."""
    await _apply_doubted(turn)
    return await ask.proceed(turn)


async def first_answer(turn: Turn, handlers: Handlers) -> IntentResult | None:
    """Run a host's handlers in order until one commits the turn. None if they all pass."""
    for handler in handlers:
        result = await handler(turn.ctx)
        if turn.result:
            return turn.result
        if isinstance(result, IntentResult):
            await _apply_doubted(turn)
            return await endings.with_result(turn, result)
        if result is not None:
            raise BookingError(f"{handler!r} must return `await ctx.respond(...)` or None.")
    return None


async def try_eager(turn: Turn, reading: Understanding, fallbacks: Handlers) -> IntentResult | None:
    """One that fails leaves nothing behind, and the rules answer instead."""
    for fallback in filter(is_eager, fallbacks):
        turn.doubted, has_written = reading, bool(turn.lease.transaction)
        try:
            async with saving.undoable(turn):
                await first_answer(turn, [fallback])
        except Exception as error:  # its text is left out, since it may quote the customer
            if has_written:  # what a gate wrote has gone too, so the whole turn must fail
                raise
            log.error("The fallback %r failed with %s.", fallback, type(error).__name__)
        turn.doubted = None
        if turn.result:
            return turn.result
    return None


async def see_to_the_rest(turn: Turn, acts: list[Act], fallbacks: Handlers) -> IntentResult | None:
    """Give what was left unread to the fallbacks, and apologise for it if they all pass."""
    unread = [act for act in acts if isinstance(act, Unread)]
    if turn.outcome.heard and not unread:
        return None
    refusals = _withdraw_misses(turn)
    if result := await first_answer(turn, fallbacks):
        return result
    turn.pending.refusals |= refusals
    return await endings.apologise(turn, unread)


async def _apply_doubted(turn: Turn) -> None:
    """An eager fallback has answered with no acts of its own, so the rules' reading holds too."""
    if reading := turn.doubted:
        turn.doubted = None
        await apply_all(turn, admit(turn, reading.certain))
        _withdraw_misses(turn)


def _withdraw_misses(turn: Turn) -> dict[str, Any]:
    """If a fallback answers, a step's "I didn't understand" is not said."""
    refusals = turn.pending.refusals
    return {
        slot: refusals.pop(slot) for slot, each in list(refusals.items()) if not each.understood
    }


def is_eager(fallback: object) -> bool:
    return getattr(fallback, "is_eager", False)
