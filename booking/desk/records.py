"""Conversations and transcripts: looking at them, carrying them over, and erasing them."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from datetime import datetime, timedelta
from time import monotonic
from typing import Any

from sqlalchemy.orm import class_mapper

from booking.db import conversations as sql
from booking.db import notes, outbox
from booking.db.link import Query
from booking.db.models import Conversation
from booking.db.renaming import CHANGE_ID
from booking.desk.base import DeskPart, checked_limit
from booking.engine.replies import Exchange, unpack
from booking.errors import BookingError
from booking.text import checked_id

MESSAGE_ID_DAYS = 30
_SHAPES = {"slots_filled": dict, "paused": list, "store": dict, "memo": dict}
_new_conversation = class_mapper(Conversation).class_manager.new_instance


def conversation_from(
    row: dict[str, Any], now: datetime, customer_id: str, business: str
) -> Conversation:
    """A stored row as handlers see it, whatever plain SQL has done to it."""
    state = {
        column: row[column] if isinstance(row.get(column), shape) else shape()
        for column, shape in _SHAPES.items()
    }
    until = row["handed_off_until"]
    # Past the ORM's constructor, whose change tracking costs as much as reading the row did.
    conversation: Conversation = _new_conversation()
    vars(conversation).update(
        customer_id=customer_id,
        business=business,
        intent=row["intent"],
        handed_off_until=until if until and until > now else None,
        updated_at=row["updated_at"],
        **state,
    )
    return conversation


class Records(DeskPart):
    async def conversations(self) -> list[Conversation]:
        """Those with a draft or with a person, the most recent first."""
        rows = await self._run(sql.OPEN)
        return [self._conversation(row) for row in rows]

    async def conversation(self, customer_id: str) -> Conversation | None:
        rows = await self._run_for(customer_id, sql.ONE)
        return self._conversation(rows[0]) if rows else None

    def step_of(self, conversation: Conversation) -> str | None:
        flow = self._flows.get(conversation.intent or "")
        return flow.next_step(conversation.slots_filled) if flow else None

    async def transcript(self, customer_id: str, limit: int = 50) -> list[Exchange]:
        """The latest messages, oldest first."""
        rows = await self._run_for(customer_id, sql.TRANSCRIPT, limit=checked_limit(limit))
        exchanges = []
        for row in reversed(rows):
            reply = unpack(row["reply"], row["outcome"])[0].reply
            exchanges.append(Exchange(row["message_id"], row["text"], reply, row["created_at"]))
        return exchanges

    async def change_id(self, old: str, new: str) -> None:
        """Carry a customer's conversation, bookings and messages over. Their notes are dropped."""
        if checked_id(old, "old") == checked_id(new, "new"):
            return
        async with self._between_turns(old), self._database.transaction():
            for query in CHANGE_ID:
                await self._run(query, old=old, new=new)

    async def forget(self, customer_id: str) -> bool:
        """Erase a person. False if nothing was kept of them."""
        self._refuse_to_erase_in_a_transaction()
        # Looking first, since the lease alone would write their id into the file.
        if is_known := bool(await self._run_for(customer_id, sql.IS_KNOWN)):
            async with self._between_turns(customer_id), self._database.transaction():
                await self._erase(customer_id)
        await self._database.scrub(has_erased=is_known)
        return is_known

    async def _erase(self, customer_id: str) -> None:
        for query in sql.FORGET:
            await self._run(query, customer_id=customer_id)

    def _refuse_to_erase_in_a_transaction(self) -> None:
        if self._database.current_transaction():
            raise BookingError("Nothing can be erased inside a turn. Do it once that has ended.")

    async def prune(self, days: int = MESSAGE_ID_DAYS) -> dict[str, int]:
        """Remove expired drafts, and messages older than `days`. Their ids stay for 30 days."""
        if not 0 <= days <= 36_500:
            raise BookingError("days must be between 0 and 36500.")
        now = self._now()
        ids_before = now - timedelta(max(days, MESSAGE_ID_DAYS))
        texts_before = now - timedelta(days)
        expired = now - timedelta(hours=self._settings.draft_hours)
        messages = drafts = 0
        async for batch in self._batches(sql.LAST_MESSAGE_OF_BATCH, sql.MESSAGE_KEY):
            messages += await self._pruned(sql.DELETE_MESSAGES, before=ids_before, **batch)
            if texts_before > ids_before:
                messages += await self._pruned(sql.BLANK_MESSAGES, before=texts_before, **batch)
        while undelivered := await self._pruned(outbox.PRUNE, before=texts_before, limit=sql.BATCH):
            messages += undelivered
        async for batch in self._batches(sql.LAST_CONVERSATION_OF_BATCH, sql.CONVERSATION_KEY):
            drafts += await self._pruned(
                sql.DROP_DRAFTS, before=expired, memo={"expired": True}, **batch
            )
        await self._run(sql.BLANK_TASKS, before=texts_before)
        while await self._pruned(notes.DELETE_EXPIRED, second=int(now.timestamp())):
            pass
        return {"messages": messages, "drafts": drafts}

    async def _batches(self, last_of: Query, key: Sequence[str]) -> AsyncIterator[dict[str, str]]:
        """The bounds of each batch of a table in turn."""
        after = {f"after_{name}": "" for name in key}
        while found := await self._database.run(last_of, **after):
            yield after | {f"last_{name}": found[0][name] for name in key}
            after = {f"after_{name}": found[0][name] for name in key}

    async def _pruned(self, query: Query, **values: Any) -> int:
        started = monotonic()
        rows = await self._run(query, **values)
        if self._database.is_sqlite:  # its writers do not queue, but look for a gap
            await asyncio.sleep(monotonic() - started)
        return sum(row["pruned"] for row in rows)

    def _conversation(self, row: dict[str, Any]) -> Conversation:
        return conversation_from(row, self._now(), row["customer_id"], row["business"])
