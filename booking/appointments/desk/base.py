"""What the parts of a business's desk share. A change counts once, and whom it affects is told."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from hashlib import sha256
from typing import TypeVar

import msgspec

from booking import Appointment, BookingError, Flow
from booking.appointments.business import Business, Service, Staff
from booking.appointments.desk.notices import News, Notices
from booking.appointments.schedule import availability
from booking.appointments.schedule.search import Searches
from booking.appointments.schedule.stored import StoredCalendar
from booking.appointments.sql import appointments
from booking.appointments.visit import visits_of
from booking.db.database import Database
from booking.db.leases import Leases
from booking.desk import BaseDesk
from booking.text import checked_id, words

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
        self._business, self._searches = business, Searches(business)

    def _calendar(self) -> StoredCalendar:
        return StoredCalendar(self._database, self._business, self._now(), self._searches)

    async def appointment(self, appointment_id: int) -> Appointment | None:
        """A booking or a block, even a cancelled one."""
        is_an_id = 0 < appointment_id < 2**63
        rows = await self._run(appointments.ONE, id=appointment_id) if is_an_id else []
        return Appointment(**rows[0]) if rows else None

    async def visit_of(self, appointment: Appointment) -> list[Appointment]:
        """What moves or is cancelled with it, in order: not earlier parts that have begun."""
        if not appointment.visit:
            return [appointment]
        start, end, day = appointment.starts_at, appointment.ends_at, timedelta(days=1)
        nearby = await self._calendar().between(start - day, end + day)
        since = min(start, self._now())
        return [a for a in nearby if a.visit == appointment.visit and a.starts_at >= since]

    async def requested(self, request_id: str) -> Appointment | None:
        """What the call with that `request_id` made or moved, if it went through."""
        checked_id(request_id, "request_id")
        for row in await self._run(appointments.REQUESTED, request_id=request_id):
            del row["request"]
            return Appointment(**row) if row["id"] else None
        return None

    async def _once(
        self,
        calendar: StoredCalendar,
        write: Callable[[], Awaitable[Appointment]],
        request_id: str | None,
        asked: Sequence[object],
    ) -> Appointment:
        """Write under the lock. A repeated request gets its appointment as it is now."""
        if request_id is None:
            async with calendar.locked():
                return await write()
        checked_id(request_id, "request_id")
        request = sha256(msgspec.json.encode(asked, enc_hook=str, order="sorted")).hexdigest()
        async with calendar.locked():
            earlier = await self._run(appointments.REQUESTED, request_id=request_id)
            if not earlier:
                written = await write()
                mark = {"id": written.id, "request_id": request_id, "request": request}
                await self._run(appointments.MARK_REQUEST, **mark)
                return written
        if earlier[0].pop("request") != request:
            problem = f"request_id {request_id!r} was used for something else."
            raise BookingError(problem, reason="went_through")
        if earlier[0]["id"] is None:
            raise BookingError(f"The appointment of request_id {request_id!r} has been deleted.")
        return Appointment(**earlier[0])

    async def _existing(
        self, number: int, *statuses: str, revision: int | None = None
    ) -> Appointment:
        if not (found := await self.appointment(number)):
            problem = f"There is no appointment {number}. `booking agenda` lists them."
            raise BookingError(problem, reason="gone")
        if found.status not in statuses:
            raise BookingError(f"Appointment {number} is {found.status}.", reason="gone")
        if revision not in (None, found.revision):
            raise BookingError(f"Appointment {number} has changed meanwhile.", reason="changed")
        return found

    async def _tell(
        self, affected: Sequence[Appointment], news: News, shift: timedelta = timedelta()
    ) -> None:
        """One message for each visit that is not over or, with no chat, a task to ring them."""
        for visit in visits_of(each for each in affected if each.ends_at > self._now()):
            first = visit[0]
            if first.customer_id:
                await Notices(self._calendar()).about(visit, news)
            elif news != "booked":  # whoever books by phone has just heard it
                was = (first.starts_at - shift).astimezone(self._business.zone)
                await self.add_task(
                    "ring", appointment_id=first.id, text=f"{was:%F %R}", key=f"ring:{first.id}"
                )

    def _days(self, first: date, last: date | None) -> tuple[datetime, datetime]:
        """From the first day's midnight to the end of the last."""
        if (last := last or first) < first:
            raise BookingError(f"The last day ({last}) is before the first ({first}).")
        return self._midnight(first, 0), self._midnight(last, 1)

    def _midnight(self, day: date, offset: int) -> datetime:
        day = min(max(day, date(1900, 1, 1)), date(9000, 1, 1)) + timedelta(offset)
        return self._business.instant(day)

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
