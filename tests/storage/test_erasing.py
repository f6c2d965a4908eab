"""What is erased is gone: from every table, and from SQLite's files."""

import asyncio
import random
import sqlite3
from contextlib import closing
from datetime import timedelta
from subprocess import DEVNULL, PIPE

import pytest

from booking import BookingError, TryAgain
from booking.cli import main
from booking.db import sqlite_file
from tests.storage.helpers import at, host_engine, table_names
from tests.support import A_TUESDAY, START, bot_on, business, sql, tell
from tests.test_rooms_and_classes import STUDIO

NUMBER = "+447700900123"


async def everything_stored(url, folder):
    rows = [await sql(url, f"SELECT * FROM {table}") for table in await table_names(url)]
    # In another process, since closing a file drops all of this one's locks on it.
    reader = await asyncio.create_subprocess_exec(
        "cat", *folder.glob("booking.db*"), stdin=DEVNULL, stdout=PIPE
    )
    return str(rows) + (await reader.communicate())[0].decode("latin-1")


@pytest.mark.parametrize("is_hosts", [False, True], ids=["url", "engine"])
async def test_nothing_is_left_of_a_customer(url, tmp_path, is_hosts):
    shop = business(waiting_list=True)
    async with host_engine(url) as engine, bot_on(engine if is_hosts else url, shop) as bot:
        await tell(bot, NUMBER, "book 5 January at 10am", "Zebedee Quill", "yes", "Zebedee qwfp")
        await tell(bot, "b", "book 5 January at 11am", "Sam Oduya", "yes")
        desk = bot.desk
        await desk.wait(NUMBER, at(0, day=6).date(), name="Zebedee Quill")
        await desk.send(NUMBER, "Hello Zebedee")
        await desk.remember("nickname", "Zebedee", customer_id=NUMBER)
        await desk.add_task("erase", customer_id=NUMBER, text="Delete Zebedee's data")
        await desk.add_task("ring", appointment_id=1, text="Ring Zebedee")
        await desk.bar(NUMBER)
        assert [await desk.forget(NUMBER) for _ in range(2)] == [True, False]
        stored = await everything_stored(url, tmp_path)
    assert "Sam Oduya" in stored and "Zebedee" not in stored and NUMBER not in stored


async def test_nothing_is_left_where_sqlite_has_moved_rows_between_pages(sqlite_url, tmp_path):
    draw = random.Random(1).randrange
    rows = [(f"gone{draw(9)}" if draw(2) else f"c{draw(300)}", n, draw(300)) for n in range(3000)]
    with closing(sqlite3.connect(tmp_path / "booking.db")) as db, db:
        db.executemany(
            """INSERT INTO booking_messages
              (customer_id, business, message_id, text, created_at, turn)
            VALUES (?, 'barber', ?, hex(zeroblob(?)), '2026-12-01 10:00:00', 1)""",
            rows,
        )
    async with bot_on(sqlite_url) as bot:
        assert all([await bot.desk.forget(f"gone{number}") for number in range(9)])
        assert "gone" not in await everything_stored(sqlite_url, tmp_path)


async def test_forget_says_when_a_reader_keeps_a_copy(sqlite_url, tmp_path, monkeypatch):
    async with bot_on(sqlite_url) as bot:
        await tell(bot, "a", "book 5 January at 10am", "Zebedee Quill", "yes")
        with closing(sqlite3.connect(tmp_path / "booking.db")) as backup:
            backup.executescript("BEGIN; SELECT * FROM conversations")
            with monkeypatch.context() as patch, pytest.raises(TryAgain, match="a copy stays"):
                patch.setattr(sqlite_file, "STATEMENT_SECONDS", 0.05)
                await bot.desk.forget("a")
        await bot.desk.forget("a")
        assert "Zebedee" not in await everything_stored(sqlite_url, tmp_path)


async def test_a_phone_booking_is_erased_with_its_visit(url, tmp_path):
    async with bot_on(url, STUDIO) as bot:
        desk, about = bot.desk, {"service": "Call", "details": {"phone": NUMBER}}
        first, second = [await desk.book(at(hour), "Zebedee Quill", **about) for hour in (9, 10)]
        await sql(url, "UPDATE appointments SET visit = 'v'")
        theirs = await desk.book(at(11), "Sam Oduya", service="Call", customer_id="b")
        with pytest.raises(BookingError, match="Forget that customer"):
            await desk.forget_booking(theirs.id)
        assert not await desk.forget_booking(99)
        assert await desk.forget_booking(second.id)
        assert (await desk.appointment(first.id)).status == "cancelled"
        assert [each.name for each in await desk.agenda(at(0).date())] == ["Sam Oduya"]
        stored = await everything_stored(url, tmp_path)
    assert "Zebedee" not in stored and NUMBER not in stored


def test_the_command_erases_a_phone_booking(sqlite_url, tmp_path, capsys):
    commands = f"add {A_TUESDAY} 11:00 Zebedee", "forget --booking 1", "forget --booking 2"
    assert [main([*each.split(), "--db", sqlite_url]) for each in commands] == [0, 0, 1]
    printed = capsys.readouterr()
    assert printed.out.endswith("Erased.\n") and "no booking 2" in printed.err
    assert b"Zebedee" not in (tmp_path / "booking.db").read_bytes()


async def test_pruning_keeps_a_task_but_not_the_customers_words(url, bot):
    await bot.desk.add_task("answer", customer_id="a", text="I take warfarin")
    await bot.desk.prune()
    assert [task.text for task in await bot.desk.tasks()] == ["I take warfarin"]
    async with bot_on(url, now=START + timedelta(31)) as later:
        await later.desk.prune()
        assert [(task.kind, task.text) for task in await later.desk.tasks()] == [("answer", "")]
