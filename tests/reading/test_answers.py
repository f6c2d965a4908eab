import tomllib
from pathlib import Path

import pytest

from tests.reading.support import en, es


def cases(english, spanish):
    return [(en, text) for text in english] + [(es, text) for text in spanish]


@pytest.mark.parametrize(
    ("reader", "text"),
    cases(
        [
            "yes, book it",
            "yesss",
            "👍🏽",
            "that suits me fine, cheers",
            "yep no problem",
            "perfcet",
        ],
        ["dale", "va", "siii", "de una, gracias", "si, me queda perfecto"],
    ),
)
def test_yes(reader, text):
    reading = reader(text, "confirm")
    assert (reading.confirm, reading.agrees) == (True, True)


@pytest.mark.parametrize(
    ("reader", "text"),
    cases(
        [
            "nah",
            "no, make it Thursday",
            "yes but Thursday",
            "that doesn't suit",
            "correct the time",
        ],
        ["nel", "mejor no", "sí, pero mejor el jueves", "por supuesto que no"],
    ),
)
def test_no(reader, text):
    reading = reader(text, "confirm")
    assert (reading.confirm, reading.agrees) == (False, False)


@pytest.mark.parametrize(
    ("reader", "text"),
    cases(
        [
            *("ok?", "is that right", "yes if it's cheap", "fine I guess", "sure, hang on"),
            *("I need to confirm", "ok, confirm tomorrow", "I have work", "good to know"),
            *("ok I need time", "just to be sure", "great, I need to find the money"),
            *("yes and one for my son", "ok, how much is it?", "yes, can I cancel later?"),
            *("yes but where are you?", "yes, can they do it cheaper?", "yes, in the morning"),
        ],
        ["si no llueve", "¿y si llego tarde?", "ya te confirmo", "ok mañana confirmo", "bien caro"],
    ),
)
def test_a_doubt_or_a_condition_is_neither(reader, text):
    reading = reader(text, "confirm")
    assert (reading.confirm, reading.agrees) == (None, False)


def test_a_firm_yes_survives_a_separate_question_of_fact():
    reading = en("Yes, spot on. Is there parking?", "confirm")
    assert (reading.confirm, reading.question) == (True, True)


@pytest.mark.parametrize(
    ("reader", "text"),
    cases(
        ["yes, Tuesday at 4", "Tuesday at 4 is fine", "yes, my name is Robin Hale"],
        ["sí, el martes a las 4 de la tarde"],
    ),
)
def test_a_yes_that_restates_values_only_agrees(reader, text):
    reading = reader(text, "confirm")
    assert (reading.confirm, reading.agrees) == (None, True)


@pytest.mark.parametrize(
    ("reader", "text", "expected"),
    [
        (en, "where do I park", True),
        (en, "2pm, and is there parking", True),
        (en, "can't do Tuesday", False),
        (en, "Will Young", False),
        (en, "that's what I want", False),
        (es, "cuanto cuesta", True),
        (es, "como a las 5", False),
    ],
)
def test_questions(reader, text, expected):
    assert reader(text).question is expected


@pytest.mark.parametrize(
    ("reader", "text", "confirm"),
    [
        (en, "yes, Tuesday at 4 is fine", True),
        (es, "sí, el martes a las 4 de la tarde está bien", True),
        (en, "yes, that treatment sounds good", True),
        (en, "yes, that treatment sounds too painful for me to want", None),
        (en, "yes, the cheaper is good", None),
        (en, "Correct. Does the building have a lift?", True),
        (en, "Yes. Your postcode, please", True),
        (en, "that's right, but what's the postcode?", True),
        (en, "that's right, but what does it cost?", None),
        (en, "yes, who is it with?", None),
        (en, "hmm, that won't work, what about Friday?", False),
    ],
)
def test_what_may_come_with_a_yes(reader, text, confirm):
    assert reader(text, "confirm").confirm is confirm


@pytest.mark.parametrize(("language", "reader"), [("en", en), ("es", es)])
def test_replies_to_a_summary(language, reader):
    file = Path(__file__).with_name("summary_replies.toml")
    replies = tomllib.loads(file.read_text("utf-8"))[language]
    assert [text for text in replies["yes"] if not reader(text, "confirm").confirm] == []
    assert [text for text in replies["other"] if reader(text, "confirm").confirm] == []
