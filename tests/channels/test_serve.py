"""`booking serve` with its channels, in a process of its own."""

import asyncio
import signal
import socket
import time
from contextlib import AsyncExitStack
from datetime import date, timedelta
from types import SimpleNamespace

import httpx
import pytest

from booking.contrib.channels import check
from tests.channels import stand_ins, updates, webhooks
from tests.channels.mail_server import PASSWORD, USER, mail_server, text_of
from tests.channels.stand_ins import BotApi, GraphApi
from tests.channels.support import EXAMPLES, failing
from tests.postgres import free_port
from tests.support import BUSINESSES, bot_on
from tests.web.servers import booking_serve, outcome, python, serving, until

BARBER = BUSINESSES / "barber.toml"
SHOP = """
name = "Night Owl"
timezone = "UTC"
hours = { daily = "0-24" }
"""
HOST_WHO_ASKS = """
from booking import BOOK, SLOT_ORDER, Step, validators
from booking.cli import main
BOOK.steps["email"] = Step(validators.email(), ask="Your email address?")
SLOT_ORDER.insert(SLOT_ORDER.index("confirm"), "email")
main()
"""


@pytest.fixture
async def world(sqlite_url):
    """The three stand-ins, and the variables that point at them."""
    async with AsyncExitStack() as stack:
        graph, telegram = GraphApi(), BotApi()
        mail = await stack.enter_async_context(mail_server())
        variables = {
            "BOOKING_DB": sqlite_url,
            "BOOKING_BUSINESS": BARBER,
            **{f"WHATSAPP_{name.upper()}": value for name, value in webhooks.SECRETS.items()},
            "WHATSAPP_API_URL": await stack.enter_async_context(serving(graph.app)),
            "TELEGRAM_TOKEN": BotApi.TOKEN,
            "TELEGRAM_API_URL": await stack.enter_async_context(serving(telegram.app)),
            "BOOKING_SMTP_HOST": "127.0.0.1",
            "BOOKING_SMTP_PORT": mail.port,
            "BOOKING_SMTP_SENDER": "desk@example.org",
            "BOOKING_PAGE_URL": "https://example.org/book",
        }
        yield SimpleNamespace(graph=graph, telegram=telegram, mail=mail, variables=variables)


def browser(url):
    return httpx.AsyncClient(base_url=url, trust_env=False, timeout=60)


async def greet_on_whatsapp(world, url):
    body = webhooks.delivery(webhooks.message("hello", at=int(time.time())))
    async with browser(url) as client:
        assert (await client.post("/webhook", **webhooks.signed(body))).status_code == 200
    await until(lambda: world.graph.sent)
    return stand_ins.text_of(world.graph.sent[0])


async def greet_on_telegram(world):
    world.telegram.add(updates.message("hello", date=int(time.time())))
    await until(lambda: world.telegram.sent)
    return world.telegram.sent[0]["text"]


async def stops_cleanly(process, how=signal.SIGTERM):
    process.send_signal(how)
    code, output = await outcome(process)
    secrets = BotApi.TOKEN, GraphApi.TOKEN, "Traceback", "Unclosed"
    assert code in (0, 130) and not any(each in output for each in secrets), output


@pytest.mark.parametrize(
    ("business", "stop"),
    [(BARBER, signal.SIGINT), (EXAMPLES / "businesses", signal.SIGTERM)],
    ids=["file", "folder"],
)
async def test_serve_answers_on_both_messengers(world, business, stop):
    arguments = "--port", 0, "--business", business
    async with booking_serve(*arguments, **world.variables) as (process, url):
        assert "Barber" in await greet_on_whatsapp(world, url)
        assert "Barber" in await greet_on_telegram(world)
        await stops_cleanly(process, stop)


@pytest.mark.parametrize("is_folder", [False, True], ids=["file", "folder"])
async def test_serve_confirms_a_web_booking_by_email(world, tmp_path, is_folder):
    file = tmp_path / "shops" / "owl" / "business.toml"
    file.parent.mkdir(parents=True)
    file.write_text(SHOP)
    day = date.today() + timedelta(5)
    port = free_port()
    arguments = "serve", "--port", port, "--business", file.parents[1] if is_folder else file
    async with (
        python("-c", HOST_WHO_ASKS, *arguments, **world.variables) as process,
        browser(f"http://127.0.0.1:{port}") as page,
    ):
        assert b" is at " in await process.stdout.readline(), await outcome(process)
        await page.get("/")
        for text in f"book {day} at 4pm", "Robin Hale", "robin@example.com", "yes", "thanks":
            await page.post("/page/messages", json={"text": text, "message_id": text})
        await until(lambda: world.mail.letters)
        [card] = (await page.get("/page/conversation")).json()["appointments"]
    [letter] = world.mail.letters
    assert (letter["To"], letter["Subject"]) == (
        "robin@example.com",
        "Your appointment with Night Owl",
    )
    [attachment] = letter.iter_attachments()
    assert "You're booked" in text_of(letter)
    assert f"\nhttps://example.org/book/visit#{card['link']}\n" in text_of(letter)
    assert f"DTSTART:{day:%Y%m%d}T160000Z" in attachment.get_content()


async def test_a_reply_survives_a_kill_before_it_was_sent(world):
    world.graph.failures = [131000]
    body = webhooks.delivery(webhooks.message("book", at=int(time.time())))
    async with (
        booking_serve("--port", 0, **world.variables) as (process, url),
        browser(url) as client,
    ):
        await client.post("/webhook", **webhooks.signed(body))
        async with bot_on(world.variables["BOOKING_DB"]) as bot:
            while not any(each.reason for each in await bot.desk.outbox()):
                await asyncio.sleep(0.01)
        process.kill()
    async with booking_serve("--port", 0, **world.variables):
        await until(lambda: world.graph.sent)
    [sent] = world.graph.sent
    assert "Which day" in stand_ins.text_of(sent)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("WHATSAPP_APP_SECRET", ""),
        ("TELEGRAM_TOKEN", "42:revoked"),
        ("BOOKING_SMTP_PORT", "smtp"),
        ("BOOKING_PAGE_URL", "example.org"),
    ],
)
async def test_serve_names_a_bad_setting(world, variable, value):
    variables = world.variables | {variable: value}
    async with python("-m", "booking", "serve", "--port", 0, **variables) as process:
        code, output = await outcome(process)
    assert code == 1 and variable in output and "Traceback" not in output


@pytest.mark.parametrize(
    ("variable", "value", "named"),
    [
        ("BOOKING_PAGE_URL", "", None),
        ("WHATSAPP_ACCESS_TOKEN", "expired", "WHATSAPP_ACCESS_TOKEN"),
        ("WHATSAPP_APP_SECRET", "another-apps", "WHATSAPP_APP_SECRET"),
        ("WHATSAPP_PHONE_NUMBER_ID", "447700900000", "WHATSAPP_PHONE_NUMBER_ID"),
        ("WHATSAPP_VERIFY_TOKEN", "", "WHATSAPP_VERIFY_TOKEN"),
        ("TELEGRAM_TOKEN", "42:revoked", "TELEGRAM_TOKEN"),
        ("BOOKING_SMTP_PASSWORD", "wrong", "BOOKING_SMTP_PASSWORD"),
        ("BOOKING_SMTP_PORT", "closed", "cannot be reached"),
    ],
)
async def test_the_check_names_what_to_mend_and_writes_to_nobody(
    world, sqlite_url, monkeypatch, variable, value, named
):
    login = {"BOOKING_SMTP_USER": USER, "BOOKING_SMTP_PASSWORD": PASSWORD}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        changed = {variable: closed.getsockname()[1] if value == "closed" else value}
        for name, each in (world.variables | login | changed).items():
            monkeypatch.setenv(name, str(each))
        async with bot_on(sqlite_url) as bot:
            problems = await check(bot)
    assert [named in each for each in problems] == ([True] if named else [])
    assert world.graph.calls == world.telegram.calls == len(world.mail.letters) == 0


async def test_a_wrong_setting_is_at_the_desk_before_any_message(world):
    variables = world.variables | {"WHATSAPP_PHONE_NUMBER_ID": "447700900000"}
    async with booking_serve("--port", 0, **variables), bot_on(variables["BOOKING_DB"]) as bot:
        async with asyncio.timeout(30):
            while not (problems := await failing(bot.desk)):
                await asyncio.sleep(0.05)
    assert "WHATSAPP_PHONE_NUMBER_ID" in problems["whatsapp"]
