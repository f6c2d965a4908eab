"""POST /api/chat, the health route, and what each refuses."""

import asyncio
from datetime import datetime

import pytest

from booking import BookingError
from booking.contrib.web import bodies, create_app
from booking.db import sqlite
from tests import postgres
from tests.faults import outages
from tests.support import bot_on, sql, stored_slots, unavailable
from tests.web.conftest import API_TOKEN, BEARER, post
from tests.web.servers import client_of

HELLO = {"customer_id": "a", "text": "hello"}


async def test_a_host_books_and_a_redelivery_gets_the_same_result(url):
    async with bot_on(url) as bot, client_of(create_app(bot, api_token=API_TOKEN)) as client:

        async def send(text, **more):
            message = {"customer_id": "a", "text": text, **more}
            return (await client.post("/api/chat", json=message, headers=BEARER)).json()

        await send("book Tuesday at 4pm")
        summary = await send("José")
        assert await stored_slots(url) == {"date": "2026-12-29", "time": "16:00", "name": "José"}
        assert "José" in summary["reply"]["text"]
        yes = summary["reply"]["options"][0]
        assert yes["label"] == "Yes"
        booked = await send(yes["value"], message_id="m3")
        assert booked | {"reply": None} == {
            "reply": None,
            "clear_state": True,
            "duplicate": False,
            "understood": True,
            "handed_off": False,
            "appointment": {
                "id": 1,
                "business": "barber",
                "name": "José",
                "service": None,
                "staff": None,
                "starts_at": "2026-12-29T16:00:00Z",
                "ends_at": "2026-12-29T16:30:00Z",
                "status": "booked",
                "details": {},
            },
        }
        assert await send(yes["value"], message_id="m3") == booked | {"duplicate": True}


async def test_sent_at_and_payload_reach_the_turn_and_silence_is_null(sqlite_url):
    seen = []

    async def gate(ctx):
        seen.append((ctx.sent_at, ctx.payload))
        return await ctx.respond(None)

    more = {"sent_at": "2026-12-28T03:00:00-06:00", "payload": {"type": "image", "size": [1, 2]}}
    async with (
        bot_on(sqlite_url, gates=[gate]) as bot,
        client_of(create_app(bot, api_token=API_TOKEN), headers=BEARER) as client,
    ):
        assert (await client.post("/api/chat", json=HELLO | more)).json()["reply"] is None
    assert seen == [(datetime.fromisoformat(more["sent_at"]), more["payload"])]


@pytest.mark.parametrize("token", [None, "", " \n"])
async def test_without_a_token_the_api_is_closed(bot, token):
    async with client_of(create_app(bot, api_token=token)) as client:
        for headers in {}, {"Authorization": "Bearer "}, {"Authorization": "Bearer None"}:
            response = await client.post("/api/chat", json=HELLO, headers=headers)
            assert response.status_code == 403
            assert "BOOKING_API_TOKEN" in response.json()["error"]
    assert await bot.desk.transcript("a") == []


async def test_only_the_api_token_opens_it(app, bot, visit):
    visitor = await visit(app)
    for given in (
        b"",
        b"Bearer",
        b"Bearer api",
        b"Bearer feed-secret",
        b"api-secret",
        b"Bearer \xe9",
    ):
        response = await visitor.post("/api/chat", json=HELLO, headers={"Authorization": given})
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert await bot.desk.transcript("a") == []


async def test_the_feed_may_not_share_the_api_token(bot):
    with pytest.raises(BookingError, match="secret of its own"):
        create_app(bot, api_token="same", feed_token="same")


def nested(depth):
    return b'{"customer_id":"a","text":"","payload":{"a":' + b"[" * depth + b"]" * depth + b"}}"


BAD_BODIES = [
    (b"", "not valid JSON"),
    (b'{"customer_id": "a", "text": ', "not valid JSON"),
    (b'{"customer_id": "a", "text": "\\ud800 x"}', "not valid JSON"),
    (b'{"customer_id": "a", "text": "\xff"}', "UTF-8"),
    (b'{"customer_id": "a", "text": "", "payload": {"n": 1e999}}', "out of range"),
    (b"[]", "Expected `object`"),
    (nested(40), "nested"),
    (nested(20_000), "nested"),
    ({"text": "hello"}, "customer_id"),
    ({"customer_id": "a"}, "text"),
    (HELLO | {"customer_id": 447700900123}, "customer_id"),
    (HELLO | {"customer_id": " "}, "customer_id"),
    (HELLO | {"customer_id": "a\0"}, "customer_id"),
    (HELLO | {"customer_id": "a" * 256}, "customer_id"),
    (HELLO | {"text": None}, "text"),
    (HELLO | {"message_id": 7}, "message_id"),
    (HELLO | {"message_id": ""}, "message_id"),
    (HELLO | {"messageId": "m1"}, "messageId"),
    (HELLO | {"sent_at": "yesterday"}, "sent_at"),
    (HELLO | {"sent_at": "2026-12-28T10:00:00"}, "timezone"),
    (HELLO | {"sent_at": "0001-01-01T00:00:00+14:00"}, "sent_at"),
    (HELLO | {"payload": [1]}, "payload"),
]


async def test_a_bad_body_gets_a_400_that_names_the_cause(host, bot):
    for body, cause in BAD_BODIES:
        content = {"content" if isinstance(body, bytes) else "json": body}
        response = await host.post("/api/chat", **content)
        assert response.status_code == 400, cause
        assert cause in response.json()["error"]
    assert await bot.desk.transcript("a") == []


@pytest.mark.parametrize(("headers", "most"), [({}, 65), ({"Content-Length": "9999999"}, 0)])
async def test_an_oversized_body_is_refused_before_it_is_all_read(host, headers, most):
    sent = 0

    async def endless():
        nonlocal sent
        while True:
            sent += 1
            yield b" " * 1024

    response = await host.post("/api/chat", content=endless(), headers=headers)
    assert response.status_code == 413
    assert "65536 bytes" in response.json()["error"]
    assert sent == most


async def test_a_body_that_never_arrives_times_out(host, monkeypatch):
    async def stalled():
        yield b"{"
        await asyncio.Event().wait()

    monkeypatch.setattr(bodies, "MAX_SECONDS", 0.05)
    assert (await host.post("/api/chat", content=stalled())).status_code == 408


async def test_odd_text_is_a_message_and_not_an_error(host):
    for more in {"text": "a\0b"}, {"text": "x" * 5000}, {"sent_at": "9999-12-31T23:59:59-14:00"}:
        response = await host.post("/api/chat", json=HELLO | more)
        assert response.json()["reply"]["text"]


async def test_wrong_routes_and_methods_are_refused_in_json(host):
    for path, status in ("/api/chat", 405), ("/nothing", 404), ("/page/words.toml", 404):
        response = await host.get(path)
        assert (response.status_code, list(response.json())) == (status, ["error"])


async def test_a_fault_is_logged_without_what_the_customer_typed(sqlite_url, visit, caplog):
    async def faulty_gate(ctx):
        int(ctx.text)

    async with bot_on(sqlite_url, gates=[faulty_gate]) as bot:
        response = await post(await visit(create_app(bot)), "Robin Hale")
    assert response.status_code == 500
    assert "ValueError" in caplog.text and "faulty_gate" in caplog.text
    assert "Robin" not in caplog.text + response.text


async def test_health_fails_while_chat_does_on_a_locked_file(sqlite_url, monkeypatch):
    monkeypatch.setattr(sqlite, "STATEMENT_SECONDS", 0.2)
    async with bot_on(sqlite_url) as bot, client_of(create_app(bot)) as client:
        async with outages.locked(sqlite_url):
            assert (await client.get("/health")).status_code == 503
        assert (await client.get("/health")).status_code == 200
    assert await sql(sqlite_url, "SELECT * FROM conversations") == []


async def test_an_outage_is_a_503_and_the_same_message_works_after_it(visit):
    if not postgres.find_programs():
        unavailable("This stops a PostgreSQL server of its own, and none is installed.")
    with postgres.Server() as server:
        async with bot_on(server.url) as bot:
            client = await visit(create_app(bot, api_token="t", feed_token="f"))

            async def everything():
                return [
                    await client.get("/health"),
                    await client.get("/calendar.ics?token=f"),
                    await client.get("/page/conversation"),
                    await post(client, "hello", message_id="m1"),
                    await client.post(
                        "/api/chat", json=HELLO, headers={"Authorization": "Bearer t"}
                    ),
                ]

            server.stop()
            for response in await everything():
                assert (response.status_code, response.headers["Retry-After"]) == (503, "2")
                assert "database" in response.json()["error"]
            server.start()
            after = await everything()
            assert [response.status_code for response in after] == [200] * 5
            assert after[0].json() == {"status": "ok"}
            assert len(after[3].json()["exchanges"]) == 1


async def test_health_names_the_kinds_that_are_failing_and_nobody(host, bot):
    await bot.desk.report_failing("calendar Jess (1)", "It cannot be fetched.")
    await bot.desk.report_failing("email", "The login was refused.")
    answer = (await host.get("/health")).raise_for_status().json()
    assert answer == {"status": "degraded", "failing": ["calendar", "email"]}
