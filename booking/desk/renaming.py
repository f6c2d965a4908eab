"""A customer whose address has changed, as with a new phone number."""

from booking.db.renaming import CHANGE_ID
from booking.desk.base import DeskPart
from booking.text import checked_id


class Renaming(DeskPart):
    async def change_id(self, old: str, new: str) -> None:
        """Carry a customer's conversation, bookings and messages over. Their notes are dropped."""
        if checked_id(old, "old") == checked_id(new, "new"):
            return
        async with self._leases.hold(old, "", self._now(), ""), self._database.transaction():
            for query in CHANGE_ID:
                await self._run(query, old=old, new=new)
