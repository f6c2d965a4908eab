"""What a webhook's body holds. pywa would read only the first entry of a batch."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime

import msgspec

from booking.contrib.channels.channel import log
from booking.contrib.channels.whatsapp.graph import Json

# An edit or a deletion comes under its own type, as an unsupported one, or with no type named.
_NOT_FOR_THE_BOT = {"reaction", "system", "edit", "revoke", "pin", "keep_in_chat", "poll_update"}
_UNKNOWN_TYPE = 131051
MALFORMED = (ValueError, RecursionError, msgspec.ValidationError)


@dataclass(frozen=True)
class Incoming:
    id: str
    sent_at: datetime
    phone: str | None
    user_id: str | None  # business-scoped; there even when a username hides the number
    answers: str | None  # the id of the message that it quotes, or whose button it is
    text: str
    payload: Json | None


class _Error(msgspec.Struct):
    code: int


class Status(msgspec.Struct):
    id: str = ""
    status: str = ""
    recipient_user_id: str | None = None
    biz_opaque_callback_data: str | None = None
    errors: list[_Error] = []


class _Value(msgspec.Struct):
    metadata: Json = {}
    messages: list[Json] = []
    statuses: list[Status] = []


class _Change(msgspec.Struct):
    value: _Value


class _Entry(msgspec.Struct):
    changes: list[_Change] = []


class _Body(msgspec.Struct):
    entry: list[_Entry]


@dataclass
class Delivery:
    messages: list[Incoming] = field(default_factory=list)  # oldest first
    statuses: list[Status] = field(default_factory=list)


def parse(body: bytes, phone_number_id: str) -> Delivery:
    """What concerns our number. A body that is no delivery raises one of `MALFORMED`."""
    delivery = Delivery()
    entries = msgspec.convert(json.loads(body), _Body).entry  # msgspec refuses half an emoji
    for value in (change.value for entry in entries for change in entry.changes):
        if value.metadata.get("phone_number_id") == phone_number_id:
            delivery.statuses += value.statuses
            delivery.messages += filter(None, map(_readable, value.messages))
    delivery.messages.sort(key=lambda message: message.sent_at)
    return delivery


def _readable(message: Json) -> Incoming | None:
    """One odd message must not cost the rest of its batch."""
    try:
        return _incoming(message) if _is_for_the_bot(message) else None
    except (*MALFORMED, LookupError, TypeError, AttributeError, OverflowError):
        log.error("A WhatsApp message was skipped: it is not in the documented form.")
        return None


def _is_for_the_bot(message: Json) -> bool:
    kind = message["type"]
    if kind == "unsupported":
        kind = message.get("unsupported", {}).get("type", "unknown")
        codes = [error["code"] for error in message.get("errors", [])]
        if kind == "unknown" and _UNKNOWN_TYPE in codes:
            return False
    return kind not in _NOT_FOR_THE_BOT and "group_id" not in message


def _incoming(message: Json) -> Incoming:
    text, payload = _content(message)
    phone = message.get("from")
    read = {
        "id": message["id"],
        "sent_at": datetime.fromtimestamp(int(message["timestamp"]), UTC),
        "phone": phone,
        "user_id": message.get("from_user_id") if phone else message["from_user_id"],
        "answers": (message.get("context") or {}).get("id"),
        "text": text,
        "payload": payload,
    }
    return msgspec.convert(read, Incoming)  # which checks the types


def _content(message: Json) -> tuple[str, Json | None]:
    """The text, and a payload for what is not text."""
    match message:
        case {"text": {"body": text}}:
            return text, None
        case {"interactive": {"button_reply": chosen} | {"list_reply": chosen}}:
            return chosen["id"], None
        case {"button": button}:  # a template's; its payload is its text unless one was sent
            about = {"type": "button", "button": button, "context": message.get("context")}
            return button.get("payload") or button["text"], about
    attached = message.get(kind := message["type"])
    caption = attached.get("caption", "") if isinstance(attached, dict) else ""
    return caption, {"type": kind, kind: attached}
