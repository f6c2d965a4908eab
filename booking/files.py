"""TOML files, however an editor saved them."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

from booking.errors import BookingError


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = _decoded(path.read_bytes())
    except OSError as error:
        raise BookingError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    try:
        return tomllib.loads(_as_meant(text))
    except tomllib.TOMLDecodeError as error:
        raise BookingError(
            f'{path}: not valid TOML: {error}. Write each key once, as key = "text", '
            "with straight quotes around text."
        ) from None


def _as_meant(text: str) -> str:
    """Undo what pasting from a page or a chat adds: no-break spaces, and a code fence."""
    text = re.sub(r"\r\n?", "\n", text).replace("\u00a0", " ")
    fenced = re.fullmatch(r"\s*```\w*(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] if fenced else text


def _decoded(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")  # what Windows calls ANSI
