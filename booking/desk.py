"""The front desk: the calendar and the records, under the same guarantees as the chat.

A datetime without a zone is the business's local time.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any, TypeVar

from booking import availability
from booking.availability import Need
from booking.business import Business, Service, Staff
from booking.calendar import Calendar, need_to_move
from booking.db import appointments, conversations
from booking.db.database import Database
from booking.db.leases import Leases
from booking.db.link import Query
from booking.db.models import Appointment, Conversation
from booking.errors import BookingError, Taken
from booking.records import conversation_from
from booking.replies import Exchange, unpack
from booking.text import checked_id, checked_json, storable, words
from booking.wording import Wording

if TYPE_CHECKING:
    from booking.flow import Flow

MESSAGE_ID_DAYS = 30
Named = TypeVar("Named", Service, Staff)


@dataclass(frozen=True)
class Change:
    cursor: int
    kind: str  # "booked", "moved", "cancelled" or "blocked"
    appointment: Appointment  # as it is now


@dataclass(frozen=True)
class Reminder:
    token: str
    customer_id: str
    text: str
    appointment: Appointment


class Desk:
    def __init__(
        self,
        database: Database,
        leases: Leases,
        business: Business,
        flows: Mapping[str, "Flow"],
        now: Callable[[], datetime],
    ) -> None:
        self._database, self._leases, self._business = database, leases, business
        self._flows, self._now = flows, now

    async def agenda(
        self, first: date, last: date | None = None, *, cancelled: bool = False
    ) -> list[Appointment]:
        """Bookings and blocks that touch these days, both included, in order."""
        if (last := last or first) < first:
            raise BookingError(f"The last day ({last}) is before the first ({first}).")
        start, end = (self._midnight(day, offset) for day, offset in ((first, 0), (last, 1)))
        return await self._calendar().between(start, end, cancelled)

    async def free_times(
        self, day: date, *, service: str | None = None, staff: str | None = None
    ) -> list[time]:
        """What the chat would offer."""
        return await self._calendar().free_times(self._need(service, staff), day)

    async def book(
        self,
        start: datetime,
        name: str,
        *,
        customer_id: str | None = None,
        service: str | None = None,
        staff: str | None = None,
        details: Mapping[str, Any] | None = None,
        force: bool = False,
    ) -> Appointment:
        """Needs no notice and no grid. `force` also allows the past and closed hours."""
        need, calendar = self._need(service, staff), self._calendar()
        if self._business.services and not need.service:
            names = ", ".join(each.name for each in self._business.services)
            raise BookingError(f"Say which service: {names}.")
        if not name.strip():
            raise BookingError("A booking needs a name.")
        about = {
            "customer_id": None if customer_id is None else checked_id(customer_id, "customer_id"),
            "name": storable(name.strip()),
            "details": checked_json(dict(details or {}), "details"),
        }
        async with calendar.locked():
            people = await calendar.who_can_take(need, start := self._instant(start), force)
            return await calendar.book(need, start, people[0], **about)

    async def move(
        self, appointment_id: int, start: datetime, *, staff: str | None = None, force: bool = False
    ) -> Appointment:
        calendar = self._calendar()
        async with calendar.locked():
            old = await self._existing(calendar, appointment_id, "booked")
            need = need_to_move(self._business, old, _find("staff", staff, self._business.staff))
            people = await calendar.who_can_take(need, start := self._instant(start), force)
            return await calendar.move(old, need, start, people)

    async def block(
        self, start: datetime, end: datetime, *, staff: str | None = None, reason: str | None = None
    ) -> Appointment:
        """Keep time free of bookings, for one person or for everyone."""
        start, end, calendar = self._instant(start), self._instant(end), self._calendar()
        if end <= start:
            raise BookingError("A block must end after it starts.")
        person = _find("staff", staff, self._business.staff)
        async with calendar.locked():
            if not await calendar.who_is_clear([person], start, end, None):
                raise Taken("That overlaps a booking or a block. Move or cancel it first.")
            return await calendar.block(start, end, person, reason and storable(reason))

    async def cancel(self, appointment_id: int) -> Appointment:
        """Cancel a booking, or lift a block."""
        calendar = self._calendar()
        async with calendar.locked():
            old = await self._existing(calendar, appointment_id, "booked", "blocked")
            return await calendar.cancel(old)

    async def changes(self, after: int = 0, *, limit: int = 500) -> list[Change]:
        """Everything since a cursor, in commit order. Pass the last one's cursor next time."""
        rows = await self._run(appointments.CHANGES, after=after, limit=limit)
        return [Change(row.pop("number"), row.pop("kind"), Appointment(**row)) for row in rows]

    async def claim_reminders(
        self, *, limit: int = 100, retry_after: timedelta = timedelta(minutes=10)
    ) -> list[Reminder]:
        """Those that are due. Each is this caller's alone until `retry_after` has passed."""
        now, claim = self._now(), secrets.token_hex(8)
        until = now + timedelta(hours=self._business.reminder_hours)
        due = await self._calendar().select(
            appointments.CLAIM_REMINDERS,
            now=now,
            until=until,
            again=now + retry_after,
            claim=claim,
            limit=limit,
        )
        wording = Wording(self._business, now)
        return [
            Reminder(
                token=f"{each.id}-{claim}",
                customer_id=each.customer_id or "",
                text=wording.message("REMINDER", appointment=wording.appointment(each)),
                appointment=each,
            )
            for each in sorted(due, key=lambda each: each.starts_at)
        ]

    async def acknowledge(self, token: str) -> bool:
        """Mark a reminder as sent. False if it has been moved, or claimed again, meanwhile."""
        number, _, claim = token.partition("-")
        if not number.isdecimal() or len(number) > 18:
            raise BookingError("That is not a reminder's token.")
        return bool(await self._run(appointments.ACKNOWLEDGE_REMINDER, id=int(number), claim=claim))

    async def conversations(self) -> list[Conversation]:
        """Those with a draft or with a person, the most recent first."""
        rows = await self._run(conversations.OPEN, now=self._now())
        return [self._conversation(row) for row in rows]

    async def conversation(self, customer_id: str) -> Conversation | None:
        rows = await self._run(
            conversations.ONE, customer_id=checked_id(customer_id, "customer_id")
        )
        return self._conversation(rows[0]) if rows else None

    def step_of(self, conversation: Conversation) -> str | None:
        flow = self._flows.get(conversation.intent or "")
        return flow.next_step(conversation.slots_filled) if flow else None

    async def appointments_of(self, customer_id: str) -> list[Appointment]:
        """The customer's upcoming bookings."""
        return await self._calendar().upcoming(checked_id(customer_id, "customer_id"))

    async def transcript(self, customer_id: str, limit: int = 50) -> list[Exchange]:
        """The latest messages, oldest first."""
        checked_id(customer_id, "customer_id")
        rows = await self._run(conversations.TRANSCRIPT, customer_id=customer_id, limit=limit)
        return [
            Exchange(
                r["message_id"],
                r["text"],
                unpack(r["reply"], r["outcome"])[0].reply,
                r["created_at"],
            )
            for r in reversed(rows)
        ]

    async def release(self, customer_id: str) -> bool:
        """End a hand-off. False if there was none."""
        async with self._leases.hold(checked_id(customer_id, "customer_id"), "", self._now(), ""):
            return bool(
                await self._run(conversations.RELEASE, customer_id=customer_id, now=self._now())
            )

    async def forget(self, customer_id: str) -> bool:
        """Erase a person. Their upcoming bookings are cancelled, and all become anonymous."""
        calendar, theirs = self._calendar(), {"customer_id": checked_id(customer_id, "customer_id")}
        async with self._leases.hold(customer_id, "", self._now(), ""), calendar.locked():
            for appointment in await calendar.upcoming(customer_id):
                await calendar.cancel(appointment)
            erased = await self._run(appointments.ANONYMISE, **theirs)
            erased += await self._run(conversations.FORGET_MESSAGES, **theirs)
            await self._run(conversations.FORGET_CONVERSATION, **theirs)
        return bool(erased)

    async def prune(self, days: int = MESSAGE_ID_DAYS) -> dict[str, int]:
        """Remove expired drafts, and messages older than `days`. Their ids stay for 30 days."""
        if not 0 <= days <= 36_500:
            raise BookingError("days must be between 0 and 36500.")
        now = self._now()
        ids_before = now - timedelta(max(days, MESSAGE_ID_DAYS))
        messages = await self._in_batches(conversations.DELETE_MESSAGES, before=ids_before)
        messages += await self._in_batches(
            conversations.BLANK_MESSAGES, before=now - timedelta(days)
        )
        expired = now - timedelta(hours=self._business.draft_hours)
        drafts = await self._in_batches(
            conversations.DROP_DRAFTS, before=expired, memo={"expired": True}
        )
        return {"messages": messages, "drafts": drafts}

    async def _in_batches(self, query: Query, **values: Any) -> int:
        total = 0
        while rows := await self._run(query, **values):
            total += sum(row["pruned"] for row in rows)
        return total

    async def _run(self, query: Query, **values: Any) -> list[dict[str, Any]]:
        return await self._database.run(query, business=self._business.id, **values)

    async def _existing(self, calendar: Calendar, number: int, *statuses: str) -> Appointment:
        found = await calendar.select(appointments.ONE, id=number) if 0 < number < 2**63 else []
        if not found:
            raise BookingError(f"There is no appointment {number}. `booking agenda` lists them.")
        if found[0].status not in statuses:
            raise BookingError(f"Appointment {number} is {found[0].status}.")
        return found[0]

    def _calendar(self) -> Calendar:
        return Calendar(self._database, self._business, self._now())

    def _conversation(self, row: dict[str, Any]) -> Conversation:
        return conversation_from(row, self._now(), row["customer_id"], row["business"])

    def _need(self, service: str | None, staff: str | None) -> Need:
        business = self._business
        only = business.services[0] if len(business.services) == 1 else None
        wanted = _find("service", service, business.services) or only
        need = Need(business, wanted, _find("staff", staff, business.staff))
        if not any(need.ways()):
            raise BookingError(f"{staff} does not do {service or 'any service'}.")
        return need

    def _midnight(self, day: date, offset: int) -> datetime:
        day = min(max(day, date(1900, 1, 1)), date(9000, 1, 1)) + timedelta(offset)
        return availability.instant(day, time(), self._business.zone)

    def _instant(self, moment: datetime) -> datetime:
        zone = self._business.zone
        if not 1900 < moment.year < 9000:
            raise BookingError(f"The year {moment.year} is out of range.")
        if moment.tzinfo is None and not availability.exists(moment.date(), moment.time(), zone):
            raise BookingError(f"{moment:%F %R} does not exist in {zone}: the clocks change.")
        aware = moment if moment.tzinfo else moment.replace(tzinfo=zone)
        return aware.astimezone(UTC).replace(microsecond=0)


def _find(what: str, name: str | None, among: Sequence[Named]) -> Named | None:
    """By name, alias or id, or by a part of the name that only one of them has."""
    if name is None:
        return None
    said, found = words(name), []
    for each in among:
        if name == getattr(each, "id", None) or said in map(words, [each.name, *each.aliases]):
            return each
        if said and set(said) <= set(words(each.name)):
            found.append(each)
    if len(found) != 1:
        names = ", ".join(each.name for each in among) or "(the business file lists none)"
        raise BookingError(f"{name!r} does not name one {what}. Use one of: {names}.")
    return found[0]
