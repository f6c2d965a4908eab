"""Weekdays as owners type them, in English and Spanish."""

import re

from booking.errors import BookingError
from booking.text import words

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DIAS = ("lunes", "martes", "miercoles", "jueves", "viernes", "sabado", "domingo")
_GROUPS = {
    r"daily|every ?day|all (week|days)|(7|seven) days( week)?": range(7),
    r"(a )?diario|diariamente|cada dia|todos dias|toda la semana": range(7),
    r"week ?days?|(work|working|business) ?days|entre ?semana": range(5),
    r"(dias )?(laborables|laborales|habiles)": range(5),
    r"week ?ends?|fin(es)? semana|findes?": range(5, 7),
}
_FILLER = {"from", "on", "the", "of", "de", "del", "desde", "el", "los"}
DASH = r"[-‐‑–—−~]"
_LIST = re.compile(r"[,;&/+]|\s(?:and|y)\s")
UNTIL = "(?:to|through|thru|till?|until|a|al|hasta)"
RANGE = re.compile(rf"{DASH}+|\s{UNTIL}\s")


def _short_forms(names: tuple[str, ...]) -> dict[str, set[int]]:
    forms: dict[str, set[int]] = {}
    for day, name in enumerate(names):
        for length in range(1, len(name) + 2):
            forms.setdefault(f"{name}s"[:length], set()).add(day)
    return forms


_ENGLISH = _short_forms(WEEKDAYS) | {"weds": {2}}
_SPANISH = _short_forms(_DIAS) | {"m": {1}, "x": {2}}  # L M X J V S D


def weekdays_in(key: str) -> set[int]:
    """The days, Monday being 0, that a key of [hours] names."""
    text = re.sub(r"[_-](to|a)[_-]|_(and|y)_", r" \1\2 ", key.lower())
    parts = [[plain(name) for name in RANGE.split(part)] for part in _LIST.split(text)]
    names = {name for part in parts for name in part}
    # Initials are read in the language that all the names share: M-F, but M-V.
    shared = [forms for forms in (_ENGLISH, _SPANISH) if names <= forms.keys()]
    days: set[int] = set()
    for part in filter(any, parts):
        days |= _group(" ".join(part)) or _listed(part, shared or [_ENGLISH, _SPANISH])
    if not days:
        raise BookingError(f"{key!r} is not a day. Write mon, or mon-fri.")
    return days


def names_weekdays(key: str) -> bool:
    try:
        return bool(weekdays_in(key))
    except BookingError:
        return False


def weekdays_called(word: str) -> set[int]:
    return _ENGLISH.get(word, set()) | _SPANISH.get(word, set())


def plain(text: str) -> str:
    return " ".join(word for word in words(text) if word not in _FILLER)


def _group(name: str) -> set[int]:
    return {day for names, days in _GROUPS.items() if re.fullmatch(names, name) for day in days}


def _listed(names: list[str], languages: list[dict[str, set[int]]]) -> set[int]:
    """Two names are a range, and more are a list: mon-wed-fri."""
    days = [_weekday(name, languages) for name in names]
    if len(days) != 2:
        return set(days)
    first, last = days
    return {(first + offset) % 7 for offset in range((last - first) % 7 + 1)}


def _weekday(name: str, languages: list[dict[str, set[int]]]) -> int:
    days = sorted({day for forms in languages for day in forms.get(name, ())})
    if len(days) > 1:
        choices = " or ".join(WEEKDAYS[day] for day in days)
        raise BookingError(f"{name!r} could be {choices}. Write three letters, as in mon-fri.")
    if not days:
        raise BookingError(
            f"{name!r} is not a day. Write mon, or mon-fri; list holidays in `closed`, at the top."
        )
    return days[0]
