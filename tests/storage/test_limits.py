"""No room is oversold and no class overfilled: by racing processes, or past the library."""

import asyncio
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import pytest

from booking import Taken
from tests.storage.helpers import at, count
from tests.storage.test_overlaps import insertion, is_refused
from tests.support import bot_on, sql
from tests.test_rooms_and_classes import STUDIO, locked_calendar, need_of

RACERS = 4
TEN = "05 10:00", "05 11:00"


def place(times=TEN, **columns):
    return insertion(*times, **{"service": "Yoga", "staff": "Ana", "capacity": 2} | columns)


def in_room(staff, times=TEN, rooms=1, **columns):
    return insertion(*times, staff=staff, needs=f'{{"room": {rooms}}}', **columns)


ROOM = '{"room": 1}'
EARLY, LATE = ("05 10:00", "05 10:30"), ("05 10:30", "05 11:00")
# Rows, and whether the last is refused.
CASES = [
    ([place(), place()], False),
    ([place(), place(), place()], True),
    ([place(), place(), place(staff="Bo")], True),
    ([place(), place(status="cancelled"), place()], False),
    ([place(), place(service="Pilates")], True),
    ([place(), place(LATE)], True),
    ([place(), insertion(*LATE, staff="Ana")], True),
    ([insertion(*LATE, staff="Ana"), place()], True),
    ([place(needs=ROOM), place(needs=ROOM)], False),
    ([place(needs=ROOM), in_room("Bo")], True),
    ([in_room("Ana"), in_room("Bo", LATE)], True),
    ([in_room("Ana", LATE), in_room("Bo")], True),
    ([in_room("Ana"), in_room("Bo", business="other")], False),
    ([in_room("Ana"), insertion(*TEN, staff="Bo", needs='{"laser": 1}')], False),
    ([in_room("Ana", EARLY), in_room("Bo", LATE)], False),
    ([in_room("Ana", EARLY, buffer_minutes=1), in_room("Bo", LATE)], True),
    ([in_room("Ana", EARLY, 2), in_room("Bo", LATE, 2), in_room("Cy", TEN, 2)], False),
    ([in_room("Ana", TEN, 2), in_room("Bo", LATE, 2), in_room("Cy", TEN, 2)], True),
]


async def test_the_database_refuses_exactly_what_is_over_a_limit(url, bot):
    for (*earlier, last), refused in CASES:
        await sql(url, "DELETE FROM appointments")
        for row in earlier:
            await sql(url, row)
        assert await is_refused(url, last) == refused, last
        if refused:
            await sql(url, last.replace(") VALUES (", ", status) VALUES (")[:-1] + ", 'cancelled')")
            assert await is_refused(url, "UPDATE appointments SET status = 'booked'"), last


@pytest.mark.parametrize(("row", "fit"), [(place, 2), (in_room, 1)])
async def test_writers_that_take_no_lock_cannot_pass_a_limit_together(url, bot, row, fit):
    rows = [row(staff=f"p{number}") for number in range(8)]
    await asyncio.gather(*(is_refused(url, each) for each in rows))
    assert await count(url, "appointments") == fit


def attempts(racer):
    """Each week: the last place, the last room, and visits that share only their middle."""
    for day in 5, 12, 19:
        yield need_of("Yoga"), at(17, 15, day)
        yield (
            need_of("Physio", staff=["Ana", "Bo", "Cy", None][racer]),
            at(8, 30 * (racer % 2), day),
        )
        halves = [("Call", "Physio"), ("Physio", "Call")][racer % 2]
        yield need_of(*halves), at(13, 0, day)


def race(url, racer, together):
    async def book(request, start):
        about = {"names": ["Ola"] * len(request.parts), "customer_id": f"c{racer}", "details": {}}
        together.wait(60)
        with suppress(Taken):
            async with locked_calendar(url) as calendar:
                return len(await calendar.book_visit(request, start.date(), start.time(), **about))
        return 0

    return [asyncio.run(book(*attempt)) for attempt in attempts(racer)]


async def test_processes_race_for_the_last_place_the_last_room_and_half_a_visit(url):
    async with bot_on(url, STUDIO) as bot:
        for day in 5, 12, 19:
            await bot.desk.book(at(17, 15, day), "Pat", service="Yoga")
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(RACERS, spawn) as pool:
        together = manager.Barrier(RACERS)
        won = list(pool.map(race, [url] * RACERS, range(RACERS), [together] * RACERS))
    by_race = [sorted(rows) for rows in zip(*won, strict=True)]
    assert by_race == [[0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 2]] * 3
    assert await count(url, "appointments") == await count(url, "booking_changes") == 3 * 5
