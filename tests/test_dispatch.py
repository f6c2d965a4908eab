"""Gates, fallbacks, interruptions, hand-off, payloads and the store."""

import asyncio
import json
from datetime import datetime

import pytest

from booking import (
    BookingError,
    Flow,
    IntentResult,
    Reply,
    Step,
    command,
    handle_book,
    handle_cancel,
    handle_list,
    handle_reschedule,
)
from booking.contrib.providers import answers_from
from booking.validators import choice
from tests.support import bot_on, sql, stored_slots, tell

TOMORROW = {"date": "2026-12-29"}
STEPS = {"item": Step(ask="Which item?"), "why": Step(ask="Why?")}
REFUND = Flow("refund", list(STEPS), STEPS, triggers=["refund"], finish="Refunded {item}.")


async def test_a_gate_answers_ahead_of_everything(chat):
    async def closed_to_b(ctx):
        return IntentResult(Reply("No.")) if ctx.conversation.customer_id == "b" else None

    talk = chat(gates=[closed_to_b])
    assert (await talk.say("book tomorrow", by="b", id="1", slots={})).reply.text == "No."
    assert (await talk.say("book tomorrow", by="b", id="1", says=["No."])).duplicate
    await talk.say("book tomorrow", slots=TOMORROW)


async def test_a_command_can_be_limited_to_one_step(chat):
    async def why(ctx):
        ctx.say("So that we can call you in.")
        return await ctx.proceed()

    talk = chat(gates=[command(["por qué"], why, flow="book", step="name")])
    await talk.say("book tomorrow")
    await talk.say("por que", never_says=["call you in"])
    await talk.say("4pm")
    await talk.say("POR QUE please", says=["call you in", "What name"])


async def test_providers_answer_together_and_a_broken_one_does_no_harm(chat, caplog):
    both_asked = asyncio.Barrier(2)

    async def broken(question):
        await both_asked.wait()
        raise ValueError(question)

    async def silent(question):
        await asyncio.Event().wait()

    async def knows(question):
        await both_asked.wait()
        return "Dogs are {welcome}." if "dog" in question else None

    talk = chat(fallbacks=[answers_from(broken, silent, knows, timeout=0.05)])
    await talk.say("book tomorrow")
    for _ in range(3):
        await talk.say("may I bring my dog", says=["Dogs are {welcome}.", "What time"])
    assert not (await talk.say("qwfp", slots=TOMORROW)).understood
    assert "broken failed with ValueError" in caplog.text
    assert "dog" not in caplog.text


async def test_an_off_topic_question_is_not_understood_and_costs_no_retry(chat):
    talk = chat()
    await talk.say("book tomorrow")
    for _ in range(4):
        result = await talk.say("who won the match?", slots=TOMORROW, says=["What time"])
        assert not result.understood


async def test_only_a_new_customer_is_welcomed(chat):
    talk = chat()
    await talk.say("hello", says=["Welcome to Fleet Lane Barber"], offers=["book:start"])
    await talk.say("hello", never_says=["Welcome"])
    await talk.say("my facebook bookmarks", never_says=["Which day"])


async def test_a_paused_flow_is_visible_in_sql_and_comes_back_with_its_question(chat, url):
    talk = chat(flows=[REFUND])
    await talk.play(["book tomorrow", "I want a refund"])
    paused = json.loads((await sql(url, "SELECT paused FROM conversations"))[0][0])
    assert paused == [{"intent": "book", "slots": TOMORROW}]
    await talk.say("the comb")
    result = await talk.say("bent", says=["Refunded the comb.", "What time"], slots=TOMORROW)
    assert not result.clear_state


async def test_a_paused_flow_is_resumed_or_dropped_by_name(chat):
    talk = chat(flows=[REFUND])
    await talk.play(["book tomorrow", "refund", "the comb"])
    await talk.say("back to my booking", slots=TOMORROW, says=["What time"])
    await talk.say("forget the refund", slots=TOMORROW, says=["Dropped: Refund"])
    await talk.say("never mind", slots={}, never_says=["Why?"])


async def test_a_yes_in_an_interruption_does_not_confirm_the_paused_summary(chat):
    talk = chat(flows=[REFUND])
    await talk.play(["book tomorrow at 4pm", "Robin", "refund", "comb"])
    await talk.say("yes", says=["Refunded", "Shall I book it?"])
    await talk.say(tap=2, says=["no longer applies"])


@pytest.mark.parametrize("answer", [{"tap": 1}, {"say": "the first one"}, {"say": "book"}])
async def test_a_tie_is_asked_about_and_the_message_is_not_lost(chat, answer):
    talk = chat(flows=[REFUND])
    await talk.say("book or refund tomorrow", slots={}, says=["New booking or Refund"])
    await talk.play([answer | {"slots": TOMORROW}])


async def test_hand_off_is_told_once_and_ends_on_release(chat):
    talk = chat()
    await talk.say("book tomorrow")
    assert (await talk.say("can I speak to a human about this")).handed_off
    assert not (await talk.say("human", silent=True)).handed_off
    await talk.say("4pm", silent=True, slots=TOMORROW)
    async with talk.bot() as bot:
        assert [await bot.desk.release("a") for _ in range(2)] == [True, False]
    await talk.say("4pm", slots=TOMORROW | {"time": "16:00"})


async def test_hand_off_times_out(chat):
    talk = chat()
    await talk.say("person")
    await talk.say("hello?", at=datetime(2026, 12, 28, 10, 5), silent=True)
    await talk.say("hello?", at=datetime(2026, 12, 29, 10, 1), says=["I can book"])


async def test_a_voice_note_costs_no_retry(chat):
    talk = chat()
    await talk.say("book tomorrow")
    for _ in range(4):
        await talk.say(payload={"type": "audio"}, slots=TOMORROW, says=["only read text"])


async def test_a_card_stays_in_focus_and_a_step_can_take_an_attachment(chat):
    steps = {
        "photo": Step(ask="A photo?", extract=lambda ctx: (ctx.payload or {}).get("url")),
        "sku": Step(compute=lambda ctx: ctx.focus["sku"]),
    }
    talk = chat(flows=[Flow("fit", list(steps), steps, triggers=["fit"], finish="{sku} {photo}")])
    await talk.say(payload={"type": "card", "sku": "K9"})
    await talk.say("will it fit")
    await talk.say(payload={"type": "image", "url": "p.png"}, says=["K9 p.png"])


async def test_nested_edits_of_the_store_are_saved_and_the_transcript_is_there(url):
    async with bot_on(url) as bot:
        for text in "one", "twö":
            async with bot.turn("a", text) as ctx:
                ctx.store.setdefault("seen", {"texts": []})["texts"].append(ctx.text)
        async with bot.turn("a", "three") as ctx:
            assert ctx.store == {"seen": {"texts": ["one", "twö"]}}
            assert [(e.text, e.reply) for e in await ctx.transcript(1)] == [("twö", None)]


@pytest.mark.parametrize("value", [{1, 2}, datetime.min, float("nan"), {1: "a"}, b"x"])
async def test_a_value_that_is_not_json_is_named_and_nothing_is_stored(url, value):
    async with bot_on(url) as bot:
        with pytest.raises(BookingError, match=r"store\['deep'\]\[0\].*not JSON"):
            async with bot.turn("a", "hi") as ctx:
                ctx.store["deep"] = [value]
    assert await sql(url, "SELECT 1 FROM booking_messages") == []


async def test_each_handler_works_without_the_dispatcher(url):
    async def through(handler, *texts):
        for text in texts:
            async with bot.turn("a", text) as ctx:
                result = await handler(ctx)
        return result

    async with bot_on(url) as bot:
        assert not (await through(handle_book, "hi", "hello", "book", "thanks")).clear_state
        assert (await through(handle_book, "tomorrow", "never mind")).clear_state
        made = await through(handle_book, "tomorrow at 4pm", "Robin", "yes")
        moved = await through(handle_reschedule, "to 5pm", "yes")
        listed = await through(handle_list, "")
        cancelled = await through(handle_cancel, "", "yes")
    assert made.appointment.id == moved.appointment.id == cancelled.appointment.id
    assert "5:00 pm" in listed.reply.text
    assert (cancelled.appointment.status, cancelled.clear_state) == ("cancelled", True)


async def test_a_redelivery_returns_the_whole_first_result(url):
    async with bot_on(url) as bot:
        for number, text in enumerate(["book", "qwfp", "tomorrow at 4pm", "Robin", "yes"]):
            first = await bot.handle("a", text, message_id=str(number))
            async with bot.turn("a", "something else", message_id=str(number)) as ctx:
                again = await handle_book(ctx)
            assert again.duplicate and not first.duplicate
            for field in "reply", "clear_state", "understood":
                assert (
                    getattr(again, field) == getattr(ctx.previous, field) == getattr(first, field)
                )
    assert again.appointment.id == first.appointment.id


async def test_a_host_that_catches_a_handlers_error_commits_none_of_its_work(url):
    def explode(ctx):
        raise RuntimeError("boom")

    refund = Flow("refund", ["item"], {"item": STEPS["item"]}, finish=explode)
    async with bot_on(url, flows=[refund]) as bot:
        await tell(bot, "a", "book tomorrow")
        async with bot.turn("a", "") as ctx:
            with pytest.raises(RuntimeError):
                await ctx.start("refund", {"item": "comb"})
            await ctx.respond("Sorry.")
    assert await stored_slots(url) == TOMORROW


async def test_a_turn_has_one_reply(sqlite_url):
    async with bot_on(sqlite_url) as bot, bot.turn("a", "book") as ctx:
        await ctx.respond("One.")
        with pytest.raises(BookingError, match="its reply already"):
            await handle_book(ctx)


async def test_a_fallback_that_understands_replaces_the_steps_refusal(chat):
    async def knows_colours(ctx):
        return await ctx.start("paint", {"colour": "Red"}) if "blood" in ctx.text else None

    steps = {"colour": Step(choice("Red", "Blue"), ask="Colour?")}
    paint = Flow("paint", ["colour", "confirm"], steps, triggers=["paint"])
    talk = chat(flows=[paint], fallbacks=[knows_colours])
    await talk.say("paint")
    await talk.say("like grass", says=["Please choose"])
    await talk.say("like blood", slots={"colour": "Red"}, never_says=["Please choose"])


async def test_a_late_message_does_not_reach_the_fallbacks(chat):
    async def answers_anything(ctx):
        return await ctx.respond("Fallback.")

    talk = chat(fallbacks=[answers_anything])
    await talk.say("book tomorrow", sent=datetime(2026, 12, 28, 10))
    await talk.say("qwfp", sent=datetime(2026, 12, 28, 9, 59), silent=True)


async def test_a_hosts_empty_turn_is_not_a_message_from_the_customer(chat):
    talk = chat()
    for second, (text, says) in enumerate([("book tomorrow", "Welcome"), ("Thursday", "Thursday")]):
        async with talk.bot() as bot, bot.turn("a", "") as ctx:
            ctx.store["seen"] = second
        await talk.say(text, sent=datetime(2026, 12, 28, 9, 59, second), says=[says])
