"""What needs a person's attention, and whether anything is new."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256

from booking.appointments.desk.base import DeskBase, checked_limit
from booking.db import inbox as sql
from booking.engine.replies import KEPT_FOR
from booking.text import checked_id, to_json


@dataclass(frozen=True)
class HandOff:
    customer_id: str
    updated_at: datetime | None  # when they last wrote
    is_answered: bool  # a person has written since
    has_lapsed: bool  # `handoff_hours` have passed, so the bot will take their next message


@dataclass(frozen=True)
class Miss:
    customer_id: str
    message_id: str
    text: str
    reply: str
    at: datetime


class Inbox(DeskBase):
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
        until = now + timedelta(hours=self._business.handoff_hours)
        async with self._leases.hold(checked_id(customer_id, "customer_id"), "", now, ""):
            await self._run(sql.TAKE_OVER, customer_id=customer_id, until=until)
        await self._run(sql.TAKE_OVER_A_STRANGER, customer_id=customer_id, until=until, now=now)

    async def not_understood(self, *, limit: int = 100) -> list[Miss]:
        """The latest messages that the bot answered without understanding, the newest first."""
        rows = await self._run(sql.MISSES, limit=checked_limit(limit))
        return [Miss(at=row.pop("created_at"), **row) for row in rows]

    async def fingerprint(self) -> str:
        """A cheap value that changes with the calendar and the inbox. Compare it with the last."""
        now, today = self._now(), self._calendar().today
        start, end = self._days(today, today + timedelta(2))
        rows = await self._run(
            sql.FINGERPRINT, now=now, lapsed=now - KEPT_FOR, start=start, end=end
        )
        return sha256(to_json(rows).encode()).hexdigest()[:16]
