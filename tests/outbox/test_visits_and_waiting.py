"""The waiting list in a customer's words, and visits of several parts in the outbox."""

from datetime import date, datetime

import pytest

from tests.outbox.conftest import drain
from tests.support import bot_on, business, sql, tell

WEDNESDAY = date(2026, 12, 30)
FOR_TWO = "book Thursday at 9 for me and my son", "Robin Hale", "Leo Hale", "yes"


@pytest.fixture
async def bot(url, clock):
    async with bot_on(url, business(waiting_list=True), clock=clock) as opened:
        yield opened


async def booked(bot):
    return [(a.name, f"{a.starts_at:%a %H:%M}") for a in await bot.desk.appointments_of("a")]


async def test_a_displaced_visit_is_booked_again_whole(bot):
    await tell(bot, "a", *FOR_TWO)
    await bot.desk.block(datetime(2026, 12, 31, 9), datetime(2026, 12, 31, 12), displace=True)
    assert len(await drain(bot.desk)) == 1
    await tell(bot, "a", "Wednesday at 11", "yes")
    assert await booked(bot) == [("Robin Hale", "Wed 11:00"), ("Leo Hale", "Wed 11:30")]


async def test_a_visit_waits_for_room_for_all_of_it_and_moves_whole(bot):
    await tell(bot, "a", *FOR_TWO)
    hours = [datetime(2026, 12, 30, *at) for at in ((9,), (9, 30), (10,), (18,))]
    first, second, _ = [await bot.desk.block(*hours[n : n + 2]) for n in range(3)]
    await tell(bot, "a", "move it to Wednesday", "put me on the waiting list", "Wednesday")
    await bot.desk.cancel(first.id)
    assert await drain(bot.desk) == []
    await bot.desk.cancel(second.id)
    assert [each.kind for each in await drain(bot.desk)] == ["opening"]
    await tell(bot, "a", "yes", "yes")
    assert await booked(bot) == [("Robin Hale", "Wed 09:00"), ("Leo Hale", "Wed 09:30")]
    assert await drain(bot.desk) == [] and await bot.desk.waiting() == []


@pytest.mark.parametrize(
    ("shop", "text", "stays"),
    [
        ("barber", "am I still on the waitlist?", True),
        ("barber", "don't take me off the waiting list", True),
        ("barber", "take me off the list", False),
        ("barber", "I don't want to be on the waiting list any more", False),
        ("consultorio", "¿estoy en la lista de espera?", True),
        ("consultorio", "ya no quiero estar en la lista de espera", False),
    ],
)
async def test_asking_about_the_list_and_leaving_it(sqlite_url, shop, text, stays):
    async with bot_on(sqlite_url, business(shop, waiting_list=True)) as bot:
        await bot.desk.wait("a", WEDNESDAY)
        reply = (await bot.handle("a", text)).reply
        assert (bool(await bot.desk.waiting()), "30" in reply.text) == (stays, stays)
        assert (await bot.desk.conversation("a")).intent is None


async def test_leaving_in_the_middle_of_joining_ends_the_question(bot):
    await tell(bot, "a", "put me on the waiting list", "take me off the waiting list")
    assert (await bot.desk.conversation("a")).intent is None


async def test_forget_leaves_nothing_in_any_table(url, bot):
    await tell(bot, "a", *FOR_TWO)
    await bot.desk.wait("a", WEDNESDAY, name="Robin Hale")
    await bot.desk.block(datetime(2026, 12, 31, 9), datetime(2026, 12, 31, 12), displace=True)
    [displaced] = await bot.desk.claim_outgoing()
    await bot.desk.send("a", "Sorry, Robin Hale.")
    await bot.desk.forget("a")
    assert not await bot.desk.acknowledge(displaced.token)
    await bot.desk.bounce(displaced, "Too late.")
    assert await drain(bot.desk) == []
    for table in "conversations", "booking_messages", "booking_outbox", "booking_waiting":
        assert await sql(url, f"SELECT * FROM {table}") == [], table
    assert "Hale" not in str(await sql(url, "SELECT * FROM appointments"))
