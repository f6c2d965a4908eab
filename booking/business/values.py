"""One key's value, from how it was typed to the type that it is declared to have."""

import re
import reprlib
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from booking.business.days import date_in
from booking.business.lengths import UNITS, length_in
from booking.errors import BookingError
from booking.text import storable

Name = Annotated[str, Meta(min_length=1, max_length=200)]
Names = Sequence[Name]
Triggers = Annotated[list[Name], Meta(min_length=1)]
Dates = Sequence[date]
Hours = dict[str, str | list[str]]

_AFTER_A_DATE = re.compile(r"(?:(?<=\d{4})|(?<=\d{4}-\d\d-\d\d))\s?[,;]")
_FIXES = {
    Name: "Write 1 to 200 characters, in quotes",
    Dates: "Write dates as [2027-01-31]",
    Hours: 'Write a line for each day or range of days, as in mon-fri = "09:00-17:00"',
}


def converted(key: str, value: object, kind: Any) -> Any:
    try:
        return msgspec.convert(_as_meant(key, _trimmed(value), kind), kind, strict=False)
    except BookingError as error:
        raise BookingError(f"{key}: {error}") from None
    except msgspec.ValidationError as error:
        fix = _FIXES.get(Hours if key == "hours" else kind, "Correct the value")
        raise BookingError(f"{key}: {error}, in {reprlib.repr(value)}. {fix}.") from None


def _as_meant(key: str, value: object, kind: Any) -> object:
    if kind == Dates:
        return _dates(value)
    if key == "hours" and isinstance(value, dict):
        return {days: "closed" if text is False else text for days, text in value.items()}
    if not isinstance(value, str):
        return value
    if kind in (Names, Names | None, Triggers):
        return [name.strip() for name in value.split(",") if name.strip()]
    unit = key.rpartition("_")[2]
    return length_in(unit, value) if unit in UNITS else value


def _dates(value: object) -> list[object]:
    dates: list[object] = []
    for item in value if isinstance(value, list | set | frozenset) else [value]:
        if isinstance(item, str):
            dates += [date_in(text.strip()) for text in _AFTER_A_DATE.split(item) if text]
        else:
            dates.append(item)
    return dates


def _trimmed(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_trimmed(item) for item in value]
    return storable(value).strip() if isinstance(value, str) else value
