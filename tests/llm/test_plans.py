"""What a plan can do, and what it cannot."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from booking import BOOK, Bot, Flow, Step
from booking.contrib.llm import Assistant, Model
from booking.validators import choice, yes_no
from tests.llm.conftest import PUZZLE, Diary, slots_of
from tests.support import START, tell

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
    assert "Slots: date, time, name" in system and PUZZLE not in system
    seen = json.loads(user)
    assert (seen["message"], seen["draft"]["flow"]) == (PUZZLE, "cancel")
    assert seen["paused"] == {"book": {"date": "2026-12-29"}}
    assert seen["appointments"] == [{"id": "1", "start": "Wed 2026-12-30 09:00", "name": "Robin"}]
    assert (seen["asked"], seen["offered"]) == ("confirm", ["Yes", "No"])
    assert seen["days"].startswith("Mon 2026-12-28, Tue 2026-12-29") and "yes-" not in user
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
    bot = await assisted(instructions="Be brief.")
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
        lambda _: endpoint.plans({"ask": "faq"}),
        lambda _: endpoint.plans({"ask": "places"}),
        lambda _: endpoint.plans({"ask": "hours", "days": ["soon"]}),
        lambda _: endpoint.plans({"ask": "price", "services": [["Cut"]]}),
        lambda _: endpoint.plans({"do": ["thanks"]}),
        lambda _: endpoint.plans({"do": "confirm"}),
        lambda _: endpoint.plans({"start": "cancel"}, {"choose": ["1"]}),
        lambda _: endpoint.plans({"rule_out": "Marco"}),
        lambda _: endpoint.plans({"also": [{"person": 7}]}),
        lambda _: endpoint.plans(name="Robin" * 50),
        lambda _: endpoint.plans(*[{"ask": "hours"}] * 13),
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


async def test_a_plan_replaces_the_reading_that_it_was_shown(assisted, endpoint):
    bot = await assisted()
    endpoint.plans({"start": "book"}, time="16:00")
    await bot.handle("a", "book Tuesday at zorptime")
    assert await slots_of(bot) == {"time": "16:00"}
    seen = json.loads(endpoint.requests[0]["messages"][1]["content"])
    assert "draft" not in seen
    assert seen["proposal"] == [{"start": "book"}, {"give": "date", "value": "2026-12-29"}]


async def test_an_empty_plan_leaves_the_rules_reply(assisted, endpoint, caplog):
    bot = await assisted()
    endpoint.plans()
    text = (await bot.handle("a", "book Tuesday. Is zorptime wibbly?")).reply.text
    assert "can't answer" in text and "What time on Tuesday" in text and not caplog.text


async def test_all_but_the_last_message_is_the_same_on_every_turn(assisted, endpoint):
    bot, endpoint.oracle = await assisted("hair"), lambda request: '{"acts": []}'
    await tell(bot, "a", PUZZLE, "book a cut", PUZZLE)
    first, second = (each | {"messages": each["messages"][:-1]} for each in endpoint.requests)
    assert first == second


@pytest.mark.parametrize(
    ("acts", "is_booked", "says"),
    [
        ([{"drop": "book"}], True, "booked"),
        ([{"start": "cancel"}], True, "booked"),
        ([{"drop": "book"}, {"start": "book"}, {"give": "time", "value": "11:00"}], True, "4:00"),
        ([{"start": "book"}, {"give": "time", "value": "16:00"}], True, "booked"),
        ([{"ask": "hours"}], True, "9:00 am"),
        ([{"give": "time", "value": "11:00"}], False, "11:00 am"),
    ],
)
async def test_a_plan_neither_undoes_a_yes_nor_stretches_it(
    assisted, endpoint, acts, is_booked, says
):
    bot = await assisted()
    endpoint.plans(*acts)
    result = await tell(bot, "a", *UP_TO_THE_SUMMARY, "Yes. Where is the wibble parking?")
    assert endpoint.requests and says in result.reply.text
    times = [each.starts_at.hour for each in await bot.desk.appointments_of("a")]
    assert times == ([16] if is_booked else [])


async def test_a_plan_does_not_silence_the_advice_in_an_emergency(assisted, endpoint):
    bot = await assisted()
    endpoint.plans({"start": "book"})
    result = await bot.handle("a", "my zorp has collapsed, where is your zarp")
    assert endpoint.requests and "emergency services" in result.reply.text


async def test_a_plan_chooses_among_the_customers_appointments(assisted, endpoint, url):
    bot = await assisted(url=url)
    kept, gone = [
        await bot.desk.book(datetime(2026, 12, day, 9), "Robin", customer_id="a", notify=False)
        for day in (30, 31)
    ]
    endpoint.plans({"start": "cancel"}, {"choose": [str(gone.id)]})
    assert "Thursday 31 December" in (await bot.handle("a", PUZZLE)).reply.text
    await bot.handle("a", "yes")
    assert [each.id for each in await bot.desk.appointments_of("a")] == [kept.id]


async def test_a_plan_makes_a_visit_from_values_in_any_order(assisted, endpoint):
    bot = await assisted("hair")
    parts = [{"service": "Blow dry", "person": ""}, {"service": "Cut", "person": "Sam Hale"}]
    endpoint.plans(
        {"start": "book"}, {"also": parts}, **DRAFT | {"time": "10:00"}, service="Colour"
    )
    made = (await tell(bot, "a", PUZZLE, "yes")).appointments
    assert [(each.name, each.service) for each in made] == [
        ("Robin Hale", "Colour"),
        ("Robin Hale", "Blow dry"),
        ("Sam Hale", "Cut"),
    ]


async def test_a_plan_rules_out_and_takes_the_first_that_is_free(assisted, endpoint):
    bot = await assisted("hair")
    ruled_out = [{"rule_out": each} for each in ("2026-12-29", "09:00", "Jess")]
    values = {"service": "Cut", "date": "first", "time": "first", "name": "Robin Hale"}
    endpoint.plans({"start": "book"}, *ruled_out, **values)
    made = (await tell(bot, "a", PUZZLE, "yes")).appointment
    assert (f"{made.starts_at:%F %R}", made.staff) == ("2026-12-30 09:30", "Tom")


async def test_a_plans_time_is_on_the_customers_clock(assisted, endpoint):
    bot = await assisted()
    endpoint.plans({"start": "book"}, date="2026-12-29", time="10:00", timezone="America/New_York")
    await bot.handle("a", PUZZLE)
    assert (await slots_of(bot))["time"] == "15:00"


async def test_a_plan_joins_and_leaves_the_waiting_list(assisted, endpoint):
    bot = await assisted("popular")
    start = datetime(2026, 12, 30, 10)
    await bot.desk.book(start, "Sam")
    await bot.handle("a", "una cita el miércoles a las 10")
    endpoint.plans({"start": "waiting_list"}, time="10:00", name="Robin Hale")
    await bot.handle("a", PUZZLE)
    [entry] = await bot.desk.waiting("a")
    assert (entry.wish.day, entry.wish.earliest) == (start.date(), start.time())
    endpoint.plans({"do": "leave_waiting_list"})
    await bot.handle("a", PUZZLE)
    assert await bot.desk.waiting("a") == []


@pytest.mark.parametrize(
    ("act", "says"),
    [
        ({"ask": "price", "services": ["Physio"], "days": []}, "£55"),
        ({"ask": "hours", "services": [], "days": ["2026-12-31"]}, "12:00 pm"),
        ({"ask": "places", "services": ["Yoga"], "days": []}, "2"),
        ({"do": "complaint"}, "sorry"),
        ({"do": "praise"}, "good to hear"),
        ({"do": "cannot_answer"}, "can't answer"),
        ({"do": "no_reminders"}, "reminders"),
    ],
)
async def test_a_plan_answers_in_the_bots_own_words(assisted, endpoint, act, says):
    bot = await assisted("studio")
    endpoint.plans(act)
    result = await bot.handle("a", PUZZLE)
    assert says in result.reply.text and result.understood


async def test_a_plan_hands_off(assisted, endpoint):
    endpoint.plans({"do": "person"})
    assert (await (await assisted()).handle("a", PUZZLE)).handed_off


async def test_a_bot_with_no_business(endpoint, sqlite_url):
    saved, steps = [], {"wish": Step(choice("Refund", "Exchange"), ask="Which?")}
    flow = Flow("return", ["wish", "confirm"], steps, finish=lambda c: saved.append(dict(c.slots)))
    endpoint.plans({"start": "return"}, wish="Refund")
    async with (
        Model(endpoint.url, "tiny") as model,
        Bot(sqlite_url, flows=[flow], fallbacks=[Assistant(model).fallback]) as bot,
    ):
        assert "Wish: Refund" in (await bot.handle("a", PUZZLE)).reply.text and not saved
        await bot.handle("a", "yes")
    assert saved == [{"wish": "Refund"}]
    assert "choose" not in json.dumps(endpoint.requests)


async def test_a_hosts_diary(endpoint, sqlite_url):
    diary, now = Diary(), START.replace(tzinfo=UTC)
    options = {"calendar": diary, "timezone": "Europe/London", "clock": lambda: now}
    endpoint.plans({"start": "book"}, **DRAFT)
    endpoint.plans({"start": "cancel"}, {"choose": ["own-1"]})
    async with (
        Model(endpoint.url, "tiny") as model,
        Bot(sqlite_url, fallbacks=[Assistant(model).fallback], **options) as bot,
    ):
        await tell(bot, "a", PUZZLE, "yes")
        assert [f"{each:%F %R}" for each in diary.booked.values()] == ["2026-12-29 16:00"]
        await tell(bot, "a", PUZZLE, "yes")
    assert diary.booked == {} and "own-1" in str(endpoint.requests[1])
