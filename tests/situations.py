"""The situations that a rule's example may name, as in "es booked: quiero cancelar"."""

from datetime import datetime
from functools import cache

from booking import Flow, Step
from booking.appointments.actions import Ask
from booking.appointments.rules import interpret
from booking.appointments.rules.situation import Booked, Situation
from booking.appointments.script import Appointments
from booking.engine.replies import Offer, Option, Prompt
from booking.reading.clauses import read_clauses
from tests.support import START, business

REFUND = Flow("refund", ["plate"], {"plate": Step(ask="Which?")}, triggers=["refund"])
TIMES = [Offer("time", label, f"2027-01-12 {label}") for label in ("10:00", "11:00")]


def draft(asked, flow="book", **slots):
    opened = {"flow": flow, "slots": slots, "changeable": list(slots), "order": ["date", "time"]}
    return opened | {"asked": asked, "was_summary": asked == "confirm"}


BOOKED = {"booked": [Booked(1, datetime(2026, 12, 29, 16), "Robin Hale", "Cut", "Jess")]}
SITUATIONS = {
    "idle": {},
    "es": {"shop": "clinic"},
    "garage": {"shop": "garage"},
    "classes": {"shop": "gym"},
    "priced": {"shop": "garage", "discussed": Ask("price", services=("MOT",))},
    "booked": BOOKED,
    "day": draft("date"),
    "time": draft("time", date="2027-01-12") | {"options": TIMES},
    "name": draft("name", date="2027-01-12", time="10:00"),
    "summary": draft("confirm", date="2027-01-12", time="10:00", name="Robin Hale"),
    "full": draft("date") | {"shop": "gym", "missed": {"date": "2026-12-30"}},
    "cancelling": draft("confirm", "cancel", appointment=1) | BOOKED,
    "moving": draft("date", "reschedule", appointment=1) | BOOKED,
    "refunding": draft("plate", "refund"),
    "plate": draft("plate", "refund") | {"free_text": ["plate"]},
    "paused": draft("plate", "refund") | {"paused": {"book": {}}},
    "hosted": draft("date") | {"is_only_flow": True},
    "silenced": {"has_no_reminders": True},
    "reminded": BOOKED
    | {"prompt": Prompt("reminder", 0, appointment=1, options=[Option("Coming", ":coming:1:9")])},
    "offered": {"prompt": Prompt("opening", 0, proposal={"date": "2026-12-30", "time": "10:00"})},
    "written": {"prompt": Prompt("message", 0)},
}


@cache
def shop_and_script(name):
    asked_often = {"faq": [{"triggers": ["dirección"], "answer": "Calle Sol 4."}]}
    shop = business(name, **asked_often if name == "clinic" else {})
    script = Appointments(shop, [REFUND], None)
    script.glossary.add("hint", "refund", ["faulty"])
    return shop, script


def understood(example):
    names, _, text = example.partition(": ")
    known = {key: value for name in names.split() for key, value in SITUATIONS[name].items()}
    shop, script = shop_and_script(known.pop("shop", "hair"))
    now = START.replace(tzinfo=shop.zone)
    said = read_clauses(text, shop.language, now, known.get("asked"), script.glossary)
    flows = {name: flow.kind for name, flow in script.flows.items()}
    services = {each.name: each for each in shop.services}
    return interpret(said, Situation(now.date(), flows, services, 30, bool(shop.staff), **known))
