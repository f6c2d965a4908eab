"""How a turn ends: one reply, committed once with the state, or nothing at all."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta
from typing import Any

import msgspec

from booking.engine import memory
from booking.engine.replies import KEPT_FOR, IntentResult, Option, Reply, pack
from booking.engine.turn import Turn
from booking.errors import BookingError
from booking.text import checked_json, storable

_OPEN_TO_HOSTS = ("slots_filled", "paused", "store")


async def commit(turn: Turn, result: IntentResult) -> IntentResult:
    """Save the turn, and return `result` completed with all that was said and done in it."""
    ctx, outcome = turn.ctx, turn.outcome
    if ctx.previous:
        previous: IntentResult = ctx.previous
        return replace(previous, duplicate=True)
    _refuse_second_answer(turn)
    turn.failed = True  # until it is saved
    result = IntentResult(
        reply=result.reply and await _whole_reply(turn, result.reply),
        clear_state=result.clear_state or (outcome.ended and not turn.flow),
        understood=result.understood and outcome.understood,
        handed_off=result.handed_off,
        appointments=result.appointments or outcome.changed,
    )
    reply = result.reply and result.reply.text
    if result.reply:
        _outrank_prompt(turn, is_a_question=bool(turn.flow) or result.reply.lasting is not None)
    if (summary := turn.draft.summary) and summary.turn > turn.lease.row["turns"]:
        summary.made = time.time()
    customer_id = turn.conversation.customer_id
    for kind in outcome.tasks:
        key = None if kind == "answer" else f"{kind}:{customer_id}"  # each answer must be read
        await ctx.desk.add_task(kind, customer_id=customer_id, text=ctx.text, key=key)
    references = [turn.script.reference_to(each) for each in result.appointments]
    outgoing = _outgoing(turn, result, references) if reply else None
    packed = pack(result, references, left_unread=outcome.left_unread)
    await turn.lease.save(outgoing, **_state(turn), reply=reply, outcome=packed)
    turn.result, turn.failed = result, False
    return result


@asynccontextmanager
async def undoable(turn: Turn) -> AsyncIterator[None]:
    """Undo the block's work if it raises, so that a host who catches that commits none of it."""
    _refuse_second_answer(turn)
    state, was = _state(turn), turn.outcome
    outcome = replace(was, said=was.said[:], lasting=was.lasting[:], tasks=was.tasks[:])
    pending = replace(turn.pending, refusals=dict(turn.pending.refusals))
    try:
        yield
    except BaseException:
        if not turn.result:
            turn.failed, turn.pending, turn.outcome = True, pending, replace(outcome, changed=())
            turn.memory = memory.load(state.pop("memo"), turn.arrival.now.timestamp())
            for column, value in state.items():
                setattr(turn.conversation, column, value)
            await turn.lease.roll_back()
        raise


def _refuse_second_answer(turn: Turn) -> None:
    if turn.is_finishing:
        raise BookingError(
            "A last action cannot end the turn. Return its text; to hand off after it, "
            "`await ctx.apply(HandOff())` first."
        )
    if turn.result:
        raise BookingError("This turn has its reply already. Use ctx.say() to add a line first.")


def _state(turn: Turn) -> dict[str, Any]:
    conversation = turn.conversation
    return {
        **{name: checked_json(getattr(conversation, name), name) for name in _OPEN_TO_HOSTS},
        "intent": conversation.intent,
        "handed_off_until": conversation.handed_off_until,
        "memo": memory.dump(turn.memory),
    }


async def _whole_reply(turn: Turn, last: Reply) -> Reply:
    parts = [*turn.outcome.said, last]
    if turn.memory.expired and turn.ctx.only_about is None:  # kept until a reply can say it
        turn.memory.expired = False
        parts.insert(0, Reply(turn.message("EXPIRED")))
    options = next((part.options for part in reversed(parts) if part.options), ())
    reply = Reply("\n".join(part.text for part in parts if part.text), options)
    if turn.ctx.rewrite and not turn.lease.transaction:  # never keep a lock waiting
        used = {key: text for key, text in turn.wording.used.items() if text in reply.text}
        reply = await turn.ctx.rewrite(reply, used)
    options = tuple(map(_storable, reply.options))
    return Reply(storable(reply.text), options, lasting=_lasting(turn, parts))


def _lasting(turn: Turn, parts: list[Reply]) -> str | None:
    """What is left of the reply without its question; None if it asks nothing."""
    question = turn.draft.question
    asks = turn.memory.held or (turn.flow and question and question.standing == "put")
    if not asks and all(part.lasting is None for part in parts):
        return None
    kept = [*(part.text for part in turn.outcome.lasting), *(part.lasting for part in parts)]
    return storable("\n".join(filter(None, kept)))


def _storable(option: Option) -> Option:
    if option.label.isprintable() and option.value.isprintable():
        return option
    return Option(storable(option.label), storable(option.value))


def _outrank_prompt(turn: Turn, *, is_a_question: bool) -> None:
    """The reply is now the last thing sent. What came before stays the subject until acted on."""
    prompt = turn.memory.prompt
    if not prompt or turn.outcome.has_prompted:
        return
    if turn.outcome.changed or (turn.flow and not prompt.proposal):
        turn.memory.prompt = None
    elif is_a_question or not prompt.proposal:  # an offer still stands after "how much is it?"
        turn.memory.prompt = msgspec.structs.replace(prompt, is_last=False)


def _outgoing(turn: Turn, result: IntentResult, references: list[Any]) -> dict[str, Any] | None:
    """The reply's row in the outbox, if it is to have one."""
    deliver = turn.arrival.deliver
    if not deliver or (deliver == "receipts" and not references):
        return None
    # No question waits on a receipt.
    lasting = result.reply.lasting if result.reply and deliver != "receipts" else None
    # A reply that is nothing but a question goes stale with its draft.
    kept_for = timedelta(hours=turn.script.settings.draft_hours) if lasting == "" else KEPT_FOR
    return {
        "lasting": lasting,
        "speaker": turn.ctx.speaker,
        "expires_at": turn.arrival.now + kept_for,
        "appointment_id": next((each for each in references if isinstance(each, int)), None),
    }
