"""Outside busy time at the desk and in the chat."""

import random
from datetime import UTC, date, datetime, time, timedelta

import pytest

from booking import BookingError, Taken
from booking.appointments.schedule import busy_times
from tests.support import bot_on, business, tell

DAY = date(2027, 1, 5)
JESS, SAM = {"name": "Jess Park", "id": "j"}, {"name": "Sam"}
PAIR = business(staff=[JESS, SAM])


def at(hour, minute=0, day=5):
    return datetime(2027, 1, day, hour, minute)


def spans(found):
    return [(f"{each.starts_at:%d %R}", f"{each.ends_at:%d %R}", each.staff) for each in found]


async def test_a_business_without_staff_offers_and_books_around_it(url):
    async with bot_on(url) as bot:
        before = await bot.desk.free_times(DAY)
        await bot.desk.set_busy("crm", [(at(10), at(11))])
        gone = set(before) - set(await bot.desk.free_times(DAY))
        assert {time(10), time(10, 30)} <= gone
        assert all(time(9, 30) < each < time(11) for each in gone)
        assert not (await tell(bot, "a", "book 5 January at 10am", "Robin", "yes")).appointment
        await bot.desk.set_busy("crm", [])
        assert await bot.desk.free_times(DAY) == before
        assert await bot.desk.busy_sources() == []


async def test_it_takes_only_its_own_person_and_business(url):
    async with bot_on(url, PAIR) as bot, bot_on(bot, business(id="other")) as other:
        await bot.desk.set_busy("crm", [(at(10), at(11), "jess")])
        await other.desk.set_busy("crm", [])
        assert time(10) in await other.desk.free_times(DAY)
        assert time(10) not in await bot.desk.free_times(DAY, staff="Jess")
        made = (await tell(bot, "a", "book 5 January at 10am", "Robin", "yes")).appointment
        assert made.staff == "Sam"


async def test_time_that_arrives_between_the_summary_and_the_yes_is_not_sold(url):
    async with bot_on(url) as bot:
        assert "Robin" in (await tell(bot, "a", "book 5 January at 10am", "Robin")).reply.text
        await bot.desk.set_busy("crm", [(at(10, 15), at(10, 20))])
        assert not (await tell(bot, "a", "yes")).appointment
        assert await bot.desk.agenda(DAY) == []


async def test_the_desk_needs_force_to_book_over_it_but_not_to_block(url):
    async with bot_on(url) as bot:
        await bot.desk.set_busy("crm", [(at(10), at(14))])
        made = await bot.desk.book(at(9), "Robin")
        with pytest.raises(Taken, match="outside"):
            await bot.desk.book(at(10), "Ana")
        with pytest.raises(Taken, match="outside"):
            await bot.desk.move(made.id, at(11))
        await bot.desk.move(made.id, at(11), force=True)
        await bot.desk.block(at(12), at(13))
        assert [each.id for each in await bot.desk.clashes(DAY)] == [made.id]


async def test_clashes_are_the_bookings_of_the_same_person_that_overlap(url):
    async with bot_on(url, PAIR) as bot:
        desk = bot.desk
        clashing = await desk.book(at(10), "A", staff="Jess")
        await desk.book(at(10), "someone else's", staff="Sam")
        await desk.book(at(11), "just after", staff="Jess")
        await desk.cancel((await desk.book(at(10, 30), "cancelled", staff="Jess")).id)
        later = await desk.book(at(15, day=26), "B", staff="Sam")
        await desk.set_busy("crm", [(at(10, 29), at(11), "Jess"), (at(0, day=20), at(0, day=28))])
        found = await desk.clashes(date.min, date.max)
        assert [each.id for each in found] == [clashing.id, later.id]
        assert await desk.clashes(DAY + timedelta(1)) == []


async def test_the_desk_reads_it_joined_and_cut_to_local_days(url):
    new_york = business(staff=[JESS, SAM], timezone="America/New_York", locale="en-US")
    async with bot_on(url, new_york) as bot:
        periods = [(at(10), at(12), "Sam"), (at(11), at(13), "Sam"), (at(18), at(9, day=8), "j")]
        await bot.desk.set_busy("crm", periods)
        await bot.desk.set_busy("rota", [(at(8), at(9))])
        found = await bot.desk.busy_times(DAY)
        assert spans(found) == [
            ("05 13:00", "05 14:00", None),
            ("05 15:00", "05 18:00", "Sam"),
            ("05 23:00", "06 05:00", "Jess Park"),
        ]
        assert [each.source for each in found] == ["rota", "crm", "crm"]
        week = await bot.desk.busy_times(date(2027, 1, 6), date(2027, 1, 12))
        assert spans(week) == [("06 05:00", "08 14:00", "Jess Park")]


async def test_it_follows_a_renamed_person_and_leaves_with_one_who_has_gone(url):
    async with bot_on(url, PAIR) as bot:
        await bot.desk.set_busy("crm", [(at(10), at(11), "Jess"), (at(14), at(15), "Sam")])
    async with bot_on(url, business(staff=[{"name": "Jess Hale", "id": "j"}])) as bot:
        free = await bot.desk.free_times(DAY)
        assert time(10) not in free and time(14) in free
        assert spans(await bot.desk.busy_times(DAY)) == [("05 10:00", "05 11:00", "Jess Hale")]
        await bot.desk.book(at(14), "Robin")


@pytest.mark.parametrize(
    ("periods", "problem"),
    [
        ([(at(11), at(10))], "ends before it starts"),
        ([(DAY, DAY)], "with datetimes"),
        ((at(10), at(11)), "with datetimes"),
        ([(at(10), at(11), "Nobody")], "does not name one staff"),
        (iter(lambda: (at(10), at(11)), None), "50,000"),
    ],
)
async def test_bad_periods_change_nothing(sqlite_url, periods, problem):
    async with bot_on(sqlite_url, PAIR) as bot:
        await bot.desk.set_busy("crm", [(at(14), at(15))])
        with pytest.raises(BookingError, match=problem):
            await bot.desk.set_busy("crm", periods)
        assert spans(await bot.desk.busy_times(DAY)) == [("05 14:00", "05 15:00", None)]


async def test_a_search_finds_the_end_of_a_long_absence(url):
    async with bot_on(url) as bot:
        await bot.desk.set_busy("crm", [(datetime(1950, 1, 1), datetime(2027, 9, 7))])
        result = await bot.handle("a", "book the earliest you have")
        assert "2027-09-07" in result.reply.options[0].value


@pytest.mark.parametrize("zone", ["Europe/London", "Pacific/Auckland", "America/Los_Angeles"])
async def test_it_takes_the_same_times_as_blocks_would(url, zone):
    rng = random.Random(zone)
    keys = {"timezone": zone, "locale": "en-US", "hours": {"daily": "0-24"}, "buffer_minutes": 20}
    async with (
        bot_on(url, business(**keys)) as outside,
        bot_on(outside, business(**keys, id="blocks")) as blocks,
    ):
        periods, end = [], datetime(2027, 3, 10, tzinfo=UTC)
        for _ in range(40):
            start = end + timedelta(seconds=rng.randrange(80_000))
            end = start + timedelta(seconds=rng.randrange(1, rng.choice([3_000, 200_000])))
            periods.append((start, end))
            await blocks.desk.block(start, end)
        await outside.desk.set_busy("crm", periods)
        for offset in range(35):
            day = date(2027, 3, 9) + timedelta(offset)
            assert await outside.desk.free_times(day) == await blocks.desk.free_times(day)


async def test_a_class_needs_a_teacher_who_is_not_busy(url):
    yoga = {"name": "Yoga", "capacity": 5, "starts": {"tue": "10:00"}}
    async with bot_on(url, business(staff=[JESS, SAM], services=[yoga])) as bot:
        await bot.desk.set_busy("crm", [(at(10), at(11), "Jess")])
        assert (await bot.desk.book(at(10), "Robin")).staff == "Sam"
        await bot.desk.set_busy("crm", [(at(10), at(11), "Sam")])
        assert await bot.desk.free_times(DAY) == []
        with pytest.raises(Taken, match="outside"):
            await bot.desk.book(at(10), "Ana")
        assert (await bot.desk.book(at(10), "Ana", force=True)).staff == "Sam"


async def test_force_prefers_someone_who_is_not_busy(url):
    async with bot_on(url, PAIR) as bot:
        await bot.desk.set_busy("crm", [(at(22), at(23), "Jess")])
        assert (await bot.desk.book(at(22), "Robin", force=True)).staff == "Sam"


async def test_a_search_misses_none_when_a_read_is_cut_short(url, monkeypatch):
    monkeypatch.setattr(busy_times, "ROWS_A_READ", 5)
    async with bot_on(url, PAIR) as bot:
        away = datetime(2026, 12, 1), datetime(2027, 2, 2)
        await bot.desk.set_busy("crm", [(*away, "Jess"), (*away, "Sam")])
    async with bot_on(url, business(staff=[JESS])) as bot:
        result = await bot.handle("a", "book the earliest you have")
        assert "2027-02-02" in result.reply.options[0].value
