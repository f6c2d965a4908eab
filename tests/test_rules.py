"""Every rule's own examples, and that the tables hold nothing idle or misspelt."""

import ast
import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from booking.appointments import actions, rules
from booking.appointments.rules import doubt
from booking.appointments.rules.table import Table, fits, where
from booking.engine import acts
from booking.reading.result import Clause
from booking.reading.roles import LISTS, PUNCTUATION, TABLES
from tests.situations import understood

FILES = sorted(Path(rules.__file__).parent.glob("[a-z]*.py"))
MODULES = [importlib.import_module(f"{rules.__name__}.{path.stem}") for path in FILES]
ROWS = [
    pytest.param(table, rule, id=rule.name)
    for table in {
        id(t): t for m in MODULES for t in vars(m).values() if isinstance(t, Table)
    }.values()
    for rule in table.rules
]


@pytest.mark.parametrize(("table", "rule"), ROWS)
def test_a_rule_reads_its_examples_and_they_need_it(table, rule):
    assert rule.examples
    for example in rule.examples:
        assert rule.name in understood(example).rules, understood(example)
    with_it = [understood(example).acts for example in rule.examples]
    every = table.rules
    try:
        table.__init__(**{each.name: each for each in every if each != rule})
        assert [understood(example).acts for example in rule.examples] != with_it
    finally:
        table.__init__(**{each.name: each for each in every})


def test_a_name_finds_one_rule():
    names = [row.id for row in ROWS]
    assert len(set(names)) == len(names)


def test_every_tag_that_is_looked_for_can_be_given():
    patterns, given = [row.values[1].sees for row in ROWS], {*LISTS, *TABLES, *PUNCTUATION}
    for path in [*FILES, *Path(rules.__file__).parents[2].glob("reading/*.py")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Dict):
                given |= {key.value for key in node.keys if isinstance(key, ast.Constant)}
            elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("where", "fits")):
                patterns += [a.value for a in node.args if isinstance(a, ast.Constant)]
    patterns += [text for m in MODULES for text in getattr(m, "DEFINED", {}).values()]
    patterns += [*doubt.UNLIKELY.values(), *doubt.UNCLEAR.values()]
    given |= {f"by_{row.id}" for row in ROWS} | {*vars(acts), *vars(actions)}
    given |= {f"starts_{flow}" for flow in ("book", "cancel", "reschedule", "list")}
    given |= {f"gives_{slot}" for slot in ("date", "time", "name")}
    given |= {"unless", "verb", "answered", "figure", "towards", "code", "IDLE", "FRUITFUL"}
    given |= {"ALONE", "NO_VERB", "BOOK", "CANCEL", "MOVE", "LIST", "MISS"}
    given |= {"unknown1", "unknown2", "unknown3"}
    given |= {f"to_{verb}" for verb in ("book", "cancel", "move", "list", "miss")}
    tags = {tag for pattern in patterns for tag in re.findall(r"\w+", pattern)} - given
    tags = {tag for tag in tags if not tag.startswith(("IN_", "ASKED_", "AFTER_"))}
    assert {re.sub("^(not|only|says)_", "", tag) for tag in tags} <= given


@pytest.mark.parametrize(
    ("pattern", "fitting"),
    [
        ("book mine|late", "a"),
        ("-book", "b"),
        ("book +asks", "a"),
        ("book !asks", ""),
        ("cancel / mine", "ab"),
        ("cancel / mine unless asks", "a"),
    ],
)
def test_a_pattern(pattern, fitting):
    clauses = [Clause("a", frozenset({"book", "mine"})), Clause("b", frozenset({"cancel", "asks"}))]
    assert "".join(each.text for each in where(clauses, pattern)) == fitting
    assert fits(clauses[0], "book !asks")


@pytest.mark.parametrize(
    "example",
    [
        "summary: yes please",
        "day: Tuesday at 4",
        "name: Robin Hale",
        "plate: AB 12 MAR",
        "es idle: una limpieza el martes a las 10",
        "idle: :ask:hours",
        "idle: I'm hopeless with machines, can I talk to someone",
        "booked: we're snowed in, please cancel",
        "cancelling: keep it, my lift turned up",
    ],
)
def test_a_reading_that_accounts_for_every_word_is_sure(example):
    reading = understood(example)
    assert reading.is_sure and not reading.left


@pytest.mark.parametrize(
    ("example", "left"),
    [
        ("idle: a cut on Friday for the christening", ["christening"]),
        ("idle: do you do perms?", ["perms"]),
        ("booked: can I come at 5?", []),
        ("name: oh crumbs", []),
        ("summary: thanks", []),
        ("booked: cancel it and book Friday", []),
        ("booked: can my brother have my slot", []),
        ("day: not Tuesday, but Thursday at 4", []),
    ],
)
def test_any_other_is_in_doubt(example, left):
    reading = understood(example)
    assert not reading.is_sure and list(reading.left) == left


DOUBTS = {
    "left_unanswered": "idle: why?",
    "a_guess": "garage: there's a warning light on",
    "may_only_ask_or_thank": "idle: a cut, cheers",
    "nothing_is_booked": "idle: move my appointment",
    "a_time_went_unused": "classes: is there room in spin on Wednesday at 6pm",
    "whose_name": "idle: a cut for my son Leo Hale",
    "words_left_over": "day: Friday for the christening",
    "told_or_supposed": "day: I don't want to come before Friday",
    "a_number_or_a_limit": "time: I need to be done by 11",
    "counted_from_something": "name: an hour later",
    "rival_values": "idle: a cut or a colour please",
    "an_odd_question": "idle: highlights?",
    "pulls_two_ways": "booked: cancel it and book Friday",
    "its_purpose_unsaid": "summary: thanks",
    "a_name_in_lower_case": "name: oh crumbs",
}


@pytest.mark.parametrize("reason", doubt.UNLIKELY | doubt.UNCLEAR)
def test_each_reason_for_doubt_is_named(reason):
    reading = understood(DOUBTS[reason])
    assert not reading.is_sure and reason in reading.rules


@pytest.mark.parametrize(
    ("example", "clean"),
    [
        ("booked: i need to cansel", "booked: i need to cancel"),
        ("garage: a full servis please", "garage: a full service please"),
        ("classes: how mutch is spin", "classes: how much is spin"),
        ("es summary: si esta vien", "es summary: sí, está bien"),
        ("es idle: kiero una limpiesa", "es idle: quiero una limpieza"),
    ],
)
def test_a_word_is_read_as_it_sounds(example, clean):
    assert understood(example).acts == understood(clean).acts


def test_the_chat_shows_why(tmp_path):
    command = [sys.executable, "-m", "booking", "chat", "--why"]
    lines = "book me in for the christening\n"
    done = subprocess.run(command, cwd=tmp_path, input=lines, capture_output=True, text=True)
    assert "rules (in doubt): book; a_booking; a_clause_was_used; words_left_over" in done.stdout
    assert "left: christening" in done.stdout and not done.stderr
