"""The protocol, and an endpoint that fails."""

import asyncio
import sys
from datetime import timedelta

import pytest
from starlette.responses import JSONResponse, Response, StreamingResponse

from booking import BookingError
from booking.contrib.llm import Assistant, Model
from booking.contrib.llm import model as module
from tests.llm import strict
from tests.llm.conftest import PUZZLE
from tests.llm.standin import completion
from tests.support import bot_on, tell
from tests.web.servers import until

START = '{"acts": [{"start": "book"}]}'


async def test_only_what_was_configured_is_sent(assisted, endpoint, monkeypatch):
    for name in "OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY":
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
    assert "ambient" not in str(endpoint.headers) and "authorization" not in endpoint.headers[0]
    assert endpoint.headers[1]["authorization"] == "Bearer given"


@pytest.mark.parametrize("trickles", [False, True])
async def test_a_time_out_becomes_the_ordinary_question(assisted, endpoint, caplog, trickles):
    async def trickle():
        while not endpoint.released.is_set():
            yield " "
            await asyncio.sleep(0.02)

    endpoint.answers += [StreamingResponse(trickle())] if trickles else []
    bot = await assisted(model={"timeout": 0.2})
    assert not (await bot.handle("a", PUZZLE)).understood
    assert "did not answer within 0.2 seconds" in caplog.text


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
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(BookingError, match=r'pip install "\.\[llm\]"'):
        Model(endpoint.url, "tiny")


@pytest.mark.parametrize(
    "content",
    [
        f"<think>They want {{a trim}}.</think>\n\n{START}",
        f"So.\n</think>```json\n{START}\n```",
        f"They want {{a trim}}, so:\n```json\n{START}\n```\nI hope that helps :}}",
        f"Here is the plan: {START} Anything else?",
        [
            {"type": "thinking", "thinking": [{"type": "text", "text": "{Hm}"}]},
            {"type": "text", "text": START},
        ],
    ],
)
async def test_a_plan_is_found_among_reasoning_and_prose(assisted, endpoint, content):
    endpoint.answers.append(completion(content))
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
        (error(401, code="invalid_api_key"), "Check the key"),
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


@pytest.mark.parametrize(
    "failure",
    [
        *(JSONResponse({"error": f"secret {PUZZLE}"}, status) for status in (400, 401, 429, 500)),
        Response("<html>", media_type="text/html"),
        Response("{", media_type="application/json"),
        Response("[" * 100_000, media_type="application/json"),
        JSONResponse({"choices": []}),
        JSONResponse([1]),
        completion(None),
        completion(7),
        completion(START, finish_reason="length"),
    ],
)
async def test_any_failure_becomes_the_ordinary_question(assisted, endpoint, caplog, failure):
    bot = await assisted(model={"api_key": "secret"})
    endpoint.answers.append(failure)
    result = await tell(bot, "a", "book", PUZZLE)
    assert "didn't understand" in result.reply.text and "Which day" in result.reply.text
    assert [each.levelname for each in caplog.records] == ["WARNING"]
    assert "secret" not in caplog.text + str(await bot.desk.tasks()) and PUZZLE not in caplog.text


async def test_a_query_and_extra_headers_are_sent(endpoint):
    endpoint.answers.append("OK")
    url, headers = f"{endpoint.url}?api-version=2024-10-21", {"X-Title": "Barber"}
    async with Model(url, "tiny", api_key="given", extra_headers=headers) as model:
        assert await model.check() is None
    assert endpoint.queries == ["api-version=2024-10-21"]
    assert (endpoint.headers[0]["api-key"], endpoint.headers[0]["x-title"]) == ("given", "Barber")


async def test_an_endpoint_that_refuses_a_schema_is_asked_without_one(assisted, endpoint):
    bot = await assisted()
    endpoint.answers += [error(400, message="response_format is not supported"), START, START]
    for customer in "ab":
        assert "Which day" in (await bot.handle(customer, PUZZLE)).reply.text
    assert ["response_format" in each for each in endpoint.requests] == [True, False, False]


async def test_nobody_waits_for_a_model_that_is_loading(endpoint, url, monkeypatch):
    monkeypatch.setattr(module, "FIRST_PAUSE", 0)
    async with (
        Model(endpoint.url, "tiny", timeout=1) as model,
        bot_on(url, fallbacks=[Assistant(model).fallback]) as bot,
    ):
        assert not (await bot.handle("a", PUZZLE)).understood
        await until(lambda: len(endpoint.requests) == 2)  # the trial, which has time
        assert not (await bot.handle("b", PUZZLE)).understood
        [task] = await bot.desk.tasks()
        assert (task.kind, task.text) == ("failing", "model") and "did not answer" in task.reason
        assert len(endpoint.requests) == 2 and PUZZLE not in str(endpoint.requests[1])

        endpoint.oracle, endpoint.answers = lambda request: START, [START, START]
        endpoint.released.set()
        await until(lambda: not model.failure)
        assert "Which day" in (await bot.handle("c", PUZZLE)).reply.text
        assert await bot.desk.tasks() == []


async def test_a_flood_meets_the_caps(assisted, endpoint, url):
    caps = {"requests_per_customer": 2, "requests_per_address": 3, "requests_in_all": 7}
    bot, endpoint.oracle = await assisted(url=url, **caps), lambda request: '{"acts": []}'

    async def requests_for(*senders):
        before = len(endpoint.requests)
        await asyncio.gather(*(bot.handle(who, PUZZLE, origin=at) for who, at in senders))
        return len(endpoint.requests) - before

    assert await requests_for(*[("a", None)] * 8) == 2
    await bot.desk.forget("a")
    assert await requests_for(("a", None)) == 0
    assert await requests_for(*[(f"cookie {n}", "192.0.2.1") for n in range(8)]) == 3
    assert await bot.desk.tasks() == []
    assert await requests_for(*[(f"other {n}", None) for n in range(8)]) == 2
    assert await requests_for(("last", None)) == 0
    assert "7 requests for today" in (await bot.desk.tasks())[0].reason

    tomorrow = bot.clock() + timedelta(days=1)
    bot.clock = lambda: tomorrow
    assert await requests_for(("a", None)) == 1 and await bot.desk.tasks() == []


async def test_a_gate_that_has_written_does_not_block_the_count(endpoint, sqlite_url):
    async def gate(ctx):
        await ctx.desk.remember("seen", "yes")

    endpoint.answers.append(START)
    async with (
        Model(endpoint.url, "tiny") as model,
        bot_on(sqlite_url, gates=[gate], fallbacks=[Assistant(model).fallback]) as bot,
    ):
        assert "Which day" in (await bot.handle("a", PUZZLE)).reply.text


@pytest.mark.parametrize("answer", [JSONResponse({}, 503), "Sure, you're booked!", '{"acts": 1}'])
async def test_a_useless_endpoint_changes_no_reply(assisted, endpoint, sqlite_url, answer):
    bot, endpoint.oracle = await assisted(), lambda request: answer
    texts = PUZZLE, "book Tuesday at 4pm, zorp", "Robin Hale", "Yes. Is it wibbly?"
    helped = [(await bot.handle("a", text)).reply.text for text in texts]
    await bot.desk.forget("a")
    async with bot_on(sqlite_url) as alone:
        assert helped == [(await alone.handle("b", text)).reply.text for text in texts]
    assert endpoint.requests and "booked" in helped[-1]
