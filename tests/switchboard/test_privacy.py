"""Every message and failure belongs to one business, and no other's desk shows it."""

import random
from datetime import datetime, timedelta

import pytest

from tests.outbox.conftest import Clock, drain
from tests.support import tell

ANSWER = "I take warfarin"
TUESDAY_AT_4 = datetime(2026, 12, 29, 16)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def board(switchboard, url, clock):
    async with switchboard(url, clock=clock) as opened:
        yield opened


async def shown_at(board, business):
    desk = board.bots[business].desk
    listings = desk.transcript("a", 500), desk.outbox(), desk.tasks(), desk.not_understood()
    return str([await each for each in (*listings, desk.appointments_of("a"))])


async def who_has(board, text):
    return [id for id in board.bots if text in await shown_at(board, id)]


async def write(board, business, text="Is this still your number?"):
    await board.bots[business].desk.send("a", text)
    return (await drain(board))[-1]


async def remind(board, clock, business):
    service = "Filling" if business == "dentist" else None
    desk = board.bots[business].desk
    await desk.book(TUESDAY_AT_4, "Robin", customer_id="a", service=service, notify=False)
    clock.now = max(clock.now, clock.now.replace(hour=17))
    return (await drain(board))[-1]


@pytest.mark.parametrize("interruption", ["reminder", "message", "tap"])
@pytest.mark.parametrize("is_handed_off", [True, False])
async def test_an_answer_that_could_be_for_two_waits(board, clock, interruption, is_handed_off):
    if is_handed_off:
        await tell(board, "a", "dentist", "I want to talk to a person")
    asked = await write(board, "dentist", "Do you take any medication?")
    assert asked.reply.text == "Alba Dental: Do you take any medication?"
    if interruption == "message":
        await write(board, "barber")
    elif (reminder := await remind(board, clock, "barber")) and interruption == "tap":
        assert "See you" in (await board.handle("a", reminder.reply.options[0].value)).reply.text
    question = (await tell(board, "a", ANSWER, "my barber said so too")).reply
    assert {each.label for each in question.options} == {"Alba Dental", "Fleet Lane Barber"}
    assert await who_has(board, ANSWER) == []
    await board.handle("a", "the dentist")
    assert await who_has(board, ANSWER) == ["dentist"]


@pytest.mark.parametrize("then", ["book the garage on Tuesday", "never mind", "tap"])
async def test_what_waits_goes_to_nobody_who_was_not_chosen(board, clock, then):
    reminder = await remind(board, clock, "barber")
    await write(board, "dentist")
    await board.handle("a", ANSWER)
    result = await board.handle("a", reminder.reply.options[1].value if then == "tap" else then)
    assert "haven't passed" in result.reply.text and await who_has(board, ANSWER) == []


async def test_a_yes_after_two_reminders_confirms_the_one_that_is_chosen(board, clock):
    await board.bots["garage"].desk.book(TUESDAY_AT_4, "Robin", customer_id="a", notify=False)
    await remind(board, clock, "barber")
    await tell(board, "a", "yes", "the barber")
    own = await board.desk.appointments_at(board.bots, "a")
    assert [each.business for each in own if each.confirmed_at] == ["barber"]


async def test_a_booking_elsewhere_needs_no_question_while_a_person_waits(board):
    await tell(board, "a", "dentist", "I want to talk to a person")
    done = await tell(board, "a", "barber", "book Tuesday", "2pm", "Robin Hale", "yes")
    assert done.appointment.business == "barber"
    assert "who is your message for" in (await board.handle("a", ANSWER)).reply.text


async def test_a_refused_confirmation_is_on_its_own_desk_alone(board):
    await tell(
        board, "a", "garage", "book a filling at the dentist Tuesday at 2pm", "Zebedee Quill"
    )
    await board.handle("a", "yes", deliver=True)
    [receipt] = await board.claim_outgoing()
    assert receipt.business == "dentist" and await board.acknowledge(receipt.token)
    await board.bounce(receipt, "No such number.")
    assert await who_has(board, "Zebedee") == ["dentist"]
    assert [each.kind for each in await board.bots["dentist"].desk.tasks()] == ["failed"]


async def test_a_question_is_overtaken_by_another_businesss(board):
    await board.handle("a", "book the barber", deliver=True)
    last = await board.handle("a", "book the garage", deliver=True)
    assert (await drain(board))[-1].reply == last.reply
    assert "Which day" not in str(await board.bots["barber"].desk.outbox())


@pytest.mark.parametrize("text", ["can I talk to someone?", ":ask:person"])
async def test_a_person_is_reached_before_a_business_is_chosen(board, text):
    async def tasks():
        return {id: [t.kind for t in await b.desk.tasks()] for id, b in board.bots.items()}

    await tell(board, "a", "my tooth hurts", text)
    assert await tasks() == {id: ["person"] for id in board.bots}
    assert await who_has(board, "tooth") == []
    assert (await board.handle("a", "2")).handed_off
    assert await tasks() == {"barber": [], "dentist": ["person"], "garage": []}


async def test_a_hosts_button_reaches_its_business_during_anothers_hand_off(board, clock):
    reminder = await remind(board, clock, "barber")
    await tell(board, "a", "dentist", "I want to talk to a person")
    value = board.button("barber", f"cancel:start:id{reminder.appointment.id}")
    assert (await tell(board, "a", value, "yes")).appointment.status == "cancelled"


async def test_erasing_at_one_business_erases_the_fronts_copy(board):
    await tell(board, "a", "book the garage", "dentist", ANSWER)
    assert await board.forget("a", business="dentist")
    assert await board.desk.transcript("a") == await who_has(board, ANSWER) == []
    assert await board.bots["garage"].desk.conversation("a")


@pytest.mark.parametrize("seed", range(6))
async def test_no_desk_shows_text_that_was_meant_for_another(board, clock, seed):
    """The customer answers any person who has asked them something, whatever has come between."""
    chance, owners, asking, taps = random.Random(seed), {}, set(), []

    def secret(business):
        owners[word := "Zq" + "".join(chance.choices("bcdfghjklm", k=6))] = business
        return word

    for step in range(40):
        clock.advance(seconds=chance.choice([0, 20, 600]))
        business = chance.choice(list(board.bots))
        desk, name = board.bots[business].desk, board.bots[business].business.name
        match chance.choice(["write", "write", "notice", "take over", "tap", "answer", "answer"]):
            case "write":
                await desk.send("a", f"What about {secret(business)}?")
                asking.add(business)
            case "notice" if business not in asking:
                start = TUESDAY_AT_4 + timedelta(days=step)
                service = "Filling" if business == "dentist" else None
                await desk.book(
                    start, secret(business), customer_id="a", service=service, force=True
                )
            case "take over":
                await desk.take_over("a")
            case "tap" if taps and (tap := chance.choice(taps))[0] not in asking:
                await board.handle("a", tap[1], deliver=True)
            case "answer" if business in asking:
                text = f"I take {secret(business)} every morning"
                reply = (await board.handle("a", text, deliver=True)).reply
                if reply and "who is your message for" in reply.text:
                    [value] = [each.value for each in reply.options if each.label == name]
                    await board.handle("a", value, deliver=True)
                assert text in await shown_at(board, business)
                asking.remove(business)
        while messages := await board.claim_outgoing():
            for each in messages:
                if each.kind != "reply":
                    assert board.bots[each.business].business.name in each.reply.text
                    taps += [(each.business, option.value) for option in each.reply.options]
                if each.kind != "message" and chance.random() < 0.3:
                    await board.fail(each.token, "Refused.")
                else:
                    await board.acknowledge(each.token)
    for business in board.bots:
        shown = await shown_at(board, business)
        assert {owner for word, owner in owners.items() if word in shown} <= {business}


async def silenced(board):
    held = {id: await bot.desk.conversation("a") for id, bot in board.bots.items()}
    return [id for id, each in held.items() if each and each.store.get("no_reminders")]


@pytest.fixture
async def reminded_by_two(board, clock):
    await board.bots["garage"].desk.book(TUESDAY_AT_4, "Robin", customer_id="a", notify=False)
    await remind(board, clock, "barber")


@pytest.mark.parametrize(
    "texts",
    [
        ["STOP"],
        ["wrong number, I don't know any Robin"],
        ["no reminders please"],
        ["yes", "STOP"],
        ["yes", "the barber", "take me off your list"],
    ],
)
async def test_a_stop_reaches_all_that_write_and_so_does_start(board, reminded_by_two, texts):
    assert "won't send you any more" in (await tell(board, "a", *texts)).reply.text
    assert await silenced(board) == ["barber", "garage"]
    assert await who_has(board, "don't know") == []
    assert not await board.bots["dentist"].desk.conversation("a")
    assert "I'll send you reminders" in (await board.handle("a", "START")).reply.text
    assert await silenced(board) == []


@pytest.mark.parametrize(
    "texts", [["stop reminders from the barber", "1"], ["yes", "the barber", "no reminders please"]]
)
async def test_one_business_can_be_silenced_alone(board, reminded_by_two, texts):
    await tell(board, "a", *texts)
    assert await silenced(board) == ["barber"]


async def test_before_a_business_is_chosen_a_bare_stop_only_ends_the_question(board):
    await tell(board, "a", "book Tuesday", "stop")
    assert await silenced(board) == []
    await board.handle("a", "take me off your list")
    assert await silenced(board) == list(board.bots)


@pytest.mark.parametrize("known", [[], ["barber"], ["barber", "garage"]])
async def test_a_request_to_be_erased_reaches_all_that_know_them(board, known):
    for id in known:
        await board.bots[id].desk.book(TUESDAY_AT_4, "Robin", customer_id="a", notify=False)
    assert "request to erase" in (await board.handle("a", "delete my data")).reply.text
    tasks = [(id, t.kind) for id, bot in board.bots.items() for t in await bot.desk.tasks()]
    assert tasks == [(id, "erase") for id in known or board.bots]


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [
        ("I need to speak to a human", True),
        ("quiero hablar con una persona", True),
        ("talk to a person, I'm in pain", False),
        ("I want to talk to a person about my payment", False),
    ],
)
async def test_every_desk_sees_a_request_for_a_person_that_says_no_more(board, text, is_shown):
    await board.handle("a", text)
    for bot in board.bots.values():
        assert [task.text for task in await bot.desk.tasks()] == [text if is_shown else ""]
