"""Which business gets a message."""

from datetime import datetime, timedelta

import pytest

from tests.support import BUSINESSES, tell
from tests.switchboard.conftest import NOW, add_business, drafts

TUESDAY = {"date": "2026-12-29"}
AT_TWO = TUESDAY | {"time": "14:00"}


@pytest.mark.parametrize(
    ("text", "business"),
    [
        ("book at fleet lane barber", "barber"),
        ("I need a MECHANIC", "garage"),
        ("is the barber's open?", "barber"),
        ("can I see Ana Vega?", "dentist"),
        ("an appointment with Will", "dentist"),
        ("Dr Soto please", "dentist"),
        ("a haircut please", "barber"),
        ("a haircut before my filling, book the dentist first", "dentist"),
        ("not the barber, the garage", "garage"),
        ("my name is Ana Vega and I need a haircut", "barber"),
        ("I will need a haircut", "barber"),
    ],
)
async def test_one_clear_winner_gets_the_message(board, text, business):
    await board.handle("a", text)
    assert list(await drafts(board)) == [business]


@pytest.mark.parametrize("answer", ["1", "the first one", "barber", "Fleet Lane", "tap", "haircut"])
async def test_the_first_message_waits_for_the_answer(board, answer):
    question = (await board.handle("a", "book Tuesday at 2pm")).reply
    assert [o.label for o in question.options] == [
        "Fleet Lane Barber",
        "Alba Dental",
        "Hill Garage",
    ]
    assert await drafts(board) == {}
    assert board.desk.step_of(await board.desk.conversation("a")) == "business"
    await board.handle("a", question.options[0].value if answer == "tap" else answer)
    assert await drafts(board) == {"barber": AT_TWO}
    assert (await board.desk.conversation("a")).slots_filled == {"business": "barber"}


async def test_everything_said_before_the_answer_is_passed_on(board):
    await tell(board, "a", "hi", "book Tuesday", "thanks", "9", "the barber, at 2pm")
    assert await drafts(board) == {"barber": AT_TWO}


async def test_tomorrow_is_counted_from_the_message_that_waited(board):
    await board.handle("a", "book tomorrow at 2pm")
    board.clock = lambda: NOW + timedelta(hours=15)
    await board.handle("a", "barber")
    assert await drafts(board) == {"barber": AT_TWO}


async def test_a_tie_asks_among_the_tied(board):
    question = (await board.handle("a", "the dentist or the garage")).reply
    assert [option.label for option in question.options] == ["Alba Dental", "Hill Garage"]
    assert "All right" in (await board.handle("a", "never mind")).reply.text
    assert await drafts(board) == {}


async def test_a_switch_sets_the_draft_aside_and_leaks_nothing(board):
    await tell(
        board, "a", "book the barber", "Tuesday", "2pm", "actually, book the garage Thursday"
    )
    assert await drafts(board) == {"barber": AT_TWO, "garage": {"date": "2026-12-31"}}
    assert len(await board.bots["garage"].desk.transcript("a")) == 1
    back = await board.handle("a", "back to the barber")
    assert "now with Fleet Lane Barber" in back.reply.text and "What name" in back.reply.text
    done = await tell(board, "a", "Robin Hale", "yes")
    assert (done.appointment.business, done.appointment.name) == ("barber", "Robin Hale")
    assert done.clear_state
    assert len(await board.desk.transcript("a")) == 7


@pytest.mark.parametrize("name", ["Ana Vega", "Will Soto", "Jo Mechanic"])
async def test_a_name_is_an_answer_though_it_is_known_next_door(board, name):
    await tell(board, "a", "book the barber Tuesday at 2pm", name)
    assert await drafts(board) == {"barber": AT_TWO | {"name": name}}


async def test_a_button_reaches_the_business_that_made_it(board):
    old = await tell(board, "a", "book the barber Tuesday at 2pm", "Robin Hale")
    await tell(board, "a", "book the garage Tuesday at 2pm", "Robin Hale", "AB12")
    done = await board.handle("a", old.reply.options[0].value)
    assert done.appointment.business == "barber"
    assert await board.bots["garage"].desk.appointments_of("a") == []


@pytest.mark.parametrize("answers", [("yes", "barber"), ("yes, the barber on the corner please",)])
async def test_a_yes_to_the_switchboards_question_confirms_nothing(board, answers):
    await tell(board, "a", "book the barber Tuesday at 2pm", "Robin Hale")
    result = await tell(board, "a", "the dentist or the garage", *answers)
    assert result.appointment is None and "Shall I book it?" in result.reply.text


async def test_a_long_option_still_fits_a_button(switchboard, folder):
    long = "Root canal treatment with a temporary crown and x-ray"[:50]
    with (folder / "dentist/business.toml").open("a") as file:
        file.write(f'[[services]]\nname = "{long}"\n')
    async with switchboard() as board:
        options = (await board.handle("a", "book the dentist")).reply.options
        assert max(len(option.value.encode()) for option in options) <= 64
        await tell(board, "a", "barber", options[2].value)
        assert (await drafts(board))["dentist"] == {"service": long}


async def test_a_name_is_not_read_as_a_time_nor_as_a_shorter_name(switchboard, folder):
    text = (BUSINESSES / "barber.toml").read_text().replace('"barber"', '"five"')
    add_business(folder, "five", text.replace("Fleet Lane Barber", "Barber at 5"))
    async with switchboard() as board:
        await board.handle("a", "book Barber at 5 on Tuesday")
        assert await drafts(board) == {"five": TUESDAY}


async def test_a_late_message_goes_where_the_customer_was_when_they_sent_it(board):
    await board.handle("a", "book the barber", sent_at=NOW - timedelta(minutes=3))
    await board.handle("a", "book the garage", sent_at=NOW - timedelta(minutes=1))
    await board.handle("a", "Tuesday", sent_at=NOW - timedelta(minutes=2))
    await board.handle("a", "Wednesday", sent_at=NOW)
    assert await drafts(board) == {"barber": TUESDAY, "garage": {"date": "2026-12-30"}}


async def test_after_a_day_the_customer_is_asked_again(board):
    await board.handle("a", "book the barber")
    board.clock = lambda: NOW + timedelta(hours=25)
    assert (await board.handle("a", "book")).reply.text.startswith("Which business")


async def test_what_is_said_to_a_person_stays_with_them(board):
    assert (await tell(board, "a", "barber", "talk to a person")).handed_off
    await board.bots["barber"].desk.take_over("a")
    assert (await board.handle("a", "my dentist says I need a filling")).reply is None
    assert list(await drafts(board)) == ["barber"]
    assert "Alba Dental" in (await board.handle("a", "the dentist")).reply.text
    assert await board.bots["barber"].desk.release("a")


async def test_a_message_that_is_too_long_is_refused_by_the_business(board):
    result = await board.handle("a", "barber " + "x" * 5000)
    assert "too long" in result.reply.text and not result.understood


async def test_who_is_free_is_answered_from_each_calendar(board):
    await board.bots["barber"].desk.book(datetime(2026, 12, 29, 14), "Sam")
    reply = (await board.handle("a", "who is free on Tuesday at 2?")).reply
    assert reply.text.splitlines()[:4] == [
        "Free on Tuesday 29 December:",
        "1. Alba Dental: 2:00 pm",
        "2. Hill Garage: 2:00 pm",
        "3. Fleet Lane Barber: not then, but 1:15 pm, 1:30 pm, 2:30 pm",
    ]
    assert await drafts(board) == {}
    await tell(board, "a", "2", reply.options[2].value)
    assert await drafts(board) == {"garage": AT_TWO, "barber": TUESDAY}


async def test_a_question_for_all_keeps_to_the_service_and_the_hours(board):
    assert "nobody is free" in (await board.handle("a", "anyone free on Sunday?")).reply.text
    reply = (await board.handle("a", "who is free for a filling on Tuesday at 2?")).reply
    assert [option.label for option in reply.options] == ["Alba Dental"]
    await board.handle("a", "1")
    assert await drafts(board) == {"dentist": AT_TWO | {"service": "Filling"}}


async def test_in_spanish(switchboard, folder):
    (folder / "switchboard.toml").write_text('locale = "es-MX"')
    add_business(folder, "roble", (BUSINESSES / "consultorio.toml").read_text("utf-8"))
    async with switchboard() as board:
        assert "¿Para qué negocio" in (await board.handle("a", "hola")).reply.text
        free = await board.handle("a", "¿quién tiene lugar el martes a las 6 de la tarde?")
        assert "1. Consultorio Roble: 18:00" in free.reply.text
        await board.handle("a", "el primero")
        assert await drafts(board) == {"consultorio": TUESDAY | {"time": "18:00"}}


@pytest.mark.parametrize(
    "text",
    [
        "I have the dentist on Wednesday, can we do Thursday",
        "I have a dentist appointment on Wednesday, can we do Thursday?",
        "dentist on Wednesday, can we do Thursday",
        "I'm getting a filling on Wednesday, can we do Thursday",
        "not Wednesday, I'm seeing the dentist. Thursday?",
        "Thursday, after the dentist",
        "Thursday, after the dentist's",
        "Thursday, my car is at the garage",
        "Thursday. I'm a mechanic",
    ],
)
@pytest.mark.parametrize("has_one_there", [False, True])
async def test_a_business_that_is_only_mentioned_does_not_get_the_draft(board, text, has_one_there):
    if has_one_there:
        at = datetime(2026, 12, 30, 10)
        await board.bots["dentist"].desk.book(at, "Robin", customer_id="a", service="Filling")
    await tell(board, "a", "book the barber", text)
    assert await drafts(board) == {"barber": {"date": "2026-12-31"}}


@pytest.mark.parametrize(
    "text",
    [
        "wrong place",
        "Sorry, I think I have the wrong shop",
        "start over",
        "not the barber",
        "me equivoqué de negocio",
        "empezar de nuevo",
        "go back to the list",
        "main menu",
        "what other businesses are there?",
        "perdón, me he equivocado de sitio",
        "volver al menú",
        "¿qué otros negocios hay?",
    ],
)
@pytest.mark.parametrize("before", ["barber", "book the barber Tuesday", "book the barber at 2pm"])
async def test_starting_over_brings_the_list_back(board, before, text):
    question = (await tell(board, "a", before, text)).reply
    assert "Which business" in question.text and len(question.options) == 3
    assert await drafts(board) == {"barber": {}}
    assert "Alba Dental" in (await board.handle("a", "2")).reply.text


@pytest.mark.parametrize("text", ["is there another place to park?", "the time is wrong"])
async def test_other_talk_of_places_and_mistakes_keeps_the_draft(board, text):
    await tell(board, "a", "book the barber Tuesday", text)
    assert await drafts(board) == {"barber": TUESDAY}


@pytest.mark.parametrize(
    "text", ["never mind", "none", "no thanks", "nope", "ninguno", "no gracias", "bye", "adiós"]
)
async def test_the_question_can_be_declined(board, text):
    assert (await tell(board, "a", "book", text)).reply.text == "All right. Write any time."


async def test_the_switchboards_own_answer_does_not_leave_a_summary_unseen(board):
    await tell(board, "a", "book the barber Tuesday at 2pm", "Robin Hale")
    text = (await board.handle("a", "is anywhere free on Sunday?")).reply.text
    assert text.startswith("Sorry, nobody is free") and text.endswith("Shall I book it?")


async def test_an_answer_to_a_files_own_question_stays(switchboard, folder):
    with (folder / "barber/business.toml").open("a") as file:
        file.write('[[questions]]\nslot = "job"\nask = "What do you do?"\n')
    async with switchboard() as board:
        await tell(board, "a", "book the barber Tuesday at 2pm", "Robin Hale", "mechanic")
        assert await drafts(board) == {"barber": AT_TWO | {"name": "Robin Hale", "job": "mechanic"}}


@pytest.mark.parametrize(
    ("text", "heard_by"),
    [
        ("filling on Thursday at 10am", ["barber", "dentist"]),
        ("book a check-up instead", ["barber", "dentist"]),
        ("Joe Filling", ["barber"]),
        ("Robin Hale, I'm coming after my filling", ["barber"]),
    ],
)
async def test_a_request_for_another_business_is_not_taken_for_a_name(board, text, heard_by):
    await tell(board, "a", "a haircut on Tuesday at 2pm", text)
    assert list(await drafts(board)) == heard_by
