"""The database itself refuses an overlap, whoever writes it."""

import asyncio
import sqlite3

import asyncpg
import pytest

from booking import Taken
from tests.storage.helpers import at, count, eventually
from tests.support import bot_on, sql

REFUSALS = sqlite3.IntegrityError, asyncpg.IntegrityConstraintViolationError


def insertion(starts, ends, **columns):
    """Times are "DD HH:MM" in January 2027, in UTC."""
    times = {"starts_at": f"2027-01-{starts}:00+00:00", "ends_at": f"2027-01-{ends}:00+00:00"}
    row = {"business": "barber"} | times | columns
    return f"INSERT INTO appointments ({', '.join(row)}) VALUES {tuple(row.values())}"


async def is_refused(url, statement, guard="booking_no_overlap"):
    try:
        await sql(url, statement)
    except REFUSALS as error:
        assert guard in str(error)
        return True
    return False


TEN = "05 10:00", "05 10:30"
# Two rows, and whether they clash. Each pair is tried in both orders.
PAIRS = [
    (insertion(*TEN), insertion(*TEN), True),
    (insertion(*TEN), insertion("05 10:29", "05 11:00"), True),
    (insertion(*TEN), insertion("05 10:10", "05 10:20"), True),
    (insertion(*TEN), insertion("05 10:30", "05 11:00"), False),
    (insertion(*TEN), insertion(*TEN, status="blocked"), True),
    (insertion(*TEN), insertion(*TEN, status="cancelled"), False),
    (insertion(*TEN), insertion(*TEN, business="other"), False),
    (insertion(*TEN, buffer_minutes=10), insertion("05 10:39", "05 11:00"), True),
    (insertion(*TEN, buffer_minutes=10), insertion("05 10:40", "05 11:00"), False),
    (insertion(*TEN, buffer_minutes=1440), insertion("06 10:29", "06 11:00"), True),
    (insertion(*TEN, buffer_minutes=1440), insertion("06 10:30", "06 11:00"), False),
    (insertion(*TEN, staff="Ana"), insertion(*TEN, staff="Ana"), True),
    (insertion(*TEN, staff="Ana"), insertion(*TEN, staff="Luis"), False),
    (insertion(*TEN, staff="Ana", staff_id="a"), insertion(*TEN, staff="Ana"), True),
    (insertion(*TEN, staff="Ana", staff_id="a"), insertion(*TEN, staff="Anna", staff_id="a"), True),
    (insertion(*TEN), insertion("05 06:01", "05 10:01"), True),  # the longest short row
    (insertion(*TEN), insertion("05 06:00", "05 10:01"), True),  # the shortest long one
    (insertion(*TEN), insertion("01 00:00", "30 00:00", status="blocked"), True),
    (insertion(*TEN), insertion("01 00:00", "05 10:00", status="blocked"), False),
    (insertion("01 00:00", "20 00:00"), insertion("19 00:00", "30 00:00"), True),
    (insertion(*TEN), insertion("05 00:00", "05 10:20", starts_at="2027-01-05T12:10+02:00"), True),
    (insertion(*TEN), insertion("05 00:00", "05 09:20", ends_at="2027-01-05T11:00+02:00"), False),
]


async def test_an_insert_is_refused_exactly_when_it_overlaps(url, bot):
    for one, other, clash in PAIRS:
        for first, second in (one, other), (other, one):
            await sql(url, first)
            assert await is_refused(url, second) == clash, (first, second)
            await sql(url, "DELETE FROM appointments")


async def test_an_update_is_refused_exactly_when_it_overlaps(url, bot):
    await sql(url, insertion(*TEN, staff="Ana", staff_id="a"))
    ana, clear = {"staff": "Ana", "name": "x"}, ("05 09:00", "05 10:00")
    for row, change, clash in [
        (insertion(*clear, **ana), "ends_at = '2027-01-05 10:01:00+00:00'", True),
        (insertion(*clear, **ana), "starts_at = '2027-01-05 09:30:00+00:00'", False),
        (insertion(*clear, **ana), "buffer_minutes = 1", True),
        (insertion("05 11:00", "05 12:00", **ana), "starts_at = '2027-01-05 10:29:00+00:00'", True),
        (insertion(*TEN, **ana, status="cancelled"), "status = 'booked'", True),
        (insertion(*TEN, **ana, business="other"), "business = 'barber'", True),
        (insertion(*TEN, staff="Luis", name="x"), "staff = 'Ana'", True),
        (insertion(*TEN, staff="Luis", name="x"), "staff_id = 'a'", True),
    ]:
        await sql(url, row)
        update = f"UPDATE appointments SET {change} WHERE name = 'x'"
        assert await is_refused(url, update) == clash, change
        await sql(url, "DELETE FROM appointments WHERE name = 'x'")


async def test_a_row_that_the_guard_could_not_see_is_refused(url, bot):
    assert await is_refused(url, insertion("05 10:30", "05 10:00"), "booking_span")
    assert await is_refused(url, insertion(*TEN, status="Booked"), "booking_status")
    for minutes in -1, 1441:
        assert await is_refused(url, insertion(*TEN, buffer_minutes=minutes), "booking_buffer")
    if url.startswith("sqlite"):
        assert await is_refused(url, insertion(*TEN, starts_at="Tuesday"), "booking_span")


async def test_time_blocked_by_plain_sql_is_not_offered(url, bot):
    await sql(url, insertion("01 00:00", "05 17:30", status="blocked"))
    assert await bot.desk.free_times(at(0).date()) == [at(17, 30).time()]


async def test_a_plain_sql_writer_that_commits_first_wins(postgres_url):
    """It takes no lock, and PostgreSQL hides its row until it commits: only the guard is left."""
    writer = await asyncpg.connect(postgres_url)
    waiting = "pg_stat_activity WHERE wait_event = 'transactionid' AND datname = current_database()"
    async with bot_on(postgres_url) as bot:
        async with writer.transaction():
            await writer.execute(insertion(*TEN))
            booking = asyncio.create_task(bot.desk.book(at(10), "Robin Hale"))
            await eventually(lambda: count(postgres_url, waiting))
        await writer.close()
        with pytest.raises(Taken):
            await booking
    assert await count(postgres_url, "appointments") == 1
