"""Text and JSON made safe to store and easy to compare."""

import math
import re
import unicodedata
from typing import Any

import msgspec

from booking.errors import BookingError

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ACCENTS_AND_APOSTROPHES = re.compile("[\u0300-\u036f'’`]")
_WORD = re.compile(r"[^\W_]+")
MAX_TEXT_LENGTH = 4096
MAX_ID_LENGTH = 255
MAX_JSON_DEPTH = 100
_encode = msgspec.json.Encoder(enc_hook=str).encode  # the hook is for subclasses of str


def storable(text: str) -> str:
    """NUL and lone surrogates break PostgreSQL, so they become replacement characters."""
    return text if text.isprintable() else _UNSTORABLE.sub("\ufffd", text)


def words(text: str) -> list[str]:
    """The words of a text, without case, accents or punctuation."""
    if text.isascii() and text.isalnum():
        return [text.lower()]
    return _WORD.findall(_ACCENTS_AND_APOSTROPHES.sub("", _decomposed(text).casefold()))


def _decomposed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKD", text)


def checked_id(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise BookingError(f"{what} must be a string, not {type(value).__name__}; use str().")
    if not value.strip() or len(value) > MAX_ID_LENGTH or _UNSTORABLE.search(value):
        raise BookingError(
            f"{what} must be 1 to {MAX_ID_LENGTH} characters, without NUL or lone surrogates."
        )
    return value


def to_json(value: object) -> str:
    return _encode(value).decode()


def checked_json(value: object, where: str) -> Any:
    """A storable copy of `value`, or an error that names the part that is not JSON."""
    try:
        return _json_copy(value, where, 0)
    except RecursionError:
        raise BookingError(f"{where} is nested too deeply, or contains itself.") from None


def _json_copy(value: object, where: str, depth: int) -> Any:
    if depth > MAX_JSON_DEPTH:
        raise RecursionError
    if isinstance(value, str):
        return storable(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, list | tuple):
        return [
            _json_copy(item, f"{where}[{index}]", depth + 1) for index, item in enumerate(value)
        ]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {
            storable(key): _json_copy(item, f"{where}[{key!r}]", depth + 1)
            for key, item in value.items()
        }
    raise BookingError(
        f"{where} holds a {type(value).__name__} that is not JSON. Use text, finite numbers, "
        "booleans, None, lists, and dicts with text keys."
    )
