"""Opening hours as people type them, as minutes after local midnight for each weekday."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from booking.appointments.business.days import DASH, RANGE
from booking.errors import BookingError
from booking.text import words

Period = tuple[int, int]
Periods = tuple[Period, ...]
Week = tuple[Periods, ...]  # Monday first
Table = Mapping[str, str | list[str]]

MINUTES_A_DAY = 24 * 60
_NOON = 12 * 60
_DAWN = 6 * 60
_EARLY = 7 * 60  # few businesses open before it
_LATE = 20 * 60  # one that always closes by then does not mean midnight
_CLOSED = re.compile(r"|closed?( all day)?|(day )?off|none|no|cerrad[oa]s?|cerramos|descanso|libre")
_ALL_DAY = re.compile(
    r"(open |abierto )?(las )?(24 ?(h|hs|hrs?|hours|horas|7)|all day|todo el dia)"
)
_REWRITES = (
    (r"(?:between|entre)\s([^,;]{1,30}?)\s(?:and|y)\s", r"\1 - "),
    (r"(?:12(?::00)?\s?)?(?:del\s)?\b(?:noon|midday|mediod[ií]a)\b|12noon", "12pm"),
    (r"(?:12(?::00)?\s?)?\b(?:midnight|medianoche)\b|\b12(?::00)? de la noche", "12am"),
    (r"in the morning|de la (?:ma[ñn]ana|madrugada)", "am"),
    (r"in the (?:afternoon|evening)|at night|de la (?:tarde|noche)", "pm"),
    (r"\b(?:open|from|abierto|desde|de|las?|el|o['’]?clock)\b", " "),
    (r"(?<![a-z])(?:hours|horas|hrs?|hs)\b\.?", "h"),
    (r"\s+", " "),
    (r"(?<=[\dmh.]) (?=\d)", ","),  # "9-12 1-5"
)
_LIST = re.compile(r"[,;&/|+]|\s(?:and|y)\s")
_CLOCK = re.compile(r"(\d{1,2})(?:[:.h]?([0-5]\d))?(?::00)? ?(?:([ap])\.? ?m?|h)?\.?")


@dataclass(frozen=True)
class _Clock:
    minutes: int  # as a 24-hour clock would mean it
    half: str | None  # "a" or "p", where it was said
    is_bare: bool  # "5" or "5:30" may be pm; "05:00", "17" and "5am" say what they are


def written(periods: Periods) -> str:
    return ", ".join("-".join(f"{at // 60:02}:{at % 60:02}" for at in ends) for ends in periods)


def starts_in(text: str) -> Periods:
    """When a class begins on one day, each start as a period of one minute."""
    if _CLOSED.fullmatch(" ".join(words(text))):
        return ()
    starts = set()
    for part in _parts(re.sub(r"\b(?:at|a las?)\s", "", text.lower())):
        clock = _clock(part)
        if not clock or clock.minutes == MINUTES_A_DAY:
            raise BookingError(f'{text!r} is not a start. Write "18:00", or "09:30, 18:00".')
        if clock.is_bare and clock.minutes < _EARLY:
            raise BookingError(f'{part!r} could be am or pm. Say which, as in "6pm" or "06:00".')
        starts.add(clock.minutes)
    return tuple((start, start + 1) for start in sorted(starts))


def shared(first: Periods, second: Periods) -> Periods:
    both = ((max(a, c), min(b, d)) for a, b in first for c, d in second)
    return tuple((opens, closes) for opens, closes in both if opens < closes)


def periods_in(text: str, usual: Periods = ()) -> tuple[Periods, bool]:
    """A day's periods, and whether the owner may have meant others. `usual` are other days'."""
    plain = " ".join(words(text))
    if _CLOSED.fullmatch(plain):
        return (), False
    if _ALL_DAY.fullmatch(plain) and not re.search(rf"{DASH}\s*7", text):
        return ((0, MINUTES_A_DAY),), False
    periods, is_doubtful = _listed(text, in_order=True, usual=usual)
    if _overlap(periods) or periods != sorted(periods):  # "5-8, 9-12" does open at five
        periods, is_doubtful = _listed(text, in_order=True)
    if _overlap(periods):  # "13-16, 8-9, 3-4:30" makes sense only on the 24-hour clock
        periods, is_doubtful = _listed(text, in_order=False)
    if _overlap(periods):
        raise BookingError(f'{text!r} overlaps itself. Write "9-14, 16-19".')
    return _merged(periods), is_doubtful


def _listed(
    text: str, *, in_order: bool, usual: Periods | None = None
) -> tuple[list[Period], bool]:
    """Without `usual`, a doubtful period is taken at its word."""
    parts = _parts(text)
    periods: list[Period] = []
    is_doubtful = False
    for part in parts:
        opens, closes = _ends(part, text)
        period = _period(part, opens, closes, periods if in_order else [])
        if _is_doubtful(period, opens, closes, periods, alone=len(parts) == 1):
            is_doubtful = True
            if usual is not None:
                period = _likeliest(period, opens, usual)
        periods.append(period)
    return periods, is_doubtful


def _likeliest(period: Period, opens: _Clock, usual: Periods) -> Period:
    start, end = period
    if end == MINUTES_A_DAY and usual and all(closes <= _LATE for _, closes in usual):
        return start, _NOON
    if end > _NOON or opens.half:
        return period

    def likeness(reading: Period) -> int:
        return sum(last - first for first, last in shared((reading,), usual))

    later = start + _NOON, end + _NOON
    return later if start < _DAWN or likeness(later) > likeness(period) else period


def _parts(text: str) -> list[str]:
    text = re.sub(r"\s+", " ", text.lower())
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return [part.strip() for part in _LIST.split(text) if part.strip()] or [text]


def _ends(part: str, text: str) -> tuple[_Clock, _Clock]:
    match [_clock(end.strip()) for end in RANGE.split(part)]:
        case [_Clock() as opens, _Clock() as closes]:
            return opens, closes
    raise BookingError(
        f'{text!r} is not a period. Write "09:00-17:00", "09:00-13:00, 14:00-17:00" or "closed".'
    )


def _clock(text: str) -> _Clock | None:
    found = _CLOCK.fullmatch(text)
    if not found:
        return None
    hour, half = int(found[1]), found[3]
    is_bare = not half and hour <= 12 and not re.match(r"0|\d{4}", text)
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    minutes = hour * 60 + int(found[2] or 0)
    return _Clock(minutes, half, is_bare) if minutes <= MINUTES_A_DAY else None


def _period(text: str, opens: _Clock, closes: _Clock, earlier: list[Period]) -> Period:
    afternoon = opens.minutes + _NOON
    if opens.is_bare and (end := _end_after(afternoon, closes)):
        if _follows_on(opens.minutes, earlier):
            return afternoon, end
        if closes.half == "p" and opens.minutes < _DAWN:  # "1-5pm"
            return afternoon, end
        if closes.half == "p":
            raise BookingError(f'{text!r} could open am or pm. Say which, as in "7am-9pm".')
    if end := _end_after(opens.minutes, closes):
        return opens.minutes, end
    raise BookingError(
        f'{text!r} closes before it opens. Write "09:00-17:00" or "9am-5pm"; '
        "put hours after midnight under the next day."
    )


def _end_after(start: int, closes: _Clock) -> int | None:
    readings = [closes.minutes or MINUTES_A_DAY]
    if closes.is_bare:
        readings.append(closes.minutes + _NOON)
    return next((end for end in readings if start < end <= MINUTES_A_DAY), None)


def _follows_on(opens: int, earlier: list[Period]) -> bool:
    """Whether an hour is pm because a day is listed in order: "9-12, 1-5", not "16-20, 8-11"."""
    if not earlier or not opens < earlier[-1][1] <= opens + _NOON:
        return False
    if earlier[0][0] > _NOON:
        return opens < _EARLY
    return opens < 9 * 60  # a later one is more likely an overlap: "9-11, 10-12"


def _is_doubtful(
    period: Period, opens: _Clock, closes: _Clock, earlier: list[Period], *, alone: bool
) -> bool:
    start, end = period
    if opens.half is None and 60 <= start < _NOON and end <= _NOON:
        if earlier and start < earlier[-1][1]:  # "09:00-12:00, 01:00-05:00"
            return opens.is_bare or start < _EARLY
        if opens.is_bare and closes.is_bare and start < _EARLY:  # "2-6"
            return True
    if alone and closes.is_bare and end < _NOON:  # "8-10", but not "08:00-10:00"
        return opens.is_bare or opens.half is not None
    says_12am = closes.half == "a" and end == MINUTES_A_DAY
    return says_12am and 0 < start < _NOON  # often typed for noon


def _overlap(periods: list[Period]) -> bool:
    return any(second[0] < first[1] for first, second in pairwise(sorted(periods)))


def _merged(periods: list[Period]) -> Periods:
    merged: list[Period] = []
    for opens, closes in sorted(periods):
        if merged and opens == merged[-1][1]:
            opens = merged.pop()[0]
        merged.append((opens, closes))
    return tuple(merged)
