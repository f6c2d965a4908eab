"""What the calendar adds to the desk's tasks and bars."""

from booking.appointments.desk.changes import Changing
from booking.appointments.desk.stranded import Stranded
from booking.appointments.sql import waiting
from booking.desk.tasks import Task


class Attention(Changing, Stranded):
    async def tasks(self) -> list[Task]:
        stranded = [
            Task(f"stranded-{a.id}", "stranded", a.starts_at, a.customer_id, a.id, a.stranded or "")
            for a in await self.stranded()
        ]
        return sorted(
            [*await super().tasks(), *stranded], key=lambda t: t.kind in ("stuck", "failed")
        )

    async def tick_off(self, task_id: str) -> None:
        """A stranded booking is kept as it is."""
        if not task_id.startswith("stranded-"):
            return await super().tick_off(task_id)
        for each in await self.stranded():
            if task_id == f"stranded-{each.id}":
                await self.keep(each.id)

    async def bar(self, customer_id: str, *, cancel: bool = False, notify: bool = True) -> None:
        """They also leave the waiting list. `cancel` cancels their upcoming bookings."""
        await super().bar(customer_id)
        calendar = self._calendar()
        # The lease waits for a turn that began before the bar, and that may yet book.
        async with self._leases.hold(customer_id, "", calendar.now, ""), calendar.locked():
            await self._run(waiting.FORGET, customer_id=customer_id)
            theirs = await calendar.upcoming(customer_id) if cancel else []
            cancelled = [await calendar.cancel(each) for each in theirs]
            if notify:
                await self._tell(cancelled, "cancelled")
