"""What a webhook's body holds."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime

import msgspec

from booking.contrib.channels.channel import log
from booking.contrib.channels.whatsapp.graph import Json

# An edit or a deletion comes under its own type, as an unsupported one, or with no type named.
_NOT_FOR_THE_BOT = {"reaction", "edit", "revoke", "pin", "keep_in_chat", "poll_update"}
_UNKNOWN_TYPE = 131051
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, msgspec.ValidationError)


@dataclass(frozen=True)
class Incoming:
    id: str
    sent_at: datetime
    phone: str | None
    user_id: str | None  # business-scoped; there even when a username hides the number
    answers: str | None  # the id of the message that it quotes, or whose button it is
    text: str
    payload: Json | None
    identity: str | None  # only if the number has the identity check turned on


@dataclass(frozen=True)
class UserChange:
    """A new number or user id or, with neither, word that someone else may have the number."""

    id: str
    sent_at: datetime
    phone: str | None
    user_id: str | None
    new_phone: str | None
    new_user_id: str | None


class Status(msgspec.Struct):
    id: str = ""
    status: str = ""
    recipient_user_id: str | None = None
    biz_opaque_callback_data: str | None = None
    errors: list[Json] = []


class _Value(msgspec.Struct):
    metadata: Json = {}
    contacts: list[Json] = []
    messages: list[Json] = []
    errors: list[Json] = []
    statuses: list[Status] = []


@dataclass
class Delivery:
    messages: list[Incoming] = field(default_factory=list)  # oldest first
    changes: list[UserChange] = field(default_factory=list)
    statuses: list[Status] = field(default_factory=list)
    errors: list[Json] = field(default_factory=list)
    numbers: set[str] = field(default_factory=set)  # the ids of those that it is for, ours or not


def parse(body: bytes, phone_number_id: str) -> Delivery:
    """What concerns our number. A body that is no delivery raises one of `MALFORMED`."""
    delivery = Delivery()
    entries = json.loads(body)["entry"]  # not by msgspec, which refuses half an emoji
    values = [change["value"] for entry in entries for change in entry.get("changes", [])]
    for value in msgspec.convert(values, list[_Value]):
        if number := value.metadata.get("phone_number_id"):
            delivery.numbers.add(str(number))
        if number in (None, phone_number_id):
            delivery.errors += value.errors
        if number == phone_number_id:
            delivery.statuses += value.statuses
            read = [_readable(each, value) for each in value.messages]
            delivery.messages += [each for each in read if isinstance(each, Incoming)]
            delivery.changes += [each for each in read if isinstance(each, UserChange)]
    delivery.messages.sort(key=lambda message: message.sent_at)
    delivery.changes.sort(key=lambda change: change.sent_at)
    return delivery


def _readable(message: Json, value: _Value) -> Incoming | UserChange | None:
    """One odd message must not cost the rest of its batch."""
    try:
        if message["type"] == "system":
            return _user_change(message)
        return _incoming(message, value.contacts) if _is_for_the_bot(message) else None
    except (*MALFORMED, OverflowError):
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


def _user_change(message: Json) -> UserChange | None:
    system = message["system"]
    if "changed" not in system["type"]:
        return None
    is_move = "identity" not in system["type"]
    read = {
        "phone": system.get("customer") or message.get("from"),
        "user_id": system.get("previous_user_id") or message.get("from_user_id"),
        "new_phone": system.get("wa_id") or system.get("new_wa_id") if is_move else None,
        "new_user_id": system.get("user_id") if is_move else None,
    }
    return msgspec.convert(read | _id_and_time(message), UserChange)


def _incoming(message: Json, contacts: list[Json]) -> Incoming:
    text, payload = _content(message)
    phone = message.get("from")
    theirs = [each for each in contacts if phone and each.get("wa_id") == phone]
    read = {
        "phone": phone,
        "user_id": message.get("from_user_id") if phone else message["from_user_id"],
        "answers": (message.get("context") or {}).get("id"),
        "text": text,
        "payload": payload,
        "identity": theirs[0].get("identity_key_hash") if theirs else None,
    }
    return msgspec.convert(read | _id_and_time(message), Incoming)  # which checks the types


def _id_and_time(message: Json) -> Json:
    return {"id": message["id"], "sent_at": datetime.fromtimestamp(int(message["timestamp"]), UTC)}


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
