"""Rooms, classes, dated hours and visits, against a naive search that counts minute by minute.

What the search offers is then booked or moved, so the database's guards must agree with it too.
"""

import random
from collections import Counter
from datetime import date, datetime, time, timedelta

import pytest

from booking import Business
from booking.appointments.schedule.availability import obstacle, runs_on
from booking.appointments.schedule.request import Request, request_to_move
from booking.appointments.schedule.stored import StoredCalendar
from booking.db.database import Database
from booking.errors import Taken
from tests.support import bot_on

MONDAY = date(2027, 1, 4)
DAYS = [MONDAY + timedelta(n) for n in (0, 1, 7)]
TICK = 15


def minutes_of(table, day):
    """Tables here have the keys `daily`, a date and a yearly day, and whole hours."""
    if table is None:
        return set(range(1440))
    text = table.get(str(day), table.get(f"{day:%m-%d}", table["daily"]))
    spans = [part.split("-") for part in text.split(",")]
    return {at for a, b in spans for at in range(int(a[:2]) * 60, int(b[:2]) * 60)}


def random_business(chance):
    def hours():
        spans = ["09:00-15:00", "10:00-14:00", "09:00-11:00,12:00-16:00", "11:00-17:00"]
        special = chance.choice([str(DAYS[2]), f"{DAYS[1]:%m-%d}"])
        return {"daily": chance.choice(spans), special: chance.choice(spans)}

    def service(name, **more):
        return {
            "name": name,
            "duration_minutes": chance.choice([30, 45, 60]),
            "buffer_minutes": chance.choice([0, 0, 15]),
            "needs": chance.sample(["room", "laser"], chance.randrange(3)),
            "hours": chance.choice([None, None, hours()]),
        } | more

    def starts():
        return {"daily": chance.choice(["10:00, 13:15", "12:00", "12:30, 13:00"])}

    staff = [
        {
            "name": name,
            "hours": chance.choice([None, hours()]),
            "services": None if name == "Bo" else chance.sample("XYZPQ", 3),
            "days_off": chance.choice([[], [], [f"{DAYS[0]} to {DAYS[1]}"], ["01-11"]]),
        }
        for name in ("Ana", "Bo", "Cy")
    ]
    return Business(
        name="Shop",
        timezone="UTC",
        hours=hours(),
        step_minutes=30,
        resources={"room": 2, "laser": 1},
        services=[
            *map(service, "XYZ"),
            *(service(name, capacity=chance.choice([2, 3]), starts=starts()) for name in "PQ"),
        ],
        staff=chance.choice([[], staff, staff, staff]),
    )


class NaiveDay:
    def __init__(self, shop, day, rows):
        self.shop, self.day = shop, day
        self.used = Counter()  # by person or resource, and minute
        self.classes = {}  # by service and start: who may teach it, and the places taken
        for row in rows:
            if row.starts_at.date() == day:
                self.add(shop.service(row.service), row.staff, row.starts_at)
        classes = [service for service in shop.services if service.capacity]
        for service in sorted(classes, key=lambda each: len(self.who_does(each))):
            for start in self.starts_of(service):
                if (service.name, start) not in self.classes:
                    self.keep(service, start)

    def add(self, service, name, starts_at):
        start = starts_at.hour * 60 + starts_at.minute
        if service.capacity:
            _, taken = self.classes.get((service.name, start), (name, 0))
            self.classes[service.name, start] = name, taken + 1
            if taken:
                return
        self.take(service, name, start)

    def keep(self, service, start):
        for person in self.who_does(service):
            if self.works(person, service, start) and self.is_clear(person, service, start):
                self.classes[service.name, start] = person and person.name, 0
                return self.take(service, person and person.name, start)

    def take(self, service, name, start):
        for thing in name, *service.needs:
            self.used.update((thing, at) for at in self.held(service, start))

    def held(self, service, start):
        return range(start, start + service.duration_minutes + service.buffer_minutes, TICK)

    def starts_of(self, service):
        return [int(at[-5:-3]) * 60 + int(at[-2:]) for at in service.starts["daily"].split(",")]

    def who_does(self, service):
        people = self.shop.staff or [None]
        return [p for p in people if not p or p.services is None or service.name in p.services]

    def works(self, person, service, start):
        tables = self.shop.hours, service.hours, person and person.hours
        whole = set(range(start, start + service.duration_minutes))
        is_off = person and self.day in person.days_off
        return not is_off and all(whole <= minutes_of(table, self.day) for table in tables)

    def is_clear(self, person, service, start, needs=True):
        limits = {person and person.name: 1}
        limits |= {name: self.shop.resources[name] for name in service.needs if needs}
        span = self.held(service, start)
        return all(self.used[thing, at] < most for thing, most in limits.items() for at in span)

    def can_take(self, person, service, start, places):
        if not service.capacity:
            return self.is_clear(person, service, start)
        teacher, taken = self.classes.get((service.name, start), (None, 99))
        stands_in = not taken and self.is_clear(person, service, start, needs=False)
        is_theirs = teacher == (person and person.name) or stands_in
        return is_theirs and taken + places <= service.capacity

    def people(self, request, start, *, hours_only=False):
        """For each part, the names of those who could take it."""
        parts = [self.shop.service(part.name) for part in request.parts]
        is_on_grid = start % 30 == 0 or any(part.capacity for part in parts)
        if not is_on_grid or start not in minutes_of(self.shop.hours, self.day):
            return [[]]
        if request.staff and not any(request.staff in self.who_does(part) for part in parts):
            return [[]]
        found, classes = [], {}
        for part in parts:
            if part.name in classes:
                found.append(classes[part.name])
                continue
            people = self.who_does(part)
            people = [request.staff] if request.staff and request.staff in people else people
            people = [person for person in people if self.works(person, part, start)]
            if part.capacity and start not in self.starts_of(part):
                people = []
            if not hours_only:
                people = [p for p in people if self.can_take(p, part, start, parts.count(part))]
            found.append([person and person.name for person in people])
            if part.capacity:
                classes[part.name] = found[-1]
            start += part.duration_minutes + part.buffer_minutes
        return found


def random_need(chance, shop, visits):
    staff = chance.choice([None, None, chance.choice([None, *shop.staff])])
    if visits and chance.random() < 0.3:
        parts = visits[chance.randrange(len(visits))]
        return request_to_move(shop, parts, staff), parts
    first, *rest = chance.choices(shop.services, k=chance.choice([1, 1, 2, 3]))
    return Request(shop, first, staff, then=chance.choice([rest, rest, [first]])), None


@pytest.mark.parametrize("seed", range(12))
async def test_visits_agree_with_a_naive_search(url, seed):
    chance = random.Random(seed)
    shop, visits = random_business(chance), []
    async with bot_on(url, shop):
        database = Database(url)
    calendar = StoredCalendar(database, shop, datetime(2027, 1, 1, tzinfo=shop.zone))
    times = {time(*divmod(start, 60)): start for start in range(8 * 60, 17 * 60, TICK)}
    for _ in range(40):
        (request, moving), day = random_need(chance, shop, visits), chance.choice(DAYS)
        others = [row for visit in visits if visit is not moving for row in visit]
        naive = NaiveDay(shop, day, others)
        free = [at for at, start in times.items() if all(naive.people(request, start))]
        assert await calendar.free_times(request, day) == free
        assert await calendar.free_days(request, day, day, 1) == [day] * bool(free)
        assert runs_on(request, day) or not free
        for at in [*free[:1], *chance.sample([*times], 4)]:
            assert await calendar.is_free(request, day, at) == (at in free)
            in_hours = all(naive.people(request, times[at], hours_only=True))
            assert (obstacle(request, day, at) is None) == in_hours
        at = chance.choice(free or [*times])
        about = {"names": ["Ola"] * len(request.parts), "customer_id": "a", "details": {}}
        try:
            async with calendar.locked():
                if moving:
                    rows = await calendar.move_visit(moving, request, day, at)
                else:
                    rows = await calendar.book_visit(request, day, at, **about)
        except Taken:
            assert not free
            continue
        allowed = naive.people(request, times[at])
        assert all(row.staff in names for row, names in zip(rows, allowed, strict=True))
        visits = [visit for visit in visits if visit is not moving] + [rows]
    assert visits
    await database.close()
