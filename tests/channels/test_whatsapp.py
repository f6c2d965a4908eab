"""docs/examples/whatsapp_channel.py, against a stand-in for the Cloud API."""

import asyncio
import hmac
import json
import secrets
from contextlib import asynccontextmanager
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from starlette.applications import Starlette

from booking import Reply
from tests.channels.examples import EXAMPLES, example
from tests.channels.stand_ins import GraphApi, choices_of, text_of
from tests.postgres import free_port
from tests.support import BUSINESSES, START, bot_on, business, sql, stored_slots
from tests.web.servers import client_of, outcome, python, serving

channel = example("whatsapp_channel")
NOW = int(START.replace(tzinfo=UTC).timestamp())
PHONE, USER_ID = "447700900123", "GB.13491208655302741918"
CUSTOMER = f"whatsapp:+{PHONE}"


def message(text=None, *, at=NOW, sender=None, **content):
    content = content or {"text": {"body": text}}
    about = {
        "id": f"wamid.{secrets.token_hex(8)}",
        "timestamp": str(at),
        "type": next(iter(content)),
    }
    return about | (sender or {"from": PHONE}) | content


def tap(sent, title):
    [choice] = [each for each in choices_of(sent) if each["title"] == title]
    kind = f"{sent['interactive']['type']}_reply"
    return message(interactive={"type": kind, kind: choice})


def delivery(*messages, number=GraphApi.NUMBER_ID, **more):
    value = {"metadata": {"phone_number_id": number}, **more}
    changes = [{"field": "messages", "value": value | {"messages": [each]}} for each in messages]
    entry = {"changes": changes or [{"field": "messages", "value": value}]}
    return json.dumps({"object": "whatsapp_business_account", "entry": [entry]}).encode()


def signed(body, secret=b"app-secret"):
    signature = f"sha256={hmac.new(secret, body, 'sha256').hexdigest()}"
    return {"content": body, "headers": {"X-Hub-Signature-256": signature}}


def settings_for(api_url):
    secrets = GraphApi.TOKEN, "app-secret", "verify-token"
    return channel.Settings(*secrets, GraphApi.NUMBER_ID, "reminder", api_url=api_url)


@pytest.fixture
def graph():
    return GraphApi()


@asynccontextmanager
async def running(url, graph, **options):
    """The example, with `deliver` to play WhatsApp's part."""
    async with bot_on(url, **options) as bot, client_of(graph.app) as http:
        whatsapp = channel.WhatsApp(bot, settings_for("http://test"), http)
        async with client_of(Starlette(routes=whatsapp.routes)) as whatsapp.client:

            async def deliver(*messages, **more):
                request = signed(delivery(*messages, **more))
                return (await whatsapp.client.post("/webhook", **request)).status_code

            whatsapp.deliver = deliver
            yield whatsapp


@pytest.fixture
async def whatsapp(sqlite_url, graph):
    async with running(sqlite_url, graph) as whatsapp:
        yield whatsapp


async def test_a_customer_books_with_buttons_and_a_list(whatsapp, graph):
    await whatsapp.deliver(message("book"))
    await whatsapp.deliver(tap(graph.sent[-1], "Tue 29 Dec"))
    await whatsapp.deliver(tap(graph.sent[-1], "11:00 am"))
    await whatsapp.deliver(message("José"))
    await whatsapp.deliver(tap(graph.sent[-1], "Yes"))
    kinds = [sent.get("interactive", sent)["type"] for sent in graph.sent]
    assert kinds == ["list", "list", "text", "button", "button"]
    assert {sent["to"] for sent in graph.sent} == {f"+{PHONE}"}
    [booked] = await whatsapp.bot.desk.appointments_of(CUSTOMER)
    assert (booked.name, booked.starts_at) == ("José", datetime(2026, 12, 29, 11, tzinfo=UTC))


async def test_verification_echoes_the_challenge_for_the_right_token_only(whatsapp):
    query = {"hub.mode": "subscribe", "hub.verify_token": "verify-token", "hub.challenge": "1158"}
    assert (await whatsapp.client.get("/webhook", params=query)).text == "1158"
    for wrong in {"hub.verify_token": "é"}, {"hub.verify_token": ""}, {"hub.mode": "other"}:
        response = await whatsapp.client.get("/webhook", params=query | wrong)
        assert response.status_code == 403 and "1158" not in response.text


async def test_unsigned_oversized_and_malformed_deliveries_are_refused(whatsapp, graph):
    body = delivery(message("book"))
    for request, status in [
        ({"content": body}, 403),
        (signed(body, b"another secret"), 403),
        (signed(body) | {"content": body + b" "}, 403),
        (signed(body + b" " * channel.MAX_DELIVERY_BYTES), 413),
        (signed(b"{"), 400),
        (signed(b'{"entry": [7]}'), 400),
    ]:
        assert (await whatsapp.client.post("/webhook", **request)).status_code == status
    assert graph.sent == []


async def test_repeats_are_answered_once_across_workers_and_restarts(url, graph):
    book = message("book")
    async with running(url, graph) as one, running(url, graph) as two:
        assert await asyncio.gather(*(w.deliver(book) for w in (one, two, one))) == [200] * 3
    async with running(url, graph) as restarted:
        assert await restarted.deliver(book) == 200
    assert len(graph.sent) == 1


async def test_a_reply_that_failed_is_sent_on_redelivery_and_then_no_more(url, graph, caplog):
    batch = message("book Tuesday at 4pm"), message("hello", sender={"from": "15550100"})
    graph.failures = 1
    async with running(url, graph) as whatsapp:
        assert await whatsapp.deliver(*batch) == 503
    async with running(url, graph) as restarted:
        assert [await restarted.deliver(*batch) for _ in range(2)] == [200, 200]
        assert len(await restarted.bot.desk.transcript(CUSTOMER)) == 1
    assert [sent["to"] for sent in graph.sent] == ["+15550100", f"+{PHONE}"]
    assert "What name" in text_of(graph.sent[1])
    assert "131000" in caplog.text and PHONE not in caplog.text


async def test_messages_count_in_the_order_in_which_they_were_sent(whatsapp, sqlite_url):
    await whatsapp.deliver(
        message("actually Thursday", at=NOW - 5), message("book Tuesday", at=NOW - 9)
    )
    await whatsapp.deliver(message("Wednesday", at=NOW - 7))
    assert await stored_slots(sqlite_url, CUSTOMER) == {"date": "2026-12-31"}


async def test_statuses_reactions_and_other_numbers_are_ignored(
    whatsapp, graph, sqlite_url, caplog
):
    statuses = [{"status": "read"}, {"status": "failed", "errors": [{"code": 131047}]}]
    assert await whatsapp.deliver(statuses=statuses) == 200
    assert await whatsapp.deliver(message(reaction={"emoji": "👍"})) == 200
    assert await whatsapp.deliver(message("book"), number="9999") == 200
    assert await whatsapp.deliver(message("book") | {"group_id": "g"}) == 200
    assert graph.sent == await sql(sqlite_url, "SELECT * FROM conversations") == []
    assert "131047" in caplog.text


async def test_a_voice_note_gets_a_request_for_text_and_a_caption_is_read(whatsapp, graph):
    await whatsapp.deliver(message(audio={"id": "1"}))
    await whatsapp.deliver(message(image={"id": "2", "caption": "book this on Tuesday"}))
    assert "only read text" in text_of(graph.sent[0])
    assert "What time on Tuesday" in text_of(graph.sent[1])


@pytest.mark.parametrize(
    ("first", "then", "address"),
    [
        ({"from": "5215512345678"}, {"from": "525512345678"}, {"to": "+525512345678"}),
        ({"from": PHONE}, {"from": PHONE, "from_user_id": USER_ID}, {"to": f"+{PHONE}"}),
        (
            {"from_user_id": USER_ID},
            {"from": PHONE, "from_user_id": USER_ID},
            {"recipient": USER_ID},
        ),
    ],
)
async def test_one_person_is_one_customer(whatsapp, graph, first, then, address):
    await whatsapp.deliver(message("book Tuesday", sender=first))
    await whatsapp.deliver(message("4pm", sender=then))
    assert "What name" in text_of(graph.sent[-1])
    for sent in graph.sent:
        assert {key: sent[key] for key in ("to", "recipient") if key in sent} == address


async def test_forgetting_a_customer_leaves_nothing_that_names_them(whatsapp, sqlite_url):
    await whatsapp.deliver(message("I am Robin") | {"id": f"wamid.{PHONE}"})
    await whatsapp.bot.desk.forget(CUSTOMER)
    left = [
        await sql(sqlite_url, f"SELECT * FROM {t}") for t in ("conversations", "booking_messages")
    ]
    assert PHONE not in str(left) and "Robin" not in str(left)


@pytest.mark.parametrize(
    ("reply", "kinds"),
    [
        (Reply("Which?", ["x" * 21]), ["list"]),
        (Reply("Which?", list("abcdefghij")), ["list"]),
        (Reply("Which?", list("abcdefghijk")), ["text"]),
        (Reply("Which?", ["x" * 25]), ["text"]),
        (Reply("Which?", ["same", "same"]), ["text"]),
        (Reply("x" * 1025, ["Yes"]), ["text"]),
        (Reply("x" * 5000), ["text", "text"]),
    ],
)
async def test_a_reply_beyond_the_limits_takes_a_plainer_form(whatsapp, graph, reply, kinds):
    for part in channel.rendered(reply, business()):
        await whatsapp.send(CUSTOMER, part)
    assert [sent.get("interactive", sent)["type"] for sent in graph.sent] == kinds
    assert "".join(map(text_of, graph.sent)) == reply.text


async def test_a_reminder_is_a_template_sent_once_and_retried_if_it_fails(
    whatsapp, graph, sqlite_url
):
    desk = whatsapp.bot.desk
    await desk.book(datetime(2026, 12, 29, 9), "Robin", customer_id=CUSTOMER)
    await desk.book(datetime(2026, 12, 29, 9, 30), "Sam", customer_id="telegram:7")
    graph.failures = 1
    await whatsapp.send_reminders()
    assert [each.customer_id for each in await desk.claim_reminders()] == ["telegram:7"]
    for minutes in 11, 22:
        async with running(sqlite_url, graph, now=START + timedelta(minutes=minutes)) as later:
            await later.send_reminders()
    [sent] = graph.sent
    assert (sent["to"], sent["template"]["name"]) == (f"+{PHONE}", "reminder")
    values = [each["text"] for each in sent["template"]["components"][0]["parameters"]]
    assert values == ["Fleet Lane Barber", "2026-12-29", "09:00"]


async def test_it_runs_as_a_script(sqlite_url, graph):
    port = free_port()
    async with serving(graph.app) as api_url:
        settings = asdict(settings_for(api_url)) | {"port": port}
        async with (
            python(
                EXAMPLES / "whatsapp_channel.py",
                BOOKING_DB=sqlite_url,
                BOOKING_BUSINESS=BUSINESSES / "barber.toml",
                **{f"WHATSAPP_{name.upper()}": value for name, value in settings.items()},
            ) as process,
            httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client,
        ):
            async for line in process.stderr:
                if b"running on" in line:
                    break
            await client.post("/webhook", **signed(delivery(message("hello"))), timeout=60)
    assert "Fleet Lane Barber" in text_of(graph.sent[0])


async def test_a_missing_setting_is_named():
    async with python(EXAMPLES / "whatsapp_channel.py", WHATSAPP_ACCESS_TOKEN="t") as process:
        code, output = await outcome(process)
    assert code == 1 and output.startswith("Set WHATSAPP_APP_SECRET")
