"""Rows that an earlier release wrote, or that plain SQL has edited."""

import json

import pytest

from tests.support import sql, tell
from tests.switchboard.conftest import drafts

AT_TWO = {"date": "2026-12-29", "time": "14:00"}
WAITING = {"text": "book Tuesday at 2pm", "payload": None, "sent_at": "2026-12-28T10:00:00+00:00"}
BARBER = "@c7360f09"  # how the release tagged the barber's buttons


async def store(url, column, value):
    update = f"UPDATE conversations SET {column} = '{json.dumps(value)}'"
    await sql(url, f"{update} WHERE business = 'switchboard'")


@pytest.mark.parametrize(
    ("slots", "text"),
    [
        ({"message": WAITING, "choices": [["garage", None], ["barber", None]]}, "2"),
        ({"message": WAITING, "choices": [["barber", None]]}, f"{BARBER}:"),
        ({"choices": [["barber", "book 2026-12-29 14:00"]]}, "1"),
        ({"choices": [["barber", "book 2026-12-29"]]}, "the barber, at 2pm"),
        ({"business": "garage"}, f"{BARBER}:book Haircut 2026-12-29 14:00"),
        ({"business": "garage"}, f"{BARBER}#0123abcd"),
    ],
)
async def test_the_releases_questions_and_buttons_still_work(board, sqlite_url, slots, text):
    await board.handle("a", "hi")
    await store(sqlite_url, "slots_filled", slots)
    await store(sqlite_url, "store", {"buttons": [["0123abcd", "book 2026-12-29 14:00"]]})
    await board.handle("a", text)
    assert await drafts(board) == {"barber": AT_TWO}


async def test_a_route_that_the_release_recorded_is_followed(board, sqlite_url):
    route = json.dumps({"business": "barber", **WAITING})
    await sql(
        sqlite_url,
        "INSERT INTO booking_messages (business, customer_id, message_id, text, reply, created_at, "
        f"turn) VALUES ('switchboard:routes', 'a', 'm', '', '{route}', '2026-12-28 10:00:00', 1)",
    )
    await board.handle("a", "1", message_id="m")
    assert await drafts(board) == {"barber": AT_TWO}


async def test_nothing_that_sql_can_store_stops_a_customer(switchboard, url):
    wrong = [None, 7, "x", [], [None], [["barber"]], [[1, 2]], {"at": "x"}, {"text": 5}]
    wrong += [{"text": "hi", "sent_at": "2026-12-28T10:00:00"}, {"business": "gone", "at": 9e9}]
    wrong += [
        [["barber", {"flow": flow, "slots": {"confirm": 1, "x": 2}}]] for flow in ("book", "")
    ]
    async with switchboard(url) as board:
        await board.handle("a", "hi")
        for value in wrong:
            for key in "business", "message", "choices", "left":
                await store(url, "slots_filled", {key: value})
                await store(url, "store", dict.fromkeys(["buttons", "passed", "sender"], value))
                await tell(board, "a", "1", f"{BARBER}#0123abcd")
        done = await tell(board, "a", "book the garage Tuesday at 2pm", "Robin", "AB12", "yes")
    assert done.appointment.business == "garage"
