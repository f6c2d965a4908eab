"""The WhatsApp channel, against a stand-in for the Cloud API."""

import asyncio
from contextlib import aclosing, asynccontextmanager
from datetime import UTC, datetime

import pytest
from starlette.applications import Starlette

from booking import Reply, TryAgain
from booking.contrib.businesses import Switchboard
from booking.contrib.channels.whatsapp import Settings, WhatsApp
from booking.contrib.channels.whatsapp.channel import MAX_DELIVERY_BYTES
from tests.channels.stand_ins import GraphApi, text_of, values_of
from tests.channels.support import EXAMPLES, NOW, failing, failures, in_background
from tests.channels.webhooks import (
    CUSTOMER,
    PHONE,
    SECRETS,
    USER_ID,
    delivery,
    failed,
    message,
    signed,
    status,
    system,
    tap,
)
from tests.support import bot_on, sql, stored_slots
from tests.web.servers import client_of, serving, until

BOTH, HIDDEN = {"from": PHONE, "from_user_id": USER_ID}, {"from_user_id": USER_ID}


class Played(WhatsApp):
    """The channel, with methods that play WhatsApp's part."""

    async def post(self, *messages, **more):
        request = signed(delivery(*messages, **more))
        return (await self.client.post("/webhook", **request)).status_code

    async def hear(self, *messages):
        """Each in turn, with its reply sent before the next."""
        for each in messages:
            now = int(self.bot.clock().timestamp())
            assert await self.post(message(each, at=now) if isinstance(each, str) else each) == 200
            await self.deliver()


@pytest.fixture
async def graph():
    graph = GraphApi()
    async with serving(graph.app) as graph.url:
        yield graph


@pytest.fixture
def opened(sqlite_url, graph, clock):
    @asynccontextmanager
    async def open_channel(url=sqlite_url, gates=(), **settings):
        async with (
            bot_on(url, clock=clock, gates=gates) as bot,
            aclosing(Played(bot, Settings(**SECRETS | settings, api_url=graph.url))) as whatsapp,
            client_of(Starlette(routes=whatsapp.routes)) as whatsapp.client,
        ):
            yield whatsapp

    return open_channel


@pytest.fixture
async def whatsapp(opened):
    async with opened(reminder_template="reminder") as whatsapp:
        yield whatsapp


async def remind(whatsapp, clock):
    await whatsapp.bot.desk.book(
        datetime(2026, 12, 29, 15), "Robin", customer_id=CUSTOMER, notify=False
    )
    clock.advance(hours=6)
    await whatsapp.deliver()


async def test_a_customer_books_with_buttons_and_a_list(whatsapp, graph):
    await whatsapp.hear("book")
    await whatsapp.hear(tap(graph.sent[-1], "Tue 29 Dec"))
    await whatsapp.hear(tap(graph.sent[-1], "11:00 am"), "José")
    await whatsapp.hear(tap(graph.sent[-1], "Yes"))
    assert {"button", "list"} <= {sent.get("interactive", sent)["type"] for sent in graph.sent}
    assert [sent["to"] for sent in graph.sent] == [f"+{PHONE}"] * 5
    [booked] = await whatsapp.bot.desk.appointments_of(CUSTOMER)
    assert (booked.name, booked.starts_at) == ("José", datetime(2026, 12, 29, 11, tzinfo=UTC))


async def test_verification_echoes_the_challenge_for_the_right_token_only(whatsapp):
    query = {"hub.mode": "subscribe", "hub.verify_token": "verify-token", "hub.challenge": "1158"}
    assert (await whatsapp.client.get("/webhook", params=query)).text == "1158"
    for wrong in {"hub.verify_token": "é"}, {"hub.verify_token": ""}, {"hub.mode": "other"}:
        response = await whatsapp.client.get("/webhook", params=query | wrong)
        assert response.status_code == 403 and "1158" not in response.text


async def test_unsigned_oversized_and_malformed_deliveries_are_refused(whatsapp):
    body = delivery(message("book"))
    for request, code in [
        ({"content": body}, 403),
        (signed(body, b"another secret"), 403),
        (signed(body) | {"content": body + b" "}, 403),
        (signed(body + b" " * MAX_DELIVERY_BYTES), 413),
        (signed(b"{"), 400),
        (signed(b'{"entry": [7]}'), 400),
    ]:
        assert (await whatsapp.client.post("/webhook", **request)).status_code == code
    assert await whatsapp.bot.desk.transcript(CUSTOMER) == []


async def test_an_odd_message_costs_no_other_in_its_batch(whatsapp, graph):
    odd = [message("a") | {"timestamp": "soon"}, message(text=None), {"type": "text"}]
    assert await whatsapp.post(*odd, message("book \ud83d")) == 200
    await whatsapp.deliver()
    [sent] = graph.sent
    assert "Which day" in text_of(sent)


async def test_repeats_are_answered_once_across_workers_and_restarts(url, opened, graph):
    book = message("book", sender=BOTH)
    async with opened(url) as one, opened(url) as two:
        await asyncio.gather(*(worker.hear(book) for worker in (one, two, one)))
    async with opened(url) as restarted:
        await restarted.hear(book)
    assert len(graph.sent) == 1
    assert await sql(url, "SELECT customer_id FROM conversations") == [(CUSTOMER,)]


async def test_the_webhook_answers_once_the_turn_is_committed(whatsapp, graph):
    graph.is_answering.clear()
    async with in_background(whatsapp):
        assert await whatsapp.post(message("book")) == 200
        await until(lambda: graph.calls)
        assert await whatsapp.post(message("Tuesday")) == 200
        assert len(await whatsapp.bot.desk.transcript(CUSTOMER)) == 2 and graph.sent == []
        graph.is_answering.set()
        await until(lambda: len(graph.sent) == 2)
    assert "What time on Tuesday" in text_of(graph.sent[1])


async def test_a_turn_that_fails_is_asked_for_again(opened, graph):
    outages = [TryAgain("The database is away.")]

    async def flaky_gate(ctx):
        if outages and ctx.text == "book":
            raise outages.pop()

    batch = message("book"), message("hello", sender={"from": "15550100"})
    async with opened(gates=[flaky_gate]) as whatsapp:
        assert [await whatsapp.post(*batch) for _ in range(2)] == [503, 200]
        await whatsapp.deliver()
    assert sorted(sent["to"] for sent in graph.sent) == ["+15550100", f"+{PHONE}"]


@pytest.mark.parametrize("fault", [131000, 130429, 131056, 190, 131042, 131031, 133010, "html"])
async def test_a_reply_outlasts_a_passing_fault_and_a_restart(opened, graph, clock, caplog, fault):
    graph.failures = [fault]
    async with opened() as whatsapp:
        await whatsapp.hear("book Tuesday at 4pm")
    clock.advance(seconds=5)
    async with opened() as restarted:
        await restarted.deliver()
    [sent] = graph.sent
    assert "What name" in text_of(sent)
    assert "tried again" in caplog.text and PHONE not in caplog.text


async def test_an_outdated_summary_never_goes_out(url, opened, graph, clock):
    name = message("Robin Hale")
    async with opened(url) as whatsapp:
        await whatsapp.hear("book Tuesday at 4pm")
        graph.failures = [131000]
        await whatsapp.hear(name, "make it Thursday")
        clock.advance(minutes=10)
        await whatsapp.hear(name, "yes")  # the redelivery
        [booked] = await whatsapp.bot.desk.appointments_of(CUSTOMER)
    [summary] = [text for text in map(text_of, graph.sent) if "Shall I book" in text]
    assert "Thursday" in summary and booked.starts_at.day == 31


@pytest.mark.parametrize("fault", [131000, 100, "after it was accepted"])
async def test_a_yes_does_not_book_a_summary_that_never_arrived(url, opened, graph, fault):
    async with opened(url) as whatsapp:
        await whatsapp.hear("book Tuesday at 4pm", "Robin Hale")
        graph.failures = [fault] if isinstance(fault, int) else []
        await whatsapp.hear("make it Thursday")
        if isinstance(fault, str):
            await whatsapp.post(statuses=[failed(graph.sent[-1], 131000)])
        await whatsapp.hear("yes")
        assert await whatsapp.bot.desk.appointments_of(CUSTOMER) == []
        assert "Thursday" in text_of(graph.sent[-1])
        await whatsapp.hear("yes")
        assert len(await whatsapp.bot.desk.appointments_of(CUSTOMER)) == 1


@pytest.mark.parametrize("code", [100, 131030, 131026])
async def test_a_permanent_error_fails_the_message_once(whatsapp, graph, clock, code):
    graph.failures = [code]
    await whatsapp.hear("book")
    clock.advance(hours=1)
    await whatsapp.deliver()
    [(kind, reason)] = await failures(whatsapp.bot.desk)
    assert (kind, graph.calls) == ("reply", 1) and f"error {code}" in reason
    await whatsapp.hear("Tuesday")
    assert "What time" in text_of(graph.sent[0])


async def test_a_message_that_fails_after_it_was_accepted_shows_at_the_desk(url, opened, graph):
    async with opened(url, notice_template="notice") as whatsapp:
        await whatsapp.bot.desk.send(CUSTOMER, "We are closed today.")
        await whatsapp.deliver()
        report = failed(graph.sent[0], 131026)
        assert [await whatsapp.post(statuses=[report]) for _ in range(2)] == [200, 200]
        await whatsapp.deliver()
        [lost] = await whatsapp.bot.desk.outbox(failed=True)
    assert (lost.customer_id, lost.reply.text) == (CUSTOMER, "We are closed today.")
    assert "131026" in lost.reason and len(graph.sent) == 1


@pytest.mark.parametrize(
    ("arrives_as", "listed_as"),
    [
        ("5491123456789", "+541123456789"),
        ("5491123456789", "+5491123456789"),
        ("5215512345678", "+5215512345678"),
    ],
)
async def test_a_refused_number_is_tried_in_its_other_spelling(
    whatsapp, graph, arrives_as, listed_as
):
    graph.allowed = [listed_as]
    await whatsapp.hear(message("book", sender={"from": arrives_as}))
    assert [sent["to"] for sent in graph.sent] == [listed_as]


async def test_messages_count_in_the_order_in_which_they_were_sent(whatsapp, sqlite_url):
    await whatsapp.post(message("actually Thursday", at=NOW - 5), message("Tuesday", at=NOW - 9))
    await whatsapp.post(message("Wednesday", at=NOW - 7))
    assert await stored_slots(sqlite_url, CUSTOMER) == {"date": "2026-12-31"}


async def test_what_is_not_for_the_bot_gets_no_reply(whatsapp, graph, sqlite_url):
    edited = {"original_message_id": "wamid.1", "message": {"type": "text", "text": {"body": "x"}}}
    unknown = {"errors": [{"code": 131051, "title": "Message type unknown"}]}
    await whatsapp.hear(
        message(reaction={"emoji": "👍"}),
        message(edit=edited),
        message(revoke={"original_message_id": "wamid.1"}),
        message(unsupported={"type": "edit"}) | unknown,
        message(unsupported={}) | unknown,
        message("book") | {"group_id": "g"},
    )
    others = [{"id": "wamid.2", "status": "failed", "biz_opaque_callback_data": "another app's"}]
    assert await whatsapp.post(statuses=[{"status": "read"}, *others]) == 200
    assert await whatsapp.post(message("book"), number="9999") == 200
    assert graph.sent == await sql(sqlite_url, "SELECT * FROM conversations") == []


async def test_opening_the_chat_gets_a_greeting(whatsapp, graph):
    opening = {key: value for key, value in message("").items() if key != "text"}
    await whatsapp.hear(opening | {"type": "request_welcome"})
    assert "only read text" not in text_of(graph.sent[0]) and "book" in text_of(graph.sent[0])


async def test_a_voice_note_or_a_poll_gets_a_request_for_text_and_a_caption_is_read(
    whatsapp, graph
):
    poll = message(unsupported={"type": "poll_creation"}) | {"errors": [{"code": 131051}]}
    await whatsapp.hear(message(audio={"id": "1"}), poll)
    await whatsapp.hear(message(image={"id": "2", "caption": "book this on Tuesday"}))
    assert ["only read text" in text_of(sent) for sent in graph.sent] == [True, True, False]
    assert "What time on Tuesday" in text_of(graph.sent[2])


@pytest.mark.parametrize(
    ("first", "then", "address"),
    [
        ({"from": "5215512345678"}, {"from": "525512345678"}, {"to": "+525512345678"}),
        ({"from": PHONE}, BOTH, {"to": f"+{PHONE}"}),
        (BOTH, HIDDEN, {"to": f"+{PHONE}"}),
        (HIDDEN, BOTH, {"recipient": USER_ID}),
    ],
)
async def test_one_person_is_one_customer(opened, graph, first, then, address):
    for text, sender in ("book Tuesday", first), ("4pm", then):
        async with opened() as whatsapp:
            await whatsapp.hear(message(text, sender=sender))
    assert "What name" in text_of(graph.sent[-1])
    for sent in graph.sent:
        assert {key: sent[key] for key in ("to", "recipient") if key in sent} == address


async def test_a_customer_known_by_user_id_before_there_were_links_stays_so(whatsapp, graph):
    await whatsapp.bot.handle(f"whatsapp:{USER_ID}", "book Tuesday")
    await whatsapp.hear(message("4pm", sender=BOTH))
    assert "What name" in text_of(graph.sent[0]) and graph.sent[0]["recipient"] == USER_ID


async def test_someone_booked_by_number_who_hides_it_keeps_the_booking(whatsapp, graph, clock):
    await remind(whatsapp, clock)
    await whatsapp.post(statuses=[status(graph.sent[0], "delivered", recipient_user_id=USER_ID)])
    await whatsapp.hear(message("my bookings", sender=HIDDEN, at=clock.seconds))
    assert "Tuesday 29 December at 3:00 pm" in text_of(graph.sent[1])


async def test_forgetting_a_customer_leaves_nothing_of_them(whatsapp, sqlite_url):
    await whatsapp.hear(message("I am Robin", sender=BOTH))
    await whatsapp.bot.desk.forget(CUSTOMER)
    for table in "conversations", "booking_messages", "booking_notes", "booking_outbox":
        assert await sql(sqlite_url, f"SELECT * FROM {table}") == []


@pytest.mark.parametrize(
    ("reply", "kinds"),
    [
        (Reply("Which?", list("abc")), ["button"]),
        (Reply("Which?", ["x" * 21]), ["list"]),
        (Reply("Which?", list("abcdefghij")), ["list"]),
        (Reply("Which?", list("abcdefghijk")), ["text"]),
        (Reply("Which?", ["x" * 25]), ["text"]),
        (Reply("Which?", ["same", "same"]), ["text"]),
        (Reply("x" * 1025, ["Yes"]), ["text"]),
        (Reply("x" * 5000), ["text", "text"]),
    ],
)
async def test_a_reply_beyond_the_limits_takes_a_plainer_form(opened, graph, reply, kinds):
    async with opened(gates=[lambda ctx: ctx.respond(reply)]) as whatsapp:
        await whatsapp.hear("hello")
    assert [sent.get("interactive", sent)["type"] for sent in graph.sent] == kinds
    assert "".join(map(text_of, graph.sent)) == reply.text


async def test_a_reminder_is_the_template_with_its_three_values(whatsapp, graph, clock):
    await remind(whatsapp, clock)
    [sent] = graph.sent
    assert (sent["to"], sent["template"]["name"]) == (f"+{PHONE}", "reminder")
    assert values_of(sent) == ["Fleet Lane Barber", "2026-12-29", "15:00"]


async def confirms_only_the_reminder(whatsapp, answer):
    await whatsapp.hear("book another on Thursday at 10", "Leo Hale", answer)
    [booked] = await whatsapp.bot.desk.appointments_of(CUSTOMER)
    return booked.confirmed_at is not None


async def test_a_template_buttons_payload_is_its_answer(opened, graph, clock):
    async with opened(reminder_template="reminder_with_buttons", reminder_buttons=3) as whatsapp:
        await remind(whatsapp, clock)
        first = graph.sent[0]["template"]["components"][1]
        button = {"text": "See you there", "payload": first["parameters"][0]["payload"]}
        assert await confirms_only_the_reminder(whatsapp, message(button=button, at=clock.seconds))


@pytest.mark.parametrize(
    "content", [{"button": {"text": "Confirm", "payload": "Confirm"}}, {"text": "yes please"}]
)
async def test_an_answer_belongs_to_the_message_that_it_names(whatsapp, graph, clock, content):
    await remind(whatsapp, clock)
    answer = message(**content, answers=graph.sent[0], at=clock.seconds)
    assert await confirms_only_the_reminder(whatsapp, answer)


async def test_cancel_on_a_reminder_is_about_that_appointment(whatsapp, graph, clock):
    await remind(whatsapp, clock)
    button = {"text": "Cancel", "payload": "Cancel"}
    answer = message(button=button, answers=graph.sent[0], at=clock.seconds)
    await whatsapp.hear("book another on Thursday at 10", answer)
    assert "Shall I cancel Tuesday 29 December" in text_of(graph.sent[-1])


async def test_a_yes_that_quotes_an_old_summary_does_not_book_the_new_one(whatsapp, graph):
    await whatsapp.hear("book Tuesday at 4pm", "Robin Hale", "make it Thursday")
    await whatsapp.hear(message("Yes", answers=graph.sent[1]))
    assert await whatsapp.bot.desk.appointments_of(CUSTOMER) == []


async def test_free_text_goes_only_within_24_hours_of_the_customers_message(opened, graph, clock):
    async with opened(notice_template="notice") as whatsapp:
        await whatsapp.hear(message("hello", at=NOW - 20 * 3600))  # a late redelivery
        for hours in 3, 1:
            clock.advance(hours=hours)
            await whatsapp.bot.desk.send(CUSTOMER, "Your coat is here.\n\tCome     by!")
            await whatsapp.deliver()
        await whatsapp.hear("thanks")
    assert [sent["type"] == "template" for sent in graph.sent] == [False, False, True, False]
    assert values_of(graph.sent[2]) == ["Fleet Lane Barber", "Your coat is here. Come by!"]


async def test_without_a_template_it_fails_and_names_the_setting(opened, graph, clock):
    async with opened() as whatsapp:
        await whatsapp.bot.desk.send(CUSTOMER, "Hello")
        await remind(whatsapp, clock)
        (_, notice), (_, reminder) = await failures(whatsapp.bot.desk)
    assert "WHATSAPP_NOTICE_TEMPLATE" in notice and "WHATSAPP_REMINDER_TEMPLATE" in reminder
    assert graph.calls == 0


async def test_behind_a_switchboard_a_reminder_is_its_own_businesss(sqlite_url, graph, clock):
    settings = Settings(**SECRETS, api_url=graph.url, reminder_template="reminder")
    async with (
        Switchboard(sqlite_url, EXAMPLES / "businesses", clock=clock) as board,
        aclosing(Played(board, settings)) as whatsapp,
        client_of(Starlette(routes=whatsapp.routes)) as whatsapp.client,
    ):
        barber = board.bots["barber"]
        service = next((each.name for each in barber.business.services), None)
        start = datetime(2026, 12, 29, 15)
        await barber.desk.book(start, "Robin", customer_id=CUSTOMER, service=service, notify=False)
        clock.advance(hours=23)
        await whatsapp.deliver()
        await whatsapp.post(statuses=[failed(graph.sent[0], 131049)])
        [(kind, _)] = await failures(barber.desk)
        await whatsapp.hear(message("Cancel it", answers=graph.sent[0], at=clock.seconds))
    assert values_of(graph.sent[0]) == [barber.business.name, "2026-12-29", "15:00"]
    assert kind == "reminder" and "Shall I cancel" in text_of(graph.sent[1])


@pytest.mark.parametrize("code", [131000, 131016, 130429, 131042])
@pytest.mark.parametrize("kind", ["reply", "reminder"])
async def test_a_passing_fault_that_comes_by_webhook_is_retried(
    url, opened, graph, clock, kind, code
):
    async with opened(url, reminder_template="reminder") as whatsapp:
        await (whatsapp.hear("book") if kind == "reply" else remind(whatsapp, clock))
        for _ in range(2):  # the second report is a repeat
            assert await whatsapp.post(statuses=[failed(graph.sent[0], code)]) == 200
            clock.advance(minutes=1)
            await whatsapp.deliver()
        assert await whatsapp.bot.desk.tasks() == []
        assert len(await whatsapp.bot.desk.transcript(CUSTOMER)) == 1
    first, second = graph.sent
    assert first[first["type"]] == second[second["type"]]


async def test_errors_are_logged_with_their_details_and_no_number(whatsapp, graph, caplog):
    graph.failures = [131009]
    await whatsapp.hear("hello", "book")
    await whatsapp.post(statuses=[failed(graph.sent[0], 131026)])
    await whatsapp.post(errors=[{"code": 130429, "error_data": {"details": "Throughput reached."}}])
    for details in "The details for", "Something went wrong.", "Throughput reached.":
        assert details in caplog.text
    assert PHONE not in caplog.text


@pytest.mark.parametrize("setting", ["access_token", "phone_number_id"])
async def test_a_message_waits_until_a_setting_is_mended(opened, graph, clock, setting):
    async with opened(notice_template="notice", **{setting: "9"}) as whatsapp:
        await whatsapp.bot.desk.send(CUSTOMER, "We are closed today.")
        await whatsapp.deliver()
        assert f"WHATSAPP_{setting.upper()}" in (await failing(whatsapp.bot.desk))["whatsapp"]
    clock.advance(hours=5)
    async with opened(notice_template="notice") as whatsapp:
        await whatsapp.deliver()
        assert await whatsapp.bot.desk.tasks() == [] and len(graph.sent) == 1


@pytest.mark.parametrize(("template", "buttons"), [("not_approved", 0), ("reminder", 3)])
async def test_a_wrong_template_holds_up_no_conversation(opened, graph, clock, template, buttons):
    async with opened(reminder_template=template, reminder_buttons=buttons) as whatsapp:
        await remind(whatsapp, clock)
        assert "template" in (await failing(whatsapp.bot.desk))["whatsapp"]
        clock.advance(minutes=1)
        await whatsapp.hear("when are you open?")
    assert "3:00 pm" in text_of(graph.sent[0]) and len(graph.sent) == 2


@pytest.mark.parametrize("setting", ["app_secret", "phone_number_id"])
async def test_deliveries_that_a_wrong_setting_turns_away_are_not_silent(opened, caplog, setting):
    async with opened(**{setting: "9"}) as whatsapp:
        await whatsapp.post(message("book"))
        problem = (await failing(whatsapp.bot.desk))["whatsapp"]
    assert f"WHATSAPP_{setting.upper()}" in problem and problem in caplog.text


async def test_once_the_settings_have_worked_a_stranger_raises_no_alarm(whatsapp):
    await whatsapp.check()
    await whatsapp.client.post("/webhook", **signed(delivery(message("book")), b"guess"))
    assert await failing(whatsapp.bot.desk) == {}
    await whatsapp.hear("hello")
    await whatsapp.post(message("book"), number="9999")
    assert await failing(whatsapp.bot.desk) == {}


NEW_PHONE, NEW_ID = "447700900456", "GB.2"
NEXT_OWNER = {"from": PHONE, "from_user_id": "GB.3"}
IDS = {"previous_user_id": USER_ID, "user_id": NEW_ID}


async def booked_by(whatsapp, sender):
    for text in "book Tuesday at 4pm", "Robin Hale", "yes":
        await whatsapp.hear(message(text, sender=sender))


async def sees_the_booking(whatsapp, graph, sender):
    await whatsapp.hear(message("my bookings", sender=sender))
    assert graph.sent[-1].get("to", "+")[1:] == sender.get("from", "")
    return "4:00 pm" in text_of(graph.sent[-1])


@pytest.mark.parametrize(
    ("before", "notice", "after"),
    [
        ({"from": PHONE}, system("user_changed_number", wa_id=NEW_PHONE), {"from": NEW_PHONE}),
        (BOTH, system("customer_changed_number", new_wa_id=NEW_PHONE), {"from": NEW_PHONE}),
        (
            BOTH,
            system("user_changed_number", wa_id=NEW_PHONE, **IDS),
            {"from": NEW_PHONE, "from_user_id": NEW_ID},
        ),
        (BOTH, system("user_changed_user_id", HIDDEN, **IDS), {"from_user_id": NEW_ID}),
        (HIDDEN, system("user_changed_user_id", HIDDEN, **IDS), {"from_user_id": NEW_ID}),
    ],
)
async def test_bookings_follow_a_customer_to_a_new_number(
    url, opened, graph, before, notice, after
):
    async with opened(url) as whatsapp:
        await booked_by(whatsapp, before)
        await whatsapp.hear(notice)
        assert len(graph.sent) == 3
        assert not await sees_the_booking(whatsapp, graph, NEXT_OWNER)
        await whatsapp.hear(notice)  # a repeat
        assert len(await whatsapp.bot.desk.transcript(CUSTOMER)) == 1
        assert await sees_the_booking(whatsapp, graph, after)


async def test_a_notice_may_come_late_or_never(url, opened, graph):
    moved = {"from": NEW_PHONE, "from_user_id": NEW_ID}
    async with opened(url) as whatsapp:
        await booked_by(whatsapp, BOTH)
        assert not await sees_the_booking(whatsapp, graph, NEXT_OWNER)
        await whatsapp.hear(message("hello", sender=moved))
        await whatsapp.hear(system("user_changed_number", wa_id=NEW_PHONE, **IDS))
        assert await sees_the_booking(whatsapp, graph, moved)
        assert not await sees_the_booking(whatsapp, graph, NEXT_OWNER)


async def test_a_waiting_notice_goes_to_the_new_number(url, opened, graph):
    async with opened(url, notice_template="notice") as whatsapp:
        await booked_by(whatsapp, BOTH)
        await whatsapp.bot.desk.move(1, datetime(2026, 12, 30, 11))
        await whatsapp.hear(system("user_changed_number", wa_id=NEW_PHONE, **IDS))
    assert graph.sent[-1]["to"] == f"+{NEW_PHONE}" and "11:00 am" in values_of(graph.sent[-1])[1]


@pytest.mark.parametrize("how", ["notice", "key"])
async def test_a_new_identity_starts_afresh_and_the_desk_is_told(whatsapp, graph, clock, how):
    async def write_with(key):
        contact = {"wa_id": PHONE, "identity_key_hash": key}
        await whatsapp.post(message("hello"), contacts=[contact])

    await booked_by(whatsapp, {"from": PHONE})
    for _ in range(2):
        await write_with("first")
    assert await sees_the_booking(whatsapp, graph, {"from": PHONE})
    await (
        write_with("second") if how == "key" else whatsapp.hear(system("customer_identity_changed"))
    )
    assert not await sees_the_booking(whatsapp, graph, {"from": PHONE})
    [task] = await whatsapp.bot.desk.tasks()
    assert (task.kind, task.appointment_id) == ("new_owner", 1)
    clock.advance(hours=7)
    await whatsapp.deliver()
    [(kind, reason)] = await failures(whatsapp.bot.desk)
    assert kind == "reminder" and "new owner" in reason


@pytest.mark.parametrize(
    ("typed", "arrives_as"),
    [
        ("+5531988887777", "553188887777"),
        ("+541123456789", "5491123456789"),
        ("+525512345678", "5215512345678"),
    ],
)
async def test_a_booking_made_at_the_desk_is_found_by_the_first_message(
    whatsapp, graph, typed, arrives_as
):
    start = datetime(2026, 12, 29, 16)
    await whatsapp.bot.desk.book(start, "Robin", customer_id=f"whatsapp:{typed}", notify=False)
    await whatsapp.hear(message("my bookings", sender={"from": arrives_as}))
    assert "4:00 pm" in text_of(graph.sent[0])


async def test_in_a_folder_a_new_number_holds_at_every_business(url, graph, clock):
    async with (
        Switchboard(url, EXAMPLES / "businesses", clock=clock) as board,
        aclosing(Played(board, Settings(**SECRETS, api_url=graph.url))) as whatsapp,
        client_of(Starlette(routes=whatsapp.routes)) as whatsapp.client,
    ):
        await whatsapp.hear(board.bots["barber"].business.name)
        await booked_by(whatsapp, BOTH)
        await whatsapp.hear(system("user_changed_number", wa_id=NEW_PHONE, **IDS))
        for table in "conversations", "booking_messages", "appointments":
            assert await sql(url, f"SELECT * FROM {table} WHERE customer_id = '{CUSTOMER}'") == []
        assert not await board.bots["dentist"].desk.conversation(f"whatsapp:+{NEW_PHONE}")
        assert not await sees_the_booking(whatsapp, graph, NEXT_OWNER)
        assert await sees_the_booking(whatsapp, graph, {"from": NEW_PHONE})


async def test_in_a_folder_a_late_failure_shows_at_one_desk_and_is_retried(url, graph, clock):
    async with (
        Switchboard(url, EXAMPLES / "businesses", clock=clock) as board,
        aclosing(Played(board, Settings(**SECRETS, api_url=graph.url))) as whatsapp,
        client_of(Starlette(routes=whatsapp.routes)) as whatsapp.client,
    ):
        await whatsapp.hear(board.bots["barber"].name)
        await booked_by(whatsapp, BOTH)
        await whatsapp.post(statuses=[failed(graph.sent[-1], 131016)])
        stuck = [id for id, each in board.bots.items() if await each.desk.outbox()]
        clock.advance(minutes=1)
        await whatsapp.deliver()
    assert stuck == ["barber"] and text_of(graph.sent[-1]) == text_of(graph.sent[-2])
