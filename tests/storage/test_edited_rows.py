"""Whatever plain SQL writes into a conversation, the customer can go on."""

import pytest

from booking import BookingError
from booking.text import MAX_JSON_DEPTH
from tests.storage.helpers import host_engine, up_to_the_summary
from tests.support import bot_on, sql

TIMES = ["infinity", "-infinity", "20000-01-01", "0100-01-01 BC", "9999-12-31 23:59:59-12:00"]
TIMES += ["9999-12-31 23:59:59", "0001-01-01 00:00:00+12:00"]
ON_SQLITE_ONLY = ["'soon'", "12", "x'ff00'", "CAST(x'ff' AS TEXT)"]


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


@pytest.fixture(params=["url", "engine"])
async def bot(request, url):
    async with (
        host_engine(url) as engine,
        bot_on(engine if request.param == "engine" else url) as b,
    ):
        yield b


async def edited(bot, url, change):
    """The conversation as the desk reads it after the change. The customer then books."""
    await bot.handle("a", "hello")
    await sql(url, f"UPDATE conversations SET {change}")
    conversation = await bot.desk.conversation("a")
    await bot.desk.conversations()
    await up_to_the_summary(bot)
    assert (await bot.handle("a", "yes")).appointment, change[:80]
    await bot.desk.forget("a")
    return conversation


@pytest.mark.parametrize("column", ["handed_off_until", "updated_at"])
async def test_an_unreadable_time_counts_as_null(bot, url, column):
    for value in [f"'{time}'" for time in TIMES] + ON_SQLITE_ONLY * url.startswith("sqlite"):
        assert getattr(await edited(bot, url, f"{column} = {value}"), column) is None


async def test_json_that_is_too_deep_counts_as_empty(bot, url):
    for depth in (300, 900, 5000):
        deep = nested(depth)
        change = f"slots_filled = '{deep}', paused = '[{deep}]', store = '{deep}', memo = '{deep}'"
        found = await edited(bot, url, change)
        assert (found.slots_filled, found.paused, found.store) == ({}, [], {})


async def test_what_is_not_json_counts_as_empty(sqlite_url):
    async with bot_on(sqlite_url) as bot:
        for value in ON_SQLITE_ONLY:
            assert (await edited(bot, sqlite_url, f"store = {value}, turns = {value}")).store == {}


async def test_a_lease_that_would_never_end_has_ended(bot, url):
    for until in ["NULL", 2**63 - 1, -(2**63)] + ["'infinity'"] * url.startswith("sqlite"):
        await edited(bot, url, f"lease = 1, lease_until = {until}")


async def test_whatever_a_turn_may_store_is_read_back(bot):
    deepest = "end"
    for _ in range(MAX_JSON_DEPTH - 1):
        deepest = [deepest]
    stored = {"deep": deepest, "wide": [{"text": "[{"}] * 500}
    async with bot.turn("a", "hello") as ctx:
        ctx.store.update(stored)
    assert (await bot.desk.conversation("a")).store == stored
    with pytest.raises(BookingError, match="nested too deeply"):
        async with bot.turn("a", "hello") as ctx:
            ctx.store["deep"] = [deepest]
