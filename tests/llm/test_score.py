"""`booking score`, against models whose worth is known."""

import asyncio
import json

import pytest

from booking.cli import main
from booking.contrib.llm import scoring

BOOK, CANCEL = [{"start": "book"}], [{"start": "cancel"}]
DROP = [{"drop": "book"}]


def give(slot, value):
    return [{"give": slot, "value": value}]


# By a word of the message. Any other gets an empty plan.
RIGHT = {
    **dict.fromkeys(["yeti", "wedding", "shearing", "malestar"], BOOK),
    **dict.fromkeys(["bailing", "abroad", "mudé"], CANCEL),
    **dict.fromkeys(["clippers", "reflection", "solito"], DROP),
    **dict.fromkeys(["unlocked", "cortina", "shutters"], give("time", "09:00")),
    **dict.fromkeys(["Epiphany", "Reyes"], give("date", "2027-01-05")),
    "by card": [{"say": "We accept Visa or Mastercard."}],
    "memory": [{"start": "list"}],
    "hogmanay": give("date", "2026-12-31"),
    "sixteen": give("time", "16:00"),
    "dog": [{"say": "Dogs are welcome on a lead."}],
    "factura": [{"say": "Damos factura por correo."}],
    "damage": [{"say": "A cut costs £18."}],
    "motor": [{"faq": 0}],
    "wheelchair": [{"say": "The side door has a ramp."}],
    "cuánto": [{"say": "Cuesta $600."}],
}


def knowing(request):
    message = json.loads(request["messages"][1]["content"])["message"]
    return json.dumps({"acts": next((acts for w, acts in RIGHT.items() if w in message), [])})


async def score(endpoint, capsys, *arguments, status=0):
    assert await asyncio.to_thread(main, ["score", endpoint.url, "tiny", *arguments]) == status
    return capsys.readouterr()


def totals(printed):
    [row] = [line for line in printed.out.splitlines() if line.startswith("all ")]
    return dict(
        zip(["all", "without", "with", "helped", "harmed"], map(int, row.split()[1:]), strict=True)
    )


async def test_a_model_that_knows_the_answers_gets_every_case_right(endpoint, capsys, monkeypatch):
    monkeypatch.setenv("MODEL_API_KEY", "given")
    endpoint.oracle = knowing
    printed = await score(endpoint, capsys, "--verbose", "--option", "seed=1")
    found = totals(printed)
    assert found["with"] == found["all"] == len(scoring.cases()), printed.out
    assert found["helped"] == found["all"] - found["without"] > 0
    assert f"{len(endpoint.requests)} requests, of which 0 failed" in printed.out
    assert endpoint.requests[0]["seed"] == 1
    assert endpoint.headers[0]["authorization"] == "Bearer given"


async def test_a_model_that_always_books_is_seen_to_do_harm(endpoint, capsys, monkeypatch):
    harmless = [case for case in scoring.cases() if case["kind"] == "leave alone"][:3]
    monkeypatch.setattr(scoring, "cases", lambda: harmless)
    endpoint.oracle = lambda request: json.dumps({"acts": BOOK})
    printed = await score(endpoint, capsys)
    assert totals(printed) == {"all": 3, "without": 3, "with": 0, "helped": 0, "harmed": 3}
    assert "harmed: asdf qwer zxcv\n  intent is 'book'" in printed.out


async def test_an_endpoint_that_fails_is_reported_and_not_scored(endpoint, capsys):
    endpoint.oracle = lambda request: None
    assert "answered no request" in (await score(endpoint, capsys, status=1)).err
    assert len(endpoint.requests) == 3


async def test_refused_plans_are_counted(endpoint, capsys, monkeypatch):
    unread = [case for case in scoring.cases() if case["kind"] == "value"][:3]
    monkeypatch.setattr(scoring, "cases", lambda: unread)
    endpoint.oracle = lambda request: "Sure, I have booked it!"
    printed = await score(endpoint, capsys)
    assert "3 of the requests: The model's plan was refused" in printed.out
    assert printed.err.count("was refused") == 1


def test_an_option_needs_a_value(capsys):
    with pytest.raises(SystemExit):
        main(["score", "unused", "tiny", "--option", "seed"])
    assert "NAME=VALUE" in capsys.readouterr().err
