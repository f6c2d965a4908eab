"""What the calendar adds to the desk's bars."""

from booking.appointments.desk.changes import Changing
from booking.appointments.sql import waiting


class Attention(Changing):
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
        await super().bar(customer_id)  # a lease removes the row of one who never wrote
