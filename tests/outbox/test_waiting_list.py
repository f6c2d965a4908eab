"""Who is offered a freed place, for how long it is theirs, and when an entry ends."""

import asyncio
from datetime import date, datetime, time, timedelta

import pytest

from booking import Taken
from booking.appointments.desk.offers import Offering
from tests.outbox.conftest import drain
from tests.support import bot_on, business, tell

WEDNESDAY, THURSDAY = date(2026, 12, 30), date(2026, 12, 31)
SIX = datetime(2026, 12, 30, 18)
GYM = {
    "waiting_list": True,
    "reminder_hours": 0,
    "hours": {"daily": "08:00-20:00"},
    "services": [
        {"name": "Spin", "capacity": 2, "starts": {"wed, thu": "18:00"}},
        {"name": "Massage"},
    ],
}


@pytest.fixture
async def bot(url, clock):
    """Kit (1) and Lee (2) fill the class, and a, b and c wait for it."""
    async with bot_on(url, business(**GYM), clock=clock) as opened:
        for name in "Kit", "Lee":
            await opened.desk.book(SIX, name, service="Spin")
        for customer in "abc":
            await opened.desk.wait(customer, WEDNESDAY, service="Spin")
        assert await drain(opened.desk) == []
        yield opened


@pytest.fixture
def desk(bot):
    return bot.desk


async def told(desk):
    return [each.customer_id for each in await drain(desk) if each.kind == "opening"]


async def waiting(desk):
    return [each.customer_id for each in await desk.waiting()]


async def test_an_offer_names_the_class_and_is_held_for_its_customer(bot, desk):
    await desk.cancel(1)
    [offer] = await drain(desk)
    assert offer.customer_id == "a" and "(Spin)" in offer.reply.text and "10:30" in offer.reply.text
    refused = await bot.handle("z", "spin on Wednesday at 6pm, I'm Max Holt")
    assert "Shall I book" not in refused.reply.text
    with pytest.raises(Taken, match="waiting list"):
        await desk.book(SIX, "Max", service="Spin")
    assert (await tell(bot, "a", "yes", "Robin Hale", "yes")).appointment.service == "Spin"
    assert await told(desk) == [] and await waiting(desk) == ["b", "c"]


async def test_an_offer_beats_a_summary_that_a_stranger_already_has(bot, desk):
    await desk.cancel(1)
    await bot.handle("z", "spin on Wednesday at 6pm, I'm Max Holt")
    assert await told(desk) == ["a"]
    assert not (await bot.handle("z", "yes")).appointment


async def test_the_desk_gives_a_held_place_to_its_holder_or_by_force(desk):
    await desk.cancel(1)
    await desk.cancel(2)
    assert await told(desk) == ["a", "b"]
    await desk.book(SIX, "Robin", service="Spin", customer_id="a")
    await desk.book(SIX, "Max", service="Spin", force=True)
    assert await told(desk) == []
    assert [(each.customer_id, each.told_at) for each in await desk.waiting()] == [
        ("b", None),
        ("c", None),
    ]


async def test_each_has_half_an_hour_once_and_then_anyone_may_book(desk, clock):
    await desk.cancel(1)
    offers = {}
    for minute in range(0, 150, 10):
        offers |= dict.fromkeys([minute] * bool(who := await told(desk)), who)
        clock.advance(minutes=10)
    assert offers == {0: ["a"], 30: ["b"], 60: ["c"]}
    assert await desk.free_times(WEDNESDAY, service="Spin") == [time(18)]


async def test_declining_or_leaving_passes_it_on_at_once(desk):
    await desk.cancel(1)
    assert await told(desk) == ["a"]
    assert await desk.pass_on("a") and not await desk.pass_on("a")
    assert await told(desk) == ["b"]
    await desk.stop_waiting("b")
    assert await told(desk) == ["c"] and await waiting(desk) == ["a", "c"]


async def test_an_unsent_offer_is_withdrawn_once_it_has_passed_on(desk, clock):
    await desk.cancel(1)
    assert await desk.claim_outgoing(prefix="nobody:") == []
    clock.advance(minutes=30)
    await desk.claim_outgoing(prefix="nobody:")
    assert await told(desk) == ["b"]


async def test_several_senders_make_one_offer_of_each_place(url, bot, clock):
    async with bot_on(url, business(**GYM), clock=clock) as rival:
        await bot.desk.cancel(1)
        await bot.desk.cancel(2)
        each = await asyncio.gather(*(told(one.desk) for one in [bot, rival] * 3))
    assert sorted(who for some in each for who in some) == ["a", "b"]


async def test_no_offer_goes_at_night_and_nothing_is_held_meanwhile(desk, clock):
    clock.advance(hours=12)
    await desk.cancel(1)
    assert await told(desk) == [] and await desk.free_times(WEDNESDAY, service="Spin")
    clock.advance(hours=10)
    assert await told(desk) == ["a"]


async def test_only_the_booking_that_was_waited_for_ends_an_entry(desk):
    await desk.wait("a", THURSDAY, service="Spin", name="Leo")
    await desk.book(SIX.replace(hour=10), "Robin", service="Massage", customer_id="a")
    await desk.book(SIX + timedelta(1), "Robin", service="Spin", customer_id="a")
    assert len(await desk.waiting("a")) == 2
    await desk.book(SIX + timedelta(1), "Leo Hale", service="Spin", customer_id="a")
    assert [each.wish.day for each in await desk.waiting("a")] == [WEDNESDAY]


async def test_one_entry_of_a_day_can_be_taken_off(desk):
    other = await desk.wait("a", WEDNESDAY, service="Massage")
    assert not await desk.stop_waiting("b", entry_id=other.id)
    assert await desk.stop_waiting("a", entry_id=other.id)
    assert [each.wish.service for each in await desk.waiting("a")] == ["Spin"]


async def test_an_entry_to_move_ends_with_its_booking(desk):
    own = await desk.book(SIX + timedelta(1), "Sam", service="Spin", customer_id="d")
    await desk.wait("d", WEDNESDAY, appointment_id=own.id)
    await desk.cancel(own.id)
    assert await desk.waiting("d") == []


async def test_a_move_frees_its_old_time(desk):
    await desk.move(1, SIX + timedelta(1))
    assert await told(desk) == ["a"]


async def test_those_who_wait_hear_that_the_class_is_called_off(desk):
    await desk.cancel(1)
    await drain(desk)
    await desk.block(SIX, SIX + timedelta(hours=1), displace=True)
    sent = await drain(desk)
    assert [(each.customer_id, each.kind) for each in sent] == [(c, "called_off") for c in "abc"]
    assert "Spin on Wednesday 30 December" in sent[0].reply.text and await waiting(desk) == []


async def test_a_calendar_that_cannot_be_read_calls_no_class_off(url, clock):
    async with bot_on(url, business(**GYM, calendars=["unread.ics"]), clock=clock) as bot:
        await bot.desk.wait("a", WEDNESDAY, service="Spin")
        assert await drain(bot.desk) == [] and await waiting(bot.desk) == ["a"]


async def test_a_wide_gap_is_not_offered_time_after_time(desk, clock):
    clock.advance(days=1)
    await desk.wait("d", date(2026, 12, 29), service="Massage")
    offers = []
    for _ in range(12):
        offers += await told(desk)
        clock.advance(minutes=20)
    assert offers == ["d"]


async def test_a_booking_has_no_entry_looked_at_again(desk, monkeypatch):
    monkeypatch.setattr(Offering, "_look_at", None)
    await desk.book(SIX.replace(hour=10), "Max", service="Massage", customer_id="z", notify=False)
    await desk.cancel((await desk.book(SIX + timedelta(1), "Max", service="Spin")).id)
    assert await desk.claim_outgoing() == []


async def test_a_question_leaves_the_offer_open(bot, desk):
    await desk.cancel(1)
    await drain(desk)
    await tell(bot, "a", "when are you open?", "yes please")
    assert (await desk.conversation("a")).slots_filled["time"] == "18:00"


async def test_entries_are_listed_with_the_appointments(bot):
    assert "waiting list" in (await bot.handle("a", "my appointments")).reply.text


@pytest.mark.parametrize(
    ("answers", "details"),
    [
        (["robin@", "it's robin@example.com"], {"email": "robin@example.com"}),
        (["07700 900123"], {"phone": "07700 900123"}),
        (["No, thanks"], {}),
        (["no"], {}),
    ],
)
async def test_a_visitor_is_asked_how_to_reach_them(bot, desk, answers, details):
    for text in "spin on Wednesday", "put me on the waiting list", "Robin Hale", *answers:
        await bot.handle("v", text, origin="192.0.2.1")
    [entry] = await desk.waiting("v")
    assert (entry.wish.name, entry.wish.details) == ("Robin Hale", details)


async def test_answers_given_on_joining_are_not_asked_for_again(url, clock):
    questions = [{"slot": "mail", "kind": "email", "ask": "Your address?"}]
    async with bot_on(url, business(**GYM, questions=questions), clock=clock) as bot:
        for name in "Kit", "Lee":
            await bot.desk.book(SIX, name, service="Spin")
        await tell(bot, "a", "spin on Wednesday", "join the waiting list", "Robin", "r@example.com")
        await bot.desk.cancel(1)
        await drain(bot.desk)
        made = (await tell(bot, "a", "yes", "yes")).appointment
    assert (made.name, made.details) == ("Robin", {"mail": "r@example.com"})


@pytest.mark.parametrize("texts", [["no thanks"], ["2"], ["3"], ["yes", "never mind"]])
async def test_each_way_of_declining_passes_the_offer_on(bot, desk, texts):
    await desk.wait("a", THURSDAY, service="Spin", between=(time(18), time(18)))
    for name in "Kit", "Lee":
        await desk.book(SIX + timedelta(1), name, service="Spin")
    await desk.cancel(1)
    assert await told(desk) == ["a"]
    await tell(bot, "a", *texts)
    assert await told(desk) == ["b"]
    assert len(await desk.waiting("a")) == (1 if texts == ["3"] else 2)


async def test_whoever_waits_to_move_is_not_asked_for_the_service_again(bot, desk):
    own = await desk.book(SIX + timedelta(1), "Max", customer_id="m", service="Spin", notify=False)
    await tell(bot, "m", "move it to Wednesday at 6pm", "put me on the waiting list")
    [entry] = await desk.waiting("m")
    assert (entry.wish.service, entry.wish.appointment) == ("Spin", own.id)
    for customer in "abc":
        await desk.stop_waiting(customer)
    await desk.cancel(1)
    assert await told(desk) == ["m"]
    moved = (await tell(bot, "m", "yes", "yes")).appointment
    assert (moved.id, moved.starts_at.date()) == (own.id, WEDNESDAY)
