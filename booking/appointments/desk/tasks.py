"""What the calendar adds to the desk's tasks, such as bookings that an edit strands."""

from booking import Appointment, BookingError
from booking.appointments.desk.base import DeskBase
from booking.appointments.schedule.request import in_order
from booking.appointments.schedule.stranding import misfits, overruled
from booking.appointments.sql import edits
from booking.desk.inbox import Task


class Tasks(DeskBase):
    async def stranded(self) -> list[Appointment]:
        """Those that nobody has yet moved, cancelled or kept, in order. `.stranded` says why."""
        return sorted(await self._calendar().select(edits.STRANDED), key=in_order)

    async def keep(self, appointment_id: int) -> Appointment:
        """Let a stranded booking stand as it is. It is reminded like any other."""
        calendar = self._calendar()
        async with calendar.locked():
            row = next((row for row in await self.stranded() if row.id == appointment_id), None)
            if not row:
                raise BookingError(
                    f"Appointment {appointment_id} is not stranded. `booking check` lists those."
                )
            reasons = {str(row.stranded), *overruled(row), *misfits(self._business, row)}
            [kept] = await calendar.select(edits.KEEP, id=row.id, kept=" ".join(sorted(reasons)))
            return kept

    async def tasks(self) -> list[Task]:
        """Outside calendars with no recent copy come first, and messages stay last."""
        lapsed = await self._calendar().lapsed_calendars()
        found = [
            Task(f"calendar-{name or ''}", "calendar", since, text=name or "")
            for name, since in lapsed.items()
        ]
        found += await super().tasks()
        found += [
            Task(f"stranded-{a.id}", "stranded", a.starts_at, a.customer_id, a.id, a.stranded or "")
            for a in await self.stranded()
        ]
        return sorted(found, key=lambda task: task.kind in ("stuck", "failed"))

    async def tick_off(self, task_id: str) -> None:
        """A stranded booking is kept as it is."""
        if task_id.startswith("calendar-"):
            raise BookingError("That task goes once `booking sync` has read the calendar.")
        if not task_id.startswith("stranded-"):
            return await super().tick_off(task_id)
        for each in await self.stranded():
            if task_id == f"stranded-{each.id}":
                await self.keep(each.id)
