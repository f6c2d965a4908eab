"""What the desk's page reads: the day's sheet, a search, the inbox, and whether anything is new."""

import asyncio
from datetime import UTC, date, datetime, time, timedelta

import pytest

from booking import BookingError
from tests.support import START, bot_on, business, sql, tell

TUESDAY = date(2026, 12, 29)
STUDIO = {
    "hours": {"mon-fri": "09:00-13:00, 14:00-19:00"},
    "services": [
        {"name": "Physio"},
        {"name": "Yoga", "duration_minutes": 60, "capacity": 3, "starts": {"tue": "10:00, 18:00"}},
    ],
    "staff": [
        {"id": "h", "name": "Hannah"},
        {"name": "Omar", "services": ["Physio"], "hours": {"tue": "11:00-16:00"}},
    ],
}


def at(hour, minute=0, day=TUESDAY):
    return datetime.combine(day, time(hour, minute), UTC)


@pytest.fixture
async def bot(url):
    async with bot_on(url, business(hours={"daily": "09:00-18:00"})) as bot:
        yield bot


async def test_the_sheet_has_each_persons_hours_bookings_blocks_and_classes(url):
    async with bot_on(url, business(**STUDIO)) as bot:
        await bot.desk.book(at(11), "Robin", service="Physio", staff="Omar")
        await bot.desk.block(at(15), at(16), reason="Meeting")
        for name in "Ana", "Ben":
            await bot.desk.book(at(18), name, service="Yoga")
        hannah, omar = await bot.desk.sheet(TUESDAY)
        assert [column.hours for column in await bot.desk.sheet(date(2027, 1, 2))] == [[], []]
        assert len(await bot.desk.sheet(date.max)) == len(await bot.desk.sheet(date.min)) == 2
    assert omar.hours == [(at(11), at(13)), (at(14), at(16))]
    assert [each.name for each in hannah.appointments] == ["Meeting"]
    assert {each.name for each in omar.appointments} == {"Meeting", "Robin"}
    classes = {each.starts_at: (len(each.places), each.capacity) for each in hannah.classes}
    assert classes == {at(10): (0, 3), at(18): (2, 3)} and omar.classes == []


async def test_the_sheet_follows_a_renamed_person_and_keeps_one_who_left(url):
    async with bot_on(url, business(**STUDIO)) as bot:
        await bot.desk.book(at(12), "Ana", service="Physio", staff="Hannah")
        await bot.desk.book(at(12), "Ben", service="Physio", staff="Omar")
    async with bot_on(url, business(**STUDIO | {"staff": [{"id": "h", "name": "Hana"}]})) as bot:
        sheet = await bot.desk.sheet(TUESDAY)
    assert [(c.staff, c.appointments[0].name) for c in sheet] == [("Hana", "Ana"), ("Omar", "Ben")]


async def test_openings_need_no_notice_and_ignore_the_booking_that_moves(bot):
    assert (await bot.desk.openings(START.date()))[0] == time(10)
    assert await bot.desk.openings(TUESDAY + timedelta(weeks=100))
    booked = await bot.desk.book(at(11), "Robin")
    assert time(11, 15) not in await bot.desk.openings(TUESDAY)
    assert time(11, 15) in await bot.desk.openings(TUESDAY, moving=booked.id)


async def test_searching_by_name_or_phone(bot):
    people = {
        "José Núñez": {"details": {"phone": "+44 7700 900-123"}},
        "SIOBHÁN O’Brien": {"customer_id": "whatsapp:+353871234567"},
        "Ирина 100%": {"customer_id": "web:ab900123cd"},
    }
    for hour, (name, more) in enumerate(people.items(), 9):
        await bot.desk.book(at(hour), name, **more)
    await bot.desk.block(at(16), at(17), reason="José's training")
    jose, siobhan, irina = ([name] for name in people)
    searches = {
        **dict.fromkeys(["jose", "NUÑEZ jo", "07700 900123", "(900) 123"], jose),
        **dict.fromkeys(["siobhan", "o'brien", "obrien", "087 123"], siobhan),
        "ирина": irina,
        **{text: [] for text in ["", "%", "_", "*", "[", "\0", "12", "jose brien", "' OR 1 --"]},
    }
    for text, names in searches.items():
        assert [each.name for each in await bot.desk.search(text)] == names, text
    with pytest.raises(BookingError, match="100 characters"):
        await bot.desk.search("a" * 101)


async def test_a_search_puts_the_upcoming_first_then_the_latest(bot):
    starts = {n: at(12, day=TUESDAY + timedelta(n)) for n in (-9, 3, -5, 1, 2)}
    made = {n: await bot.desk.book(start, "Robin", force=True) for n, start in starts.items()}
    await bot.desk.cancel(made[2].id)
    found = await bot.desk.search("rob")
    assert [each.id for each in found] == [made[n].id for n in (1, 3, 2, -5, -9)]
    assert (await bot.desk.appointment(made[2].id)).status == "cancelled"
    assert await bot.desk.appointment(2**70) is None


async def test_the_last_booking_says_who_a_customer_is(bot):
    await bot.desk.book(at(12), "Rob", customer_id="a")
    await bot.desk.book(at(9), "Robin", customer_id="a")
    found = await bot.desk.last_bookings(["a", "b"])
    assert {customer: each.name for customer, each in found.items()} == {"a": "Robin"}


async def test_a_hand_off_is_answered_until_the_customer_writes_again(bot):
    async def answered():
        return [each.is_answered for each in await bot.desk.hand_offs()]

    await tell(bot, "b", "book")
    await tell(bot, "a", "I want to talk to a person")
    assert await answered() == [False]
    await bot.desk.send("a", "Hello")
    assert await answered() == [True]
    [message] = await bot.desk.claim_outgoing()
    await bot.desk.acknowledge(message.token)
    assert await answered() == [True]
    await tell(bot, "a", "Do you sell vouchers?")
    assert await answered() == [False]
    await bot.desk.release("a")
    assert await answered() == []


async def test_someone_whom_nobody_answered_stays_listed_after_the_hand_off_lapses(url, bot):
    await tell(bot, "a", "I want to talk to a person")
    async with bot_on(url, now=START + timedelta(3)) as later:
        assert [each.has_lapsed for each in await later.desk.hand_offs()] == [True]
        assert await later.desk.release("a") is False
        assert await later.desk.hand_offs() == []


async def test_taking_over_silences_the_bot(bot):
    await tell(bot, "a", "hello")
    for customer in "a", "has never written":
        await bot.desk.take_over(customer)
        assert (await tell(bot, customer, "book")).reply is None


async def test_a_message_sent_again_under_its_request_id_counts_once(bot):
    await asyncio.gather(*(bot.desk.send("a", "Hello", request_id="r") for _ in range(3)))
    await bot.desk.send("a", "Hello", request_id="s")
    assert len(await bot.desk.outbox()) == 2


async def test_what_was_not_understood(bot):
    await tell(bot, "a", "hello", "qwfp zxcv", "book")
    [miss] = await bot.desk.not_understood()
    assert (miss.customer_id, miss.text) == ("a", "qwfp zxcv") and miss.reply


async def test_following_the_changes_from_now_on(bot):
    assert await bot.desk.last_cursor() == 0
    await bot.desk.book(at(9), "Ana")
    cursor = await bot.desk.last_cursor()
    await bot.desk.book(at(10), "Ben")
    assert [each.appointment.name for each in await bot.desk.changes(cursor)] == ["Ben"]


async def test_several_notes_at_once(bot):
    await bot.desk.remember("a", "1")
    await bot.desk.remember("b", "2", until=at(0) - timedelta(9))
    assert await bot.desk.recall_each(["a", "b", "c"]) == {"a": "1"}


async def test_the_fingerprint_changes_with_all_that_a_page_shows(url):
    async with bot_on(url, business(waiting_list=True)) as bot:
        seen = [await bot.desk.fingerprint()]
        for change in (
            lambda: bot.desk.book(at(9), "Robin", customer_id="a"),
            lambda: sql(url, "UPDATE appointments SET confirmed_at = starts_at"),
            lambda: sql(url, "UPDATE appointments SET late_at = starts_at"),
            lambda: tell(bot, "b", "qwfp zxcv"),
            lambda: tell(bot, "c", "I want to talk to a person"),
            lambda: tell(bot, "c", "hello?"),
            lambda: bot.desk.send("c", "Hello"),
            lambda: bot.desk.wait("d", TUESDAY),
        ):
            await change()
            seen.append(await bot.desk.fingerprint())
        assert len(set(seen)) == len(seen)
        assert await bot.desk.fingerprint() == seen[-1]
