"""Long polling in which chats do not wait for each other, and a crash loses nothing.

Telegram forgets every update before the offset that it is asked for. aiogram's own polling either
handles one update at a time or moves the offset past unfinished ones. Here the offset stays at the
oldest update whose turn is not committed.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import aiogram
from aiogram import exceptions, types

from booking import BookingError, TryAgain
from booking.contrib.channels.channel import cause, log

BATCH = 100  # the most that Telegram returns
LONG_POLL_SECONDS = 25
BUSY_POLL_SECONDS = 0.5  # with an update unconfirmed, a poll returns at once
PAUSE_SECONDS = 2.0


class _Work(NamedTuple):
    chat: int | None
    task: asyncio.Task[None]


class Poller:
    def __init__(
        self,
        api: aiogram.Bot,
        handle: Callable[[types.Update, datetime], Awaitable[None]],
        clock: Callable[[], datetime],
    ) -> None:
        self._api, self._handle, self._clock = api, handle, clock
        self._unconfirmed: dict[int, _Work] = {}
        self._has_polled = False
        self._latest = datetime.fromtimestamp(0, UTC)

    async def run(self) -> None:
        try:
            while True:
                self._start(await self._poll())
                if busy := self._busy():
                    await asyncio.wait(busy.values(), timeout=BUSY_POLL_SECONDS)
        finally:
            busy = self._busy()
            for task in busy.values():
                task.cancel()  # Telegram still has these
            await asyncio.gather(*busy.values(), return_exceptions=True)

    def _busy(self) -> dict[int, asyncio.Task[None]]:
        return {n: work.task for n, work in self._unconfirmed.items() if not work.task.done()}

    def _offset(self) -> int | None:
        """None once all is confirmed: after an idle week the next id may be a lower one."""
        if busy := self._busy():
            return min(busy)
        return max(self._unconfirmed) + 1 if self._unconfirmed else None

    async def _poll(self) -> list[types.Update]:
        offset = self._offset()
        try:
            updates = await self._api.get_updates(
                offset=offset,
                limit=BATCH,
                timeout=LONG_POLL_SECONDS,
                allowed_updates=["message", "callback_query"],
                request_timeout=2 * LONG_POLL_SECONDS,
            )
        except exceptions.TelegramUnauthorizedError:
            refusal = "Telegram does not know this TELEGRAM_TOKEN."
            if not self._has_polled:
                raise BookingError(refusal) from None
            log.error(refusal)  # revoked since: no reason to stop a server's other channels
            await asyncio.sleep(LONG_POLL_SECONDS)
        except exceptions.TelegramRetryAfter as error:
            await asyncio.sleep(error.retry_after)
        except exceptions.TelegramConflictError:
            log.error("Another process polls with this TELEGRAM_TOKEN, or it has a webhook.")
            await asyncio.sleep(PAUSE_SECONDS)
        except exceptions.AiogramError as error:
            log.warning("Polling Telegram again after %s", cause(error))
            await asyncio.sleep(PAUSE_SECONDS)
        else:
            self._has_polled = True
            self._unconfirmed = {n: w for n, w in self._unconfirmed.items() if n >= (offset or 0)}
            return updates
        return []

    def _start(self, updates: Sequence[types.Update]) -> None:
        for index, update in enumerate(updates):
            if update.update_id in self._unconfirmed:
                continue
            # Updates come in order, so none may count as late, however the two clocks differ.
            self._latest = max(self._latest, self._time_of(updates, index))
            chat = _private_chat(update)
            earlier = [work.task for work in self._unconfirmed.values() if work.chat == chat]
            task = asyncio.create_task(self._work(update, self._latest, after=earlier))
            self._unconfirmed[update.update_id] = _Work(chat, task)

    def _time_of(self, updates: Sequence[types.Update], index: int) -> datetime:
        """A tap has no date, but it was made before the next message, and after its button."""
        for update in updates[index:]:
            if update.message:
                return update.message.date
        tap = updates[index].callback_query
        if len(updates) == BATCH and tap and isinstance(tap.message, types.Message):
            return tap.message.date  # older messages than `now` may follow in the next batch
        return self._clock()

    async def _work(
        self, update: types.Update, sent_at: datetime, after: Sequence[asyncio.Task[None]]
    ) -> None:
        if _private_chat(update) is None:
            return
        if after:
            await asyncio.wait(after)
        while True:
            try:
                return await self._handle(update, sent_at)
            except TryAgain as error:
                log.warning("A Telegram update is waiting: %s", error)
                await asyncio.sleep(PAUSE_SECONDS)
            except Exception as error:  # kept unconfirmed, it would soon stop every chat
                return log.error("A Telegram update failed with %s", cause(error))


def _private_chat(update: types.Update) -> int | None:
    message = update.callback_query.message if update.callback_query else update.message
    return message.chat.id if message and message.chat.type == "private" else None
