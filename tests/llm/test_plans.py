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
    endpoint.plans({"start": "book"})
    result = await bot.handle("a", PUZZLE)
    assert "What time on Tuesday" in result.reply.text and result.understood
    [request] = endpoint.requests
    system, user = (message["content"] for message in request["messages"])
    assert "Be brief." in system and "behind 12 Juniper Street" in system
    assert "Slots: date, time, name" in system and "also" not in system and PUZZLE not in system
    seen = json.loads(user)
    assert (seen["message"], seen["active"]["flow"]) == (PUZZLE, "cancel")
    assert seen["paused"] == [{"flow": "book", "slots": {"date": "2026-12-29"}}]
    assert [e["customer"] for e in seen["transcript"]] == ["book Tuesday", "cancel my appointment"]
    assert "Okafor" not in json.dumps(request)
    assert "confirm" not in json.dumps(request["response_format"]["json_schema"]["schema"])


async def test_a_full_plan_stops_at_the_summary(assisted, endpoint, url):
    bot = await assisted(url=url)
    endpoint.plans({"start": "book"}, **DRAFT)
    result = await bot.handle("a", PUZZLE, message_id="m")
    assert "Shall I book it?" in result.reply.text and not result.appointment
    assert (await bot.handle("a", PUZZLE, message_id="m")).reply == result.reply
    assert len(endpoint.requests) == 1
    assert (await bot.handle("a", "yes")).appointment.name == "Robin Hale"


async def test_values_pass_the_same_validators_as_typed_text(assisted, endpoint):
    bot = await assisted()
    await bot.handle("a", "book Tuesday")
    endpoint.plans(date="2027-01-01", time="half past four")
    assert "closed on Friday 1 January" in (await bot.handle("a", PUZZLE)).reply.text
    assert await slots_of(bot) == {"date": "2026-12-29", "time": "16:30"}


async def test_a_value_that_the_rules_refused_is_not_complained_of(assisted, endpoint):
    steps = {"colour": Step(choice("red", "blue"), ask="Which colour?")}
    bot = await assisted(flows=[Flow("dye", ["colour", "confirm"], steps, triggers=["dye"])])
    endpoint.plans(colour="red")
    result = await tell(bot, "a", "dye", "like a tomato")
    assert result.reply.text == "Please check:\nColour: red\nIs that right?"


async def test_dropping_a_draft_leaves_appointments_alone(assisted, endpoint):
    bot = await assisted()
    await tell(bot, "a", *UP_TO_THE_SUMMARY, "yes", "book Wednesday")
    endpoint.plans({"drop": "book"})
    result = await bot.handle("a", PUZZLE)
    assert "nothing was changed" in result.reply.text and result.clear_state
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
        endpoint.plans({"start": flow}, **slots)
        assert says in (await bot.handle("a", PUZZLE)).reply.text
    assert [change.kind for change in await bot.desk.changes()] == ["booked"]


async def test_every_invalid_plan_becomes_the_ordinary_question(assisted, endpoint, caplog):
    bot = await assisted()
    plans = [
        lambda _: endpoint.plans(confirm="yes"),
        lambda yes: endpoint.plans(confirm=yes),
        lambda _: endpoint.plans({"start": "book"}, confirm=True),
        lambda _: endpoint.plans({"yes": "yes"}),
        lambda _: endpoint.plans({"clear": "confirm"}),
        lambda _: endpoint.plans({"start": "refund"}),
        lambda _: endpoint.plans(time="10:00", price="0"),
        lambda _: endpoint.plans({}),
        lambda _: endpoint.plans({"give": "time", "value": "10:00", "say": "Two tracks."}),
        lambda _: endpoint.plans({"drop": "book"}, time="10:00"),
        lambda _: endpoint.plans({"start": "cancel"}, appointment=1),
        lambda _: endpoint.plans({"first_day": "2027-01-09", "last_day": "2027-01-02"}),
        lambda _: endpoint.plans({"earliest": "10:00Z", "latest": "11:00"}),
        lambda _: endpoint.plans({"earliest": 10, "latest": "noon"}),
        lambda _: endpoint.plans({"faq": 0}),
        lambda _: endpoint.plans({"ask": "staff"}),
        lambda _: endpoint.plans(*[{"ask": "hours"}] * 11),
        lambda _: endpoint.plans({"drop": "cancel"}),
        lambda _: endpoint.plans({"say": "You're booked, Robin!"}),
        lambda _: endpoint.plans({"say": "See you on Friday."}),
        lambda _: endpoint.plans({"say": "Nice weather, isn't it?"}),
        lambda _: endpoint.plans({"say": "A cut costs $15."}),
        lambda _: endpoint.plans({"say": "Pay at example.com first."}),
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
        endpoint.plans(**{slot: yes})
        await bot.handle("a", PUZZLE)
    assert endpoint.requests and await bot.desk.changes() == []


@pytest.mark.parametrize("slots", [{"consent": "yes"}, {"price": "1"}])
async def test_a_consent_and_a_computed_slot_are_not_the_models(assisted, endpoint, slots):
    book = BOOK.copy()
    book.order += ["consent", "price"]
    book.steps["consent"] = Step(yes_no(), ask="Do you accept the terms?")
    book.steps["price"] = Step(compute=lambda ctx: 40)
    bot = await assisted(flows=[book])
    endpoint.plans(**slots)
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
    endpoint.plans({"start": "unsubscribe"})
    await bot.handle("a", PUZZLE)
    assert len(ran) == len(allowed)


@pytest.mark.parametrize("text", ["We take Visa, from £5.", "Glad to hear it. I'm well, too."])
async def test_an_aside_is_followed_by_the_pending_question(assisted, endpoint, text):
    async def cards(question):
        return "Visa is accepted for £5 or more."

    bot = await assisted(providers=[cards])
    question = (await tell(bot, "a", "hi", "book Tuesday")).reply
    endpoint.plans({"say": text})
    result = await bot.handle("a", PUZZLE)
    assert result.reply.text == f"{text}\n{question.text}" and result.understood
    assert "Visa is accepted" in endpoint.requests[0]["messages"][1]["content"]


async def test_a_late_message_cannot_drop_a_newer_draft(assisted, endpoint):
    bot = await assisted()
    await bot.handle("a", "book Tuesday", sent_at=bot.clock())
    endpoint.plans({"drop": "book"})
    await bot.handle("a", PUZZLE, sent_at=bot.clock() - timedelta(minutes=1))
    assert await slots_of(bot) == {"date": "2026-12-29"}


async def test_one_plan_holds_several_acts(assisted, endpoint):
    bot = await assisted("salon")
    days = {"first_day": "2027-01-05", "last_day": "2027-01-05"}
    hours = {"earliest": "15:00", "latest": "17:00"}
    endpoint.plans({"faq": 0}, {"start": "book"}, days, hours, name="Robin Hale")
    text = (await bot.handle("a", PUZZLE)).reply.text
    assert bot.business.faq[0].answer[:12] in text and "January 5" in text
    assert (await slots_of(bot))["name"] == "Robin Hale"
    assert "3:00 pm" in (text := (await bot.handle("a", "5 January")).reply.text)
    assert "9:00 am" not in text


@pytest.mark.parametrize("text", ["book Tuesday at zorptime", "book Tuesday. Is zorptime wibbly?"])
async def test_the_model_completes_what_the_rules_half_understood(assisted, endpoint, text):
    bot = await assisted()
    endpoint.plans(time="16:00")
    reply = (await bot.handle("a", text)).reply.text
    assert "What name should I put for Tuesday 29 December at 4:00 pm?" in reply
    seen = json.loads(endpoint.requests[0]["messages"][1]["content"])
    assert seen["partly_understood"] and seen["active"]["slots"] == {"date": "2026-12-29"}


@pytest.mark.parametrize("acts", [[], [{"start": "book"}, {"give": "date", "value": "2026-12-29"}]])
async def test_a_plan_that_adds_nothing_leaves_the_rules_reply(assisted, endpoint, caplog, acts):
    bot = await assisted()
    endpoint.plans(*acts)
    text = (await bot.handle("a", "book Tuesday. Is zorptime wibbly?")).reply.text
    assert "can't answer" in text and "What time on Tuesday" in text and not caplog.text


async def test_a_plan_neither_undoes_a_yes_nor_stretches_it(assisted, endpoint):
    bot = await assisted()
    endpoint.plans({"drop": "book"})
    assert (
        await tell(bot, "a", *UP_TO_THE_SUMMARY, "Yes. Where is the wibble parking?")
    ).appointment
    endpoint.plans(time="11:00")
    texts = "book Wednesday at 4pm", "Sam Okafor", "Yes. Where is the wibble parking?"
    result = await tell(bot, "b", *texts)
    assert not result.appointment and "11:00 am" in result.reply.text
    assert len(endpoint.requests) == 2
