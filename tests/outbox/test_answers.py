"""Where the outbox meets a turn: what was last sent, and what is still worth sending."""

import asyncio
from datetime import datetime, timedelta

import pytest

from booking.contrib.businesses import Switchboard
from tests.outbox.conftest import chat, drain, texts
from tests.support import ROOT, bot_on, tell

TUESDAY_AT_4 = datetime(2026, 12, 29, 16)


@pytest.fixture
async def booked(bot, clock):
    """An appointment whose reminder is due."""
    made = await bot.desk.book(TUESDAY_AT_4, "Robin", customer_id="a", notify=False)
    clock.advance(hours=7)
    return made


async def test_a_turn_in_progress_does_not_hide_a_reminder(bot, booked):
    async with bot.turn("a", "") as ctx:
        assert await asyncio.create_task(drain(bot.desk))
        await ctx.start("cancel")
    await bot.handle("a", "ok thanks")
    [own] = await bot.desk.appointments_of("a")
    assert own.confirmed_at


async def test_nor_does_a_first_turn_that_fails(bot, booked):
    with pytest.raises(ZeroDivisionError):
        async with bot.turn("a", "hello"):
            await asyncio.create_task(drain(bot.desk))
            raise ZeroDivisionError
    assert "confirmed" in (await bot.handle("a", "yes")).reply.text


async def test_an_answer_may_beat_the_acknowledgement(bot, booked):
    await bot.handle("a", "cancel my appointment")
    [reminder] = await bot.desk.claim_outgoing()
    assert "confirmed" in (await bot.handle("a", "ok")).reply.text
    await bot.desk.acknowledge(reminder.token)
    assert [each.text for each in await bot.desk.transcript("a")][1:] == ["", "ok"]


async def test_a_reminder_that_failed_is_not_what_a_yes_answers(bot, booked):
    await bot.handle("a", "cancel my appointment")
    [reminder] = await bot.desk.claim_outgoing()
    await bot.desk.fail(reminder.token, "no such number")
    assert "Shall I cancel" in (await bot.handle("a", "yes")).reply.text
    assert [each.confirmed_at for each in await bot.desk.appointments_of("a")] == [None]


async def test_a_reply_that_goes_out_after_a_notice_is_the_last_thing_sent(bot):
    await chat(bot, "book tomorrow at 4pm")
    await bot.desk.send("a", "We have moved next door.")
    await chat(bot, "Robin Hale")
    assert (await chat(bot, "yes")).appointment


@pytest.mark.parametrize("has_switchboard", [False, True])
async def test_a_yes_does_not_confirm_a_summary_that_was_never_sent(url, clock, has_switchboard):
    folder = ROOT / "docs/examples/businesses"
    opener = Switchboard(url, folder, clock=clock) if has_switchboard else bot_on(url, clock=clock)
    async with opener as bot:
        await chat(bot, "book a haircut tomorrow at 4pm", "Robin Hale")
        await bot.handle("a", "Thursday instead", deliver=True)
        assert "Thursday" in (await chat(bot, "yes")).reply.text
        assert (await chat(bot, "yes")).appointment.starts_at.day == 31


async def test_what_an_overtaken_reply_answered_is_still_sent(bot):
    await chat(bot, "book tomorrow")
    await bot.handle("a", "what are your hours?", deliver=True)
    await bot.handle("a", "4pm", deliver=True)
    hours, question = await drain(bot.desk)
    assert hours.reply.text.startswith("Our hours") and "?" not in hours.reply.text
    assert not hours.reply.options
    assert "What name" in question.reply.text


async def test_a_receipt_loses_the_question_that_followed_it(bot, booked):
    await tell(bot, "a", "book another on Thursday", "cancel my appointment on Tuesday")
    for text in "yes", "10am":
        await bot.handle("a", text, deliver=True)
    receipt, _ = texts(await drain(bot.desk))
    assert receipt == "Cancelled: Tuesday 29 December at 4:00 pm (Robin)."


async def test_stop_withdraws_a_reminder_that_waits_and_start_brings_it_back(bot, booked):
    [reminder] = await bot.desk.claim_outgoing()
    await bot.desk.fail(reminder.token, "busy", retry_after=timedelta(0))
    await bot.handle("a", "STOP")
    assert await drain(bot.desk) == []
    await bot.handle("a", "START")
    assert texts(await drain(bot.desk)) == [reminder.reply.text]


@pytest.mark.parametrize("earlier", [[], ["book another on Thursday"]])
async def test_running_late_is_kept_even_once_it_has_begun(bot, clock, booked, earlier):
    clock.advance(hours=23, minutes=5)
    await tell(bot, "a", *earlier, "sorry, running 10 minutes late")
    [own] = await bot.desk.agenda(TUESDAY_AT_4.date())
    assert (own.late_at, own.late_note) == (clock(), "sorry, running 10 minutes late")
    await bot.desk.forget("a")
    assert [each.late_note for each in await bot.desk.agenda(TUESDAY_AT_4.date())] == [None]


async def test_a_customer_in_another_zone_gets_both_times(bot, booked):
    async with bot.turn("a", "") as ctx:
        ctx.store["timezone"] = "America/Los_Angeles"
    [text] = texts(await drain(bot.desk))
    assert "4:00 pm" in text and "8:00 am" in text


async def test_a_typed_answer_reaches_the_business_that_reminded(url, clock):
    async with Switchboard(url, ROOT / "docs/examples/businesses", clock=clock) as board:
        barber = board.bots["barber"].desk
        await barber.book(TUESDAY_AT_4, "Robin", customer_id="a", notify=False)
        await chat(board, "I need a dentist")
        clock.advance(hours=7)
        await drain(board)
        await chat(board, "yes")
        assert (await barber.appointments_of("a"))[0].confirmed_at
