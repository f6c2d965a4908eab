"""A table of hours, or of a class's starts: a week, and the dates that differ from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from booking.appointments.business.dates import Yearly, days_in
from booking.appointments.business.days import WEEKDAYS, names_weekdays, weekdays_in
from booking.appointments.business.hours import Periods, Table, Week, periods_in, written
from booking.errors import BookingError

Reader = Callable[[str], tuple[Periods, bool]]
_Key = TypeVar("_Key")


@dataclass(frozen=True, eq=False)
class Timetable:
    week: Week
    dated: dict[date | Yearly, Periods]

    def on(self, day: date | int) -> Periods:
        """For a date, or for an ordinary weekday, Monday being 0."""
        if isinstance(day, int):
            return self.week[day]
        yearly = self.dated.get((day.month, day.day), self.week[day.weekday()])
        return self.dated.get(day, yearly)


def timetable(name: str, table: Table, read: Reader = periods_in) -> Timetable:
    """`name` is the table's key in the file."""
    lines = [(key, periods) for key, periods, _ in _lines(name, table, read)]
    weekly = _narrowest(name, [line for line in lines if not is_dated(line[0])], weekdays_in)
    dated = _narrowest(name, [line for line in lines if is_dated(line[0])], days_in)
    return Timetable(tuple(weekly.get(day, ()) for day in range(7)), dated)


def is_dated(key: str) -> bool:
    return any(map(str.isdigit, key)) and not names_weekdays(key)


def doubts_about_hours(table: Table) -> Iterator[str]:
    for key, periods, is_doubtful in _lines("hours", table, periods_in):
        if is_doubtful:
            yield (
                f"hours.{key}: {table[key]!r} is read as {written(periods)}. Say am or pm, "
                'as in "2pm-6pm", or use the 24-hour clock, as in "14:00-18:00".'
            )


def _lines(name: str, table: Table, read: Reader) -> Iterator[tuple[str, Periods, bool]]:
    for key, value in table.items():
        try:
            days_in(key) if is_dated(key) else weekdays_in(key)
            yield key, *read(value if isinstance(value, str) else ",".join(value))
        except BookingError as error:
            raise BookingError(f"{name}.{key}: {error}") from None


def _narrowest(
    name: str, lines: list[tuple[str, Periods]], named: Callable[[str], set[_Key] | list[_Key]]
) -> dict[_Key, Periods]:
    """A key for fewer days overrides one for more, so `mon-sat` and `sat` can stand together."""
    chosen: dict[_Key, tuple[int, Periods]] = {}
    spelled = [(key, named(key), periods) for key, periods in lines]
    for key, days, periods in sorted(spelled, key=lambda line: len(line[1])):
        for day in days:
            breadth, earlier = chosen.setdefault(day, (len(days), periods))
            if breadth == len(days) and earlier != periods:
                which = WEEKDAYS[day] if isinstance(day, int) else "a date"
                raise BookingError(f"{name}.{key}: {which} is given twice. Keep one.")
    return {day: periods for day, (_, periods) in chosen.items()}
