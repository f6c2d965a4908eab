"""Edits of the business file under live bookings. A bot compares the two as it opens."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from booking import BookingError, TryAgain
from booking.appointments.business import Business
from booking.appointments.edits.outline import Outline
from booking.appointments.edits.review import Review
from booking.appointments.schedule.stored import StoredCalendar
from booking.appointments.schedule.stranding import stranding
from booking.appointments.sql import edits as sql
from booking.db.database import Database
from booking.db.link import Row
from booking.db.migrate import ensure_schema
from booking.text import to_json

ANSWERS = {
    "keep-clock-times": "the time zone is new, and a booking at 16:00 stays at 16:00",
    "keep-instants": "the time zone is new, and each booking stays at the same moment",
    "removed": "the services and people that have left the file were not renamed",
    "new-business": "the new id is another business or branch, with a calendar of its own",
}
_MOST_UNREVIEWED = 200  # changes that an opening reads again, sooner than take the lock


async def check_against_stored(
    database: Database, business: Business, now: datetime, answers: Collection[str] = ()
) -> None:
    """Carry the bookings over to this file, or raise a `BookingError` that says what to do."""
    calendar = StoredCalendar(database, business, now)
    recorded = await calendar.run(sql.RECORDED)
    is_unedited = recorded and recorded[0]["outline"] == to_json(Outline.of(business))
    if is_unedited and await _is_reviewed(calendar, recorded[0]):
        return
    try:
        async with calendar.locked():
            await Review(calendar, answers).run()
    except TryAgain:
        if not is_unedited:  # else the next opening can catch up, and a read-only file still opens
            raise


async def accept_edit(
    url: str, business: Business, *answers: str, schema: str | None = None
) -> None:
    """What `booking accept` does. Each answer is one of its flags, without the leading dashes."""
    if set(answers) - ANSWERS.keys() or {"keep-clock-times", "keep-instants"} <= set(answers):
        raise BookingError(f"Give any of {', '.join(ANSWERS)}, but only one of the first two.")
    async with migrated(url, schema) as database:
        await check_against_stored(database, business, datetime.now(UTC), answers)


@asynccontextmanager
async def migrated(url: str, schema: str | None) -> AsyncIterator[Database]:
    """A database with its tables up to date, opened for no business."""
    database = Database(url, schema)
    try:
        await ensure_schema(database, migrate=True)
        yield database
    finally:
        await database.close()


async def _is_reviewed(calendar: StoredCalendar, record: Row) -> bool:
    reviewed, last = record["reviewed_change"], record["last_change"]
    if not 0 < last - reviewed <= _MOST_UNREVIEWED:
        return bool(last == reviewed)
    # A worker that still has the file from before an edit may have booked since.
    changed = await calendar.select(sql.CHANGED_SINCE, after=reviewed)
    rows = [row for row in changed if row.starts_at and row.starts_at > calendar.now]
    depends_on_others = any(row.capacity or row.needs for row in rows)
    reasons = stranding(calendar.business, [row for row in rows if row.status != "cancelled"])
    return not depends_on_others and not reasons
