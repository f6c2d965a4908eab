"""What the desk changes, what goes along with it, and who hears of it."""

import random
from datetime import UTC, date, datetime, time, timedelta
from functools import partial

import pytest

from booking import BookingError, Taken
from tests.support import bot_on, business, tell

TUESDAY, WEDNESDAY = date(2026, 12, 29), date(2026, 12, 30)
STUDIO = {
    "hours": {"mon-fri": "09:00-17:00"},
    "resources": {"room": 1},
    "services": [
        {"name": "Physio"},
        {"name": "Massage", "duration_minutes": 60, "needs": ["room"], "hours": {"tue": "9-17"}},
        {"name": "Yoga", "duration_minutes": 60, "capacity": 2, "starts": {"tue": "16:00"}},
    ],
    "staff": [
        {"name": "Hannah"},
        {"name": "Omar"},
        {"name": "Tom", "services": ["Physio"], "hours": {"tue": "09:00-12:00"}},
    ],
}


def at(hour, minute=0, day=TUESDAY):
    return datetime.combine(day, time(hour, minute), UTC)


@pytest.fixture
async def bot(url):
    async with bot_on(url, business(**STUDIO)) as bot:
        yield bot


@pytest.fixture
def desk(bot):
    return bot.desk


def quietly(desk, start, name="Ana", service="Physio", **more):
    return desk.book(start, name, service=service, notify=False, **more)


async def visit(bot):
    said = "book physio and a massage with Hannah on Tuesday at 10am", "Ana Gil", "yes"
    return (await tell(bot, "a", *said)).appointments


async def diary(desk, day=TUESDAY):
    rows = [each for each in await desk.agenda(day) if each.status == "booked"]
    return [f"{a.starts_at:%R}-{a.ends_at:%R} {a.service} {a.staff}" for a in rows]


async def told(desk):
    return [(each.customer_id, each.kind) for each in await desk.outbox()]


async def to_ring(desk):
    return [(each.appointment_id, each.text) for each in await desk.tasks() if each.kind == "ring"]


async def test_each_change_tells_the_customer_unless_told_not_to(desk):
    made = await desk.book(at(10), "Ana", service="Physio", customer_id="a")
    assert await told(desk) == [("a", "booked")]
    await desk.move(made.id, at(11))
    assert await told(desk) == [("a", "moved")]
    await desk.move(made.id, at(12), notify=False)
    assert await told(desk) == []
    await desk.cancel(made.id)
    assert await told(desk) == [("a", "cancelled")] and await desk.tasks() == []


async def test_whoever_has_no_chat_stays_on_the_list_until_ticked_off(url, bot, desk):
    made = await desk.book(at(10), "Ana", service="Physio")
    past = await desk.book(at(10, day=date(2026, 12, 22)), "Ben", service="Physio", force=True)
    await desk.cancel(past.id)
    assert await desk.tasks() == []
    await desk.move(made.id, at(11))
    await desk.cancel(made.id)
    async with bot_on(url, bot.business) as restarted:
        assert await to_ring(restarted.desk) == [(made.id, "2026-12-29 10:00")]
    await desk.tick_off((await desk.tasks())[0].id)
    assert await desk.tasks() == []


async def test_a_visit_moves_and_is_cancelled_whole_with_one_message(bot, desk):
    first, second = await visit(bot)
    assert (await desk.openings(TUESDAY, moving=second.id))[0] == time(9, 30)
    for _ in range(2):
        assert (await desk.move(second.id, at(14), staff="Omar", request_id="m")).id == second.id
    assert await diary(desk) == ["13:30-14:00 Physio Omar", "14:00-15:00 Massage Omar"]
    [message] = await desk.outbox()
    assert "Physio" in message.reply.text and "Massage" in message.reply.text
    with pytest.raises(BookingError) as refused:
        await desk.move(first.id, at(10, day=WEDNESDAY))
    assert refused.value.reason == "service_hours" and len(await diary(desk)) == 2
    await desk.cancel(first.id)
    assert await diary(desk) == [] and await told(desk) == [("a", "cancelled")]


async def test_one_part_can_go_alone(bot, desk):
    first, second = await visit(bot)
    await desk.move(first.id, at(9), alone=True)
    await desk.cancel(second.id, alone=True)
    assert await diary(desk) == ["09:00-09:30 Physio Hannah"]


async def test_another_service_brings_its_length_and_its_rules(desk):
    made = await quietly(desk, at(10), staff="Hannah", customer_id="a")
    await desk.move(made.id, made.starts_at, service="Massage")
    assert await diary(desk) == ["10:00-11:00 Massage Hannah"]
    assert "Massage" in (await desk.outbox())[0].reply.text
    other = await quietly(desk, at(10, 30), "Ben", staff="Omar")
    with pytest.raises(Taken, match="no room"):
        await desk.move(other.id, other.starts_at, service="Massage")
    assert (await desk.move(made.id, at(16), service="Yoga")).capacity == 2


async def test_a_longer_service_pushes_the_rest_of_the_visit(bot, desk):
    first, _ = await visit(bot)
    await desk.move(first.id, first.starts_at, service="Massage")
    assert await diary(desk) == ["10:00-11:00 Massage Hannah", "11:00-12:00 Massage Hannah"]


async def test_an_edit_corrects_the_visit_and_withdraws_no_notice(bot, desk):
    first, second = await visit(bot)
    await desk.move(first.id, at(11))
    await desk.edit(second.id, details={"phone": "07700 900123", "note": "Knee"})
    await desk.edit(first.id, name=" Anna Gil ", details={"note": None}, confirmed=True)
    stored = [(a.name, a.details, bool(a.confirmed_at)) for a in await desk.agenda(TUESDAY)]
    assert stored == [("Anna Gil", {"phone": "07700 900123"}, True)] * 2
    assert await told(desk) == [("a", "moved")]
    assert (await desk.changes())[-1].kind == "edited"
    assert (await desk.edit(first.id, confirmed=False)).confirmed_at is None
    with pytest.raises(BookingError, match="needs a name"):
        await desk.edit(first.id, name=" ")


async def test_a_correction_reaches_their_next_booking(url):
    phone = {"slot": "phone", "kind": "phone", "ask": "Your number?", "remember": True}
    async with bot_on(url, business(questions=[phone])) as bot:
        said = "book Tuesday at 10am", "Robn", "07700 900123", "yes"
        made = (await tell(bot, "a", *said)).appointment
        await bot.desk.edit(made.id, name="Robin", details={"phone": "07700900124"})
        store = (await bot.desk.conversation("a")).store
    assert (store["name"], store["phone"]) == ("Robin", "07700900124")


async def test_a_moved_visit_keeps_each_of_its_people(bot, desk):
    first, second = await visit(bot)
    await desk.move(second.id, second.starts_at, staff="Omar", alone=True)
    await desk.move(first.id, at(13), staff="Hannah")
    assert await diary(desk) == ["13:00-13:30 Physio Hannah", "13:30-14:30 Massage Omar"]


async def test_a_move_keeps_anyone_and_respects_a_colleagues_change(desk):
    made = await quietly(desk, at(10))
    moved = await desk.move(made.id, at(11), staff=made.staff, revision=made.revision)
    assert moved.any_staff
    for stale in desk.move(made.id, at(12), revision=0), desk.cancel(made.id, revision=0):
        with pytest.raises(BookingError, match="changed meanwhile"):
            await stale


async def test_a_class_goes_on_with_a_stand_in_and_everyone_hears(desk):
    await quietly(desk, at(16), "Ana", "Yoga", staff="Hannah", customer_id="a")
    by_phone = await quietly(desk, at(16), "Ben", "Yoga")
    await desk.block(at(15), at(17), staff="Hannah", displace=True)
    assert await diary(desk) == ["16:00-17:00 Yoga Omar"] * 2
    assert await told(desk) == [("a", "moved")]
    assert await to_ring(desk) == [(by_phone.id, "2026-12-29 16:00")]
    await desk.block(at(15), at(17), staff="Omar", displace=True)
    assert await diary(desk) == [] and await told(desk) == [("a", "displaced")]


async def test_a_new_teacher_is_announced_to_the_whole_class(desk):
    by_phone = await quietly(desk, at(16), "Ben", "Yoga")
    await quietly(desk, at(16), "Ana", "Yoga", customer_id="a")
    await desk.move(by_phone.id, at(16), staff="Omar")
    assert await told(desk) == [("a", "moved")] and len(await to_ring(desk)) == 1


async def test_a_block_takes_no_half_of_a_visit(bot, desk):
    await visit(bot)
    await desk.block(at(11), at(12), staff="Hannah", displace=True)
    assert await diary(desk) == [] and await told(desk) == [("a", "displaced")]


async def test_a_block_changes_its_times_or_stays_as_it_was(desk):
    await quietly(desk, at(14), staff="Hannah")
    old = await desk.block(at(10), at(12), staff="Hannah")
    with pytest.raises(Taken):
        await desk.block(at(11), at(15), staff="Hannah", replacing=old.id)
    new = await desk.block(at(11), at(13), staff="Hannah", replacing=old.id, displace=True)
    assert [each.id for each in await desk.agenda(TUESDAY) if each.status == "blocked"] == [new.id]


async def test_each_refusal_names_its_reason(desk):
    await quietly(desk, at(10), "Ana", "Massage", staff="Hannah")
    for name in "Ben", "Cy":
        await quietly(desk, at(16), name, "Yoga")
    for reason, start, service, staff in [
        ("passed", at(10, day=date(2026, 12, 22)), "Physio", None),
        ("closed", at(20), "Physio", None),
        ("off", at(14), "Physio", "Tom"),
        ("overruns", at(11, 45), "Physio", "Tom"),
        ("service_hours", at(10, day=WEDNESDAY), "Massage", None),
        ("no_class", at(12), "Yoga", None),
        ("class_full", at(16), "Yoga", None),
        ("no_room", at(10), "Massage", "Omar"),
        ("taken", at(10), "Physio", "Hannah"),
        ("does_not_do", at(9), "Massage", "Tom"),
    ]:
        with pytest.raises(BookingError) as refused:
            await desk.book(start, "Di", service=service, staff=staff)
        assert refused.value.reason == reason


async def test_the_sheet_shows_todays_capacity(url, desk):
    await quietly(desk, at(16), "Ana", "Yoga")
    *others, yoga = STUDIO["services"]
    larger = business(**STUDIO | {"services": [*others, yoga | {"capacity": 6}]})
    async with bot_on(url, larger) as bot:
        assert (await bot.desk.sheet(TUESDAY))[0].classes[0].capacity == 6


async def test_a_place_in_a_class_that_has_gone_becomes_no_private_lesson(url, desk):
    place = await quietly(desk, at(16), "Ana", "Yoga")
    async with bot_on(url, business(**STUDIO | {"services": STUDIO["services"][:2]})) as bot:
        assert await bot.desk.openings(TUESDAY, moving=place.id) == []
        [task] = await bot.desk.tasks()
        assert (task.kind, task.text, task.appointment_id) == ("stranded", "service", place.id)
        await bot.desk.move(place.id, at(10), service="Physio")
        assert [each.kind for each in await bot.desk.tasks()] == ["ring"]


async def test_a_number_is_found_however_it_is_written(url):
    async with bot_on(url, business(timezone="Europe/Dublin")) as bot:
        desk = bot.desk
        await desk.book(at(10), "Ana", details={"phone": "087 123 4567 (her mum)"})
        await desk.book(at(11), "Ben", customer_id="whatsapp:+353871239999")
        await desk.book(at(12), "Cy", customer_id="web:ab0871234567cd")
        for text, names in {
            "087": "Ana Ben",
            "+353 87": "Ana Ben",
            "+353 87 123 4567": "Ana",
            "00353871234567": "Ana",
            "353871234567": "Ana",
            "mobile 087-123-4567": "Ana",
            "ben 087": "Ben",
            "0871239999": "Ben",
            "+44 87 123 4567": "",
        }.items():
            assert [each.name for each in await desk.search(text)] == names.split(), text
        assert desk.phone_of((await desk.search("Ana"))[0]) == "087 123 4567"


async def test_a_second_booking_of_one_person_is_noticed(desk):
    made = await quietly(desk, at(10), "Ana Gil", details={"phone": "07700 900123"})
    for start, name, phone, is_same in [
        (at(15), "gil, ana", "", True),
        (at(10), "Anna", "+44 7700 900123", True),
        (at(10, 30), "Leo Gil", "07700 900123", False),
        (at(10, day=WEDNESDAY), "Ana Gil", "", False),
    ]:
        found = await desk.same_person_on(start, name, phone=phone)
        assert [each.id for each in found] == [made.id] * is_same


@pytest.mark.parametrize("seed", range(2))
async def test_whatever_the_desk_does_all_whom_it_affects_are_told(bot, desk, seed):
    chance = random.Random(seed)
    for customer, wanted in enumerate(["physio and a massage at 10am", "massage and yoga at 3pm"]):
        await tell(bot, str(customer), f"book {wanted} on Tuesday", "Ana Gil", "yes")

    async def rows():
        found = await desk.agenda(TUESDAY, cancelled=True)
        return {each.id: each for each in found if each.service}

    def facts(row):
        return row.status, row.starts_at, row.staff, row.service

    for step in range(60):
        before, start = await rows(), at(chance.randrange(9, 17), chance.choice([0, 0, 30]))
        one = chance.choice([a for a in before.values() if a.status == "booked"] or [before[1]])
        staff = chance.choice([None, None, "Hannah", "Omar", "Tom"])
        service = chance.choice(["Physio", "Massage", "Yoga"])
        customer = chance.choice([None, f"c{step}"])
        changes = {
            partial(quietly, desk, start, service=service, staff=staff, customer_id=customer): 5,
            partial(desk.move, one.id, start, staff=staff): 4,
            partial(desk.move, one.id, one.starts_at, staff=staff, service=service): 3,
            partial(
                desk.block, start, start + timedelta(minutes=30), staff=staff, displace=True
            ): 1,
            partial(desk.cancel, one.id): 0.5,
        }
        try:
            await chance.choices(list(changes), list(changes.values()))[0]()
        except BookingError as error:
            assert error.reason
            assert list(map(facts, (await rows()).values())) == list(map(facts, before.values()))
        after, heard = await rows(), await told(desk)
        for old in before.values():
            if facts(new := after[old.id]) != facts(old):
                is_listed = new.id in dict(await to_ring(desk))
                assert new.customer_id in dict(heard) if new.customer_id else is_listed
            assert {a.status for a in after.values() if a.visit and a.visit == new.visit} <= {
                new.status
            }
