"""Long polling in which chats do not wait for each other, and a crash loses nothing.

Telegram forgets every update before the offset that it is asked for. aiogram's own polling either
handles one update at a time or moves the offset past unfinished ones. Here the offset stays at the
oldest update whose turn is not committed.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple, cast

import aiogram
from aiogram import exceptions

from booking import BookingError, TryAgain
from booking.contrib.channels.channel import Channel, cause, log
from booking.contrib.channels.telegram.updates import GetRawUpdates, Json, Update, read

BATCH = 100  # the most that Telegram returns
LONG_POLL_SECONDS = 25
BUSY_POLL_SECONDS = 0.5  # with an update unconfirmed, a poll returns at once
PAUSE_SECONDS = 2.0
WRONG_TOKEN = (exceptions.TelegramUnauthorizedError, exceptions.TelegramNotFound)


class _Work(NamedTuple):
    chat: int | None
    task: asyncio.Task[None]


class Poller:
    def __init__(
        self,
        channel: Channel,
        api: aiogram.Bot,
        handle: Callable[[Update, datetime], Awaitable[None]],
    ) -> None:
        self._channel, self._api, self._handle = channel, api, handle
        self._unconfirmed: dict[int, _Work] = {}
        self._has_polled = self._has_just_failed = False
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

    async def _poll(self) -> list[Update]:
        offset, pause = self._offset(), PAUSE_SECONDS
        request = GetRawUpdates(
            offset=offset,
            limit=BATCH,
            timeout=LONG_POLL_SECONDS,
            allowed_updates=["message", "callback_query"],
        )
        try:
            updates = cast(list[Json], await self._api(request, 2 * LONG_POLL_SECONDS))
        except WRONG_TOKEN:
            problem, pause = "telegram_token", LONG_POLL_SECONDS
            if not self._has_polled:  # one revoked later is no reason to stop the other channels
                raise BookingError(self._channel.words(problem)) from None
        except exceptions.TelegramRetryAfter as error:
            problem, pause = "too_fast", error.retry_after
        except exceptions.TelegramConflictError:
            problem = "telegram_conflict"
        except exceptions.AiogramError:
            problem = "unavailable"
        else:
            self._has_polled, self._has_just_failed = True, False
            self._unconfirmed = {n: w for n, w in self._unconfirmed.items() if n >= (offset or 0)}
            await self._channel.report(None, receiving=True)
            return [read(update) for update in updates]
        if self._has_just_failed:  # a long poll is cut off now and then
            await self._channel.report(self._channel.words(problem), receiving=True)
        self._has_just_failed = True
        await asyncio.sleep(pause)
        return []

    def _start(self, updates: Sequence[Update]) -> None:
        captioned = {update.album for update in updates if update.album and update.text}
        for index, update in enumerate(updates):
            if update.id in self._unconfirmed:
                continue
            if update.album in captioned and not update.text:
                update = Update(update.id)  # the caption speaks for the album
            # Updates come in order, so none may count as late, however the two clocks differ.
            if update.chat is not None:
                self._latest = max(self._latest, self._time_of(updates, index))
            earlier = [work.task for work in self._unconfirmed.values() if work.chat == update.chat]
            task = asyncio.create_task(self._work(update, self._latest, after=earlier))
            self._unconfirmed[update.id] = _Work(update.chat, task)

    def _time_of(self, updates: Sequence[Update], index: int) -> datetime:
        """A tap has no date, but it was made before the next message, and after its button."""
        for update in updates[index:]:
            if update.date and not update.tap_id:
                return update.date
        if len(updates) == BATCH:  # older messages than `now` may follow in the next batch
            return updates[index].date or self._latest
        return self._channel.bot.clock()

    async def _work(
        self, update: Update, sent_at: datetime, after: Sequence[asyncio.Task[None]]
    ) -> None:
        if update.chat is None:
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
                log.error("A Telegram update failed with %s", cause(error))
                break
        with suppress(exceptions.AiogramError):
            await self._api.send_message(update.chat, self._channel.words("fault"))
