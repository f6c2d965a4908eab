"""The list of what is still to do, taught answers, and bars."""

from datetime import datetime, timedelta

import pytest

from booking import BookingError
from tests.support import START, bot_on, business, tell


@pytest.fixture
async def bot(url):
    async with bot_on(url) as bot:
        yield bot


async def test_a_task_counts_once_and_belongs_to_one_business(url, bot):
    for text in "first", "second":
        await bot.desk.add_task("answer", customer_id="a", text=text, key="answer:a")
    [task] = await bot.desk.tasks()
    assert (task.customer_id, task.text) == ("a", "first")
    async with bot_on(url, "clinic") as other:
        await other.desk.tick_off(task.id)
        assert await other.desk.tasks() == []
    assert await bot.desk.tasks() == [task]
    await bot.desk.tick_off(task.id)
    assert await bot.desk.tasks() == []
    with pytest.raises(BookingError, match="not the id of a task"):
        await bot.desk.tick_off("task-" + "9" * 30)


async def test_a_customer_who_waits_is_listed_until_answered_or_ticked_off(url, bot):
    for customer in "ab":
        await tell(bot, customer, "I want to talk to a person")
    await bot.desk.send("a", "How can I help?")
    [task] = await bot.desk.tasks()
    assert (task.kind, task.customer_id) == ("person", "b")
    await bot.desk.tick_off(task.id)
    async with bot_on(url, now=START + timedelta(hours=1)) as later:
        assert [each.customer_id for each in await later.desk.tasks()] == ["a"]  # still unsent


async def test_an_answer_to_the_desk_is_listed(bot):
    made = await bot.desk.book(datetime(2026, 12, 29, 10), "Ben", customer_id="b", notify=False)
    await bot.desk.move(made.id, datetime(2026, 12, 29, 15))
    await bot.desk.send("a", "Could you come at 11?")
    for message in await bot.desk.claim_outgoing():
        await bot.desk.acknowledge(message.token)
    await tell(bot, "a", "yes")
    await tell(bot, "b", "no")
    listed = [(each.kind, each.customer_id, each.text) for each in await bot.desk.tasks()]
    assert listed == [("answer", "a", "yes"), ("answer", "b", "no")]


async def test_a_second_answer_is_listed_beside_the_first(bot):
    for question, answer in ("Could you come at 11?", "no"), ("Or at 12?", "yes"):
        await bot.desk.send("a", question)
        for message in await bot.desk.claim_outgoing():
            await bot.desk.acknowledge(message.token)
        await tell(bot, "a", answer)
    assert [each.text for each in await bot.desk.tasks()] == ["no", "yes"]


async def test_whoever_waits_for_a_person_comes_before_older_tasks(url, bot):
    await bot.desk.send("a", "Hello")
    await bot.desk.add_task("ring")
    async with bot_on(url, now=START + timedelta(hours=1)) as later:
        await tell(later, "b", "I want to talk to a person")
        assert [each.kind for each in await later.desk.tasks()] == ["person", "ring", "stuck"]


async def test_a_message_is_listed_from_its_first_failure_or_once_it_is_overdue(url, bot):
    desk = bot.desk
    await desk.send("sms:a", "We have your scarf.")
    await desk.send("nobody-sends:b", "Hello")
    assert await desk.tasks() == []
    before, [message] = await desk.fingerprint(), await desk.claim_outgoing(prefix="sms:")
    await desk.fail(message.token, "The line is busy.", retry_after=timedelta(minutes=1))
    [task] = await desk.tasks()
    assert (task.kind, task.reason) == ("stuck", "The line is busy.")
    assert await desk.fingerprint() != before
    await desk.tick_off(task.id)
    async with bot_on(url, now=START + timedelta(minutes=10)) as later:
        assert [each.text for each in await later.desk.tasks()] == ["Hello"]


async def test_what_is_failing_is_listed_until_any_worker_sees_it_work(url, bot):
    for _ in range(2):
        await bot.desk.report_failing("whatsapp", "The token has expired.")
    [task] = await bot.desk.tasks()
    assert (task.kind, task.text, task.reason) == ("failing", "whatsapp", "The token has expired.")
    async with bot_on(url) as other:
        await other.desk.report_working("whatsapp")
    assert await bot.desk.tasks() == []


@pytest.mark.parametrize(
    ("locale", "question", "alike", "unlike"),
    [
        ("en", "Do you have parking?", ["is there any parking near you", "Park?"], ["do you have"]),
        ("en", "Can I bring my dog", ["am I allowed to bring dogs?"], ["can I bring my son"]),
        ("es", "¿Aceptan tarjeta?", ["hola, acepta tarjetas?"], ["¿aceptan perros?"]),
    ],
)
async def test_a_taught_answer_fits_other_wordings_on_every_worker(
    url, locale, question, alike, unlike
):
    async with bot_on(url, business(locale=locale)) as bot, bot_on(url, bot.business) as worker:
        await bot.desk.teach(question, "Yes {name}.")
        for text in alike + unlike:
            assert await worker.desk.taught_answer(text) == (
                "Yes {name}." if text in alike else None
            )


async def test_an_answer_is_taught_edited_and_removed(bot):
    desk = bot.desk
    await tell(bot, "a", "qwfp zxcv")
    await tell(bot, "b", "Qwfp zxcv?")
    assert [each.times for each in await desk.still_not_understood()] == [2]
    taught = await desk.teach(["qwfp", "arst"], "First")
    assert await desk.still_not_understood() == []
    await desk.teach("qwfp", "Second", answer_id=taught.id)
    assert [await desk.taught_answer(text) for text in ("qwfp", "arst")] == ["Second", None]
    await desk.unteach(taught.id)
    assert await desk.taught() == []
    for questions, answer in ("can you please?", "Yes"), ("", "Yes"), ("qwfp", " "):
        with pytest.raises(BookingError):
            await desk.teach(questions, answer)


async def test_a_bar_cancels_all_that_they_booked(bot):
    desk = bot.desk
    for hour, customer in (10, "a"), (11, "a"), (12, "b"):
        await desk.book(datetime(2026, 12, 29, hour), "Robin", customer_id=customer, notify=False)
    await tell(bot, "a", "I want to talk to a person")
    await desk.bar("a", cancel=True, notify=False)
    await desk.bar("stranger")
    assert sorted(await desk.barred()) == ["a", "stranger"] and await desk.is_barred("a")
    assert [len(await desk.appointments_of(each)) for each in "ab"] == [0, 1]
    assert await desk.tasks() == await desk.outbox() == []
    await desk.unbar("a")
    assert await desk.barred() == ["stranger"]


async def test_a_request_to_be_erased_is_one_task(bot):
    await bot.handle("a", "delete my data")
    assert [each.kind for each in await bot.desk.tasks()] == ["erase"]


async def test_whoever_is_barred_is_not_invited_to_book_again(bot):
    await bot.desk.book(datetime(2026, 12, 29, 10), "Robin", customer_id="a", notify=False)
    await bot.desk.bar("a", cancel=True)
    [notice] = await bot.desk.outbox()
    assert "cancelled" in notice.reply.text and not notice.reply.options
