"""TOML files, however an editor saved them."""

import re
import tomllib
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from booking.errors import BookingError

MAX_MEGABYTES = 10
MAX_DEPTH = 100
# Tried in order, after a byte order mark. Guessing by statistics misreads some valid UTF-8.
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]
_TOO_DEEP = f"nested more than {MAX_DEPTH} deep. Use fewer tables and lists within each other."
# tomllib's time and memory grow with the square of a dotted key's length.
_ENDLESS_KEY = re.compile(
    rf"""(?:\.[ \t]*(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*){{{MAX_DEPTH}}}"""
)
_ADDRESS = re.compile(r"(://|^calendars?\s*=\W*).*", re.IGNORECASE)  # a calendar's is a secret
_FIXES = (
    (r"^[^\"']*[“”‘’«»]|^[^\"]*\"[^\"]*[“”][^\"]*$", 'Use straight quotes, as in key = "text".'),
    (r"^[^=\"'#]*[^\w\s=\"'#.\[\]-][^=\"']*=|^[^=\"']*\w\s+\w[^=\"']*=", "Put the key in quotes."),
    (r"=[\s\[]*\d+[/.-]\d+[/.-]\d+", "Write dates as [2027-01-31, 2027-12-25]."),
    (r"\\", "Write \\\\ for a backslash, or put the text in 'single quotes'."),
    (r"", 'Write each key once, as key = "text", with straight quotes around text.'),
)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return _parsed(_as_meant(_text_of(path)))
    except BookingError as error:
        raise BookingError(f"{path}: {error}") from None


def _text_of(path: Path) -> str:
    most = MAX_MEGABYTES * 2**20
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise BookingError(f"cannot be read ({error.strerror}). Check the path.") from None
    if len(data) > most:
        raise BookingError(f"larger than the limit of {MAX_MEGABYTES} MB. Shorten it.")
    return UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""


def _as_meant(text: str) -> str:
    """Undo what pasting from a page or a chat adds: no-break spaces, and a code fence."""
    text = re.sub(r"\r\n?", "\n", text).replace("\u00a0", " ")
    fenced = re.fullmatch(r"\s*```\w*(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] if fenced else text


def _parsed(text: str) -> dict[str, Any]:
    if _ENDLESS_KEY.search(text):
        raise BookingError(_TOO_DEEP)
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise BookingError(_TOO_DEEP) from None
    except ValueError as error:  # a number of thousands of digits is no TOMLDecodeError
        raise BookingError(f"not valid TOML: {_explained(str(error), text)}") from None
    _check_depth(table, 0)
    return table


def _check_depth(value: object, depth: int) -> None:
    if not isinstance(value, dict | list):
        return
    if depth > MAX_DEPTH:
        raise BookingError(_TOO_DEEP)
    for item in value.values() if isinstance(value, dict) else value:
        _check_depth(item, depth + 1)


def _explained(problem: str, text: str) -> str:
    """tomllib gives a line's number; an owner needs the line, and what to do about it."""
    place = re.search(r"at line (\d+)", problem)
    lines = text.split("\n")[: int(place[1])] if place else text.rstrip().split("\n")
    line = lines[-1].strip()[:120]
    fix = next(fix for sign, fix in _FIXES if re.search(sign, line, re.ASCII))
    shown = _ADDRESS.sub(r"\1...", line)
    return f"{problem}, in {shown!r}. {fix}"
