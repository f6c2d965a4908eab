"""The host program that wrote the dumps and that carries them on. It uses only the public API."""

from datetime import datetime
from zoneinfo import ZoneInfo

from booking import BOOK, Bot, Business, Flow, Step, command
from booking.validators import choice, free_text, number, several

STORED_AT = datetime(2026, 12, 28, 10, tzinfo=ZoneInfo("Europe/London"))  # a Monday
SHOP = {
    "id": "shop",
    "name": "Mill Lane Studio",
    "timezone": "Europe/London",
    "locale": "en-GB",
    "step_minutes": 30,
    "hours": {"mon-sat": "07:00-21:00"},
    "services": [{"name": "Haircut"}, {"name": "Massage", "duration_minutes": 60}],
    "staff": [{"id": "chair-1", "name": "Jess"}, {"name": "Omar"}],
}


def noting(name):
    """A last action that leaves the flow's slots in the store, where a test can see them."""

    def finish(ctx):
        ctx.store[name] = dict(ctx.slots)
        return "Noted."

    return finish


def flow(name, trigger, **steps):
    return Flow(name, [*steps, "confirm"], steps, triggers=[trigger], finish=noting(name))


async def note_the_focus(ctx):
    ctx.store["focus"] = ctx.focus
    return await ctx.respond("Noted.")


def open_bot(url, now=STORED_AT):
    book = BOOK.copy()
    book.order.append("oil")
    book.steps["oil"] = Step(
        choice("Almond", "Lavender"),
        ask="Which oil?",
        when=lambda slots: slots["service"] == "Massage",
    )
    flows = [
        book,
        flow(
            "party",
            "party",
            guests=Step(number(1, 12), ask="How many are you?"),
            songs=Step(several(free_text()), ask="Which songs?"),
        ),
        flow("buy", "voucher", pounds=Step(number(), ask="For how many pounds?")),
        flow("redeem", "voucher", code=Step(number(), ask="What is its number?")),
    ]
    gates = [command(["this card"], note_the_focus)]
    return Bot(url, Business(**SHOP), flows=flows, gates=gates, clock=lambda: now)
