"""Rephrased and generated messages, and the documents that they draw on."""

from datetime import datetime

import pytest

from booking import BookingError
from booking.contrib.llm import Documents
from tests.support import ROOT, tell

DOCUMENTS = ROOT / "tests/llm/documents"


async def sent_for(bot, endpoint, text, wordings):
    """For each of the model's wordings, whether a new customer who sends `text` gets it."""
    outcomes = {}
    for number, wording in enumerate(wordings):
        endpoint.answers.append(wording)
        reply = (await tell(bot, str(number), "start", text)).reply
        outcomes[wording] = reply.text == wording
    return outcomes


async def test_a_rephrasing_is_sent_only_with_its_dates_and_times_intact(assisted, endpoint):
    bot = await assisted(messages={"ask_name": "rephrased"})
    expected = {
        "Lovely! Who is coming on Tuesday 29 December at 4:00 pm?": True,
        "Who is coming on Tuesday 29 December at 4:00 am?": False,
        "Who is coming on Tuesday 29 December at 4:30 pm?": False,
        "Who is coming on thursday 29 December at 4:00 pm?": False,
        "Who is coming tomorrow, Tuesday 29 December at 4:00 pm?": False,
        "Who is coming at 4:00 pm?": False,
        "Who is seeing Marco on Tuesday 29 December at 4:00 pm?": False,
        "You're booked for Tuesday 29 December at 4:00 pm. Your name?": False,
        "See you on Tuesday 29 December at 4:00 pm.": False,
        "": False,
    }
    assert await sent_for(bot, endpoint, "book Tuesday at 4pm", expected) == expected
    static = (await bot.desk.transcript("1"))[-1].reply.text
    assert static == "What name should I put for Tuesday 29 December at 4:00 pm?"


async def test_spanish_dates_have_no_capitals_and_still_count(assisted, endpoint):
    bot = await assisted("consultorio", messages={"ASK_NAME": "rephrased"})
    expected = {
        "¿Quién viene el martes 29 de diciembre a las 16:00?": True,
        "¿Quién viene el jueves 29 de diciembre a las 16:00?": False,
        "¿Quién viene el martes 29 de enero a las 16:00?": False,
    }
    assert await sent_for(bot, endpoint, "reservar el martes a las 16:00", expected) == expected


@pytest.mark.parametrize(("name", "is_sent"), [("robin hale", True), ("rob hale", False)])
async def test_a_name_must_survive_however_it_is_typed(assisted, endpoint, name, is_sent):
    bot = await assisted(messages={"APPOINTMENTS": "rephrased"})
    await bot.desk.book(datetime(2026, 12, 29, 16), "robin hale", customer_id="0")
    wording = f"Here you go:\n1. Tuesday 29 December at 4:00 pm ({name})"
    assert await sent_for(bot, endpoint, "list my bookings", [wording]) == {wording: is_sent}


async def test_the_rest_of_the_reply_and_its_options_stay(assisted, endpoint):
    bot = await assisted(messages={"WELCOME": "rephrased", "ASK_DATE": "static"})
    endpoint.answers += ["Message: Good to see you at Fleet Lane Barber!", "Welcome to the shop!"]
    reworded = (await bot.handle("a", "book", message_id="m")).reply
    static = (await bot.handle("b", "book")).reply
    assert reworded.text == static.text.replace("Welcome to", "Good to see you at") != static.text
    assert reworded.options == static.options
    assert (await bot.handle("a", "book", message_id="m")).reply == reworded


async def test_a_generated_message_keeps_to_what_the_providers_returned(assisted, endpoint):
    bot = await assisted(providers=[Documents(DOCUMENTS)], messages={"OFF_TOPIC": "generated"})
    for customer, (question, wording, is_sent) in enumerate(
        [
            ("do you sell gift vouchers?", "We do, from £20.", True),
            ("do you sell gift vouchers?", "We do, from £10.", False),
            ("do you sell bicycles and trampolines?", "We do.", False),
        ]
    ):
        endpoint.answers.clear()
        endpoint.plans()
        endpoint.answers.append(wording)
        text = (await bot.handle(str(customer), question)).reply.text
        assert (wording in text, "can't answer" in text) == (is_sent, not is_sent)
    assert "start at £20" in endpoint.requests[1]["messages"][1]["content"]


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"instruction": "x"}, "unknown field"),
        ({"messages": {"ASK_DAT": "rephrased"}}, "Did you mean 'ASK_DATE'"),
        ({"messages": {"ASK_DATE": "funny"}}, "Invalid enum value"),
        ({"messages": {"BOOK_CONFIRM": "rephrased"}}, "stays static"),
        ({"messages": {"HOURS": "generated"}}, "needs Assistant"),
    ],
)
async def test_wrong_settings_are_refused_at_the_start(assisted, settings, problem):
    with pytest.raises(BookingError, match=f"settings.llm: .*{problem}"):
        await assisted(**settings)


@pytest.mark.parametrize(
    ("question", "start"),
    [
        ("Is my DOG welcome?", "Dogs: "),
        ("can I pay by card", "Paying: We take"),
        ('voucher" OR * NEAR(', "Paying: Gift"),
        ("what is the capital of France?", None),
        ("my uncle lost his dog in Lisbon during a storm", None),
        ("", None),
    ],
)
async def test_documents_answer_with_the_best_paragraph(question, start):
    answer = await Documents(DOCUMENTS, limit=1)(question)
    assert answer.startswith(start) if start else answer is None


def test_a_folder_without_readable_documents_is_refused(tmp_path):
    with pytest.raises(BookingError, match="Check the path"):
        Documents(tmp_path / "missing")
    (tmp_path / "old.txt").write_bytes(b"caf\xe9")
    with pytest.raises(BookingError, match=r"old\.txt: cannot be read as UTF-8"):
        Documents(tmp_path)
