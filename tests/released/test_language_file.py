"""A language file that was written for the first release keeps its meaning."""

from pathlib import Path

import pytest

from booking.testing import Chat
from tests.support import START, business

DUTCH = str(Path(__file__).with_name("nl.toml"))
DRAFT = {"date": "2026-12-29", "time": "16:00"}
SUMMARY = DRAFT | {"name": "Anke Visser"}
BOOKED = ["2026-12-29 16:00 Anke Visser"]


@pytest.fixture
async def talk():
    talk = Chat(business(locale="nl-NL", language_file=DUTCH), now=START)
    await talk.say("ik wil graag een afspraak maken", says=["Welke dag?"])
    await talk.say("morgen om 16:00", slots=DRAFT)
    await talk.say("Anke Visser", slots=SUMMARY)
    return talk


@pytest.mark.parametrize(
    "turn",
    [
        {"say": "ja", "booked": BOOKED},
        {"say": "ja, misschien", "slots": SUMMARY},
        {"say": "laat zitten", "intent": ""},
        {"say": "ik wil graag opnieuw beginnen", "intent": "book", "slots": {}},
        {"say": "terug alstublieft", "slots": DRAFT},
        {"say": "medewerker spreken", "handed_off": True, "says": ["Ik verbind u door"]},
        {"say": "bel mij even terug", "handed_off": True},
        {"say": "openingstijden?", "says": ["9:00"], "slots": SUMMARY},
    ],
    ids=lambda turn: turn["say"],
)
async def test_its_phrases_are_understood(talk, turn):
    await talk.play([turn])


async def test_its_triggers_start_the_built_in_flows(talk):
    await talk.say("ja", booked=BOOKED)
    await talk.say("bedankt", understood=True, intent="")
    await talk.say("mijn afspraken", says=["Anke Visser"])
    await talk.say("afspraak verzetten", intent="reschedule")
    await talk.say("laat maar", intent="")
    await talk.say("afspraak afzeggen", intent="cancel")
    await talk.say("ja", booked=[])


async def test_a_file_can_add_phrases_to_a_built_in_language(tmp_path):
    (file := tmp_path / "en.toml").write_text('[phrases]\ngive_up = ["sack it off"]', "utf-8")
    talk = Chat(business(language_file=str(file)), now=START)
    await talk.say("book Tuesday", intent="book")
    await talk.say("sack it off", intent="")
