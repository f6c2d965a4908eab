"""The tools for a host's own agent."""

import asyncio
import json
from datetime import timedelta

import pytest

from booking.contrib.llm import Tools
from tests.support import bot_on, tell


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
            ("store_set", {"key": "", "value": 1}, "Wrong arguments"),
            ("store_set", {"key": "k", "value": "x" * 5000}, "up to 4000 bytes"),
        ]:
            assert problem in json.loads(await tools.call(name, arguments))["error"]
        assert await call(tools, "free_times", day="9999-12-31") == {"times": []}
        assert await bot.desk.conversation("a") is None


def test_no_definition_takes_a_customer_or_their_words(sqlite_url):
    definitions = [each["function"] for each in Tools(bot_on(sqlite_url), "a", "").definitions]
    assert {each["name"]: list(each["parameters"]["properties"]) for each in definitions} == {
        "free_times": ["day", "service", "staff"],
        "pass_message": [],
        "store_get": ["key"],
        "store_set": ["key", "value"],
        "store_list": [],
        "store_delete": ["key"],
    }
    assert all(each["description"] for each in definitions)
