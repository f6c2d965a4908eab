"""What must hold with nothing switched on: whose yes counts, and that no work is lost."""

import asyncio
import importlib.util
import re
import shutil
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from booking import BOOK, BookingError, Flow, IntentResult, Invalid, Reply, Step, handle_book
from booking.db.leases import Lease
from booking.testing import Chat
from booking.toolkit import Give, Start, eager
from booking.validators import free_text, number
from tests.support import ROOT, START, bot_on, business, sql, stored_slots, tell

WEDNESDAY = date(2026, 12, 30)
BOOKED = ["Wednesday at 4pm", "Robin Hale", "yes"]
STEPS = {"guests": Step(number(), ask="How many?"), "theme": Step(free_text(), ask="Theme?")}
PARTY = Flow("party", [*STEPS], STEPS, triggers=["party"], finish="Noted.")


@pytest.mark.parametrize("workers", [1, 2])
async def test_a_yes_that_arrived_before_the_summary_was_returned_confirms_nothing(url, workers):
    async def slow(ctx):
        if ctx.text != "ok" and ctx.text not in BOOKED:
            is_running.set()
            await asyncio.sleep(0.05)

    is_running = asyncio.Event()
    async with bot_on(url, gates=[slow]) as first, bot_on(url) as second:
        await tell(first, "a", *BOOKED)
        request = asyncio.create_task(first.handle("a", "cancel my appointment"))
        await is_running.wait()
        early = await (first if workers == 1 else second).handle("a", "ok")
        await request
        assert "Shall I cancel" in early.reply.text and await first.desk.agenda(WEDNESDAY)
        assert (await second.handle("a", "ok")).appointment.status == "cancelled"


@pytest.mark.parametrize("change", [{"price": "£75"}, {"duration_minutes": 30}])
@pytest.mark.parametrize("is_tapped", [False, True])
async def test_a_yes_counts_only_for_the_terms_that_were_summarised(url, change, is_tapped):
    def shop(**changes):
        physio = {"name": "Physio", "price": "£55", "duration_minutes": 60}
        return business("barber", services=[physio | changes])

    async with bot_on(url, shop()) as bot:
        summary = (await tell(bot, "a", "Wednesday at 10", "Robin Hale")).reply
    yes = summary.options[0].value if is_tapped else "yes"
    async with bot_on(url, shop(**change)) as bot:
        again, _ = await asyncio.gather(bot.handle("a", yes), bot.handle("a", yes))
        assert str(*change.values()) in again.reply.text and not await bot.desk.agenda(WEDNESDAY)
        assert (await bot.handle("a", "yes")).appointment


@pytest.mark.parametrize("error", [RuntimeError(), Invalid("No.")], ids=["fails", "refuses"])
async def test_a_last_action_that_fails_leaves_no_desk_call_behind(url, error):
    async def finish(ctx):
        await ctx.desk.remember("key", "value")
        await ctx.desk.book(datetime(2026, 12, 30, 10), "Party")
        await ctx.desk.send("b", "There is a party.")
        raise error

    async with bot_on(url, flows=[replace(PARTY, finish=finish)]) as bot:
        await tell(bot, "a", "party", "6")
        await asyncio.gather(bot.handle("a", "pirates"), return_exceptions=True)
        left = [await bot.desk.agenda(WEDNESDAY), await bot.desk.outbox()]
        assert left == [[], []] and await bot.desk.recall("key") is None


async def test_a_draft_waits_for_a_worker_that_has_its_flow(url):
    async with bot_on(url, flows=[PARTY]) as new, bot_on(url) as old:
        await tell(new, "a", "party", "6")
        await old.handle("a", "when are you open?")
        assert (await new.handle("a", "pirates")).reply.text == "Noted."
        await tell(new, "a", "party", "7")
        assert (await tell(old, "a", *BOOKED)).appointment
        await new.handle("a", "party")
    assert await stored_slots(url) == {"guests": 7}


async def test_a_step_that_is_in_no_order_is_refused(sqlite_url):
    book = BOOK.copy()
    book.order.remove("name")  # a built-in one may be left out
    book.steps["plate"] = Step(free_text(), ask="What is the plate?")
    with pytest.raises(BookingError, match=r'order.append\("plate"\)'):
        async with bot_on(sqlite_url, flows=[book]):
            pass


async def test_a_remembered_answer_is_offered_only_to_the_same_question(chat):
    def pet(kind):
        steps = {
            slot: Step(free_text(), ask=ask, remember=True)
            for slot, ask in [("name", f"{kind}?"), ("age", f"{kind}'s age?"), ("vet", "Vet?")]
        }
        return Flow(kind, [*steps], steps, triggers=[kind], finish="Noted {name} {age} {vet}.")

    talk = chat(flows=[pet("dog"), pet("cat")])
    await talk.play(["dog", "Biscuit", "nine", "Dr Ash", "cat", "Tibbs"])
    await talk.say("two", says="Noted Tibbs two Dr Ash.")
    await talk.say("Wednesday at 4pm", never_says=["Biscuit", "Tibbs"])
    await talk.play(["Robin Hale", {"say": "yes", "booked": "2026-12-30 16:00 Robin Hale"}])
    await talk.say("dog", says="Noted Biscuit nine Dr Ash.")


async def test_a_yes_to_a_gates_own_question_confirms_nothing(chat):
    async def gate(ctx):
        return IntentResult(Reply("Shall I send the list?")) if ctx.text == "prices" else None

    await chat(gates=[gate]).play([*BOOKED[:2], "prices", {"say": "yes", "says": "Shall I book"}])


async def test_after_three_misses_an_ok_confirms_nothing(chat):
    talk = chat()
    await talk.play([*BOOKED[:2], "qwfp", "zxcv"])
    await talk.say("arst", never_says="Shall I", offers=":ask:person", intent="book")
    await talk.say("ok", says="Shall I book it?")


async def test_a_second_move_inherits_nothing_from_the_first(chat):
    talk = chat()
    has = ["2026-12-30 10:00 Robin Hale", "2027-01-05 11:00 Robin Hale"]
    await talk.play(["reschedule:start:id1", "Thursday at 2pm"], has=has)
    await talk.say("reschedule:start:id2", slots={"appointment": 2})


async def test_a_hosts_handler_takes_typed_answers_to_reminders(url):
    now = START.replace(tzinfo=UTC)
    async with bot_on(url, clock=lambda: now) as bot:
        await tell(bot, "a", *BOOKED)
        now += timedelta(days=1, hours=7)
        [reminder] = await bot.desk.claim_outgoing()
        await bot.desk.acknowledge(reminder.token)
        async with bot.turn("a", "yes, I'll be there") as ctx:
            await handle_book(ctx)
        assert (await bot.desk.appointment(1)).confirmed_at and not ctx.flow


@pytest.mark.parametrize("message", ["see you Wednesday", "my appointments"])
async def test_a_stranded_booking_is_not_spoken_of_as_if_all_were_well(url, message):
    async with bot_on(url) as bot:
        start = (await tell(bot, "a", *BOOKED)).appointment.starts_at
    talk = Chat(business(closed=[WEDNESDAY]), now=START, url=url)
    for text in message, f":coming:1:{start.timestamp():.0f}":
        await talk.say(text, says="another look", never_says="See you", confirmed=[])


async def test_the_manuals_dispatcher_tells_a_cancellation_from_a_booking(sqlite_url):
    page, names = (ROOT / "docs" / "dispatcher.md").read_text("utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    async with bot_on(sqlite_url) as bot:
        for text in "book Wednesday at 4pm", *BOOKED[1:], "cancel my booking":
            result = await names["dispatch"](bot, "a", text, text)
    assert "Shall I cancel" in result.reply.text


async def test_a_handler_begins_no_booking_for_a_request_to_cancel(url):
    async with bot_on(url) as bot:
        await tell(bot, "a", *BOOKED)
        async with bot.turn("a", "cancel my booking") as ctx:
            result = await handle_book(ctx)
        assert (ctx.flow, result.understood) == (None, False) and "a person" in result.reply.text
        async with bot.turn("a", "thanks!") as ctx:
            assert (await handle_book(ctx)).reply.text == "You're welcome!"
        await bot.handle("a", "move it to Thursday")
        async with bot.turn("a", "thanks!") as ctx:
            assert "Shall I move" in (await handle_book(ctx)).reply.text


async def test_a_copy_of_the_booking_flow_outside_the_package_books(url, tmp_path):
    path = shutil.copy(ROOT / "booking" / "appointments" / "flows" / "book.py", tmp_path)
    spec = importlib.util.spec_from_file_location("own_book", path)
    spec.loader.exec_module(copy := importlib.util.module_from_spec(spec))
    async with bot_on(url, flows=[copy.BOOK]) as bot:
        for text in BOOKED:
            async with bot.turn("a", text) as ctx:
                await copy.handle_book(ctx)
        assert ctx.flows["book"].finish is not BOOK.finish
    assert await sql(url, "SELECT name FROM appointments") == [("Robin Hale",)]


async def test_a_wrapped_validator_always_gets_the_stored_form(chat):
    def noting(slot):
        async def validate(ctx, value):
            seen.add(value)
            return await BOOK.steps[slot].validate(ctx, value)

        return replace(BOOK.steps[slot], validate=validate)

    seen, book = set(), BOOK.copy()
    book.steps |= {slot: noting(slot) for slot in ("date", "time")}
    talk = chat(flows=[book])
    await talk.play(["book", {"tap": 1}, {"tap": 2}, "Wednesday at 4", "Robin Hale"])
    assert seen == {"2026-12-29", "09:00", "2026-12-30", "16:00"}


IN_DOUBT = "book Tuesday, around zorptime"
TUESDAY = {"date": "2026-12-29"}


async def acting(ctx):
    return await ctx.act(Start("book"), Give("time", "4pm"))


async def responding(ctx):
    return await ctx.respond("Zorp!")


async def failing(ctx):
    ctx.say("Zorp!")
    ctx.store["half"] = "done"
    await ctx.desk.remember("half", "done")
    await ctx.act(Start("book"), Give("time", "4pm"), Give("nothing", 1))


@pytest.mark.parametrize(
    ("handler", "slots", "is_said"),
    [(acting, {"time": "16:00"}, False), (responding, TUESDAY, True), (failing, TUESDAY, False)],
)
async def test_an_eager_fallback_comes_before_the_rules_reading(url, handler, slots, is_said):
    @eager
    async def fallback(ctx):
        seen.append((ctx.flow, Start("book") in ctx.reading.acts, ctx.is_partly_understood))
        return await handler(ctx)

    seen = []
    async with bot_on(url, fallbacks=[fallback]) as bot:
        reply = (await bot.handle("a", IN_DOUBT)).reply.text
        assert (await bot.desk.conversation("a")).store == {} and not await bot.desk.recall("half")
    assert (await stored_slots(url), "Zorp!" in reply) == (slots, is_said)
    assert seen == [(None, True, True)]


async def test_a_question_left_unread_is_listed_although_the_rest_was_taken(url):
    async with bot_on(url) as bot:
        text = "Tuesday at 4. Can my zorp come along?"
        assert (await bot.handle("a", text, message_id="m")).understood
        assert (await bot.handle("a", text, message_id="m")).understood
        assert [each.text for each in await bot.desk.not_understood()] == [text]


async def test_a_value_that_no_longer_holds_refuses_no_other_of_the_same_message(chat):
    staff = [
        {"name": "Amira", "services": ["Massage"], "hours": {"wed": "9-17"}},
        {"name": "Ben", "services": ["Pilates"]},
    ]
    talk = chat(business(services=[{"name": "Massage"}, {"name": "Pilates"}], staff=staff))
    await talk.say("a massage with Amira on Wednesday")
    await talk.say(
        "make it pilates on Thursday", slots={"service": "Pilates", "date": "2026-12-31"}
    )


@pytest.mark.parametrize("workers", [1, 2])
async def test_a_yes_that_arrived_while_the_summary_was_being_saved_confirms_nothing(
    url, workers, monkeypatch
):
    async def slow_save(lease, *arguments, save=Lease.save, **values):
        if not early:
            early.append(asyncio.create_task([first, second][workers - 1].handle("a", "yes")))
            await is_waiting.wait()
        await save(lease, *arguments, **values)

    async def noted_sleep(seconds, sleep=asyncio.sleep):
        is_waiting.set()  # between two tries for the lease
        await sleep(seconds)

    early, is_waiting = [], asyncio.Event()
    async with bot_on(url) as first, bot_on(url) as second:
        await first.handle("a", BOOKED[0])
        monkeypatch.setattr(Lease, "save", slow_save)
        if workers == 1:
            asyncio.get_running_loop().call_later(0.05, is_waiting.set)
        monkeypatch.setattr(asyncio, "sleep", noted_sleep)
        await first.handle("a", BOOKED[1])
        assert "Shall I book it?" in (await early[0]).reply.text


async def test_which_yes_counts_after_a_wait_or_by_its_time(chat):
    talk, booked = chat(), "2026-12-30 16:00 Robin Hale"
    await talk.say(BOOKED[0], sent=START - timedelta(minutes=2))
    await talk.say(BOOKED[1], sent=START - timedelta(minutes=1))
    await talk.say("yes", sent=START - timedelta(seconds=30), says="Shall I book it?")
    await talk.play(["hang on", {"say": "ok", "says": "Shall I book it?"}, "hang on"])
    await talk.say("yes", booked=booked)
    await talk.play(["cancel it", "hang on", "when are you open?"])
    await talk.say(tap=8, booked=[])  # the summary's own button, whatever has been said since
