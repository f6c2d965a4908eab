"""A task may be cancelled wherever it waits."""

import asyncio
import gc
from contextlib import suppress
from itertools import count as numbers

import pytest

from booking import TryAgain
from booking.db.shield import uninterrupted
from tests.faults.checker import leased
from tests.storage.helpers import count, host_engine, table_names, up_to_the_summary
from tests.support import bot_on, sql


class CancelledAt:
    """Awaits a coroutine, and cancels its task when it suspends for the nth time."""

    def __init__(self, coroutine, nth, insistent):
        self._coroutine, self._nth, self._insistent = coroutine, nth, insistent

    def __await__(self):
        resume, value, task = self._coroutine.send, None, asyncio.current_task()
        for suspension in numbers():
            try:
                waited_for = resume(value)
            except StopIteration as stop:
                return stop.value
            # An insistent caller, as anyio is, also cancels the waits of the cleaning up.
            if suspension == self._nth or (self._insistent and suspension > self._nth):
                asyncio.get_running_loop().call_soon(task.cancel)
            try:
                resume, value = self._coroutine.send, (yield waited_for)
            except BaseException as error:
                resume, value = self._coroutine.throw, error


async def is_cancelled(coroutine, nth, insistent=False):
    task = asyncio.ensure_future(CancelledAt(coroutine, nth, insistent))
    with suppress(asyncio.CancelledError):
        await task
    return task.cancelled()


@pytest.mark.parametrize("insistent", [False, True], ids=["once", "insistently"])
@pytest.mark.parametrize("is_hosts", [False, True], ids=["url", "engine"])
async def test_a_booking_cancelled_at_any_wait_is_whole_or_absent(url, is_hosts, insistent):
    outcomes = set()
    async with host_engine(url) as engine, bot_on(engine if is_hosts else url) as bot:
        for nth in numbers():
            customer = f"c{nth}"
            theirs = f"WHERE customer_id = '{customer}'"
            await up_to_the_summary(bot, customer)
            if not await is_cancelled(bot.handle(customer, "yes", message_id="y"), nth, insistent):
                break
            stored = await sql(
                url,
                f"""SELECT (SELECT count(*) FROM appointments {theirs}),
                    (SELECT count(*) FROM booking_messages {theirs} AND message_id = 'y'),
                    (SELECT count(*) FROM conversations {theirs} AND intent IS NULL)""",
            )
            assert stored in ([(0, 0, 0)], [(1, 1, 1)])
            assert not await leased(url)
            again = await bot.handle(customer, "yes", message_id="y")
            assert again.duplicate == (stored == [(1, 1, 1)])
            assert await count(url, f"appointments {theirs}") == 1
            outcomes.add(again.duplicate)
            await bot.desk.cancel(again.appointment.id)
    assert outcomes == {False, True}


async def test_a_step_that_fails_after_its_caller_was_cancelled_logs_nothing(caplog):
    async def step():
        caller.cancel()
        await asyncio.sleep(0.01)
        raise TryAgain

    gc.collect()  # what earlier tests left behind
    caplog.clear()
    caller = asyncio.create_task(uninterrupted(step()))
    await asyncio.wait([caller])
    assert caller.cancelled()
    caller = None
    gc.collect()
    assert not caplog.records


async def test_a_cancelled_waiter_gives_up_its_place_in_the_queue(url, bot):
    async with bot.turn("a", "first"):
        second, third = (asyncio.create_task(bot.handle("a", text)) for text in ("second", "third"))
        await asyncio.sleep(0)
        second.cancel()
    await third
    assert [exchange.text for exchange in await bot.desk.transcript("a")] == ["first", "third"]


@pytest.mark.parametrize("nth", [0, 1, 2, 5, 20])
async def test_a_cancelled_first_opening_leaves_all_tables_or_none(url, no_tables, nth):
    async def open_and_close():
        async with bot_on(url):
            pass

    assert await is_cancelled(open_and_close(), nth)
    left = await table_names(url)
    await open_and_close()
    assert left in (set(), await table_names(url))
