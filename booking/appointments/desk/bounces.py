"""Messages that a service accepted, and only later said that it could not deliver."""

from booking.appointments.desk.base import DeskBase
from booking.appointments.desk.outbox import Outgoing
from booking.db import outbox as sql
from booking.text import storable


class Bounces(DeskBase):
    async def bounce(self, message: Outgoing, reason: str) -> None:
        """List an acknowledged message as failed after all. A second report changes nothing."""
        await self._database.run(
            sql.BOUNCE_REPLY if message.kind == "reply" else sql.BOUNCE,
            id=message.id,
            business=message.business,
            customer_id=message.customer_id,
            kind=message.kind,
            created_at=message.created_at,
            message_id=f"{sql.UNPROMPTED}{message.id:012}",
            reason=storable(reason),
            now=self._now(),
        )
