"""Calendar arithmetic, and the conventions for what a customer leaves unsaid."""

from calendar import monthrange
from datetime import date, timedelta

from booking.reading.result import Period

DAY = timedelta(days=1)
WEEK = timedelta(days=7)
FAR_OFF = 240 * DAY  # "10 November", said in passing, is the one that has been


def existing(year: int, month: int, day: int) -> tuple[date, ...]:
    try:
        return (date(year, month, day),)
    except ValueError:
        return ()


def next_date(today: date, month: int, day: int) -> tuple[date, ...]:
    years = range(today.year, today.year + 9)  # 29 February can be eight years away.
    return next(((d,) for y in years for d in existing(y, month, day) if d >= today), ())


def next_day_of_month(today: date, day: int) -> tuple[date, ...]:
    months = (add(today, n, "month") for n in range(3))
    return next(((d,) for m in months for d in existing(m.year, m.month, day) if d >= today), ())


def weekday_from(first: date, weekday: int) -> date:
    return first + (weekday - first.isoweekday()) % 7 * DAY


def named_weekday(today: date, weekday: int, which: str | None) -> date:
    """Only "this Monday" can be today, and nobody calls tomorrow "next Tuesday"."""
    earliest = {"this": 0, None: 1, "next": 2, "last": -7}[which]
    return weekday_from(today + earliest * DAY, weekday)


def add(day: date, count: int, unit: str) -> date:
    if unit not in ("month", "year"):
        return day + count * {"day": DAY, "week": WEEK, "fortnight": 2 * WEEK}[unit]
    year, month = divmod(day.year * 12 + day.month - 1 + count * (12 if unit == "year" else 1), 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def week_of(day: date) -> Period:
    monday = day - day.weekday() * DAY
    return monday, monday + 6 * DAY


def month_of(day: date) -> Period:
    return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])


def stretch_of(period: Period, stretch: str) -> Period:
    """The start, middle or end of a month; for a week, Monday to Friday in overlapping thirds."""
    first, last = period
    if last - first < WEEK:
        begin, end = {"start": (0, 2), "middle": (1, 3), "end": (3, 6)}[stretch]
    else:
        begin, end = {"start": (0, 9), "middle": (10, 19), "end": (20, 30)}[stretch]
    return min(first + begin * DAY, last), min(first + end * DAY, last)
