"""The tools for a host's own agent."""

import asyncio
import json
import runpy
from datetime import UTC, datetime, timedelta

import pytest

from booking import BOOK, Bot
from booking.contrib.llm import Tools
from tests.llm.conftest import Diary
from tests.llm.standin import completion
from tests.support import ROOT, START, bot_on, tell

VALUES = {"date": "2026-12-29", "time": "16:00", "name": "Robin Hale"}


@pytest.fixture
async def bot(url):
    async with bot_on(url) as opened:
        yield opened


async def call(tools, name, **arguments):
    return json.loads(await tools.call(name, json.dumps(arguments)))


async def test_an_agent_books_only_with_the_customers_own_yes(bot):
    summary = await tell(bot, "a", "book Tuesday at 4pm", "Robin Hale")
    hesitant = Tools(bot, "a", "let me think")
    for text in "yes", summary.reply.options[0].value:
        assert "unknown field" in (await call(hesitant, "pass_message", text=text))["error"]
    assert hesitant.result is None
    assert (await call(hesitant, "pass_message"))["appointment"] is None
    assert "16:00" in (await call(hesitant, "free_times", day="2026-12-29"))["times"]

    agreed = Tools(bot, "a", "yes")
    first, second = await asyncio.gather(*(call(agreed, "pass_message") for _ in range(2)))
    assert first == second and not agreed.result.duplicate
    assert first["appointment"] == {"status": "booked", "start": "2026-12-29T16:00:00Z"}
    assert "16:00" not in (await call(agreed, "free_times", day="2026-12-29"))["times"]


async def test_the_store_is_one_customers(bot):
    mine, theirs = Tools(bot, "a", "hi"), Tools(bot, "b", "hi")
    assert await call(mine, "store_set", key="cut", value={"guard": 2}) == {"existed": False}
    assert await call(mine, "store_get", key="cut") == {"value": {"guard": 2}}
    assert await call(mine, "store_list") == {"keys": ["cut"]}
    assert await call(theirs, "store_list") == {"keys": []}
    assert "error" in await call(theirs, "store_get", key="cut", customer_id="a")
    assert await call(mine, "store_delete", key="cut") == {"existed": True}
    assert await call(mine, "store_get", key="cut") == {"value": None}


async def test_a_write_to_the_store_does_not_disturb_the_flow(bot):
    await tell(bot, "a", "book Tuesday at 4pm", "Robin Hale")
    sent_at = bot.clock() + timedelta(seconds=5)
    bot.clock = lambda: sent_at + timedelta(seconds=5)
    tools = Tools(bot, "a", "yes", sent_at=sent_at)
    await call(tools, "store_set", key="mood", value="keen")
    assert (await call(tools, "pass_message"))["appointment"]


async def test_an_agents_mistakes_come_back_as_errors(sqlite_url):
    async with bot_on(sqlite_url, "clinic") as bot:
        tools = Tools(bot, "a", "hola")
        for name, arguments, problem in [
            ("book", "{}", "no such tool"),
            ("free_times", "{", "Wrong arguments"),
            ("free_times", {"day": "Tuesday"}, "Wrong arguments"),
            ("free_times", {"day": "2026-12-29", "service": "Corte"}, "Limpieza, Endodoncia"),
            ("free_times", {"day": "2026-12-29", "last_day": "2027-12-29"}, "1 to 14 days"),
            ("propose", {"flow": "book", "values": {"confirm": "ok"}}, "refused"),
            ("propose", {"flow": "book", "values": {"name": "sí"}}, "says yes"),
            ("store_set", {"key": "", "value": 1}, "Wrong arguments"),
            ("store_set", {"key": "k", "value": "x" * 5000}, "up to 4000 bytes"),
        ]:
            assert problem in json.loads(await tools.call(name, arguments))["error"]
        assert await call(tools, "free_times", day="9999-12-31") == {"times": []}
        assert await bot.desk.transcript("a") == []


def test_no_definition_takes_a_customer_or_their_words(sqlite_url):
    definitions = [each["function"] for each in Tools(bot_on(sqlite_url), "a", "").definitions]
    assert {each["name"]: list(each["parameters"]["properties"]) for each in definitions} == {
        "list_services": [],
        "list_appointments": [],
        "propose": ["flow", "values", "appointments"],
        "free_times": ["day", "last_day", "service", "staff"],
        "pass_message": [],
        "store_get": ["key"],
        "store_set": ["key", "value"],
        "store_list": [],
        "store_delete": ["key"],
    }
    assert all(each["description"] for each in definitions)


async def test_only_the_next_message_confirms_a_proposal(bot):
    eager = Tools(bot, "a", "yes")
    assert "Shall I book" in (await call(eager, "propose", flow="book", values=VALUES))["reply"]
    assert (await call(eager, "pass_message"))["appointment"] is None
    assert "already" in (await call(eager, "propose", flow="book"))["error"]
    assert (await call(Tools(bot, "a", "yes"), "pass_message"))["appointment"]

    [own] = (await call(Tools(bot, "a", ""), "list_appointments"))["appointments"]
    for flow, values, status in (
        ("reschedule", {"time": "10:00"}, "booked"),
        ("cancel", {}, "cancelled"),
    ):
        proposal = {"flow": flow, "values": values, "appointments": [own["id"]]}
        assert (
            "not this customer's"
            in (await call(Tools(bot, "b", "hm"), "propose", **proposal))["error"]
        )
        assert (await call(Tools(bot, "a", "hm"), "propose", **proposal))["appointment"] is None
        changed = (await call(Tools(bot, "a", "yes"), "pass_message"))["appointment"]
        assert changed == {"status": status, "start": "2026-12-29T10:00:00Z"}


async def test_a_flow_that_asks_no_yes_takes_no_proposal(sqlite_url):
    hasty = BOOK.copy()
    hasty.order.remove("confirm")
    del hasty.steps["confirm"]
    async with bot_on(sqlite_url, flows=[hasty]) as bot:
        assert "error" in await call(Tools(bot, "a", "hm"), "propose", flow="book", values=VALUES)
        assert await bot.desk.changes() == []


async def test_an_agents_own_words_are_followed_by_the_open_question(bot):
    summary = (await tell(bot, "a", "book Tuesday at 4pm", "Robin Hale")).reply.text
    result = await Tools(bot, "a", "do you do tea?").respond("We do.")
    assert result.reply.text == f"We do.\n{summary}"
    await bot.desk.take_over("a")
    assert (await Tools(bot, "a", "and coffee?").respond("That too.")).reply is None


async def test_an_agent_looks_things_up(sqlite_url):
    async with bot_on(sqlite_url, "studio") as bot:
        await bot.desk.book(datetime(2026, 12, 30, 9), "Sam", customer_id="b", service="Physio")
        tools = Tools(bot, "a", "hi")
        services = (await call(tools, "list_services"))["services"]
        assert services[0] == {"name": "Physio", "minutes": 60, "price": "£55"}
        span = {"day": "2026-12-28", "last_day": "2026-12-30"}
        days = (await call(tools, "free_times", service="Yoga", **span))["days"]
        assert days == {"2026-12-28": [], "2026-12-29": ["18:00"], "2026-12-30": ["18:00"]}
        assert await call(tools, "list_appointments") == {"appointments": []}


async def test_a_diary_has_the_tools_and_a_bot_without_one_has_fewer(sqlite_url):
    now = START.replace(tzinfo=UTC)
    async with Bot(sqlite_url, calendar=Diary(), timezone="UTC", clock=lambda: now) as bot:
        tools = Tools(bot, "a", "hm")
        assert await call(tools, "free_times", day="2026-12-29") == {"times": ["16:00"]}
        await call(tools, "propose", flow="book", values=VALUES)
        tools = Tools(bot, "a", "yes")
        assert await call(tools, "list_appointments") == {"appointments": []}
        await call(tools, "pass_message")
        assert (await call(tools, "list_appointments"))["appointments"][0]["id"] == "own-1"
    assert "no such tool" in await Tools(Bot(sqlite_url), "a", "").call("propose")


async def test_the_example_with_an_agent_library(endpoint, sqlite_url):
    def calls(name, **arguments):
        function = {"name": name, "arguments": json.dumps(arguments)}
        made = {"id": name, "type": "function", "function": function}
        return completion(None, "tool_calls", tool_calls=[made])

    endpoint.answers += [
        "Hello there.",
        calls("free_times", day="2026-12-29"),
        calls("propose", flow="book", values=VALUES),
        calls("pass_message"),
    ]
    example = runpy.run_path(str(ROOT / "docs/examples/agent.py"))
    client = example["AsyncOpenAI"](base_url=endpoint.url, api_key="none")
    model = example["OpenAIChatCompletionsModel"]("tiny", client)
    async with client, bot_on(sqlite_url) as bot:
        texts = "hi", "Robin Hale here, anything tomorrow?", "yes"
        hello, summary, receipt = [await example["answer"](bot, model, "a", t) for t in texts]
    assert "Hello there." in hello and "Shall I book it?" in summary and "booked" in receipt
    assert "16:00" in endpoint.requests[2]["messages"][-1]["content"]
