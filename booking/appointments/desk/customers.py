"""One customer's bookings, here and at businesses that share the database; barring and erasing."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from booking import Appointment, BookingError
from booking.appointments.desk.base import DeskBase
from booking.appointments.schedule.request import in_order
from booking.appointments.sql import appointments, waiting
from booking.db import outbox
from booking.db.link import Query
from booking.desk.records import MESSAGE_ID_DAYS
from booking.engine.replies import KEPT_FOR, Prompt
from booking.text import checked_id


@dataclass(frozen=True)
class Unanswered:
    business: str
    kind: str  # as in the outbox
    at: float  # when it was claimed, in seconds since the epoch


class Customers(DeskBase):
    async def appointments_of(self, customer_id: str) -> list[Appointment]:
        """The customer's upcoming bookings."""
        return await self._calendar().upcoming(checked_id(customer_id, "customer_id"))

    async def appointments_at(
        self, businesses: Iterable[str], customer_id: str
    ) -> list[Appointment]:
        """The customer's upcoming bookings at these businesses, soonest first, in one query."""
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

    async def bar(self, customer_id: str, *, cancel: bool = False, notify: bool = True) -> None:
        """They also leave the waiting list. `cancel` cancels their upcoming bookings."""
        await super().bar(customer_id)
        calendar = self._calendar()
        # The lease waits for a turn that began before the bar, and that may yet book.
        async with self._between_turns(customer_id), calendar.locked():
            await self._run(waiting.FORGET, customer_id=customer_id)
            theirs = await calendar.upcoming(customer_id) if cancel else []
            cancelled = [await calendar.cancel(each) for each in theirs]
            if notify:
                await self._tell(cancelled, "cancelled")

    async def prune(self, days: int = MESSAGE_ID_DAYS) -> dict[str, int]:
        pruned = await super().prune(days)
        await self._run(waiting.PRUNE)
        return pruned

    async def forget_booking(self, appointment_id: int) -> bool:
        """Erase a booking that has no customer id, with the rest of its visit, as `forget` would.

        False if there is no such booking.
        """
        self._refuse_to_erase_in_a_transaction()
        if not (found := await self.appointment(appointment_id)):
            return False
        if found.customer_id:
            raise BookingError(
                f"Booking {found.id} belongs to the customer {found.customer_id!r}, whose "
                "messages hold the same details. Forget that customer instead."
            )
        await self._anonymise(appointments.ANONYMISE_VISIT, id=found.id, visit=found.visit)
        await self._database.scrub(has_erased=True)
        return True

    async def _erase(self, customer_id: str) -> None:
        await self._anonymise(appointments.ANONYMISE, customer_id=customer_id)
        await super()._erase(customer_id)

    async def _anonymise(self, query: Query, **which: Any) -> None:
        """Those that are still to come are cancelled."""
        calendar = self._calendar()
        async with calendar.locked():
            found = await calendar.select(query, **which)
            for each in sorted(found, key=in_order):
                await self._run(appointments.FORGET_TASKS, id=each.id)
                if each.status == "booked" and each.starts_at > calendar.now:
                    await calendar.cancel(each)
