"""A customer who only taps can reach everything."""

from datetime import date, datetime, timedelta

import pytest

from tests.support import bot_on, business

MOST_OPTIONS, LONGEST_TEXT = 10, 1024  # what WhatsApp's lists can carry


async def reached(bot, opening, slot, taps):
    """The slot's values on offer, in order of first sight, over so many taps on the last option."""
    reply, seen = (await bot.handle("a", opening)).reply, {}
    for _ in range(taps):
        assert len(reply.options) <= MOST_OPTIONS and len(reply.text) <= LONGEST_TEXT
        values = [option.value.removeprefix(f"book:{slot}:") for option in reply.options]
        seen |= dict.fromkeys(value for value in values if not value.startswith("#"))
        assert reply.options[-1].label.startswith(("More", "Más"))
        reply = (await bot.handle("a", reply.options[-1].value)).reply
    return list(seen)


@pytest.mark.parametrize("step", [5, 15, 30])
@pytest.mark.parametrize("opening", ["book 5 January", "book 5 January in the afternoon"])
async def test_more_reaches_every_free_time_and_no_other(sqlite_url, step, opening):
    starts = [datetime(2027, 1, 5, 9) + timedelta(minutes=n) for n in range(0, 8 * 60 + 31, step)]
    taken, length = datetime(2027, 1, 5, 12), timedelta(minutes=30)
    free = [f"{start:%F %R}" for start in starts if abs(start - taken) >= length]
    async with bot_on(sqlite_url, business(step_minutes=step)) as bot:
        await bot.desk.book(taken, "Sam Oduya")
        assert sorted(await reached(bot, opening, "time", len(free) // 9 + 4)) == free


async def test_more_reaches_every_free_day(sqlite_url):
    days = [date(2026, 12, 29) + timedelta(n) for n in range(30)]
    away = date(2027, 1, 1), date(2027, 1, 7)
    free = [str(day) for day in days if day.weekday() not in (0, 6) and day not in away]
    async with bot_on(sqlite_url, business(horizon_days=30)) as bot:
        await bot.desk.block(datetime(2027, 1, 7), datetime(2027, 1, 8))
        assert await reached(bot, "book", "date", 9) == free


@pytest.mark.parametrize(("shop", "opening"), [("barber", "book"), ("consultorio", "una cita")])
@pytest.mark.parametrize("count", [11, 18, 200])
async def test_very_many_services_come_a_page_at_a_time(sqlite_url, shop, opening, count):
    letters = str.maketrans("0123456789", "bcdfghjklm")
    names = [f"Qu{number:03}o".translate(letters) for number in range(count)]
    async with bot_on(sqlite_url, business(shop, services=[{"name": n} for n in names])) as bot:
        assert await reached(bot, opening, "service", count // 9 + 2) == names
        await bot.handle("b", opening)
        await bot.handle("b", names[-1])  # typed, though it is not on the first page
        assert (await bot.desk.conversation("b")).slots_filled == {"service": names[-1]}
