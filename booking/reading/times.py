"""Rules for clock times and parts of the day. Each reads from a cursor, or gives None."""

import re
from datetime import time

from booking.reading.mention import Mention
from booking.reading.message import Cursor
from booking.reading.result import Window

_MINUTES_A_DAY = 24 * 60
_FIRST_MORNING_HOUR = 8  # A bare 7 is likelier to be in the evening, a bare 8 in the morning.
_WRITTEN = re.compile(r"(\d\d?)[:.,;']?(\d\d)(?::\d\d)?")


def minutes_then_hour(c: Cursor) -> Mention | None:
    """As in "quarter past three", "10 to 5", "half three", "veinte para las cinco"."""
    if not c.message.has(c.start + 1, "past", "to_hour") and c.take("half_past"):
        return _with_hour(c, 30)
    fraction = c.take("fraction")
    minutes = fraction or c.take("number")
    if not minutes:
        return None
    explicit = c.take_value("unit", "minute") or fraction
    if c.take("past"):
        return _with_hour(c, minutes)
    # Otherwise "2 to 4" and "from 10 to 12" are ranges.
    usual = minutes in (5, 10, 15, 20, 25) or minutes > 12
    ranged = c.message.follows(c.start, "from|between", ["near"])
    if (explicit or (usual and not ranged)) and c.take("to_hour"):
        return _with_hour(c, -minutes)
    return None


def _with_hour(c: Cursor, minutes: int) -> Mention | None:
    named = c.take("named_hour")
    hour = c.take("number") if named is None else named
    if hour is None or hour > 24 or c.sees("counted", "month"):
        return None
    return _finish(c, hour, minutes, sure=True, settled=named is not None)


def written_time(c: Cursor) -> Mention | None:
    """As in "16:30", "4.30pm", and "1630" where something says that it is a time."""
    message, digits = c.message, c.take("digits") or ""
    if not (found := _WRITTEN.fullmatch(digits)):
        return None
    hour, minute = int(found[1]), int(found[2])
    if hour > 24 or minute > 59:
        return Mention("idiom", c.start, c.i)
    after_iso_date = any(t.text.count("-") == 2 for t in message.tokens[: c.start][-2:])
    sure = not digits.isdecimal() or (message.follows(c.start, "relative_day") and minute % 5 == 0)
    return _finish(c, hour, minute, sure=sure, literal=digits[0] == "0" or after_iso_date)


def hour_then_minutes(c: Cursor) -> Mention | None:
    """As in "4", "4pm", "four thirty", "15h20", "once menos cuarto", "noon"."""
    named = c.take("named_hour")
    hour = c.take("number") if named is None else named
    if hour > 24:
        return Mention("number", c.start, c.i, day=hour)
    minutes, ahead = _minutes(c), c.fork()
    half = minutes is None and ahead.take("part_of_day")  # "4 de la tarde y media"
    if half and ahead.sees("plus", "minus") and (late := _minutes(ahead)):
        at = nearest(later(time(hour % 24), late), half)
        return Mention("time", c.start, ahead.i, times=(at,), settled=True)
    round_minutes = minutes is not None and minutes % 5 == 0 and c.message.asked != "date"
    marked = minutes is not None and c.message.has(c.start + 1, "hour_mark")
    sure = named is not None or marked or (round_minutes and not c.sees("digits"))
    literal = c.message.tokens[c.start].text[0] == "0"
    found = _finish(c, hour, minutes or 0, sure=sure, literal=literal, settled=named is not None)
    if found and found.kind == "number" and c.message.end_of(c.start, "number") == found.end:
        found.day = hour
    return found


def _minutes(c: Cursor) -> int | None:
    ahead = c.fork()
    ahead.take("hour_mark")
    sign = -1 if ahead.take("minus") else 1
    joined = sign < 0 or ahead.take("plus")
    dashed = not joined and ahead.take("dash")
    if joined and (fraction := ahead.take("fraction")):
        c.i = ahead.i
        return int(sign * fraction)
    padded = ahead.message.tokens[ahead.i].text[:1] == "0"
    minutes: int | None = ahead.take("number")
    if minutes == 0 and not padded:  # "twelve oh three"
        minutes, padded = ahead.take("number"), True
    if minutes is None or minutes > 59 or not (joined or padded or minutes >= 10):
        return None
    if dashed and minutes not in (0, 30, 45):
        return None
    if sign > 0 and minutes < 15 and joined and c.message.follows(c.start, "between", ["near"]):
        return None
    if not ahead.take_value("unit", "minute") and ahead.sees("counted", "month"):
        return None
    c.i = ahead.i
    return sign * minutes


def _finish(
    c: Cursor, hour: int, minutes: int, *, sure: bool, literal: bool = False, settled: bool = False
) -> Mention | None:
    """Read what follows the figures, and judge whether they are a time at all."""
    message = c.message
    duration = c.sees("unit")  # "2 horas" may be either.
    oclock = c.take("oclock")
    half = _meridiem(c)
    if not half and (noon := c.take("named_hour")) is not None:  # "12 noon"
        half = time(noon), time(noon)
    if half and hour == 12 and minutes < 0 and not settled:  # "quarter to 12 pm" is before noon.
        half = (time(11), time(12)) if half[0] != half[1] else half
    c.take("oclock")
    stated = later(time(hour % 24), minutes)
    settled = settled or hour > 12
    readings = (stated,) if settled or literal or hour == 0 else _both_halves(stated)
    if half and not settled:
        readings, settled = (nearest(stated, half),), True
    if not (half or (oclock and (not duration or hour > 12 or message.touches(c.i - 1)))):
        if message.is_counting(c.start, c.i):
            return None
        near = message.follows(c.start, "near") and message.asked != "date"
        near = near and message.stands_free(c.start, c.i)
        if not (sure or near or message.follows(c.start, "at")):
            return Mention("number", c.start, c.i, times=readings, settled=settled)
    return Mention("time", c.start, c.i, times=readings, settled=settled)


def _meridiem(c: Cursor) -> Window | None:
    """A lone letter counts only when stuck to its figure, as in "3p"."""
    ahead = c.fork()
    half: Window | None = ahead.take_after("meridiem", "dot")
    if half and _is_one_letter(ahead) and not c.message.touches(c.i):
        return None
    c.i = ahead.i
    return half


def _is_one_letter(c: Cursor) -> bool:
    return len(c.message.typed(c.start, c.i).strip(". ")) == 1


def later(at: time, minutes: int) -> time:
    return time(*divmod((at.hour * 60 + at.minute + minutes) % _MINUTES_A_DAY, 60))


def _both_halves(stated: time) -> tuple[time, time]:
    morning = stated.replace(hour=stated.hour % 12)
    evening = stated.replace(hour=morning.hour + 12)
    return (morning, evening) if morning.hour >= _FIRST_MORNING_HOUR else (evening, morning)


def nearest(stated: time, window: Window) -> time:
    """Whichever of am and pm is in or nearer to the window: "1 at night" is 01:00."""
    first, last = (edge.hour * 60 + edge.minute for edge in window)

    def distance(reading: time) -> int:
        minute = reading.hour * 60 + reading.minute
        if first <= minute <= last:
            return 0
        return min((first - minute) % _MINUTES_A_DAY, (minute - last) % _MINUTES_A_DAY)

    return min(_both_halves(stated), key=distance)


def part_of_day(c: Cursor) -> Mention | None:
    """As in "in the evening", "por la tarde", a lone "pm"."""
    message = c.message
    window = c.take("part_of_day") or c.take("meridiem")
    if window is None or _is_one_letter(c):
        return None
    doubtful = message.end_of(c.start, "ambiguous") == c.i
    cues = ("weekday", "relative_day", "month", "ordinal", "number", "digits")
    cued = any(message.follows(c.start, role, ["comma"]) for role in cues)
    is_meant = message.stands_free(c.start, c.i) if cued else message.is_all(c.start, c.i)
    if doubtful and not is_meant:
        return None
    # "Morning, can I book?" is a greeting.
    if c.i == 1 and c.sees("pause") and message.asked is None:
        return None
    return Mention("window", c.start, c.i, window=window)
