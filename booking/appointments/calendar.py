"""All that the steps ask of a calendar, for one turn. Ours and a host's diary both answer it."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import date, datetime, time
from typing import Protocol

from booking import Appointment
from booking.appointments.schedule.availability import Obstacle
from booking.appointments.schedule.openings import IsRuledOut
from booking.appointments.schedule.stored import StoredCalendar
from booking.reading.result import Window


class Calendar(Protocol):
    """Days and times are the business's. What is free depends on the open draft's slots."""

    today: date
    last_day: date
    earliest: datetime
    is_ours: bool = False  # so it has opening hours, visits, reminders and a waiting list
    stored: StoredCalendar | None = None  # where ours keeps them

    async def free(self, day: date) -> list[time]:
        """The times at which the draft could begin, in order."""

    async def book(self, start: datetime) -> list[Appointment]:
        """One appointment for each part of the draft. Raises `Taken`."""

    async def upcoming(self) -> list[Appointment]:
        """The customer's own, in order."""

    async def move(self, parts: Sequence[Appointment], start: datetime) -> list[Appointment]:
        """Raises `Taken`."""

    async def cancel(self, appointment: Appointment) -> Appointment: ...

    async def is_free(self, day: date | None, at: time | None = None) -> bool:
        """With no time, whether the day has any. With no day, whether any day could have it."""

    async def free_days(
        self, first: date, last: date, count: int, between: Window | None, skip: IsRuledOut | None
    ) -> list[date]:
        """The first days with a free start `between` two times."""

    async def obstacle(self, day: date | None, at: time) -> Obstacle | None:
        """Why the hours rule out this start, whatever is booked. It settles "am" and "pm" too."""

    def can(self, kind: str) -> bool:
        """Whether it serves this built-in flow."""
        return True

    def is_ready(self) -> bool:
        """False while what is free depends on a slot that is yet to be filled."""
        return True

    def locked(self) -> AbstractAsyncContextManager[None]:
        """What is read in this block stays true until the turn commits, where that can be had."""
        return nullcontext()
