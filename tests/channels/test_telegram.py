"""docs/examples/telegram_channel.py, against a stand-in for the Bot API."""

import itertools
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest

from booking import BookingError, Option, Reply, TryAgain
from tests.channels.examples import EXAMPLES, example
from tests.channels.stand_ins import BotApi
from tests.support import BUSINESSES, START, bot_on
from tests.web.servers import outcome, python, serving, until

channel = example("telegram_channel")
NOW = int(START.replace(tzinfo=UTC).timestamp())
CHAT, USER = {"id": 7, "type": "private"}, {"id": 7, "is_bot": False, "first_name": "Robin"}
numbers = itertools.count(1)


def message(text=None, **more):
    about = {"message_id": next(numbers), "date": NOW, "chat": CHAT, "from": USER}
    return {"message": about | {"text": text} | more}


def tap(data, tap_id):
    about = {"id": tap_id, "from": USER, "chat_instance": "1", "data": data}
    return {"callback_query": about | message("An earlier question")}


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr(channel, "PAUSE_SECONDS", 0)
    return BotApi()


@asynccontextmanager
async def running(url, service, **options):
    async with bot_on(url, **options) as bot, serving(service.app) as api_url:
        api = channel.connect(BotApi.TOKEN, api_url)
        async with api.session:
            yield channel.Telegram(bot, api)


async def deliver(telegram, *updates):
    """All under one update_id, which must therefore not be what tells messages apart."""
    for update in updates:
        await telegram.dispatcher.feed_raw_update(telegram.api, {"update_id": 1} | update)


async def test_a_customer_books_with_the_inline_keyboard(url, service):
    async with running(url, service) as telegram:
        await deliver(telegram, message("/start"), message("/book"))
        await deliver(telegram, tap(service.sent[-1]["buttons"]["Tue 29 Dec"], "first"))
        await deliver(telegram, tap(service.sent[-1]["buttons"]["11:00 am"], "too old"))
        await deliver(telegram, message("José"))
        await deliver(telegram, tap(service.sent[-1]["buttons"]["Yes"], "last"))
        [booked] = await telegram.bot.desk.appointments_of("telegram:7")
    assert (booked.name, booked.starts_at) == ("José", datetime(2026, 12, 29, 11, tzinfo=UTC))
    assert service.answered == ["first", "too old", "last"]
    assert [(sent["chat_id"], sent.get("parse_mode")) for sent in service.sent] == [("7", None)] * 6


async def test_start_is_a_greeting_in_spanish_too(sqlite_url, service):
    async with running(sqlite_url, service, which="consultorio") as telegram:
        await deliver(telegram, message("/start"), message("/start from-a-link"))
    assert service.sent[1]["text"].startswith("¡Hola!")


async def test_an_update_that_comes_again_is_answered_once(sqlite_url, service):
    book, day = message("book"), tap("book:date:2026-12-29", "t1")
    async with running(sqlite_url, service) as telegram:
        await deliver(telegram, book, day, book | {"update_id": 2}, day | {"update_id": 3})
    assert len(service.sent) == 2


async def test_groups_and_edits_are_ignored_and_a_photo_is_not(sqlite_url, service):
    photo = [{"file_id": "f", "file_unique_id": "u", "width": 1, "height": 1}]
    in_a_group = message("book", chat={"id": -5, "type": "group"})
    edit = {"edited_message": message("book")["message"]}
    async with running(sqlite_url, service) as telegram:
        await deliver(telegram, in_a_group, edit, message(photo=photo))
    [sent] = service.sent
    assert "only read text" in sent["text"]


async def test_passing_faults_are_waited_out(sqlite_url, service):
    outages = [TryAgain("The database is away.")]

    async def flaky_gate(ctx):
        if outages:
            raise outages.pop()

    service.failures = [502, 429]
    async with running(sqlite_url, service, gates=[flaky_gate]) as telegram:
        await deliver(telegram, message("book"))
    [sent] = service.sent
    assert "Which day" in sent["text"] and outages == service.failures == []


async def test_a_fault_is_logged_without_the_customers_words(sqlite_url, service, caplog):
    async def faulty_gate(ctx):
        float(ctx.text)

    async with running(sqlite_url, service, gates=[faulty_gate]) as telegram:
        await deliver(telegram, message("Robin Hale"))
    assert "ValueError" in caplog.text and "Robin" not in caplog.text


async def test_a_reply_beyond_the_limits_still_gets_out(sqlite_url, service):
    reply = Reply("💈" * 3000, [Option("Fits", "é" * 32), Option("Too long", "é" * 33)])
    async with running(sqlite_url, service) as telegram:
        await telegram.send(7, reply)
    assert "".join(sent["text"] for sent in service.sent) == reply.text
    assert [list(sent["buttons"]) for sent in service.sent] == [[], ["Fits"]]


async def test_reminders_go_once_are_retried_and_spare_who_blocked_the_bot(sqlite_url, service):
    customers = "telegram:1", "telegram:2", "telegram:3", "web:4"
    async with bot_on(sqlite_url, now=START + timedelta(hours=3)) as bot:
        for hour, customer in enumerate(customers, 9):
            await bot.desk.book(datetime(2026, 12, 29, hour), "Robin", customer_id=customer)
    service.failures = [403, 502]
    for hours in 4, 5, 6:
        async with running(sqlite_url, service, now=START + timedelta(hours=hours)) as telegram:
            await telegram.send_reminders()
    assert [sent["chat_id"] for sent in service.sent] == ["3", "2"]
    assert "Tuesday 29 December at 11:00 am" in service.sent[0]["text"]


def settings(url, api_url, token=BotApi.TOKEN):
    return {
        "BOOKING_DB": url,
        "BOOKING_BUSINESS": str(BUSINESSES / "barber.toml"),
        "TELEGRAM_TOKEN": token,
        "TELEGRAM_API_URL": api_url,
    }


async def test_it_runs_as_a_script_and_stops_cleanly(sqlite_url, service):
    service.updates = [{"update_id": 1} | message("hello", date=int(time.time()))]
    async with (
        serving(service.app) as api_url,
        python(EXAMPLES / "telegram_channel.py", **settings(sqlite_url, api_url)) as process,
    ):
        await until(lambda: service.sent or process.returncode is not None)
        process.terminate()
        code, output = await outcome(process)
    assert "Fleet Lane Barber" in service.sent[0]["text"]
    assert code == 0 and BotApi.TOKEN not in output


@pytest.mark.parametrize("token", ["", "42:revoked"])
async def test_a_missing_or_wrong_token_is_named(sqlite_url, service, monkeypatch, token):
    async with serving(service.app) as api_url:
        for name, value in settings(sqlite_url, api_url, token).items():
            monkeypatch.setenv(name, value)
        with pytest.raises(BookingError, match="TELEGRAM_TOKEN"):
            await channel.main()
