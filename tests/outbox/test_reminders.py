"""When a reminder goes: never at night where the customer is, and early sooner than too late."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from booking import BookingError
from tests.outbox.conftest import drain
from tests.support import bot_on, business

MINUTE = timedelta(minutes=1)


def at(day, hour, minute=0):
    return datetime(2026, 12, day, hour, minute, tzinfo=UTC)


async def book(bot, start):
    return await bot.desk.book(start, "Robin", customer_id="a", force=True, notify=False)


async def reminded_at(bot, clock, until):
    times = []
    while clock.now < until:
        times += [clock.now for _ in await drain(bot.desk)]
        clock.advance(minutes=30)
    return times


@pytest.mark.parametrize(
    ("keys", "booked", "start", "sent"),
    [
        ({}, at(28, 10), at(29, 16), [at(28, 16)]),
        ({}, at(28, 10), at(30, 6), [at(29, 8)]),
        ({}, at(28, 10), at(29, 22), [at(29, 8)]),
        ({}, at(29, 9), at(29, 16), [at(29, 14)]),
        ({}, at(28, 15), at(29, 7), [at(28, 20)]),
        ({}, at(28, 15), at(29, 9), [at(28, 20)]),
        ({}, at(28, 15), at(29, 10), [at(29, 8)]),
        ({}, at(28, 20), at(29, 9), [at(29, 8)]),
        ({}, at(28, 20), at(29, 7), []),
        ({"reminder_hours": 2}, at(28, 10), at(29, 8, 30), [at(28, 20)]),
        ({"reminder_hours": 1}, at(28, 10), at(29, 9), [at(29, 8)]),
        ({"reminder_hours": 0}, at(28, 10), at(29, 8, 30), []),
        ({"quiet_hours": "none"}, at(28, 10), at(30, 6), [at(29, 6)]),
        ({"quiet_hours": "1pm-3pm"}, at(28, 10), at(29, 14), [at(28, 15)]),
    ],
)
async def test_the_time_of_a_reminder(url, clock, keys, booked, start, sent):
    async with bot_on(url, business(**keys), clock=clock) as bot:
        clock.now = booked
        await book(bot, start)
        assert await reminded_at(bot, clock, start) == sent


async def test_the_night_is_the_customers(bot, clock):
    await book(bot, at(29, 16))
    async with bot.turn("a", "") as ctx:
        ctx.store["timezone"] = "Asia/Tokyo"
    assert await reminded_at(bot, clock, at(29, 16)) == [at(28, 23)]


@pytest.mark.parametrize(("start", "sent"), [(at(29, 20), [at(29, 8)]), (at(29, 7), [])])
async def test_a_retry_does_not_go_at_night(bot, clock, start, sent):
    await book(bot, start)
    clock.now = at(28, 20, 30)
    [first] = await bot.desk.claim_outgoing()
    await bot.desk.fail(first.token, "busy", retry_after=30 * MINUTE)
    assert await reminded_at(bot, clock, start) == sent
    assert len(await bot.desk.outbox(failed=True)) == 1 - len(sent)


async def test_it_comes_back_until_acknowledged_and_again_after_a_move(bot, clock):
    desk, made = bot.desk, await book(bot, at(29, 11))
    await desk.book(at(29, 9), "No number")
    clock.advance(hours=3)
    assert await desk.claim_outgoing(prefix="mail:") == []
    [first] = await desk.claim_outgoing(prefix="a")
    assert "Tuesday 29 December at 11:00 am (Robin)" in first.reply.text
    assert await desk.claim_outgoing() == []
    clock.advance(minutes=10)
    [second] = await desk.claim_outgoing()
    assert [await desk.acknowledge(each.token) for each in (first, second)] == [False, True]
    await desk.move(made.id, at(29, 17), notify=False)
    clock.now = at(28, 14)
    assert await reminded_at(bot, clock, at(29, 17)) == [at(28, 17)]


async def test_those_that_must_wait_hide_none_that_is_due(bot, clock):
    await book(bot, at(29, 11))
    clock.advance(hours=3)
    await bot.desk.book(at(28, 17), "Sam", customer_id="b", force=True, notify=False)
    assert [each.customer_id for each in await bot.desk.claim_outgoing(limit=1)] == ["a"]


@pytest.mark.parametrize("typed", ["9-8", "late", "21:00", "21:00-21:00", True, 8])
def test_unclear_quiet_hours_are_refused(typed):
    with pytest.raises(BookingError, match="quiet_hours"):
        business(quiet_hours=typed)


async def test_a_reminder_that_is_due_within_this_second_holds_nothing_up(url, clock):
    async with bot_on(url, business(reminder_hours=2.667), clock=clock) as bot:  # 2:40:01.2
        await book(bot, at(29, 16))
        clock.now = at(29, 13, 19) + timedelta(seconds=58.5)
        sent = await asyncio.wait_for(drain(bot.desk), 30)
        clock.advance(seconds=1)
        assert len(sent + await drain(bot.desk)) == 1
