"""An edit of the business file changes no booking in silence."""

import asyncio
import re
import shlex
import shutil
import tomllib
from datetime import UTC, date, datetime, time, timedelta

import pytest

from booking import BookingError, Business, Taken
from booking.appointments.edits import accept_edit, check_against_stored
from booking.cli import main
from booking.db.database import Database
from tests.outbox.conftest import drain
from tests.support import A_TUESDAY, BUSINESSES, ROOT, START, bot_on, business, sql, tell

DAY = date(2026, 12, 30)  # a Wednesday
EVE = datetime(2026, 12, 29, 19)
SHOP = """
id = "shop"
name = "Shop"
timezone = "Europe/London"
waiting_list = true
hours = { daily = "09:00-20:00" }
resources = { basin = 2 }
services = [
  { name = "Cut" },
  { name = "Colour", needs = ["basin"] },
  { name = "Yoga", capacity = 3, starts = { wed = "18:00" } },
]
staff = [{ name = "Al" }, { name = "Bo", services = ["Cut", "Colour"] }]
"""
RENAMED = '"Colour"]', '"Tint"]', '"Colour", needs', '"Tint", aliases = ["Colour"], needs'


def shop(*edits):
    text = SHOP
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return Business(**tomllib.loads(text))


async def book(bot, hour, name, service=None, staff=None, day=DAY, **more):
    start = datetime.combine(day, time(hour))
    return await bot.desk.book(start, name, customer_id=name, service=service, staff=staff, **more)


async def reminded(bot):
    names = []
    while batch := await bot.desk.claim_outgoing():
        names += [each.customer_id for each in batch if each.kind == "reminder"]
        for each in batch:
            await bot.desk.acknowledge(each.token)
    return sorted(names)


async def stranded(url, edited):
    async with bot_on(url, edited) as bot:
        return {each.name: each.stranded for each in await bot.desk.stranded()}


@pytest.fixture
async def booked(url):
    async with bot_on(url, shop()) as bot:
        await book(bot, 9, "a", "Cut", "Al")
        await book(bot, 10, "b", "Colour", "Al")
        await book(bot, 10, "c", "Colour", "Bo")
        await book(bot, 18, "d", "Yoga")
        await book(bot, 18, "e", "Yoga")
    return url


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (["waiting_list = true", "closed = ['12-30']"], dict.fromkeys("abcde", "closed")),
        (["09:00-", "09:15-"], {"a": "hours"}),
        (['"Bo",', '"Bo", days_off = [2026-12-30],'], {"c": "off"}),
        (['["Cut", "Colour"]', '["Cut"]'], {"c": "off"}),
        ([', { name = "Bo", services = ["Cut", "Colour"] }', ""], {"c": "person"}),
        (['{ name = "Cut" },', "", '"Cut", ', ""], {"a": "service"}),
        (["basin = 2", "", ', needs = ["basin"]', ""], {"b": "room", "c": "room"}),
        (["basin = 2", "basin = 1"], {"c": "room"}),
        (['"18:00"', '"18:30"'], {"d": "class", "e": "class"}),
        (["capacity = 3", "capacity = 1"], {"e": "full"}),
        (["basin", "sink", '"Shop"', '"New Shop"', "Europe/London", "Europe/Lisbon"], {}),
    ],
)
async def test_what_no_longer_fits_is_listed_and_not_reminded(booked, edits, expected):
    assert await stranded(booked, shop(*edits)) == expected
    async with bot_on(booked, shop(*edits), EVE) as bot:
        assert await reminded(bot) == sorted(set("abcde") - expected.keys())
    assert await stranded(booked, shop()) == {}


async def test_it_is_listed_until_it_is_moved_cancelled_or_kept(booked):
    later = shop("09:00-", "11:00-")
    async with bot_on(booked, later) as bot:
        a, b, c = await bot.desk.stranded()
        await bot.desk.move(a.id, datetime(2026, 12, 30, 12))
        await bot.desk.cancel(b.id)
        await bot.desk.keep(c.id)
        await book(bot, 7, "forced", "Cut", force=True)
        with pytest.raises(BookingError, match="not stranded"):
            await bot.desk.keep(a.id)
    assert await stranded(booked, shop("09:00-", "10:30-")) == {}
    async with bot_on(booked, later, EVE) as bot:
        assert await reminded(bot) == ["a", "c", "d", "e", "forced"]
    closed = await stranded(booked, shop("waiting_list = true", "closed = [2026-12-30]"))
    assert closed["c"] == closed["forced"] == "closed"


async def test_a_reminder_that_was_queued_is_withdrawn(booked):
    async with bot_on(booked, shop()) as bot:
        await reminded(bot)
    async with bot_on(booked, shop(), EVE) as bot:
        for each in await bot.desk.claim_outgoing():
            await bot.desk.fail(each.token, "down", retry_after=timedelta(0))
    async with bot_on(booked, shop("09:00-", "11:00-"), EVE) as bot:
        assert await reminded(bot) == ["d", "e"]


async def test_what_a_worker_with_the_old_file_books_meanwhile_is_found(url):
    edited = shop("09:00-", "11:00-")
    async with bot_on(url, shop()) as old:
        assert await stranded(url, edited) == {}
        await book(old, 9, "a", "Cut")
    assert await stranded(url, edited) == {"a": "hours"}


async def test_opening_an_unchanged_file_is_one_query(booked, monkeypatch):
    await stranded(booked, shop())
    database, queries = Database(booked), []
    run = database.run
    monkeypatch.setattr(database, "run", lambda q, **keys: queries.append(q) or run(q, **keys))
    await check_against_stored(database, shop(), EVE.astimezone())
    await database.close()
    assert [each.only_reads for each in queries] == [True]


async def test_a_rename_is_refused_until_the_old_name_is_an_alias(booked):
    async with bot_on(booked, shop()) as bot:
        await book(bot, 18, "f", "Yoga")
        await bot.desk.wait("w", DAY, service="Yoga", name="W")
    with pytest.raises(BookingError, match=r"'Yoga' has bookings.*'Flow' is new.*aliases"):
        await stranded(booked, shop('"Yoga"', '"Flow"'))
    renamed = shop('"Yoga"', '"Flow", aliases = ["yoga"]', '"Al"', '"Alex", aliases = "Al"')
    async with bot_on(booked, renamed, EVE) as bot:
        assert await bot.desk.stranded() == []
        assert {each.staff for each in await bot.desk.agenda(DAY)} == {"Alex", "Bo"}
        with pytest.raises(Taken):
            await book(bot, 18, "g", "Flow")
        assert [each.wish.service for each in await bot.desk.waiting()] == ["Flow"]
        sent = await bot.desk.claim_outgoing()
        assert "w" not in [each.customer_id for each in sent]
        assert not any("Yoga" in each.reply.text for each in sent if each.kind == "reminder")


async def test_people_with_ids_can_be_renamed_swapped_or_replaced(booked):
    ids = ['name = "Al"', 'id = "1", name = "Al"', 'name = "Bo"', 'id = "2", name = "Bo"']
    await stranded(booked, shop(*ids))
    swapped = shop(*ids, '"Al"', '"X"', '"Bo"', '"Al"', '"X"', '"Bo"')
    async with bot_on(booked, swapped) as bot:
        assert [each.staff for each in await bot.desk.agenda(DAY)][:3] == ["Bo", "Bo", "Al"]
    await stranded(booked, shop(*ids))
    assert await stranded(booked, shop(*ids, '"2", name = "Bo"', '"3", name = "Cy"')) == {
        "c": "person"
    }


async def test_an_alias_that_was_there_before_renames_nothing(url):
    async with bot_on(url, shop('"Colour", needs', '"Colour", aliases = "cut", needs')) as bot:
        await book(bot, 9, "a", "Cut")
    edits = '"Colour", needs', '"Colour", aliases = "cut", needs', '{ name = "Cut" },', ""
    assert await stranded(url, shop(*edits, '"Cut", ', "")) == {"a": "service"}


@pytest.mark.parametrize(
    ("answer", "clocks", "listed"),
    [("keep-clock-times", [9, 10], None), ("keep-instants", [10, 11], "clock")],
)
async def test_a_new_zone_keeps_the_clock_times_or_the_instants(url, answer, clocks, listed):
    async with bot_on(url, shop()) as bot:
        for hour in 9, 10:
            await book(bot, hour, str(hour), "Cut", "Al", day=A_TUESDAY)
    madrid = shop("London", "Madrid")
    with pytest.raises(BookingError, match=r"09:00 would be at .* 10:00.*--keep-clock-times"):
        await stranded(url, madrid)
    for _ in range(2):
        await accept_edit(url, madrid, answer)
    async with bot_on(url, madrid) as bot:
        agenda = await bot.desk.agenda(A_TUESDAY)
        assert [each.starts_at.astimezone(madrid.zone).hour for each in agenda] == clocks
        assert [each.stranded for each in agenda] == [listed] * 2


async def test_what_a_release_stored_in_gmt_keeps_its_clock_time(url):
    july = date(2027, 7, 6)
    async with bot_on(url, shop("Europe/London", "UTC")) as bot:
        await book(bot, 10, "a", "Cut", day=july)
    await sql(url, "DELETE FROM booking_businesses")
    async with bot_on(url, shop("Europe/London", "GMT")) as bot:
        [found] = await bot.desk.agenda(july)
        assert f"{found.starts_at.astimezone(bot.business.zone):%R %Z}" == "10:00 BST"


async def test_two_files_with_no_id_stay_apart_and_a_renamed_one_carries_on(url):
    async with bot_on(url, business(id="default")) as bot:
        await book(bot, 16, "a")
    with pytest.raises(BookingError, match=r'id of its own.*aliases = \["Fleet Lane Barber"\]'):
        await stranded(url, business(id="default", name="Willow"))
    for more in {"aliases": ["Fleet Lane Barber"]}, {}:
        async with bot_on(url, business(id="default", name="Willow", **more)) as bot:
            assert len(await bot.desk.agenda(DAY)) == 1


@pytest.mark.parametrize("is_recorded", [True, False])
async def test_a_changed_id_is_refused(booked, is_recorded):
    if not is_recorded:
        await sql(booked, "DELETE FROM booking_businesses")
    with pytest.raises(BookingError, match=r'write id = "shop".*--new-business'):
        await stranded(booked, shop('"shop"', '"north"'))
    assert await stranded(booked, shop('"shop"', '"south"', '"Al"', '"Cy"', '"Bo"', '"Di"')) == {}


def test_a_branch_whose_file_stands_beside_the_first_opens(url, tmp_path, capsys):
    def run(file, *arguments):
        return main([*arguments, "--db", url, "--business", str(tmp_path / file)])

    for file, text in ("north", SHOP), ("south", SHOP.replace('"shop"', '"south"')):
        (tmp_path / file).write_text(text)
        assert run(file, "add", str(A_TUESDAY), "10:00", "Robin", "--service", "Cut") == 0
    (tmp_path / "copy").write_text(SHOP.replace('"Shop"', '"Shop East"'))
    assert run("copy", "agenda") == 1
    assert "id of its own" in capsys.readouterr().err


def test_the_commands_that_a_refusal_names_settle_it(url, tmp_path, capsys):
    file = tmp_path / "my shop.toml"

    def run(*arguments):
        status = main([*arguments, "--db", url, "--business", str(file)])
        return status, "".join(capsys.readouterr())

    file.write_text(SHOP)
    run("add", str(A_TUESDAY), "10:00", "Robin", "--service", "Cut", "--staff", "Bo")
    file.write_text(SHOP.replace('"Bo"', '"Cy"').replace("London", "Madrid"))
    said = run("check")[1]
    for status in 1, 0:  # the person, and then the zone
        command = shlex.split(re.search("`booking (accept .*?)`", said)[1])
        assert main([*command, "--db", url]) == status
        said = capsys.readouterr().err
    status, said = run("check")
    assert status == 1 and f"{A_TUESDAY} 10:00  Robin: its person is no longer" in said
    assert run("keep", "--all") == (0, "Kept 1.\n")
    status, said = run("check")
    assert status == 0 and ".toml), and the database" in said


@pytest.mark.parametrize("command", ["prune", "agenda", "chat", "sync", "check"])
def test_no_command_acts_on_the_demo_beside_a_real_business(url, command, capsys):
    assert main(["migrate", "--db", url]) == 0
    assert asyncio.run(sql(url, "SELECT 1 FROM booking_businesses")) == []
    assert main(["agenda", "--db", url, "--business", str(BUSINESSES / "barber.toml")]) == 0
    assert main([command, "--db", url]) == 1
    assert "holds the business 'barber'" in capsys.readouterr().err


def test_a_lone_business_can_move_into_a_folder(url, tmp_path):
    barber = shutil.copytree(ROOT / "docs/examples/businesses/barber", tmp_path / "all" / "barber")
    assert main(["add", str(A_TUESDAY), "10:00", "Al", "--db", url, "--business", str(barber)]) == 0
    assert main(["check", "--db", url, "--business", str(barber.parent)]) == 0


async def test_a_stranded_booking_needs_no_notice_and_is_not_said_to_stand(booked):
    closed = shop("waiting_list", "cancel_notice_hours = 48\nclosed = [2026-12-30]\nwaiting_list")
    async with bot_on(booked, closed, EVE) as bot:
        assert "another look" in (await tell(bot, "a", "running 10 minutes late")).reply.text
        assert "another look" in (await tell(bot, "b", "cancel it", "never mind")).reply.text
        assert (await tell(bot, "c", "cancel it", "yes")).appointment.status == "cancelled"
        await bot.desk.keep(2)
        assert "48 hours" in (await tell(bot, "b", "cancel it")).reply.text


@pytest.mark.parametrize("asked", ["colour", "cut and colour"])
async def test_a_draft_follows_a_rename(url, asked):
    async with bot_on(url, shop()) as bot:
        await tell(bot, "a", f"{asked} with Al on Wednesday at 10", "Robin Hale")
    renamed = shop(*RENAMED, '"Al"', '"Alan", aliases = ["Al"]')
    async with bot_on(url, renamed) as bot:
        again = (await tell(bot, "a", "yes")).reply.text
        assert again.startswith("Please check") and "Tint" in again and "Alan" in again
        await tell(bot, "a", "yes")
        last = (await bot.desk.agenda(DAY))[-1]
        assert (last.service, last.staff) == ("Tint", "Alan")


async def test_a_yes_to_a_service_that_has_gone_is_told_so(url):
    async with bot_on(url, shop('"Cut" }', '"Cut" }, { name = "Perm", price = "£80" }')) as bot:
        await tell(bot, "a", "perm on Wednesday at 10", "Robin Hale")
    async with bot_on(url, shop()) as bot:
        assert (await tell(bot, "a", "yes")).reply.text.startswith("I can't find Perm")


async def test_a_notice_that_is_still_to_go_follows_a_rename_and_a_new_zone(booked):
    edited = shop(*RENAMED, "London", "Madrid")
    database = Database(booked, None)
    await check_against_stored(database, edited, START.replace(tzinfo=UTC), ["keep-clock-times"])
    await database.close()
    async with bot_on(booked, edited) as bot:
        told = {each.customer_id: each.reply.text for each in await drain(bot.desk)}
    assert sorted(told) == [*"abcde"] and "10:00 am (b, Tint" in told["b"]


async def test_those_who_wait_for_a_service_hear_that_it_has_gone(url):
    with_perm = shop('"Cut" }', '"Cut" }, { name = "Perm" }')
    async with bot_on(url, shop()) as stale, bot_on(url, with_perm) as bot:
        await bot.desk.wait("a", DAY, service="Perm")
        assert not await drain(stale.desk) and await bot.desk.waiting()
    async with bot_on(url, shop(), EVE) as bot:
        [told] = await drain(bot.desk)
        assert told.kind == "called_off" and not await bot.desk.waiting()


async def test_a_draft_is_told_that_only_another_service_is_left(url):
    async with bot_on(url, business(services=[{"name": "Cut"}, {"name": "Shave"}])) as bot:
        await tell(bot, "a", "a shave on Wednesday at 11", "Robin Hale")
    async with bot_on(url, business(services=[{"name": "Cut"}])) as bot:
        again = await bot.handle("a", "yes")
        assert "can't find Shave" in again.reply.text and "Service: Cut" in again.reply.text
        assert not again.appointment
        assert (await bot.handle("a", "yes")).appointment.service == "Cut"


def test_todo_says_whose_booking_is_stranded_and_why(url, tmp_path, capsys):
    file = tmp_path / "business.toml"
    where = ["--business", str(file), "--db", url]
    file.write_text(SHOP.replace("wed =", "tue ="))
    assert main(["add", str(A_TUESDAY), "18:00", "Sue Lane", "--service", "Yoga", *where]) == 0
    file.write_text(SHOP)
    capsys.readouterr()
    assert main(["todo", *where]) == 0
    assert re.search("Sue Lane.*no such class starts then", capsys.readouterr().out)
