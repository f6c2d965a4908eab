"""One turn per customer at a time: a lease on the row, behind a queue in this process.

The turn runs holding no connection, and its save counts only while the lease is still its own.
Leases run on the database's clock, so workers need not agree on the time.
"""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any

from booking.db import outbox
from booking.db.database import Database
from booking.db.link import Query, Row
from booking.db.transaction import Transaction
from booking.errors import BookingError, TryAgain

LEASE_SECONDS = 8.0
RENEW_SECONDS = 2.0
WAIT_SECONDS = 90.0
STATE = ("intent", "slots_filled", "paused", "store", "handed_off_until", "memo")

_ROW = "customer_id = :customer_id AND business = :business"
# No turn takes a lease that ends so far ahead: plain SQL did, or a clock that has been put back.
_IS_LEASED = "coalesce(held.lease_until, 0) BETWEEN {now_ms} AND {now_ms} + :lease_ms + 60000"
# PostgreSQL's subqueries see the moment at which the statement began. Comparing `turns` refuses
# the claim if a turn committed since then, and so makes `seen` safe to trust.
_CLAIM = Query(
    f"""
    INSERT INTO {{conversations}} AS held (customer_id, business, updated_at, lease, lease_until)
    VALUES (:customer_id, :business, :now, :lease, {{now_ms}} + :lease_ms)
    ON CONFLICT (customer_id, business) DO UPDATE
    SET lease = excluded.lease, lease_until = excluded.lease_until
    WHERE (held.lease IS NULL OR NOT ({_IS_LEASED}))
      AND held.turns = (SELECT turns FROM {{conversations}} WHERE {_ROW})
    RETURNING intent, {{slots_filled}}, {{paused}}, {{store}}, {{handed_off_until}}, {{memo}},
      CAST(turns AS INTEGER) AS turns, {{updated_at}}, prompt,
      {{barred_at}}, {{no_flush}} AS no_flush,
      EXISTS (SELECT 1 FROM {{booking_messages}} WHERE {_ROW} AND message_id = :message_id) AS seen
    """,
    durable=False,
)
_TURNS = Query(f"SELECT CAST(turns AS INTEGER) AS turns FROM {{conversations}} WHERE {_ROW}")
_OURS = f"{_ROW} AND lease = :lease"
_RENEW = Query(f"UPDATE {{conversations}} SET lease_until = {{now_ms}} + :lease_ms WHERE {_OURS}")
_RELEASE = Query(
    f"UPDATE {{conversations}} SET lease = NULL, lease_until = NULL WHERE {_OURS} "
    "RETURNING {no_flush}",
    durable=False,
)
_FORGET = Query(f"DELETE FROM {{conversations}} WHERE {_OURS} AND prompt IS NULL RETURNING 1")
# A sender writes `prompt` without the lease, so a turn clears only the one that it has read.
_UPDATE = f"""
    UPDATE {{conversations}} SET {", ".join(f"{column} = :{column}" for column in STATE)},
      updated_at = :now, turns = :turn, lease = NULL, lease_until = NULL,
      prompt = nullif(prompt, :prompt)
    WHERE {_OURS}"""
_RECORD = """
    INSERT INTO {booking_messages}
      (customer_id, business, message_id, text, reply, created_at, turn, outcome)
    SELECT :customer_id, :business, :message_id, :text, :reply, :now, :turn, :outcome"""
_SAVE = Query(
    f"{_UPDATE}; {_RECORD} WHERE changes() = 1",
    postgres=f"WITH saved AS ({_UPDATE} RETURNING 1) {_RECORD} FROM saved RETURNING turn",
)
_SAVE_AND_QUEUE = Query(
    f"{_UPDATE}; {_RECORD} WHERE changes() = 1; {outbox.ADD_REPLY} WHERE changes() = 1",
    postgres=f"""WITH saved AS ({_UPDATE} RETURNING 1), recorded AS ({_RECORD} FROM saved)
      {outbox.ADD_REPLY} FROM saved RETURNING turn""",
)


@cache
def _savepoint(depth: int) -> tuple[Query, Query]:
    """Under one name, an outer attempt would go back only as far as its last inner one."""
    return Query(f"SAVEPOINT attempt_{depth}"), Query(f"ROLLBACK TO SAVEPOINT attempt_{depth}")


@dataclass
class _Queue:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    length: int = 0
    holder: object = None
    saved_at: float = 0


class Leases:
    def __init__(self, database: Database, business: str) -> None:
        self._database, self._business = database, business
        self._queues: dict[str, _Queue] = {}
        self._background: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def hold(
        self, customer_id: str, message_id: str, now: datetime, text: str
    ) -> AsyncIterator["Lease"]:
        if self._database.current_transaction():
            raise BookingError(
                "A turn cannot start inside another's transaction, which could still undo it. "
                "Start it after that turn has its reply."
            )
        arrived = time.monotonic()
        keys = {"customer_id": customer_id, "business": self._business, "message_id": message_id}
        lease = Lease(self._database, keys | {"text": text}, now)
        queue = await self._wait_in_line(customer_id)
        try:
            await lease.claim(arrived + WAIT_SECONDS)
            lease.is_overtaken |= queue.saved_at > arrived
            yield lease
        except TryAgain:
            await lease.end()
            if lease.row:  # the database may be away, and the caller has waited long enough
                self._background.add(task := asyncio.create_task(lease.release()))
                task.add_done_callback(self._background.discard)
            raise
        except BaseException:
            await lease.release()
            raise
        else:
            await lease.release()
        finally:
            queue.holder, queue.saved_at = None, lease.saved_at or queue.saved_at
            queue.lock.release()
            self._leave_line(customer_id)

    async def drain(self) -> None:
        await asyncio.gather(*self._background)

    async def _wait_in_line(self, customer_id: str) -> _Queue:
        """Returns with the queue's lock held."""
        queue, task = self._queues.setdefault(customer_id, _Queue()), asyncio.current_task()
        if queue.holder is task:
            raise BookingError(
                "A turn for this customer is already open here, and would wait for itself. "
                "Pass its ctx to the handler instead."
            )
        queue.length += 1
        try:
            await (queue.lock.acquire() if queue.length == 1 else _in_time(queue.lock))
        except BaseException:
            self._leave_line(customer_id)
            raise
        queue.holder = task
        return queue

    def _leave_line(self, customer_id: str) -> None:
        queue = self._queues[customer_id]
        queue.length -= 1
        if not queue.length:
            del self._queues[customer_id]


async def _in_time(lock: asyncio.Lock) -> None:
    try:
        async with asyncio.timeout(WAIT_SECONDS):
            await lock.acquire()
    except TimeoutError:
        raise TryAgain("This customer's earlier message is still being handled.") from None


class Lease:
    def __init__(self, database: Database, keys: Row, now: datetime) -> None:
        self.database, self.now = database, now
        self.row: Row = {}
        self.is_overtaken = False  # another turn was saved while this one waited
        self.saved_at: float = 0
        self.transaction: Transaction | None = None
        self.keys = keys | {"lease": secrets.randbits(63), "lease_ms": int(LEASE_SECONDS * 1000)}
        self._renewal: asyncio.TimerHandle | asyncio.Task[None] | None = None
        self._ended = self._was_blank = False
        self._attempts = 0

    async def claim(self, deadline: float) -> None:
        pause, before = 0.002, list[Row]()
        while not (rows := await self.database.run(_CLAIM, now=self.now, **self.keys)):
            if time.monotonic() > deadline:
                raise TryAgain("This customer's earlier message is still being handled.")
            before = before or await self.database.run(_TURNS, **self.keys)
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, 0.1)
        self.row = rows[0]
        self.is_overtaken = any(each["turns"] != self.row["turns"] for each in before)
        self._was_blank = not any(
            self.row[column] for column in ("turns", "prompt", "barred_at", *STATE)
        )
        self._renewal = asyncio.get_running_loop().call_later(RENEW_SECONDS, self._start_renewing)

    @property
    def is_open(self) -> bool:
        return not (self.saved_at or self._ended)

    async def begin(self) -> Transaction:
        """The turn's transaction, opened on first use. `save` commits it."""
        if not self.is_open:
            raise BookingError("This turn has ended, and so has its transaction.")
        if self.transaction:
            self.transaction.join()  # a host may run a handler in a task of its own
        else:
            self.transaction = await self.database.begin()
        return self.transaction

    @asynccontextmanager
    async def attempt(self) -> AsyncIterator[None]:
        """Undoes the block's writes if it raises."""
        mark, undo = _savepoint(self._attempts)
        if earlier := self.transaction:
            await earlier.run(mark)
        self._attempts += 1
        try:
            yield
        except Exception:
            await (earlier.run(undo) if earlier else self.roll_back())
            raise
        finally:
            self._attempts -= 1

    async def save(self, outgoing: Row | None, **values: Any) -> None:
        """With `outgoing`, the rest of its row, the reply also enters the outbox."""
        if self._ended:
            raise BookingError("This turn has ended. Reply inside its `async with` block.")
        values |= self.keys | {"now": self.now, "turn": self.row["turns"] + 1}
        values |= {"prompt": self.row["prompt"], **(outgoing or {})}
        query = _SAVE_AND_QUEUE if outgoing else _SAVE
        if not await (self.transaction or self.database).run(query, **values):
            raise TryAgain("The turn lost its lease, and nothing was stored.")
        if self.transaction:
            await self.transaction.commit()
        self.saved_at = time.monotonic()
        self._stop_renewing()
        await self.roll_back()

    async def roll_back(self) -> None:
        if transaction := self.transaction:
            self.transaction = None
            await transaction.close()

    async def end(self) -> None:
        """Nothing more can be written in this turn's name."""
        self._ended = True
        self._stop_renewing()
        await self.roll_back()

    async def release(self) -> None:
        try:
            await self.end()
        finally:
            if not self.saved_at:
                with suppress(BookingError):  # the lease then runs out by itself
                    if not (self._was_blank and await self.database.run(_FORGET, **self.keys)):
                        await self.database.run(_RELEASE, **self.keys)

    def _start_renewing(self) -> None:
        self._renewal = asyncio.create_task(self._renew())

    def _stop_renewing(self) -> None:
        if self._renewal:
            self._renewal.cancel()

    async def _renew(self) -> None:
        while True:
            with suppress(BookingError):  # the save finds out whether the lease was lost
                await self.database.run(_RENEW, **self.keys)
            await asyncio.sleep(RENEW_SECONDS)


class InTurn(Database):
    """The database as a turn's own code has it: what is written commits with the turn."""

    def __init__(self, lease: Lease) -> None:
        self._lease = lease

    def __getattr__(self, name: str) -> Any:
        return getattr(self._lease.database, name)

    async def run(self, query: Query, **parameters: Any) -> list[Row]:
        lease = self._lease
        if lease.is_open and not query.only_reads:
            await lease.begin()
        if lease.is_open and not lease.transaction:
            return await lease.database.run_in_line(query, parameters)
        return await lease.database.run(query, **parameters)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        if self._lease.is_open:
            await self._lease.begin()
        async with self._lease.database.transaction() as transaction:
            yield transaction
