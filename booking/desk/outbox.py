"""The outbox as a sender sees it: claim a message, send it, then acknowledge or fail it."""

import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import msgspec

from booking.db import outbox as sql
from booking.db.database import Database
from booking.db.link import Row
from booking.db.models import Appointment
from booking.desk.base import checked_limit
from booking.desk.notes import Notes
from booking.desk.records import Records
from booking.engine.replies import KEPT_FOR, IntentResult, Prompt, Reply, pack, unpack
from booking.errors import BookingError
from booking.phones import chat_id
from booking.text import MAX_TEXT_LENGTH, checked_id, storable, to_json

RETRY_AFTER = timedelta(minutes=10)
_LONGEST_WAIT = timedelta(days=366)
_LONGEST_REASON = 500
_TOKEN = re.compile(r"([0-9]{1,18})-([0-9a-f]*)")


@dataclass(frozen=True)
class Outgoing:
    id: int  # the same on every attempt
    token: str  # this claim's; empty in a listing
    business: str  # its id
    customer_id: str
    kind: str  # "reply", "message", "reminder", "opening", or the desk's news, such as "moved"
    reply: Reply
    appointment: Appointment | None  # as it is now
    created_at: datetime
    attempts: int
    failed_at: datetime | None
    reason: str | None  # why the last attempt failed
    terms: str = field(default="{}", compare=False, repr=False)  # opaque; `bounce` needs them


class _Terms(msgspec.Struct, omit_defaults=True):
    """What a message's row holds and the transcript does not."""

    expires_at: datetime | None = None
    appointment_id: int | None = None
    fact: str | None = None
    proposal: str | None = None
    lasting: str | None = None
    via: str | None = None


async def enqueue(
    database: Database,
    business: str,
    now: datetime,
    customer_id: str,
    kind: str,
    reply: Reply,
    *,
    about: Appointment | None = None,
    until: datetime | None = None,
    proposal: Mapping[str, Any] | None = None,
) -> int:
    """Add an unprompted message, in the caller's transaction. Returns its id."""
    [row] = await database.run(
        sql.ADD,
        business=business,
        customer_id=customer_id,
        kind=kind,
        reply=reply.text,
        outcome=pack(IntentResult(reply)),
        now=now,
        expires_at=until or now + KEPT_FOR,
        appointment_id=about and about.id,
        proposal=proposal and to_json(proposal),
    )
    return int(row["id"])


class Outbox(Notes, Records):
    _any_work = sql.any_work()

    async def send(self, customer_id: str, text: str, *, request_id: str | None = None) -> None:
        """Queue a person's message to a customer. A retry with its `request_id` counts once."""
        checked_id(customer_id, "customer_id")
        customer_id = await chat_id(self, customer_id, self._settings.zone)
        if not isinstance(text, str) or not text.strip() or len(text) > MAX_TEXT_LENGTH:
            raise BookingError(f"A message needs a text of 1 to {MAX_TEXT_LENGTH} characters.")
        async with self._database.transaction():
            if request_id is None or await self._is_first(request_id, customer_id):
                reply, now = Reply(storable(text.strip())), self._now()
                await enqueue(self._database, self._settings.id, now, customer_id, "message", reply)

    async def _is_first(self, request_id: str, customer_id: str) -> bool:
        key, until = f"send:{checked_id(request_id, 'request_id')}", self._now() + KEPT_FOR
        ours = secrets.token_hex(8)  # which no later attempt has
        return await self._note(key, ours, customer_id, until)

    async def claim_outgoing(
        self,
        *,
        prefix: str = "",
        limit: int = 100,
        retry_after: timedelta = RETRY_AFTER,
        failed: bool = False,
        in_order_with: Sequence[str] = (),
    ) -> list[Outgoing]:
        """The next message of each customer whose id starts with `prefix`, oldest first.

        Each is this caller's alone until `retry_after` has passed. A customer's messages also
        wait for their earlier ones from the businesses that `in_order_with` names. With
        `failed`, their failed notices that still hold get another try.
        """
        await self._before_claiming()
        search = self._search(prefix, limit, in_order_with)
        now = search["now"]
        claim = {"claim": secrets.token_hex(8), "due_at": _after(now, retry_after)}
        if failed and await self._run(sql.ANY_TO_REVIVE, **search):
            await self._run(sql.REVIVE, **search)
        if not await self._run(self._any_work, **search):
            return []
        async with self._database.transaction():
            if not self._database.is_sqlite:
                await self._run(sql.LOCK, **search)
            while True:
                await self._queue_due(search)
                rows = await self._run(sql.CANDIDATES, **search)
                if not any([await self._retire(row, now) for row in rows]):
                    break
            claimed = [await self._hand_out(row["id"], claim) for row in rows]
        return [message for message in claimed if message]

    async def acknowledge(self, token: str) -> bool:
        """Mark a message as sent. False if it was claimed again, or its appointment changed."""
        claimed = _claim_in(token)
        async with self._database.transaction():
            rows = await self._run(sql.ACKNOWLEDGE, **claimed)
            if not rows:
                return False
            if rows[0]["kind"] != "reply":  # which is in the transcript already
                message_id = f"{sql.UNPROMPTED}{claimed['id']:012}"
                await self._run(sql.RECORD, **rows[0], message_id=message_id)
        return not rows[0]["is_untrue"]

    async def mark_seen(self, message: Outgoing) -> None:
        """For a notice that is still to be sent, and was shown elsewhere. It can be answered."""
        async with self._database.transaction():
            await self._make_last(message)
            await self._run(sql.RECORD_WAITING, id=message.id, now=self._now())

    async def fail(self, token: str, reason: str, *, retry_after: timedelta | None = None) -> bool:
        """Give a message back until `retry_after`, or for good. False if it was claimed again."""
        ending = self._ending(reason, retry_after)
        async with self._database.transaction():
            if rows := await self._run(sql.FAIL, **_claim_in(token), **ending):
                await self._note_unsent(rows[0])
        return bool(rows)

    async def bounce(
        self, message: Outgoing, reason: str, *, retry_after: timedelta | None = None
    ) -> None:
        """As `fail`, for one that was acknowledged and did not arrive. A second report is idle."""
        terms = msgspec.structs.asdict(msgspec.json.decode(message.terms, type=_Terms))
        terms["expires_at"] = terms["expires_at"] or self._now()
        if message.kind == "reply" and message.terms == "{}":
            terms["lasting"] = ""  # it may have been a summary, which a yes must not confirm
        which = {
            "business": message.business,
            "customer_id": message.customer_id,
            "message_id": f"{sql.UNPROMPTED}{message.id:012}",
        }
        async with self._database.transaction():
            rows = await self._run(
                sql.BOUNCE_REPLY if message.kind == "reply" else sql.BOUNCE,
                id=message.id,
                kind=message.kind,
                created_at=message.created_at,
                attempts=message.attempts,
                **which | terms | self._ending(reason, retry_after),
            )
            if rows:
                await self._run(sql.UNRECORD, **which)
                await self._note_unsent(rows[0])

    @property
    def _too_late(self) -> str:
        return self._settings.language.messages["NOT_SENT_IN_TIME"]

    def _ending(self, reason: str, retry_after: timedelta | None) -> Row:
        now = self._now()
        return {
            "due_at": None if retry_after is None else _after(now, retry_after),
            "failed_at": now if retry_after is None else None,
            "reason": storable(str(reason)[:_LONGEST_REASON]),
        }

    async def _note_unsent(self, row: Row) -> None:
        """What the customer says next is no answer to it."""
        if row["kind"] != "reply":
            unsent = to_json(Prompt("unsent", self._now().timestamp()))
            await self._run(sql.REPLACE_PROMPT, **row, prompt=unsent)

    async def outbox(
        self, customer_id: str | None = None, *, failed: bool | None = None, limit: int = 200
    ) -> list[Outgoing]:
        """The latest undelivered messages, oldest first: the failed, the pending, or both."""
        query = sql.LISTED if customer_id is None else sql.LISTED_FOR
        which = {"limit": checked_limit(limit), "customer_id": customer_id}
        if customer_id is not None:
            checked_id(customer_id, "customer_id")
        rows = []
        for is_failed in (False, True) if failed is None else (failed,):
            rows += await self._run(query, pending=not is_failed, **which)
        rows.sort(key=lambda row: row["id"])
        for row in rows:
            if not row["failed_at"] and row["expires_at"] <= self._now():  # and nobody has looked
                row |= {"failed_at": row["expires_at"], "reason": row["reason"] or self._too_late}
        return [await self._outgoing(row) for row in rows[-limit:]]

    def _search(self, prefix: str, limit: int, peers: Sequence[str]) -> Row:
        businesses = sorted({self._settings.id, *peers})
        return {
            "prefix": prefix,
            "prefix_length": len(prefix),
            "limit": checked_limit(limit),
            "businesses": businesses,
            "queue": businesses[0],
            "now": self._now(),
        }

    async def _before_claiming(self) -> None:
        """Where a desk with a waiting list makes its offers, outside the claim's transaction."""

    async def _queue_due(self, search: Row) -> None:
        """Where a desk with a calendar adds the messages whose time has come."""

    async def _drop(self, row: Row) -> None:
        await self._run(sql.SHORTEN if row["lasting"] else sql.DROP, id=row["id"])

    async def _retire(self, row: Row, now: datetime) -> bool:
        """Take out of the queue what must not be sent as it is. False if this one may go."""
        if row["is_outdated"]:
            await self._drop(row)
            return True
        if row["expires_at"] <= now:
            await self._expire(row, now)
            return True
        return False

    async def _expire(self, row: Row, now: datetime) -> None:
        await self._run(sql.EXPIRE, id=row["id"], now=now, reason=row["reason"] or self._too_late)

    async def _hand_out(self, number: int, claim: Row) -> Outgoing | None:
        """It counts as the last thing sent from now on: an answer may beat the acknowledgement."""
        if not (rows := await self._run(sql.CLAIM, id=number, **claim)):
            return None  # acknowledged under a claim that had lapsed, or erased
        message = await self._outgoing(rows[0], token=f"{number}-{claim['claim']}")
        await self._make_last(message)
        return message

    async def _make_last(self, message: Outgoing) -> None:
        which = {"id": message.id, "customer_id": message.customer_id}
        if message.kind == "reply":
            await self._run(sql.REPLACE_PROMPT, **which, prompt=None)
        else:
            prompt = to_json(_prompt_for(message, self._now()))
            await self._run(sql.SET_PROMPT, **which, prompt=prompt)

    async def _outgoing(self, row: Row, token: str = "") -> Outgoing:
        about = row["appointment_id"]
        found = await self._run(sql.APPOINTMENT, id=about) if about else []
        return Outgoing(
            id=row["id"],
            token=token,
            business=row["business"],
            customer_id=row["customer_id"],
            kind=row["kind"],
            reply=unpack(row["reply"], row["outcome"])[0].reply or Reply(""),
            appointment=Appointment(**found[0]) if found else None,
            created_at=row["created_at"],
            attempts=row["attempts"],
            failed_at=row["failed_at"],
            reason=row["reason"],
            terms=to_json(msgspec.convert(row, _Terms)),
        )


def _prompt_for(message: Outgoing, now: datetime) -> Prompt:
    about, proposal = message.appointment, msgspec.json.decode(message.terms, type=_Terms).proposal
    return Prompt(
        kind=message.kind,
        at=now.timestamp(),
        appointment=about.id if about else None,
        options=list(message.reply.options),
        proposal=msgspec.json.decode(proposal or "{}"),
    )


def _claim_in(token: str) -> dict[str, Any]:
    if not (found := _TOKEN.fullmatch(str(token))):
        raise BookingError("That is not a message's token.")
    return {"id": int(found[1]), "claim": found[2]}


def _after(now: datetime, wait: timedelta) -> datetime:
    """Rounded up, since SQLite keeps whole seconds and a claim must not lapse early."""
    if not isinstance(wait, timedelta) or not timedelta(0) <= wait <= _LONGEST_WAIT:
        raise BookingError("retry_after must be a timedelta, from zero to a year.")
    then = now + wait
    return then + timedelta(microseconds=-then.microsecond % 10**6) if wait else then
