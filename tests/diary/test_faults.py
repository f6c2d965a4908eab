"""A host's mistakes are named, and a diary that fails loses and doubles nothing."""

import asyncio
import runpy
from datetime import datetime, timedelta

import httpx
import pytest

from booking import BookingError, Bot, TryAgain
from booking.appointments import diary as contract
from tests.diary.support import SETTINGS, BookOnly, Full, api_for, at, bot_on
from tests.support import ROOT, START, business, sql, stored_slots, tell

EXAMPLES = ROOT / "docs" / "examples"
RemoteDiary = runpy.run_path(EXAMPLES / "remote_diary.py")["RemoteDiary"]


def diary_with(**methods):
    return type("Diary", (BookOnly,), methods)()


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        ({"calendar": object(), **SETTINGS}, r"async def free\(self, ctx, start, end\)"),
        ({"calendar": BookOnly, **SETTINGS}, r"pass BookOnly\(\)"),
        ({"calendar": diary_with(book=lambda s, start: 1), **SETTINGS}, r"book\(self, ctx, start"),
        ({"calendar": diary_with(cancel=Full.cancel), **SETTINGS}, "async def upcoming"),
        ({"calendar": BookOnly()}, "timezone="),
        ({"calendar": BookOnly(), "business": business(), **SETTINGS}, "its own timezone"),
    ],
)
def test_a_mistaken_diary_is_refused_with_the_fix(arguments, fix):
    with pytest.raises(BookingError, match=fix):
        Bot("sqlite:///:memory:", **arguments)


@pytest.mark.parametrize(
    ("methods", "fix"),
    [
        ({"free": lambda *_: [datetime(2026, 12, 29, 16)]}, "with a zone"),
        ({"free": lambda *_: [at("2030-01-01 10:00")]}, "start <= time < end"),
        ({"free": lambda *_: [at("2026-12-29 16:00:30")]}, "whole minutes"),
        ({"free": lambda *_: None}, "must return a list"),
        ({"free": lambda self, ctx, *_: ctx.slots["doctor"]}, "KeyError"),
        ({"upcoming": lambda *_: []}, r"\{id: start\}"),
        ({"book": lambda *_: None}, "return the new appointment's id"),
    ],
)
async def test_a_mistaken_answer_is_an_error_with_the_fix(sqlite_url, methods, fix):
    async with bot_on(sqlite_url, diary_with(**methods)) as bot:
        with pytest.raises(BookingError, match=fix):
            await tell(bot, "a", "Tuesday at 4", "Robin Hale", "yes")


@pytest.mark.parametrize("error", [ConnectionError, ValueError, None], ids=["down", "bug", "hung"])
async def test_when_free_fails_nothing_is_stored_and_others_go_on(url, monkeypatch, error):
    class Failing(BookOnly):
        is_down = False

        async def free(self, ctx, start, end):
            if self.is_down and ctx.conversation.customer_id == "a":
                await asyncio.shield(others)
                if error:
                    raise error
                await asyncio.Event().wait()
            return await super().free(ctx, start, end)

    diary = Failing()
    monkeypatch.setattr(contract, "READ_SECONDS", 60 if error else 0.05)
    async with bot_on(url, diary) as bot:
        await tell(bot, "a", "Tuesday at 4", "Robin Hale")
        before, diary.is_down = await stored_slots(url), True
        others = asyncio.create_task(tell(bot, "b", "Wednesday at 10", "Max Holt", "yes"))
        with pytest.raises({ConnectionError: error, ValueError: BookingError}.get(error, TryAgain)):
            await bot.handle("a", "yes", message_id="m")
        assert await stored_slots(url) == before
        assert (await others).appointment
        diary.is_down = False
        assert (await bot.handle("a", "yes", message_id="m")).appointment


@pytest.mark.parametrize(
    ("texts", "starts"),
    [
        (["book another on Tuesday at 4", "Robin Hale"], ["2026-12-29 16:00", "2026-12-30 10:00"]),
        (["move it to Thursday at 10"], ["2026-12-31 10:00"]),
        (["cancel my appointment"], []),
    ],
    ids=["book", "move", "cancel"],
)
async def test_a_remote_change_that_outlived_its_turn_counts_once(url, texts, starts):
    class Cut(RemoteDiary):
        async def _change(self, ctx, *arguments, **body):
            answer = await super()._change(ctx, *arguments, **body)
            if failures:  # the lease is lost, so the turn cannot commit
                await sql(url, failures.pop())
            return answer

    remote, failures = Full(), ["UPDATE conversations SET lease = NULL"]
    remote.add("a", at("2026-12-30 10:00"), "Robin Hale")
    transport = httpx.ASGITransport(api_for(remote))
    client = httpx.AsyncClient(transport=transport, base_url="http://diary")
    async with client, bot_on(url, Cut(client)) as bot:
        await tell(bot, "a", *texts)
        with pytest.raises(TryAgain):
            await bot.handle("a", "yes", message_id="m")
        assert remote.starts == list(map(at, starts))
        assert (await bot.handle("a", "yes", message_id="m")).appointment
    assert remote.starts == list(map(at, starts))


async def test_a_retry_does_not_take_a_time_that_has_gone_to_someone_else(url):
    class Trusting(Full):
        async def book(self, ctx, start):
            if failures:
                raise failures.pop()
            self.visits[ctx.message_id] = ctx.conversation.customer_id, start, ""
            return ctx.message_id

    failures = [ConnectionError()]
    async with bot_on(url, diary := Trusting()) as bot:
        await tell(bot, "a", "Tuesday at 4", "Robin Hale")
        with pytest.raises(ConnectionError):
            await bot.handle("a", "yes", message_id="m")
        await tell(bot, "b", "Tuesday at 4", "Max Holt", "yes")
        assert not (await bot.handle("a", "yes", message_id="m")).appointment
    assert diary.starts == [at("2026-12-29 16:00")]


async def test_the_webhook_example_books_moves_and_never_doubles(url, monkeypatch):
    with_driver = url.replace("postgres:", "postgresql+asyncpg:").replace("ite:", "ite+aiosqlite:")
    monkeypatch.setenv("DATABASE_URL", with_driver)
    example = runpy.run_path(EXAMPLES / "own_table.py")
    app, example["bot"].clock = example["app"], lambda: at(str(START))
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://clinic")

    async def post(sender, text):
        message = {"id": text, "sender": sender, "text": text}
        return (await client.post("/webhook", json=message)).json()["reply"]

    async with example["lifespan"](app), client:
        for text in "Tuesday at 4", "Robin Hale":
            await asyncio.gather(post("a", text), post("b", text))
        replies = await asyncio.gather(post("a", "yes"), post("b", "yes"))
        [winner] = [who for who, reply in zip("ab", replies, strict=True) if "booked" in reply]
        for text in "make it an hour earlier", "yes please":
            await post(winner, text)
        start = at("2026-12-29 16:00") - timedelta(hours=1)
        assert await sql(url, "SELECT customer, start FROM visits") == [(winner, start.timestamp())]
        await post(winner, "cancel it")
        assert "Cancelled" in await post(winner, "yes thanks")
    assert await sql(url, "SELECT * FROM visits") == []
