"""What the passing of time adds to the outbox: reminders, and the waiting list's offers."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from booking import Appointment
from booking.appointments.business.quiet import Night
from booking.appointments.desk.base import DeskBase
from booking.appointments.desk.notices import Notices
from booking.appointments.desk.offers import Offering
from booking.appointments.schedule.request import in_order
from booking.appointments.sql import reminders, waiting
from booking.db import outbox
from booking.db.link import Row

SETTLING = timedelta(hours=2)  # no reminder follows a booking or a move sooner than this
LEAST_NOTICE = timedelta(hours=2)  # a reminder with less has come too late
LAST_CALL = timedelta(hours=1)  # before the quiet, for those that would be too late after it
_LOOK_AGAIN = timedelta(hours=1)  # plain SQL, or an edit of the file, may bring one forward
_NEVER_AT_NIGHT = ("reminder", "opening")


class Reminders(DeskBase):
    _any_work = outbox.any_work(reminders.DUE)

    async def _before_claiming(self) -> None:
        if self._business.waiting_list:
            await Offering(self._calendar()).run()

    def _search(self, prefix: str, limit: int, peers: Sequence[str]) -> Row:
        search = super()._search(prefix, limit, peers)
        ahead, quiet = timedelta(hours=self._business.reminder_hours), self._business.quiet
        if ahead and quiet:  # an hour more, for the night on which the clocks go back
            ahead = max(ahead, LAST_CALL + quiet.length + LEAST_NOTICE + timedelta(hours=1))
        return search | {"until": search["now"] + ahead}

    async def _queue_due(self, search: Row) -> None:
        calendar, now, room = self._calendar(), search["now"], search["limit"]
        notices = Notices(calendar)
        while room > 0 and (candidates := await calendar.select(reminders.CANDIDATES, **search)):
            taken: set[int] = set()
            for one in candidates:
                if one.id in taken:  # with an earlier part of its visit
                    continue
                night = await notices.night_of(one.customer_id)
                if (due := self._reminder_time(one, night, now)) > now:
                    await self._run(reminders.PUT_OFF, id=one.id, due=min(due, now + _LOOK_AGAIN))
                    continue
                which = {"id": one.id, "customer_id": one.customer_id, "visit": one.visit}
                visit = await calendar.select(reminders.TAKE, now=now, **which)
                await notices.about(sorted(visit, key=in_order), "reminder")
                taken |= {part.id for part in visit}
                room -= 1

    def _reminder_time(self, booking: Appointment, night: Night | None, now: datetime) -> datetime:
        """The soonest that its reminder can be due. If that is not after `now`, it is."""
        start, ahead = booking.starts_at, timedelta(hours=self._business.reminder_hours)
        due, soonest = start - ahead, now
        if booking.revised_at:
            soonest = max(now, booking.revised_at + SETTLING)
            if booking.revised_at > due:  # it is fresh in their mind
                due = max(due, start - LEAST_NOTICE)
        if night and night.start <= now:
            return night.end
        if night and due < night.end and start - night.end < LEAST_NOTICE:
            due = min(due, night.start - LAST_CALL)
        return max(due, soonest).replace(microsecond=0)  # as SQLite would store it

    async def _retire(self, row: Row, now: datetime) -> bool:
        """One that is still unsent when the quiet begins is made anew in the morning."""
        if await super()._retire(row, now):
            return True
        if row["kind"] not in _NEVER_AT_NIGHT:
            return False
        night = await Notices(self._calendar()).night_of(row["customer_id"])
        if not night or now < night.start:
            return False
        await (self._drop(row) if night.end < row["expires_at"] else self._expire(row, now))
        return True

    async def _drop(self, row: Row) -> None:
        await super()._drop(row)
        if row["kind"] in _NEVER_AT_NIGHT:
            query = reminders.GIVE_BACK if row["kind"] == "reminder" else waiting.UNTELL
            await self._run(query, **row)
