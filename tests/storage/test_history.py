"""A long history: pruning it in batches, reading its end, and bringing it to revision 0002."""

import pytest

from booking.db import conversations
from booking.db.database import VERSION_TABLE
from tests.storage.helpers import at, count
from tests.storage.test_migrations import alembic
from tests.storage.test_overlaps import TEN, insertion, is_refused
from tests.support import bot_on, sql

ROWS = 4 * conversations.BATCH + 200


def numbered(rows):
    each = f"WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {ROWS})"
    return f"{each} INSERT INTO {rows} FROM s"


def moment(url, day):
    return f"'{day} 00:00:00'" if url.startswith("sqlite") else f"timestamptz '{day}'"


def messages(url, customer, business="'barber'"):
    """A third each are months, days and hours old."""
    old, recent, new = (moment(url, day) for day in ("2026-06-01", "2026-12-15", "2026-12-28"))
    return numbered(f"""
        booking_messages (customer_id, business, message_id, text, reply, turn, created_at)
        SELECT {customer}, {business}, 'm' || n, 'text ' || n, 'reply', n,
          CASE n % 3 WHEN 0 THEN {old} WHEN 1 THEN {recent} ELSE {new} END""")


@pytest.mark.parametrize("customer", ["'one'", "'c' || (n % 7)", "'c' || n"])
async def test_prune_reaches_every_batch_and_no_other_business(url, bot, customer):
    for business in "'barber'", "'other'":
        await sql(url, messages(url, customer, business))
        drafts = f"""conversations (customer_id, business, intent, updated_at)
            SELECT 'c' || n, {business}, 'book', {moment(url, "2026-06-01")}"""
        await sql(url, numbered(drafts))
    assert await bot.desk.prune(7) == {"messages": ROWS // 3 * 2, "drafts": ROWS}
    assert await bot.desk.prune(7) == {"messages": 0, "drafts": 0}
    left = "SELECT business, count(*), count(text) FROM booking_messages GROUP BY 1 ORDER BY 1"
    assert await sql(url, left) == [("barber", ROWS // 3 * 2, ROWS // 3), ("other", ROWS, ROWS)]
    assert await count(url, "conversations WHERE intent IS NOT NULL") == ROWS


async def test_a_transcript_is_the_end_of_the_history(url, bot):
    await sql(url, messages(url, "'one'"))
    await sql(url, "ANALYZE")
    latest = await bot.desk.transcript("one", 100)
    assert [each.text for each in latest] == [f"text {n}" for n in range(ROWS - 99, ROWS + 1)]


async def test_the_second_revision_keeps_rows_and_guards_in_both_directions(url, no_tables):
    alembic(url, "upgrade", "0001")
    await sql(url, insertion(*TEN, name="Robin"))
    async with bot_on(url) as bot:
        assert await is_refused(url, insertion(*TEN))
        [kept] = await bot.desk.agenda(at(0).date())
        assert (kept.name, kept.revision, kept.revised_at) == ("Robin", 0, None)
    alembic(url, "downgrade", "0001")
    assert await sql(url, f"SELECT * FROM {VERSION_TABLE}") == [("0001",)]
    assert await is_refused(url, insertion(*TEN))
