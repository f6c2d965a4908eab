"""A draft is an intent and its slots. An interruption is a draft set aside."""

from datetime import timedelta

from booking.engine.flow import Slots
from booking.engine.memory import Draft
from booking.engine.replies import Reply
from booking.engine.turn import Turn

_BREAK = timedelta(hours=2)  # after this, a customer who writes of other things has moved on


def arrive(turn: Turn, *, is_timed: bool) -> None:
    """Place a new message in its conversation: what has expired, and what it comes after."""
    ctx, memory = turn.ctx, turn.memory
    sent = min(ctx.sent_at, ctx.now).timestamp()  # a sender's clock may run ahead
    turn.is_late = is_timed and sent < memory.sent
    turn.is_first = not (memory.sent or memory.expired)
    if not turn.is_late and (ctx.text or ctx.payload):  # an empty turn is the host's own
        # Channels time messages in whole seconds, so our own stamp must not run ahead of theirs.
        memory.sent = sent if is_timed else max(int(sent), memory.sent)
        if ctx.payload and ctx.payload.get("type") == "card":
            memory.focus = ctx.payload
    _tidy(turn)
    turn.checked = turn.draft.checked
    turn.asked = _question_answered(turn)


def switch_to(turn: Turn, name: str) -> bool:
    """Make this flow the open one; True if it starts afresh."""
    conversation = turn.conversation
    if conversation.intent == name:
        return False
    waiting = next((draft for draft in conversation.paused if draft["intent"] == name), None)
    paused = [draft for draft in conversation.paused if draft is not waiting]
    if conversation.intent and _is_worth_resuming(turn):
        turn.draft.forget_question()  # a draft that comes back puts its question anew
        paused.append({"intent": conversation.intent, "slots": turn.slots})
        turn.memory.paused[conversation.intent] = turn.draft
    conversation.paused = paused
    _load(turn, name, waiting["slots"] if waiting else None)
    return waiting is None


def end(turn: Turn, last_words: Reply | str = "", *, resume: bool = True) -> None:
    """Close the open draft, and go back to the one that it interrupted."""
    turn.tell(last_words)
    turn.ended = True
    turn.memory.ended = int(min(turn.ctx.sent_at, turn.ctx.now).timestamp())
    _load(turn, None, None)
    if resume and turn.conversation.paused:
        turn.say(turn.message("RESUMED"))
        switch_to(turn, turn.conversation.paused[-1]["intent"])


def drop(turn: Turn, name: str) -> None:
    conversation = turn.conversation
    conversation.paused = [draft for draft in conversation.paused if draft["intent"] != name]
    turn.memory.paused.pop(name, None)
    if conversation.intent == name:
        end(turn)


def restart(turn: Turn) -> None:
    _load(turn, turn.conversation.intent, None)


def reopen(turn: Turn, slot: str) -> None:
    """Empty a slot, so that it is asked for again."""
    turn.slots.pop(slot, None)
    turn.draft.wishes.window = None
    turn.draft.reopened = sorted({*turn.draft.reopened, slot})
    turn.heard = True


def _is_worth_resuming(turn: Turn) -> bool:
    """Not if the customer has been asked its first question, and has answered nothing."""
    return bool(turn.slots or turn.draft.items or not turn.draft.question)


def _tidy(turn: Turn) -> None:
    """Drop what has expired, or belongs to a flow that is no longer deployed."""
    ctx, conversation = turn.ctx, turn.conversation
    silence = ctx.now - (conversation.updated_at or ctx.now)
    is_expired = silence > timedelta(hours=ctx.business.draft_hours)
    turn.is_after_a_break = silence > _BREAK
    if conversation.paused:
        drafts = [] if is_expired else conversation.paused
        conversation.paused = [draft for draft in drafts if _is_draft(turn, draft)]
    if not conversation.paused:
        turn.memory.paused.clear()
    if conversation.intent and is_expired:
        turn.memory.expired = turn.ended = True
    if is_expired or not turn.flow:
        _load(turn, None, None)
    if silence < timedelta() and conversation.handed_off_until:  # set by a clock that was ahead
        latest = ctx.now + timedelta(hours=ctx.business.handoff_hours)
        conversation.handed_off_until = min(conversation.handed_off_until, latest)


def _question_answered(turn: Turn) -> str | None:
    """The slot last asked for, unless the customer had not seen that or SQL has filled it."""
    question = turn.draft.question
    if not question or question.slot not in turn.steps:
        return None
    if turn.is_late and turn.ctx.sent_at.timestamp() < question.at:
        return None
    is_filled = turn.slots.get(question.slot) is not None
    if is_filled and turn.checked != turn.fingerprint():
        return None
    return question.slot


def _is_draft(turn: Turn, draft: object) -> bool:
    match draft:
        case {"intent": str(intent), "slots": dict()}:
            return intent in turn.script.flows
    return False


def _load(turn: Turn, name: str | None, slots: Slots | None) -> None:
    """Put a paused draft, a new one (no slots) or none (no name) in place of the open one."""
    remembered = turn.memory.paused.pop(name or "", Draft())
    turn.conversation.intent, turn.conversation.slots_filled = name, slots or {}
    turn.memory.draft = Draft() if slots is None else remembered
    turn.asked = turn.checked = turn.browsing = None
    turn.said_yes = False
    turn.refusals.clear()
