"""What an anonymous visitor can do, and cannot."""

import tomllib
from datetime import datetime

import pytest
from icalendar import Calendar

from booking.contrib.web import create_app, rate_limit, view
from tests.support import ROOT, bot_on, business, sql, tell
from tests.web.conftest import TO_A_BOOKING, post, say
from tests.web.servers import client_of

WORDS = tomllib.loads((ROOT / "booking/contrib/web/static/words.toml").read_text("utf-8"))


async def test_the_cookie_is_private_and_is_not_what_the_database_holds(app, visit, sqlite_url):
    visitor = await visit(app, base_url="https://test")
    secret = visitor.cookies["booking_visitor"]
    renewed = (await visitor.get("/")).headers["Set-Cookie"]
    assert {f"booking_visitor={secret}", "HttpOnly", "SameSite=lax", "Secure"} <= set(
        renewed.split("; ")
    )
    await say(visitor, "hello")
    [(stored,)] = await sql(sqlite_url, "SELECT customer_id FROM conversations")
    assert stored.startswith("web:") and stored[4:] not in secret


async def test_a_visitor_can_neither_read_nor_act_on_anothers_conversation(app, bot, visit):
    robin, other = await visit(app), await visit(app)
    [booked] = (await say(robin, *TO_A_BOOKING))["appointments"]
    cancelling = await say(robin, "cancel my appointment")
    seen = (await other.get("/page/conversation")).json()
    assert (seen["exchanges"], seen["appointments"]) == ([], [])
    assert (await other.get(f"/page/appointment.ics?id={booked['id']}")).status_code == 404
    replayed = await post(other, "hello", message_id=cancelling["exchanges"][1]["id"])
    assert "Robin" not in replayed.text
    yes = cancelling["exchanges"][-1]["reply"]["options"][0]["value"]
    await say(other, "cancel my appointment", f"cancel:appointment:{booked['id']}", yes)
    assert (await robin.get("/page/conversation")).json() == cancelling


async def test_a_visitor_cannot_pose_as_a_customer_of_another_channel(app, bot, visit):
    lookalike = "ab" * 32
    for customer in "+447700900123", lookalike, f"web:{lookalike}":
        await tell(bot, customer, "hello")
        async with client_of(app, cookies={"booking_visitor": customer}) as client:
            response = await client.get("/page/conversation")
            assert response.status_code == 403 or response.json()["exchanges"] == []
    visitor = await visit(app)
    claims = {"customer_id": "+447700900123", "payload": {}, "sent_at": "2026-12-28T10:00:00Z"}
    for field, value in claims.items():
        response = await post(visitor, "book", **{field: value})
        assert response.status_code == 400 and field in response.json()["error"]
    assert len(await bot.desk.transcript("+447700900123")) == 1


async def test_a_message_needs_the_cookie_and_json(app, visit):
    async with client_of(app) as stranger:
        response = await post(stranger, "hello")
        assert response.status_code == 403 and "cookie" in response.json()["error"]
    visitor = await visit(app)
    as_a_form = {"Content-Type": "text/plain"}
    body = '{"text": "hello", "message_id": "m1"}'
    assert (
        await visitor.post("/page/messages", content=body, headers=as_a_form)
    ).status_code == 415
    assert (await post(visitor, "x" * 70_000)).status_code == 413
    assert (await post(visitor, 4)).status_code == 400
    assert (await visitor.get("/page/conversation")).json()["exchanges"] == []


@pytest.mark.parametrize(
    ("first", "same", "another"),
    [
        ("192.0.2.1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"),
        ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"),
    ],
)
async def test_an_address_gets_30_messages_a_minute_whatever_its_cookie(
    app, visit, monkeypatch, first, same, another
):
    monkeypatch.setattr(rate_limit, "monotonic", lambda: 100)
    await say(await visit(app, address=first), *["hello"] * 30)
    monkeypatch.setattr(rate_limit, "monotonic", lambda: 145)
    with_a_new_cookie = await visit(app, address=same)
    refused = await post(with_a_new_cookie, "hello")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "15")
    assert "30 messages a minute" in refused.json()["error"]
    assert (await post(await visit(app, address=another), "hello")).status_code == 200
    monkeypatch.setattr(rate_limit, "monotonic", lambda: 160)
    assert len((await say(with_a_new_cookie, "hello"))["exchanges"]) == 1


async def test_reads_are_limited_too(bot, visit, monkeypatch):
    monkeypatch.setattr(rate_limit, "READS_A_MINUTE", 1)
    visitor = await visit(create_app(bot))
    paths = "/page/conversation", "/page/conversation", "/page/appointment.ics?id=1"
    assert [(await visitor.get(path)).status_code for path in paths] == [200, 429, 429]


async def test_a_tapped_button_comes_back_as_its_label(app, visit, monkeypatch):
    monkeypatch.setattr(view, "MAX_EXCHANGES", 1)
    visitor = await visit(app)
    option = (await say(visitor, "book"))["exchanges"][-1]["reply"]["options"][0]
    [only] = (await say(visitor, option["value"]))["exchanges"]
    assert only["text"] == option["label"] != option["value"]


async def test_slots_are_shown_in_order_and_only_with_inspect(url, visit):
    async with bot_on(url) as bot:
        assert (await say(await visit(create_app(bot)), "book Tuesday"))["drafts"] is None
        visitor = await visit(create_app(bot, inspect=True))
        [draft] = (await say(visitor, *TO_A_BOOKING[:2]))["drafts"]
        assert (list(draft["slots_filled"]), draft["step"]) == (["date", "time", "name"], "confirm")
        assert (await say(visitor, "yes"))["drafts"] == []


async def test_the_customers_calendar_entry_names_the_business_and_omits_notes(app, bot, visit):
    visitor = await visit(app)
    await say(visitor, "book")
    [draft] = await bot.desk.conversations()
    booked = await bot.desk.book(
        datetime(2026, 12, 29, 16), "Robin", customer_id=draft.customer_id, details={"note": "late"}
    )
    response = await visitor.get(f"/page/appointment.ics?id={booked.id}")
    [event] = Calendar.from_ical(response.content).walk("VEVENT")
    assert (event["summary"], event.decoded("dtstart")) == ("Fleet Lane Barber", booked.starts_at)
    assert "late" not in response.text


def test_each_language_has_every_word():
    assert WORDS["es"].keys() == WORDS["en"].keys()


@pytest.mark.parametrize(("locale", "tag"), [("en-GB", "en-GB"), ("es_MX.UTF-8", "es-MX")])
async def test_the_page_and_its_starters_are_in_the_bots_language(sqlite_url, visit, locale, tag):
    words = WORDS[tag[:2]]
    async with bot_on(sqlite_url, business(locale=locale, name='<b>"A" & $B')) as bot:
        html = (await (await visit(create_app(bot))).get("/")).text
        assert f'lang="{tag}"' in html and f"<h2>{words['invitation']}</h2>" in html
        assert "<b>" not in html and "<h1>&lt;b&gt;&quot;A&quot; &amp; $B</h1>" in html
        for starter in words["starters"]:
            assert (await bot.handle(starter, starter)).understood, starter
