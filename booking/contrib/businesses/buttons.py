"""A button names its business, so that one tapped after a switch cannot land on another."""

import hashlib
import re
from collections.abc import Iterable

import msgspec

from booking import IntentContext, Option, Reply
from booking.contrib.businesses.state import Request, stored

_MAX_VALUE_BYTES = 64  # in a Telegram callback
_VALUES_KEPT = 30
_TAGGED = re.compile(r"@([0-9a-f]{8})([:#])(.*)", re.DOTALL)


def tag(business: str, value: str | None) -> str:
    return f"@{_digest(business)}:{value or ''}"


def tagged(ctx: IntentContext, business: str, request: Request) -> str:
    """An errand, or a value that the tag makes too long, is kept in the store under a digest."""
    if isinstance(request, str | None) and len(tag(business, request).encode()) <= _MAX_VALUE_BYTES:
        return tag(business, request)
    key = _digest(str(request))
    others = [entry for entry in _kept(ctx) if entry[0] != key]
    ctx.store["buttons"] = msgspec.to_builtins([*others, (key, request)][-_VALUES_KEPT:])
    return f"@{_digest(business)}#{key}"


def with_tags(ctx: IntentContext, business: str, reply: Reply) -> Reply:
    options = [Option(each.label, tagged(ctx, business, each.value)) for each in reply.options]
    return Reply(reply.text, options, lasting=reply.lasting)


def tapped(ctx: IntentContext, businesses: Iterable[str]) -> tuple[str | None, Request] | None:
    """The business (None if it has left) and what is asked of it, if the message is a button."""
    if not (found := _TAGGED.fullmatch(ctx.text.strip())):
        return None
    code, kind, value = found.groups()
    business = next((each for each in businesses if _digest(each) == code), None)
    return business, dict(_kept(ctx)).get(value) if kind == "#" else value or None


def _kept(ctx: IntentContext) -> list[tuple[str, Request]]:
    return stored(ctx.store.get("buttons"), list[tuple[str, Request]]) or []


def _digest(text: str) -> str:
    return hashlib.blake2s(text.encode(), digest_size=4).hexdigest()
