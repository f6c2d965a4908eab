"""A host that copies the built-in flows, calls their handlers itself, or makes a mistake."""

import re
from datetime import datetime

import pytest

from booking import (
    BOOK,
    CANCEL,
    RESCHEDULE,
    BookingError,
    Flow,
    Step,
    handle_book,
    handle_cancel,
    handle_reschedule,
)
from tests.support import bot_on, stored_slots, tell

HAS = ["2026-12-29 16:00 Robin Hale", "2027-01-06 11:00 Leo Hale"]
TOMORROW_AT_4 = datetime(2026, 12, 29, 16)


def renamed(flow, trigger):
    copy = flow.copy()
    copy.name, copy.triggers = "own", [trigger]
    return copy


async def through(handler, bot, text):
    async with bot.turn("a", text) as ctx:
        return await handler(ctx)


async def test_a_renamed_copy_of_book_asks_for_the_service(chat):
    talk = chat("hair", flows=[renamed(BOOK, "bridal")])
    await talk.say("bridal, Tuesday at 4pm with Jess", intent="own", offers=["Highlights"])
    await talk.play(["colour", "Robin Hale"])
    await talk.say("yes", booked=HAS[:1], services=["Colour"], staff=["Jess"])


async def test_a_renamed_copy_of_cancel_asks_which_and_its_own_question(chat):
    flow = renamed(CANCEL, "refund")
    flow.order.append("reason")
    flow.steps["reason"] = Step(ask="Why is that?")
    talk = chat(flows=[flow])
    await talk.play([{"say": "refund", "intent": "own", "says": ["Leo Hale"]}], has=HAS)
    await talk.say("the one on 6 January", intent="own", says=["Why is that?"])
    await talk.say("a cold", says=["6 January"])
    await talk.say("yes", booked=HAS[:1], intent="")


async def test_a_renamed_copy_of_reschedule_moves_and_may_overlap_the_old_time(chat):
    talk = chat(flows=[renamed(RESCHEDULE, "shuffle")])
    await talk.play([{"say": "shuffle", "intent": "own", "says": ["Leo Hale"]}], has=HAS)
    await talk.say("the one on 6 January", intent="own")
    await talk.say("6 January at 11:15", intent="own")
    await talk.say("yes", booked=[HAS[0], "2027-01-06 11:15 Leo Hale"], intent="")


@pytest.mark.parametrize("handler", [handle_reschedule, handle_cancel])
@pytest.mark.parametrize("is_paused", [False, True], ids=["open", "paused"])
@pytest.mark.parametrize("text", ["Wednesday", "yes", ""])
async def test_a_draft_whose_appointment_has_gone_ends_in_a_reply(url, handler, is_paused, text):
    async with bot_on(url) as bot:
        own = await bot.desk.book(TOMORROW_AT_4, "Robin Hale", customer_id="a")
        await through(handler, bot, "Thursday" if handler is handle_reschedule else "cancel it")
        if is_paused:
            await through(handle_book, bot, "Saturday")
        await bot.desk.cancel(own.id)
        result = await through(handler, bot, text)
        assert re.search("no upcoming appointments|can't find that appointment", result.reply.text)
        assert (await bot.desk.conversation("a")).intent == ("book" if is_paused else None)


@pytest.mark.parametrize(
    ("shop", "opening", "plea"),
    [
        ("barber", "Tuesday", "can I talk to a person?"),
        ("barber", "Tuesday at 4pm", "please get someone to call me"),
        ("consultorio", "el martes", "quiero hablar con una persona"),
    ],
)
async def test_handle_book_understands_a_request_for_a_person(url, shop, opening, plea):
    async with bot_on(url, shop) as bot:
        await through(handle_book, bot, opening)
        before = await stored_slots(url)
        assert (await through(handle_book, bot, plea)).handed_off
        assert (await through(handle_book, bot, "10:00")).reply is None
    assert await stored_slots(url) == before != {}


async def test_a_validator_that_fails_on_its_recheck_is_logged_and_asked_again(chat, caplog):
    def validate(ctx, value):
        if ctx.slots.get("colour"):
            raise ValueError(f"cannot parse {value}")
        return value

    steps = {"plate": Step(validate, ask="Plate?", recheck=True), "colour": Step(ask="Colour?")}
    talk = chat(flows=[Flow("car", ["plate", "colour"], steps, triggers=["my car"])])
    await talk.play(["my car", "AB12 XYZ"])
    await talk.say("green", slots={"colour": "green"}, says=["Plate?"])
    [record] = [each for each in caplog.records if each.levelname == "ERROR"]
    assert all(part in record.getMessage() for part in ("'plate'", "ValueError", "in validate"))
    assert "AB12" not in caplog.text


def party(when):
    steps = {"guests": Step(ask="How many?"), "cake": Step(ask="A cake?", when=when)}
    return Flow("party", ["guests", "cake"], steps, triggers=["party"])


@pytest.mark.parametrize("when", [lambda slots: slots["guest"], lambda slots: slots.get("guest")])
async def test_a_when_that_reads_no_slot_is_refused_as_the_bot_opens(sqlite_url, when):
    with pytest.raises(BookingError, match="reads 'guest', which is no slot"):
        await bot_on(sqlite_url, flows=[party(when)]).__aenter__()


async def test_a_when_that_reads_no_slot_only_later_fails_that_turn(url):
    async with bot_on(url, flows=[party(lambda slots: slots["guests"] and slots["age"])]) as bot:
        with pytest.raises(BookingError, match="reads 'age', which is no slot"):
            await tell(bot, "a", "party", "six")
    assert await stored_slots(url) == {}
