"""What erasing a person, and pruning, do to the calendar and the waiting list."""

from booking.appointments.desk.base import DeskBase
from booking.appointments.sql import appointments, waiting
from booking.desk.records import MESSAGE_ID_DAYS


class Records(DeskBase):
    async def prune(self, days: int = MESSAGE_ID_DAYS) -> dict[str, int]:
        pruned = await super().prune(days)
        await self._run(waiting.PRUNE, now=self._now())
        return pruned

    async def _erase(self, customer_id: str) -> bool:
        """Their upcoming bookings are cancelled, and all become anonymous."""
        calendar = self._calendar()
        async with calendar.locked():
            for appointment in await calendar.upcoming(customer_id):
                await calendar.cancel(appointment)
            erased = await self._run(
                appointments.ANONYMISE, now=calendar.now, customer_id=customer_id
            )
            erased += await self._run(waiting.FORGET, customer_id=customer_id)
            return await super()._erase(customer_id) or bool(erased)
