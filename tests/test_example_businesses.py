"""Each business in docs/examples/, and the README's demo, books by chat with no code of its own."""

import re
import subprocess
import sys

import pytest

from booking import Business
from tests.support import ROOT, sql


@pytest.fixture
def example(chat):
    def make(name):
        return chat(Business.load(ROOT / "docs" / "examples" / f"{name}.toml"))

    return make


async def test_the_readmes_first_conversation_books(url, tmp_path):
    typed = re.findall(r"^> (.*)", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    assert typed[0] == "hiya, anything tomorrow around 4?"
    command = [sys.executable, "-m", "booking", "chat", "--db", url]
    said = subprocess.check_output(command, input="\n".join(typed), cwd=tmp_path, text=True)
    assert re.search(r"You're booked: .* at 4:00 pm \(Robin Hale\)", said)
    assert await sql(url, "SELECT name, status FROM appointments") == [("Robin Hale", "booked")]


async def test_the_clinic_asks_for_a_phone_number_once(example):
    talk = example("clinic")
    await talk.play(["I need a check-up tomorrow at 10", "Aoife Ryan"])
    await talk.say("087 123 4567", says=["€60"])
    booked = ["2026-12-29 10:00 Aoife Ryan"]
    first = await talk.say("yes", booked=booked, services=["Check-up"])
    assert first.appointment.details == {"phone": "087 123 4567"}

    await talk.say("also an x-ray on Wednesday at 3")
    await talk.say("Aoife Ryan", says=["087 123 4567", "€35"])
    await talk.say("my number is 086 765 4321", never_says=["087"])
    second = await talk.say("yes", booked=[*booked, "2026-12-30 15:00 Aoife Ryan"])
    assert second.appointment.details == {"phone": "086 765 4321"}


async def test_the_clinic_tells_of_its_services_and_keeps_to_their_hours(example):
    talk = example("clinic")
    await talk.say("what is a check-up?", says=["teeth and gums"], intent="")
    await talk.say("root canal Wednesday", slots={"service": "Root canal"}, offers=["2026-12-31"])
    await talk.say("Tuesday at 2pm", never_says=["taken"], never_offers=["14:00"])
    await talk.say("how much is it?", says=["from €450"], never_says=["€60"])
    await talk.play(["11:30", "Aoife Ryan", "087 123 4567"])
    await talk.say("yes", booked=["2026-12-29 11:30 Aoife Ryan"], services=["Root canal"])


async def test_the_salon_books_a_visit_and_has_one_basin(example):
    talk = example("salon")
    await talk.say("color and a cut Wednesday at 11")
    await talk.say("Zoe King", says=["patch test"])
    await talk.say("yes I have", says=["from $110", "$48"])
    booked = ["2026-12-30 11:00 Zoe King", "2026-12-30 12:30 Zoe King"]
    await talk.say("yes", booked=booked, services=["Color", "Cut"], staff=["Dana", "Dana"])
    await talk.say("color with Luis Wednesday at 11", by="b", never_offers=["2026-12-30 11"])
    await talk.say("a cut then, at 11", by="b")
    await talk.say("Bo Reed", by="b", never_says=["patch test"])
    await talk.say("yes", by="b", booked=[*booked, "2026-12-30 11:00 Bo Reed"])


async def test_the_studio_books_two_into_a_class_and_remembers_the_level(example):
    talk = example("studio")
    await talk.play(["pilates on Wednesday at 6pm for me and my sister", "Ola Berg", "Ida Berg"])
    await talk.say("beginner", says=["£14"])
    booked = ["2026-12-30 18:00 Ida Berg", "2026-12-30 18:00 Ola Berg"]
    await talk.say("yes", booked=booked, staff=["Maya", "Maya"])

    await talk.say("also yoga tomorrow at 7pm")
    await talk.say("Ola Berg", says=["Level: Beginner"])
    await talk.play(["change the level", "experienced"])
    result = await talk.say("yes", booked=[*booked, "2026-12-29 19:00 Ola Berg"])
    assert result.appointment.details == {"level": "Experienced"}
