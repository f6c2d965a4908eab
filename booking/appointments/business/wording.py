"""The business's messages, with their variables filled in."""

from collections.abc import Callable, Iterable
from datetime import date, datetime, time, tzinfo
from itertools import groupby
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from booking.appointments.business import Business
from booking.appointments.business.hours import Periods, Week
from booking.db.models import Appointment
from booking.engine import wording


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


class Wording(wording.Wording):
    def __init__(
        self,
        business: Business,
        now: datetime,
        nearer: Callable[[str], object] = lambda _: None,
        *,
        zone: tzinfo | None = None,
    ) -> None:
        """`zone` is the customer's. Where its clock differs, a day and time is given in both."""
        super().__init__(business, now, nearer)
        self._business, self.zone = business, zone

    def when(self, day: date, at: time) -> str:
        ours = self.language.day_and_time(day, at, self.today)
        return self.with_theirs(ours, day, at)

    def with_theirs(self, ours: str, day: date, at: time) -> str:
        if not (there := self.there(day, at)):
            return ours
        theirs = self.language.clock(there.time())
        if there.date() != day:
            theirs = self.language.day_and_time(there.date(), there.time(), self.today)
        return self.message("BOTH_TIMES", when=ours, theirs=theirs)

    def clock(self, day: date | None, at: time) -> str:
        """Short enough for a button, with the customer's time in brackets."""
        clock, there = self.language.clock, self.there(day or self.today, at)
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
        about = self.in_brackets(appointment.name, appointment.service, appointment.staff)
        return self.when(start.date(), start.time()) + about

    def in_brackets(self, name: str | None, service: str | None, staff: str | None) -> str:
        what = " ".join(filter(None, [service, staff and self.message("WITH_STAFF", staff=staff)]))
        about = ", ".join(filter(None, [name, what]))
        return f" ({about})" if about else ""

    def built_in(self, name: str) -> str:
        return self.week(self._business.week) if name == "hours" else super().built_in(name)

    def week(self, week: Week, *, starts_only: bool = False) -> str:
        names, span = self.language.formats.weekdays, self.language.formats.span
        lines = []
        for periods, run in groupby(range(7), week.__getitem__):
            first, *rest = run
            if periods:
                days = span.join(names[day] for day in (first, *rest[-1:]))
                lines.append(f"{days} {self.periods(periods, starts_only=starts_only)}")
        return "; ".join(lines)

    def periods(self, periods: Periods, *, starts_only: bool = False) -> str:
        clock = self.language.clock
        return ", ".join(
            "–".join(clock(time(minute // 60 % 24, minute % 60)) for minute in minutes)
            for minutes in (period[:1] if starts_only else period for period in periods)
        )
