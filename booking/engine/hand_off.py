"""A customer who is with a person. The bot never talks over one, and never leaves anyone stranded.

While a customer who asked for a person is still `Waiting` for one, clear requests are served.
"""

from collections.abc import Sequence
from datetime import timedelta

from booking.db import hand_offs
from booking.engine import buttons, saving
from booking.engine.acts import (
    Act,
    Action,
    Courtesy,
    HandOff,
    Mention,
    Start,
    Understanding,
    Unread,
)
from booking.engine.memory import Waiting
from booking.engine.replies import IntentResult, Option, Reply, as_reply
from booking.engine.turn import Turn

TOLD_AFTER = timedelta(minutes=15)


async def begin(turn: Turn, reply: Reply | str | None) -> IntentResult:
    """Commit, and leave the customer to a person."""
    now, conversation, asked = turn.arrival.now, turn.conversation, turn.outcome.hand_off
    conversation.handed_off_until = now + timedelta(hours=turn.script.settings.handoff_hours)
    turn.memory.waiting = Waiting(now.timestamp(), turn.lease.row["turns"] + 1) if asked else None
    turn.draft.forget_question()  # what follows is said to a person
    if asked and asked.reason == "erase":
        turn.outcome.tasks.append("erase")
        reply = turn.message("ERASE_REQUESTED")
    last = as_reply(reply or turn.message("HANDED_OFF"))
    last = Reply(last.text, last.options or [_way_back(turn)])
    return await saving.commit(turn, IntentResult(last, handed_off=True))


def end_if_asked(turn: Turn) -> bool:
    """The way back works whoever has the conversation. True if this message takes it."""
    if not turn.conversation.handed_off_until or turn.ctx.previous:
        return False
    text = turn.ctx.text.strip().casefold()
    is_tapped = text in (buttons.STOP_WAITING, turn.wording.label("stop_waiting").casefold())
    if is_back := is_tapped or turn.script.read_plainly(text).has("back_to_bot"):
        turn.conversation.handed_off_until = turn.memory.waiting = None
    return is_back


async def would_interrupt(turn: Turn) -> bool:
    """Whether a host's reply to this message would talk over a person."""
    end_if_asked(turn)
    is_theirs = turn.conversation.handed_off_until and (turn.arrival.text or turn.arrival.payload)
    return bool(is_theirs) and not await is_unanswered(turn)


async def is_unanswered(turn: Turn) -> bool:
    """Whether they asked for a person, and none has written or taken over since."""
    if waiting := turn.memory.waiting:
        lease = turn.lease
        if await lease.database.run(hand_offs.HAS_ANSWERED, turn=waiting.turn, **lease.keys):
            turn.memory.waiting = None
    return bool(turn.memory.waiting)


def is_for_the_bot(turn: Turn, reading: Understanding) -> bool:
    """A request for a flow, or an answer to what the bot itself has asked since."""
    acts = reading.acts
    if any(isinstance(act, HandOff) for act in acts):
        return False
    if started := {act.flow for act in acts if isinstance(act, Start)}:
        # A host's trigger is only a word, which a complaint about it may hold too.
        is_clear = reading.is_sure or any(turn.script.flows[each].kind for each in started)
        return is_clear and turn.only in (None, *started)
    if any(isinstance(act, Unread) for act in acts):
        return False
    if turn.pending.asked or turn.memory.held:
        rest = [act for act in acts if not isinstance(act, Courtesy)]
        return len(rest) == len(acts) or any(act != Mention() for act in rest)
    is_prompted = turn.prompt and turn.prompt.is_last
    return bool(is_prompted) and all(isinstance(act, Action) for act in acts)


async def leave_to_the_person(turn: Turn, acts: Sequence[Act]) -> IntentResult:
    """Store the message. Someone who has waited long is told once how things stand."""
    waiting, text = turn.memory.waiting, None
    if HandOff("erase") in acts:
        turn.outcome.tasks.append("erase")
        text = waiting and turn.message("ERASE_REQUESTED")
    elif waiting and _is_called_off(turn):
        turn.conversation.handed_off_until = turn.memory.waiting = None
        turn.draft.pass_over_question()
        return await saving.commit(turn, IntentResult(Reply(turn.message("RELEASED"))))
    elif waiting and not waiting.is_told:
        waiting.is_told = waiting.at <= (turn.arrival.now - TOLD_AFTER).timestamp()
        text = turn.message("NO_PERSON_YET") if waiting.is_told else None
    turn.draft.pass_over_question()
    reply = Reply(text, [_way_back(turn)]) if text else None
    return await saving.commit(turn, IntentResult(reply))


def _is_called_off(turn: Turn) -> bool:
    """As in "never mind". Once a person has answered, the same words are said to them."""
    if turn.arrival.is_late or turn.arrival.is_too_long:
        return False
    said = turn.script.read_plainly(turn.ctx.text)
    is_more = said.has("wait", "talk", "person", "someone", "call_me", "contrast", "value")
    is_plain = all(clause.is_plain for clause in said.clauses)
    return said.has("give_up", "resume") and is_plain and not is_more


def _way_back(turn: Turn) -> Option:
    return Option(buttons.shortened(turn.wording.label("stop_waiting")), buttons.STOP_WAITING)
