"""Free times against a slow model that walks the day in UTC."""

import random
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from booking import Business
from booking.appointments.business.hours import written
from tests.support import bot_on

# Each zone with a day on which its clocks change: by an hour, by half an hour, at midnight.
DAYS = [
    ("Europe/London", date(2027, 3, 28)),
    ("Europe/London", date(2027, 10, 31)),
    ("America/New_York", date(2027, 3, 14)),
    ("America/Santiago", date(2027, 9, 5)),
    ("America/Santiago", date(2027, 4, 3)),
    ("Australia/Lord_Howe", date(2027, 4, 4)),
    ("Australia/Lord_Howe", date(2027, 10, 3)),
    ("Asia/Kathmandu", date(2027, 6, 1)),
]
TICK = timedelta(minutes=5)


def random_periods(chance):
    edges = sorted(chance.sample([*range(0, 300, 10), *range(1200, 1441, 30)], 4))
    return [(edges[0], edges[1]), (edges[2], edges[3])]


def as_hours(periods):
    return {"daily": written(periods)}


class World:
    def __init__(self, seed):
        chance = self.chance = random.Random(seed)
        zone, self.day = DAYS[seed % len(DAYS)]
        self.zone, self.step = ZoneInfo(zone), chance.choice([15, 30, 45])
        self.open = random_periods(chance)
        self.services = {
            n: (chance.choice([20, 30, 90, 300]), chance.choice([0, 10, 45])) for n in "XY"
        }
        self.staff = chance.choice([{}, {"Ana": None, "Bo": random_periods(chance)}])
        self.held = []
        self.business = Business(
            name="Shop",
            timezone=zone,
            hours=as_hours(self.open),
            step_minutes=self.step,
            max_bookings=99,
            services=[
                {"name": name, "duration_minutes": length, "buffer_minutes": buffer}
                for name, (length, buffer) in self.services.items()
            ],
            staff=[{"name": n, "hours": own and as_hours(own)} for n, own in self.staff.items()],
        )

    def wall_clock(self):
        """Each instant of the day, with its minute on the wall; 1440 once the day is over."""
        moment = datetime.combine(self.day - timedelta(1), time(), UTC)
        for _ in range(4 * 288):
            local = (moment := moment + TICK).astimezone(self.zone)
            if local.date() >= self.day:
                yield moment, local.hour * 60 + local.minute if local.date() == self.day else 1440

    def bookable(self, service):
        clock, found = list(self.wall_clock()), set()
        first_seen = {minute: moment for moment, minute in reversed(clock)}
        length, buffer = (timedelta(minutes=m) for m in self.services[service])
        for person, own in (self.staff or {None: None}).items():
            for opens, closes in self.open:
                for arrives, leaves in own or [(0, 1440)]:
                    shuts = next(at for at, minute in clock if minute >= min(closes, leaves))
                    for minute in range(opens, min(closes, leaves), self.step):
                        start = first_seen.get(minute)
                        if not start or minute < arrives or start + length > shuts:
                            continue
                        theirs = [(a, b) for who, a, b in self.held if who == person]
                        if not any(a < start + length + buffer and start < b for a, b in theirs):
                            found.add(time(*divmod(minute, 60)))
        return sorted(found)


@pytest.mark.parametrize("seed", range(32))
async def test_every_bookable_time_is_offered_and_every_offered_one_can_be_booked(url, seed):
    world = World(seed)
    async with bot_on(url, world.business) as bot:
        for name in [
            f"Robin {letter}" for letter in "ABCDEFGHIJKL"
        ]:  # none is booked twice at once
            service = world.chance.choice("XY")
            free = await bot.desk.free_times(world.day, service=service)
            assert free == world.bookable(service)
            if not free:
                continue
            at = world.chance.choice(free)
            slots = {"service": service, "date": world.day, "time": f"{at:%H:%M}", "name": name}
            async with bot.turn("a", "") as ctx:
                await ctx.start("book", slots)
            made = (await bot.handle("a", "yes")).appointment
            length, buffer = (timedelta(minutes=m) for m in world.services[service])
            assert made.starts_at.astimezone(world.zone).time() == at
            assert made.ends_at - made.starts_at == length
            world.held.append((made.staff, made.starts_at, made.ends_at + buffer))
