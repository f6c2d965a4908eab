"""How a turn ends: one reply, committed once with the state, or nothing at all."""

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
    ctx = turn.ctx
    if ctx.previous:
        return replace(ctx.previous, duplicate=True)
    _refuse_second_answer(turn)
    turn.failed = True  # until it is saved
    result = IntentResult(
        reply=result.reply and await _whole_reply(turn, result.reply),
        clear_state=result.clear_state or (turn.ended and not turn.flow),
        understood=result.understood and turn.understood,
        appointment=result.appointment or ctx.appointment,
        handed_off=result.handed_off,
        appointments=result.appointments or turn.visit,
    )
    reply = result.reply and result.reply.text
    if result.reply:
        _outrank_prompt(turn)
    outgoing = _outgoing(turn, result) if reply else None
    await turn.lease.save(outgoing, **_state(turn), reply=reply, outcome=pack(result))
    turn.result, turn.failed = result, False
    return result


@asynccontextmanager
async def undoable(turn: Turn) -> AsyncIterator[None]:
    """Undo the block's work if it raises, so that a host who catches that commits none of it."""
    _refuse_second_answer(turn)
    before, said = _state(turn), len(turn.said)
    try:
        yield
    except BaseException:
        if not turn.result:
            turn.failed, turn.ended, turn.ctx.appointment = True, False, None
            del turn.said[said:]
            turn.lasting = [each for each in turn.lasting if each in turn.said]
            turn.memory = memory.load(before.pop("memo"), turn.ctx.now.timestamp())
            for column, value in before.items():
                setattr(turn.conversation, column, value)
            await turn.lease.roll_back()
        raise


def _outrank_prompt(turn: Turn) -> None:
    """The reply is now the last thing sent. What came before stays the subject until acted on."""
    prompt = turn.memory.prompt
    if not prompt or turn.has_prompted:
        return
    if turn.ctx.appointment or (turn.flow and not prompt.proposal):
        turn.memory.prompt = None
    else:
        turn.memory.prompt = msgspec.structs.replace(prompt, is_last=False)


def _outgoing(turn: Turn, result: IntentResult) -> dict[str, Any] | None:
    """The reply's row in the outbox, if it is to have one."""
    ctx = turn.ctx
    if turn.delivers:
        lasting = result.reply and result.reply.lasting
    elif turn.delivers_receipts and result.appointment:
        lasting = None  # no question waits on a receipt
    else:
        return None
    # A reply that is nothing but a question goes stale with its draft.
    kept_for = timedelta(hours=ctx.business.draft_hours) if lasting == "" else KEPT_FOR
    return {
        "lasting": lasting,
        "expires_at": ctx.now + kept_for,
        "appointment_id": result.appointment and result.appointment.id,
    }


def _lasting(turn: Turn, parts: list[Reply]) -> str | None:
    """What is left of the reply without its question; None if it asks nothing."""
    question = turn.draft.question
    asks = turn.memory.held or (turn.flow and question and question.standing == "put")
    if not asks and all(part.lasting is None for part in parts):
        return None
    kept = [*(part.text for part in turn.lasting), *(part.lasting for part in parts)]
    return storable("\n".join(filter(None, kept)))


def _refuse_second_answer(turn: Turn) -> None:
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
    parts = [*turn.said, last]
    if turn.memory.expired:  # kept until there is a reply to say it in
        turn.memory.expired = False
        parts.insert(0, Reply(turn.message("EXPIRED")))
    options = next((part.options for part in reversed(parts) if part.options), ())
    reply = Reply("\n".join(part.text for part in parts if part.text), options)
    if turn.ctx.rewrite and not turn.lease.transaction:  # never keep a lock waiting
        used = {key: text for key, text in turn.wording.used.items() if text in reply.text}
        reply = await turn.ctx.rewrite(reply, used)
    options = tuple(map(_storable, reply.options))
    return Reply(storable(reply.text), options, lasting=_lasting(turn, parts))


def _storable(option: Option) -> Option:
    if option.label.isprintable() and option.value.isprintable():
        return option
    return Option(storable(option.label), storable(option.value))
