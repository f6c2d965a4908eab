import random
import tomllib
from datetime import UTC, datetime, time, timedelta

import pytest

from booking import BookingError, read
from booking.locales import FOLDER, load_language
from booking.locales.lexicon import MEANINGS
from booking.locales.templates import fields
from tests.support import ROOT, business


def shipped(code):
    return tomllib.loads((FOLDER / f"{code}.toml").read_text("utf-8"))


def test_spanish_has_everything_that_english_has():
    english, spanish = shipped("en"), shipped("es")
    for table in "labels", "messages":
        assert spanish[table].keys() == english[table].keys()
    assert spanish["words"].keys() & english["words"].keys() >= MEANINGS
    for key, text in english["messages"].items():
        assert set(fields(spanish["messages"][key])) == set(fields(text)), key


@pytest.mark.parametrize("locale", ["en-GB", "en-US", "es-MX", "es-ES", "es-AR"])
def test_whatever_the_bot_prints_it_reads_back(locale):
    language, chance = load_language(locale), random.Random(locale)
    for _ in range(400):
        now = datetime(2026, 1, 1, 10, tzinfo=UTC) + timedelta(chance.randrange(1500))
        today = now.date()
        day = today + timedelta(chance.choice([0, 1, *chance.sample(range(800), 4)]))
        at = time(chance.randrange(24), chance.choice([0, 5, 15, 30, 45]))
        for text in language.day(day, today), language.day(day, today, short=True):
            assert read(text, locale=locale, now=now, asked="date").dates == (day,), text
        text = language.clock(at)
        assert read(text, locale=locale, now=now, asked="time").times[0] == at, text
        both = read(text := language.day_and_time(day, at, today), locale=locale, now=now)
        assert (both.dates, both.times[0]) == ((day,), at), text


async def test_a_business_brings_its_own_language(chat):
    file = str(ROOT / "tests" / "businesses" / "pt.toml")
    talk = chat(business("consultorio", locale="pt-BR", language_file=file))
    await talk.say("quero marcar uma consulta", says=["Que dia"])
    await talk.say("5 de janeiro", slots={"date": "2027-01-05"})
    await talk.say("16:30")
    await talk.say("João Gonçalves", says=["terça-feira, 5 de janeiro", "Posso marcar?"])
    await talk.say("sim", booked=["2027-01-05 16:30 João Gonçalves"])


def test_a_broken_language_file_is_named(tmp_path):
    (tmp_path / "xx.toml").write_text('[formats]\nmonths = ["one"]')
    with pytest.raises(BookingError, match=r"xx\.toml.*months"):
        business(locale="xx", language_file=str(tmp_path / "xx.toml"))
