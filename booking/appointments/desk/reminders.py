"""What the passing of time adds to the outbox: reminders, and the waiting list's offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from operator import attrgetter

from booking.appointments.desk.base import DeskBase
from booking.appointments.schedule.waiting import Review
from booking.appointments.sql import reminders, waiting
from booking.db import outbox
from booking.db.link import Row
from booking.db.models import Appointment
from booking.desk.outbox import RETRY_AFTER

SETTLING = timedelta(hours=2)  # no reminder follows a booking or a move sooner than this
_start = attrgetter("starts_at")


@dataclass(frozen=True)
class Reminder:
    token: str
    customer_id: str
    text: str
    appointment: Appointment


class Reminders(DeskBase):
    _any_work = outbox.any_work(reminders.DUE, waiting.TO_REVIEW)

    async def claim_reminders(
        self, *, prefix: str = "", limit: int = 100, retry_after: timedelta = RETRY_AFTER
    ) -> list[Reminder]:
        """Every reminder that is due, whatever else waits, and however new its booking is."""
        search = self._search(prefix, limit, ()) | {"quiet": 0}
        return [
            Reminder(each.token, each.customer_id, each.reply.text, each.appointment)
            for each in await self._claim(outbox.REMINDERS, search, retry_after)
            if each.appointment
        ]

    def _search(self, prefix: str, limit: int, peers: Sequence[str]) -> Row:
        search = super()._search(prefix, limit, peers)
        now, ahead = search["now"], timedelta(hours=self._business.reminder_hours)
        return search | {
            "until": now + ahead,
            "ahead": ahead.total_seconds(),
            "quiet": int(SETTLING.total_seconds()),
            "settled": now - SETTLING,
            "near": now + SETTLING,
        }

    async def _queue_due(self, search: Row) -> None:
        calendar = self._calendar()
        await Review(self._database, calendar, self._notices()).run_if_due()
        due = sorted(await calendar.select(reminders.TAKE, **search), key=_start)
        for one in {each.visit or each.id: each for each in due}.values():
            which = {"customer_id": one.customer_id, "visit": one.visit, "now": calendar.now}
            visit = await calendar.select(reminders.TAKE_VISIT, **which) if one.visit else []
            await self._notices().reminder(sorted(visit, key=_start) or [one])

    async def _drop(self, row: Row) -> None:
        await super()._drop(row)
        if row["kind"] == "reminder":
            await self._database.run(reminders.GIVE_BACK, **row)
