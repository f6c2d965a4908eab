"""What is particular to SQLite."""

import logging
import os
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text

from booking import BookingError
from booking.db import sqlite, sqlite_file
from booking.db.link import Query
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
    for words in map(str.split, ran):
        if words[:2] == ["PRAGMA", "synchronous"]:
            level = words[3].rstrip(";")
        elif words[:2] == ["INSERT", "INTO"] and words[2] in levels:
            levels[words[2]].add(level)
    assert levels == {"conversations": {"NORMAL"}, "booking_messages": {"FULL"}}


@pytest.fixture
def log(sqlite_url, monkeypatch):
    """The write-ahead log, with room for about five turns."""
    monkeypatch.setattr(sqlite, "LOG_BYTES", 80_000)
    return Path(sqlite_url.removeprefix("sqlite:///") + "-wal")


async def test_the_write_ahead_log_is_folded_back_as_turns_go_by(sqlite_url, log):
    async with bot_on(sqlite_url) as bot, bot_on(sqlite_url) as rival:
        for customer in range(60):
            await (bot, rival)[customer % 2].handle(str(customer), "book 5 January")
        assert log.stat().st_size < 2 * sqlite.LOG_BYTES
    assert await count(sqlite_url, "booking_messages") == 60


async def test_it_is_folded_back_even_if_the_file_was_busy_at_opening(sqlite_url, log, monkeypatch):
    await sql(sqlite_url, "PRAGMA journal_mode = WAL")
    monkeypatch.setattr(sqlite, "_USE_WAL", Query("SELECT 'unknown' AS journal_mode"))
    async with bot_on(sqlite_url) as bot:
        for customer in range(40):
            await bot.handle(str(customer), "book 5 January")
        assert log.stat().st_size < 2 * sqlite.LOG_BYTES


async def test_a_long_reader_only_puts_off_the_folding(sqlite_url, log):
    async with bot_on(sqlite_url) as bot:
        with closing(sqlite3.connect(str(log).removesuffix("-wal"))) as backup:
            backup.executescript("BEGIN; SELECT * FROM conversations")
            for customer in range(30):
                await bot.handle(str(customer), "book 5 January")
            assert log.stat().st_size > 2 * sqlite.LOG_BYTES
        await bot.handle("a", "book 5 January")
        assert log.stat().st_size < 2 * sqlite.LOG_BYTES


async def test_nobody_can_write_during_a_checkpoint(sqlite_url, log, monkeypatch):
    """That race is SQLite's WAL-reset bug."""
    refusals, execute = [], sqlite_file.Connection.execute

    def raced(connection, statement, *parameters):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(str(log).removesuffix("-wal"), timeout=0)) as rival:
                with pytest.raises(sqlite3.Error) as refusal:
                    rival.execute("BEGIN IMMEDIATE")
                refusals.append(refusal)
        return execute(connection, statement, *parameters)

    monkeypatch.setattr(sqlite_file.Connection, "execute", raced)
    async with bot_on(sqlite_url) as bot:
        async with bot.turn("setup", "") as ctx:
            assert await (await ctx.transaction()).scalar(text("PRAGMA wal_autocheckpoint")) == 0
        for customer in range(20):
            await bot.handle(str(customer), "book 5 January")
    assert refusals and all(each.match("locked") for each in refusals)


@pytest.mark.skipif(os.name == "nt", reason="There a file takes its folder's permissions.")
@pytest.mark.parametrize("form", ["sqlite:///{}", "sqlite:///file:{}?uri=true"])
async def test_new_files_are_private_and_old_ones_keep_their_mode(tmp_path, form):
    async def modes():
        async with bot_on(form.format(tmp_path / "new.db")) as bot:
            await bot.handle("a", "hello")
            return [stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()]

    usual = os.umask(0o022)
    try:
        assert await modes() == [0o600] * 3
        (tmp_path / "new.db").chmod(0o644)
        assert await modes() == [0o644] * 3
    finally:
        os.umask(usual)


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
