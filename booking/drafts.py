"""A draft is an intent and its slots. An interruption is a draft set aside."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from booking.errors import BookingError
from booking.replies import Reply

if TYPE_CHECKING:
    from booking.context import IntentContext
    from booking.flow import Flow

_ABOUT_THE_QUESTION = ("asked", "asked_at", "options", "slots", "summary", "misses")


def named(ctx: IntentContext, name: str) -> Flow:
    if name not in ctx.flows:
        raise BookingError(f"There is no flow {name!r}. Pass it to Bot(..., flows=[...]).")
    return ctx.flows[name]


def switch_to(ctx: IntentContext, name: str) -> bool:
    """Make this flow the open one; True if it starts afresh."""
    conversation = ctx.conversation
    if conversation.intent == name:
        return False
    waiting = next((draft for draft in conversation.paused if draft["intent"] == name), None)
    conversation.paused = [draft for draft in conversation.paused if draft is not waiting]
    # A draft that has nothing in it yet is not worth coming back to.
    if conversation.intent and (ctx.slots or ctx.notes.get("items")):
        forget_question(ctx)  # a draft that comes back puts its question anew
        conversation.paused.append({"intent": conversation.intent, "slots": ctx.slots})
        conversation.memo.setdefault("paused", {})[conversation.intent] = ctx.notes
    _load(ctx, name, waiting["slots"] if waiting else None)
    return waiting is None


def end(ctx: IntentContext, last_words: Reply | str = "", *, resume: bool = True) -> None:
    """Close the open draft, and go back to the one that it interrupted."""
    ctx.say(last_words)
    ctx.ended = True
    ctx.conversation.memo["ended"] = int(ctx.sent_at.timestamp())
    _load(ctx, None, None)
    if resume and ctx.conversation.paused:
        ctx.say(ctx.message("RESUMED"))
        switch_to(ctx, ctx.conversation.paused[-1]["intent"])


async def start(ctx: IntentContext, name: str, slots: Mapping[str, Any]) -> None:
    flow = named(ctx, name)
    for slot in slots.keys() - (flow.plan.keys() - {"confirm"}):
        raise BookingError(f"{slot!r} is not a slot that can be set in the flow {name!r}.")
    await flow.open(ctx)
    for slot in flow.plan:
        if slots.get(slot) is not None:
            await flow.give(ctx, slot, slots[slot])


def forget_question(ctx: IntentContext) -> None:
    for key in _ABOUT_THE_QUESTION:
        ctx.notes.pop(key, None)


def restart(ctx: IntentContext) -> None:
    _load(ctx, ctx.conversation.intent, None)


def tidy(ctx: IntentContext) -> None:
    """Before a turn: drop what has expired, or belongs to a flow that is no longer deployed."""
    conversation = ctx.conversation
    lifetime = timedelta(hours=ctx.business.draft_hours)
    expired = bool(conversation.updated_at and ctx.now - conversation.updated_at > lifetime)
    conversation.paused = [d for d in conversation.paused if not expired and _is_draft(ctx, d)]
    if conversation.intent and expired:
        conversation.memo["expired"] = ctx.ended = True
    if not ctx.flow or expired:
        _load(ctx, None, None)
    if not conversation.paused:
        conversation.memo.pop("paused", None)


def _is_draft(ctx: IntentContext, draft: object) -> bool:
    match draft:
        case {"intent": str(intent), "slots": dict()}:
            return intent in ctx.flows
    return False


def _load(ctx: IntentContext, name: str | None, slots: dict[str, Any] | None) -> None:
    conversation = ctx.conversation
    notes = conversation.memo.get("paused", {}).pop(name, {})
    conversation.intent, conversation.slots_filled = name, slots or {}
    conversation.memo["notes"] = notes if slots is not None else {}
    ctx.asked, ctx.checked, ctx.said_yes = None, None, False
    ctx.refusals.clear()
