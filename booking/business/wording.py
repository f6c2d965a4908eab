"""The business's messages, with their variables filled in."""

from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from itertools import groupby
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from booking.business import Business
from booking.business.hours import Periods
from booking.db.models import Appointment
from booking.locales import templates


def zone_in(store: object) -> ZoneInfo | None:
    """The customer's own, if their store names one."""
    name = store.get("timezone") if isinstance(store, dict) else None
    try:
        return ZoneInfo(name) if isinstance(name, str) else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


class Wording:
    def __init__(
        self,
        business: Business,
        now: datetime,
        nearer: Callable[[str], object] = lambda _: None,
        *,
        zone: ZoneInfo | None = None,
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
        start = datetime.combine(day, at, self._business.zone)
        there = start.astimezone(self.zone or self._business.zone)
        if there.utcoffset() == start.utcoffset():
            return ours
        theirs = self._language.clock(there.time())
        if there.date() != day:
            theirs = self._language.day_and_time(there.date(), there.time(), self._today)
        return self.message("BOTH_TIMES", when=ours, theirs=theirs)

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
        return self._hours() if name == "hours" else ""

    def _hours(self) -> str:
        names, span = self._language.formats.weekdays, self._language.formats.span
        lines = []
        for periods, run in groupby(range(7), self._business.week.__getitem__):
            first, *rest = run
            if periods:
                days = span.join(names[day] for day in (first, *rest[-1:]))
                lines.append(f"{days} {self._periods(periods)}")
        return "; ".join(lines)

    def _periods(self, periods: Periods) -> str:
        clock = self._language.clock
        return ", ".join(
            "–".join(clock(time(minute // 60 % 24, minute % 60)) for minute in period)
            for period in periods
        )
