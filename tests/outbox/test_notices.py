"""What the desk's changes, and the waiting list, put in the outbox."""

from datetime import date, datetime, time, timedelta

import pytest

from booking import BookingError, Taken
from tests.outbox.conftest import drain, texts
from tests.support import bot_on, business, sql

WEDNESDAY = date(2026, 12, 30)
TEN = time(10), time(10)


def at(hour, minute=0, day=30):
    return datetime(2026, 12, day, hour, minute)


@pytest.fixture
async def desk(url, clock):
    async with bot_on(url, business(waiting_list=True), clock=clock) as bot:
        yield bot.desk


async def test_nobody_is_told_when_asked_not_to_or_without_an_id(desk):
    known, unknown = (
        await desk.book(at(9), "A", customer_id="a", notify=False),
        await desk.book(at(10), "B"),
    )
    await desk.move(known.id, at(11), notify=False)
    await desk.cancel(known.id, notify=False)
    await desk.cancel(unknown.id)
    assert await desk.outbox() == []


async def test_a_repeated_request_tells_once(desk):
    made = await desk.book(at(9), "A", customer_id="a", notify=False)
    for _ in range(2):
        await desk.move(made.id, at(11), request_id="r")
    assert [each.kind for each in await drain(desk)] == ["moved"]


async def test_displacing_spares_what_is_over(desk, clock):
    for hour in 9, 11, 15:
        await desk.book(at(hour), str(hour), customer_id=str(hour), notify=False)
    clock.advance(days=2)
    assert [each.name for each in await desk.in_the_way(at(0), at(14))] == ["9", "11"]
    block = await desk.block(at(0), at(14), displace=True)
    assert block.starts_at.time() == time(9, 30)
    assert [each.name for each in await desk.agenda(WEDNESDAY)] == ["9", None, "15"]
    assert [each.customer_id for each in await drain(desk) if each.kind == "displaced"] == ["11"]


async def test_another_block_in_the_way_changes_nothing(desk):
    await desk.book(at(9), "A", customer_id="a", notify=False)
    lunch = await desk.block(at(12), at(13))
    with pytest.raises(Taken, match=f"block {lunch.id}"):
        await desk.block(at(9), at(14), displace=True)
    assert len(await desk.agenda(WEDNESDAY)) == 2
    assert await desk.outbox() == []


async def test_one_persons_block_displaces_no_booking_of_someone_who_has_left(url):
    async with bot_on(url, "clinic") as bot:
        await bot.desk.book(at(10), "Ana", customer_id="a", notify=False, service="Limpieza")
        await sql(url, "UPDATE appointments SET staff = 'Dr. Gone'")
        with pytest.raises(Taken, match="Reassign"):
            await bot.desk.block(at(9), at(14), staff="Vega", displace=True)


async def test_a_whole_class_hears_of_its_new_teacher(url):
    yoga = {"name": "Yoga", "capacity": 4, "starts": {"wed": "10:00"}}
    shop = business(services=[yoga], staff=[{"name": "Ines"}, {"name": "Omar"}])
    async with bot_on(url, shop) as bot:
        for customer in "ab":
            place = await bot.desk.book(
                at(10), customer, customer_id=customer, notify=False, staff="Ines"
            )
        await bot.desk.move(place.id, at(10), staff="Omar")
        told = {each.customer_id: "Omar" in each.reply.text for each in await drain(bot.desk)}
    assert told == {"a": True, "b": True}


async def test_a_visit_gets_one_reminder_and_is_confirmed_whole(url, bot, clock):
    for minute, name in (0, "Robin"), (30, "Leo"):
        await bot.desk.book(at(16, minute, day=29), name, customer_id="a", notify=False)
    await sql(url, "UPDATE appointments SET visit = 'v'")
    clock.advance(hours=6, minutes=10)
    [text] = texts(await drain(bot.desk))
    assert "Robin" in text and "Leo" in text
    clock.advance(hours=1)
    assert await drain(bot.desk) == []
    await bot.handle("a", "yes")
    assert all(each.confirmed_at for each in await bot.desk.appointments_of("a"))


@pytest.mark.parametrize(("cancelled", "left"), [(1, "Leo"), (2, "Robin")])
async def test_what_is_left_of_a_visit_is_still_reminded(url, bot, clock, cancelled, left):
    for minute, name in (0, "Robin"), (30, "Leo"):
        await bot.desk.book(at(16, minute, day=29), name, customer_id="a", notify=False)
    await sql(url, "UPDATE appointments SET visit = 'v'")
    clock.advance(hours=7)
    await bot.desk.claim_outgoing(retry_after=timedelta(0))
    await bot.desk.cancel(cancelled, alone=True, notify=False)
    [text] = texts(await drain(bot.desk))
    assert [name for name in ("Robin", "Leo") if name in text] == [left]


async def test_an_opening_that_is_gone_is_not_sent_and_the_place_is_kept(desk):
    first = await desk.book(at(10), "X")
    entry = await desk.wait("a", WEDNESDAY, between=TEN)
    assert await desk.wait("a", WEDNESDAY, between=TEN) == entry
    await desk.cancel(first.id)
    assert await desk.claim_outgoing(retry_after=timedelta(0))
    second = await desk.book(at(10), "Y", force=True)
    assert await drain(desk) == []
    assert await desk.waiting() == [entry]
    await desk.cancel(second.id)
    assert [each.kind for each in await drain(desk)] == ["opening"]


async def test_two_gaps_serve_two_customers_at_once(desk):
    await desk.block(at(9), at(10))
    await desk.block(at(11), at(23))
    for customer in "abc":
        await desk.wait(customer, WEDNESDAY)
    first, second = await drain(desk)
    assert (first.customer_id, second.customer_id) == ("a", "b")
    assert "10:00" in first.reply.text and "10:30" in second.reply.text


async def test_entries_expire_and_are_erased(url, desk, clock):
    await desk.book(at(10), "X")
    for customer in "ab":
        await desk.wait(customer, WEDNESDAY, between=TEN, name="Zebedee")
    assert await desk.forget("a")
    assert [each.customer_id for each in await desk.waiting()] == ["b"]
    clock.advance(days=2, minutes=1)
    assert await desk.waiting() == []
    await desk.prune()
    assert await sql(url, "SELECT * FROM booking_waiting") == []


async def test_a_mistaken_wish_is_refused(bot, desk):
    for call in (
        bot.desk.wait("a", WEDNESDAY),
        desk.wait("a", date(2026, 12, 1)),
        desk.wait("a", WEDNESDAY, service="Nonesuch"),
    ):
        with pytest.raises(BookingError):
            await call


async def test_a_new_id_keeps_the_messages_on_their_way(bot):
    await bot.desk.book(datetime(2027, 1, 5, 10), "Robin", customer_id="b")
    await bot.desk.change_id("b", "c")
    assert [(each.customer_id, each.kind) for each in await bot.desk.outbox()] == [("c", "booked")]
