"""Visits, zones and remembered answers, as a host's code and plain SQL meet them."""

import json

import pytest

from booking import BOOK, CANCEL, RESCHEDULE, Flow, Step
from booking.validators import choice, free_text, phone
from tests.support import business, sql, stored_slots

VISIT = ["colour and a cut on Thursday at 10", "Zoe King"]
BOOKED = ["2026-12-31 10:00 Zoe King", "2026-12-31 11:30 Zoe King"]
DRAFT = {"date": "2026-12-31", "time": "10:00", "name": "Robin Hale"}


def asking(slot, step, base=BOOK):
    flow = base.copy()
    flow.order.append(slot)
    flow.steps[slot] = step
    return flow


async def stored_store(url):
    ((store,),) = await sql(url, "SELECT store FROM conversations")
    return json.loads(store)


def parts(result):
    return [(each.id, each.service, each.status) for each in result.appointments]


async def test_a_result_lists_every_part_and_so_does_its_duplicate(chat):
    talk = chat("hair")
    assert not (await talk.play(VISIT)).appointments
    made = await talk.say("yes", id="m1", booked=BOOKED)
    assert parts(made) == [(1, "Colour", "booked"), (2, "Cut", "booked")]
    assert made.appointment.id == 1

    await talk.say("move it to Saturday")
    moved = await talk.say("yes", booked=[b.replace("2026-12-31", "2027-01-02") for b in BOOKED])
    assert parts(moved) == parts(made)

    await talk.say("cancel the cut")
    cancelled = await talk.say("yes", booked=["2027-01-02 10:00 Zoe King"])
    assert parts(cancelled) == [(2, "Cut", "cancelled")]

    again = await talk.say("yes", id="m1")
    assert again.duplicate and again.reply == made.reply
    assert parts(again) == [(1, "Colour", "booked"), (2, "Cut", "cancelled")]


async def test_the_added_slots_stay_out_of_the_details(chat):
    talk = chat("barber")
    await talk.play(["Thursday at 11am Madrid time for me and my son", "Robin Hale", "Leo Hale"])
    added = {"also": [{"name": "Leo Hale"}], "timezone": "Europe/Madrid"}
    assert await stored_slots(talk.url) == DRAFT | added
    booked = ["2026-12-31 10:00 Robin Hale", "2026-12-31 10:30 Leo Hale"]
    result = await talk.say("yes", booked=booked)
    assert [each.details for each in result.appointments] == [{}, {}]
    assert await stored_store(talk.url) == {"name": "Robin Hale", "timezone": "Europe/Madrid"}


async def test_a_step_remembers_its_answer_while_that_still_passes(chat):
    def cafe(*drinks):
        steps = {"drink": Step(choice(*drinks), ask="Which drink?", remember=True)}
        return chat(flows=[Flow("order", ["drink", "confirm"], steps, triggers=["order"])])

    talk = cafe("Tea", "Coffee")
    await talk.play(["order", "tea"])
    assert await stored_store(talk.url) == {}
    await talk.say("yes", intent="")
    assert await stored_store(talk.url) == {"drink": "Tea"}

    await talk.say("order", slots={"drink": "Tea"}, says=["Drink: Tea"])
    await talk.say("change the drink", slots={}, says=["Which drink?"])
    await talk.play(["coffee", "yes"])
    assert await stored_store(talk.url) == {"drink": "Coffee"}
    await cafe("Tea", "Juice").say("order", slots={}, says=["Which drink?"])


async def test_a_step_in_code_replaces_the_files_question(chat):
    shop = business(questions=[{"slot": "drink", "ask": "From the file?"}])
    drinks = choice("Tea", "Coffee", synonyms={"Coffee": ["espresso"]})
    talk = chat(shop, flows=[asking("drink", Step(drinks, ask="From the code?"))])
    await talk.say("Thursday at 10")
    await talk.say("Robin Hale", says=["From the code?"])
    await talk.say("an espresso, please", slots=DRAFT | {"drink": "Coffee"})


@pytest.mark.parametrize("from_the_file", [True, False])
async def test_phone_numbers_are_checked_leniently(chat, from_the_file):
    if from_the_file:
        talk = chat(business(questions=[{"slot": "phone", "kind": "phone", "ask": "Number?"}]))
    else:
        talk = chat(flows=[asking("phone", Step(phone(), ask="Number?"))])
    numbers = "+44 (0)7700 900-123", "(212) 555-0199", "555.0199", "06 12 34 56 78", "5555501234"
    for number in numbers:
        await talk.say("Thursday at 10, I'm Robin Hale", by=number)
        await talk.say(f"sure, {number}", by=number, slots=DRAFT | {"phone": number})
    for wrong in "555 019", "1234567890123456", "555 0199 or 555 0188":
        await talk.say("Thursday at 10, I'm Robin Hale", by=wrong)
        await talk.say(wrong, by=wrong, slots=DRAFT, says=["doesn't look like"])


@pytest.mark.parametrize(
    ("slot", "answer"),
    [("timezone", "Europe/Madrid"), ("also", "a hot towel"), ("companion", "my dog")],
)
async def test_a_hosts_slot_of_the_same_name_stays_the_hosts(chat, slot, answer):
    talk = chat(flows=[asking(slot, Step(free_text(), ask="And yours?"))])
    await talk.say("Thursday at 10")
    await talk.say("Robin Hale", says=["And yours?"])
    await talk.say(answer, slots=DRAFT | {slot: answer}, says=[answer], never_says=["11:00"])
    result = await talk.say("yes", booked=["2026-12-31 10:00 Robin Hale"])
    assert result.appointment.details == {slot: answer}
    assert await stored_store(talk.url) == {"name": "Robin Hale"}


async def test_a_hosts_list_in_also_is_no_visit(chat):
    extras = Step(lambda ctx, value: [{"name": value}], ask="Any extra?")
    talk = chat(flows=[asking("also", extras)])
    await talk.play(["Thursday at 10", "Robin Hale", "a hot towel"])
    result = await talk.say("yes", booked=["2026-12-31 10:00 Robin Hale"])
    assert result.appointment.details == {"also": [{"name": "a hot towel"}]}


async def test_copies_of_cancel_and_reschedule_take_a_whole_visit(chat):
    why = Step(free_text(), ask="May we ask why?")
    talk = chat("hair", flows=[asking("why", why, CANCEL), asking("why", why, RESCHEDULE)])
    await talk.play([*VISIT, {"say": "yes", "booked": BOOKED}])
    await talk.say("move it to Saturday", says=["why?"])
    await talk.say("work")
    await talk.say("yes", booked=["2027-01-02 10:00 Zoe King", "2027-01-02 11:30 Zoe King"])
    await talk.say("cancel it", says=["why?"])
    await talk.say("more work")
    await talk.say("yes", booked=[])


@pytest.mark.parametrize(
    ("slot", "nonsense"),
    [
        ("also", "Cut"),
        ("also", 7),
        ("also", False),
        ("also", []),
        ("also", {"service": "Cut"}),
        ("also", [None, 3, "Cut", []]),
        ("also", [{"service": "Tattoo"}]),
        ("also", [{"name": "!!!"}]),
        ("timezone", "Mars/Olympus"),
        ("timezone", "../../zone"),
        ("timezone", ["Europe/Madrid"]),
    ],
    ids=lambda value: str(value)[:24],
)
async def test_nonsense_in_an_added_slot_is_dropped_and_summarised_again(chat, slot, nonsense):
    talk = chat("hair")
    await talk.play(VISIT)
    first = {"service": "Colour", "date": "2026-12-31", "time": "10:00", "name": "Zoe King"}
    edited = json.dumps(first | {slot: nonsense})
    await sql(talk.url, f"UPDATE conversations SET slots_filled = '{edited}'")
    await talk.say("yes", slots=first, says=["Shall I book it?"])
    await talk.say("yes", booked=BOOKED[:1], services=["Colour"])


async def test_a_visit_longer_than_any_day_is_dropped(chat):
    talk = chat()
    await talk.play(["Thursday at 10", "Robin Hale"])
    edited = json.dumps(DRAFT | {"also": [{"name": "Leo"}] * 500})
    await sql(talk.url, f"UPDATE conversations SET slots_filled = '{edited}'")
    await talk.say("yes", says=["at most 5"])
    await talk.say("Thursday at 10", slots=DRAFT)
    await talk.say("yes", booked=["2026-12-31 10:00 Robin Hale"])


async def test_a_name_in_also_that_is_no_text_is_asked_for(chat):
    talk = chat()
    await talk.play(["Thursday at 10", "Robin Hale"])
    edited = json.dumps(DRAFT | {"also": [{"name": 5, "service": {}}]})
    await sql(talk.url, f"UPDATE conversations SET slots_filled = '{edited}'")
    await talk.say("yes", says=["next person"])
    await talk.say("Leo Hale")
    await talk.say("yes", booked=["2026-12-31 10:00 Robin Hale", "2026-12-31 10:30 Leo Hale"])


@pytest.mark.parametrize("nonsense", ["Mars/Olympus", 5, {"a": 1}], ids=str)
async def test_nonsense_in_the_remembered_zone_counts_as_none(chat, nonsense):
    talk = chat()
    await talk.say("I'm in Madrid")
    await sql(talk.url, f"UPDATE conversations SET store = '{json.dumps({'timezone': nonsense})}'")
    await talk.say("Thursday at 10, I'm Robin Hale", slots=DRAFT, never_says=["your time"])


@pytest.mark.parametrize(("order", "parts_seen"), [([], 1), (["also"], 2)])
async def test_a_wrapped_last_action_gets_a_visit_only_if_it_asks(chat, order, parts_seen):
    seen = []

    async def finish(ctx):
        assert not ctx.appointments
        reply = await BOOK.finish(ctx)
        seen.extend(each.service for each in ctx.appointments)
        return reply

    flow = BOOK.copy()
    flow.finish = finish
    flow.order += order
    talk = chat("hair", flows=[flow])
    await talk.play(VISIT)
    assert ("one visit at a time" in talk.results[0].reply.text) == (parts_seen == 1)
    await talk.say("yes", booked=BOOKED[:parts_seen])
    assert seen == ["Colour", "Cut"][:parts_seen]


async def test_a_reason_that_refuses_both_the_day_and_the_time_is_given_once(chat):
    talk = chat()
    await talk.say("book Thursday")
    result = await talk.say("Sunday at 11am Madrid time")
    assert result.reply.text.count("We're closed on Sunday") == 1
