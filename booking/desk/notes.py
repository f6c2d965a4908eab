"""Short facts that a channel must keep across workers and restarts."""

from collections.abc import Iterable
from datetime import datetime

from booking.db import notes
from booking.desk.base import DeskPart
from booking.errors import BookingError
from booking.text import checked_id, storable, to_json

_NEVER = 2**62


class Notes(DeskPart):
    async def remember(
        self, key: str, value: str, *, customer_id: str | None = None, until: datetime | None = None
    ) -> str:
        """Keep `value`, unless `key` holds another already. Returns the one that it now holds.

        The same value again can put off its expiry. `forget(customer_id)` erases it.
        """
        if until and until.utcoffset() is None:
            raise BookingError("until must be an aware datetime, or None.")
        key, value = checked_id(key, "key"), storable(value)
        if customer_id is not None:
            checked_id(customer_id, "customer_id")
        while not await self._note(key, value, customer_id, until):
            if (held := await self.recall(key)) is not None:  # or it has just been erased
                return held
        return value

    async def _note(self, key: str, value: str, whose: str | None, until: datetime | None) -> bool:
        times = {"second": self._second(), "expires": int(until.timestamp()) if until else _NEVER}
        rows = await self._run(notes.REMEMBER, key=key, value=value, customer_id=whose, **times)
        return bool(rows)

    async def count(self, key: str, *, until: datetime) -> int:
        """Add one to a count that lapses at `until`, and return it."""
        note = {"key": checked_id(key, "key"), "expires": int(until.timestamp())}
        rows = await self._run(notes.COUNT, second=self._second(), **note)
        return int(rows[0]["value"])

    async def recall(self, key: str) -> str | None:
        rows = await self._run(notes.RECALL, key=checked_id(key, "key"), second=self._second())
        return str(rows[0]["value"]) if rows else None

    async def recall_each(self, keys: Iterable[str]) -> dict[str, str]:
        """The texts of those keys that hold one."""
        listed = to_json([checked_id(key, "key") for key in keys])
        rows = await self._run(notes.RECALL_EACH, keys=listed, second=self._second())
        return {row["key"]: row["value"] for row in rows}

    async def sharing_a_note(self, customer_id: str, prefix: str) -> list[str]:
        """The other customers who have one of this one's texts, under a key with this prefix."""
        rows = await self._run_for(customer_id, notes.SHARING, second=self._second(), prefix=prefix)
        return [row["customer_id"] for row in rows]

    def _second(self) -> int:
        return int(self._now().timestamp())
