"""Acts from outside meet the checks that typed words meet; and the reader, used by itself."""

from datetime import UTC, date, time, timedelta

import pytest

from booking import BookingError, Flow
from booking.appointments.actions import Attend
from booking.engine.acts import Confirm, Mention
from booking.toolkit import Ask, Clear, Courtesy, Drop, Give, HandOff, Narrow, Reader, Start, eager
from tests.support import START, bot_on, business, stored_slots, tell

UP_TO_THE_SUMMARY = "book Tuesday at 4pm", "Robin Hale"
DRAFT = {"date": "2026-12-29", "time": "16:00", "name": "Robin Hale"}


@pytest.fixture
async def bot(sqlite_url):
    async with bot_on(sqlite_url) as opened:
        yield opened


async def act(bot, *acts, **options):
    async with bot.turn("a", "x", **options) as ctx:
        return await ctx.act(*acts)


async def test_acts_fill_a_draft_up_to_its_summary_and_count_once(url):
    async with bot_on(url) as bot:
        acts = Start("book"), *(Give(*pair) for pair in DRAFT.items())
        first = await act(bot, *acts, message_id="m")
        assert "Shall I book it?" in first.reply.text and not first.appointment
        assert (await act(bot, Drop(), message_id="m")).reply == first.reply
        assert (await bot.handle("a", "yes")).appointment.name == "Robin Hale"


async def test_a_given_value_passes_its_step(bot, sqlite_url):
    result = await act(bot, Start("book"), Give("date", "Sunday"), Give("time", "half past four"))
    assert "closed" in result.reply.text and await stored_slots(sqlite_url) == {"time": "16:30"}


async def test_narrowing_clearing_asking_and_handing_off(bot, sqlite_url):
    await tell(bot, "a", *UP_TO_THE_SUMMARY)
    result = await act(bot, Ask("hours"), Clear("name"), Narrow(window=(time(9), time(10))))
    assert "Our hours" in result.reply.text and "11:00" not in result.reply.text
    assert await stored_slots(sqlite_url) == {"date": "2026-12-29"}
    assert (await act(bot, HandOff())).handed_off


@pytest.mark.parametrize(
    ("wrong", "problem"),
    [
        (Confirm(), "not one of the acts"),
        (Attend(1), "not one of the acts"),
        (Mention({"confirm": True}), "not one of the acts"),
        ("yes", "not one of the acts"),
        (Give("confirm", True), "not a slot that can be set"),
        (Give("plate", "AB12"), "not a slot that can be set"),
        (Start("refund"), "no flow 'refund'"),
        (Narrow(period=(date(2027, 1, 9), date(2027, 1, 2))), "in order"),
        (Narrow(window=("9", "10")), "local times"),
        (Ask("weather"), "not a topic"),
        (Ask("faq", 99), "no entry 99"),
        (Courtesy("noted"), "not a courtesy"),
    ],
)
async def test_a_yes_or_a_mistake_is_an_error_and_changes_nothing(bot, sqlite_url, wrong, problem):
    await tell(bot, "a", *UP_TO_THE_SUMMARY)
    with pytest.raises(BookingError, match=problem):
        await act(bot, Give("time", "10:00"), wrong)
    with pytest.raises(BookingError, match=problem):
        await bot.handle("a", "", acts=[wrong])
    assert await stored_slots(sqlite_url) == DRAFT and await bot.desk.changes() == []


@pytest.mark.parametrize("acts", [[Start("book")], [Ask("repeat")], [Give("name", "Robin Hale")]])
async def test_a_text_that_comes_with_acts_confirms_nothing(bot, acts):
    yes = (await tell(bot, "a", *UP_TO_THE_SUMMARY)).reply.options[0].value
    for text in yes, "yes":
        assert "Shall I book it?" in (await bot.handle("a", text, acts=acts)).reply.text
    assert await bot.desk.changes() == []


async def test_the_text_adds_its_values_and_a_given_one_outranks_it(bot, sqlite_url):
    await bot.handle("a", "Wednesday at 4pm", acts=[Start("book"), Give("date", "2026-12-29")])
    assert await stored_slots(sqlite_url) == {"date": "2026-12-29", "time": "16:00"}


async def test_late_acts_only_fill_what_is_empty(bot, sqlite_url):
    await bot.handle("a", "book Tuesday", sent_at=bot.clock())
    earlier = bot.clock() - timedelta(minutes=1)
    assert (await act(bot, Drop(), sent_at=earlier)).reply is None
    await act(bot, Give("date", "2026-12-30"), Give("time", "16:00"), sent_at=earlier)
    assert await stored_slots(sqlite_url) == {"date": "2026-12-29", "time": "16:00"}


async def test_only_an_eager_fallback_gets_a_message_that_the_rules_took_in_part(sqlite_url):
    seen = []

    async def usual(ctx):
        seen.append(("usual", ctx.text))

    @eager
    async def keen(ctx):
        seen.append((ctx.is_partly_understood, ctx.text))

    async with bot_on(sqlite_url, fallbacks=[usual, keen]) as bot:
        await tell(bot, "a", "zorp", "book Tuesday, around zorptime", "4pm", "Zorp Wibble", "yes")
    assert seen == [(False, "zorp"), ("usual", "zorp"), (True, "book Tuesday, around zorptime")]


def test_a_reader_needs_no_bot():
    shops = [business("barber"), business("consultorio")]
    reader = Reader(shops, [Flow("order", [], triggers=["cancel my order"])])
    now = START.replace(tzinfo=shops[0].zone)
    gist = reader.read("Fleet Lane Barber, Tuesday at 4pm", now=now)
    assert (gist.claims, gist.dates, gist.times) == (
        {"barber": "name"},
        [date(2026, 12, 29)],
        (time(16),),
    )
    assert reader.read("quiero cancelar mi cita", now=now).flow == "cancel"
    assert reader.read("cancel my order", now=now).flow is None
    with pytest.raises(BookingError, match="aware"):
        reader.read("hi", now=START)


@pytest.mark.parametrize("text", ["", " ", "?!", "📷"])
def test_a_message_without_words_is_about_nothing(text):
    gist = Reader([business()]).read(text, now=START.replace(tzinfo=UTC))
    assert (gist.claims, gist.wish, gist.flow) == ({}, None, None)
