"""The protocol, and an endpoint that fails."""

import asyncio
import sys

import pytest
from starlette.responses import JSONResponse, Response, StreamingResponse

from booking import BookingError
from booking.contrib.llm import Model
from tests.llm import strict
from tests.llm.conftest import PUZZLE
from tests.llm.standin import completion
from tests.support import tell

START = '{"acts": [{"start": "book"}]}'


async def test_only_what_was_configured_is_sent(assisted, endpoint, monkeypatch):
    for name in "OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID":
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Team: ambient")
    endpoint.answers += [START, f"```json\n{START}\n```"]
    own = {"api_key": "given", "structured": False, "temperature": 0}
    for customer, options in ("+447700900123", {}), ("b", own):
        bot = await assisted(model=options)
        assert "Which day" in (await bot.handle(customer, PUZZLE)).reply.text
    plain, tuned = endpoint.requests
    assert set(plain) == {"model", "messages", "response_format"} and "7700" not in str(plain)
    assert set(tuned) == {"model", "messages", "temperature"} and tuned["model"] == "tiny"
    assert "ambient" not in str(endpoint.headers)
    assert endpoint.headers[1]["authorization"] == "Bearer given"


async def test_any_failure_becomes_the_ordinary_question(assisted, endpoint, caplog):
    bot = await assisted(model={"api_key": "secret"})
    failures = [
        *(JSONResponse({"error": f"secret {PUZZLE}"}, status) for status in (400, 401, 429, 500)),
        Response("<html>", media_type="text/html"),
        Response("{", media_type="application/json"),
        JSONResponse({"choices": []}),
        completion(None),
        completion(START, finish_reason="length"),
    ]
    for customer, failure in enumerate(failures):
        endpoint.answers.append(failure)
        result = await tell(bot, str(customer), "book", PUZZLE)
        assert "didn't understand" in result.reply.text and "Which day" in result.reply.text
    assert len(endpoint.requests) == len(caplog.records) == len(failures)
    assert "secret" not in caplog.text and PUZZLE not in caplog.text


@pytest.mark.parametrize("trickles", [False, True])
async def test_a_time_out_becomes_the_ordinary_question(assisted, endpoint, caplog, trickles):
    async def trickle():
        while not endpoint.released.is_set():
            yield " "
            await asyncio.sleep(0.02)

    endpoint.answers += [StreamingResponse(trickle())] if trickles else []
    bot = await assisted(model={"timeout": 0.2})
    assert not (await bot.handle("a", PUZZLE)).understood
    assert "TimeoutError" in caplog.text


async def test_a_slow_model_stalls_nobody_else(assisted, endpoint, url):
    bot = await assisted(url=url, model={"timeout": 60})
    waiting = asyncio.create_task(bot.handle("a", PUZZLE))
    await endpoint.asked.wait()
    assert (await tell(bot, "b", "book Tuesday at 4pm", "Robin Hale", "yes")).appointment
    assert not waiting.done()
    endpoint.answers.append(START)
    endpoint.released.set()
    assert "Which day" in (await waiting).reply.text


@pytest.mark.parametrize("base_url", [None, "", "localhost:8080", "http://", "http://localhost:x"])
def test_the_endpoint_is_never_a_default(base_url):
    with pytest.raises(BookingError, match="base_url must be"):
        Model(base_url, "tiny")


async def test_a_missing_extra_says_how_to_install_it(endpoint, monkeypatch):
    monkeypatch.setitem(sys.modules, "httpx", None)
    with pytest.raises(BookingError, match=r'pip install "\.\[llm\]"'):
        Model(endpoint.url, "tiny")


@pytest.mark.parametrize("thought", ["<think>They want {a trim}.</think>\n\n", "So.\n</think>"])
async def test_a_plan_may_follow_the_models_reasoning(assisted, endpoint, thought):
    endpoint.answers.append(f"{thought}```json\n{START}\n```")
    assert "Which day" in (await (await assisted()).handle("a", PUZZLE)).reply.text


def error(status, **fields):
    return JSONResponse({"error": {"message": f"Not for {PUZZLE}."} | fields}, status)


@pytest.mark.parametrize(
    ("answer", "logged"),
    [
        (completion(None, refusal=f"I won't {PUZZLE}."), "declined to answer"),
        (completion(f"<think>{START}"), "has no text"),
        (
            error(400, param="temperature", code="unsupported_value"),
            "HTTP 400 (unsupported_value). It rejects temperature",
        ),
        (error(400, message="response_format is not supported"), "Pass structured=False"),
        (error(401, code="invalid_api_key"), "Check api_key"),
    ],
)
async def test_the_log_says_what_to_mend(assisted, endpoint, caplog, answer, logged):
    endpoint.answers.append(answer)
    await (await assisted(model={"temperature": 0})).handle("a", PUZZLE)
    assert logged in caplog.text and PUZZLE not in caplog.text


@pytest.mark.parametrize("which", ["barber", "salon", "clinic", "studio", "consultorio"])
async def test_the_schema_keeps_strict_modes_rules_in_every_state(assisted, endpoint, which):
    bot, endpoint.oracle = await assisted(which), lambda request: '{"acts": []}'
    for text in "hello", "book", "agendar", "cancel my appointment", "my bookings, zorp?":
        await tell(bot, "a", text, PUZZLE)
    schemas = [each["response_format"]["json_schema"]["schema"] for each in endpoint.requests]
    assert len(schemas) >= 5 and [p for each in schemas for p in strict.problems(each)] == []


def closed(**properties):
    shape = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **shape}


TEXT = {"type": "string"}


@pytest.mark.parametrize(
    ("schema", "problem"),
    [
        ({"anyOf": [closed(a=TEXT)]}, "root"),
        (closed(a=TEXT) | {"required": []}, "required"),
        (closed(a=TEXT) | {"additionalProperties": True}, "additionalProperties"),
        (closed(a={"anyOf": [closed(act=TEXT), closed(act=TEXT, b=TEXT)]}), "first key"),
        (closed(a={"oneOf": [TEXT]}), "oneOf"),
        (closed(a=TEXT | {"enum": []}), "empty"),
        (closed(a=TEXT | {"enum": [str(n) for n in range(1001)]}), "enum values"),
    ],
)
def test_the_stand_in_would_notice_a_broken_rule(schema, problem):
    assert problem in " ".join(strict.problems(schema))
