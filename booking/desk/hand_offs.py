"""Customers who are with a person: who they are, and how that begins and ends."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from booking.db import conversations
from booking.db import inbox as sql
from booking.desk.base import DeskPart, checked_limit
from booking.engine.replies import KEPT_FOR
from booking.text import checked_id


@dataclass(frozen=True)
class HandOff:
    customer_id: str
    updated_at: datetime | None  # when they last wrote
    is_answered: bool  # a person has written since
    has_lapsed: bool  # `handoff_hours` have passed, so the bot will take their next message


class HandOffs(DeskPart):
    async def hand_offs(self, *, limit: int = 100) -> list[HandOff]:
        """Customers who are with a person, and those whom nobody answered before that lapsed."""
        now = self._now()
        rows = await self._run(sql.HAND_OFFS, lapsed=now - KEPT_FOR, limit=checked_limit(limit))
        found = [
            HandOff(row["customer_id"], row["updated_at"], bool(row["is_answered"]), until <= now)
            for row in rows
            if (until := row["handed_off_until"])
        ]
        return [each for each in found if not (each.has_lapsed and each.is_answered)]

    async def take_over(self, customer_id: str) -> None:
        """Start or renew a hand-off, without a word to the customer."""
        now = self._now()
        until = now + timedelta(hours=self._settings.handoff_hours)
        async with self._leases.hold(checked_id(customer_id, "customer_id"), "", now, ""):
            await self._run(sql.TAKE_OVER, customer_id=customer_id, until=until)
        await self._run(sql.TAKE_OVER_A_STRANGER, customer_id=customer_id, until=until, now=now)

    async def release(self, customer_id: str) -> bool:
        """End a hand-off. False if there was none."""
        async with self._leases.hold(checked_id(customer_id, "customer_id"), "", self._now(), ""):
            await self._run(sql.CLEAR_LAPSED, customer_id=customer_id, now=self._now())
            return bool(
                await self._run(conversations.RELEASE, customer_id=customer_id, now=self._now())
            )
