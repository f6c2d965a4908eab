"""A draft is an intent and its slots. An interruption is a draft set aside."""

from contextlib import suppress
from datetime import timedelta

import msgspec

from booking.engine.flow import Slots
from booking.engine.memory import CLOCK_SKEW, Draft
from booking.engine.replies import KEPT_FOR, Prompt, Reply
from booking.engine.turn import Pending, Turn


def arrive(turn: Turn, *, is_timed: bool) -> None:
    """Place a new message in its conversation: what has expired, and what it may answer."""
    arrival, memory = turn.arrival, turn.memory
    if not arrival.is_late and (arrival.text or arrival.payload):  # an empty turn is the host's own
        sent = min(arrival.sent_at, arrival.now).timestamp()  # a sender's clock may run ahead
        # Channels time messages in whole seconds, so our own stamp must not run ahead of theirs.
        memory.sent = sent if is_timed else max(int(sent), memory.sent)
        if arrival.payload and arrival.payload.get("type") == "card":
            memory.focus = arrival.payload
    if arrival.is_after_a_break:
        memory.notes.clear()
    _drop_expired(turn)
    _shelve_unknown(turn)
    turn.pending.checked = turn.draft.checked
    turn.pending.asked = _question_answered(turn)
    _take_in_prompt(turn)


def switch_to(turn: Turn, name: str) -> bool:
    """Make this flow the open one; True if it starts afresh."""
    conversation, draft = turn.conversation, turn.draft
    if conversation.intent == name:
        return False
    slots = turn.paused.get(name)
    conversation.paused = [each for each in conversation.paused if each["intent"] != name]
    # Not if the customer has been asked its first question, and has answered nothing.
    has_notes = any(msgspec.to_builtins(draft.notes).values())
    if conversation.intent and (turn.slots or has_notes or not draft.question):
        draft.forget_question()  # a draft that comes back puts its question anew
        _set_aside(turn, conversation.intent)
    turn.memory.shelved = None
    _load(turn, name, slots)
    return slots is None


def end(turn: Turn, last_words: Reply | str = "", *, resume: bool = True) -> None:
    """Close the open draft, and go back to the one that it interrupted."""
    turn.say(last_words, lasting=True)
    turn.outcome.ended = True
    turn.memory.ended = int(min(turn.arrival.sent_at, turn.arrival.now).timestamp())
    _load(turn, None, None)
    if resume and turn.paused and turn.ctx.only_about is not None:
        turn.memory.shelved = list(turn.paused)[-1]  # for the next turn
    elif resume and turn.paused:
        turn.say(turn.message("RESUMED"))
        switch_to(turn, list(turn.paused)[-1])


def drop(turn: Turn, name: str) -> None:
    """The customer gives up this flow's draft, open or paused."""
    if turn.conversation.intent == name:
        end(turn)
    forget(turn, name)


def forget(turn: Turn, name: str) -> None:
    """Remove this flow's draft without a word."""
    conversation = turn.conversation
    conversation.paused = [draft for draft in conversation.paused if draft["intent"] != name]
    turn.memory.paused.pop(name, None)
    if conversation.intent == name:
        _load(turn, None, None)


def restart(turn: Turn) -> None:
    _load(turn, turn.conversation.intent, None)


def reopen(turn: Turn, slot: str) -> None:
    """Empty a slot, so that it is asked for again."""
    turn.slots.pop(slot, None)
    turn.draft.reopened = sorted({*turn.draft.reopened, slot})
    turn.script.on_clear(turn.ctx)


def pass_over_question(turn: Turn) -> None:
    turn.draft.pass_over_question()
    turn.memory.held = None


def _drop_expired(turn: Turn) -> None:
    now, conversation, settings = turn.arrival.now, turn.conversation, turn.script.settings
    silence = now - (conversation.updated_at or now)
    is_expired = silence > timedelta(hours=settings.draft_hours)
    if conversation.paused:
        conversation.paused = [] if is_expired else list(filter(_is_draft, conversation.paused))
    if not conversation.paused:
        turn.memory.paused.clear()
    if conversation.intent and is_expired:
        turn.memory.expired = turn.outcome.ended = True
    if is_expired or not conversation.intent:
        _load(turn, None, None)
    if not conversation.handed_off_until:
        turn.memory.waiting = None
    elif silence < timedelta():  # set by a clock that was ahead
        latest = now + timedelta(hours=settings.handoff_hours)
        conversation.handed_off_until = min(conversation.handed_off_until, latest)


def _shelve_unknown(turn: Turn) -> None:
    """In a rolling deploy, a draft waits for the next worker that has its flow."""
    memory, name = turn.memory, turn.conversation.intent
    if name and not turn.flow:
        turn.draft.pass_over_question()
        _set_aside(turn, name)
        _load(turn, None, None)
        memory.shelved = name
    elif not name and memory.shelved and memory.shelved in turn.paused:
        switch_to(turn, memory.shelved)


def _question_answered(turn: Turn) -> str | None:
    """The slot last asked for, unless the customer had not seen that or SQL has filled it."""
    question = turn.draft.question
    if not question or question.slot not in turn.steps:
        return None
    if turn.arrival.is_late and turn.arrival.sent_at.timestamp() < question.at:
        return None
    is_filled = turn.slots.get(question.slot) is not None
    if is_filled and turn.draft.checked != turn.fingerprint():
        return None
    return question.slot


def _take_in_prompt(turn: Turn) -> None:
    """Note what the outbox has sent this customer since their last turn, which they may answer."""
    memory, arrival = turn.memory, turn.arrival
    if stored := turn.lease.row["prompt"]:
        with suppress(msgspec.DecodeError):
            memory.prompt = msgspec.json.decode(stored, type=Prompt)
        pass_over_question(turn)
    if memory.prompt and memory.prompt.at < (arrival.now - KEPT_FOR).timestamp():
        memory.prompt = None
    if memory.prompt and arrival.sent_at.timestamp() >= memory.prompt.at - CLOCK_SKEW:
        turn.prompt = memory.prompt


def _is_draft(draft: object) -> bool:
    match draft:
        case {"intent": str(), "slots": dict()}:
            return True
    return False


def _set_aside(turn: Turn, name: str) -> None:
    turn.conversation.paused = [*turn.conversation.paused, {"intent": name, "slots": turn.slots}]
    turn.memory.paused[name] = turn.draft


def _load(turn: Turn, name: str | None, slots: Slots | None) -> None:
    """Put a paused draft, a new one (no slots) or none (no name) in place of the open one."""
    remembered = turn.memory.paused.pop(name or "", None)
    turn.conversation.intent, turn.conversation.slots_filled = name, slots or {}
    turn.memory.draft = remembered if remembered and slots is not None else Draft()
    turn.pending = Pending()
