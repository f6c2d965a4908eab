"""What the business says unprompted: its words, and its row in the outbox."""

from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta
from functools import partial
from itertools import pairwise
from typing import Any, Literal

from booking.appointments.business import Business
from booking.appointments.business.quiet import Night
from booking.appointments.business.wording import Wording, zone_in
from booking.appointments.button_values import COMING, LEAVE, PASS, TAKE
from booking.appointments.schedule.availability import instant
from booking.appointments.schedule.wishes import Waiting
from booking.db import outbox as sql
from booking.db.database import Database
from booking.db.models import Appointment
from booking.desk.outbox import enqueue
from booking.engine.replies import Option, Reply

News = Literal["booked", "moved", "reassigned", "edited", "cancelled", "displaced"]
_NEWS = {  # its kind in the outbox, and its message
    "booked": ("booked", "DESK_BOOKED"),
    "moved": ("moved", "DESK_MOVED"),
    "reassigned": ("moved", "STAFF_CHANGED"),
    "edited": ("moved", "DESK_EDITED"),
    "cancelled": ("cancelled", "DESK_CANCELLED"),
}


class Notices:
    """Each is written in the caller's transaction, for a booking that has a customer id."""

    def __init__(self, database: Database, business: Business, now: datetime) -> None:
        self._database, self._business, self._now = database, business, now
        self._add = partial(enqueue, database, business.id, now)

    async def reminder(self, visit: Sequence[Appointment]) -> None:
        first = visit[0]
        wording = await self._wording(first.customer_id)
        text = wording.message("REMINDER", appointment=wording.visit(visit))
        reply = Reply(text, answers_about(wording, first))
        await self._add(
            str(first.customer_id), "reminder", reply, about=first, until=first.starts_at
        )

    async def changed(self, visit: Sequence[Appointment], news: News) -> None:
        """One message about what the desk has done to a visit."""
        if news == "displaced":
            return await self._displaced(visit)
        (kind, key), first = _NEWS[news], visit[0]
        wording = await self._wording(first.customer_id)
        text = wording.message(key, appointment=wording.visit(visit))
        if news == "cancelled":
            options, until = [Option(wording.label("book"), "book:start:")], None
        else:
            options, until = answers_about(wording, first), visit[-1].ends_at
        await self._add(
            str(first.customer_id), kind, Reply(text, options), about=first, until=until
        )

    async def _displaced(self, visit: Sequence[Appointment]) -> None:
        old = visit[0]
        wording = await self._wording(old.customer_id)
        text = wording.message("DISPLACED", appointment=wording.visit(visit))
        reply = Reply(text, [Option(wording.label("new_time"), f"{TAKE}id{old.id}")])
        is_one_person = all(not part.any_staff and part.staff == old.staff for part in visit)
        staff = old.staff if is_one_person else None
        details = old.details if isinstance(old.details, dict) else {}
        slots = details | {"service": old.service, "staff": staff, "name": old.name}
        if visit[1:]:
            slots["also"] = [_following(*pair) for pair in pairwise(visit)]
        await self._add(str(old.customer_id), "displaced", reply, about=old, proposal=slots)

    async def opening(
        self, entry: Waiting, at: time, held_until: datetime, slots: Mapping[str, Any]
    ) -> int:
        wording, zone = await self._wording(entry.customer_id), self._business.zone
        wish, until = entry.wish, held_until.astimezone(zone)
        staff = wish.staff and wording.message("WITH_STAFF", staff=wish.staff)
        about = ", ".join(filter(None, [wish.name, " ".join(filter(None, [wish.service, staff]))]))
        text = wording.message(
            "OPENING",
            when=wording.when(wish.day, at) + (f" ({about})" if about else ""),
            until=wording.clock(until.date(), until.time()),
        )
        start = instant(wish.day, at, zone)
        options = [
            Option(wording.label("yes"), f"{TAKE}{start.timestamp():.0f}"),
            Option(wording.label("pass_offer"), f"{PASS}{entry.id}"),
            Option(wording.label("leave_list"), f"{LEAVE}:{entry.id}"),
        ]
        reply, last = Reply(text, options), start - timedelta(minutes=self._business.notice_minutes)
        return await self._add(entry.customer_id, "opening", reply, until=last, proposal=slots)

    async def called_off(self, entry: Waiting) -> None:
        wording, wish = await self._wording(entry.customer_id), entry.wish
        is_one_time = wish.earliest == wish.latest
        when = wording.when(wish.day, wish.earliest) if is_one_time else wording.day(wish.day)
        text = wording.message("CALLED_OFF", service=wish.service, when=when)
        reply = Reply(text, [Option(wording.label("book"), "book:start:")])
        await self._add(entry.customer_id, "called_off", reply)

    async def store_of(self, customer_id: str | None) -> dict[str, Any]:
        keys = {"business": self._business.id, "customer_id": customer_id}
        match await self._database.run(sql.STORE, **keys):
            case [{"store": dict(store)}]:
                return store
        return {}

    async def night_of(self, customer_id: str | None) -> Night | None:
        """The quiet hours where the customer is: those that have begun, or else the next."""
        if not self._business.quiet:
            return None
        zone = zone_in(await self.store_of(customer_id)) or self._business.zone
        return self._business.quiet.next_after(self._now, zone)

    async def _wording(self, customer_id: str | None) -> Wording:
        return Wording(self._business, self._now, zone=zone_in(await self.store_of(customer_id)))


def answers_about(wording: Wording, about: Appointment) -> list[Option]:
    """The first names the start too, so that it cannot confirm a time that it never showed."""
    return [
        Option(wording.label("coming"), f"{COMING}{about.id}:{about.starts_at.timestamp():.0f}"),
        Option(wording.label("move_this"), f"reschedule:start:id{about.id}"),
        Option(wording.label("cancel_this"), f"cancel:start:id{about.id}"),
    ]


def _following(before: Appointment, part: Appointment) -> dict[str, str | None]:
    """An entry of the slot `also`, where a name stands for another person."""
    if part.name == before.name and part.service != before.service:
        return {"service": part.service}
    return {"service": part.service, "name": part.name}
