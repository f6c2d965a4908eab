"""Claiming, acknowledging and failing."""

import asyncio
from datetime import datetime, timedelta

import pytest

from booking import BookingError
from booking.contrib.businesses import Switchboard
from tests.outbox.conftest import chat, drain, texts
from tests.support import ROOT, bot_on, sql

MINUTE = timedelta(minutes=1)
TUESDAY_AT_4 = datetime(2026, 12, 29, 16)


async def test_a_customers_messages_go_one_at_a_time_and_in_order(bot):
    for customer, text in ("a", "1"), ("b", "2"), ("a", "3"), ("sms:c", "4"):
        await bot.desk.send(customer, text)
    assert texts(await drain(bot.desk, prefix="sms:")) == ["4"]
    first, second = await bot.desk.claim_outgoing()
    assert (first.customer_id, first.kind, texts([first, second])) == ("a", "message", ["1", "2"])
    assert await bot.desk.claim_outgoing() == []
    assert [await bot.desk.acknowledge(first.token) for _ in range(2)] == [True, False]
    assert texts(await drain(bot.desk)) == ["3"]
    said = [(each.text, each.reply.text) for each in await bot.desk.transcript("a")]
    assert said == [("", "1"), ("", "3")]


async def test_a_claim_lapses_and_its_token_with_it(bot, clock):
    await bot.desk.send("a", "Hello")
    [first] = await bot.desk.claim_outgoing(retry_after=MINUTE)
    clock.advance(minutes=1)
    [second] = await bot.desk.claim_outgoing()
    assert (second.id, second.attempts) == (first.id, 2)
    assert not await bot.desk.fail(first.token, "late")
    assert [await bot.desk.acknowledge(each.token) for each in (first, second)] == [False, True]


async def test_a_failure_comes_back_or_ends_with_its_reason(bot, clock):
    for text in "first", "second":
        await bot.desk.send("a", text)
    [message] = await bot.desk.claim_outgoing()
    assert await bot.desk.fail(message.token, "busy", retry_after=MINUTE)
    assert await bot.desk.claim_outgoing() == []
    clock.advance(minutes=1)
    [message] = await bot.desk.claim_outgoing()
    assert await bot.desk.fail(message.token, "blocked\0")
    listed = [(m.reply.text, m.failed_at, m.reason) for m in await bot.desk.outbox()]
    assert listed == [("first", clock(), "blocked\ufffd"), ("second", None, None)]
    assert texts(await bot.desk.outbox("a", failed=False)) == ["second"]
    assert await bot.desk.outbox("b") == []
    assert texts(await drain(bot.desk)) == ["second"]
    assert [each.reply.text for each in await bot.desk.transcript("a")] == ["second"]


async def test_what_nobody_delivers_in_time_ends_as_failed_and_is_pruned(bot, clock):
    await bot.desk.send("a", "Hello")
    clock.advance(days=7)
    assert texts(await bot.desk.outbox(failed=True)) == ["Hello"]
    assert await bot.desk.claim_outgoing() == []
    [failed] = await bot.desk.outbox(failed=True)
    assert "in time" in failed.reason
    assert (await bot.desk.prune())["messages"] == 0
    clock.advance(days=31)
    assert (await bot.desk.prune())["messages"] == 1
    assert await bot.desk.outbox() == []


async def test_senders_never_share_a_customer(url, bot, clock):
    async def work(desk):
        while batch := await desk.claim_outgoing(limit=2):
            sent.extend((each.customer_id, int(each.reply.text)) for each in batch)
            assert all([await desk.acknowledge(each.token) for each in batch])

    sent = []
    for number in range(40):
        await bot.desk.send(f"c{number % 5}", str(number))
    async with bot_on(url, clock=clock) as rival:
        await asyncio.gather(*(work(each.desk) for each in [bot, rival] * 2))
    in_order = sorted((f"c{number % 5}", number) for number in range(40))
    assert sorted(sent, key=lambda each: each[0]) == in_order


async def test_a_reply_is_queued_once_and_only_when_asked(bot):
    await bot.handle("b", "hello")
    for _ in range(2):
        result = await bot.handle("a", "book tomorrow", message_id="1", deliver=True)
    [message] = await drain(bot.desk)
    assert (message.kind, message.reply) == ("reply", result.reply)
    assert len(await bot.desk.transcript("a")) == 1


async def test_a_turn_that_fails_queues_nothing(bot):
    with pytest.raises(ZeroDivisionError):
        async with bot.turn("a", "hello", deliver=True) as ctx:
            await ctx.transaction()
            await ctx.desk.send("a", "Never")
            raise ZeroDivisionError
    assert await bot.desk.outbox() == []


async def test_a_summary_that_failed_is_not_sent_after_a_change(bot):
    await chat(bot, "book tomorrow at 4pm")
    await bot.handle("a", "Robin Hale", deliver=True)
    [summary] = await bot.desk.claim_outgoing()
    await bot.desk.fail(summary.token, "busy", retry_after=MINUTE)
    changed = await bot.handle("a", "Thursday instead", deliver=True)
    assert texts(await bot.desk.outbox()) == [changed.reply.text]
    assert texts(await drain(bot.desk)) == [changed.reply.text]


async def test_a_receipt_outlives_later_turns(bot):
    await chat(bot, "book tomorrow at 4pm", "Robin Hale")
    results = [await bot.handle("a", text, deliver=True) for text in ("yes", "book", "Friday")]
    sent = await drain(bot.desk)
    assert texts(sent) == [results[0].reply.text, results[2].reply.text]
    assert sent[0].appointment.name == "Robin Hale"


@pytest.mark.parametrize("change", ["cancel", "move", "sql"])
async def test_a_reminder_that_has_become_untrue_is_dropped(url, bot, clock, change):
    made = await bot.desk.book(TUESDAY_AT_4, "Robin", customer_id="a", notify=False)
    clock.advance(hours=7)
    assert await bot.desk.claim_outgoing(retry_after=MINUTE)
    if change == "sql":
        await sql(url, "UPDATE appointments SET status = 'cancelled'")
    elif change == "move":
        await bot.desk.move(made.id, TUESDAY_AT_4 + timedelta(days=2), notify=False)
    else:
        await bot.desk.cancel(made.id, notify=False)
    clock.advance(minutes=1)
    assert await drain(bot.desk) == await bot.desk.outbox() == []


async def test_forget_empties_the_outbox(bot):
    await bot.desk.send("a", "Hello")
    [message] = await bot.desk.claim_outgoing()
    assert await bot.desk.forget("a")
    assert not await bot.desk.acknowledge(message.token)
    assert await bot.desk.outbox() == await bot.desk.transcript("a") == []


async def test_bad_input_is_refused(bot):
    for call in (
        bot.desk.send("a", " "),
        bot.desk.send("a", "x" * 5000),
        bot.desk.send("", "Hello"),
        bot.desk.claim_outgoing(limit=-1),
        bot.desk.claim_outgoing(retry_after=60),
        bot.desk.fail("nonsense", "why"),
    ):
        with pytest.raises(BookingError):
            await call


async def test_a_switchboard_keeps_order_and_tags_buttons(url, clock):
    async with Switchboard(url, ROOT / "docs/examples/businesses", clock=clock) as board:
        barber = board.bots["barber"]
        await barber.desk.book(TUESDAY_AT_4, "Robin", customer_id="a", notify=False)
        await barber.desk.send("a", "We have moved next door.")
        asked = await board.handle("a", "hello", deliver=True)
        [first] = await board.claim_outgoing()
        assert await board.claim_outgoing() == []
        assert await board.fail(first.token, "busy", retry_after=MINUTE)
        clock.advance(hours=7)
        news, reply, reminder = await drain(board)
        assert (news.id, news.business, reply.reply) == (first.id, "barber", asked.reply)
        assert all(option.value.startswith("@") for option in reminder.reply.options)
        answer = await board.handle("a", reminder.reply.options[-1].value)
        assert "Shall I cancel" in answer.reply.text
        with pytest.raises(BookingError, match="token"):
            await board.acknowledge("1-ab@nobody")


@pytest.mark.parametrize("is_cancelled", [False, True])
async def test_a_bounce_is_tried_again_while_it_is_true(bot, clock, is_cancelled):
    made = await bot.desk.book(TUESDAY_AT_4 + timedelta(2), "Robin", customer_id="a")
    [first] = await drain(bot.desk)
    if is_cancelled:
        await bot.desk.cancel(made.id, notify=False)
    for _ in range(2):
        await bot.desk.bounce(first, "Try later.", retry_after=MINUTE)
    assert await bot.desk.transcript("a") == await drain(bot.desk) == []
    clock.advance(minutes=1)
    again = [(each.id, each.reply, each.attempts) for each in await drain(bot.desk)]
    assert again == ([] if is_cancelled else [(first.id, first.reply, 2)])
    assert len(await bot.desk.transcript("a")) == len(again)


async def test_a_yes_does_not_answer_what_bounced(bot):
    await bot.desk.book(TUESDAY_AT_4 + timedelta(2), "Robin", customer_id="a")
    [notice] = await drain(bot.desk)
    await bot.desk.bounce(notice, "No such number.")
    await bot.handle("a", "yes")
    assert not (await bot.desk.appointments_of("a"))[0].confirmed_at


async def test_a_failed_notice_can_go_another_way(bot):
    await bot.desk.send("a", "We have moved.")
    [message] = await bot.desk.claim_outgoing()
    await bot.desk.fail(message.token, "No address.")
    assert await drain(bot.desk) == await drain(bot.desk, prefix="b", failed=True) == []
    assert texts(await drain(bot.desk, failed=True)) == ["We have moved."]
    assert await bot.desk.outbox() == []
