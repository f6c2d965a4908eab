"""How a turn ends: one reply, committed once with the state, or nothing at all."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec

from booking.errors import BookingError
from booking.replies import IntentResult, Option, Reply, pack
from booking.text import checked_json, storable

if TYPE_CHECKING:
    from booking.context import IntentContext

_OPEN_TO_HOSTS = ("slots_filled", "paused", "store")


async def commit(ctx: IntentContext, result: IntentResult) -> IntentResult:
    if ctx.previous:
        return replace(ctx.previous, duplicate=True)
    _refuse_second_answer(ctx)
    ctx.failed = True  # until it is saved
    result = IntentResult(
        reply=result.reply and await _whole_reply(ctx, result.reply),
        clear_state=result.clear_state or (ctx.ended and not ctx.flow),
        understood=result.understood and ctx.understood,
        appointment=result.appointment or ctx.appointment,
        handed_off=result.handed_off,
    )
    reply = result.reply and result.reply.text
    await ctx.lease.save(**_state(ctx), reply=reply, outcome=pack(result))
    ctx.result, ctx.failed = result, False
    return result


@asynccontextmanager
async def undoable(ctx: IntentContext) -> AsyncIterator[None]:
    """A host that catches a handler's error must not then commit half of its work."""
    _refuse_second_answer(ctx)
    before, said = _state(ctx), len(ctx.said)
    memo = msgspec.json.encode(before["memo"])
    try:
        yield
    except BaseException:
        if not ctx.result:
            ctx.failed, ctx.ended, ctx.appointment = True, False, None
            del ctx.said[said:]
            for column, value in (before | {"memo": msgspec.json.decode(memo)}).items():
                setattr(ctx.conversation, column, value)
            await ctx.lease.roll_back()
        raise


def _refuse_second_answer(ctx: IntentContext) -> None:
    if ctx.result:
        raise BookingError("This turn has its reply already. Use ctx.say() to add a line first.")


def _state(ctx: IntentContext) -> dict[str, Any]:
    row = vars(ctx.conversation)
    state = {name: checked_json(row[name], name) for name in _OPEN_TO_HOSTS}
    memo = {key: value for key, value in row["memo"].items() if value}
    return state | {
        "intent": row["intent"],
        "handed_off_until": row["handed_off_until"],
        "memo": memo,
    }


async def _whole_reply(ctx: IntentContext, last: Reply) -> Reply:
    parts = [*ctx.said, last]
    if ctx.conversation.memo.pop("expired", False):  # kept until there is a reply to say it in
        parts.insert(0, Reply(ctx.message("EXPIRED")))
    options = next((part.options for part in reversed(parts) if part.options), ())
    reply = Reply("\n".join(part.text for part in parts if part.text), options)
    if ctx.rewrite and not ctx.lease.transaction:  # never keep a lock waiting
        used = {key: text for key, text in ctx.wording.used.items() if text in reply.text}
        reply = await ctx.rewrite(reply, used)
    options = [Option(storable(each.label), storable(each.value)) for each in reply.options]
    return Reply(storable(reply.text), options)
