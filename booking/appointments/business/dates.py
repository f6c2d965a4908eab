"""Dates, ranges of dates and yearly days as owners type them, in English and Spanish."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta

from booking.appointments.business.days import DASH, UNTIL, names_weekdays, plain, weekdays_called
from booking.errors import BookingError

Yearly = tuple[int, int]  # month and day
MOST_DAYS = 3660
_LEAP_YEAR = 2000  # stands in for every year
_MONTHS = (
    *("january enero", "february febrero", "march marzo", "april abril", "may mayo"),
    *("june junio", "july julio", "august agosto", "september septiembre setiembre"),
    *("october octubre", "november noviembre", "december diciembre"),
)
_LIST = re.compile(r"(?:(?<=\d{4})|(?<=\d[-/]\d\d))\s?[,;]")
_RANGE = re.compile(rf"[\s_](?:{UNTIL}|{DASH}+)[\s_]|\.\.+|[–—]")
_TWO_DAYS = re.compile(r"(\d\d?)-(\d\d? \D.*)")  # "18-22 January"
_EVERY_YEAR = re.compile(r"\b(?:(?:every|each)(?: year)?|yearly|cada(?: año)?|todos los años)\b")


class Days(list[date]):
    """Dates. `in` also finds the days that come round every year."""

    def __init__(self, days: Iterable[date | Yearly] = ()) -> None:
        days = list(days)
        super().__init__(day for day in days if isinstance(day, date))
        self.yearly = {day for day in days if isinstance(day, tuple)}

    def __contains__(self, day: object) -> bool:
        if self.yearly and isinstance(day, date) and (day.month, day.day) in self.yearly:
            return True
        return super().__contains__(day)


def days_in(text: str) -> list[date | Yearly]:
    """Every day that a text names. One with no year is yearly."""
    days: list[date | Yearly] = []
    for item in filter(None, map(str.strip, _LIST.split(text))):
        days += _days_of(item)
        if len(days) > MOST_DAYS:
            raise BookingError(f"{item!r} goes over the limit of {MOST_DAYS:,} days. List fewer.")
    return days


def _days_of(text: str) -> list[date | Yearly]:
    bare = _EVERY_YEAR.sub("", text.lower()).strip()
    ends = _RANGE.split(bare)
    if len(ends) == 1 and (two_days := _TWO_DAYS.fullmatch(bare)):
        ends = list(two_days.groups())
    if len(ends) != 2 or _readings(text):
        return [_day(text)]
    last = _day(ends[1].strip())
    first = _start_of_range(ends[0].strip(), last)
    if isinstance(first, date) and isinstance(last, date):
        if last < first:
            raise BookingError(f"{text!r} ends before it starts. Put the earlier date first.")
        return [first + timedelta(n) for n in range(min((last - first).days, MOST_DAYS) + 1)]
    if isinstance(first, date) or isinstance(last, date):
        raise BookingError(f'{text!r} needs a year at each end, as in "2027-01-18 to 2027-01-22".')
    start = date(_LEAP_YEAR, *first)
    length = (date(_LEAP_YEAR, *last) - start).days % 366 + 1  # it may run over the new year
    offset = start.timetuple().tm_yday - 1
    days = (date(_LEAP_YEAR, 1, 1) + timedelta((offset + n) % 366) for n in range(length))
    return [(day.month, day.day) for day in days]


def _start_of_range(text: str, last: date | Yearly) -> date | Yearly:
    """It may leave its month and year to the end, as in "18 to 22 January 2027"."""
    month = last.month if isinstance(last, date) else last[0]
    if figures := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th)?", plain(text)):
        text = f"{figures[1]} {_MONTHS[month - 1].split()[0]}"
        if isinstance(last, tuple) and int(figures[1]) > last[1]:
            raise BookingError(
                f"the range from {figures[1]} ends before it starts. Name its month."
            )
    first = _day(text)
    if isinstance(first, tuple) and isinstance(last, date):
        year = last.year - (first[0] > last.month)
        return _day(f"{year}-{first[0]}-{first[1]}")
    return first


def _day(text: str) -> date | Yearly:
    found = _readings(text)
    if len(found) == 1:
        return found[0]
    if found:
        first, second = (each if isinstance(each, date) else _written(each) for each in found)
        problem = f"could be {first} or {second}"
    elif names_weekdays(text):
        raise BookingError(f"{text!r} is not a date. For every week, leave the day out of hours.")
    else:
        problem = "is not one date with its year"
    raise BookingError(
        f'{text!r} {problem}. Write dates as [2027-01-31], "2027-01-18 to 2027-01-22" or, '
        'for every year, "12-25".'
    )


def _written(day: Yearly) -> str:
    return f"{day[0]:02}-{day[1]:02}"


def _readings(text: str) -> list[date | Yearly]:
    """Each day that a text can mean. A year must have four digits."""
    text = _EVERY_YEAR.sub("", text.lower()).strip()
    numbers, months, weekdays = [], [], set(range(7))
    for word in plain(text).split():
        if figures := re.fullmatch(r"(\d{1,4})(?:st|nd|rd|th|o|ro)?", word):
            numbers.append(figures[1])
        elif month := _month(word):
            months.append(month)
        else:
            weekdays &= weekdays_called(word)
    match [*months, *numbers]:
        case [int(month), str(year), str(day)] if len(year) == 4:
            orders = [(month, int(day))]
        case [int(month), str(day), str(year)] if len(year) == 4:
            orders = [(month, int(day))]
        case [str(year), str(first), str(second)] if len(year) == 4:
            orders = [(int(first), int(second))]
        case [str(first), str(second), str(year)] if len(year) == 4:
            orders = [(int(first), int(second)), (int(second), int(first))]
        case [int(month), str(day)] if len(weekdays) == 7:
            return _yearly([(month, int(day))])
        case [str(first), str(second)] if len(weekdays) == 7:
            found = _yearly([(int(first), int(second)), (int(second), int(first))])
            is_month_first = re.fullmatch(r"\d\d-\d\d", text)  # as in 2027-01-06
            return found[:1] if is_month_first else found
        case _:
            return []
    return [day for day in sorted(_real(int(year), orders)) if day.weekday() in weekdays]


def _yearly(orders: list[Yearly]) -> list[date | Yearly]:
    return [(day.month, day.day) for day in _real(_LEAP_YEAR, orders)]


def _real(year: int, orders: list[Yearly]) -> list[date]:
    days = []
    for order in dict.fromkeys(orders):
        with suppress(ValueError):
            days.append(date(year, *order))
    return days


def _month(word: str) -> int | None:
    for number, names in enumerate(_MONTHS, 1):
        if len(word) >= 3 and f" {word}" in f" {names}":
            return number
    return None
