"""Whatever is typed, the reader returns, and what it returns is coherent."""

import subprocess
import sys
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from booking.errors import BookingError
from booking.locales import load_language
from booking.reading import read
from tests.reading.support import NOW, whole

FIGURES = "0 1 5 12 24 29 31 60 99 230 1530 2027 9999 4:30 24:00 5/1 0/0 1.2.3 2027-02-30 31st"
MARKS = [*",.?¿-/:@#$'\n👍", "Robin"]
QUESTIONS = st.sampled_from([None, "date", "time", "name", "confirm", "plate"])
MOMENTS = st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC))
seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)


def phrases_by_role(locale):
    for entry in load_language(locale).words.values():
        yield [p for group in entry.values() for p in group] if isinstance(entry, dict) else entry


def word_salads(locale):
    """Random characters never reach the rules; the language's own phrases do."""
    groups = [*phrases_by_role(locale), *[FIGURES.split(), MARKS] * 8]
    return st.lists(st.sampled_from(groups).flatmap(st.sampled_from), max_size=9).map(" ".join)


def assert_coherent(text, reading):
    assert len(set(reading.dates)) == len(reading.dates)
    assert len(set(reading.times)) == len(reading.times)
    assert all(span[0] <= span[1] for span in (reading.period, reading.window) if span)
    assert reading.name is None or (reading.name in text and 0 < len(reading.name) <= 100)
    if reading.confirm:
        assert reading.agrees
        assert not (reading.rejected_dates or reading.rejected_times or reading.period)


@seeded
@given(st.text(st.characters(), max_size=60), st.sampled_from(["en-US", "es-AR"]), QUESTIONS)
def test_any_characters(text, locale, asked):
    assert_coherent(text, whole(text, locale=locale, now=NOW, asked=asked))


@seeded
@given(word_salads("en-GB"), QUESTIONS, MOMENTS)
def test_any_english_words(text, asked, now):
    assert_coherent(text, whole(text, locale="en-GB", now=now, asked=asked))


@seeded
@given(word_salads("es-MX"), QUESTIONS, MOMENTS)
def test_any_spanish_words(text, asked, now):
    assert_coherent(text, whole(text, locale="es-MX", now=now, asked=asked))


@pytest.mark.parametrize("locale", ["en-GB", "es-MX"])
def test_a_message_may_end_on_any_phrase(locale):
    for phrases in phrases_by_role(locale):
        for text in phrases[:12]:
            assert_coherent(text, whole(text, locale=locale, now=NOW, asked="name"))


@pytest.mark.parametrize("text", ["", " ", "\x00", "\ud800", "9" * 5000, "a" * 5000])
def test_nothing_is_found_in_noise(text):
    reading = whole(text, locale="en-GB", now=NOW, asked="name")
    assert not (reading.dates or reading.times or reading.name or reading.confirm)


def test_a_yes_is_not_taken_from_a_message_that_was_cut_short():
    assert read("yes " * 1100 + "but no", locale="en-GB", now=NOW).confirm is None


def test_a_naive_now_is_refused():
    with pytest.raises(BookingError, match="aware"):
        read("tomorrow", locale="en-GB", now=datetime(2026, 12, 28))


def test_english_and_spanish_never_import_dateparser():
    script = """
import sys, datetime
from booking.reading import read
for locale in "en-US", "es-MX":
    for text in "5 January 2027", "el 5 de enero", "qwfp 12 zxcv 2027", "ok":
        read(text, locale=locale, now=datetime.datetime.now(datetime.UTC), asked="date")
print("dateparser" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
