"""A message counts once across the routing, on both databases."""

import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy.ext.asyncio import create_async_engine

from booking import BookingError
from tests.support import sql, tell
from tests.switchboard.conftest import NOW, drafts

UP_TO_THE_SUMMARY = "book the barber Tuesday at 2pm", "Robin Hale"


async def test_a_redelivery_after_a_switch_and_a_restart_gets_its_first_result(switchboard, url):
    async with switchboard(url) as board:
        asked = await board.handle("a", "hello", message_id="m0")
        await tell(board, "a", *UP_TO_THE_SUMMARY)
        first = await board.handle("a", "yes", message_id="m1")
        await tell(board, "a", "book the garage Tuesday at 2pm", "Robin Hale", "ab12")
    async with switchboard(url) as board:
        again = await board.handle("a", "yes", message_id="m1")
        assert again.appointment.id == first.appointment.id
        made = {"appointment": again.appointment, "appointments": again.appointments}
        assert again == replace(first, duplicate=True, **made)
        assert await board.handle("a", "hello", message_id="m0") == replace(asked, duplicate=True)
        assert await sql(url, "SELECT business FROM appointments") == [("barber",)]
        done = await board.handle("a", "yes")
        assert done.appointment.details == {"plate": "AB12"}


async def test_two_workers_given_the_same_message_count_it_once(switchboard, url):
    async with switchboard(url) as one, switchboard(url) as other:
        await tell(one, "a", *UP_TO_THE_SUMMARY)
        results = await asyncio.gather(
            *(board.handle("a", "yes", message_id="m") for board in (one, other) * 3)
        )
    assert [result.duplicate for result in results].count(False) == 1
    assert len({(result.reply, result.appointment.id) for result in results}) == 1


@pytest.mark.parametrize("business_committed", [True, False])
async def test_a_crash_before_the_fronts_commit_loses_and_doubles_nothing(
    switchboard, url, business_committed
):
    async with switchboard(url) as board:
        await tell(board, "a", *UP_TO_THE_SUMMARY)
        handle = board.bots["barber"].handle

        async def crash(*arguments, **options):
            if business_committed:
                await handle(*arguments, **options)
            raise ConnectionError

        board.bots["barber"].handle = crash
        with pytest.raises(ConnectionError):
            await board.handle("a", "yes", message_id="m")
    async with switchboard(url) as board:
        # Routed afresh, the yes would now confirm this other summary.
        await tell(board, "a", "book the garage Tuesday at 2pm", "Robin Hale", "ab12")
        retried = await board.handle("a", "yes", message_id="m")
    assert "You're booked" in retried.reply.text and not retried.duplicate
    assert await sql(url, "SELECT id, business FROM appointments") == [
        (retried.appointment.id, "barber")
    ]


async def test_a_duplicate_does_not_bring_back_what_one_business_forgot(board):
    await board.handle("a", "book the barber Tuesday", message_id="m")
    await board.bots["barber"].desk.forget("a")
    assert (await board.handle("a", "book the barber Tuesday", message_id="m")).duplicate
    assert await drafts(board) == {}


async def test_forgetting_and_pruning_reach_every_business_and_the_front(switchboard, url):
    async with switchboard(url) as board:
        for customer in "ab":
            for number, text in enumerate(["hi, I'm Robin", "barber", "garage"]):
                await board.handle(customer, text, message_id=f"m{number}")
        assert await board.forget("a") and not await board.forget("a")
        for table in "conversations", "booking_messages":
            assert await sql(url, f"SELECT DISTINCT customer_id FROM {table}") == [("b",)]
        board.clock = lambda: NOW + timedelta(31)
        assert (await board.prune())["messages"] == 7
        assert await sql(url, "SELECT * FROM booking_messages") == []


async def test_a_closed_switchboard_says_so(switchboard):
    with pytest.raises(BookingError, match="not open"):
        await switchboard().handle("a", "hi")


async def test_all_businesses_can_share_one_connection(switchboard, postgres_url):
    address = "postgresql+asyncpg:" + postgres_url.partition(":")[2]
    engine = create_async_engine(address, pool_size=1, max_overflow=0)
    try:
        async with switchboard(engine) as board:
            await tell(board, "a", *UP_TO_THE_SUMMARY)
            assert (await board.handle("a", "yes", message_id="m")).appointment
    finally:
        await engine.dispose()


async def test_a_yes_that_comes_with_the_request_confirms_nothing(switchboard, url):
    async with switchboard(url) as board:
        await tell(board, "a", *UP_TO_THE_SUMMARY, "yes")
        await asyncio.gather(board.handle("a", "cancel my appointment"), board.handle("a", "ok"))
        assert await board.bots["barber"].desk.appointments_of("a")
        assert (await board.handle("a", "yes")).appointment.status == "cancelled"


async def test_a_new_id_takes_everything_along(switchboard, url):
    async with switchboard(url) as board:
        await board.handle("a", "book the barber Tuesday", message_id="m")
        await board.change_id("a", "b")
        assert (await drafts(board, "b"))["barber"] == {"date": "2026-12-29"}
        assert await sql(url, "SELECT DISTINCT customer_id FROM booking_messages") == [("b",)]
