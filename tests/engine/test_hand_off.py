"""Nobody is stranded while they wait for a person, and the bot never talks over one."""

from datetime import datetime

import pytest

from booking import BookingError, Flow
from booking.toolkit import HandOff, Start
from tests.support import bot_on, tell

HAS = ["2026-12-30 10:00 Robin Hale"]
ASKS = {"say": "can I talk to someone", "handed_off": True}
SENDS = {"desk": {"call": "send", "customer_id": "a", "text": "Hello, this is Sam."}}
TAKES_OVER = {"desk": {"call": "take_over", "customer_id": "a"}}


def at(minute):
    return datetime(2026, 12, 28, 10, minute)


async def test_until_a_person_answers_clear_requests_are_served(chat):
    talk = chat()
    await talk.play([ASKS, {"say": "it's about my last visit, which was odd", "silent": True}])
    await talk.play(["I'd like to book Thursday at 2pm", {"say": "thanks", "silent": True}])
    await talk.play(["Robin Hale", {"say": "yes", "booked": "2026-12-31 14:00 Robin Hale"}])
    await talk.say("hello?", silent=True)
    async with talk.bot() as bot:
        assert [each.is_answered for each in await bot.desk.hand_offs()] == [False]


async def test_someone_who_writes_again_after_15_minutes_is_told_once(chat):
    talk = chat()
    await talk.play([ASKS, {"say": "hello?", "at": at(14), "silent": True}])
    await talk.say("anyone there?", at=at(15), says="Nobody", offers=":end:person")
    await talk.say("hello?", at=at(50), silent=True)


@pytest.mark.parametrize(
    "steps", [[SENDS], [SENDS, {"deliver": True}], [TAKES_OVER]], ids=["queued", "sent", "taken"]
)
async def test_the_bot_does_not_talk_over_a_person(chat, steps):
    talk = chat()
    await talk.play([ASKS, "cancel my appointment", *steps], has=HAS)
    for text in "yes", "cancel my appointment", "hello?":
        await talk.say(text, at=at(30), silent=True)
    await talk.say("thanks, can I go back to the bot now", says="Shall I cancel")


async def test_a_hosts_own_hand_off_is_silent_from_the_start(chat):
    async def gate(ctx):
        return await ctx.hand_off() if ctx.text == "vip" else None

    talk = chat(gates=[gate])
    await talk.play([ASKS, "Back to the bot", "vip"], has=HAS)
    await talk.say("cancel my appointment", at=at(30), silent=True)


async def test_the_way_back_may_go_on_to_ask_for_something(chat):
    talk = chat()
    await talk.play([ASKS, TAKES_OVER], has=HAS)
    await talk.say("back to the bot please, I need to cancel my appointment", intent="cancel")


@pytest.mark.parametrize("notify", [True, False])
async def test_a_release_says_so_with_options(chat, notify):
    talk = chat()
    await talk.play([ASKS, {"desk": {"call": "release", "customer_id": "a", "notify": notify}}])
    told = {"says": "back with the automated", "offers": ["book:start:", "cancel:start:"]}
    await talk.say(deliver=True, **told if notify else {"silent": True})


@pytest.mark.parametrize("before", [[], ["can I talk to someone"]])
async def test_a_request_to_be_erased_is_marked_as_one(url, before):
    async with bot_on(url) as bot:
        result = await tell(bot, "a", *before, "please delete my data")
        assert "erase your data" in result.reply.text
        assert ("erase", "a") in [(each.kind, each.customer_id) for each in await bot.desk.tasks()]


async def test_taking_over_someone_who_was_not_waiting_alerts_nobody_until_they_write(url):
    async with bot_on(url) as bot:
        await bot.handle("a", "hello")
        for customer in "a", "stranger":
            await bot.desk.take_over(customer)
        assert [each.is_answered for each in await bot.desk.hand_offs()] == [True, True]
        await bot.handle("a", "hello?")
        waiting = [each.customer_id for each in await bot.desk.hand_offs() if not each.is_answered]
        assert waiting == ["a"]


@pytest.mark.parametrize(
    "answer",
    [
        lambda ctx: ctx.respond("Say book or cancel."),
        lambda ctx: ctx.start("book"),
        lambda ctx: ctx.act(Start("book")),
    ],
    ids=["respond", "start", "act"],
)
async def test_a_hosts_own_dispatcher_does_not_talk_over_a_person_either(url, answer):
    async def reply_to(text):
        async with bot.turn("a", text) as ctx:
            return (await answer(ctx)).reply

    async with bot_on(url) as bot:
        await bot.desk.take_over("a")
        assert await reply_to("I'm on 20 mg") is None
        assert await reply_to("")  # the host's own turn
        assert await reply_to("Back to the bot") and not await bot.desk.hand_offs()


async def test_a_last_action_hands_off_after_it_has_finished(url):
    async def too_soon(ctx):
        return await ctx.hand_off()

    async def after(ctx):
        await ctx.apply(HandOff())
        return "Noted."

    flows = [Flow(f.__name__, [], finish=f, triggers=[f.__name__]) for f in (too_soon, after)]
    async with bot_on(url, flows=flows) as bot:
        with pytest.raises(BookingError, match="cannot end the turn"):
            await bot.handle("a", "too soon")
        result = await bot.handle("a", "after")
    assert result.handed_off and result.clear_state and "Noted." in result.reply.text


async def test_only_what_a_person_writes_after_the_request_answers_it(chat):
    talk = chat()
    await talk.play(["hello", SENDS, {"deliver": True}, ASKS], has=HAS)
    await talk.say("cancel my appointment", says="Shall I cancel")
    await talk.play(["Back to the bot", ASKS, SENDS, {"deliver": True}])
    await talk.say("cancel my appointment", silent=True)


async def test_someone_who_waits_for_a_person_can_answer_a_reminder(chat):
    talk = chat()
    await talk.play([{**ASKS, "at": datetime(2026, 12, 29, 9)}], has=HAS)
    await talk.say(deliver=True, at=datetime(2026, 12, 29, 10, 5), says="Will you be there?")
    await talk.say("yes", confirmed="Robin Hale")
