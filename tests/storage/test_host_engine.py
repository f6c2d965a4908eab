"""A host's own engine, and the models on it."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from sqlalchemy import AsyncAdaptedQueuePool, event, select, text
from sqlalchemy.ext.asyncio import AsyncSession

from booking import Appointment, BookingError, Conversation
from tests.storage.helpers import at, count, host_engine, up_to_the_summary
from tests.support import bot_on, sql, tell


async def settings_of(engine):
    is_sqlite = engine.dialect.name == "sqlite"
    asked = (
        ["PRAGMA journal_mode", "PRAGMA synchronous", "PRAGMA busy_timeout"]
        if is_sqlite
        else ["SHOW synchronous_commit", "SHOW idle_in_transaction_session_timeout"]
    )
    async with engine.connect() as connection:
        found = [await connection.scalar(text(question)) for question in asked]
        driver = (await connection.get_raw_connection()).driver_connection
        return [*found, await connection.get_isolation_level(), driver]


async def test_the_engine_is_left_open_and_unchanged(url, no_tables):
    only_one = {"poolclass": AsyncAdaptedQueuePool, "pool_size": 1, "max_overflow": 0}
    async with host_engine(url, **only_one) as engine:
        before = await settings_of(engine)
        async with bot_on(engine) as bot:
            await up_to_the_summary(bot)
            assert (await bot.handle("a", "yes")).appointment
            assert engine.pool.checkedout() == 0
        assert await settings_of(engine) == before
        async with engine.connect() as connection:
            await connection.execute(text("DELETE FROM appointments"))
            await connection.rollback()
    assert await count(url, "appointments") == 1


@pytest.mark.parametrize("level", ["AUTOCOMMIT", "SERIALIZABLE"])
async def test_the_engines_isolation_level_does_not_split_a_turn(url, level):
    async with host_engine(url, isolation_level=level) as engine, bot_on(engine) as bot:
        await up_to_the_summary(bot)
        with pytest.raises(KeyError):
            async with bot.turn("b", "hello") as ctx:
                await (await ctx.transaction()).execute(text("DELETE FROM booking_messages"))
                raise KeyError
        await bot.handle("a", "yes")
    assert (await count(url, "appointments"), await count(url, "booking_messages")) == (1, 3)


async def test_an_sqlite_engine_that_begins_by_itself(sqlite_url):
    """The recipe in SQLAlchemy's manual for making SQLite's transactions behave."""
    async with host_engine(sqlite_url, connect_args={"isolation_level": None}) as engine:
        event.listen(engine.sync_engine, "begin", lambda c: c.exec_driver_sql("BEGIN"))
        async with bot_on(engine) as bot:
            await up_to_the_summary(bot)
            await bot.handle("a", "yes")
    assert await count(sqlite_url, "appointments") == 1


async def test_an_engine_whose_connections_start_in_a_transaction_is_refused(url):
    async with host_engine(url) as engine:
        event.listen(engine.sync_engine, "checkout", lambda c, *_: c.cursor().execute("BEGIN"))
        with pytest.raises(BookingError, match="already in a transaction"):
            await bot_on(engine).__aenter__()


async def test_the_models_can_be_queried(url, bot):
    await tell(bot, "a", "book 5 January at 10am", "José Núñez")
    made = await bot.desk.book(at(11), "Sam Oduya", details={"plate": "AB12"})
    eleven = datetime(2027, 1, 5, 13, tzinfo=timezone(timedelta(hours=2)))
    async with host_engine(url) as engine, AsyncSession(engine) as session:
        by_name = Conversation.slots_filled["name"].as_string() == "José Núñez"
        draft = await session.scalar(select(Conversation).where(by_name))
        assert (draft.customer_id, draft.intent, draft.updated_at.tzinfo) == ("a", "book", UTC)
        found = await session.scalar(select(Appointment).where(Appointment.starts_at == eleven))
        assert (found.id, found.starts_at, found.details) == (made.id, eleven, {"plate": "AB12"})
        noon = eleven + timedelta(hours=1)
        session.add(Appointment(business="barber", starts_at=noon, ends_at=noon.replace(minute=30)))
        await session.commit()
    assert [each.starts_at for each in await bot.desk.agenda(noon.date())] == [eleven, noon]
    [(stored,)] = await sql(url, "SELECT slots_filled FROM conversations")
    assert "José Núñez" in stored
