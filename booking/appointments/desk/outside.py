"""Outside busy time: what other calendars say. It stops new bookings, and may overlap old ones."""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from booking import Appointment, BookingError
from booking.appointments.business import Staff
from booking.appointments.desk.base import DeskBase, find
from booking.appointments.sql import outside as sql
from booking.text import checked_id, to_json

MAX_PERIODS = 50_000
_KEPT_BACK = timedelta(days=31)
_KEPT_AHEAD = timedelta(days=3700)  # past the longest horizon
_CLASHES_A_READ = timedelta(days=14)

Period = tuple[datetime, datetime] | tuple[datetime, datetime, str | None]


@dataclass(frozen=True)
class BusyTime:
    starts_at: datetime
    ends_at: datetime
    staff: str | None  # None for everyone
    source: str


class _Span(NamedTuple):
    staff: str  # empty for everyone
    staff_id: str | None
    start: int
    end: int


class Outside(DeskBase):
    async def set_busy(self, source: str, periods: Iterable[Period]) -> None:
        """Replace all that `source` said before. A period without a person is everyone's."""
        checked_id(source, "source")
        given = list(islice(periods, MAX_PERIODS + 1))
        _refuse_too_many(len(given))
        pieces = await asyncio.to_thread(_pieces, self._spans(given, self._now()))
        async with self._calendar().locked():
            await self._run(sql.CLEAR, source=source)
            await self._run(sql.ADD, source=source, rows=to_json(pieces))

    async def busy_times(self, first: date, last: date | None = None) -> list[BusyTime]:
        """Outside busy time on these days, both included, cut to them and in order."""
        start, end = (int(moment.timestamp()) for moment in self._days(first, last))
        by_source: dict[str, list[_Span]] = {}
        for row in await self._run(sql.BETWEEN, first_second=start, end_second=end):
            within = max(row["start_s"], start), min(row["end_s"], end)
            for holder in self._searches.roster.outside_holders(row["staff"], row["staff_id"]):
                by_source.setdefault(row["source"], []).append(_Span(holder or "", None, *within))
        found = [
            BusyTime(_moment(span.start), _moment(span.end), span.staff or None, source)
            for source, spans in sorted(by_source.items())
            for span in _joined(spans)
        ]
        return sorted(found, key=attrgetter("starts_at"))

    async def busy_sources(self) -> list[str]:
        """The sources that have busy time stored."""
        return sorted(row["source"] for row in await self._run(sql.SOURCES))

    async def trust(self, source: str, until: datetime | None, *, staff: str | None = None) -> None:
        """For `sync`. Past `until`, the chat offers no time with `staff`, or else with anyone."""
        person = find("staff", staff, self._business.staff)
        who = {"staff": person and person.name, "staff_id": person and person.id}
        query, until = (sql.TRUST, self._instant(until)) if until else (sql.FORGET_TRUST, None)
        await self._run(query, source=checked_id(source, "source"), expires_at=until, **who)

    async def trusted_sources(self) -> dict[str, datetime]:
        return {row["source"]: row["expires_at"] for row in await self._run(sql.TRUSTED)}

    async def clashes(self, first: date, last: date | None = None) -> list[Appointment]:
        """The bookings that start on these days and overlap outside busy time, in order."""
        start, end = self._days(first, last)
        calendar, found = self._calendar(), []
        start, end = max(start, calendar.now - _KEPT_BACK), min(end, calendar.now + _KEPT_AHEAD)
        while start < end:
            read_to = min(start + _CLASHES_A_READ, end)
            found += await calendar.select(sql.CLASHES, start=start, end=read_to)
            start = read_to
        return found

    def _spans(self, periods: Iterable[Period], now: datetime) -> Iterator[_Span]:
        earliest, latest = now - _KEPT_BACK, now + _KEPT_AHEAD
        people: dict[str | None, Staff | None] = {}
        for count, period in enumerate(periods, 1):
            start, end, name = _parts(period)
            if name not in people:
                people[name] = find("staff", name, self._business.staff)
            start, end = self._instant(start), self._instant(end)
            if end < start:
                raise BookingError(f"Busy period {count} ends before it starts.")
            start, end = max(start, earliest), min(end, latest)
            if start < end:
                who = (person.name, person.id) if (person := people[name]) else ("", None)
                yield _Span(*who, int(start.timestamp()), int(end.timestamp()))


def _parts(period: object) -> tuple[datetime, datetime, str | None]:
    match period:
        case (datetime() as start, datetime() as end):
            return start, end, None
        case (datetime() as start, datetime() as end, str() | None as name):
            return start, end, name
    raise BookingError("A busy period is (start, end) or (start, end, staff), with datetimes.")


def _refuse_too_many(count: int) -> None:
    if count > MAX_PERIODS:
        raise BookingError(
            f"A source may have {MAX_PERIODS:,} busy periods, each day of a long one counted."
        )


def _joined(spans: Iterable[_Span]) -> list[_Span]:
    """Those of one person that touch or overlap become one."""
    joined: list[_Span] = []
    for span in sorted(spans):
        if joined and joined[-1].staff == span.staff and span.start <= joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def _pieces(spans: Iterable[_Span]) -> list[_Span]:
    """As they are stored: joined, and then cut at each UTC midnight."""
    day, pieces = sql.PIECE_SECONDS, []
    for staff, staff_id, start, end in _joined(spans):
        for midnight in range(start - start % day, end, day):
            pieces.append(_Span(staff, staff_id, max(start, midnight), min(end, midnight + day)))
        _refuse_too_many(len(pieces))
    return pieces


def _moment(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
