"""How a turn ends: one reply, committed once with the state, or nothing at all."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from booking.dialogue import memory
from booking.dialogue.turn import Turn
from booking.errors import BookingError
from booking.replies import IntentResult, Option, Reply, pack
from booking.text import checked_json, storable

_OPEN_TO_HOSTS = ("slots_filled", "paused", "store")


async def commit(turn: Turn, result: IntentResult) -> IntentResult:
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
    )
    reply = result.reply and result.reply.text
    await turn.lease.save(**_state(turn), reply=reply, outcome=pack(result))
    turn.result, turn.failed = result, False
    return result


@asynccontextmanager
async def undoable(turn: Turn) -> AsyncIterator[None]:
    """A host that catches a handler's error must not then commit half of its work."""
    _refuse_second_answer(turn)
    before, said = _state(turn), len(turn.said)
    try:
        yield
    except BaseException:
        if not turn.result:
            turn.failed, turn.ended, turn.ctx.appointment = True, False, None
            del turn.said[said:]
            turn.memory = memory.load(before.pop("memo"), turn.ctx.now.timestamp())
            for column, value in before.items():
                setattr(turn.conversation, column, value)
            await turn.lease.roll_back()
        raise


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
    options = [Option(storable(each.label), storable(each.value)) for each in reply.options]
    return Reply(storable(reply.text), options)
