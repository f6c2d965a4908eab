"""Every question to the calendar, against a naive search that tries each start in turn."""

import random
from datetime import UTC, date, datetime, time, timedelta
from functools import cache

import pytest

from booking import Business
from booking.appointments.schedule import busy_times
from booking.appointments.schedule.availability import obstacle
from booking.appointments.schedule.request import Request, request_to_move
from booking.appointments.schedule.stored import StoredCalendar
from booking.db.database import Database
from tests.support import bot_on, business, sql
from tests.test_availability import DAYS, as_hours, random_periods

CHANGES = [
    *DAYS,
    ("America/Havana", date(2027, 11, 7)),  # midnight comes twice
    ("America/Nuuk", date(2027, 3, 27)),  # the day's last hour is skipped
    ("Antarctica/Troll", date(2027, 3, 28)),  # by two hours
    ("Antarctica/Troll", date(2027, 10, 31)),
]
MINUTE = timedelta(minutes=1)
# As stored: by name, by id after a rename, a stranger, and nobody.
HOLDERS = [("Ana", None), ("Bo", None), ("Cyrus", "c"), ("Gone", None), (None, None)]


@cache
def first_seen(zone, day):
    """When each wall minute first shows, found by watching the clock. 1440 is the next day."""
    seen, start = {}, datetime.combine(day - timedelta(1), time(), UTC)
    for moment in (start + MINUTE * n for n in range(3 * 1440)):
        local = moment.astimezone(zone)
        if local.date() >= day:
            seen.setdefault(local.hour * 60 + local.minute if local.date() == day else 1440, moment)
    return seen


def random_business(chance, zone, days):
    staff = [
        {
            "name": name,
            "id": "c" if name == "Cy" else None,
            "hours": chance.choice([None, as_hours(random_periods(chance))]),
            "services": None if name == "Ana" else chance.sample("XYZ", chance.randrange(4)),
            "days_off": chance.sample(days, 1),
        }
        for name in ("Ana", "Bo", "Cy", "Di")
    ]
    lengths, buffers = [10, 25, 30, 60, 250], [0, 0, 10, 45, 400]
    return Business(
        name="Shop",
        timezone=zone,
        hours=as_hours(random_periods(chance)) | {f"{chance.choice(days):%a}": "0-24"},
        closed=[chance.choice([days[0], days[-1]])],
        step_minutes=chance.choice([20, 30, 45]),
        notice_minutes=chance.choice([0, 60, 1500]),
        horizon_days=len(days) - chance.choice([1, 2]),
        services=[
            {
                "name": name,
                "duration_minutes": chance.choice(lengths),
                "buffer_minutes": chance.choice(buffers),
            }
            for name in "XYZ"
        ],
        staff=chance.choice([[], staff, staff]),
    )


async def store_random_rows(chance, url, first):
    rows = []
    for staff, staff_id in HOLDERS:
        start = first - timedelta(2)
        for _ in range(chance.randrange(8 if staff in ("Gone", None) else 20)):
            start += timedelta(minutes=chance.choice([0, 5, 90, 400, 1440]))
            end = start + timedelta(seconds=chance.choice([30, 1800, 1800, 3600, 14_430, 100_000]))
            buffer, status = chance.choice([0, 0, 15, 500]), chance.choice(["booked", "cancelled"])
            row = ("default", staff, staff_id, str(start), str(end), buffer, status)
            rows.append(str(row).replace("None", "NULL"))
            start = end + MINUTE * buffer
    columns = "business, staff, staff_id, starts_at, ends_at, buffer_minutes, status"
    await sql(url, f"INSERT INTO appointments ({columns}) VALUES {', '.join(rows)}")


def blocks(shop, row, person):
    owners = [p for p in shop.staff if p.name == row.staff or (p.id and p.id == row.staff_id)]
    return not owners or person in owners


def naive(request, day, rows):
    """Each (time, instant, person's name) that the hours and these rows allow."""
    shop, seen = request.business, first_seen(request.business.zone, day)
    for person in [request.staff] if request.staff else shop.staff or [None]:
        if day in shop.closed or (
            person and (day in person.days_off or person.name in request.without)
        ):
            continue
        own = person.week[day.weekday()] if person and person.week else [(0, 1440)]
        taken = [
            (row.starts_at, row.ends_at + MINUTE * row.buffer_minutes)
            for row in rows
            if row.id not in request.moving and blocks(shop, row, person)
        ]
        for service in [request.service] if request.service else shop.services:
            listed = person.services if person and shop.service(service.name) else None
            if listed is not None and service.name not in listed:
                continue
            for opens, closes in shop.week[day.weekday()]:
                for arrives, leaves in own:
                    shuts = min(at for minute, at in seen.items() if minute >= min(closes, leaves))
                    for minute in range(opens, min(closes, leaves), shop.step_minutes):
                        if minute < arrives or not (start := seen.get(minute)):
                            continue
                        end = start + MINUTE * service.duration_minutes
                        held_to = end + MINUTE * service.buffer_minutes
                        if end <= shuts and not any(a < held_to and start < b for a, b in taken):
                            yield time(*divmod(minute, 60)), start, person and person.name


def random_need(chance, shop, rows):
    staff = chance.choice([None, chance.choice([None, *shop.staff])])
    if rows and chance.random() < 0.25:
        return request_to_move(shop, [chance.choice(rows)], staff)
    return Request(
        shop,
        chance.choice([None, *shop.services]),
        staff,
        moving=[row.id for row in rows if chance.random() < 0.1],
        without=chance.sample(["Ana", "Bo", "Cy"], chance.randrange(3)),
    )


@pytest.mark.parametrize("seed", range(24))
async def test_the_search_agrees_with_a_naive_one(url, seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(busy_times, "ROWS_A_READ", chance.choice([1, 5, 15, 4000]))
    zone, change = CHANGES[seed % len(CHANGES)]
    days = [change + timedelta(n) for n in range(-2, 4)]
    shop = random_business(chance, zone, days)
    noon = first_seen(shop.zone, days[0])[720]
    now = noon + timedelta(seconds=chance.randrange(40_000))
    async with bot_on(url, shop) as bot:
        await store_random_rows(chance, url, noon)
        rows = await bot.desk.agenda(date.min, date.max)
    calendar = StoredCalendar(database := Database(url), shop, now)
    for _ in range(8):
        request = random_need(chance, shop, rows)
        free = {
            day: [
                (at, name)
                for at, start, name in naive(request, day, rows)
                if start >= now + MINUTE * shop.notice_minutes and day <= calendar.last_day
            ]
            for day in days
        }
        first, last = sorted(time(chance.randrange(24), chance.choice([0, 30])) for _ in "ab")
        skipped, count = chance.choice(days), chance.randrange(1, 7)
        suitable = [
            d for d in days if d != skipped and any(first <= at <= last for at, _ in free[d])
        ]
        found = await calendar.free_days(
            request, date.min, date.max, count, between=(first, last), skip=skipped.__eq__
        )
        assert found == suitable[:count]
        for day in days:
            times = sorted({at for at, _ in free[day]})
            assert await calendar.free_times(request, day) == times
            assert await calendar.is_free(request, day) == bool(times)
            in_hours = {at for at, _, _ in naive(request, day, [])}
            for at in [*times[:2], *times[-2:], *sorted(in_hours)[::5], time(4, 20), time(22)]:
                names = list(dict.fromkeys(name for when, name in free[day] if when == at))
                people, *_ = await calendar.people_for(request, day, at, []) or [[]]
                assert sorted(p and p.name for p in people) == names
                assert await calendar.is_free(request, day, at) == bool(names)
                assert (obstacle(request, day, at) is None) == (at in in_hours)
    await database.close()


@pytest.mark.parametrize(
    ("staff", "day", "at", "expected"),
    [
        (None, 4, "09:00", None),
        (None, 4, "08:00", "closed"),
        (None, 6, "10:00", "closed"),  # a holiday
        (None, 4, "09:05", "off_grid"),
        (None, 4, "16:45", "overruns"),
        ("Bo", 4, "14:00", "off"),
        ("Bo", 5, "10:00", "off"),  # a day off
        ("Bo", 4, "11:45", "overruns"),
        ("Bo", None, "11:45", None),
        ("Bo", None, "12:45", "overruns"),
        ("Bo", None, "11:50", "off_grid"),
        ("Bo", None, "15:00", "off"),
        ("Bo", None, "20:00", "closed"),
    ],
)
def test_the_hours_give_the_nearest_miss(staff, day, at, expected):
    bo = {"name": "Bo", "hours": {"mon-thu": "9-12", "fri": "9-13"}, "days_off": ["2027-01-05"]}
    shop = business(hours={"mon-fri": "9-17"}, closed=["2027-01-06"], staff=[{"name": "Al"}, bo])
    request = Request(shop, staff=shop.person(staff))
    assert obstacle(request, day and date(2027, 1, day), time.fromisoformat(at)) == expected


async def test_a_block_of_millennia_is_respected(url):
    async with bot_on(url) as bot:
        row = "(business, starts_at, ends_at) VALUES ('barber', '1000-01-01', '9000-01-01')"
        await sql(url, f"INSERT INTO appointments {row}")
        assert await bot.desk.free_times(date(2027, 1, 5)) == []
