"""What the business says unprompted: its words, and its row in the outbox."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from functools import partial
from itertools import pairwise
from typing import Any, Literal

from booking import Appointment, Option, Reply
from booking.appointments.business.quiet import Night
from booking.appointments.business.wording import Wording, zone_in
from booking.appointments.button_values import COMING, LEAVE, PASS, TAKE
from booking.appointments.schedule.request import details_of
from booking.appointments.schedule.stored import StoredCalendar
from booking.appointments.schedule.waiting import Waiting
from booking.db import inbox
from booking.db import outbox as sql
from booking.desk.outbox import enqueue

News = Literal["reminder", "booked", "moved", "reassigned", "edited", "cancelled", "displaced"]
_NEWS = {  # its kind in the outbox, and its message
    "reminder": ("reminder", "REMINDER"),
    "booked": ("booked", "DESK_BOOKED"),
    "moved": ("moved", "DESK_MOVED"),
    "reassigned": ("moved", "STAFF_CHANGED"),
    "edited": ("moved", "DESK_EDITED"),
    "cancelled": ("cancelled", "DESK_CANCELLED"),
    "displaced": ("displaced", "DISPLACED"),
}


class Notices:
    """Each is written in the caller's transaction, for a booking that has a customer id."""

    def __init__(self, calendar: StoredCalendar) -> None:
        self._run, self._business, self._now = calendar.run, calendar.business, calendar.now
        self._add = partial(enqueue, calendar.database, calendar.business.id, calendar.now)

    async def about(self, visit: Sequence[Appointment], news: News) -> None:
        """One message for the whole visit."""
        (kind, key), first = _NEWS[news], visit[0]
        wording = await self._wording(first.customer_id)
        options, until, proposal = answers_about(wording, first), None, None
        is_off = news in ("cancelled", "displaced")
        if is_off and await self._run(inbox.IS_BARRED, customer_id=first.customer_id):
            key, options = "DESK_CANCELLED", []  # they could not book again
        elif news == "cancelled":
            options = [Option(wording.label("book"), "book:start:")]
        elif news == "displaced":
            options = [Option(wording.label("new_time"), f"{TAKE}id{first.id}")]
            proposal = _slots_to_book_again(visit)
        else:
            until = first.starts_at if news == "reminder" else visit[-1].ends_at
        reply = Reply(wording.message(key, appointment=wording.visit(visit)), options)
        customer_id = str(first.customer_id)
        await self._add(customer_id, kind, reply, about=first, until=until, proposal=proposal)

    async def opening(self, entry: Waiting, at: time, held_until: datetime) -> int:
        wording, zone = await self._wording(entry.customer_id), self._business.zone
        wish, until = entry.wish, held_until.astimezone(zone)
        when = wording.when(wish.day, at) + wording.in_brackets(wish.name, wish.service, wish.staff)
        deadline = wording.clock(until.date(), until.time())
        text = wording.message("OPENING", when=when, until=deadline)
        start = self._business.instant(wish.day, at)
        options = [
            Option(wording.label("yes"), f"{TAKE}{start.timestamp():.0f}"),
            Option(wording.label("pass_offer"), f"{PASS}{entry.id}"),
            Option(wording.label("leave_list"), f"{LEAVE}:{entry.id}"),
        ]
        reply, last = Reply(text, options), start - timedelta(minutes=self._business.notice_minutes)
        slots = wish.proposal(at)
        return await self._add(entry.customer_id, "opening", reply, until=last, proposal=slots)

    async def called_off(self, entry: Waiting) -> None:
        wording, wish = await self._wording(entry.customer_id), entry.wish
        is_one_time = wish.earliest == wish.latest
        when = wording.when(wish.day, wish.earliest) if is_one_time else wording.day(wish.day)
        text = wording.message("CALLED_OFF", service=wish.service, when=when)
        reply = Reply(text, [Option(wording.label("book"), "book:start:")])
        await self._add(entry.customer_id, "called_off", reply)

    async def store_of(self, customer_id: str | None) -> dict[str, Any]:
        match await self._run(sql.STORE, customer_id=customer_id):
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


def _slots_to_book_again(visit: Sequence[Appointment]) -> dict[str, Any]:
    old = visit[0]
    is_one_person = all(not part.any_staff and part.staff == old.staff for part in visit)
    staff = old.staff if is_one_person else None
    slots = {**details_of(old), "service": old.service, "staff": staff, "name": old.name}
    if visit[1:]:
        slots["also"] = [_following(*pair) for pair in pairwise(visit)]
    return slots


def _following(before: Appointment, part: Appointment) -> dict[str, str | None]:
    """An entry of the slot `also`, where a name stands for another person."""
    if part.name == before.name and part.service != before.service:
        return {"service": part.service}
    return {"service": part.service, "name": part.name}
