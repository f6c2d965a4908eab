"""A private link reaches its visit alone, and expires with it."""

import secrets
from datetime import date, datetime

import pytest

from booking.contrib.web import create_app
from booking.contrib.web.chat import deliver
from tests.channels.support import Clock
from tests.support import bot_on, business, sql
from tests.web.conftest import TO_A_BOOKING, post, say, two_businesses
from tests.web.servers import client_of

ANOTHER = "book another on Thursday at 11", "for Leo Hale", "yes"
COMING = "I'll be there"


class Holder:
    """Someone with the link and no cookie."""

    def __init__(self, app, card):
        self.app, self.token = app, card["link"]

    async def request(self, method="GET", path="/page/visit", **options):
        async with client_of(self.app, headers={"Booking-Link": self.token}) as client:
            return await client.request(method, path, **options)

    async def ids(self):
        return [
            id for card in (await self.request()).json()["appointments"] for id in card["parts"]
        ]

    async def press(self, value, message_id=None):
        message = {"text": value, "message_id": message_id or secrets.token_hex(8)}
        return (await self.request("POST", json=message)).raise_for_status().json()


def option(view, label):
    return next(each["value"] for each in view["reply"]["options"] if each["label"] == label)


@pytest.fixture
async def robin(app, visit):
    visitor = await visit(app)
    await say(visitor, *TO_A_BOOKING, *ANOTHER)
    return visitor


@pytest.fixture
async def holder(app, robin):
    return Holder(app, (await robin.get("/page/conversation")).json()["appointments"][0])


async def test_it_opens_nothing_else_of_the_customers(holder, robin):
    before = await say(robin, "cancel my appointment on Thursday")
    their_yes = option(before["exchanges"][-1], "Yes")
    for text in "my bookings", "list:start:", "cancel:start:id2", "yes", their_yes:
        assert "out of date" in (await holder.press(text))["reply"]["text"]
    replayed = await holder.press("hello", before["exchanges"][-1]["id"])
    assert "Leo" not in str(replayed)
    assert (await robin.get("/page/conversation")).json() == before
    await holder.press("cancel:start:id1")
    for text in "cancel:appointment:id2", "the one on Thursday", their_yes:
        assert "out of date" in (await holder.press(text))["reply"]["text"]
    entries = [f"/page/appointment.ics?id={n}&link={holder.token}" for n in (1, 2)]
    statuses = [(await holder.request(path=each)).status_code for each in entries]
    assert statuses == [200, 404]
    assert (await holder.request(path="/page/conversation")).status_code == 403


async def test_a_draft_that_resumes_is_not_shown_and_a_retry_counts_once(holder, robin):
    await say(robin, "book another on Saturday at 11", "for Mia Hale")
    await holder.press("reschedule:start:id1")
    yes = option(await holder.press("reschedule:date:2026-12-30"), "Yes")
    first, again = await holder.press(yes, "m"), await holder.press(yes, "m")
    assert first == again and "Wednesday" in first["reply"]["text"] and "Mia" not in str(first)
    assert first["appointments"][0]["starts_at"].startswith("2026-12-30T16:00")
    assert "Mia Hale" in (await say(robin, "ok"))["exchanges"][-1]["reply"]["text"]


async def test_a_wrong_token_opens_nothing(holder):
    number, secret = holder.token.split("-")
    for holder.token in "", number, f"2-{secret}", f"{number}-{'0' * 32}", f"{'9' * 40}-{secret}":
        assert (await holder.request()).status_code == 404


async def test_it_waits_while_a_person_has_the_conversation(holder, robin, bot):
    await say(robin, "I want to talk to a person")
    assert "Which day" in (await holder.press("reschedule:start:id1"))["reply"]["text"]
    await bot.desk.take_over((await bot.desk.appointment(1)).customer_id)
    await bot.desk.move(1, datetime(2026, 12, 30, 14), notify=True)
    await deliver(bot, "web:")
    for value in "cancel:start:id1", option((await holder.request()).json(), COMING):
        assert "A person" in (await holder.press(value))["reply"]["text"]


@pytest.mark.parametrize("end", ["begins", "is cancelled", "is erased"])
async def test_it_follows_a_move_and_expires_with_the_visit(url, visit, end):
    async with bot_on(url, clock=(clock := Clock())) as bot:
        app = create_app(bot)
        holder = Holder(app, (await say(await visit(app), *TO_A_BOOKING))["appointments"][0])
        moved = await bot.desk.move(1, datetime(2027, 6, 1, 11))
        clock.advance(days=100)
        assert await holder.ids() == [1]
        if end == "begins":
            clock.now = moved.starts_at
        elif end == "is cancelled":
            await bot.desk.cancel(1)
        else:
            await bot.desk.forget(moved.customer_id)
            assert await sql(url, "SELECT * FROM booking_notes WHERE key LIKE 'link%'") == []
        assert (await holder.request()).status_code == 404


async def test_it_covers_every_part_of_a_visit(app, bot, visit):
    for_two = "book Thursday at 9 for me and my son", "Robin Hale", "Leo Hale", "yes"
    visitor = await visit(app)
    [card] = (await say(visitor, *for_two))["appointments"]
    assert card["about"] == ["Robin Hale, Leo Hale"]
    assert (await visitor.get("/page/appointment.ics?id=1")).text.count("BEGIN:VEVENT") == 2
    holder = Holder(app, card)
    await holder.press(card["buttons"]["reschedule"])
    await holder.press(option(await holder.press("reschedule:date:2026-12-30"), "Yes"))
    assert [each.id for each in await bot.desk.agenda(date(2026, 12, 30))] == [1, 2]
    await bot.desk.cancel(1, alone=True)
    assert await holder.ids() == [2]


async def test_the_businesss_rules_hold(sqlite_url, visit):
    async with bot_on(sqlite_url, business(cancel_notice_hours=48)) as bot:
        app = create_app(bot)
        holder = Holder(app, (await say(await visit(app), *TO_A_BOOKING))["appointments"][0])
        for flow in "reschedule", "cancel":
            reply = (await holder.press(f"{flow}:start:id1"))["reply"]
            assert "48 hours" in reply["text"] and reply["options"] == []


async def test_links_and_cards_reach_their_own_business(sqlite_url, tmp_path, visit):
    async with two_businesses(sqlite_url, tmp_path) as board:
        visitor = await visit(app := create_app(board))
        await say(visitor, "Fleet Lane Barber", *TO_A_BOOKING, "Juniper Salon")
        barber, salon = (await say(visitor, "book Thursday at 11", "Leo", "yes"))["appointments"]
        asked = (await say(visitor, barber["buttons"]["cancel"]))["exchanges"][-1]
        assert asked["text"] == "Cancel it"
        assert (await say(visitor, option(asked, "Yes")))["appointments"] == [salon]
        holder = Holder(app, salon)
        yes = option(await holder.press(f"cancel:start:id{salon['id']}"), "Yes")
        assert (await holder.press(yes))["appointments"] == []


@pytest.mark.parametrize("has_email", [False, True])
async def test_a_reminder_is_confirmed_through_it(url, visit, has_email):
    async with bot_on(url, clock=(clock := Clock())) as bot:
        visitor = await visit(app := create_app(bot, receipts=has_email))
        holder = Holder(app, (await say(visitor, *TO_A_BOOKING))["appointments"][0])
        assert "reply" not in (await holder.request()).json()
        clock.advance(hours=23)
        await deliver(bot, "web:")
        draft = await say(visitor, "book another on Saturday at 11", "for Mia Hale")
        yes = option((await holder.request()).json(), COMING)
        first, again = await holder.press(yes, "m"), await holder.press(yes, "m")
        assert first == again == (await holder.request()).json()
        assert first["reply"]["text"] == "Thank you, it is confirmed."
        assert (await bot.desk.appointment(1)).confirmed_at
        booked = await say(visitor, option(draft["exchanges"][-1], "Yes"))
        assert len(booked["appointments"]) == 2


async def test_it_confirms_only_the_time_that_was_asked_about(holder, robin, bot):
    for number, hour in (1, 14), (2, 15):
        await bot.desk.move(number, datetime(2026, 12, 30, hour), notify=True)
    anothers = option((await robin.get("/page/conversation")).json()["exchanges"][-1], COMING)
    stale = option((await holder.request()).json(), COMING)
    await bot.desk.move(1, datetime(2026, 12, 30, 10), notify=False)
    assert "reply" not in (await holder.request()).json()
    for value in anothers, stale:
        assert "out of date" in (await holder.press(value))["reply"]["text"]
    assert not any(each.confirmed_at for each in await bot.desk.agenda(date(2026, 12, 30)))


async def test_a_picked_day_reads_as_a_day_in_the_chat(holder, robin):
    await holder.press("reschedule:start:id1")
    await holder.press("reschedule:date:2027-02-03")
    exchanges = (await robin.get("/page/conversation")).json()["exchanges"]
    assert exchanges[-1]["text"] == "2027-02-03"


async def test_it_confirms_at_one_of_several_businesses(sqlite_url, tmp_path, visit):
    async with two_businesses(sqlite_url, tmp_path) as board:
        visitor = await visit(app := create_app(board))
        [card] = (await say(visitor, "Fleet Lane Barber", *TO_A_BOOKING))["appointments"]
        [desk] = [bot.desk for bot in board.bots.values() if "Barber" in bot.business.name]
        await desk.move(card["id"], datetime(2026, 12, 30, 14), notify=True)
        await deliver(board, "web:")
        holder = Holder(app, card)
        await holder.press(option((await holder.request()).json(), COMING))
        assert (await desk.appointment(card["id"])).confirmed_at


async def test_a_move_onto_another_booking_does_not_name_it(url, visit):
    async with bot_on(url, "hair") as bot:
        visitor = await visit(app := create_app(bot))
        booking = "a cut with Tom on Tuesday at 4pm", "Robin Hale", "yes"
        [card] = (await say(visitor, *booking))["appointments"]
        customer_id = (await bot.desk.appointment(1)).customer_id
        other = datetime(2026, 12, 30, 15)
        await bot.desk.book(other, "Robin Hale", service="Colour", customer_id=customer_id)
        holder = Holder(app, card)
        await holder.press("reschedule:start:id1")
        summary = (await holder.press("reschedule:date:2026-12-30"))["reply"]["text"]
    assert summary.startswith("Shall I move") and "Colour" not in summary


@pytest.mark.parametrize("hours", [0, 25], ids=["open", "expired"])
async def test_a_draft_of_the_chats_does_not_show(sqlite_url, visit, hours):
    async with bot_on(sqlite_url, clock=(clock := Clock())) as bot:
        visitor = await visit(app := create_app(bot))
        card, _ = (await say(visitor, *TO_A_BOOKING, *ANOTHER))["appointments"]
        holder = Holder(app, card)
        plain = (await holder.press("reschedule:start:id1"))["reply"]
        await say(visitor, "never mind", "reschedule:start:id2", "Saturday at 10")
        clock.advance(hours=hours)
        again = (await holder.press("reschedule:start:id1"))["reply"]
    assert again["text"].split("?")[0] == plain["text"].split("?")[0]


async def test_it_does_not_lead_to_the_waiting_list(sqlite_url, visit):
    async with bot_on(sqlite_url, business(waiting_list=True)) as bot:
        app = create_app(bot)
        holder = Holder(app, (await say(await visit(app), *TO_A_BOOKING))["appointments"][0])
        await bot.desk.book(datetime(2026, 12, 30, 16), "Sam")
        await holder.press("reschedule:start:id1")
        refusal = await holder.press("reschedule:date:2026-12-30")
        assert refusal["reply"]["options"] and "#wait" not in str(refusal)
        assert "out of date" in (await holder.press("reschedule:time:#wait"))["reply"]["text"]


@pytest.mark.parametrize("text", ["thanks", "ok", "my bookings", "book another", "qwfp"])
@pytest.mark.parametrize("presses", [1, 2])
async def test_the_chat_answers_after_the_link_was_used(sqlite_url, visit, text, presses):
    async with bot_on(sqlite_url, clock=(clock := Clock())) as bot:
        visitor = await visit(app := create_app(bot))
        before = await say(visitor, *TO_A_BOOKING)
        holder = Holder(app, before["appointments"][0])
        clock.advance(minutes=1)
        asked = await holder.press("cancel:start:id1")
        clock.advance(seconds=3)
        if presses == 2:
            await holder.press(option(asked, "Yes"))
        clock.advance(seconds=3)
        after = (await post(visitor, text, seen=before["exchanges"][-1]["id"])).json()
    assert after["exchanges"][-1]["reply"] and len(after["appointments"]) == 2 - presses


@pytest.mark.parametrize("is_confirmed", [False, True])
async def test_a_stranded_booking_is_not_shown_as_all_right(url, visit, is_confirmed):
    async with bot_on(url) as bot:
        card = (await say(await visit(create_app(bot)), *TO_A_BOOKING))["appointments"][0]
        booked = await bot.desk.edit(card["id"], confirmed=is_confirmed)
    async with bot_on(url, business(closed=[str(booked.starts_at.date())])) as bot:
        shown = (await Holder(create_app(bot), card).request()).json()
        assert "needs another look" in shown["reply"]["text"]
