"""The business's messages, with their variables filled in."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time, tzinfo
from itertools import groupby
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from booking.appointments.business import Business
from booking.appointments.business.hours import Periods, Week
from booking.db.models import Appointment
from booking.locales import templates


def zone_in(store: object) -> tzinfo | None:
    """The customer's own, if their store names one."""
    return zone_called(store.get("timezone")) if isinstance(store, dict) else None


def zone_called(name: object) -> tzinfo | None:
    """By its IANA name, or as in "UTC+05:30"."""
    if not isinstance(name, str):
        return None
    try:
        is_offset = name.startswith(("UTC+", "UTC-"))
        return datetime.strptime(name, "UTC%z").tzinfo if is_offset else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


class Wording:
    def __init__(
        self,
        business: Business,
        now: datetime,
        nearer: Callable[[str], object] = lambda _: None,
        *,
        zone: tzinfo | None = None,
    ) -> None:
        """`nearer` resolves a variable ahead of the business's own, or returns None.

        `zone` is the customer's. Where its clock differs, a day and time is given in both.
        """
        self.zone = zone
        self._business, self._nearer = business, nearer
        self._language = business.language
        self._today = now.astimezone(business.zone).date()
        self.used: dict[str, str] = {}

    def message(self, key: str, **values: object) -> str:
        self.used[key] = self.render(self._business.templates[key], values)
        return self.used[key]

    def render(self, template: str, values: Mapping[str, object] = {}) -> str:
        return templates.render(template, lambda name: str(self._value(name, values)))

    def label(self, name: str) -> str:
        return self._language.labels.get(name) or name.replace("_", " ").capitalize()

    def plain(self, value: object) -> str:
        """A slot's value as a summary shows it, unless its step has a `show`."""
        if isinstance(value, bool):
            return self.label("yes" if value else "no")
        if isinstance(value, dict):
            return ", ".join(f"{key} {self.plain(item)}" for key, item in value.items())
        return ", ".join(map(self.plain, value)) if isinstance(value, list) else str(value)

    def day(self, day: date, *, short: bool = False) -> str:
        return self._language.day(day, self._today, short=short)

    def when(self, day: date, at: time) -> str:
        ours = self._language.day_and_time(day, at, self._today)
        return self.with_theirs(ours, day, at)

    def with_theirs(self, ours: str, day: date, at: time) -> str:
        if not (there := self.there(day, at)):
            return ours
        theirs = self._language.clock(there.time())
        if there.date() != day:
            theirs = self._language.day_and_time(there.date(), there.time(), self._today)
        return self.message("BOTH_TIMES", when=ours, theirs=theirs)

    def clock(self, day: date | None, at: time) -> str:
        """Short enough for a button, with the customer's time in brackets."""
        clock, there = self._language.clock, self.there(day or self._today, at)
        return f"{clock(at)} ({clock(there.time())})" if there else clock(at)

    def there(self, day: date, at: time) -> datetime | None:
        """The customer's clock at that moment, if it differs."""
        if not self.zone:
            return None
        start = datetime.combine(day, at, self._business.zone)
        there = start.astimezone(self.zone)
        return there if there.utcoffset() != start.utcoffset() else None

    def visit(self, parts: Iterable[Appointment]) -> str:
        return "; ".join(map(self.appointment, parts))

    def appointment(self, appointment: Appointment) -> str:
        start = appointment.starts_at.astimezone(self._business.zone)
        staff = appointment.staff and self.message("WITH_STAFF", staff=appointment.staff)
        what = " ".join(filter(None, [appointment.service, staff]))
        about = ", ".join(filter(None, [appointment.name, what]))
        return self.when(start.date(), start.time()) + (f" ({about})" if about else "")

    def _value(self, name: str, values: Mapping[str, object]) -> object:
        if (given := values.get(name)) is not None:
            return given
        for found in self._nearer(name), self._business.variables.get(name):
            if found is not None:
                return found
        if name == "business":
            return self._business.name
        if name == "today":
            return self.day(self._today)
        return self.week(self._business.week) if name == "hours" else ""

    def week(self, week: Week, *, starts_only: bool = False) -> str:
        names, span = self._language.formats.weekdays, self._language.formats.span
        lines = []
        for periods, run in groupby(range(7), week.__getitem__):
            first, *rest = run
            if periods:
                days = span.join(names[day] for day in (first, *rest[-1:]))
                lines.append(f"{days} {self.periods(periods, starts_only=starts_only)}")
        return "; ".join(lines)

    def periods(self, periods: Periods, *, starts_only: bool = False) -> str:
        clock = self._language.clock
        return ", ".join(
            "–".join(clock(time(minute // 60 % 24, minute % 60)) for minute in minutes)
            for minutes in (period[:1] if starts_only else period for period in periods)
        )
