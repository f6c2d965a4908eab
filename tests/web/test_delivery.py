"""What the page gets from the outbox, alone and beside email; and what a message can answer."""

from datetime import date, datetime, time

import pytest

from booking.contrib.channels.email import Email, Settings
from booking.contrib.web import create_app
from tests.channels.mail_server import mail_server, text_of
from tests.channels.support import Clock, failures
from tests.support import bot_on, business
from tests.web.conftest import post, say


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def bot(url, clock):
    async with bot_on(url, clock=clock) as bot:
        yield bot


@pytest.fixture
async def mail():
    async with mail_server() as mailbox:
        yield mailbox


@pytest.fixture
def email(bot, mail):
    return Email(bot, Settings("127.0.0.1", "desk@example.org", mail.port))


async def booked_for(bot, visitor, address="robin@example.com"):
    await say(visitor, "book")
    [draft] = await bot.desk.conversations()
    await say(visitor, "never mind")
    about = {"customer_id": draft.customer_id, "details": {"email": address}}
    return await bot.desk.book(datetime(2026, 12, 31, 9), "Robin", **about, notify=False)


async def unprompted(visitor):
    exchanges = (await visitor.get("/page/conversation")).json()["exchanges"]
    return [each["reply"]["text"] for each in exchanges if not each["text"]]


async def test_a_reminder_appears_once_and_can_be_confirmed(app, bot, visit, clock):
    booked = await booked_for(bot, robin := await visit(app))
    await bot.desk.send("web:another", "Not for Robin.")
    clock.advance(days=2, hours=6)
    [reminder] = await unprompted(robin)
    assert "9:00 am" in reminder and await unprompted(robin) == [reminder]
    await say(robin, "yes")
    assert (await bot.desk.appointments_of(booked.customer_id))[0].confirmed_at
    assert [each.customer_id for each in await bot.desk.outbox()] == ["web:another"]


async def test_an_open_page_takes_nothing_from_email(bot, visit, email, mail):
    booked = await booked_for(bot, robin := await visit(create_app(bot, receipts=True)))
    await bot.desk.send(booked.customer_id, "Your coat is here.")
    await unprompted(robin)
    await email.deliver()
    assert await unprompted(robin) == ["Your coat is here."] and len(mail.letters) == 1


@pytest.mark.parametrize("why", ["550", "no email address"])
async def test_what_email_cannot_take_is_undelivered_until_the_page_shows_it(
    bot, visit, email, mail, why
):
    robin = await visit(create_app(bot, receipts=True))
    booked = await booked_for(bot, robin, "robin@example.com" if why == "550" else None)
    mail.refusals = [550]
    await bot.desk.move(booked.id, datetime(2026, 12, 31, 11))
    await email.deliver()
    [(_, reason)] = await failures(bot.desk)
    [notice] = await unprompted(robin)
    assert why in reason and "11:00 am" in notice and await bot.desk.tasks() == []
    await say(robin, "yes")
    assert (await bot.desk.appointment(booked.id)).confirmed_at


async def test_an_old_failure_does_not_cost_the_next_receipt_its_email(bot, visit, email, mail):
    await booked_for(bot, robin := await visit(create_app(bot, receipts=True)))
    mail.refusals = [550]
    for day in "Wednesday", "Saturday":
        await say(robin, f"move it to {day} at 11", "yes")
        await email.deliver()
    assert ["Saturday" in text_of(each) for each in mail.letters] == [True]


async def test_an_offer_reaches_a_visitor_who_has_left(url, visit, mail, clock):
    asking = [{"slot": "contact", "ask": "Your email address?", "kind": "email"}]
    async with bot_on(url, business(waiting_list=True, questions=asking), clock=clock) as bot:
        taken = await bot.desk.book(datetime(2026, 12, 31, 9), "Sam")
        await bot.desk.wait(
            "web:a",
            date(2026, 12, 31),
            between=(time(9), time(9)),
            details={"contact": "r@example.com"},
        )
        await bot.desk.cancel(taken.id)
        await Email(bot, Settings("127.0.0.1", "desk@example.org", mail.port)).deliver()
    assert mail.recipients == [["r@example.com"]] and "9:00 am" in text_of(mail.letters[0])


async def test_through_a_mail_outage_the_page_has_it_first(bot, visit, email, mail, clock):
    booked = await booked_for(bot, robin := await visit(create_app(bot, receipts=True)))
    mail.refusals = [451, 451]
    await say(robin, "move it to Wednesday at 11", "yes")
    await email.deliver()
    await say(robin, "cancel it")
    await bot.desk.send(booked.customer_id, "Is this your coat?")
    assert await unprompted(robin) == ["Is this your coat?"]
    clock.advance(minutes=2)
    await email.deliver()
    assert (await say(robin, "yes"))["appointments"]
    clock.advance(minutes=2)
    await email.deliver()
    assert await unprompted(robin) == ["Is this your coat?"] and len(mail.letters) == 2


async def test_a_yes_answers_a_notice_that_waits_for_the_mail_server(
    bot, visit, email, mail, clock
):
    booked = await booked_for(bot, robin := await visit(create_app(bot, receipts=True)))
    mail.refusals = [451, 451]
    await bot.desk.move(booked.id, datetime(2026, 12, 31, 11))
    for _ in range(2):
        await email.deliver()
        assert len(await unprompted(robin)) == 1
        clock.advance(minutes=2)
    await say(robin, "yes")
    assert (await bot.desk.appointment(booked.id)).confirmed_at
    await say(robin, "book another on Wednesday at 11", "Leo Hale")
    await email.deliver()  # and the late email does not take the next yes
    assert len((await say(robin, "yes"))["appointments"]) == 2 and len(mail.letters) == 1


@pytest.mark.parametrize("pause", [0, 0.4, 1, 90])
async def test_messages_typed_ahead_count_but_confirm_nothing(app, visit, clock, pause):
    visitor = await visit(app)

    async def typed(text, seen):
        clock.advance(seconds=pause)
        return (await post(visitor, text, seen=seen)).json()

    seen = (await typed("book Tuesday", ""))["exchanges"][-1]["id"]
    for text in "4pm", "Robin Hale", "ok", "actually Wednesday", "yes":
        view = await typed(text, seen)
    assert view["appointments"] == []
    [card] = (await typed("yes", view["exchanges"][-1]["id"]))["appointments"]
    assert card["starts_at"].startswith("2026-12-30T16:00") and card["about"] == ["Robin Hale"]
