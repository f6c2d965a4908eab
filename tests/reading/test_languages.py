"""A language that a business supplies."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from booking.errors import BookingError
from booking.locales import load_language
from booking.reading import read
from booking.reading.roles import LISTS, TABLES
from tests.reading.support import NOW, clocks, days, whole

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def portuguese():
    return load_language("pt-BR", ROOT / "tests/businesses/pt.toml")


@pytest.mark.parametrize(
    ("text", "dates", "times"),
    [
        ("5 de janeiro de 2027 às 16h", "01-05", "16:00"),
        ("dia 12 de fevereiro às 14:30", "02-12", "14:30"),
        ("quero marcar para sexta-feira", "01-01", ""),
        ("depois de amanhã", "12-30", ""),
        ("31 de fevereiro", "", ""),
        ("quero ter uma consulta para 3 pessoas", "", ""),
    ],
)
def test_dateparser_supplies_the_missing_words(portuguese, text, dates, times):
    reading = read(text, locale=portuguese, now=NOW, asked="date")
    assert (days(reading.dates), clocks(reading.times)) == (dates, times)


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("Guten Morgen", ""),
        ("guten morgen, morgen bitte", "12-29"),
        ("heute Morgen", "12-28"),
        ("Freitag Morgen", "01-01"),
        ("wunderschönen Morgen", ""),
    ],
)
def test_morning_is_not_tomorrow(tmp_path, text, dates):
    (tmp_path / "de.toml").write_text('[words]\npolite = ["wunderschönen Morgen"]', "utf-8")
    language = load_language("de", tmp_path / "de.toml")
    assert days(read(text, locale=language, now=NOW).dates) == dates


def test_the_machines_zone_does_not_matter():
    script = """
from tests.reading.test_languages import *
language = load_language("pt-BR", ROOT / "tests/businesses/pt.toml")
print(days(read("5 de janeiro ou ontem", locale=language, now=NOW).dates))"""
    environment = os.environ | {"TZ": "UTC0"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment)
    assert b"01-05" in printed


def test_answers_and_names_need_few_words(portuguese):
    assert read("sim, obrigada", locale=portuguese, now=NOW, asked="confirm").confirm is True
    assert read("sim, se der", locale=portuguese, now=NOW, asked="confirm").confirm is None
    assert whole("João Março", locale=portuguese, now=NOW, asked="name").name == "João Março"


def test_a_language_with_no_words_still_reads_figures(tmp_path):
    (tmp_path / "xx.toml").write_text("[words]")
    language = load_language("xx", tmp_path / "xx.toml")
    reading = read("blorp 5/1 16:00", locale=language, now=NOW)
    assert (days(reading.dates), clocks(reading.times)) == ("01-05", "16:00")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ('yess = ["ja"]', "'yess' is not a known key"),
        ('yes = "ja"', "lists of strings"),
        ('month = ["januar"]', "must be a table"),
        ('month = { 13 = ["smarch"] }', "cannot have the key '13'"),
        ('part_of_day = { late = ["spät"] }', "cannot have the key 'late'"),
    ],
)
def test_a_mistake_in_the_words_is_named(tmp_path, words, complaint):
    (tmp_path / "de.toml").write_text(f"[words]\n{words}", "utf-8")
    with pytest.raises(BookingError, match=complaint):
        read("ja", locale=load_language("de", tmp_path / "de.toml"), now=NOW)


def test_every_key_is_documented():
    page = (ROOT / "docs/language.md").read_text("utf-8")
    assert [key for key in (*LISTS, *TABLES) if f"`{key}`" not in page] == []
