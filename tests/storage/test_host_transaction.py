"""A host's own rows commit with the turn, or not at all."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest
from sqlalchemy import exc, insert
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from booking import BOOK, BookingError, Invalid, TryAgain, handle_book
from booking.db import pool
from tests.storage.helpers import at, count, host_engine, up_to_the_summary, with_options
from tests.support import bot_on, sql


class Base(DeclarativeBase):
    pass


class Invoice(Base):
    __tablename__ = "invoices"
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)


@pytest.fixture(autouse=True)
async def invoices(url):
    await sql(url, "CREATE TABLE invoices (number INTEGER PRIMARY KEY)")


@pytest.fixture(params=["url", "engine"])
async def source(request, url):
    async with host_engine(url) as engine:
        yield engine if request.param == "engine" else url


async def with_core(ctx, number=1):
    await (await ctx.transaction()).execute(insert(Invoice).values(number=number))


async def with_session(ctx):
    async with AsyncSession(await ctx.transaction()) as session:
        session.add(Invoice(number=1))
        await session.commit()


@asynccontextmanager
async def about_to_confirm(source, extra, first=None):
    """A bot whose last action runs `first`, books, and then runs `extra`."""

    async def finish(ctx):
        if first:
            await first(ctx)
        text = await BOOK.finish(ctx)
        await extra(ctx)
        return text

    flow = BOOK.copy()
    flow.finish = finish
    async with bot_on(source, flows=[flow]) as bot:
        await up_to_the_summary(bot)
        yield bot


async def stored(url):
    tables = "invoices", "appointments", "booking_messages WHERE text = 'yes'"
    return [await count(url, table) for table in tables]


@pytest.mark.parametrize("write", [with_core, with_session])
async def test_rows_commit_with_the_turn_or_not_at_all(url, source, write):
    failures = [KeyError]

    async def extra(ctx):
        await write(ctx)
        assert await stored(url) == [0, 0, 0]
        if failures:
            raise failures.pop()

    async with about_to_confirm(source, extra) as bot:
        with pytest.raises(KeyError):
            await bot.handle("a", "yes", message_id="m")
        assert await stored(url) == [0, 0, 0]
        for _ in range(2):
            await bot.handle("a", "yes", message_id="m")
            assert await stored(url) == [1, 1, 1]


async def test_a_lost_lease_takes_the_hosts_rows_with_it(url, bot):
    with pytest.raises(TryAgain):
        async with bot.turn("a", "yes") as ctx:
            await sql(url, "UPDATE conversations SET lease = 1")
            await with_core(ctx)
    assert await stored(url) == [0, 0, 0]


async def test_a_refusing_last_action_undoes_only_its_own_rows(url):
    async def extra(ctx):
        await with_core(ctx, 2)
        raise Invalid("No.")

    async with about_to_confirm(url, extra, first=with_core) as bot, bot.turn("a", "yes") as ctx:
        await with_core(ctx, 3)
        await handle_book(ctx)
    assert await stored(url) == [1, 0, 1]
    assert await sql(url, "SELECT number FROM invoices") == [(3,)]


@pytest.mark.parametrize("ending", ["commit", "rollback"])
async def test_a_host_cannot_end_the_transaction_halfway(url, source, ending):
    async def extra(ctx):
        connection = await ctx.transaction()
        with suppress(BookingError):
            await getattr(connection, ending)()
        with suppress(BookingError, exc.InvalidRequestError):
            await connection.execute(insert(Invoice).values(number=1))

    async with about_to_confirm(source, extra) as bot:
        with pytest.raises(BookingError, match="rolled back"):
            await bot.handle("a", "yes")
        assert await stored(url) == [0, 0, 0]
        assert (await bot.handle("a", "never mind")).clear_state


async def test_a_savepoint_lets_a_hosts_statement_fail(url, source):
    async def extra(ctx):
        await with_core(ctx)
        with pytest.raises(exc.IntegrityError):
            async with (await ctx.transaction()).begin_nested():
                await with_core(ctx)

    async with about_to_confirm(source, extra) as bot:
        await bot.handle("a", "yes")
    assert await stored(url) == [1, 1, 1]


async def test_a_connection_kept_after_the_turn_is_closed(url, bot):
    async with bot.turn("a", "hello") as ctx:
        kept = await ctx.transaction()
    async with bot.turn("b", "hello") as ctx:
        await ctx.transaction()
        with pytest.raises(exc.ResourceClosedError):
            await kept.execute(insert(Invoice).values(number=1))
    assert await count(url, "invoices") == 0


async def test_a_handler_in_another_task_joins_the_transaction(url, bot):
    """As under asyncio.wait_for, which starts a task on Python 3.11."""
    await up_to_the_summary(bot)
    with pytest.raises(TryAgain, match="lost its lease"):
        async with bot.turn("a", "yes") as ctx:
            await sql(url, "UPDATE conversations SET lease = NULL")
            await with_core(ctx)
            await asyncio.create_task(handle_book(ctx))
    assert await stored(url) == [0, 0, 0]
    async with bot.turn("a", "yes") as ctx:
        await with_core(ctx)
        await asyncio.create_task(handle_book(ctx))
    assert await stored(url) == [1, 1, 1]


async def test_the_desk_joins_an_open_transaction(url, bot):
    with pytest.raises(KeyError):
        async with bot.turn("a", "hello") as ctx:
            await ctx.transaction()
            await ctx.desk.book(at(10), "Robin Hale")
            raise KeyError
    assert await count(url, "appointments") == 0


async def test_no_turn_starts_inside_anothers_transaction(url, bot):
    async with bot.turn("a", "hello") as ctx:
        await ctx.transaction()
        with pytest.raises(BookingError, match="inside another's transaction"):
            await bot.handle("b", "hello")
    assert await sql(url, "SELECT customer_id FROM booking_messages") == [("a",)]


async def test_a_transaction_that_failed_to_begin_can_be_asked_for_again(url, monkeypatch):
    only_one = url if url.startswith("sqlite") else with_options(url, "pool_size=1")
    async with bot_on(only_one) as bot, bot.turn("a", "yes") as ctx:
        async with bot.turn("b", "hello") as other:
            await asyncio.create_task(other.transaction())
            with monkeypatch.context() as patch, pytest.raises(TryAgain):
                patch.setattr(pool, "CONNECTION_WAIT_SECONDS", 0.05)
                await ctx.transaction()
        await with_core(ctx)
        assert await count(url, "invoices") == 0
    assert await stored(url) == [1, 0, 1]
