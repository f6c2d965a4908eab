"""Our own calendar, as one turn sees it: the stored one, searched for what the draft needs."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from datetime import date, datetime, time

from msgspec.structs import replace

from booking import Appointment
from booking.appointments import draft
from booking.appointments.calendar import Calendar
from booking.appointments.context import IntentContext
from booking.appointments.draft import Progress
from booking.appointments.schedule import availability
from booking.appointments.schedule.availability import Obstacle
from booking.appointments.schedule.openings import IsRuledOut
from booking.appointments.schedule.request import Request, end_of_buffer
from booking.appointments.schedule.search import Searches
from booking.appointments.schedule.stored import StoredCalendar
from booking.appointments.visit import visit_with
from booking.reading.result import Window


class OwnCalendar(Calendar):
    is_ours = True
    stored: StoredCalendar

    def __init__(self, ctx: IntentContext, searches: Searches, now: datetime) -> None:
        self._ctx, self._customer_id = ctx, ctx.conversation.customer_id
        self.stored = stored = StoredCalendar(ctx.database, ctx.business, now, searches)
        stored.asker = self._customer_id
        self.today, self.last_day, self.earliest = stored.today, stored.last_day, stored.earliest

    async def free(self, day: date) -> list[time]:
        return await self.stored.free_times(await draft.request(self._ctx), day)

    async def book(self, start: datetime) -> list[Appointment]:
        ctx, day, at = self._ctx, start.date(), start.time()
        return await self.stored.book_visit(
            await draft.request(ctx),
            day,
            at,
            names=draft.people(ctx),
            customer_id=self._customer_id,
            details=draft.details(ctx),
            joining=await self._joined(day, at),
        )

    async def upcoming(self) -> list[Appointment]:
        own, known = await self.stored.upcoming(self._customer_id), self._ctx.only_about
        return own if known is None else [each for each in own if each.id in known]

    async def move(self, parts: Sequence[Appointment], start: datetime) -> list[Appointment]:
        request = await draft.request(self._ctx)
        return await self.stored.move_visit(parts, request, start.date(), start.time())

    async def cancel(self, appointment: Appointment) -> Appointment:
        return await self.stored.cancel(appointment)

    async def is_free(self, day: date | None, at: time | None = None) -> bool:
        if day:
            return await self.stored.is_free(await self._request_at(day, at), day, at)
        return at is None or not await self.obstacle(None, at)

    async def free_days(
        self, first: date, last: date, count: int, between: Window | None, skip: IsRuledOut | None
    ) -> list[date]:
        request = await draft.request(self._ctx)
        return await self.stored.free_days(request, first, last, count, between, skip)

    async def obstacle(self, day: date | None, at: time) -> Obstacle | None:
        return availability.obstacle(await self._request_at(day, at), day, at)

    def locked(self) -> AbstractAsyncContextManager[None]:
        return self.stored.locked()

    async def _request_at(self, day: date | None, at: time | None) -> Request:
        request = await draft.request(self._ctx)
        is_joined = day and at is not None and await self._joined(day, at)
        return replace(request, off_grid=True) if is_joined else request

    async def _joined(self, day: date, at: time) -> Appointment | None:
        """The appointment whose visit a booking at this time becomes part of."""
        ctx = self._ctx
        beside = ctx.notes(Progress).beside
        if not beside or not (visit := visit_with(await self.upcoming(), beside)):
            return None
        starts = adjoining(visit, await draft.request(ctx))
        return visit[-1] if ctx.business.instant(day, at) in starts else None


def adjoining(visit: Sequence[Appointment], request: Request) -> tuple[datetime, datetime]:
    """The starts that put a booking straight after that visit, and straight before it."""
    return max(map(end_of_buffer, visit)), visit[0].starts_at - request.length()
