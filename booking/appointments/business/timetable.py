"""A table of hours, or of a class's starts: a week, and the dates that differ from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from booking.appointments.business.dates import Yearly, days_in
from booking.appointments.business.days import WEEKDAYS, names_weekdays, weekdays_in
from booking.appointments.business.hours import Periods, Table, Week, periods_in, starts_in, written
from booking.errors import BookingError

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Timetable:
    week: Week
    dated: dict[date | Yearly, Periods]
    doubts: Sequence[str] = ()  # about lines that could mean two things

    def on(self, day: date | int) -> Periods:
        """For a date, or for an ordinary weekday, Monday being 0."""
        if isinstance(day, int):
            return self.week[day]
        yearly = self.dated.get((day.month, day.day), self.week[day.weekday()])
        return self.dated.get(day, yearly)


def opening_hours(table: Table, within: Week = ()) -> Timetable:
    """A line that could mean two things is read by those that cannot, or else by `within`."""
    lines = _read("hours", table, periods_in)
    usual = tuple(each for periods, in_doubt in lines.values() if not in_doubt for each in periods)
    usual = usual or tuple(each for day in within for each in day)
    hours = _read("hours", table, lambda text: periods_in(text, usual)[0])
    doubts = [
        f"hours.{key}: {table[key]!r} is read as {written(hours[key])}. Say am or pm, "
        'as in "2pm-6pm", or use the 24-hour clock, as in "14:00-18:00".'
        for key, (_, in_doubt) in lines.items()
        if in_doubt
    ]
    return _timetable("hours", hours, doubts)


def class_times(table: Table) -> Timetable:
    return _timetable("starts", _read("starts", table, starts_in))


def is_dated(key: str) -> bool:
    return any(map(str.isdigit, key)) and not names_weekdays(key)


def _read(name: str, table: Table, read: Callable[[str], _Value]) -> dict[str, _Value]:
    """`name` is the table's key in the file."""
    lines = {}
    for key, value in table.items():
        try:
            days_in(key) if is_dated(key) else weekdays_in(key)
            lines[key] = read(value if isinstance(value, str) else ",".join(value))
        except BookingError as error:
            raise BookingError(f"{name}.{key}: {error}") from None
    return lines


def _timetable(name: str, lines: dict[str, Periods], doubts: Sequence[str] = ()) -> Timetable:
    weekly = _narrowest(
        name, [each for each in lines.items() if not is_dated(each[0])], weekdays_in
    )
    dated = _narrowest(name, [each for each in lines.items() if is_dated(each[0])], days_in)
    return Timetable(tuple(weekly.get(day, ()) for day in range(7)), dated, doubts)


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
