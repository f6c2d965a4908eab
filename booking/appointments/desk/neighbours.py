"""One customer at several businesses that share a database, each question in one query."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from booking.appointments.desk.base import DeskBase
from booking.appointments.sql import appointments
from booking.db import outbox
from booking.db.models import Appointment
from booking.engine.replies import KEPT_FOR, Prompt


@dataclass(frozen=True)
class Unanswered:
    business: str
    kind: str  # as in the outbox
    at: float  # when it was claimed, in seconds since the epoch


class Neighbours(DeskBase):
    async def appointments_at(
        self, businesses: Iterable[str], customer_id: str
    ) -> list[Appointment]:
        """The customer's upcoming bookings at these businesses, soonest first."""
        query = appointments.UPCOMING_AMONG
        rows = await self._run_for(customer_id, query, businesses=list(businesses))
        return [Appointment(**row) for row in rows]

    async def unanswered_at(
        self, businesses: Iterable[str], customer_id: str, *, hand_offs: bool = False
    ) -> list[Unanswered]:
        """What each has last said unprompted, if it has had no turn with the customer since.

        With `hand_offs`, also one of the kind "hand_off" wherever they are with a person.
        """
        found, now = [], self._now()
        for row in await self._run_for(customer_id, outbox.PROMPTS, businesses=list(businesses)):
            if hand_offs and (row["handed_off_until"] or now) > now:
                found.append(Unanswered(row["business"], "hand_off", now.timestamp()))
            with suppress(msgspec.DecodeError):
                prompt = msgspec.json.decode(row["prompt"] or "", type=Prompt)
                if prompt.kind != "unsent" and prompt.at >= (now - KEPT_FOR).timestamp():
                    found.append(Unanswered(row["business"], prompt.kind, prompt.at))
        return found
