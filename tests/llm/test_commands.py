"""The model by one setting, with no Python written."""

import asyncio
import io
import json
import shutil

import pytest
from playwright.async_api import expect
from starlette.responses import JSONResponse

from booking.cli import main
from booking.contrib.llm import scoring
from tests.llm.conftest import PUZZLE
from tests.support import A_TUESDAY, ROOT
from tests.web.browser import SIZES, button, chromium, last_reply, type_in
from tests.web.servers import booking_serve

NO_PLAN, BOOK = '{"acts": []}', '{"acts": [{"start": "book"}]}'


@pytest.fixture
def run(endpoint, capsys, monkeypatch):
    monkeypatch.setenv("BOOKING_MODEL", "tiny")
    monkeypatch.setenv("BOOKING_MODEL_URL", endpoint.url)
    monkeypatch.setenv("BOOKING_MODEL_KEY", "given")

    async def run(*arguments, typed="", status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        monkeypatch.setattr("signal.signal", lambda *_: None)  # which only the main thread may
        assert await asyncio.to_thread(main, list(map(str, arguments))) == status
        return "".join(capsys.readouterr())

    return run


async def test_serve_in_a_browser(endpoint, sqlite_url, tmp_path):
    endpoint.plans({"start": "book"}, date=str(A_TUESDAY), time="11:00", name="Robin Hale")
    setting = {"BOOKING_MODEL_URL": endpoint.url, "BOOKING_MODEL": "tiny"}
    async with (
        booking_serve("--db", sqlite_url, "--port", 0, **setting) as (_, address),
        chromium(next(iter(SIZES.values())), tmp_path / "profile") as context,
    ):
        page = context.pages[0]
        await page.goto(address)
        await type_in(page, PUZZLE)
        await button(page, "Yes").click()
        await expect(last_reply(page)).to_contain_text("You're booked")
    assert [each["model"] for each in endpoint.requests] == ["tiny"]


async def test_chat_with_a_folder_of_businesses(run, endpoint, sqlite_url, tmp_path, monkeypatch):
    folder = shutil.copytree(ROOT / "docs/examples/businesses", tmp_path / "businesses")
    monkeypatch.setenv("BOOKING_MODEL_OPTIONS", '{"seed": 1, "timeout": 60}')
    endpoint.plans({"ask": "bot"})
    typed = f"book the barber\n{PUZZLE}\n"
    said = await run("chat", "--db", sqlite_url, "--business", folder, "--model", "x", typed=typed)
    [request] = endpoint.requests
    assert "automat" in said and (request["model"], request["seed"]) == ("x", 1)
    assert endpoint.headers[0]["authorization"] == "Bearer given"


@pytest.mark.parametrize(
    ("variable", "value", "says"),
    [
        ("BOOKING_MODEL_URL", "", "needs both"),
        ("BOOKING_MODEL", "", "needs both"),
        ("BOOKING_MODEL_OPTIONS", "timeout=3", "must be like"),
    ],
)
async def test_half_a_setting_is_refused(
    run, endpoint, sqlite_url, monkeypatch, variable, value, says
):
    monkeypatch.setenv(variable, value)
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    assert says in await run("chat", "--db", sqlite_url, typed=PUZZLE, status=1)
    assert endpoint.requests == []


async def test_check_tries_the_model(run, endpoint, sqlite_url):
    endpoint.answers += [JSONResponse({}, 401), "OK"]
    assert "The model: The endpoint answered HTTP 401" in await run(
        "check", "--db", sqlite_url, status=1
    )
    assert "Every check passed" in await run("check", "--db", sqlite_url)


async def test_check_refuses_the_settings_that_serve_would(run, sqlite_url, tmp_path):
    file = tmp_path / "shop.toml"
    barber = (ROOT / "tests/businesses/barber.toml").read_text("utf-8")
    file.write_text(f"{barber}\n[settings.llm]\nrequests_in_all = -1\n", "utf-8")
    printed = await run("check", "--db", sqlite_url, "--business", file, status=1)
    assert "settings.llm" in printed and "requests_in_all" in printed


def conversation(kind, text, **expected):
    turns = [{"say": "hello"}, {"say": text, **expected}]
    return {"kind": kind, "business": "barber", "turns": turns}


async def test_score_counts_help_harm_and_tokens(run, endpoint, monkeypatch):
    cases = [
        conversation("wishes", PUZZLE, intent="book"),
        conversation("wishes", "book", intent="book"),
        conversation("noise", "asdf qwer", intent=""),
        conversation("noise", "blorp", intent=""),
    ]
    monkeypatch.setattr(scoring, "cases", lambda: cases)
    endpoint.oracle = lambda request: "Sure!" if "blorp" in str(request) else BOOK
    printed = await run("score", endpoint.url, "tiny", "--option", "seed=1")
    rows = {line.split()[0]: line.split()[1:] for line in printed.splitlines()}
    assert rows["wishes"] == ["2", "1", "2", "1", "0"] and rows["all"] == ["4", "3", "3", "1", "1"]
    assert "harmed: turn 2 'asdf qwer': intent is 'book'" in printed
    assert "3 requests in 8 turns" in printed and "Tokens: 300 in, 30 out" in printed
    assert "1 of the requests: The model's plan was refused" in printed
    assert endpoint.requests[-1]["seed"] == 1


@pytest.mark.parametrize("good", [0, 1])
async def test_an_endpoint_that_fails_is_not_scored(run, endpoint, monkeypatch, good):
    monkeypatch.setattr(scoring, "cases", lambda: [conversation("noise", PUZZLE)])
    endpoint.answers += [*[NO_PLAN] * good, JSONResponse({}, 500)]
    printed = await run("score", status=1)
    assert "HTTP 500" in printed and "right" not in printed.lower()


async def test_the_sample_conversations_can_be_played(run, endpoint, monkeypatch):
    some = scoring.cases()[::15]
    monkeypatch.setattr(scoring, "cases", lambda: some)
    endpoint.oracle = lambda request: json.dumps({"acts": []})
    [row] = [each for each in (await run("score")).splitlines() if each.startswith("all ")]
    played, without, with_it, helped, harmed = map(int, row.split()[1:])
    assert played == len(some) and without == with_it > 0 and helped == harmed == 0


def test_an_option_needs_a_value(capsys):
    with pytest.raises(SystemExit):
        main(["score", "unused", "tiny", "--option", "seed"])
    assert "NAME=VALUE" in capsys.readouterr().err


async def test_the_samples_questions_can_be_answered_from_what_is_sent(run, endpoint, monkeypatch):
    tuesday = [{"start": "book"}, {"give": "date", "value": "2026-12-29"}]
    plans = {
        "by card": [{"say": "We accept Visa or Mastercard."}],
        "factura": [*tuesday, {"give": "time", "value": "10:00"}, {"say": "Sí, por correo."}],
        "damage for a cut": [{"say": "A cut costs £18."}],
        "motor": [{"faq": 0}],
        "wheelchair": [{"say": "The side door has a ramp."}],
        "sale la consulta": [{"say": "Cuesta $600."}],
    }

    def plan_for(message):
        return next((acts for words, acts in plans.items() if words in message), [])

    def said_in(request):
        return request["messages"][-1]["content"].rpartition('"message":')[2]

    questions = [each for each in scoring.cases() if plan_for(each["turns"][-1]["say"])]
    monkeypatch.setattr(scoring, "cases", lambda: questions)
    endpoint.oracle = lambda request: json.dumps({"acts": plan_for(said_in(request))})
    printed = await run("score", "--verbose")
    assert len(questions) == 7 and "still wrong" not in printed and "harmed:" not in printed
