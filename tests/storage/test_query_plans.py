"""What a turn costs does not grow with what is stored."""

from datetime import timedelta
from urllib.parse import urlsplit

import pytest

from booking.appointments.sql import appointments
from booking.db import leases
from booking.db.link import Link
from tests.storage.helpers import at, count, eventually, up_to_the_summary
from tests.support import bot_on, sql, tell

ROWS = 4000


async def fill(url, size=ROWS):
    """Half in the past and half in the future, at night so that the days stay free."""
    is_sqlite = url.startswith("sqlite")
    moment = (
        "datetime('2021-07-01 {}', n || ' days')"
        if is_sqlite
        else "timestamptz '2021-07-01 {}+00' + n * interval '24 hours'"
    ).format
    each = f"WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {size})"
    for rows in (
        f"""appointments (business, customer_id, starts_at, ends_at)
            SELECT 'barber', 'c' || n, {moment("02:00")}, {moment("02:30")}""",
        "conversations (business, customer_id) SELECT 'barber', 'c' || n",
        f"""booking_messages (business, customer_id, message_id, created_at, turn)
            SELECT 'barber', 'c' || n, 'm', {moment("02:00")}, 1""",
        f"""booking_messages (business, customer_id, message_id, text, created_at, turn)
            SELECT 'barber', 'regular', 'm' || n, 'hello', {moment("02:00")}, n""",
        """booking_changes (business, number, kind, appointment_id)
            SELECT 'barber', n + 1000, 'booked', n""",
        """booking_busy_times (business, source, staff, start_s, end_s)
            SELECT 'barber', 's' || n, '', 1625108400 + n * 86400, 1625109000 + n * 86400""",
    ):
        await sql(url, f"{each} INSERT INTO {rows} FROM s")


async def use_everything(bot):
    await up_to_the_summary(bot)
    for _ in range(2):
        await bot.handle("a", "yes", message_id="twice")
    await bot.desk.transcript("a")
    await bot.desk.transcript("regular", 10)
    await tell(bot, "a", "move my appointment to 6 January at 11am", "yes")
    assert (await tell(bot, "a", "cancel my appointment", "yes")).appointment
    await bot.desk.cancel((await bot.desk.block(at(9), at(18))).id)
    await bot.desk.agenda(at(0).date())
    await bot.desk.set_busy("rota", [(at(9), at(10))])
    await bot.desk.busy_times(at(0).date())
    await bot.desk.clashes(at(0).date())
    await bot.desk.claim_outgoing()
    await bot.handle("a", "book 7 January", deliver=True)
    await bot.desk.send("a", "Hello")
    while messages := await bot.desk.claim_outgoing():
        await bot.desk.acknowledge(messages[0].token)
    await bot.desk.changes(limit=5)
    await bot.desk.forget("a")


@pytest.fixture
def queries(monkeypatch):
    """Every query that goes to the database, where it still runs."""
    seen, run = [], Link.run

    def noting(link, query, parameters):
        seen.append(query)
        return run(link, query, parameters)

    monkeypatch.setattr(Link, "run", noting)
    return seen


@pytest.mark.parametrize("state", ["fresh", "analysed", "analysed, all booked by phone"])
async def test_sqlite_scans_no_table_not_even_in_a_trigger(sqlite_url, state):
    """EXPLAIN QUERY PLAN leaves triggers out, so this counts the instructions that SQLite runs."""

    async def instructions():
        executed = []
        async with bot_on(sqlite_url) as bot:
            async with bot.turn("setup", "") as ctx:
                raw = await (await ctx.transaction()).get_raw_connection()
                await raw.driver_connection.set_progress_handler(lambda: executed.append(1), 1)
            await use_everything(bot)
        return len(executed)

    when_empty = await instructions()
    # Newer versions count their planning too, which statistics make longer by a fixed amount.
    size = 3 * ROWS
    await fill(sqlite_url, size)
    if "phone" in state:
        await sql(sqlite_url, "UPDATE appointments SET customer_id = NULL")
    if "analysed" in state:
        await sql(sqlite_url, "ANALYZE")
    assert when_empty > 1000
    assert await instructions() < when_empty + size  # one scan takes several for each row


@pytest.mark.parametrize("plans", ["force_custom_plan", "force_generic_plan"])
async def test_postgres_scans_no_table(postgres_url, plans):
    """Counts the rows and index entries read, under both kinds of plan for a prepared statement."""

    async def rows_read():
        others = "datname = current_database() AND backend_type = 'client backend'"

        async def have_reported():  # a session reports its counts as it ends
            return await count(postgres_url, f"pg_stat_activity WHERE {others}") == 1

        await eventually(have_reported)
        total = """SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables)
                        + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes)"""
        return (await sql(postgres_url, total))[0][0]

    await fill(postgres_url)
    async with bot_on(postgres_url):
        pass  # the first opening compares every booking with the business file
    await sql(postgres_url, "ANALYZE")
    before = await rows_read()
    url = urlsplit(postgres_url)._replace(query=f"plan_cache_mode={plans}").geturl()
    async with bot_on(url) as bot:
        await use_everything(bot)
    assert 0 < await rows_read() - before < ROWS / 8


async def test_searching_the_whole_horizon_takes_a_few_reads(bot, queries):
    last_free = at(0) + timedelta(days=350)
    await bot.desk.block(at(0) - timedelta(days=8), last_free)
    queries.clear()
    result = await bot.handle("a", "book the earliest you have")
    assert f"{last_free:%Y-%m-%d}" in result.reply.options[0].value
    assert queries.count(appointments.BUSY) <= 4


async def test_an_ordinary_turn_is_a_claim_a_read_and_a_save(bot, queries):
    await bot.handle("a", "book 5 January")
    queries.clear()
    await bot.handle("a", "10am")
    assert queries == [leases._CLAIM, appointments.BUSY, leases._SAVE]


async def test_opening_an_up_to_date_database_reads_two_rows(url, bot, queries):
    async with bot_on(url):
        assert len([query for query in queries if not query.sql.startswith("PRAGMA")]) == 2
