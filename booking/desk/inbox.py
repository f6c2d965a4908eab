"""What needs a person's attention, and whether anything is new."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from hashlib import sha256

from booking.db import inbox as sql
from booking.desk.base import DeskPart, checked_limit
from booking.engine.replies import KEPT_FOR
from booking.text import to_json


@dataclass(frozen=True)
class Miss:
    customer_id: str
    message_id: str
    text: str
    reply: str
    at: datetime


class Inbox(DeskPart):
    async def not_understood(self, *, limit: int = 100) -> list[Miss]:
        """The latest messages that the bot answered without understanding, the newest first."""
        rows = await self._run(sql.MISSES, limit=checked_limit(limit))
        return [Miss(at=row.pop("created_at"), **row) for row in rows]

    async def fingerprint(self) -> str:
        """A cheap value that changes with the calendar and the inbox. Compare it with the last."""
        now, zone = self._now(), self._settings.zone
        midnight = datetime.combine(now.astimezone(zone), time(), zone)
        start, end = midnight.astimezone(UTC), (midnight + timedelta(3)).astimezone(UTC)
        rows = await self._run(
            sql.FINGERPRINT, now=now, lapsed=now - KEPT_FOR, start=start, end=end
        )
        return sha256(to_json(rows).encode()).hexdigest()[:16]
