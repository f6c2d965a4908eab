"""One turn per customer at a time, which commits once or not at all."""

import asyncio

import pytest

from booking import BookingError, TryAgain, handle_book
from booking.db import leases
from tests.faults.checker import leased
from tests.storage.helpers import SUMMARISED, count, everything, up_to_the_summary
from tests.support import bot_on, sql, stored_slots


async def test_messages_are_applied_in_order_of_arrival(bot):
    async def note(number):
        async with bot.turn("a", str(number)) as ctx:
            await asyncio.sleep(0.003 * (number % 3))
            ctx.store.setdefault("order", []).append(number)

    await asyncio.gather(*map(note, range(30)))
    assert (await bot.desk.conversation("a")).store == {"order": list(range(30))}


async def test_a_message_id_belongs_to_one_customer_of_one_business(url, bot):
    async with bot_on(url, "clinic") as clinic:
        for shop, customer in (bot, "a"), (bot, "b"), (clinic, "a"):
            assert not (await shop.handle(customer, "book", message_id="m")).duplicate
    assert (await bot.handle("a", "other words", message_id="m")).duplicate
    assert await count(url, "booking_messages") == 3


async def test_a_slow_turn_outlives_its_first_lease(url, short_leases, bot, rival):
    async with bot.turn("a", "book 5 January") as ctx:
        waiting = asyncio.create_task(rival.handle("a", "10am"))
        await asyncio.sleep(short_leases * 2)
        assert not waiting.done()
        await handle_book(ctx)
    await waiting
    assert await stored_slots(url) == {"date": "2027-01-05", "time": "10:00"}


async def test_more_slow_turns_than_connections_delay_nobody_else(url, bot):
    inside, finish = asyncio.Barrier(31), asyncio.Event()

    async def slow(number):
        async with bot.turn(f"slow{number}", "hello"):
            await inside.wait()
            await finish.wait()

    async with asyncio.timeout(30), asyncio.TaskGroup() as group:
        for number in range(30):
            group.create_task(slow(number))
        await inside.wait()
        await up_to_the_summary(bot)
        assert (await bot.handle("a", "yes")).appointment
        finish.set()
    assert await count(url, "booking_messages") == 33


async def test_a_turn_that_lost_its_lease_stores_nothing(url, bot, rival):
    await up_to_the_summary(bot)
    with pytest.raises(TryAgain, match="lost its lease"):
        async with bot.turn("a", "yes", message_id="late") as ctx:
            await sql(url, "UPDATE conversations SET lease_until = 0")
            await rival.handle("a", "actually 11am")
            await handle_book(ctx)
    assert await stored_slots(url) == SUMMARISED | {"time": "11:00"}
    assert await count(url, "appointments") == await count(url, "booking_changes") == 0
    assert not (await bot.handle("a", "yes", message_id="late")).duplicate


async def test_a_lapsed_lease_that_nobody_took_still_saves(url, bot):
    async with bot.turn("a", "book 5 January") as ctx:
        await sql(url, "UPDATE conversations SET lease_until = 0")
        await handle_book(ctx)
    assert await stored_slots(url) == {"date": "2027-01-05"}


async def test_too_long_a_wait_is_retryable(url, bot, rival, monkeypatch):
    monkeypatch.setattr(leases, "WAIT_SECONDS", 0.1)
    async with bot.turn("a", "book 5 January") as ctx:
        for other in bot, rival:
            with pytest.raises(TryAgain, match="still being handled"):
                await asyncio.create_task(other.handle("a", "10am"))
        await handle_book(ctx)
    await bot.handle("a", "10am")
    assert await stored_slots(url) == {"date": "2027-01-05", "time": "10:00"}


async def test_a_nested_turn_is_refused_for_the_same_customer_only(url, bot):
    async with bot.turn("a", "book 5 January") as ctx:
        with pytest.raises(BookingError, match="already open"):
            await bot.handle("a", "10am")
        await bot.handle("b", "book 6 January")
        await handle_book(ctx)
    assert await stored_slots(url, "a") == {"date": "2027-01-05"}
    assert await stored_slots(url, "b") == {"date": "2027-01-06"}


@pytest.mark.parametrize("customer", ["a", "newcomer"])
async def test_an_exception_before_the_commit_stores_nothing(url, bot, customer):
    await up_to_the_summary(bot)
    before = await everything(url)
    with pytest.raises(KeyError):
        async with bot.turn(customer, "yes", message_id="m") as ctx:
            ctx.slots["name"] = ctx.store["seen"] = "Changed"
            raise KeyError
    assert await everything(url) == before
    assert not (await bot.handle(customer, "yes", message_id="m")).duplicate


async def test_an_exception_after_the_commit_undoes_nothing(url, bot):
    await up_to_the_summary(bot)
    with pytest.raises(KeyError):
        async with bot.turn("a", "yes", message_id="m") as ctx:
            first = await handle_book(ctx)
            raise KeyError
    again = await bot.handle("a", "yes", message_id="m")
    assert again.duplicate and again.reply == first.reply
    assert await sql(url, "SELECT id FROM appointments") == [(again.appointment.id,)]


async def test_a_context_kept_after_its_turn_cannot_write(url, bot):
    with pytest.raises(KeyError):
        async with bot.turn("a", "hello") as ctx:
            raise KeyError
    for late in ctx.transaction, lambda: ctx.respond("Too late."):
        with pytest.raises(BookingError, match="turn has ended"):
            await late()
    assert await count(url, "conversations") == 0


async def test_a_message_sent_again_at_once_gets_a_turn_of_its_own(url, bot):
    await up_to_the_summary(bot)
    with pytest.raises(TryAgain):
        async with bot.turn("a", "yes", message_id="m") as ctx:
            await ctx.transaction()
            raise TryAgain
    assert (await bot.handle("a", "yes", message_id="m")).appointment
    assert await count(url, "appointments") == 1
    assert not await leased(url)
