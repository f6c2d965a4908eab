"""A button names its business, so that one tapped after a switch cannot land on another."""

import hashlib
import re
from collections.abc import Iterable

from booking import IntentContext, Option

# What WhatsApp's buttons and Telegram's callbacks can carry.
MAX_OPTIONS, MAX_LABEL, MAX_VALUE_BYTES = 10, 20, 64
_LONG_VALUES_KEPT = 30
_TAGGED = re.compile(r"@([0-9a-f]{8})([:#])(.*)", re.DOTALL)


def tagged(ctx: IntentContext, business_id: str, option: Option) -> Option:
    """A value that the tag would make too long is kept in the store, and sent as a digest."""
    value = f"@{_digest(business_id)}:{option.value}"
    if len(value.encode()) > MAX_VALUE_BYTES:
        entry = [_digest(option.value), option.value]
        others = [each for each in ctx.store.get("buttons", []) if each != entry]
        ctx.store["buttons"] = [*others, entry][-_LONG_VALUES_KEPT:]
        value = f"@{_digest(business_id)}#{entry[0]}"
    return Option(option.label, value)


def tapped(ctx: IntentContext, business_ids: Iterable[str]) -> tuple[str | None, str] | None:
    """The business (None if it has left) and its own value, if the message is a button."""
    if not (found := _TAGGED.fullmatch(ctx.text.strip())):
        return None
    code, kind, value = found.groups()
    if kind == "#":
        value = dict(ctx.store.get("buttons", [])).get(value, "")
    return next((each for each in business_ids if _digest(each) == code), None), value


def labels(names: list[str]) -> list[str]:
    """Short enough for a button, and numbered if shortening would make two alike."""
    short = [_shortened(name) for name in names]
    if len(set(short)) == len(short):
        return short
    return [_shortened(f"{number}. {name}") for number, name in enumerate(names, 1)]


def _shortened(name: str) -> str:
    return f"{name[: MAX_LABEL - 1].rstrip()}…" if name[MAX_LABEL:] else name


def _digest(text: str) -> str:
    return hashlib.blake2s(text.encode(), digest_size=4).hexdigest()
