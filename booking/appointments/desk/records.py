"""What erasing a person, and pruning, do to the calendar and the waiting list."""

from typing import Any

from booking.appointments.desk.finding import Finding
from booking.appointments.schedule.request import in_order
from booking.appointments.sql import appointments, waiting
from booking.db.link import Query
from booking.desk.records import MESSAGE_ID_DAYS
from booking.errors import BookingError


class Records(Finding):
    async def prune(self, days: int = MESSAGE_ID_DAYS) -> dict[str, int]:
        pruned = await super().prune(days)
        await self._run(waiting.PRUNE)
        return pruned

    async def forget_booking(self, appointment_id: int) -> bool:
        """Erase a booking that has no customer id, with the rest of its visit, as `forget` would.

        False if there is no such booking.
        """
        self._refuse_to_erase_in_a_transaction()
        if not (found := await self.appointment(appointment_id)):
            return False
        if found.customer_id:
            raise BookingError(
                f"Booking {found.id} belongs to the customer {found.customer_id!r}, whose "
                "messages hold the same details. Forget that customer instead."
            )
        await self._anonymise(appointments.ANONYMISE_VISIT, id=found.id, visit=found.visit)
        await self._database.scrub(has_erased=True)
        return True

    async def _erase(self, customer_id: str) -> None:
        await self._anonymise(appointments.ANONYMISE, customer_id=customer_id)
        await super()._erase(customer_id)

    async def _anonymise(self, query: Query, **which: Any) -> None:
        """Those that are still to come are cancelled."""
        calendar = self._calendar()
        async with calendar.locked():
            found = await calendar.select(query, **which)
            for each in sorted(found, key=in_order):
                await self._run(appointments.FORGET_TASKS, id=each.id)
                if each.status == "booked" and each.starts_at > calendar.now:
                    await calendar.cancel(each)
