"""Appointments are the customer's, at whichever business they are."""

from datetime import datetime, timedelta

import pytest

from tests.support import tell
from tests.switchboard.conftest import NOW, drafts

BOOKED = {
    "barber": datetime(2026, 12, 29, 14),
    "dentist": datetime(2026, 12, 30, 10),
    "garage": datetime(2026, 12, 31, 9),
}


async def book_everywhere(board):
    for name, start in BOOKED.items():
        service = "Filling" if name == "dentist" else None
        await board.bots[name].desk.book(
            start, "Robin", customer_id="a", service=service, notify=False
        )


@pytest.fixture
async def three(board):
    await book_everywhere(board)
    return board


async def standing(board):
    found = await board.desk.appointments_at(board.bots, "a")
    return [(each.business, f"{each.starts_at:%a %d %H:%M}") for each in found]


@pytest.mark.parametrize("before", [[], ["garage"]])
async def test_all_are_listed_in_order_and_nobody_elses(switchboard, url, before):
    async with switchboard(url) as board:
        await book_everywhere(board)
        await board.bots["barber"].desk.book(datetime(2026, 12, 30, 9), "Sam", customer_id="b")
        assert (await tell(board, "a", *before, "my bookings")).reply.text.splitlines() == [
            "Your appointments:",
            "1. Fleet Lane Barber: Tuesday 29 December, 2:00 pm (Robin, Haircut)",
            "2. Alba Dental: Wednesday 30 December, 10:00 am (Robin, Filling, Dr Ana Vega)",
            "3. Hill Garage: Thursday 31 December, 9:00 am (Robin)",
        ]


@pytest.mark.parametrize("before", [[], ["barber"]])
@pytest.mark.parametrize(
    "text", ["what appointments do I have?", "when am I booked in?", "¿tengo alguna cita?"]
)
async def test_a_listing_is_whole_however_it_is_asked_for(three, before, text):
    listed = (await tell(three, "a", *before, text)).reply.text
    assert all(bot.business.name in listed for bot in three.bots.values())


async def test_a_listing_returns_to_the_draft_and_tells_its_business_nothing(three):
    text = (await tell(three, "a", "book the barber Saturday", "my bookings")).reply.text
    assert "Alba Dental" in text and "What time on Saturday" in text
    assert "Alba" not in str(await three.bots["barber"].desk.transcript("a"))
    await three.handle("a", "11am")
    assert await drafts(three) == {"barber": {"date": "2027-01-02", "time": "11:00"}}


async def test_with_none_anywhere_no_business_is_asked_for(board):
    assert "no upcoming" in (await board.handle("a", "cancel my appointment")).reply.text


@pytest.mark.parametrize("before", [[], ["barber"]])
@pytest.mark.parametrize(
    "texts",
    [
        ["cancel my appointment on Wednesday"],
        ["I can't make Wednesday"],
        ["cancel my filling"],
        ["cancel the dentist"],
        ["cancel my appointment at the dentist's"],
        ["I'm sick, can't come to the dentist"],
        ["dentist", "sorry, I can't come to the dentist"],
        ["when is my dentist appointment?", "cancel it"],
        ["my bookings", "cancel the second one"],
        ["cancel my appointment", "2"],
        ["cancel my appointment", "the one on Wednesday"],
        ["cancel my appointment", "the dentist"],
        ["cancel my appointment", "9", "yes", "Alba Dental"],
        ["cancel all my appointments", "the second"],
        ["cancel my haircut", "no, the one on Wednesday"],
        ["cancel my haircut", "sorry, I meant the dentist one"],
    ],
)
async def test_any_can_be_cancelled_from_anywhere(three, before, texts):
    summary = await tell(three, "a", *before, *texts)
    assert "Shall I cancel" in summary.reply.text and len(await standing(three)) == 3
    await three.handle("a", "yes")
    assert [business for business, _ in await standing(three)] == ["barber", "garage"]


@pytest.mark.parametrize(
    "texts",
    [
        ["move my Wednesday appointment to next Monday at 11"],
        ["move my appointment to next Monday at 11", "2"],
        ["move my appointment to next Monday at 11", "the dentist"],
        ["I need to reschedule", "Wednesday", "next Monday at 11"],
    ],
)
async def test_any_can_be_moved_from_anywhere(three, texts):
    await tell(three, "a", "barber", *texts, "yes")
    assert (await standing(three))[-1] == ("dentist", "Mon 04 11:00")


async def test_a_position_counts_across_the_businesses(three):
    await three.bots["dentist"].desk.book(
        datetime(2026, 12, 30, 13), "Robin", customer_id="a", service="Filling"
    )
    done = await tell(three, "a", "my bookings", "cancel the second one", "yes")
    assert (done.appointment.business, done.appointment.starts_at.hour) == ("dentist", 10)


async def test_a_button_of_the_question_works_after_a_switch(three):
    question = (await three.handle("a", "cancel my appointment")).reply
    done = await tell(three, "a", "barber", "no", question.options[2].value, "yes")
    assert (done.appointment.business, done.appointment.status) == ("garage", "cancelled")


async def test_a_yes_to_which_appointment_confirms_no_older_summary(three):
    await tell(three, "a", "book the barber Saturday at 2pm", "Robin Hale")
    asked = await tell(three, "a", "cancel my appointment", "yes")
    assert asked.reply.text.startswith("Which appointment?")
    back = await three.handle("a", "never mind")
    assert "stay as they are" in back.reply.text and "Shall I book it?" in back.reply.text
    assert len(await standing(three)) == 3


async def test_cancelling_all_takes_them_in_turn_each_with_its_own_yes(three):
    assert "one at a time" in (await three.handle("a", "cancel all my bookings")).reply.text
    first = await tell(three, "a", "the dentist", "yes")
    assert first.appointment.business == "dentist"
    assert first.reply.text.startswith("Cancelled") and "cancel next?" in first.reply.text
    assert [each.label for each in first.reply.options] == ["Fleet Lane Barber", "Hill Garage"]
    await tell(three, "a", first.reply.options[1].value, "yes")
    assert "Shall I cancel Tuesday" in (await three.handle("a", "yes")).reply.text
    assert await standing(three) == [("barber", "Tue 29 14:00")]
    assert "next" not in (await three.handle("a", "yes")).reply.text
    assert await standing(three) == []


@pytest.mark.parametrize(
    "texts",
    [
        ["cancel my appointment", "1", "yes"],
        ["cancel everything", "1", "yes", "no"],
        ["cancel everything", "1", "no", "cancel my haircut", "yes"],
    ],
)
async def test_the_rest_are_offered_only_while_all_are_meant(three, texts):
    assert "cancel next" not in (await tell(three, "a", *texts)).reply.text
    assert [business for business, _ in await standing(three)] == ["dentist", "garage"]


@pytest.mark.parametrize("text", ["thanks", "ok thanks, bye", "gracias"])
async def test_thanks_for_a_listing_asks_for_no_business(three, text):
    assert (await tell(three, "a", "my bookings", text)).reply.text == "All right. Write any time."


@pytest.mark.parametrize("text", ["cancel", "change the day", "can I come at 5?"])
async def test_a_change_to_the_draft_is_not_about_another_appointment(board, text):
    await board.bots["garage"].desk.book(BOOKED["garage"], "Robin", customer_id="a")
    await tell(board, "a", "book the barber Saturday", text)
    assert list(await drafts(board)) == ["barber"]


@pytest.mark.parametrize("what", ["the dentist", "a dentist appointment"])
async def test_an_appointment_that_is_only_the_reason_is_left_alone(three, what):
    await tell(three, "a", "barber", f"I have {what} on Wednesday, can we do Thursday")
    assert list(await drafts(three)) == ["barber"]


async def test_running_late_is_told_to_the_business_that_waits(three):
    three.clock = lambda: NOW + timedelta(hours=27)
    await tell(three, "a", "garage", "running 10 minutes late")
    [waiting] = await three.bots["barber"].desk.appointments_of("a")
    assert waiting.late_note == "running 10 minutes late"


async def remind(board, business, how):
    """Only this business's reminder, through the switchboard or at its own desk."""
    board.clock = lambda: NOW + timedelta(hours=5)
    sender = board if how == "switchboard" else board.bots[business].desk
    [message] = await sender.claim_outgoing()
    await sender.acknowledge(message.token)


@pytest.mark.parametrize("how", ["switchboard", "desk"])
async def test_a_yes_answers_the_reminder_however_that_was_sent(switchboard, url, how):
    async with switchboard(url) as board:
        await book_everywhere(board)
        await tell(board, "a", "book the garage Saturday at 2pm", "Robin Hale", "AB12")
        await remind(board, "barber", how)
        assert not (await board.handle("a", "yes")).appointment
        [confirmed] = await board.bots["barber"].desk.appointments_of("a")
        assert confirmed.confirmed_at and len(await standing(board)) == 3


@pytest.mark.parametrize("texts", [["cancel it"], ["no", "cancel it"], ["I can't make it"]])
async def test_after_a_reminder_it_is_that_appointment(three, texts):
    await three.handle("a", "garage")
    await remind(three, "barber", "desk")
    assert (await tell(three, "a", *texts, "yes")).appointment.business == "barber"


async def test_a_reminder_does_not_take_the_answer_that_a_draft_waits_for(three):
    await three.handle("a", "book the garage Saturday")
    await remind(three, "barber", "switchboard")
    done = await tell(three, "a", "2pm", "Robin Hale", "AB12", "yes")
    assert (done.appointment.business, done.appointment.starts_at.hour) == ("garage", 14)
