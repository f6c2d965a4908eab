"""Rules for days that are named. Each reads from a cursor, or gives None."""

import re
from datetime import date, timedelta

from booking.reading import days
from booking.reading.mention import Mention
from booking.reading.message import Cursor

_JOINTS = ("of", "article", "dot", "slash", "dash")
_CLOCK_SUFFIXES = ("meridiem", "oclock")


def relative_day(c: Cursor) -> Mention | None:
    """As in "tomorrow", "tonight", "tomorrow week"."""
    window = c.fork().take("part_of_day")
    if (offset := c.take("relative_day")) is None:
        return None
    day = c.message.today + offset * days.DAY + _weeks_on(c)
    return Mention("date", c.start, c.i, dates=(day,), window=window)


def holiday(c: Cursor) -> Mention | None:
    """As in "Christmas Eve"."""
    month_and_day = c.take("holiday")
    return _calendar_date(c, *divmod(month_and_day, 100)) if month_and_day else None


def weekday(c: Cursor) -> Mention | None:
    """As in "Friday", "next Friday", "el viernes que viene", "Friday week"."""
    which = None
    while c.i < c.start + 3 and (word := c.take("which")):
        which = word
    doubtful = c.sees("ambiguous") and not which
    number = c.take("weekday")
    if number is None or (doubtful and not _is_in_known_company(c)):
        return None
    which = c.take("which_after") or which
    later = _weeks_on(c)
    day = days.named_weekday(c.message.today, number, which) + later
    return Mention("date", c.start, c.i, dates=(day,), weekday=None if later else number)


def _is_in_known_company(c: Cursor) -> bool:
    if len(c.message.tokens[c.start].text) < 3:  # "vi", "do"
        return c.sees("digits") or (c.start == 0 and c.message.is_all(c.start, c.i))
    if c.sees("digits", "half_past", "query") and not c.message.is_counting(c.i, c.i + 1):
        return True
    before = c.start == 0 or bool(c.message.ending[c.start]) or c.sees("at")
    return before and (c.sees("digits", "month", "ordinal") or c.message.stands_free(c.start, c.i))


def _weeks_on(c: Cursor) -> timedelta:
    ahead = c.fork()
    weeks: int | None = ahead.take("weeks_on")
    if weeks is None or not c.message.stands_free(c.i, ahead.i) or ahead.sees("of"):
        return timedelta()
    c.i = ahead.i
    return weeks * days.WEEK


def day_then_month(c: Cursor) -> Mention | None:
    """As in "5 January", "the fifth of Jan 2027", "el 21 del 3"."""
    message, day = c.message, _day_number(c)
    if day is None or message.follows(c.start, "label"):
        return None
    c.take_value("unit", "day")
    doubtful = c.sees("ambiguous")
    month = c.take_after("month", *_JOINTS) or _month_in_digits(c)
    if month is None or (c.sees("ordinal") and c.sees("digits")):
        return None  # "for 2 March 3rd"
    if message.follows(c.start, "at") and (doubtful or c.sees("number")):
        return None  # "at 5 may work", "at 10 March 3"
    return _calendar_date(c, month, day)


def _month_in_digits(c: Cursor) -> int | None:
    expected = c.message.asked == "date" or c.message.follows(c.start, "article")
    if not (expected and c.take("of") and c.sees("digits")):
        return None
    month: int | None = c.take("number")
    return month if month and month <= 12 and c.message.stands_free(c.start, c.i) else None


def month_then_day(c: Cursor) -> Mention | None:
    """As in "January 5", "Jan the fifth, 2027"."""
    month = None if c.sees("weekday") else c.take("month")  # "mar 29" is a Tuesday
    if month is None or (c.sees("stand_in") and c.message.follows(c.start, "article")):
        return None  # "the January one"
    c.skip("article", "dot", "slash", "dash", until=c.i + 2)
    if c.take("comma") and not c.sees("ordinal"):
        return None
    ordinal, day = c.sees("ordinal"), _day_number(c)
    if day is None or (not ordinal and c.sees(*_CLOCK_SUFFIXES, "counted")):
        return None
    return _calendar_date(c, month, day)


def _day_number(c: Cursor) -> int | None:
    day: int | None = c.take("ordinal") or c.take("number")
    return day


def _calendar_date(c: Cursor, month: int, day: int) -> Mention:
    year = year_after(c)
    found = days.existing(year, month, day) if year else days.next_date(c.message.today, month, day)
    return Mention("date" if found else "idiom", c.start, c.i, dates=found)


def year_after(c: Cursor) -> int | None:
    ahead = c.fork()
    digits = ahead.take_after("digits", "comma", *_JOINTS) or ""
    if len(digits) not in (2, 4) or not digits.isdecimal() or ahead.sees(*_CLOCK_SUFFIXES):
        return None
    year = int(digits)
    if year < 100:  # Only as in "5-Jan-27" or "5 de enero del 27".
        year += 2000 if year > 24 and c.sees("dash", "slash", "of") else 0
    is_of_birth = 1900 < year < c.message.today.year and year % 100 not in (0, 15, 30, 45)
    if abs(year - c.message.today.year) > 20 and not is_of_birth:
        return None
    c.i = ahead.i
    return year


def numeric_date(c: Cursor) -> Mention | None:
    """As in "2027-01-05", "5/1", "5.1.27"; and "5.1" or "5-1" where a date is expected."""
    message, digits = c.message, c.take("digits")
    parts = re.split("[/.-]", digits)
    if len(parts) == 1 and (second := c.take("dash") and c.take("digits")):
        parts.append(second)
    if len(parts) not in (2, 3) or not all(p.isdecimal() and len(p) <= 4 for p in parts):
        return None
    if len(parts) == 2:
        expected = message.asked == "date" or message.follows(c.start, "on")
        if not ("/" in digits or expected) or message.is_counting(c.start, c.i):
            return None
        if c.sees(*_CLOCK_SUFFIXES) or ("/" not in digits and _is_a_time(c, parts[1])):
            return None
    found = _from_parts(parts, message.today, message.month_first)
    if not found and len(parts) == 2 and "/" not in digits:
        return None
    return Mention("date" if found else "idiom", c.start, c.i, dates=found)


def _is_a_time(c: Cursor, second_part: str) -> bool:
    """As in "at 2.15" and "2.15 on Thursday"."""
    has_a_day = not c.message.roles.isdisjoint(("weekday", "relative_day"))
    is_round = second_part in ("00", "15", "30", "45")
    return (has_a_day and is_round) or c.message.follows(c.start, "at|weekday|relative_day")


def _from_parts(parts: list[str], today: date, month_first: bool) -> tuple[date, ...]:
    first, second, *rest = map(int, parts)
    if len(parts[0]) == 4:
        return days.existing(first, second, rest[0]) if rest and 1900 < first < 2200 else ()
    month, day = (first, second) if month_first else (second, first)
    if month > 12:  # Only the other order can have been meant.
        month, day = day, month
    if not rest:
        return days.next_date(today, month, day)
    year = rest[0] + 2000 if len(parts[2]) == 2 else rest[0]
    return days.existing(year, month, day) if 1900 < year < 2200 else ()


def day_of_month(c: Cursor) -> Mention | None:
    """As in "the 5th", "el 5", "on the fifth". The month may come from another mention."""
    message, ordinal, in_digits = c.message, c.sees("ordinal"), c.sees("digits")
    day = _day_number(c)
    if ordinal and in_digits:
        c.take_value("unit", "day")
    if day is None or c.sees(*_CLOCK_SUFFIXES) or message.is_counting(c.start, c.i):
        return None
    cued = message.follows(c.start, "article") or message.follows(c.start, "on")
    if ordinal:
        is_the_answer = message.asked == "date" and message.is_all(c.start, c.i)
        cued = cued or is_the_answer or message.follows(c.start, "weekday", ["comma"])
    of_month = c.fork().take_after("relative_month", "of") is not None
    free = message.stands_free(c.start, c.i) or c.sees("digits", "number")
    if not ((ordinal and in_digits) or of_month or (cued and free)):
        return None
    found = days.next_day_of_month(message.today, day)
    return Mention("date" if found else "idiom", c.start, c.i, dates=found, day=day)
