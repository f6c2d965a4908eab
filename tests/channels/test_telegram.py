"""The Telegram channel, against a stand-in for the Bot API."""

import asyncio
from contextlib import aclosing, asynccontextmanager
from datetime import UTC, datetime

import pytest

from booking import BookingError, Option, Reply, TryAgain
from booking.contrib.businesses import Switchboard
from booking.contrib.channels.telegram import Telegram
from tests.channels.stand_ins import BotApi
from tests.channels.support import EXAMPLES, NOW, failing, failures, in_background
from tests.channels.updates import message, tap
from tests.support import bot_on, stored_slots
from tests.web.servers import serving, until


@pytest.fixture
async def service():
    service = BotApi()
    async with serving(service.app) as service.url:
        yield service


@pytest.fixture
def opened(sqlite_url, service, clock):
    @asynccontextmanager
    async def open_channel(url=sqlite_url, token=BotApi.TOKEN, **options):
        async with (
            bot_on(url, clock=clock, **options) as bot,
            aclosing(Telegram(bot, token, api_url=service.url)) as telegram,
        ):
            yield telegram

    return open_channel


@pytest.fixture
def running(opened):
    @asynccontextmanager
    async def run(*arguments, **options):
        async with opened(*arguments, **options) as telegram, in_background(telegram):
            yield telegram

    return run


async def answer_to(service, update):
    before = len(service.sent)
    service.add(update)
    await until(lambda: len(service.sent) > before)
    return service.sent[-1]


async def all_confirmed(service):
    await until(lambda: not service.updates)


async def test_a_customer_books_with_the_inline_keyboard(url, running, service):
    async with running(url) as telegram:
        await answer_to(service, message("/start"))
        days = await answer_to(service, message("/book"))
        times = await answer_to(service, tap(days["buttons"]["Tue 29 Dec"], "outage"))
        await answer_to(service, tap(times["buttons"]["11:00 am"], "too old"))
        summary = await answer_to(service, message("José"))
        await answer_to(service, tap(summary["buttons"]["Yes"], "last"))
        [booked] = await telegram.bot.desk.appointments_of("telegram:7")
    assert (booked.name, booked.starts_at) == ("José", datetime(2026, 12, 29, 11, tzinfo=UTC))
    assert service.answered == ["outage", "too old", "last"]
    assert [(sent["chat_id"], sent.get("parse_mode")) for sent in service.sent] == [("7", None)] * 6


async def test_start_is_a_greeting_in_spanish_too(running, service):
    async with running(which="consultorio"):
        await answer_to(service, message("/start"))
        assert (await answer_to(service, message("/start from-a-link")))["text"].startswith("¡Hola")


async def test_an_update_that_comes_again_is_answered_once(running, service):
    book, day = message("book"), tap("book:date:2026-12-29", "t1")
    async with running() as telegram:
        await answer_to(service, book)
        await answer_to(service, day)
        service.add(book, day)
        await all_confirmed(service)
        assert await telegram.bot.desk.outbox() == []
    assert len(service.sent) == 2


async def test_groups_and_edits_are_ignored_and_a_photo_is_not(running, service):
    photo = [{"file_id": "f", "file_unique_id": "u", "width": 1, "height": 1}]
    service.add(message("book", chat={"id": -5, "type": "group"}))
    service.add({"edited_message": message("book")["message"]})
    async with running():
        await answer_to(service, message(photo=photo))
        await all_confirmed(service)
    [sent] = service.sent
    assert "only read text" in sent["text"]


@pytest.mark.parametrize("taps", [1, 100], ids=["in one batch", "across batches"])
async def test_a_correction_counts_after_a_tap_that_waited(
    running, service, clock, sqlite_url, taps
):
    service.add(*(tap("book:date:2026-12-29", f"t{number}") for number in range(taps)))
    service.add(message("actually Thursday", date=NOW + 5))
    clock.advance(minutes=10)  # the bot was down meanwhile
    async with running():
        await all_confirmed(service)
    assert await stored_slots(sqlite_url, "telegram:7") == {"date": "2026-12-31"}


async def test_a_correction_counts_when_our_clock_is_ahead(running, service, clock, sqlite_url):
    clock.advance(seconds=20)
    async with running():
        await answer_to(service, tap("book:date:2026-12-29", "t1"))
        await answer_to(service, message("actually Thursday", date=NOW + 5))
    assert await stored_slots(sqlite_url, "telegram:7") == {"date": "2026-12-31"}


async def test_a_yes_typed_before_the_summary_arrived_books_nothing(running, service, clock):
    service.add(message("book Tuesday, my name is Robin Hale"))
    service.add(tap("book:time:2026-12-29T11:00", "t1"), message("yes", date=NOW + 5))
    clock.advance(minutes=10)
    async with running() as telegram:
        await all_confirmed(service)
        draft = await telegram.bot.desk.conversation("telegram:7")
        assert telegram.bot.desk.step_of(draft) == "confirm"


async def test_html_from_a_proxy_loses_no_reply(running, service, clock):
    service.poll_failures, service.failures = [502, 409], [502]
    async with running() as telegram:
        service.add(message("book"))
        while not any(each.reason for each in await telegram.bot.desk.outbox()):
            await asyncio.sleep(0.01)
        clock.advance(seconds=5)
        await until(lambda: service.sent)
    [sent] = service.sent
    assert "Which day" in sent["text"]


async def test_a_reminder_waits_as_long_as_flood_control_asks(opened, service, clock):
    async with opened() as telegram:
        await telegram.bot.desk.book(
            datetime(2026, 12, 29, 15), "Robin", customer_id="telegram:7", notify=False
        )
        service.failures, calls = [429], []
        for seconds in 6 * 3600, BotApi.RETRY_AFTER - 1, 1, 3600:
            clock.advance(seconds=seconds)
            await telegram.deliver()
            calls.append(service.calls)
    assert calls == [1, 1, 2, 2]
    assert "Tuesday 29 December at 3:00 pm" in service.sent[0]["text"]


async def test_a_reminders_button_confirms_it(running, service, clock):
    async with running() as telegram:
        await telegram.bot.desk.book(
            datetime(2026, 12, 29, 15), "Robin", customer_id="telegram:7", notify=False
        )
        clock.advance(hours=6)
        await until(lambda: service.sent)
        await answer_to(service, tap(next(iter(service.sent[0]["buttons"].values())), "t1"))
        [booked] = await telegram.bot.desk.appointments_of("telegram:7")
    assert booked.confirmed_at == clock.now


async def test_a_message_to_who_blocked_the_bot_fails_with_the_reason(opened, service, clock):
    async with opened() as telegram:
        await telegram.bot.desk.send("telegram:7", "Hello")
        await telegram.bot.desk.send("whatsapp:+1555", "Not Telegram's")
        service.failures = [403]
        for _ in range(2):
            await telegram.deliver()
            clock.advance(hours=1)
        [(_, reason)] = await failures(telegram.bot.desk)
    assert "blocked the bot" in reason and service.calls == 1


async def test_a_slow_turn_delays_only_its_own_chat(running, service):
    may_finish, seen = asyncio.Event(), []

    async def slow_gate(ctx):
        if ctx.text == "slow":
            await may_finish.wait()
        seen.append(ctx.text)

    async with running(gates=[slow_gate]):
        service.add(message("slow"), message("after it"))
        for text in "hello", "book":
            assert (await answer_to(service, message(text, by=8)))["chat_id"] == "8"
        may_finish.set()
        await all_confirmed(service)
    assert seen == ["hello", "book", "slow", "after it"]


async def test_a_turn_that_a_stop_cuts_short_is_taken_up_again(running, service):
    async def stuck_gate(ctx):
        if ctx.text == "book":
            await asyncio.Event().wait()

    async with running(gates=[stuck_gate]):
        service.add(message("book"))
        await answer_to(service, message("hello", by=8))
    async with running():
        await all_confirmed(service)
        await until(lambda: len(service.sent) > 1)
    assert [sent["chat_id"] for sent in service.sent] == ["8", "7"]


async def test_update_ids_may_start_lower_after_an_idle_week(running, service):
    async with running():
        await answer_to(service, message("hello"))
        await all_confirmed(service)
        polls = service.idle_polls
        await until(lambda: service.idle_polls > polls)
        service.next_id = 1
        assert "Which day" in (await answer_to(service, message("book")))["text"]


async def test_a_new_token_on_the_same_database_swallows_nothing(running, service):
    for token, text in (BotApi.TOKEN, "hello"), (BotApi.OTHER_TOKEN, "book"):
        async with running(token=token):
            await answer_to(service, message(text, message_id=1))
            await all_confirmed(service)
    assert "Which day" in service.sent[1]["text"]


async def test_a_database_outage_is_waited_out(running, service):
    outages = [TryAgain("The database is away.")] * 2

    async def flaky_gate(ctx):
        if outages:
            raise outages.pop()

    async with running(gates=[flaky_gate]):
        assert "Which day" in (await answer_to(service, message("book")))["text"]


async def test_a_fault_is_logged_without_the_customers_words(running, service, caplog):
    async def faulty_gate(ctx):
        float(ctx.text)

    service.add(message("Robin Hale"))
    async with running(gates=[faulty_gate]):
        await all_confirmed(service)
    assert "ValueError" in caplog.text and "Robin" not in caplog.text
    assert ["went wrong" in sent["text"] for sent in service.sent] == [True]


async def test_a_reply_beyond_the_limits_still_gets_out(opened, service):
    reply = Reply("💈" * 3000, [Option("Fits", "é" * 32), Option("Too long", "é" * 33)])
    async with opened(gates=[lambda ctx: ctx.respond(reply)]) as telegram:
        await telegram.receive("7", "hello", message_id="1")
        await telegram.deliver()
    assert "".join(sent["text"] for sent in service.sent) == reply.text
    assert [list(sent["buttons"]) for sent in service.sent] == [[], ["Fits"]]


@pytest.mark.parametrize("token", ["", "42:revoked"])
async def test_a_missing_or_wrong_token_is_named(opened, token):
    with pytest.raises(BookingError, match="TELEGRAM_TOKEN"):
        async with opened(token=token) as telegram:
            await telegram.run()


@pytest.mark.parametrize(
    "odd",
    [
        {"forward_origin": {"type": "hidden_user", "date": 1422450181}},
        {"external_reply": {"origin": {"type": "new"}, "story": {}}},
    ],
)
async def test_an_update_that_aiogram_cannot_parse_is_still_answered(running, service, odd):
    service.add({"message": {"chat": None}}, message("book", **odd), message("hello", by=8))
    async with running():
        await all_confirmed(service)
        await until(lambda: len(service.sent) == 2)
    assert {sent["chat_id"] for sent in service.sent} == {"7", "8"}


async def test_telegrams_own_news_is_not_a_customers_message(running, service):
    service.add(
        message(pinned_message=message("book")["message"]),
        message(message_auto_delete_timer_changed={"message_auto_delete_time": 86400}),
        message(write_access_allowed={}),
        message(news_of_a_later_version={}),
    )
    async with running() as telegram:
        await all_confirmed(service)
        assert await telegram.bot.desk.transcript("telegram:7") == []


@pytest.mark.parametrize(
    ("batches", "reply"),
    [
        ([[None, None], [None]], "only read text"),
        ([["book this"], [None, None]], "Which day"),
        ([[None, None, "book this"]], "Which day"),
    ],
)
async def test_an_album_gets_one_reply(running, service, batches, reply):
    async with running() as telegram:
        for captions in batches:
            service.add(*(message(photo=[], media_group_id="9", caption=c) for c in captions))
            await all_confirmed(service)
        [exchange] = await telegram.bot.desk.transcript("telegram:7")
    assert reply in exchange.reply.text


async def test_the_desk_knows_while_updates_cannot_be_fetched(running, service):
    service.webhook = "https://example.org/hook"
    async with running() as telegram, asyncio.timeout(30):
        with pytest.raises(BookingError, match="webhook"):
            await telegram.check()
        while not await failing(telegram.bot.desk):
            await asyncio.sleep(0.01)
        service.webhook = ""
        await answer_to(service, message("hello"))
        assert await failing(telegram.bot.desk) == {}


async def test_a_message_waits_for_a_new_token(opened, service, clock):
    async with opened(token="42:revoked") as telegram:
        await telegram.bot.desk.send("telegram:7", "Hello")
        await telegram.deliver()
        assert "TELEGRAM_TOKEN" in (await failing(telegram.bot.desk))["telegram"]
    clock.advance(minutes=10)
    async with opened() as telegram:
        await telegram.deliver()
        assert await telegram.bot.desk.tasks() == [] and len(service.sent) == 1


async def test_in_a_folder_a_button_and_a_failure_reach_their_own_business(url, service, clock):
    async with (
        Switchboard(url, EXAMPLES / "businesses", clock=clock) as board,
        aclosing(Telegram(board, BotApi.TOKEN, api_url=service.url)) as telegram,
        in_background(telegram),
    ):
        barber, dentist = board.bots["barber"], board.bots["dentist"]
        days = await answer_to(service, message(f"book at {barber.business.name}"))
        await answer_to(service, message(dentist.business.name))
        await answer_to(service, tap(days["buttons"]["Tue 29 Dec"], "t1"))
        draft = await barber.desk.conversation("telegram:7")
        service.failures = [403]
        await dentist.desk.send("telegram:7", "Your crown is ready.")
        async with asyncio.timeout(30):
            while not await failures(dentist.desk):
                await asyncio.sleep(0.01)
        assert draft.slots_filled["date"] == "2026-12-29" and await barber.desk.tasks() == []
