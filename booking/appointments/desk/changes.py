"""What each change by the desk shares: it counts once, and whoever it affects is told."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from hashlib import sha256

import msgspec

from booking.appointments.desk.base import DeskBase
from booking.appointments.schedule.calendar import Calendar
from booking.appointments.schedule.notices import News
from booking.appointments.sql import appointments
from booking.appointments.visit import visits_of
from booking.db.models import Appointment
from booking.errors import BookingError
from booking.text import checked_id


class Changing(DeskBase):
    async def requested(self, request_id: str) -> Appointment | None:
        """What the call with that `request_id` made or moved, if it went through."""
        checked_id(request_id, "request_id")
        for row in await self._run(appointments.REQUESTED, request_id=request_id):
            del row["request"]
            return Appointment(**row) if row["id"] else None
        return None

    async def _once(
        self,
        calendar: Calendar,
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
        self, calendar: Calendar, number: int, *statuses: str, revision: int | None = None
    ) -> Appointment:
        found = await calendar.select(appointments.ONE, id=number) if 0 < number < 2**63 else []
        if not found:
            problem = f"There is no appointment {number}. `booking agenda` lists them."
            raise BookingError(problem, reason="gone")
        if found[0].status not in statuses:
            raise BookingError(f"Appointment {number} is {found[0].status}.", reason="gone")
        if revision not in (None, found[0].revision):
            raise BookingError(f"Appointment {number} has changed meanwhile.", reason="changed")
        return found[0]

    async def _tell(
        self, affected: Sequence[Appointment], news: News, shift: timedelta = timedelta()
    ) -> None:
        """One message for each visit that is not over or, with no chat, a task to ring them."""
        for visit in visits_of(each for each in affected if each.ends_at > self._now()):
            first = visit[0]
            if first.customer_id:
                await self._notices().changed(visit, news)
            elif news != "booked":  # whoever books by phone has just heard it
                was = (first.starts_at - shift).astimezone(self._business.zone)
                await self.add_task(
                    "ring", appointment_id=first.id, text=f"{was:%F %R}", key=f"ring:{first.id}"
                )
