"""What a plan can do, and what it cannot."""

import json
from datetime import datetime, timedelta

import pytest

from booking import BOOK, Flow, Step
from booking.validators import choice, yes_no
from tests.llm.conftest import PUZZLE, slots_of
from tests.support import tell

UP_TO_THE_SUMMARY = "book Tuesday at 4pm", "Robin Hale"
DRAFT = {"date": "2026-12-29", "time": "16:00", "name": "Robin Hale"}


async def test_the_model_is_not_asked_when_the_rules_understand(assisted, endpoint):
    bot = await assisted()
    assert (await tell(bot, "a", "hi", *UP_TO_THE_SUMMARY, "yes")).appointment
    await bot.handle("a", "", payload={"type": "image"})
    assert endpoint.requests == []


async def test_what_the_model_sees_and_resuming(assisted, endpoint):
    bot = await assisted("salon", instructions="Be brief.")
    await bot.desk.book(datetime(2026, 12, 30, 9), "Robin", customer_id="a")
    await tell(bot, "b", "book Thursday at 9am", "Sam Okafor")
    await tell(bot, "a", "book Tuesday", "cancel my appointment")
    endpoint.plans("resume", flow="book")
    result = await bot.handle("a", PUZZLE)
    assert "What time on Tuesday" in result.reply.text and result.understood
    [request] = endpoint.requests
    system, user = (message["content"] for message in request["messages"])
    assert "Be brief." in system and "behind 12 Juniper Street" in system
    assert "Slots: date, time, name\n" in system and PUZZLE not in system
    seen = json.loads(user)
    assert (seen["message"], seen["active"]["flow"]) == (PUZZLE, "cancel")
    assert seen["paused"] == [{"flow": "book", "slots": {"date": "2026-12-29"}}]
    assert [e["customer"] for e in seen["transcript"]] == ["book Tuesday", "cancel my appointment"]
    assert "Okafor" not in json.dumps(request)
    assert "confirm" not in json.dumps(request["response_format"]["json_schema"]["schema"])


async def test_a_full_plan_stops_at_the_summary(assisted, endpoint, url):
    bot = await assisted(url=url)
    endpoint.plans("start", DRAFT, flow="book")
    result = await bot.handle("a", PUZZLE, message_id="m")
    assert "Shall I book it?" in result.reply.text and not result.appointment
    assert (await bot.handle("a", PUZZLE, message_id="m")).reply == result.reply
    assert len(endpoint.requests) == 1
    assert (await bot.handle("a", "yes")).appointment.name == "Robin Hale"


async def test_values_pass_the_same_validators_as_typed_text(assisted, endpoint):
    bot = await assisted()
    await bot.handle("a", "book Tuesday")
    endpoint.plans("set", {"date": "2027-01-01", "time": "half past four"})
    assert "closed on Friday 1 January" in (await bot.handle("a", PUZZLE)).reply.text
    assert await slots_of(bot) == {"date": "2026-12-29", "time": "16:30"}


async def test_a_value_that_the_rules_refused_is_not_complained_of(assisted, endpoint):
    steps = {"colour": Step(choice("red", "blue"), ask="Which colour?")}
    bot = await assisted(flows=[Flow("dye", ["colour", "confirm"], steps, triggers=["dye"])])
    endpoint.plans("set", {"colour": "red"})
    result = await tell(bot, "a", "dye", "like a tomato")
    assert result.reply.text == "Please check:\nColour: red\nIs that right?"


async def test_dropping_a_draft_leaves_appointments_alone(assisted, endpoint):
    bot = await assisted()
    await tell(bot, "a", *UP_TO_THE_SUMMARY, "yes", "book Wednesday")
    endpoint.plans("drop", flow="book")
    result = await bot.handle("a", PUZZLE)
    assert "dropped" in result.reply.text and result.clear_state
    assert await slots_of(bot) == {} and len(await bot.desk.appointments_of("a")) == 1


@pytest.mark.parametrize(
    ("flow", "slots", "says"),
    [
        ("cancel", {}, "Shall I cancel"),
        ("reschedule", {"date": "2026-12-30", "time": "10:00"}, "Shall I move"),
        ("list", {}, "Your appointments"),
    ],
)
async def test_starting_another_flow_changes_no_appointment(assisted, endpoint, flow, slots, says):
    bot = await assisted()
    await tell(bot, "a", *UP_TO_THE_SUMMARY, "yes")
    for _ in range(2):
        endpoint.plans("start", slots, flow=flow)
        assert says in (await bot.handle("a", PUZZLE)).reply.text
    assert [change.kind for change in await bot.desk.changes()] == ["booked"]


async def test_every_invalid_plan_becomes_the_ordinary_question(assisted, endpoint, caplog):
    bot = await assisted()
    plans = [
        lambda _: endpoint.plans("set", {"confirm": "yes"}),
        lambda yes: endpoint.plans("set", {"confirm": yes}),
        lambda _: endpoint.plans("start", {"confirm": True}, flow="book"),
        lambda _: endpoint.plans("confirm"),
        lambda _: endpoint.plans("start", flow="refund"),
        lambda _: endpoint.plans("set", {"price": "0"}),
        lambda _: endpoint.plans("set", {}),
        lambda _: endpoint.plans("set", {"time": "10:00"}, text="Two tracks."),
        lambda _: endpoint.plans("resume", flow="cancel"),
        lambda _: endpoint.plans("drop", flow="cancel"),
        lambda _: endpoint.plans("small_talk", text="You're booked, Robin!"),
        lambda _: endpoint.plans("small_talk", text="See you on Friday."),
        lambda _: endpoint.plans("small_talk", text="Nice weather, isn't it?"),
        lambda _: endpoint.plans("answer", text="A cut costs $15."),
        lambda _: endpoint.plans("answer", text="Pay at example.com first."),
        lambda _: endpoint.answers.append("Sure! I booked it for Robin."),
        lambda _: endpoint.answers.append('{"plan": [{"action": "unclear"}]}'),
    ]
    for customer, plan in enumerate(plans):
        summary = (await tell(bot, str(customer), *UP_TO_THE_SUMMARY)).reply
        plan(summary.options[0].value)
        result = await bot.handle(str(customer), PUZZLE)
        assert result.reply.text == f"Sorry, I didn't understand that.\n{summary.text}", customer
        assert not result.understood and await slots_of(bot, str(customer)) == DRAFT
    assert await bot.desk.changes() == []
    assert caplog.text.count("plan was refused") == len(plans) and "Robin" not in caplog.text


async def test_a_yes_button_as_another_slots_value_confirms_nothing(assisted, endpoint):
    bot = await assisted()
    yes = (await tell(bot, "a", *UP_TO_THE_SUMMARY)).reply.options[0].value
    for slot in DRAFT:
        endpoint.plans("set", {slot: yes})
        await bot.handle("a", PUZZLE)
    assert endpoint.requests and await bot.desk.changes() == []


@pytest.mark.parametrize("slots", [{"consent": "yes"}, {"price": "1"}])
async def test_a_consent_and_a_computed_slot_are_not_the_models(assisted, endpoint, slots):
    book = BOOK.copy()
    book.order += ["consent", "price"]
    book.steps["consent"] = Step(yes_no(), ask="Do you accept the terms?")
    book.steps["price"] = Step(compute=lambda ctx: 40)
    bot = await assisted(flows=[book])
    endpoint.plans("set", slots)
    assert not (await tell(bot, "a", *UP_TO_THE_SUMMARY, PUZZLE)).understood
    assert await slots_of(bot) == DRAFT


@pytest.mark.parametrize("allowed", [[], ["unsubscribe"]])
@pytest.mark.parametrize("order", [[], ["confirm"]])
async def test_a_flow_that_asks_no_yes_needs_the_businesss_leave(
    assisted, endpoint, allowed, order
):
    ran = []
    never = {"confirm": Step(ask="Sure?", when=lambda slots: False)}
    flow = Flow("unsubscribe", order, never if order else {}, finish=ran.append)
    bot = await assisted(flows=[flow], unconfirmed_flows=allowed)
    endpoint.plans("start", flow="unsubscribe")
    await bot.handle("a", PUZZLE)
    assert len(ran) == len(allowed)


@pytest.mark.parametrize(
    ("action", "text"),
    [("answer", "We take Visa, from £5."), ("small_talk", "Glad to hear it. I'm well, too.")],
)
async def test_an_aside_is_followed_by_the_pending_question(assisted, endpoint, action, text):
    async def cards(question):
        return "Visa is accepted for £5 or more."

    bot = await assisted(providers=[cards])
    question = (await tell(bot, "a", "hi", "book Tuesday")).reply
    endpoint.plans(action, text=text)
    result = await bot.handle("a", PUZZLE)
    assert result.reply.text == f"{text}\n{question.text}" and result.understood
    assert "Visa is accepted" in endpoint.requests[0]["messages"][1]["content"]


async def test_a_late_message_cannot_drop_a_newer_draft(assisted, endpoint):
    bot = await assisted()
    await bot.handle("a", "book Tuesday", sent_at=bot.clock())
    endpoint.plans("drop", flow="book")
    await bot.handle("a", PUZZLE, sent_at=bot.clock() - timedelta(minutes=1))
    assert await slots_of(bot) == {"date": "2026-12-29"}
