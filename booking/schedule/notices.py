"""What the business says unprompted: its words, and its row in the outbox."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from booking.business import Business
from booking.business.wording import Wording
from booking.db import outbox as sql
from booking.db.database import Database
from booking.db.models import Appointment
from booking.replies import KEPT_FOR, IntentResult, Option, Reply, pack
from booking.text import to_json


class Notices:
    """Each is written in the caller's transaction."""

    def __init__(self, database: Database, business: Business, now: datetime) -> None:
        self._database, self._business, self._now = database, business, now

    async def message(self, customer_id: str, text: str) -> None:
        await self._add(customer_id, "message", Reply(text))

    async def reminder(self, visit: Sequence[Appointment]) -> None:
        first = visit[0]
        wording = await self._wording(customer_id := first.customer_id or "")
        text = wording.message("REMINDER", appointment="; ".join(map(wording.appointment, visit)))
        reply = Reply(text, _answers(wording, first))
        await self._add(customer_id, "reminder", reply, first, until=first.starts_at)

    async def _wording(self, customer_id: str) -> Wording:
        return Wording(self._business, self._now)

    async def _add(
        self,
        customer_id: str,
        kind: str,
        reply: Reply,
        about: Appointment | None = None,
        *,
        until: datetime | None = None,
        proposal: Mapping[str, Any] | None = None,
    ) -> None:
        await self._database.run(
            sql.ADD,
            business=self._business.id,
            customer_id=customer_id,
            kind=kind,
            reply=reply.text,
            outcome=pack(IntentResult(reply)),
            now=self._now,
            expires_at=until or self._now + KEPT_FOR,
            appointment_id=about and about.id,
            proposal=proposal and to_json(proposal),
        )


def _answers(wording: Wording, about: Appointment) -> list[Option]:
    """The first names the start too, so that it cannot confirm a time that it never showed."""
    return [
        Option(wording.label("yes"), f":coming:{about.id}:{about.starts_at.timestamp():.0f}"),
        Option(wording.label("reschedule"), f"reschedule:start:id{about.id}"),
        Option(wording.label("cancel"), f"cancel:start:id{about.id}"),
    ]
