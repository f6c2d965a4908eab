"""Slots and flows of a host's own."""

import json
import runpy
from datetime import date

import pytest

from booking import BOOK, BookingError, Flow, Invalid, Option, Reply, Step, Stop, validators
from tests.support import ROOT, bot_on, business, sql, stored_slots, tell

REPAIR = runpy.run_path(str(ROOT / "docs/examples/repair.py"))["REPAIR"]
MENU = runpy.run_path(str(ROOT / "docs/examples/menu.py"))
TOMORROW_AT_4 = {"date": "2026-12-29", "time": "16:00"}


def book_with(slot, step, position=3):
    flow = BOOK.copy()
    flow.order.insert(position, slot)
    flow.steps[slot] = step
    return flow


def asking(validator):
    """A flow that stays open after its one answer, so that the stored value can be seen."""
    return Flow("ask", ["it", "confirm"], {"it": Step(validator, ask="?")}, triggers=["go"])


PLATE = Step(lambda ctx, value: value.upper(), ask="Plate?")


async def test_the_repair_example_branches_collects_and_files_its_row(chat, url):
    talk = chat(flows=[REPAIR])
    await talk.say("something is broken", says=["What needs fixing?", "Phone or Laptop"])
    await talk.say("the laptop", says=["Is your Laptop under warranty?"])
    await talk.say("yes", says=["serial"], never_says=["£20"])
    await talk.play(["SN 12 MAR", "cracked screen", "no sound", "that's all"])
    await talk.say("skip", says=["Serial: SN 12 MAR", "Faults: cracked screen, no sound"])
    await talk.say("change the warranty")
    rest = {"faults": ["cracked screen", "no sound"], "email": False, "fee": True}
    await talk.say("no", says=["£20"], slots={"device": "Laptop", "warranty": False} | rest)
    result = await talk.say("yes", says=["Bring your Laptop to Fleet Lane Barber."], slots={})
    assert result.clear_state
    assert await sql(url, "SELECT * FROM repairs") == [
        ("Laptop", None, "cracked screen; no sound", None)
    ]


async def test_the_menu_example_leads_into_other_flows(chat, url):
    talk = chat(flows=MENU["FLOWS"], gates=MENU["GATES"])
    await talk.say("hi", says=["Book a visit, My visits or Feedback"])
    await talk.say("3", says=["How did we do?"])
    await talk.say("Lovely, as on Tuesday", says=["Thank you"])
    await talk.say("menu")
    assert not (await talk.say(tap=4, says=["Which day"])).clear_state
    store, intent = (await sql(url, "SELECT store, intent FROM conversations"))[0]
    assert (json.loads(store), intent) == ({"feedback": ["Lovely, as on Tuesday"]}, "book")


async def test_a_free_text_answer_is_not_searched_but_a_correction_is(chat):
    talk = chat(flows=[book_with("plate", PLATE)])
    named = TOMORROW_AT_4 | {"name": "Robin"}
    await talk.play(["book tomorrow at 4pm", "Robin"])
    await talk.say("actually Thursday", slots=named | {"date": "2026-12-31"})
    await talk.say("where do I find it?", slots=named | {"date": "2026-12-31"})
    await talk.say("ab 12 mar", slots=named | {"date": "2026-12-31", "plate": "AB 12 MAR"})


async def test_a_refused_free_text_answer_is_not_a_date_and_is_a_miss(chat):
    def refuse(ctx, value):
        raise Invalid("No {good}.")

    talk = chat(flows=[book_with("plate", Step(refuse, ask="Plate?"), 2)])
    await talk.say("book tomorrow at 4pm")
    for _ in range(2):
        result = await talk.say("AB 12 MAR", slots=TOMORROW_AT_4, says=["No {good}.\nPlate?"])
        assert not result.understood
    await talk.say("AB 12 MAR", slots=TOMORROW_AT_4, says="a person", never_says="Plate?")


async def test_an_answer_does_not_land_on_a_slot_inserted_by_a_deploy(chat):
    await chat().say("book tomorrow at 4pm")
    after = chat(flows=[book_with("plate", PLATE, 0)])
    await after.say("Robin Hale", slots=TOMORROW_AT_4 | {"name": "Robin Hale"}, says=["Plate?"])


async def test_a_yes_does_not_pass_a_slot_added_after_the_summary(chat):
    await chat().play(["book tomorrow at 4pm", "Robin"])
    after = chat(flows=[book_with("plate", PLATE, 4)])
    await after.say("yes", says=["Plate?"], slots=TOMORROW_AT_4 | {"name": "Robin"})


async def test_a_draft_of_a_flow_that_is_gone_is_dropped(chat):
    await chat(flows=[REPAIR]).play(["repair", "phone"])
    await chat().say("book tomorrow", slots={"date": "2026-12-29"})


@pytest.mark.parametrize(
    ("slot", "value"),
    [
        *(("date", v) for v in ["banana", 5, "2026-12-01", "2026-02-30", ["x"], "9999-12-31"]),
        *(("time", v) for v in ["25:00", "03:00", True, {"a": 1}, "16:00+02:00"]),
        *(("name", v) for v in ["", 7, "x" * 500]),
    ],
)
async def test_a_value_spoiled_by_sql_is_asked_again(chat, url, slot, value):
    talk, good = chat(), TOMORROW_AT_4 | {"name": "Robin"}
    await talk.play(["book tomorrow at 4pm", "Robin"])
    await sql(url, f"UPDATE conversations SET slots_filled = '{json.dumps(good | {slot: value})}'")
    await talk.say("yes", slots={key: kept for key, kept in good.items() if key != slot})


async def test_a_valid_edit_is_summarised_again_and_other_keys_do_no_harm(chat, url):
    talk = chat()
    await talk.play(["book tomorrow at 4pm", "Robin"])
    edited = TOMORROW_AT_4 | {"name": "Robyn", "confirm": True, "colour": "red"}
    await sql(url, f"UPDATE conversations SET slots_filled = '{json.dumps(edited)}'")
    await talk.say("yes", says=["Robyn"], never_says=["red"])
    result = await talk.say("yes", booked=["2026-12-29 16:00 Robyn"])
    assert result.appointment.details == {}


@pytest.mark.parametrize("text", ["[]", "null", '"x"', "3"])
async def test_state_that_is_not_an_object_counts_as_empty(chat, url, text):
    talk = chat()
    await talk.say("book tomorrow")
    await sql(
        url, f"UPDATE conversations SET slots_filled = '{text}', store = '{text}', paused = '[1]'"
    )
    await talk.say("Thursday", slots={"date": "2026-12-31"})


def test_the_step_is_the_first_unfilled_slot():
    flow = book_with("guests", PLATE, 4)
    filled = TOMORROW_AT_4 | {"name": "Robin"}
    assert flow.next_step({"time": "16:00", "date": None}) == "date"
    assert flow.next_step(filled) == "guests"
    assert [flow.next_step(filled | {"guests": v}) for v in (0, False)] == ["confirm"] * 2
    assert flow.next_step(filled | {"guests": 1, "confirm": True}) is None


async def test_a_step_that_is_never_asked_is_taken_when_mentioned(chat):
    step = Step(extract=lambda ctx: True if "wheelchair" in ctx.text else None)
    talk = chat(flows=[book_with("access", step)])
    await talk.play(["book tomorrow at 4pm, I use a wheelchair", "Robin"])
    result = await talk.say("yes", booked=["2026-12-29 16:00 Robin"])
    assert result.appointment.details == {"access": True}


async def test_a_computed_value_follows_a_correction(chat):
    async def price(ctx):
        return 30 if date.fromisoformat(ctx.slots["date"]).weekday() == 5 else 20

    talk = chat(flows=[book_with("price", Step(compute=price, recheck=True))])
    await talk.say("book tomorrow at 4pm")
    await talk.say("Robin", says=["Price: 20"])
    await talk.say("make it Saturday", says=["Price: 30"])


async def test_a_hosts_rule_for_days_holds_for_moves_too(chat):
    flow, usual = BOOK.copy(), BOOK.steps["date"]

    @flow.step("date", ask=usual.ask, extract=usual.extract, recheck=True, show=usual.show)
    async def not_thursday(ctx, value):
        if (day := await usual.validate(ctx, value)) == "2026-12-31":
            raise Invalid("Walk-ins only that day.", understood=True)
        return day

    talk = chat(flows=[flow])
    await talk.play(["book tomorrow at 4pm", "Robin"])
    await talk.say("yes", booked=["2026-12-29 16:00 Robin"])
    await talk.say("move my appointment to Thursday", says=["Walk-ins only"])


async def test_an_old_button_fills_only_its_own_slot(chat):
    steps = {slot: Step(validators.yes_no(), ask=f"{slot}?") for slot in ("first", "second")}
    talk = chat(flows=[Flow("pair", [*steps, "confirm"], steps, triggers=["go"])])
    await talk.play(["go", "no"])
    await talk.say(tap=1, slots={"first": True}, says=["second?"])


async def test_long_options_are_cut_to_fit_and_still_choose(chat):
    names = [f"{'A very long and Ñoño name ' * 3}{n}" for n in range(12)]
    talk = chat(flows=[asking(validators.choice(*names))])
    options = (await talk.say("go")).reply.options
    assert len({o.label for o in options}) == len(options) == 10
    assert all(len(o.label) <= 20 and len(o.value.encode()) <= 64 for o in options)
    await talk.say(tap=1, option=7, slots={"it": names[6]})


async def test_a_hosts_options_are_named_in_the_text(chat):
    step = Step(ask=lambda ctx: Reply("Size?", [Option("Small", "s"), Option("Large", "l")]))
    talk = chat(flows=[book_with("size", step, 0)])
    await talk.say("book", says=["Size? You can choose Small or Large."])
    await talk.say("large", slots={"size": "l"})


@pytest.mark.parametrize(
    ("validator", "text", "value"),
    [
        (validators.choice("Red", "Dark red"), "the DARK red please", "Dark red"),
        (validators.choice("Red", "Blue"), "not red", None),
        (validators.choice("Red", "Blue"), "red or blue", None),
        (validators.choice("Red", "Blue"), "not the red, the blue", "Blue"),
        (validators.yes_no(), "yes please but no nuts", None),
        (validators.number(), "not 2", None),
        (validators.number(), "no, 3", 3),
        (
            validators.free_text(),
            "It is cracked. Can you fix it?",
            "It is cracked. Can you fix it?",
        ),
        (validators.choice("1 kg", "5 kg"), "2", None),
        (validators.yes_no(), "nope", False),
        (validators.yes_no(), "no thanks", False),
        (validators.yes_no(), "maybe", None),
        (validators.number(), "we are 1,200 people", 1200),
        (validators.number(), "0", 0),
        (validators.number(), "three", 3),
        (validators.number(), "twenty three", 23),
        (validators.number(), "two hundred", None),
        (validators.number(), "2 or 3", None),
        (validators.yes_no(), "yes, it's my first time", True),
        (validators.yes_no(), "no, I've been before", False),
        (validators.yes_no(), "yeah I haven't been before", True),
        (validators.choice("Car", "Van", synonyms={"Van": ["transit"]}), "its a transit", "Van"),
        (validators.choice("Laptop", "Phone"), "my laptp please", "Laptop"),
        (validators.number(), "2.5", None),
        (validators.number(whole=False), "2.5", 2.5),
        (validators.number(1, 5), "6", None),
        (validators.number(1, 5), "-2", None),
        (validators.email(), "it's Robin.H+x@Example.COM.", "Robin.H+x@example.com"),
        (validators.email(), "robin@example", None),
        (validators.free_text(5), "too long", None),
        (validators.free_text(), "🙂", None),
        (validators.optional(validators.email()), "no thanks", False),
    ],
)
async def test_ready_validators(sqlite_url, validator, text, value):
    async with bot_on(sqlite_url, flows=[asking(validator)]) as bot:
        await tell(bot, "a", "go", text)
    assert await stored_slots(sqlite_url) == ({} if value is None else {"it": value})


async def test_prefilled_values_pass_the_validators(url):
    async with bot_on(url) as bot, bot.turn("a", "") as ctx:
        result = await ctx.start("book", {"date": date(2027, 1, 5), "time": "9pm", "name": "Ann"})
    assert "no appointments at 9:00 pm" in result.reply.text
    assert await stored_slots(url) == {"date": "2027-01-05", "name": "Ann"}


@pytest.mark.parametrize(
    ("flow", "slots"), [("book", {"confirm": True}), ("book", {"dat": 1}), ("nope", {})]
)
async def test_a_host_cannot_prefill_a_yes_or_an_unknown_name(sqlite_url, flow, slots):
    async with bot_on(sqlite_url) as bot, bot.turn("a", "") as ctx:
        with pytest.raises(BookingError, match=next(iter(slots), flow)):
            await ctx.start(flow, slots)


async def test_a_step_can_stop_the_flow(chat):
    def adult(ctx, value):
        raise Stop("Adults only.")

    talk = chat(flows=[asking(adult)])
    await talk.say("go")
    assert (await talk.say("12", slots={}, says=["Adults only."])).clear_state


async def test_variables_resolve_from_the_step_outwards(chat):
    shop = business(variables={"a": "shop", "b": "shop", "c": "shop", "today": "some day"})
    steps = {
        "first": Step(ask="{a} {b} {c} {today} {business} {{a}}", variables={"a": "step"}),
        "second": Step(ask="{a}: {first} {store.nothing}."),
    }
    flow = Flow("v", list(steps), steps, triggers=["go"], variables={"a": "flow", "b": "flow"})
    talk = chat(shop, flows=[flow])
    await talk.say("go", says=["step flow shop some day Fleet Lane Barber {a}"])
    await talk.say("{business} %s {0.__class__}", says=["flow: {business} %s {0.__class__} ."])


async def test_a_business_replaces_a_message_and_uses_a_slot_in_it(chat):
    shop = business(messages={"book_confirmed": "Bring {slots.plate} on {date}, {name}."})
    talk = chat(shop, flows=[book_with("plate", PLATE)])
    await talk.play(["book tomorrow at 4pm", "Robin", "ab12"])
    said = ["Bring AB12 on Tuesday 29 December, Robin."]
    await talk.say("yes", says=said, booked=["2026-12-29 16:00 Robin"])


@pytest.mark.parametrize(
    ("flow", "message"),
    [
        (Flow("f", ["plate"]), r"'plate' of the flow 'f' has no step.*step\(\"plate\""),
        (Flow("f", ["a", "a"], {"a": PLATE}), "'f'.*'a' is in the order twice"),
        (Flow("f", ["a:b"], {"a:b": PLATE}), "'a:b' cannot be a name"),
        (Flow("f", [], triggers="fix"), "triggers must be a list"),
        (Flow("f", [], then="g"), "then='g' is not a flow"),
        (Flow("f", ["a"], {"a": len}), "'a' must be a Step"),
        (Flow("f", ["a"], {"a": Step(lambda value: 1)}), r"'a' needs its validator.*ctx, value"),
        (Flow("f", ["a"], {"a": Step(ask="{colour}?")}), r"step 'a': unknown variable \{colour\}"),
        (Flow("f", [], finish="{b}"), r"'f', in finish: unknown variable"),
    ],
)
async def test_a_broken_flow_is_refused_by_name_before_anything_is_created(tmp_path, flow, message):
    with pytest.raises(BookingError, match=message):
        await bot_on(f"sqlite:///{tmp_path}/x.db", flows=[flow]).__aenter__()
    assert not list(tmp_path.iterdir())


async def test_a_flow_that_never_asks_is_an_error_and_not_a_hang(sqlite_url):
    async with bot_on(sqlite_url, flows=[Flow("f", [], triggers=["go"], then="f")]) as bot:
        with pytest.raises(BookingError, match="for ever"):
            await bot.handle("a", "go")


async def test_two_bots_share_nothing(url):
    flow = book_with("plate", PLATE, 0)
    async with bot_on(url, flows=[flow]) as first, bot_on(url, "salon") as second:
        flow.order.remove("plate")
        assert "Plate?" in (await first.handle("a", "book", message_id="1")).reply.text
        assert "Which day" in (await second.handle("a", "book", message_id="1")).reply.text


async def test_a_free_text_slot_is_corrected_by_its_name(chat):
    talk = chat(flows=[book_with("plate", PLATE)])
    await talk.play(["book tomorrow at 4pm", "Robin", "ab12"])
    await talk.say("actually my plate is zz 9 mar", says=["Plate: ZZ 9 MAR", "29 December"])
    await talk.say("the plate is wrong", says=["Plate?"])


async def test_a_flows_trigger_wins_over_a_built_in_command(chat):
    await chat(flows=[Flow("f", [], triggers=["menu"], finish="Soup.")]).say("menu", says=["Soup."])


def test_choice_names_the_fix_for_a_list():
    with pytest.raises(BookingError, match=r"choice\(\*names\)"):
        validators.choice(["a", "b"])
