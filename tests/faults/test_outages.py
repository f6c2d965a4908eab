"""While the database is away a turn fails in time with TryAgain, and then recovers by itself."""

import asyncio
from contextlib import AsyncExitStack, contextmanager

import pytest
from sqlalchemy import exc, text

from booking import TryAgain, handle_book
from booking.db import leases, pool, postgres, sqlite
from tests.faults import outages
from tests.faults.pgbouncer import PgBouncer
from tests.faults.processes import OBEYING_PERMISSIONS, running
from tests.faults.shop import SHOP
from tests.storage.helpers import SUMMARISED, at, count, eventually, host_engine, up_to_the_summary
from tests.support import bot_on, sql, stored_slots

# Far above the shortened limits, for a busy machine, and below any that is not ours.
PATIENCE_SECONDS = 20


@pytest.fixture
def hurry(monkeypatch):
    """Shortens the time limits for a block only: a busy machine could miss them at any time."""

    @contextmanager
    def shortened():
        with monkeypatch.context() as patch:
            patch.setattr(postgres, "STATEMENT_SECONDS", 0.2)
            patch.setattr(pool, "CONNECTION_WAIT_SECONDS", 0.4)
            yield

    monkeypatch.setattr(leases, "LEASE_SECONDS", 0.5)
    return shortened


async def all_fail_in_time(*turns):
    tasks = [asyncio.ensure_future(turn) for turn in turns]
    done, _ = await asyncio.wait(tasks, timeout=PATIENCE_SECONDS)
    assert [type(task.exception()) for task in done] == [TryAgain] * len(tasks)


def a_crowd(bot):
    """More turns than there are connections."""
    others = (bot.handle(f"c{number}", "hello") for number in range(25))
    return bot.handle("a", "yes", message_id="yes"), bot.desk.book(at(15), "Sam Oduya"), *others


async def recovers(bot, url):
    assert (await bot.handle("a", "yes", message_id="yes")).appointment
    assert await count(url, "appointments WHERE customer_id = 'a'") == 1


@pytest.mark.parametrize("outage", [outages.stopped, outages.frozen])
@pytest.mark.parametrize("source", ["url", "engine", "pinging engine"])
async def test_postgres_is_away(server, own_url, hurry, outage, source):
    async with (
        host_engine(own_url, pool_pre_ping=source == "pinging engine") as engine,
        bot_on(own_url if source == "url" else engine) as bot,
    ):
        await up_to_the_summary(bot)
        async with outage(server):
            with hurry():
                await all_fail_in_time(*a_crowd(bot))
        await recovers(bot, own_url)


@pytest.mark.parametrize("outage", [outages.stopped, outages.frozen])
async def test_postgres_goes_away_inside_a_transaction(server, own_url, hurry, outage):
    async def turn():
        async with bot.turn("a", "yes", message_id="yes") as ctx:
            await ctx.transaction()
            await ctx.desk.book(at(15), "Never Stored")
            await away.enter_async_context(outage(server))
            away.enter_context(hurry())
            await handle_book(ctx)

    async with bot_on(own_url) as bot:
        await up_to_the_summary(bot)
        async with AsyncExitStack() as away:
            await all_fail_in_time(turn())
        await recovers(bot, own_url)
    assert await count(own_url, "appointments") == 1


async def test_opening_fails_in_time_too(server, own_url, hurry):
    async with outages.frozen(server):
        with hurry():
            await all_fail_in_time(bot_on(own_url).__aenter__())


async def test_a_statement_that_timed_out_does_not_stay_on_the_server(own_url, hurry):
    """Or else every retry would leave a session behind, until the server had none to give."""

    async def nobody_waits():
        return not await count(own_url, "pg_locks WHERE NOT granted")

    async with bot_on(own_url) as bot, host_engine(own_url) as engine:
        await up_to_the_summary(bot)
        async with engine.begin() as admin:
            await admin.execute(text("SELECT 1 FROM conversations FOR UPDATE"))
            with hurry():
                await all_fail_in_time(bot.handle("a", "yes", message_id="yes"))
            await eventually(nobody_waits)
        await recovers(bot, own_url)


async def test_a_pooler_is_sent_no_cancel_request(server, own_url, hurry):
    """They can crash it. So here the statement that timed out is still waiting afterwards."""
    with PgBouncer(server) as pooler:
        async with bot_on(pooler.in_front_of(own_url)) as bot, host_engine(own_url) as engine:
            await up_to_the_summary(bot)
            async with engine.begin() as admin:
                await admin.execute(text("SELECT 1 FROM conversations FOR UPDATE"))
                with hurry():
                    await all_fail_in_time(bot.handle("a", "hello"))
                await asyncio.sleep(0.5)
                assert await count(own_url, "pg_locks WHERE NOT granted") == 1
            await recovers(bot, own_url)


async def test_a_silent_holder_loses_the_calendar(own_url):
    limit = "idle_in_transaction_session_timeout"
    async with bot_on(own_url) as bot:
        with pytest.raises(TryAgain):
            async with bot.turn("a", "hello") as ctx:
                connection = await ctx.transaction()
                await ctx.desk.book(at(10), "Silent")
                assert await connection.scalar(text(f"SHOW {limit}")) == "30s"
                await connection.execute(text(f"SET LOCAL {limit} = '1s'"))
                await asyncio.create_task(bot.desk.book(at(10), "Waiting"))
    assert await sql(own_url, "SELECT name FROM appointments") == [("Waiting",)]


async def test_pgbouncer_in_transaction_mode(server, own_url):
    async def converse(bot, number):
        await up_to_the_summary(bot, f"c{number}", f"{10 + number % 6}:00")
        async with bot.turn(f"c{number}", "yes") as ctx:
            assert await (await ctx.transaction()).scalar(text(f"SELECT {number}")) == number
            await handle_book(ctx)

    with PgBouncer(server) as pooler:
        url = pooler.in_front_of(own_url)
        uncached = {"statement_cache_size": 0, "prepared_statement_cache_size": 0}
        async with (
            host_engine(url, connect_args=uncached) as engine,
            bot_on(url) as bot,
            bot_on(engine) as rival,
        ):
            await asyncio.gather(*(converse((bot, rival)[n % 2], n) for n in range(24)))
    assert await count(own_url, "appointments") == 6


async def test_sqlite_is_locked(sqlite_url, hurry, monkeypatch):
    monkeypatch.setattr(sqlite, "STATEMENT_SECONDS", 0.2)
    async with bot_on(sqlite_url) as bot:
        await up_to_the_summary(bot)
        async with outages.locked(sqlite_url):
            with hurry():
                await all_fail_in_time(*a_crowd(bot))
        await recovers(bot, sqlite_url)


async def test_a_locked_file_still_opens_unless_the_business_was_edited(sqlite_url, monkeypatch):
    async with bot_on(sqlite_url, SHOP) as bot:
        await bot.desk.book(at(12), "Ola", service="Yoga")
    monkeypatch.setattr(sqlite, "STATEMENT_SECONDS", 0.05)
    async with outages.locked(sqlite_url):
        async with bot_on(sqlite_url, SHOP) as bot:
            assert len(await bot.desk.agenda(at(0).date())) == 1
        with pytest.raises(TryAgain):
            await bot_on(sqlite_url).__aenter__()


async def test_sqlite_is_full(sqlite_url):
    """SQLite then rolls back by itself, and what follows must not commit on its own."""
    await sql(sqlite_url, "CREATE TABLE files (content BLOB)")
    async with bot_on(sqlite_url) as bot:
        await up_to_the_summary(bot)
        with pytest.raises(TryAgain):
            async with bot.turn("a", "yes", message_id="yes") as ctx:
                connection = await ctx.transaction()
                await connection.execute(text("PRAGMA max_page_count = 50"))
                with pytest.raises(exc.OperationalError, match="full"):
                    await connection.execute(text("INSERT INTO files VALUES (zeroblob(999999))"))
                await handle_book(ctx)
        assert await count(sqlite_url, "appointments") == 0
        assert await stored_slots(sqlite_url) == SUMMARISED


async def test_sqlite_is_read_only(programs, sqlite_url):
    async with running([sqlite_url], business="barber", prefix=OBEYING_PERMISSIONS) as [worker]:
        async with outages.read_only(sqlite_url, [worker]):
            refusal = await worker.send("a", "book 5 January")
        assert refusal["failure"] == "try again" and "readonly" in refusal["detail"]
        assert (await worker.send("a", "book 5 January"))["duplicate"] is False
    assert await stored_slots(sqlite_url) == {"date": "2027-01-05"}
