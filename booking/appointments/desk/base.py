"""What the parts of a business's desk share."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import TypeVar

from booking.appointments.business import Business, Service, Staff
from booking.appointments.schedule import availability
from booking.appointments.schedule.calendar import Calendar
from booking.appointments.schedule.notices import Notices
from booking.db.database import Database
from booking.db.leases import Leases
from booking.desk import BaseDesk
from booking.engine.flow import Flow
from booking.errors import BookingError
from booking.text import words

Named = TypeVar("Named", bound=Service | Staff)


class DeskBase(BaseDesk):
    def __init__(
        self,
        database: Database,
        leases: Leases,
        business: Business,
        flows: Mapping[str, Flow],
        now: Callable[[], datetime],
    ) -> None:
        super().__init__(database, leases, business, flows, now)
        self._business = business

    def _calendar(self) -> Calendar:
        return Calendar(self._database, self._business, self._now())

    def _notices(self) -> Notices:
        return Notices(self._database, self._business, self._now())

    def _days(self, first: date, last: date | None) -> tuple[datetime, datetime]:
        """From the first day's midnight to the end of the last."""
        if (last := last or first) < first:
            raise BookingError(f"The last day ({last}) is before the first ({first}).")
        return self._midnight(first, 0), self._midnight(last, 1)

    def _midnight(self, day: date, offset: int) -> datetime:
        day = min(max(day, date(1900, 1, 1)), date(9000, 1, 1)) + timedelta(offset)
        return availability.instant(day, time(), self._business.zone)

    def _instant(self, moment: datetime) -> datetime:
        zone = self._business.zone
        if not 1900 < moment.year < 9000:
            raise BookingError(f"The year {moment.year} is out of range.")
        if moment.tzinfo is None and not availability.exists(moment.date(), moment.time(), zone):
            raise BookingError(
                f"{moment:%F %R} does not exist in {zone}: the clocks change.", reason="clocks"
            )
        aware = moment if moment.tzinfo else moment.replace(tzinfo=zone)
        return aware.astimezone(UTC).replace(microsecond=0)


def find(what: str, name: str | None, among: Sequence[Named]) -> Named | None:
    """By name, alias or id, or by a part of the name that only one of them has."""
    if name is None:
        return None
    said = words(name)
    found: list[Named] = []
    for each in among:
        spellings = [words(spelling) for spelling in (each.name, *each.aliases)]
        if name == getattr(each, "id", None) or said in spellings:
            return each
        if said and set(said) <= set(words(each.name)):
            found.append(each)
    if len(found) != 1:
        names = ", ".join(each.name for each in among) or "(the business file lists none)"
        raise BookingError(f"{name!r} does not name one {what}. Use one of: {names}.")
    return found[0]
