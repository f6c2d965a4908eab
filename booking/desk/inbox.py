"""What the bot did not understand, and whether anything is new."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from hashlib import sha256

from booking.db import inbox as sql
from booking.desk.base import checked_limit
from booking.desk.tasks import Tasks
from booking.desk.teaching import Teaching, best_answer
from booking.engine.replies import KEPT_FOR
from booking.text import to_json, words


@dataclass(frozen=True)
class Miss:
    customer_id: str
    message_id: str
    text: str
    reply: str
    at: datetime
    times: int = 1

    @property
    def id(self) -> str:
        """For `tick_off`."""
        which = f"{self.customer_id}\0{self.message_id}"
        return f"miss-{sha256(which.encode()).hexdigest()[:32]}"


class Inbox(Tasks, Teaching):
    async def not_understood(self, *, limit: int = 100) -> list[Miss]:
        """The latest messages that the bot answered without understanding, the newest first."""
        rows = await self._run(sql.MISSES, limit=checked_limit(limit))
        return [Miss(at=row.pop("created_at"), **row) for row in rows]

    async def still_not_understood(self) -> list[Miss]:
        """Each text once, unless it has been taught, or ticked off since it last came."""
        alike: dict[str, list[Miss]] = {}
        for each in await self.not_understood():
            alike.setdefault(" ".join(words(each.text[:200])), []).append(each)
        misses = [replace(same[0], times=len(same)) for same in alike.values()]
        ticked, taught = await self._ticked_off(*(each.id for each in misses)), await self.taught()
        return [
            each
            for each in misses
            if each.id not in ticked and not best_answer(taught, each.text, self._settings.language)
        ]

    async def fingerprint(self) -> str:
        """A cheap value that changes with the calendar and the inbox. Compare it with the last."""
        now, zone = self._now(), self._settings.zone
        midnight = datetime.combine(now.astimezone(zone), time(), zone)
        start, end = midnight.astimezone(UTC), (midnight + timedelta(3)).astimezone(UTC)
        rows = await self._run(sql.FINGERPRINT, lapsed=now - KEPT_FOR, start=start, end=end)
        return sha256(to_json(rows).encode()).hexdigest()[:16]
