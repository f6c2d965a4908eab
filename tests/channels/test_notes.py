"""`desk.remember` and `desk.recall`."""

import asyncio
from datetime import UTC, timedelta

import pytest

from booking import BookingError
from tests.support import START, bot_on, sql

SOON, LATER = (START.replace(tzinfo=UTC) + timedelta(hours=hours) for hours in (1, 2))


async def test_of_simultaneous_values_one_stands(url):
    async with bot_on(url) as one, bot_on(url) as two:
        desks = [one.desk, two.desk] * 4
        held = await asyncio.gather(*(d.remember("k", str(n)) for n, d in enumerate(desks)))
        assert set(held) == {await one.desk.recall("k")}
    async with bot_on(url, "salon") as other:
        assert await other.desk.recall("k") is None


async def test_only_the_same_value_puts_off_the_expiry(url):
    async with bot_on(url) as bot:
        for key, value, until in [
            *[("longer", "a", SOON), ("longer", "a", LATER), ("longer", "a", SOON)],
            *[("contested", "a", SOON), ("contested", "b", LATER)],
        ]:
            assert await bot.desk.remember(key, value, until=until) == "a"
    async with bot_on(url, now=SOON) as bot:
        assert await bot.desk.recall("longer") == "a"
        assert await bot.desk.recall("contested") is None
        assert await bot.desk.remember("contested", "b") == "b"


async def test_forget_and_prune_erase_them(url):
    async with bot_on(url) as bot:
        await bot.desk.remember("theirs", "x", customer_id="a")
        await bot.desk.remember("brief", "x", until=SOON)
        await bot.desk.remember("another's", "x", customer_id="b")
        assert await bot.desk.forget("a")
    async with bot_on(url, now=LATER) as bot:
        await bot.desk.prune()
    assert await sql(url, "SELECT key FROM booking_notes") == [("another's",)]


async def test_a_bad_key_or_time_is_named(sqlite_url):
    async with bot_on(sqlite_url) as bot:
        with pytest.raises(BookingError, match="key must be"):
            await bot.desk.remember("", "x")
        with pytest.raises(BookingError, match="until must be"):
            await bot.desk.remember("k", "x", until=START)
