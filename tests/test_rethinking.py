"""What a message asks for, given the appointments that its sender has."""

import pytest

from tests.support import bot_on, tell

BOOKED = {
    "barber": ("book Tuesday at 4pm", "Robin Hale", "yes"),
    "consultorio": ("agendar cita el martes a las 10", "Ana Ruiz", "sí"),
}
MOVES = [
    ("barber", "can I come half an hour later", "2026-12-29 16:30"),
    ("barber", "can we do Thursday instead", "2026-12-31 16:00"),
    ("barber", "actually can we make it 5", "2026-12-29 17:00"),
    ("barber", "sorry, I meant Wednesday", "2026-12-30 16:00"),
    ("barber", "switch it to Thursday", "2026-12-31 16:00"),
    ("barber", "push it back by an hour", "2026-12-29 17:00"),
    ("barber", "bring it forward an hour", "2026-12-29 15:00"),
    ("barber", "postpone my appointment by two days", "2026-12-31 16:00"),
    ("barber", "move it to the same time next week", "2027-01-05 16:00"),
    ("consultorio", "cámbiala a la misma hora la próxima semana", "2027-01-05 10:00"),
    ("consultorio", "pásala para el jueves a las 5", "2026-12-31 17:00"),
    ("consultorio", "mejor el jueves", "2026-12-31 10:00"),
    ("consultorio", "puedo ir media hora más tarde?", "2026-12-29 10:30"),
    ("consultorio", "se puede adelantar media hora?", "2026-12-29 09:30"),
    ("consultorio", "se puede recorrer una hora?", "2026-12-29 11:00"),
]


async def conversation_after(url, shop, *texts):
    async with bot_on(url, shop) as bot:
        await tell(bot, "a", *texts)
        return await bot.desk.conversation("a")


@pytest.mark.parametrize(("shop", "text", "expected"), MOVES)
async def test_another_time_is_a_move(url, shop, text, expected):
    async with bot_on(url, shop) as bot:
        booked = (await tell(bot, "a", *BOOKED[shop])).appointment
        moved = (await tell(bot, "a", text, BOOKED[shop][-1])).appointment
    assert moved.id == booked.id
    assert f"{moved.starts_at.astimezone(bot.business.zone):%F %R}" == expected


@pytest.mark.parametrize(
    ("shop", "text", "intent"),
    [
        ("barber", "can I come on Thursday as well", "book"),
        ("barber", "can I get another one a week later", "book"),
        ("barber", "I'd rather cancel Thursday", "cancel"),
        ("barber", "something came up, I can't come tomorrow", "cancel"),
        ("barber", "I can make it tomorrow", None),
        ("barber", "don't move it to Thursday instead", None),
        ("barber", "sorry for the delay, it's been a week", None),
        ("consultorio", "cancélala", "cancel"),
        ("consultorio", "ya no voy a ir", "cancel"),
    ],
)
async def test_what_only_looks_like_a_move(url, shop, text, intent):
    assert (await conversation_after(url, shop, *BOOKED[shop], text)).intent == intent


@pytest.mark.parametrize(
    ("shop", "text"),
    [
        ("barber", "can we do Thursday instead"),
        ("barber", "I can't come before 5, anything on Thursday?"),
        ("consultorio", "no voy a poder ir en la mañana, tienen algo el jueves en la tarde?"),
    ],
)
async def test_with_no_appointment_it_is_a_booking(url, shop, text):
    draft = await conversation_after(url, shop, text)
    assert (draft.intent, draft.slots_filled) == ("book", {"date": "2026-12-31"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Robin Hale, and make it 5 actually", "17:00"),
        ("I'm Robin Hale but can we do 3 instead", "15:00"),
        ("Robin Hale, table for 2", "16:00"),
        ("Robin Hale, sorry 2 questions", "16:00"),
    ],
)
async def test_a_name_can_come_with_a_new_hour(url, text, expected):
    draft = await conversation_after(url, "barber", "book Tuesday at 4pm", text)
    assert draft.slots_filled == {"date": "2026-12-29", "time": expected, "name": "Robin Hale"}
