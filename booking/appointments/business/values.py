"""One key's value, from how it was typed to the type that it is declared to have."""

import reprlib
from collections.abc import Sequence
from datetime import date, time
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from booking.appointments.business.dates import Days, Yearly, days_in
from booking.appointments.business.lengths import UNITS, length_in
from booking.errors import BookingError
from booking.text import storable, words

Name = Annotated[str, Meta(min_length=1, max_length=200)]
Names = Sequence[Name]
Triggers = Annotated[list[Name], Meta(min_length=1)]
Dates = Sequence[date]
Hours = dict[str, str | list[str]]

_TRUTHS = {"yes": True, "si": True, "on": True, "no": False, "off": False}
_FIXES: dict[object, str] = {
    Name: "Write 1 to 200 characters, in quotes",
    Dates: "Write dates as [2027-01-31]",
    bool: "Write true or false",
    "hours": 'Write a line for each day or range of days, as in mon-fri = "09:00-17:00"',
    "starts": 'Write days and times, as in starts = { "tue, thu" = "18:00" }',
    "resources": "Write how many there are of each under [resources], as in room = 1",
    "capacity": "Write how many customers the class takes",
    "calendars": 'Write a list of files or addresses, as in ["ana.ics"]',
    "kind": "Use one of: text, phone, email, number, yes_no, choice",
}


def converted(key: str, value: object, kind: Any) -> Any:
    try:
        if kind == Dates:
            return _days(value)
        return msgspec.convert(_as_meant(key, _trimmed(value), kind), kind, strict=False)
    except BookingError as error:
        raise BookingError(f"{key}: {error}") from None
    except msgspec.ValidationError as error:
        fix = _FIXES.get(key) or _FIXES.get(kind, "Correct the value")
        shown = "" if key == "calendars" else f", in {reprlib.repr(value)}"  # addresses are secret
        raise BookingError(f"{key}: {error}{shown}. {fix}.") from None


def _as_meant(key: str, value: object, kind: Any) -> object:
    if key in ("hours", "starts") and isinstance(value, dict):
        return {_text(days): _line(line) for days, line in value.items()}
    if key in ("price", "description"):
        return _text(value) or None
    if key == "choices" and isinstance(value, list):
        return [_text(choice) for choice in value]
    if not isinstance(value, str):
        return value
    if key == "calendars":
        return [value]
    if key == "kind":
        return "_".join(words(value))
    if kind is bool:
        return _TRUTHS.get(" ".join(words(value)), value)
    if kind in (Names, Names | None, Triggers):
        return [name.strip() for name in value.split(",") if name.strip()]
    unit = key.rpartition("_")[2]
    return length_in(unit, value) if unit in UNITS and key != "quiet_hours" else value


def _line(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_line(item) for item in value]
    if isinstance(value, time):
        return f"{value:%H:%M}"
    return "closed" if value is False else value


def _text(value: object) -> object:
    """What was typed without its quotes. TOML drops the last zero of 12.50."""
    if isinstance(value, float) and round(value, 2) == value:
        return f"{value:.2f}"
    return str(value) if type(value) in (int, float, date) else value


def _days(value: object) -> Days:
    if isinstance(value, Days):
        return Days([*value, *value.yearly])
    days: list[date | Yearly] = []
    for item in value if isinstance(value, list | tuple | set | frozenset) else [value]:
        if isinstance(item, str):
            days += days_in(storable(item))
        else:
            days.append(msgspec.convert(item, date))
    return Days(days)


def _trimmed(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_trimmed(item) for item in value]
    return storable(value).strip() if isinstance(value, str) else value
