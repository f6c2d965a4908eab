"""What is particular to SQLite."""

import logging
import sqlite3
from pathlib import Path

import pytest
from sqlalchemy import text

from booking import BookingError
from tests.storage.helpers import count, up_to_the_summary
from tests.support import bot_on, sql


async def test_a_version_that_is_too_old_is_named(sqlite_url, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(BookingError, match=r"SQLite 3\.31\.1, and booking needs 3\.35"):
        await bot_on(sqlite_url).__aenter__()


async def test_turns_are_flushed_and_leases_are_not(sqlite_url):
    ran = []
    async with bot_on(sqlite_url) as bot:
        async with bot.turn("setup", "") as ctx:
            connection = await ctx.transaction()
            assert await connection.scalar(text("PRAGMA fullfsync")) == 1
            assert await connection.scalar(text("PRAGMA synchronous")) == 2
            driver = (await connection.get_raw_connection()).driver_connection
            await driver.set_trace_callback(ran.append)
        await up_to_the_summary(bot)
        await bot.handle("a", "yes")
    level, levels = "FULL", {"conversations": set(), "booking_messages": set()}
    for statement in ran:
        words = statement.replace("--", "").split()  # how SQLite marks those that a function ran
        if words[:2] == ["PRAGMA", "synchronous"]:
            level = words[3].rstrip(";")
        elif words[:2] == ["INSERT", "INTO"] and words[2] in levels:
            levels[words[2]].add(level)
    assert levels == {"conversations": {"NORMAL"}, "booking_messages": {"FULL"}}


async def test_the_write_ahead_log_is_folded_back_as_turns_go_by(sqlite_url):
    async with bot_on(sqlite_url) as bot:
        async with bot.turn("setup", "") as ctx:
            await (await ctx.transaction()).execute(text("PRAGMA wal_autocheckpoint = 10"))
        log = Path(sqlite_url.removeprefix("sqlite:///") + "-wal")
        for customer in range(40):
            await bot.handle(str(customer), "book 5 January")
        assert log.stat().st_size < 40 * 4096  # each turn writes several pages


async def test_a_save_that_fails_halfway_stores_nothing(sqlite_url):
    async with bot_on(sqlite_url) as bot:
        await bot.handle("a", "hello")
        refusal = "BEFORE INSERT ON booking_messages BEGIN SELECT RAISE(ABORT, 'no'); END"
        await sql(sqlite_url, f"CREATE TRIGGER refusal {refusal}")
        with pytest.raises(BookingError, match="SQLite refused"):
            await bot.handle("a", "book 5 January")
        assert await count(sqlite_url, "conversations WHERE intent IS NULL AND lease IS NULL") == 1


async def test_the_drivers_log_holds_no_customers_text(sqlite_url, caplog):
    async with bot_on(sqlite_url) as bot:
        with caplog.at_level(logging.DEBUG, "aiosqlite"):
            await up_to_the_summary(bot)
            await bot.handle("a", "yes")
    assert "executing" in caplog.text and "Robin" not in caplog.text
