"""What customers can say and do on a host's diary."""

import random
import uuid
from datetime import time, timedelta

import pytest

from booking import BOOK, Bot, Step, Taken, handle_book
from booking.testing import Chat
from booking.validators import choice
from tests import support
from tests.diary.support import LONDON, BookOnly, Full, at, bot_on, chat_on
from tests.support import START, business, sql, tell

TUESDAY_AT_4 = {"date": "2026-12-29", "time": "16:00"}


async def test_two_methods_book(url):
    async with bot_on(url, diary := BookOnly()) as bot:
        for number, text in enumerate(["Tuesday at 4", "Robin Hale", "yes", "yes"]):
            async with bot.turn("a", text, message_id=str(min(number, 2))) as ctx:
                result = await handle_book(ctx)
    made = result.appointment
    assert result.duplicate
    assert (made.id, made.starts_at, made.name) == ("v1", at("2026-12-29 16:00"), "Robin Hale")
    assert diary.starts == [made.starts_at]
    assert await sql(url, "SELECT * FROM appointments") == []


@pytest.mark.parametrize("kind_of_id", [str, int, uuid.UUID])
async def test_three_more_list_move_and_cancel(url, kind_of_id):
    first, second = (uuid.UUID(int=n) if kind_of_id is uuid.UUID else kind_of_id(n) for n in (1, 2))
    diary = Full()
    diary.visits = {
        first: ("a", at("2026-12-29 16:00"), "Robin"),
        second: ("a", at("2027-01-05 10:00"), "Robin"),
        "other": ("b", at("2026-12-30 10:00"), "Max"),
    }
    talk = chat_on(url, diary)
    await talk.say("my appointments", says=["29 December", "5 January"], never_says="30 December")
    await talk.play(["move my Tuesday 29th appointment to Thursday at 10", "yes"])
    await talk.say("cancel my appointment", says="Which appointment?")
    await talk.say(tap=4, option=2, says="Shall I cancel Tuesday 5 January")
    assert (await talk.say("yes")).appointment.status == "cancelled"
    assert diary.of("a") == {first: at("2026-12-31 10:00")}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["at 4", "Tuesday"], {"slots": TUESDAY_AT_4}),
        (["Tuesday at 2"], {"says": "nothing free at 2:00 pm", "offers": ["10:00", "16:00"]}),
        (["Sunday"], {"says": "nothing free on Sunday", "offers": "2027-01-04"}),
        (["next week, not Tuesday"], {"offers": "2027-01-04", "never_offers": "2027-01-05"}),
        (["book", "the earliest"], {"slots": {"date": "2026-12-28"}, "never_offers": "10:00"}),
        (["book in June"], {"offers": "2027-06-01"}),
        (["Tuesday 11am New York time"], {"says": "4:00 pm, which is 11:00 am your time"}),
        (["cancel my appointment"], {"says": "can't do that here", "offers": ":ask:person"}),
        (["Tuesday at 4 for Leo and Mia"], {"says": "one visit at a time"}),
        (["put me on the waiting list"], {"says": "don't keep a waiting list"}),
        (["please send me reminders"], {"says": "don't send reminders"}),
        (["when are you open?"], {"says": "can't answer", "never_says": "12:00"}),
        (["hello"], {"says": "I can book", "never_says": ["cancel", "Welcome"]}),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
async def test_what_can_be_said(sqlite_url, texts, expected):
    talk = chat_on(sqlite_url, BookOnly())
    await talk.play([*texts[:-1], {"say": texts[-1], **expected}])


async def test_the_free_times_are_the_hours(sqlite_url):
    class Nights(BookOnly):
        def times(self, ctx, day):
            return [time(4), time(23)] if day.weekday() == 1 else [time(16)]

    talk = chat_on(sqlite_url, Nights())
    await talk.say("Tuesday at 4", slots={"date": "2026-12-29", "time": "04:00"})
    await talk.say("Wednesday at 4", by="b", slots={"date": "2026-12-30", "time": "16:00"})


async def test_a_slot_before_the_date_reaches_free_and_a_change_rechecks_the_time(url):
    class ByDoctor(BookOnly):
        def times(self, ctx, day):
            return {"Dr Vega": [time(16)], "Dr Soto": [time(9)]}[ctx.slots["doctor"]]

    async def doctors(ctx):
        return ["Dr Vega", "Dr Soto"]

    book = BOOK.copy()
    book.order.insert(0, "doctor")
    book.steps["doctor"] = Step(choice(doctors), ask="Which doctor?")
    talk = chat_on(url, ByDoctor(), flows=[book])
    await talk.say("Tuesday at 4", says="Which doctor?")
    await talk.say("Vega", slots={"doctor": "Dr Vega"} | TUESDAY_AT_4)
    await talk.say("Robin Hale")
    kept = {"date": "2026-12-29", "name": "Robin Hale"}
    await talk.say("actually Dr Soto", slots={"doctor": "Dr Soto"} | kept, offers="09:00")
    await talk.say("with Vega instead", slots={"doctor": "Dr Vega"} | kept, offers="16:00")
    await talk.say("book", by="b")
    await talk.say("Dr Vega, on Tuesday at 4", by="b", slots={"doctor": "Dr Vega"} | TUESDAY_AT_4)


@pytest.mark.parametrize(
    ("messages", "slots"),
    [
        (["book Sam Tuesday at 4", "actually Priya"], {"mechanic": "Priya"}),
        (["book Sam Tuesday at 4", "no, Priya"], {"mechanic": "Priya"}),
        (["book Sam Tuesday at 4", "Priya"], {"mechanic": "Sam", "name": "Priya"}),
        (["book Sam Tuesday at 4", "no, I'm Priya"], {"mechanic": "Sam", "name": "Priya"}),
        (["hi I'm Sam, can I book Tuesday at 4", "Priya"], {"mechanic": "Priya", "name": "Sam"}),
        (["book", "Tuesday at 4", "Priya"], {"mechanic": "Priya"}),
    ],
)
async def test_a_hosts_choice_is_told_apart_from_a_name_and_a_day(sqlite_url, messages, slots):
    book = BOOK.copy()
    book.order.insert(0, "mechanic")
    book.steps["mechanic"] = Step(choice("Sam", "Priya"), ask="Which mechanic?")
    *earlier, last = messages
    talk = chat_on(sqlite_url, BookOnly(), flows=[book])
    await talk.play([*earlier, {"say": last, "slots": slots | TUESDAY_AT_4}])


async def test_a_hosts_choice_is_taken_only_where_it_is_meant(sqlite_url):
    book, diary = BOOK.copy(), Full()
    book.order.insert(0, "vet")
    book.steps["vet"] = Step(choice("Dr. May", "Dr. Patel"), ask="Which vet?")
    talk = chat_on(sqlite_url, diary, flows=[book])
    await talk.say("May I book a visit for Friday?", says="Which vet?")
    await talk.say("I'd like to book, my name is Priya Patel", by="b", says="Which vet?")
    diary.add("c", at("2026-12-29 16:00"), "Joe Kim")
    await talk.say("move it to Thursday 10am with Dr Patel", by="c", says="only the day and the")


async def test_a_business_gives_the_words_and_the_diary_what_is_free(sqlite_url):
    diary = Full()
    talk = Chat(business("hair"), now=START, url=sqlite_url, calendar=diary)
    await talk.say("a cut today at 4", says=["Willow Hair", "What name"])  # closed, by the file
    made = (await talk.play(["Robin Hale", "yes"])).appointment
    assert (made.service, diary.starts) == ("Cut", [at("2026-12-28 16:00")])


async def test_the_loser_of_a_race_keeps_their_other_answers(url):
    class Contested(BookOnly):
        async def book(self, ctx, start):
            raise Taken

    talk = chat_on(url, Contested())
    await talk.play(["Tuesday at 4", "Robin Hale"])
    kept = {"date": "2026-12-29", "name": "Robin Hale"}
    await talk.say("yes", slots=kept, offers="10:00", never_offers="16:00")


async def test_a_turn_asks_for_three_ranges_at_most(sqlite_url):
    class NextAutumn(BookOnly):
        def times(self, ctx, day):
            return [time(10)] if day.month == 10 else []

    async with bot_on(sqlite_url, diary := NextAutumn()) as bot:
        for text in "book", "Tuesday or 3 March at 4", "in June", "4 October at 10", "Al Ng", "yes":
            diary.ranges.clear()
            await bot.handle("a", text)
            assert 1 <= len(diary.ranges) <= 3, text
    assert diary.starts == [at("2027-10-04 10:00")]


@pytest.mark.parametrize("seed", range(12))
async def test_an_equal_diary_gets_the_same_bookings_as_our_calendar(sqlite_url, seed):
    class Hourly(Full):
        def times(self, ctx, day):
            return [time(hour) for hour in range(9, 17)] if day.weekday() < 5 else []

    hours = {"hours": {"mon-fri": "9-17"}, "duration_minutes": 60, "step_minutes": 60}
    shop = business("barber", **hours, notice_minutes=0, closed=[], max_bookings=99)
    choose, diary, now = random.Random(seed).choice, Hourly(), START.replace(tzinfo=LONDON)
    now += timedelta(minutes=5)
    days = ["Tuesday", "tomorrow", "Wednesday", "Sunday", "5 January", "the earliest"]
    times = ["at 10", "at 4", "11am", "at 8pm", "the earliest", "in the afternoon"]
    async with (
        support.bot_on(sqlite_url, shop, clock=lambda: now) as ours,
        Bot(ours, calendar=diary, id="host", timezone="Europe/London", clock=lambda: now) as host,
    ):
        for _ in range(12):
            customer, (day, at_) = choose("abc"), (choose(days), choose(times))
            texts = choose(
                [
                    [f"book {day} {at_}", "the first one", "Robin Hale", "yes"],
                    ["I'd like a new appointment", day, at_, "Robin Hale", "yes"],
                    [f"book another for {day} {at_}", "Robin Hale", "yes"],
                    ["move my appointment", f"to 6 January {at_}", "the first one", "yes"],
                    ["cancel my appointment", "the first one", "yes"],
                ]
            )
            for bot in ours, host:
                await tell(bot, customer, *texts, "never mind")
            agenda = await ours.desk.agenda(now.date(), now.date() + timedelta(60))
            theirs = {(whose, start) for whose, start, _ in diary.visits.values()}
            assert {(each.customer_id, each.starts_at) for each in agenda} == theirs, texts
    assert diary.made


async def test_a_promise_to_come_names_the_appointment(url):
    diary = Full()
    diary.visits = {"v1": ("a", at("2026-12-29 16:00"), "Robin")}
    await chat_on(url, diary).say("just to confirm I'll be there tomorrow", says="29 December")
