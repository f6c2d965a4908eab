"""Long polling in which chats do not wait for each other, and a crash loses nothing.

Telegram forgets every update before the offset that it is asked for. aiogram's own polling either
handles one update at a time or moves the offset past unfinished ones. Here the offset stays at the
oldest update whose turn is not committed.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, cast

import aiogram
import msgspec
from aiogram import exceptions
from aiogram.methods import GetUpdates

from booking import BookingError, TryAgain
from booking.contrib.channels.channel import Channel, cause, log

Json = dict[str, Any]
# What a person can send besides text. All else is Telegram's own news, such as a pin or a gift.
_ATTACHMENTS = (
    *("animation", "audio", "checklist", "contact", "dice", "document", "game", "live_photo"),
    *("paid_media", "photo", "poll", "rich_message", "sticker", "story", "venue", "location"),
    *("video", "video_note", "voice"),
)
BATCH = 100  # the most that Telegram returns
LONG_POLL_SECONDS = 25
BUSY_POLL_SECONDS = 0.5  # with an update unconfirmed, a poll returns at once
PAUSE_SECONDS = 2.0
WRONG_TOKEN = (exceptions.TelegramUnauthorizedError, exceptions.TelegramNotFound)


class GetRawUpdates(GetUpdates):
    __returning__ = list[Json]


@dataclass(frozen=True)
class Update:
    """The little that we need. aiogram's models refuse a whole batch for one odd field."""

    id: int
    chat: int | None = None  # None if it is not for the bot
    date: datetime | None = None  # of the message, or of the one whose button was tapped
    text: str = ""
    message_id: int | None = None
    tap_id: str | None = None
    attachment: str | None = None
    album: str | None = None


class Poller:
    def __init__(
        self,
        channel: Channel,
        api: aiogram.Bot,
        handle: Callable[[Update, datetime], Awaitable[None]],
    ) -> None:
        self._channel, self._api, self._handle = channel, api, handle
        self._unconfirmed: dict[int, tuple[int | None, asyncio.Task[None]]] = {}  # with its chat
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
        return {n: task for n, (_, task) in self._unconfirmed.items() if not task.done()}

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
            return [_read(update) for update in updates]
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
            earlier = [task for chat, task in self._unconfirmed.values() if chat == update.chat]
            task = asyncio.create_task(self._work(update, self._latest, after=earlier))
            self._unconfirmed[update.id] = update.chat, task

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


def _read(raw: Json) -> Update:
    try:
        return msgspec.convert(_fields(raw) | {"id": raw["update_id"]}, Update)
    except (LookupError, TypeError, ValueError, AttributeError, msgspec.ValidationError):
        log.error("A Telegram update was skipped: it is not in the documented form.")
        return Update(raw["update_id"])


def _fields(raw: Json) -> Json:
    tap = raw.get("callback_query")
    if not (message := (tap or raw).get("message")):
        return {}
    fields = {
        "chat": message["chat"]["id"] if message["chat"]["type"] == "private" else None,
        # A message that the bot can no longer see has the date 0.
        "date": datetime.fromtimestamp(message["date"], UTC) if message["date"] else None,
    }
    if tap:
        return fields | {"tap_id": tap["id"], "text": tap.get("data", "")}
    text = message.get("text") or message.get("caption") or ""
    attachment = next((kind for kind in _ATTACHMENTS if kind in message), None)
    return fields | {
        "chat": fields["chat"] if text or attachment else None,
        "text": text,
        "message_id": message["message_id"],
        "attachment": attachment,
        "album": message.get("media_group_id"),
    }
