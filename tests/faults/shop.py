"""The business that the workers run, and what its customers say."""

import re
from datetime import timedelta
from types import SimpleNamespace
from zlib import crc32

from tests.support import START, business

# A reply's first word tells the checker what the customer was promised.
PROMISES = {"BOOK_CONFIRMED": "booked", "MOVED": "moved", "CANCELLED": "cancelled"}
SHOP = business(
    hours={"mon-sun": "09:00-18:00"},
    closed=[],
    horizon_days=3660,
    buffer_minutes=5,
    resources={"room": 1},
    services=[
        {"name": "Cut"},
        {"name": "Massage", "needs": ["room"]},
        {"name": "Yoga", "capacity": 3, "starts": {"daily": "12:00"}, "needs": ["room"]},
    ],
    staff=[{"name": "Ines Vidal"}, {"name": "Omar Khoury", "id": "omar"}],
    messages={key: f"{word.upper()} {{appointment}}" for key, word in PROMISES.items()},
)
NAMES = ["Robin Hale", "Sam Oduya", "José Núñez", "Mei Tanaka"]
_ANY = SimpleNamespace(name="an appointment", capacity=None)  # a diary has no services
CUSTOMERS_A_DAY = 30  # about as many as fit, so that they compete for the last times


def promise_in(reply):
    """In the shop's words or, for a diary, in the bot's own."""
    found = re.search("^(BOOKED|MOVED|CANCELLED) |You're (booked)|(Moved|Cancelled):", reply or "")
    return found and found[found.lastindex].lower()


def mark_of(message_id):
    return crc32(message_id.encode())


async def tally(ctx):
    """A gate that leaves a trace of every message applied, in the state that the turn saves."""
    ctx.store["count"] = ctx.store.get("count", 0) + 1
    ctx.store["marks"] = ctx.store.get("marks", 0) + mark_of(ctx.message_id)


def script(number, random, has_diary=False):
    """One customer's messages, in bursts. Those of one burst are sent at the same moment."""
    service, days = (_ANY, 360) if has_diary else (random.choice(SHOP.services), 3600)

    def some_time():
        day = START + timedelta(2 + number // CUSTOMERS_A_DAY % days)
        hour, minute = random.randrange(9, 17), random.randrange(0, 60, 15)
        if service.capacity:
            hour, minute = 12, 0
        return f"{day.day} {day:%B %Y} at {hour:02}:{minute:02}"

    name = random.choice(NAMES)
    booking = [[f"book {service.name} {some_time()}"], [name], ["yes"]]
    hasty = [[f"book {service.name}"], [some_time(), f"my name is {name}", "thanks"], ["yes"]]
    move = [[f"move my appointment to {some_time()}"], ["yes"]]
    cancel = [["cancel my appointment"], ["yes"]]
    afterwards = [[], move, cancel, move + cancel, [["what appointments do I have"]]]
    return random.choice([booking, booking, hasty]) + random.choice(afterwards)
