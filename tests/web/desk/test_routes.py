"""The page's requests, where they race, repeat or are wrong."""

import asyncio
import re
from datetime import timedelta

import pytest

from booking.contrib.web.desk import WORDS
from tests.support import ROOT, START, bot_on, business, sql, tell
from tests.web.conftest import two_businesses
from tests.web.desk.conftest import STUDIO, TODAY, TUESDAY, app_of, at, physio, signed_in

BOOKING = {"request_id": "r", "name": "Robin", "service": "Physio", "staff": "Hannah"}
BLOCK = {"request_id": "b", "start": "2026-12-28T11:00:00", "end": "2026-12-28T13:00:00"}


@pytest.fixture
async def bot(url):
    async with bot_on(url, business(**STUDIO)) as bot:
        yield bot


async def post(desk, name, body):
    return (await desk.post(f"/desk/api/{name}", json=body)).json()


async def get(desk, name, **query):
    return (await desk.get(f"/desk/api/{name}", params=query)).raise_for_status().json()


async def test_each_change_counts_once(bot, desk):
    async def twice(name, body):
        first, second = await asyncio.gather(post(desk, name, body), post(desk, name, body))
        assert first == second == await post(desk, name, body) and "error" not in (first or {})
        return first

    made = await twice("book", BOOKING | {"start": "2026-12-28T11:00:00", "customer_id": "a"})
    about = {"id": made["id"], "revision": 0}
    await twice("move", about | {"request_id": "m", "start": "2026-12-28T12:00:00"})
    await twice("edit", about | {"name": "Robyn"})
    await twice("cancel", about | {"revision": 1})
    await twice("block", BLOCK)
    await twice("reply", {"customer_id": "a", "text": "Sorry", "request_id": "s"})
    kinds = [change.kind for change in await bot.desk.changes()]
    assert kinds == ["booked", "moved", "edited", "cancelled", "blocked"]
    assert [each.kind for each in await bot.desk.outbox()] == ["cancelled", "message"]


async def test_only_closed_hours_and_busy_time_can_be_overruled(bot, desk):
    await physio(bot, at(11), "Ana")
    await bot.desk.set_busy("rota", [(at(12), at(13), "Hannah")])
    for hour, refusal in (11, "taken"), (12, "busy"), (13, "closed"):
        body = BOOKING | {
            "name": refusal,
            "request_id": refusal,
            "start": f"2026-12-28T{hour}:00:00",
        }
        assert await post(desk, "book", body) == {"error": refusal}
        forced = await post(desk, "book", body | {"despite": ["hours"]})
        assert forced.get("error") == ("taken" if refusal == "taken" else None)


async def test_a_booking_that_changed_since_it_was_shown_is_left_alone(bot, desk):
    booked = await physio(bot, at(11), "Ana")
    await bot.desk.move(booked.id, at(11), staff="Omar")
    seen = {"id": booked.id, "revision": 0}
    move = seen | {"request_id": "m", "start": "2026-12-28T12:00:00", "staff": "Hannah"}
    assert await post(desk, "cancel", seen) == {"error": "changed"}
    assert await post(desk, "move", move) == {"error": "changed"}
    await bot.desk.cancel(booked.id)
    assert await post(desk, "move", move) == {"error": "gone"}


async def test_a_block_displaces_nobody_who_was_not_shown(bot, desk):
    first = await physio(bot, at(11), "Ana")
    second = await physio(bot, at(12), "Ben")
    asked = await post(desk, "block", BLOCK | {"displacing": [first.id]})
    assert [each["name"] for each in asked["in_the_way"]] == ["Ana", "Ben"]
    assert len(await bot.desk.agenda(TODAY)) == 2
    for _ in range(2):
        done = await post(desk, "block", BLOCK | {"displacing": [first.id, second.id]})
        assert [each["status"] for each in done["displaced"]] == ["cancelled"] * 2


async def test_bad_input_is_refused_with_a_reason(desk):
    good = BOOKING | {"start": "2026-12-28T11:00:00"}
    bookings = {"name": " "}, {"service": "Tattoo"}, {"staff": "Zoe"}, {"start": "soon"}, {"x": 1}
    for name, body in [
        *(("book", good | wrong) for wrong in bookings),
        ("book", good | {"start": "0001-01-01T00:00:00", "despite": ["hours"]}),
        ("cancel", {"id": 2**63, "revision": 0}),
        ("block", BLOCK | {"end": BLOCK["start"]}),
        ("block", BLOCK | {"end": "9999-12-31T23:59:00"}),
        ("reply", {"customer_id": "a", "text": "x" * 4097, "request_id": "r"}),
        ("hand-back", {"customer_id": "\0"}),
        ("tick-off", {"task_id": "miss-\0"}),
        ("tick-off", {"task_id": "task-²"}),
        ("teach", {"answer_id": "", "questions": "parking", "answer": "Yes"}),
        ("edit", {"id": 99, "revision": 0}),
    ]:
        response = await desk.post(f"/desk/api/{name}", json=body)
        assert response.status_code in (400, 404, 409) and response.json()["error"], body
    for query in (
        *("day", "day?day=31", "day?day=2026-12-28&business=other", "appointment?id=x"),
        *(
            "openings?day=2026-12-28&moving=99",
            "conversation?customer=",
            f"search?text={'a' * 101}",
        ),
    ):
        assert (await desk.get(f"/desk/api/{query}")).status_code in (400, 404, 409), query
    for day in "0001-01-01", "9999-12-31":
        assert (await get(desk, "day", day=day))["columns"]
        assert await get(desk, "openings", day=day) == []


async def test_rows_that_plain_sql_wrote_are_shown(url, desk):
    await sql(
        url,
        f"""INSERT INTO appointments (business, starts_at, ends_at, details)
        VALUES ('barber', '{at(11)}', '{at(12)}', '[1]')""",
    )
    *_, unassigned = (await get(desk, "day", day=str(TODAY)))["columns"]
    [card] = unassigned["appointments"]
    assert (await get(desk, "appointment", id=card["id"]))["details"] == {}


async def test_times_are_the_wall_clocks_on_the_day_that_it_changes(url):
    shop = business(timezone="America/New_York", hours={"daily": "01:00-05:00"})
    async with bot_on(url, shop) as bot, signed_in(app_of(bot)) as desk:
        await post(desk, "book", {"request_id": "r", "name": "Ana", "start": "2027-03-14T03:00:00"})
        [column] = (await get(desk, "day", day="2027-03-14"))["columns"]
    assert column["hours"] == [{"start": "2027-03-14T01:00", "end": "2027-03-14T05:00"}]
    assert column["appointments"][0]["start"] == "2027-03-14T03:00"


async def test_answering_a_lapsed_hand_off_renews_it(url, bot):
    await tell(bot, "a", "I want to talk to a person")
    await bot.desk.send("b", "Nobody delivers this")
    async with (
        bot_on(url, bot.business, now=START + timedelta(3)) as later,
        signed_in(app_of(later)) as desk,
    ):
        *_, overdue = (await get(desk, "inbox"))["tasks"]
        await post(desk, "reply", {"customer_id": "a", "text": "Sorry!", "request_id": "r"})
        assert (await tell(later, "a", "about Tuesday")).reply is None
    assert (overdue["customer"]["id"], overdue["kind"]) == ("b", "stuck")


async def test_misses_are_grouped_and_return_after_they_were_dismissed(url, bot, desk):
    await tell(bot, "a", "Qwfp zxcv?")
    await tell(bot, "b", "qwfp zxcv")
    [miss] = (await get(desk, "inbox"))["misses"]
    await post(desk, "tick-off", {"task_id": miss["id"]})
    assert miss["times"] == 2 and (await get(desk, "inbox"))["misses"] == []
    async with bot_on(url, bot.business, now=at(9, day=TUESDAY)) as later:
        await tell(later, "c", "qwfp zxcv")
    assert [each["times"] for each in (await get(desk, "inbox"))["misses"]] == [3]


async def test_a_customer_is_listed_by_the_name_that_they_gave(bot, desk):
    await tell(bot, "web:d61f", "book physio with Omar on Tuesday at 11am", "Ana Gil")
    await tell(bot, "web:d61f", "I want to talk to a person")
    [task] = (await get(desk, "inbox"))["tasks"]
    assert task["customer"]["name"] == "Ana Gil"


async def test_an_unsent_message_shows_once_and_as_unsent(bot, desk):
    await bot.handle("a", "hello", deliver=True)
    [reply] = await bot.desk.claim_outgoing()
    await bot.desk.fail(reply.token, "Refused.")
    await bot.desk.send("a", "Came back")
    [message] = await bot.desk.claim_outgoing()
    await bot.desk.acknowledge(message.token)
    await bot.desk.bounce(message, "Refused later.")
    await bot.desk.send("a", "Held up")
    lines = (await get(desk, "conversation", customer="a"))["lines"]
    assert [each["from"] for each in lines] == ["customer", "failed", "failed", "queued"]


async def test_erasing_in_a_folder_leaves_no_copy_at_the_front(url, tmp_path):
    async with two_businesses(url, tmp_path) as board, signed_in(app_of(board)) as desk:
        await tell(board, "a", board.bots["salon"].name, "a person please, about my rash")
        assert "rash" in str(await sql(url, "SELECT text FROM booking_messages"))
        await desk.post("/desk/api/erase?business=salon", json={"customer_id": "a"})
    assert await sql(url, "SELECT text FROM booking_messages") == []


def test_the_page_can_word_every_refusal():
    sources = (ROOT / "booking").glob("**/*.py")
    text = "".join(
        file.read_text("utf-8")
        for file in sources
        if "desk" in file.parts or "schedule" in file.parts
    )
    reasons = set(re.findall(r'reason="(\w+)"', text))
    assert len(reasons) > 15 and reasons <= WORDS["en"]["errors"].keys()


def test_both_languages_have_every_word_with_the_same_blanks():
    def blanks(words):
        if isinstance(words, dict):
            return {key: blanks(each) for key, each in words.items()}
        return set(re.findall(r"\{\w+\}", str(words)))

    assert blanks(WORDS["es"]) == blanks(WORDS["en"])
    scripts = "".join(
        file.read_text("utf-8") for file in ROOT.glob("booking/contrib/web/desk/static/*.js")
    )
    used = set(re.findall(r'(?:(?<!/)\bwords\.|say\(")(\w+)', scripts))
    assert len(used) > 50 and used <= WORDS["en"].keys()


@pytest.mark.parametrize("slot", ["phone", "mobile"])
async def test_half_a_phone_number_is_refused(sqlite_url, slot):
    asks = [{"slot": "mobile", "kind": "phone", "ask": "Your mobile?"}]
    booking, whole = BOOKING | {"start": "2026-12-28T11:00:00"}, {slot: "07700 900123 (mum)"}
    async with (
        bot_on(sqlite_url, business(**STUDIO, questions=asks)) as bot,
        signed_in(app_of(bot)) as desk,
    ):
        assert (await post(desk, "book", booking | {"details": {slot: "123"}}))["error"] == "phone"
        about = {
            "id": (await post(desk, "book", booking | {"details": whole}))["id"],
            "revision": 0,
        }
        assert (await post(desk, "edit", about | {"details": {slot: "n/a"}}))["error"] == "phone"
        assert (await bot.desk.appointment(about["id"])).details == whole
        assert await post(desk, "edit", about | {"details": {slot: None}}) is None


async def test_a_request_to_be_erased_is_one_task(bot, desk):
    await tell(bot, "a", "please delete my data")
    await tell(bot, "b", "I want to talk to a person")
    tasks = (await get(desk, "inbox"))["tasks"]
    assert [(a["kind"], a["customer"]["id"]) for a in tasks] == [("person", "b"), ("erase", "a")]
    assert await get(desk, "counts") == {bot.id: 2}


async def test_a_number_finds_its_booking_only_if_the_desk_chose_whatsapp(bot, desk):
    def form(hour, phone, **more):
        start = {"start": f"2026-12-29T{hour}:00:00", "request_id": str(hour), "name": f"N{hour}"}
        return BOOKING | start | {"phone": phone, "details": {"phone": phone}} | more

    await post(desk, "book", form(10, "07700 900123"))
    made = await post(desk, "book", form(11, "07700 900123", whatsapp=True))
    theirs = await bot.desk.appointments_of("whatsapp:+447700900123")
    assert [each.id for each in theirs] == [made["id"]]
    for phone in "07700 900123 (her mother)", "":
        refused = await post(desk, "book", form(12, phone, whatsapp=True))
        assert refused == {"error": "only_a_number"}
    corrected = form(11, "07700 900124", whatsapp=True, despite=["went_through"])
    assert await post(desk, "book", corrected) == {"error": "another_chat"}


async def test_a_block_says_beforehand_what_becomes_of_each_booking(bot, desk):
    await physio(bot, at(11), "Ana", staff=None)
    await physio(bot, at(12), "Ben")
    await bot.desk.book(at(16), "Dev", service="Yoga")
    block = BLOCK | {"staff": "Hannah", "end": "2026-12-28T17:00:00"}
    listed = (await post(desk, "block", block))["in_the_way"]
    assert [each["goes_to"] for each in listed] == ["Omar", None, None]
    done = await post(desk, "block", block | {"displacing": [each["id"] for each in listed]})
    assert [each["status"] for each in done["displaced"]] == ["booked", "cancelled", "cancelled"]
