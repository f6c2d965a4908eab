"""Rooms, classes, visits and request ids, at the desk and on the calendar."""

import asyncio
from contextlib import asynccontextmanager
from datetime import date, time

import pytest

from booking import BookingError, Business, Taken
from booking.appointments.schedule.availability import obstacle, runs_on
from booking.appointments.schedule.request import Request, request_to_move
from booking.appointments.schedule.stored import StoredCalendar
from booking.cli import main
from booking.db.database import Database
from tests.storage.helpers import at, count
from tests.support import ROOT, START, bot_on, business, sql, tell

TUESDAY, WEDNESDAY = date(2027, 1, 5), date(2027, 1, 6)
SERVICES = [
    {"name": "Physio", "duration_minutes": 60, "needs": ["room"]},
    {"name": "Call"},
    {"name": "Scan", "hours": {"tue": "10:00-12:00"}},
    {"name": "Yoga", "duration_minutes": 60, "capacity": 2, "starts": {"tue": "17:15"}},
]
STAFF = [{"name": "Ana"}, {"name": "Bo", "services": ["Physio", "Call"]}, {"name": "Cy"}]


def studio(**changes):
    keys = {"resources": {"room": 1}, "services": SERVICES, "staff": STAFF, "step_minutes": 30}
    return business(hours={"mon-fri": "8-20", "2027-01-07": "8am-12pm"}, **keys | changes)


STUDIO = studio()


def need_of(*names, staff=None, **more):
    first, *rest = map(STUDIO.service, names)
    return Request(STUDIO, first, STUDIO.person(staff), then=rest, **more)


@asynccontextmanager
async def locked_calendar(url):
    calendar = StoredCalendar(database := Database(url), STUDIO, START.replace(tzinfo=STUDIO.zone))
    try:
        async with calendar.locked():
            yield calendar
    finally:
        await database.close()


async def visit(url, request, start, **more):
    about = {"names": ["Ola"] * len(request.parts), "customer_id": "a", "details": {}}
    async with locked_calendar(url) as calendar:
        return await calendar.book_visit(request, start.date(), start.time(), **about, **more)


async def moved(url, parts, start):
    async with locked_calendar(url) as calendar:
        request = request_to_move(STUDIO, parts)
        return await calendar.move_visit(parts, request, start.date(), start.time())


def listed(rows):
    return ", ".join(f"{row.starts_at:%R} {row.service} {row.staff}" for row in rows)


@pytest.fixture
async def desk(url):
    async with bot_on(url, STUDIO) as bot:
        yield bot.desk


async def test_one_room_serves_one_at_a_time(desk):
    first = await desk.book(at(10), "Ola", service="Physio")
    other = await desk.book(at(11), "Pat", service="Physio", staff="Bo")
    with pytest.raises(Taken, match="no room free"):
        await desk.book(at(10, 59), "Quin", service="Physio", staff="Cy", force=True)
    with pytest.raises(Taken, match="no room free"):
        await desk.move(other.id, at(10, 30))
    await desk.book(at(10), "Quin", service="Call")
    await desk.move(first.id, at(9, 30))  # over its own old time
    await desk.move(other.id, at(10, 30))


async def test_a_booking_from_before_its_service_needed_a_room_takes_one(url):
    async with bot_on(url, studio(services=[{"name": "Physio"}, {"name": "Call"}])) as bot:
        await bot.desk.book(at(10), "Ola", service="Physio")
    async with bot_on(url, STUDIO) as bot:
        assert time(10) not in await bot.desk.free_times(TUESDAY, service="Physio", staff="Bo")


async def test_a_class_fills_with_one_teacher(desk):
    assert await desk.free_times(TUESDAY, service="Yoga") == [time(17, 15)]
    places = [await desk.book(at(17, 15), name, service="Yoga") for name in ("Ola", "Pat")]
    assert listed(places) == "17:15 Yoga Ana, 17:15 Yoga Ana"
    with pytest.raises(Taken, match="full"):
        await desk.book(at(17, 15), "Quin", service="Yoga", force=True)
    await desk.move(places[0].id, at(17, 15, day=12))
    assert await desk.free_times(TUESDAY, service="Yoga") == [time(17, 15)]


async def test_a_class_goes_to_another_teacher_whole(url, desk):
    for name in "Ola", "Pat":
        place = await desk.book(at(17, 15), name, service="Yoga")
    call = await desk.book(at(18), "Quin", service="Call", staff="Cy")
    with pytest.raises(Taken):
        await desk.move(place.id, at(17, 15), staff="Cy")
    await desk.cancel(call.id)
    async with bot_on(url, studio(staff=STAFF[1:])) as without_ana:
        assert (await without_ana.desk.move(place.id, at(17, 15), staff="Cy")).id == place.id
    assert listed(await desk.agenda(TUESDAY)) == "17:15 Yoga Cy, 17:15 Yoga Cy"


async def test_only_force_starts_a_class_at_another_time(desk):
    with pytest.raises(BookingError, match="not when Yoga starts"):
        await desk.book(at(10), "Ola", service="Yoga")
    for name in "Ola", "Pat":
        assert (await desk.book(at(10), name, service="Yoga", force=True)).staff == "Ana"
    with pytest.raises(Taken, match="full"):
        await desk.book(at(10), "Quin", service="Yoga", force=True)


async def test_an_empty_class_keeps_its_teacher_until_a_block_frees_it(desk):
    with pytest.raises(Taken, match="a class"):
        await desk.book(at(17), "Ola", service="Call", staff="Ana")
    await desk.block(at(17), at(18), staff="Ana")
    assert time(17) not in await desk.free_times(TUESDAY, service="Call", staff="Cy")
    await desk.block(at(17), at(18), staff="Cy")
    assert await desk.free_times(TUESDAY, service="Yoga") == []


async def test_a_row_added_by_plain_sql_blocks_its_person(url, desk):
    row = "'barber', 'Yoga', 'Ana', '2027-01-05 17:15:00+00:00', '2027-01-05 18:15:00+00:00'"
    columns = "business, service, staff, starts_at, ends_at"
    await sql(url, f"INSERT INTO appointments ({columns}) VALUES ({row})")
    assert (await desk.book(at(17, 15), "Ola", service="Yoga")).staff == "Cy"


async def test_the_desk_keeps_to_dated_and_service_hours(desk):
    for start, service in (at(11, 45), "Scan"), (at(14, day=7), "Call"):
        with pytest.raises(BookingError, match="does not fit"):
            await desk.book(start, "Ola", service=service)
    scan = await desk.book(at(11, 30), "Ola", service="Scan")
    with pytest.raises(BookingError, match="does not fit"):
        await desk.move(scan.id, at(14))


async def test_work_goes_to_the_least_booked(url):
    async with bot_on(url, STUDIO) as bot:
        await bot.desk.block(at(8), at(12), staff="Cy")  # is not work
        await bot.desk.book(at(9), "Ola", service="Physio")
        assert (await bot.desk.book(at(13), "Pat", service="Call")).staff == "Bo"
        chatted = await tell(bot, "a", "book a call on 5 January at 14:00", "Robin Hale", "yes")
        assert chatted.appointment.staff == "Cy"
        assert (await bot.desk.book(at(15), "Quin", service="Call")).staff == "Bo"


@pytest.mark.parametrize(
    ("services", "day", "start", "expected"),
    [
        ("Call", 7, "14:00", "closed"),
        ("Physio", 7, "11:30", "overruns"),
        ("Scan", 5, "14:00", "service_hours"),
        ("Scan", 6, "10:00", "service_hours"),
        ("Scan", None, "10:00", None),
        ("Yoga", 5, "10:00", "no_class"),
        ("Yoga", None, "17:15", None),
        ("Physio Yoga", 5, "16:15", None),
        ("Physio Yoga", 5, "16:00", "no_class"),
        ("Physio Call", 5, "19:00", "overruns"),
        ("Physio Scan", 5, "11:00", "service_hours"),
        ("Physio Call", 5, "11:10", "off_grid"),
    ],
)
def test_the_true_reason(services, day, start, expected):
    request = need_of(*services.split())
    assert obstacle(request, day and date(2027, 1, day), time.fromisoformat(start)) == expected


def test_whether_a_service_runs_that_day():
    assert all(runs_on(need_of(name), TUESDAY) for name in ("Call", "Scan", "Yoga"))
    assert runs_on(need_of("Call"), WEDNESDAY)
    assert not runs_on(need_of("Yoga"), WEDNESDAY)
    assert not runs_on(need_of("Call", "Scan"), WEDNESDAY)


async def test_a_visit_prefers_one_person_and_falls_back_on_several(url, desk):
    await desk.block(at(11), at(11, 30), staff="Ana")
    rows = await visit(url, need_of("Physio", "Scan"), at(10))
    assert listed(rows) == "10:00 Physio Cy, 11:00 Scan Cy"
    assert rows[0].visit and rows[0].visit == rows[1].visit
    rows = await visit(url, need_of("Call", "Scan", staff="Bo"), at(10))
    assert listed(rows) == "10:00 Call Bo, 10:30 Scan Ana"
    assert listed(await moved(url, rows, at(11))) == "11:00 Call Bo, 11:30 Scan Ana"


async def test_a_visit_is_booked_whole_or_not_at_all(url, desk):
    await desk.book(at(11), "Pat", service="Physio")
    await desk.book(at(17, 15), "Pat", service="Yoga")
    for request, start in (
        (need_of("Call", "Physio"), at(10)),
        (need_of("Yoga", "Yoga"), at(17, 15)),
    ):
        with pytest.raises(Taken):
            await visit(url, request, start)
    assert await count(url, "appointments") == 2


async def test_a_part_joins_off_the_grid_and_leaves_for_another_day(url, desk):
    first = await desk.book(at(10, 10), "Ola", service="Call", staff="Cy")
    [added] = await visit(url, need_of("Call"), at(10, 40), joining=first)
    parts = await desk.agenda(TUESDAY)
    assert listed(parts) == "10:10 Call Cy, 10:40 Call Cy"
    assert added.visit and {part.visit for part in parts} == {added.visit}
    assert listed(await moved(url, parts, at(10, 30))) == "10:30 Call Cy, 11:00 Call Cy"
    assert [change.kind for change in await desk.changes()] == ["booked"] * 2 + ["moved"] * 2
    assert (await desk.move(added.id, at(10, day=6), alone=True)).visit is None
    await desk.cancel(first.id)
    with pytest.raises(Taken):
        await visit(url, need_of("Call"), at(11), joining=first)


async def test_a_retry_counts_once(url, desk):
    def book(name="Ola"):
        return desk.book(at(10), name, service="Call", request_id="r1")

    [number] = {each.id for each in await asyncio.gather(book(), book(), book())}
    await desk.move(number, at(11), request_id="r2")
    await desk.move(number, at(12))
    assert (await desk.move(number, at(11), request_id="r2")).starts_at.hour == 12
    assert len({(await desk.block(at(8), at(9), request_id="r3")).id for _ in "ab"}) == 1
    assert [each.kind for each in await desk.changes()] == ["booked", "moved", "moved", "blocked"]
    with pytest.raises(BookingError, match="used for something else"):
        await book("Pat")
    with pytest.raises(BookingError, match="request_id must be"):
        await desk.block(at(14), at(15), request_id="")
    await sql(url, "DELETE FROM appointments")
    with pytest.raises(BookingError, match="has been deleted"):
        await book()


async def test_a_refused_request_can_be_tried_again(desk):
    block = await desk.block(at(10), at(11))
    with pytest.raises(Taken):
        await desk.book(at(10), "Ola", service="Call", request_id="r")
    await desk.cancel(block.id)
    assert (await desk.book(at(10), "Ola", service="Call", request_id="r")).status == "booked"


@pytest.mark.parametrize("name", ["clinic", "salon", "studio"])
async def test_every_service_of_an_example_can_be_booked(sqlite_url, name, caplog):
    shop = Business.load(ROOT / "docs" / "examples" / f"{name}.toml")
    assert not caplog.records
    async with bot_on(sqlite_url, shop) as bot:
        for service in shop.services:
            day = WEDNESDAY if service.name == "Pilates" else TUESDAY
            first, *_ = await bot.desk.free_times(day, service=service.name)
            start = at(first.hour, first.minute, day.day)
            assert (await bot.desk.book(start, "Ola", service=service.name)).staff


def test_the_commands_take_a_request_id(tmp_path, capsys):
    for command in "add 2099-01-06 10:00 Ola", "move 1 2099-01-06 11:00", "block 2099-01-07":
        for _ in range(2):
            main([*command.split(), "--request-id", command, "--db", str(tmp_path / "a.db")])
        first, again = (line for line in capsys.readouterr().out.splitlines() if "2099" in line)
        assert first == again
