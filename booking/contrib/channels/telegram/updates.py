"""The little that we need of an update. aiogram's models refuse a whole batch for one odd field."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
from aiogram.methods import GetUpdates

from booking.contrib.channels.channel import log

Json = dict[str, Any]
# What a person can send besides text. All else is Telegram's own news, such as a pin or a gift.
_ATTACHMENTS = (
    *("animation", "audio", "checklist", "contact", "dice", "document", "game", "live_photo"),
    *("paid_media", "photo", "poll", "rich_message", "sticker", "story", "venue", "location"),
    *("video", "video_note", "voice"),
)


class GetRawUpdates(GetUpdates):
    __returning__ = list[Json]


@dataclass(frozen=True)
class Update:
    id: int
    chat: int | None = None  # None if it is not for the bot
    date: datetime | None = None  # of the message, or of the one whose button was tapped
    text: str = ""
    message_id: int | None = None
    tap_id: str | None = None
    attachment: str | None = None
    album: str | None = None


def read(raw: Json) -> Update:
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
