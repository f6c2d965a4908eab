"""A bot that has only its host's flows. The messages are model-written."""

import re
from dataclasses import dataclass, field
from datetime import UTC, timedelta

import pytest
from sqlalchemy import text

from booking import UNCHANGED, BookingError, Bot, Flow, Option, Step, handle_flow
from booking.testing import Chat
from booking.toolkit import Ask, Give, Narrow, Start
from booking.validators import (
    choice,
    date,
    email,
    free_text,
    number,
    optional,
    pattern,
    phone,
    time,
    yes_no,
)
from tests.support import START, business, sql, tell

SETTINGS = {"timezone": "Europe/London", "locale": "en-GB"}


async def sizes(ctx):
    return [Option("Small", "s"), Option("M", "m"), Option("Large", "l")]


STEPS = {
    "order": Step(pattern(r"[A-Z]\d{4}"), ask="Which order?"),
    "wish": Step(choice("Refund", "Exchange"), ask="A refund or an exchange?"),
    "size": Step(choice(sizes), ask="Which size?", when=lambda slots: slots["wish"] == "Exchange"),
    "day": Step(date(), ask="Which day?"),
    "reason": Step(free_text(), ask="Why?"),
    "email": Step(email(), ask="Your email?"),
}
RETURN = Flow("return", [*STEPS, "confirm"], STEPS, triggers=["return"], finish="Noted: {size}.")
TRACK = Flow("track", ["order"], STEPS, triggers=["track", "my parcel"], finish="On its way.")
ORDER = {"order": "K4821"}
REFUND = ORDER | {"wish": "Refund"}
DATED = REFUND | {"day": "2026-12-31"}
WHOLE = DATED | {"reason": "It is torn", "email": "ada@example.org"}
TO_THE_SUMMARY = ["return K4821 for a refund on Thursday", "It is torn", "ada@example.org"]


def chat_on(url, *flows, **settings):
    return Chat(now=START, url=url, flows=flows or [RETURN, TRACK], **settings or SETTINGS)


def bot_on(url, *flows, **options):
    options = {"clock": lambda: START.replace(tzinfo=UTC)} | SETTINGS | options
    return Bot(url, flows=flows or [RETURN], **options)


def asking(**validators):
    steps = {slot: Step(each, ask=f"{slot}?") for slot, each in validators.items()}
    return Flow("form", [*steps, "confirm"], steps, triggers=["form"])


async def test_a_hosts_dispatcher_finishes_its_own_flow_once(url):
    async def save(ctx):
        await (await ctx.transaction()).execute(text("INSERT INTO returns VALUES ('K4821')"))
        return "Saved."

    flow = RETURN.copy()
    flow.finish = save
    await sql(url, "CREATE TABLE returns (id TEXT)")
    async with bot_on(url, flow) as bot:
        for message in ["K4821, a refund, on Thursday", *TO_THE_SUMMARY[1:], "yes", "yes"]:
            async with bot.turn("a", message, message_id=message) as ctx:
                result = await handle_flow(ctx, "return")
    assert (result.reply.text, result.duplicate, result.reply.options) == ("Saved.", True, ())
    assert await sql(url, "SELECT * FROM returns") == [("K4821",)]


@pytest.mark.parametrize(
    ("before", "message", "expected"),
    [
        (0, "I'd like to return k4821 for a refund", {"slots": REFUND}),
        (0, "I don't want to return it", {"intent": ""}),
        (0, "return or track?", {"says": "Which would you like"}),
        (0, "hello", {"says": "return or track", "offers": ["return:start:", ":ask:person"]}),
        (0, "ok", {"says": "All right", "understood": True}),
        (0, "is it raining?", {"says": "can't answer", "understood": False}),
        (0, "are you a bot?", {"says": "automated"}),
        (1, "An exchange, size M, on Friday", {"says": "Why?"}),
        (1, "not a refund, an exchange", {"says": "Small, M or Large"}),
        (1, "the second one", {"slots": ORDER | {"wish": "Exchange"}}),
        (1, "how long does a refund take?", {"slots": ORDER, "says": "can't answer"}),
        (1, "can you collect it on Thursday?", {"slots": ORDER | {"day": "2026-12-31"}}),
        (1, "where's my parcel", {"intent": "track"}),
        (1, "qwfp", {"says": "Please choose", "understood": False}),
        (1, "the order is B1234", {"slots": {"order": "B1234"}}),
        (1, "go back", {"slots": {}, "says": "Which order?"}),
        (1, "start over", {"slots": {}, "intent": "return"}),
        (1, "let me check", {"says": "Take your time", "never_says": "refund"}),
        (1, "thanks", {"says": ["welcome", "A refund or"], "understood": True}),
        (1, "I want to cancel the return", {"intent": ""}),
        (1, "never mind", {"intent": ""}),
        (1, "could I speak to someone?", {"handed_off": True}),
        (2, "no wait, an exchange", {"slots": DATED | {"wish": "Exchange"}}),
        (2, "wait, Friday", {"slots": REFUND | {"day": "2027-01-01"}}),
        (3, "oh wait, can I make that Friday?", {"says": "email", "never_says": "your time"}),
        (3, "hang on, let me check Friday", {"says": "Take your time"}),
        (2, "actually an exchange", {"slots": DATED | {"wish": "Exchange"}}),
        (2, "no use on Friday", {"slots": DATED | {"reason": "no use on Friday"}}),
        (2, "someone said to talk to you first", {"handed_off": False, "says": "email"}),
        (2, "I must return the gift", {"slots": DATED | {"reason": "I must return the gift"}}),
        (2, "this is useless, let me talk to a real person", {"handed_off": True}),
        (2, "please delete all my data, I don't trust you", {"handed_off": True}),
        (2, "hang on, let me ask my wife", {"slots": DATED, "says": "Take your time"}),
        (2, "changed my mind", {"slots": DATED | {"reason": "changed my mind"}}),
        (2, "never mind", {"intent": ""}),
        (2, "forget it", {"intent": ""}),
        (2, "nvm", {"intent": ""}),
        (2, "oops the order is K4812 not K4821", {"slots": DATED | {"order": "K4812"}}),
        (3, "never mind the email", {"intent": "return"}),
        (2, "Never give up", {"intent": "return"}),
        (0, "I want to cancel my return", {"intent": "", "says": "can't help"}),
        (4, "yes, and track my parcel", {"intent": "track", "says": "Noted"}),
        (3, "actually an exchange", {"says": "Which size?", "never_says": "look like an email"}),
        (4, "yes please", {"intent": "", "says": "Noted"}),
        (4, "yes, on Friday", {"slots": WHOLE | {"day": "2027-01-01"}}),
        (4, "no", {"slots": WHOLE, "says": "like to change"}),
        (4, "change the email", {"slots": DATED | {"reason": "It is torn"}}),
        (4, "change the date", {"says": "Which day?"}),
        (4, "hmm, not sure", {"slots": WHOLE, "says": "Take your time"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_what_a_message_does(sqlite_url, before, message, expected):
    earlier = ["return K4821", "a refund on Thursday", *TO_THE_SUMMARY[1:]][:before]
    await chat_on(sqlite_url).play([*earlier, {"say": message, **expected}])


REPAIR = {
    "day": Step(date(past=False), ask="Which day?"),
    "battery": Step(yes_no(), ask="With the battery?"),
    "bikes": Step(number(1, 5), ask="How many bikes?"),
    "email": Step(email(), ask="Your email?"),
}
THURSDAY, FRIDAY = {"day": "2026-12-31"}, {"day": "2027-01-01"}
WITH = {"battery": True}


@pytest.mark.parametrize(
    ("before", "message", "slots"),
    [
        (0, "repair 2 road bikes on the 31st", THURSDAY | {"bikes": 2}),
        (0, "repair a bike at 4, I have 3 kids", {}),
        (0, "repair, not 2 bikes", {}),
        (0, "repair, the chain snapped yesterday", {}),
        (1, "yesterday", {}),
        (2, "Friday, not Thursday", FRIDAY),
        (2, "no wait, Friday", FRIDAY),
        (2, "no, I'll leave it at home", THURSDAY | {"battery": False}),
        (3, "2, and make it Friday", FRIDAY | WITH | {"bikes": 2}),
        (3, "actually make it the 1st", FRIDAY | WITH),
        (4, "sorry, 3 bikes", THURSDAY | WITH | {"bikes": 3}),
        (4, "actually one bike", THURSDAY | WITH | {"bikes": 1}),
        (2, "no sorry I meant this coming Friday", FRIDAY),
        (4, "make it 4", THURSDAY | WITH | {"bikes": 4}),
        (4, "sorry, 3 instead of 2", THURSDAY | WITH | {"bikes": 3}),
        (4, "actually no battery", THURSDAY | {"battery": False, "bikes": 2}),
        (4, "no, the battery", THURSDAY | WITH | {"bikes": 2}),
        (4, "actually 9 bikes", THURSDAY | WITH | {"bikes": 2}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_value_reaches_only_the_slot_that_it_is_for(sqlite_url, before, message, slots):
    talk = chat_on(sqlite_url, Flow("repair", [*REPAIR], REPAIR, triggers=["repair"]))
    earlier = ["repair", "Thursday", "yes", "2"][:before]
    await talk.play([*earlier, {"say": message, "slots": slots, "intent": "repair"}])


STAY = {"arrive": date(), "leave": date(), "children": number(0, 6), "breakfast": yes_no()}
STAYING = {"arrive": "2026-12-31", "leave": "2027-01-02", "children": 2, "breakfast": True}


@pytest.mark.parametrize(
    ("before", "message", "slots"),
    [
        (0, "arrive Thursday, leave Saturday", {"arrive": "2026-12-31", "leave": "2027-01-02"}),
        (1, "sorry, we arrive on the 30th of December", {"arrive": "2026-12-30"}),
        (
            1,
            "Saturday, no children",
            {"arrive": "2026-12-31", "leave": "2027-01-02", "children": 0},
        ),
        (4, "leave on Sunday instead", STAYING | {"leave": "2027-01-03"}),
        (4, "make it Friday", STAYING),
        (4, "make it 4", STAYING | {"children": 4}),
        (4, "yes but 3 not 2", STAYING | {"children": 3}),
        (4, "yes but no breakfast", STAYING | {"breakfast": False}),
        (4, "too dear, I'll leave it thanks", {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_slots_name_settles_whose_value_it_is(sqlite_url, before, message, slots):
    earlier = ["form", "Thursday", "Saturday", "2", "yes"][: before + 1]
    await chat_on(sqlite_url, asking(**STAY)).play([*earlier, {"say": message, "slots": slots}])


async def test_a_bare_number_that_could_be_a_time_corrects_nothing(sqlite_url):
    talk = chat_on(sqlite_url, asking(guests=number(), at=time()))
    await talk.play(
        ["form", "2", "7pm", {"say": "make it 8", "slots": {"guests": 2, "at": "19:00"}}]
    )


@pytest.mark.parametrize(
    ("message", "is_a_miss"),
    [("I don't know", True), ("anyone", True), ("I don't mind", True), ("hang on", False)],
)
async def test_a_customer_who_has_no_answer_is_offered_a_person(sqlite_url, message, is_a_miss):
    last = {"say": message, "says": "ask for a person" if is_a_miss else "Take your time"}
    await chat_on(sqlite_url).play(["return K4821", message, message, last | {"slots": ORDER}])


@pytest.mark.parametrize(
    ("validator", "message", "slots"),
    [
        (optional(free_text()), "nada", {"x": False}),
        (optional(free_text()), "nada más, gracias", {"x": False}),
        (number(), "tengo una duda", {}),
        (number(), "2, no 3", {}),
        (number(), "2, no, 3", {"x": 3}),
    ],
)
async def test_what_a_validator_stores_in_spanish(sqlite_url, validator, message, slots):
    talk = chat_on(sqlite_url, asking(x=validator), locale="es")
    await talk.play(["form", {"say": message, "slots": slots, "intent": "form"}])


async def test_one_flow_interrupts_another_and_a_tie_is_asked(sqlite_url):
    talk = chat_on(sqlite_url)
    await talk.say("return or track K4821", says="Which would you like")
    await talk.say("the first one", slots=ORDER, intent="return")
    await talk.say("track", intent="track")
    await talk.say("back to my return", slots=ORDER, intent="return")
    await talk.say("track B1234", says=["On its way", "A refund or"], intent="return")


@pytest.mark.parametrize("locale", ["en", "es-MX"])
async def test_no_reply_speaks_of_appointments(sqlite_url, locale):
    talk = chat_on(sqlite_url, timezone="UTC", locale=locale)
    english = ["hello", "book Tuesday at 4pm", "help", "return", "wait", "never mind", "return"]
    await talk.play([*english, "qwfp", "zxcv", "arst", "olvídalo", "hola", "una cita", "gracias"])
    replies = " ".join(str(each.reply) for each in talk.results)
    assert not re.search("appointment|book|cita|agend", replies, re.I)


@pytest.mark.parametrize(
    ("validator", "message", "stored"),
    [
        (pattern(r"[A-Z]{2}\d\d ?[A-Z]{3}"), "it's AB12 CDE thanks", "AB12 CDE"),
        (pattern(r"[A-Z]{2}\d\d ?[A-Z]{3}"), "its ab12 cde", "AB12 CDE"),
        (pattern(r"(?i)[a-z]\d{4}"), "order k4821.", "k4821"),
        (pattern(r"\d{4}|\d{6}"), "it is 123456", "123456"),
        (pattern(r"\d{4}"), "12345", None),
        (pattern(r"\d{4}"), "1234 or 5678", None),
        (date(), "the 5th of Jan please", "2027-01-05"),
        (date(), "2027-02-03", "2027-02-03"),
        (date(), "not Tuesday, Wednesday", "2026-12-30"),
        (date(), "Tuesday or Wednesday", None),
        (date(), "whenever", None),
        (time(), "at 4", "16:00"),
        (time(), "half past ten", "10:30"),
        (time(), "04:00", "04:00"),
        (time(), "at 8", None),
        (choice(sizes), "large, please", "l"),
        (choice(sizes), "small, no wait, large", "l"),
        (choice(sizes), "large instead of small", "l"),
        (number(), "2, no 3", 3),
        (number(), "2, no more than 3", None),
        (number(0, 6), "none", 0),
        (number(1, 6), "none", None),
        (optional(free_text()), "nope that's all", False),
        (optional(free_text()), "skip it", False),
        (choice(lambda ctx: []), "large", None),
    ],
)
async def test_what_a_validator_stores(sqlite_url, validator, message, stored):
    talk = chat_on(sqlite_url, asking(x=validator))
    await talk.play(["form", {"say": message, "slots": {} if stored is None else {"x": stored}}])


@pytest.mark.parametrize(
    ("validators", "message", "slots"),
    [
        ({"out": date(), "back": date()}, "form for Friday", {}),
        ({"a": choice("Red", "Blue"), "b": choice("Red", "Tan")}, "form, red", {}),
        ({"a": choice("Red", "Blue"), "b": choice("Red", "Tan")}, "form, tan", {"b": "Tan"}),
        ({"a": choice("A", "B"), "b": choice("Yes", "No")}, "yes, a form", {}),
        ({"a": choice("Small"), "b": email()}, "form for small@x.org", {"b": "small@x.org"}),
        ({"a": pattern(r"AB \d\d [A-Z]{3}"), "b": date()}, "form AB 12 MAR", {"a": "AB 12 MAR"}),
        ({"a": pattern(r"[A-Z]{4}"), "b": number()}, "form for 2", {}),
        ({"a": phone(), "b": date()}, "form 2027-01-05", {"b": "2027-01-05"}),
        ({"a": phone(), "b": time()}, "form 07700 900123 4pm", {"a": "07700 900123", "b": "16:00"}),
    ],
)
async def test_a_value_in_passing_counts_only_where_one_slot_can_be_meant(
    sqlite_url, validators, message, slots
):
    await chat_on(sqlite_url, asking(**validators)).say(message, slots=slots, understood=True)


async def test_the_slot_that_was_asked_for_takes_a_value_that_two_could_mean(sqlite_url):
    talk = chat_on(sqlite_url, asking(out=date(), back=date()))
    await talk.play(["form", {"say": "Thursday", "slots": {"out": "2026-12-31"}}])
    await talk.say("Friday", says=["Out: Thursday 31 December", "Back: Friday 1 January"])


async def test_choices_from_a_function_are_summarised_by_label(url):
    talk = chat_on(url)
    await talk.play(["return K4821 in exchange for a Large on Thursday", *TO_THE_SUMMARY[1:]])
    await talk.say("yes", says="Noted: Large.")


async def test_a_step_keeps_typed_notes_beside_the_slots(url):
    @dataclass
    class Tries:
        seen: list[str] = field(default_factory=list)

    def twice(ctx):
        seen = ctx.notes(Tries).seen
        seen.append(ctx.text)
        return ctx.text if seen.count(ctx.text) > 1 else UNCHANGED

    talk = chat_on(
        url, Flow("f", ["pin"], {"pin": Step(ask="PIN?", extract=twice)}, triggers=["f"])
    )
    await talk.play(["f", {"say": "1234", "slots": {}, "understood": True}])
    await talk.say("1234", intent="")
    await talk.play(["f", {"say": "1234", "intent": "f"}])  # a new draft has new notes


@pytest.mark.parametrize("step", [Step(date(), ask="When?"), Step(ask="It is {today}.")])
async def test_whatever_needs_a_day_needs_a_zone(sqlite_url, step):
    with pytest.raises(BookingError, match="timezone="):
        async with Bot(sqlite_url, flows=[Flow("f", ["x"], {"x": step})]):
            pass


async def test_a_complaint_to_a_person_starts_no_flow(sqlite_url):
    talk = chat_on(sqlite_url)
    await talk.play(["person", {"say": "my parcel arrived squashed", "silent": True}])
    await talk.say("I want to track my parcel", intent="track")


async def test_a_hosts_acts_are_checked(sqlite_url):
    async with bot_on(sqlite_url) as bot:
        result = await bot.handle("a", "a refund", acts=[Start("return"), Give("order", "K4821")])
        assert result.reply.text == "Which day?"
        for act in Narrow(), Ask("hours"), Start("book"):
            with pytest.raises(BookingError):
                await bot.handle("a", "", acts=[act])


async def test_it_keeps_hand_offs_the_outbox_forget_and_prune(url):
    now = START.replace(tzinfo=UTC)
    async with bot_on(url, clock=lambda: now) as bot:
        await tell(bot, "a", "return K4821", "I want to talk to a person")
        await tell(bot, "b", "return B1234")
        assert [each.customer_id for each in await bot.desk.hand_offs()] == ["a"]
        await bot.desk.release("a")
        [told] = await bot.desk.claim_outgoing()
        assert [each.value for each in told.reply.options] == ["return:start:", ":ask:person"]
        assert await bot.desk.forget("a")
        now += timedelta(days=40)
        assert await bot.desk.prune() == {"messages": 1, "drafts": 1}
    assert await sql(url, "SELECT customer_id, intent FROM conversations") == [("b", None)]


async def test_a_hosts_flow_finds_values_in_passing_beside_a_business_too(sqlite_url):
    talk = Chat(business(), now=START, url=sqlite_url, flows=[RETURN])
    await talk.say("I'd like to return K4821 for a refund", slots=REFUND)
    await talk.say("actually an exchange", slots=ORDER | {"wish": "Exchange"}, says="Which size?")
