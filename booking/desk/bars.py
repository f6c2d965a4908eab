"""Customers whom the bot does not serve. A turn reads that with the conversation's own row."""

from booking.db import inbox as sql
from booking.desk.base import DeskPart
from booking.text import checked_id


class Bars(DeskPart):
    async def bar(self, customer_id: str) -> None:
        """The bot answers them with one polite line, and does nothing else."""
        await self._run(
            sql.BAR, customer_id=checked_id(customer_id, "customer_id"), now=self._now()
        )

    async def unbar(self, customer_id: str) -> None:
        await self._run(sql.UNBAR, customer_id=checked_id(customer_id, "customer_id"))

    async def is_barred(self, customer_id: str) -> bool:
        return bool(
            await self._run(sql.IS_BARRED, customer_id=checked_id(customer_id, "customer_id"))
        )

    async def barred(self) -> list[str]:
        """Their ids, the latest first."""
        return [row["customer_id"] for row in await self._run(sql.BARRED)]
