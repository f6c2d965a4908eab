"""Opening hours as people type them, as minutes after local midnight for each weekday."""

import re
from collections.abc import Mapping

from booking.errors import BookingError
from booking.text import words

Periods = tuple[tuple[int, int], ...]
Week = tuple[Periods, ...]  # Monday first

MINUTES_A_DAY = 24 * 60
_DAYS = (
    ("monday", "lunes"),
    ("tuesday", "martes"),
    ("wednesday", "miercoles"),
    ("thursday", "jueves"),
    ("friday", "viernes"),
    ("saturday", "sabado"),
    ("sunday", "domingo"),
)
_GROUPS = {"daily": "mon-sun", "weekdays": "mon-fri", "weekend": "sat-sun", "weekends": "sat-sun"}
_CLOSED: tuple[list[str], ...] = ([], ["closed"], ["cerrado"])
_LIST = re.compile(r"[,;&]|\s(?:and|y)\s")
_RANGE = re.compile(r"[-‐‑–—−]|\s(?:to|a)\s")
_CLOCK = re.compile(r"(\d{1,2})(?:[:.h]?([0-5]\d))?(?::00)?\s*(?:([ap])\.?\s*m?\.?|h|hs|hrs)?")


def parse_week(table: Mapping[str, str | list[str]]) -> Week:
    """A key for fewer days overrides one for more, so `mon-sat` and `sat` can stand together."""
    chosen: dict[int, tuple[int, Periods]] = {}
    for key in sorted(table, key=lambda key: len(_weekdays(key))):
        days, periods = _weekdays(key), _periods(key, table[key])
        for day in days:
            breadth, earlier = chosen.setdefault(day, (len(days), periods))
            if breadth == len(days) and earlier != periods:
                raise BookingError(f"hours.{key}: {_DAYS[day][0]} is given twice. Keep one.")
    return tuple(chosen[day][1] if day in chosen else () for day in range(7))


def _weekdays(key: str) -> set[int]:
    days: set[int] = set()
    for part in _LIST.split(_GROUPS.get(key.lower(), key.lower())):
        first, *rest = (_weekday(name, key) for name in _RANGE.split(part, 1))
        length = (rest[0] - first) % 7 if rest else 0
        days |= {(first + offset) % 7 for offset in range(length + 1)}
    return days


def _weekday(name: str, key: str) -> int:
    word = " ".join(words(name))
    for day, names in enumerate(_DAYS):
        if len(word) >= 3 and any(f"{full}s".startswith(word) for full in names):
            return day
    raise BookingError(f"hours.{key}: {name.strip()!r} is not a day. Write mon, or mon-fri.")


def _periods(key: str, value: str | list[str]) -> Periods:
    text = value if isinstance(value, str) else ",".join(value)
    if words(text) in _CLOSED:
        return ()
    merged: list[tuple[int, int]] = []
    for opens, closes in sorted(_period(key, part) for part in _LIST.split(text.lower())):
        if merged and opens < merged[-1][1]:
            raise BookingError(f'hours.{key}: {text!r} overlaps itself. Write "9-14, 16-19".')
        if merged and opens == merged[-1][1]:
            opens = merged.pop()[0]
        merged.append((opens, closes))
    return tuple(merged)


def _period(key: str, text: str) -> tuple[int, int]:
    ends = [_CLOCK.fullmatch(end.strip()) for end in _RANGE.split(text)]
    problem = f"hours.{key}: {text.strip()!r}"
    match [end and _minutes(end) for end in ends]:
        case [int(opens), int(closes)]:
            closes = closes or MINUTES_A_DAY
        case _:
            raise BookingError(f'{problem} is not a period. Write "09:00-17:00" or "closed".')
    if closes <= opens:
        raise BookingError(
            f'{problem} closes before it opens. Write "09:00-17:00" or "9am-5pm"; '
            "put hours after midnight under the next day."
        )
    if ends[0] and ends[1] and ends[1][3] == "p" and not ends[0][3] and opens + 720 < closes:
        raise BookingError(f'{problem} could open am or pm. Say which, as in "1pm-5pm".')
    return opens, closes


def _minutes(clock: re.Match[str]) -> int | None:
    hour, half = int(clock[1]), clock[3]
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    minutes = hour * 60 + int(clock[2] or 0)
    return minutes if minutes <= MINUTES_A_DAY else None
