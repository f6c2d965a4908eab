"""The stored calendar as of one moment: its appointments, and the only code that changes them."""

import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import date, datetime, time, timedelta
from typing import Any

from msgspec.structs import replace

from booking import Appointment, Taken, TryAgain
from booking.appointments.business import Service, Staff
from booking.appointments.schedule.openings import Openings
from booking.appointments.schedule.request import People, Request, in_order, staff_of
from booking.appointments.schedule.stranding import misfits
from booking.appointments.schedule.waiting import Waiting, entry_from
from booking.appointments.sql import appointments as sql
from booking.appointments.sql import edits, waiting
from booking.appointments.visit import visit_with
from booking.db.link import Overlap, Query

_AGENDA_PAGE = 40  # rows that are built without letting the event loop run
Place = dict[str, Any]  # the columns that say what a row is, when, with whom, and what it takes


class StoredCalendar(Openings):
    async def upcoming(self, customer_id: str) -> list[Appointment]:
        if customer_id not in self._upcoming:
            self._upcoming[customer_id] = await self.select(sql.UPCOMING, customer_id=customer_id)
        return self._upcoming[customer_id]

    async def last_visit(self, customer_id: str) -> list[Appointment]:
        """The latest that has begun or, failing that, the furthest ahead."""
        latest = await self.select(sql.LATEST, customer_id=customer_id)
        return sorted(visit_with(latest, latest[0].id), key=in_order) if latest else []

    async def between(
        self, start: datetime, end: datetime, cancelled: bool = False
    ) -> list[Appointment]:
        """All that overlap a span. Paged by id, so one that moves meanwhile is listed once."""
        [listed] = await self.run(sql.AGENDA, cancelled=cancelled, **sql.bounds(start, end))
        ids = listed["ids"].split(",") if listed["ids"] else []
        found: list[Appointment] = []
        for first in range(0, len(ids), _AGENDA_PAGE):
            page = ",".join(ids[first : first + _AGENDA_PAGE])
            rows = await self.select(sql.SEVERAL, ids=page, cancelled=cancelled)
            found += [each for each in rows if each.ends_at > start and each.starts_at < end]
        return sorted(found, key=in_order)

    async def select(self, query: Query, **values: Any) -> list[Appointment]:
        return [Appointment(**row) for row in await self.run(query, **values)]

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """Lock the calendar until the transaction ends. Every write must be inside this."""
        async with self.database.transaction():
            if not self.database.is_sqlite:
                await self.run(sql.LOCK)
            self._forget_reads()
            try:
                yield
            except Overlap:  # a writer that took no lock, such as plain SQL, came first
                raise Taken("That time overlaps another appointment.") from None
            finally:
                self._forget_reads()

    async def add(self, columns: dict[str, Any], status: str = "booked") -> Appointment:
        """One row, at a `Place` that is known to be free."""
        return await self._write(sql.ADD, status, status=status, **{"visit": None} | columns)

    async def book_visit(
        self,
        request: Request,
        day: date,
        at: time,
        *,
        names: Sequence[str | None],
        customer_id: str | None,
        details: Mapping[str, Any],
        joining: Appointment | None = None,
    ) -> list[Appointment]:
        """A row for each part, in the request's order. On `Taken`, roll the transaction back."""
        usual: People = []
        if joining:
            request = replace(request, off_grid=True)
            usual = [staff_of(self.business, joining)] * len(request.parts)
        parts = list(zip(await self._places(request, day, at, usual), names, strict=True))
        visit = secrets.token_hex(8) if request.then or joining else None
        if joining:
            if not (joined := await self.select(sql.JOIN_VISIT, id=joining.id, visit=visit)):
                raise Taken("The appointment that this was to follow has been cancelled.")
            visit = joined[0].visit
        about = {"customer_id": customer_id, "details": dict(details), "visit": visit}
        return [await self.add(place | about | {"name": name}) for place, name in parts]

    async def move(self, moves: Sequence[tuple[Appointment, Place]]) -> list[Appointment]:
        """Give each its new place, known to be free. On `Taken`, roll the transaction back."""
        if len(moves) == 1:
            return [await self._move(*moves[0], alone=True)]
        for old, _ in moves:
            if not await self.select(sql.SET_ASIDE, id=old.id):
                raise Taken("A part of the visit has been cancelled.")
        return [await self._move(*each, alone=False) for each in moves]

    async def move_visit(
        self, parts: Sequence[Appointment], request: Request, day: date, at: time
    ) -> list[Appointment]:
        """`request` is from `request_to_move`, perhaps with other services, which are stored."""
        parts = sorted(parts, key=in_order)
        usual = [staff_of(self.business, part) for part in parts]
        places = await self._places(request, day, at, usual)
        return await self.move(list(zip(parts, places, strict=True)))

    async def amend(
        self, old: Appointment, *, name: str | None = None, details: Mapping[str, Any] | None = None
    ) -> Appointment:
        """Replace the name or the details."""
        name, details = name or old.name, old.details if details is None else dict(details)
        return await self._write(sql.AMEND, "edited", id=old.id, name=name, details=details)

    async def cancel(self, appointment: Appointment) -> Appointment:
        return await self._write(sql.CANCEL, "cancelled", id=appointment.id)

    async def confirm(self, own: Appointment) -> list[Appointment]:
        """The customer will come, to this and to the rest of its visit."""
        which = {"customer_id": own.customer_id, "id": own.id, "visit": own.visit}
        return sorted(await self.select(sql.CONFIRM, **which), key=in_order)

    async def note_lateness(self, customer_id: str, note: str) -> Appointment | None:
        """Put the note on the customer's first appointment that is not over, and return that."""
        late = await self.select(sql.NOTE_LATENESS, customer_id=customer_id, note=note)
        return late[0] if late else None

    async def end_wait(self, entry: Waiting) -> None:
        await self.run(waiting.REMOVE, id=entry.id)
        if entry.held_until:
            await self._wake(entry.wish.day, entry.wish.day, told_only=False)

    async def _places(self, request: Request, day: date, at: time, usual: People) -> list[Place]:
        if not (people := await self.people_for(request, day, at, usual)):
            raise Taken("That time was taken.")
        start = self.business.instant(day, at)
        places = {
            part: place_for(request, leg.service, start + timedelta(minutes=leg.offset), best)
            for leg, (best, *_) in zip(request.legs(), people, strict=True)
            for part in leg.parts
        }
        return [places[part] for part in sorted(places)]

    async def _move(self, old: Appointment, place: Place, *, alone: bool) -> Appointment:
        """Write a row's new place. A part that goes `alone` to another day leaves its visit."""
        start, zone = place["starts_at"], self.business.zone
        is_same_day = start.astimezone(zone).date() == old.starts_at.astimezone(zone).date()
        visit = old.visit if is_same_day or not alone else None
        if place["service"] == (old.service or self.business.name) and not place["capacity"]:
            length = old.ends_at - old.starts_at  # to the second, and however long
            place = place | {"service": old.service, "ends_at": start + length}
        status = "booked" if alone else "cancelled"  # the others have been set aside
        return await self._write(
            sql.MOVE, "moved", old, id=old.id, status=status, visit=visit, **place
        )

    async def _write(
        self, query: Query, kind: str, old: Appointment | None = None, **values: Any
    ) -> Appointment:
        if not (written := await self.select(query, **values)):
            raise TryAgain("The appointment was changed by plain SQL at the same moment.")
        [row] = written
        await self.run(sql.RECORD_CHANGE, kind=kind, id=row.id)
        if self.business.waiting_list:
            await self._tell_waiting_list(row, old)
        self._forget_reads()
        if kind in ("booked", "moved") and (forced := " ".join(misfits(self.business, row))):
            await self.run(edits.KEEP, id=row.id, kept=forced)  # or an edit would strand it
        return row

    async def _tell_waiting_list(self, new: Appointment, old: Appointment | None) -> None:
        """End the entries that a change settles, and have those that it may affect looked at."""
        zone = self.business.zone
        for row in filter(None, [old, new]):
            first, last = (at.astimezone(zone).date() for at in (row.starts_at, row.ends_at))
            # A booking frees nothing, and a block can call off a class.
            told_only = row is new and new.status == "booked"
            await self._wake(max(first, self.today), min(last, self.last_day), told_only=told_only)
        if new.customer_id:
            rows = await self.run(waiting.THEIRS, customer_id=new.customer_id)
            for entry in map(entry_from, rows):
                if entry.wish.is_settled_by(new, zone):
                    await self.end_wait(entry)

    async def _wake(self, first: date, last: date, *, told_only: bool) -> None:
        start, end = self.business.instant(first), self.business.instant(last + timedelta(1))
        await self.run(waiting.WAKE, told_only=told_only, start=start, end=end)


def place_for(
    request: Request, service: Service | None, start: datetime, person: Staff | None
) -> Place:
    business = request.business
    needs = {name: business.resources[name] for name in service.needs} if service else {}
    return {
        "service": service and service.name,
        "starts_at": start,
        "ends_at": start + timedelta(minutes=business.minutes_of(service)),
        "buffer_minutes": business.buffer_of(service),
        "staff": person and person.name,
        "staff_id": person and person.id,
        "any_staff": request.staff is None or person is not request.staff,
        "capacity": service and service.capacity,
        "needs": needs or None,
    }
