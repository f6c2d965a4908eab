"""From the calendars in a business file to stored busy time."""

import asyncio
import logging
import signal
import sys
import threading
from datetime import date, datetime, time, timedelta

import pytest

from booking import BookingError, Bot, Business, Flow, Step
from booking.cli import main
from booking.contrib.calendars import feeds, keep_synced, sync
from booking.contrib.ical import to_ical
from tests.calendars.support import busy_at, calendar, export, publishing
from tests.storage.helpers import eventually
from tests.support import A_TUESDAY, START, bot_on, business, sql
from tests.web.servers import booking_serve, outcome

DAY = date(2027, 1, 5)
SECRET = "/private-5ecre7/basic.ics"
MORNINGS = calendar("DTSTART:20200101T090000 DURATION:PT3H RRULE:FREQ=DAILY")


def salon(*calendars, **keys):
    jess = {"name": "Jess", "calendars": [str(each) for each in calendars]}
    return business(staff=[jess, {"name": "Sam"}], **keys)


async def busy_hours(bot):
    return [each.starts_at.hour for each in await bot.desk.busy_times(DAY)]


def shop_file(folder, keys):
    folder.mkdir(parents=True, exist_ok=True)
    top = f'name = "Shop {folder.name}"\ntimezone = "UTC"\nhours = {{ daily = "9-17" }}\n'
    (folder / "business.toml").write_text(top + keys)
    return folder / "business.toml"


async def test_files_and_addresses_become_busy_time_and_clashes_are_reported(url, tmp_path):
    (tmp_path / "work.ics").write_text(export("outlook"), "utf-8")
    with publishing({SECRET: export("google").encode()}) as base:
        async with bot_on(url, salon(base + SECRET, tmp_path / "work.ics")) as bot:
            made = await bot.desk.book(datetime(2027, 1, 5, 10, 30), "Robin", staff="Jess")
            report = await sync(bot)
            assert (report.read, report.failed) == (
                ["Calendar 1 of Jess", "Calendar 2 of Jess"],
                {},
            )
            assert [each.id for each in report.clashes] == [made.id]
            assert time(10) not in await bot.desk.free_times(DAY, staff="Jess")
            assert time(10) in await bot.desk.free_times(DAY, staff="Sam")
            assert await bot.desk.free_times(date(2027, 1, 15), staff="Jess") == []


async def test_a_failing_feed_keeps_its_copy_and_its_secret(url, caplog):
    caplog.set_level(logging.DEBUG)
    pages = {SECRET: busy_at(10), "/other": busy_at(14)}
    with publishing(pages) as base:
        async with bot_on(url, salon(base + SECRET, base + "/other")) as bot:
            await sync(bot)
            pages["/other"] = busy_at(15)
            for page in (404, {}, SECRET.encode()), SECRET.encode(), b" " * 11 * 2**20:
                pages[SECRET] = page
                report = await sync(bot)
                assert list(report.failed) == ["Calendar 1 of Jess"]
                assert await busy_hours(bot) == [10, 15]
                assert "5ecre7" not in f"{report} {bot.business} {caplog.text}"
            assert "5ecre7" not in str(await sql(url, "SELECT * FROM booking_busy_times"))
            pages[SECRET] = calendar()
            assert not (await sync(bot)).failed
            assert await busy_hours(bot) == [15]


async def test_a_copy_goes_with_its_calendar_but_not_before_its_replacement_works(url, tmp_path):
    old, new = tmp_path / "old.ics", tmp_path / "new.ics"

    async def after_syncing(*calendars):
        async with bot_on(url, salon(*calendars)) as bot:
            await bot.desk.set_busy("crm", [(datetime(2027, 1, 5, 16), datetime(2027, 1, 5, 17))])
            await sync(bot)
            return await busy_hours(bot)

    old.write_bytes(busy_at(10))
    assert await after_syncing(old) == [10, 16]
    assert await after_syncing(new) == [10, 16]
    new.write_bytes(busy_at(12))
    assert await after_syncing(new) == [12, 16]
    assert await after_syncing() == [16]


async def test_ticking_off_a_calendar_that_has_no_copy_says_what_to_do(url, tmp_path):
    async with bot_on(url, salon(tmp_path / "jess.ics"), START) as bot:
        [task] = await bot.desk.tasks()
        with pytest.raises(BookingError, match="booking sync"):
            await bot.desk.tick_off(task.id)


async def test_the_chat_stops_offering_a_person_whose_calendar_has_no_good_copy(url, tmp_path):
    file = tmp_path / "jess.ics"

    async def after(hours, *calendars, syncing=True):
        """Whether Jess is offered, and what the desk is told."""
        async with bot_on(url, salon(*calendars), START + timedelta(hours=hours)) as bot:
            if syncing:
                await sync(bot)
            assert await bot.desk.free_times(DAY, staff="Sam")
            assert await bot.desk.openings(DAY, staff="Jess")
            told = sorted(task.text for task in await bot.desk.tasks())
            return bool(await bot.desk.free_times(DAY, staff="Jess")), told

    assert await after(0, file, syncing=False) == (False, ["Jess"])
    assert await after(0, file) == (False, ["Calendar 1 of Jess", "Jess"])
    file.write_bytes(calendar())
    assert await after(1, file) == (True, [])
    assert await after(1, file, tmp_path / "new.ics", syncing=False) == (False, ["Jess"])
    assert await after(1, syncing=False) == (True, [])
    assert await after(25, file, syncing=False) == (False, ["Jess"])
    file.unlink()
    assert await after(24, file) == (True, ["Calendar 1 of Jess"])
    assert await after(25, file) == (False, ["Calendar 1 of Jess", "Jess"])
    assert await after(26) == (True, [])


async def test_what_was_skipped_is_reported_by_its_day(sqlite_url, tmp_path):
    (tmp_path / "a.ics").write_text(export("google"), "utf-8")
    async with bot_on(sqlite_url, salon(tmp_path / "a.ics")) as bot:
        for _ in range(2):  # the second time, it is not parsed
            [remark] = (await sync(bot)).remarks
            assert remark.endswith("reminders, and block nothing: 2027-01-06, 2028-01-06.")
            assert await busy_hours(bot) == [10]


async def test_our_own_export_coming_back_is_not_busy_time(sqlite_url, tmp_path):
    async with bot_on(sqlite_url, business(calendars=[str(tmp_path / "back.ics")])) as bot:
        made = await bot.desk.book(datetime(2027, 1, 5, 10), "Robin")
        (tmp_path / "back.ics").write_bytes(to_ical(bot.business, [made]) + busy_at(14))
        assert (await sync(bot)).clashes == []
        assert await busy_hours(bot) == [14]


async def test_two_calendars_may_mean_different_zones_by_one_name(sqlite_url, tmp_path):
    (tmp_path / "a.ics").write_text(export("outlook"), "utf-8")
    (tmp_path / "b.ics").write_text(export("outlook").replace(":-0400", ":-0700"), "utf-8")
    async with bot_on(sqlite_url, salon(tmp_path / "a.ics", tmp_path / "b.ics")) as bot:
        await sync(bot)
        found = await bot.desk.busy_times(date(2027, 3, 16))
    assert [each.starts_at.hour for each in found] == [13, 16]


async def test_a_read_that_does_not_end_is_stopped(sqlite_url, monkeypatch):
    monkeypatch.setattr(feeds, "READ_SECONDS", 1)
    with publishing({SECRET: lambda request: request.rfile.read()}) as base:
        async with bot_on(sqlite_url, salon(base + SECRET)) as bot:
            assert "more than 1 seconds" in (await sync(bot)).failed["Calendar 1 of Jess"]


async def test_no_turn_waits_for_a_sync_and_leaving_ends_it(sqlite_url):
    asked, hung_up = threading.Event(), threading.Event()

    def silent(request):
        asked.set()
        request.rfile.read()
        hung_up.set()

    with publishing({SECRET: silent}) as base:
        async with bot_on(sqlite_url, salon(base + SECRET)) as bot, keep_synced(bot):
            assert await asyncio.to_thread(asked.wait, 15)
            assert (await bot.handle("a", "book 5 January")).reply.options
            assert not hung_up.is_set()
        assert hung_up.wait(5)


async def test_syncing_goes_on_after_a_failure_and_logs_a_clash_once(sqlite_url, caplog):
    answers = [(500, {}, b""), (200, {}, busy_at(10)), (200, {}, busy_at(10, 14))]

    def page(request):
        request.answer(*(answers.pop(0) if len(answers) > 1 else answers[0]))

    with publishing({SECRET: page}) as base:
        async with bot_on(sqlite_url, salon(base + SECRET)) as bot:
            for hour in 10, 14:
                await bot.desk.book(datetime(2027, 1, 5, hour), "Robin", staff="Jess")

            async def has_all():
                return "Appointment 2" in caplog.text

            async with keep_synced(bot, every=timedelta(milliseconds=10)):
                await eventually(has_all)
    assert "Calendar 1 of Jess was not updated: the server answered 500" in caplog.text
    assert caplog.text.count("Appointment 1 (Tue 2027-01-05 10:00 with Jess) clashes") == 1


def test_the_command_covers_a_folder_and_fails_if_a_calendar_does(sqlite_url, tmp_path, capsys):
    shops, day = tmp_path / "shops", str(A_TUESDAY)
    one = ["--db", sqlite_url, "--business", str(shops / "a" / "business.toml")]
    with publishing({SECRET: (403, {}, b"")}) as base:
        shop_file(shops / "a", 'id = "a"\ncalendars = "mine.ics"')
        (shops / "a" / "mine.ics").write_bytes(MORNINGS)
        shop_file(shops / "b", f'id = "b"\n[[staff]]\nname = "Jo"\ncalendars = ["{base}{SECRET}"]')
        assert main(["add", day, "10:00", "Robin", *one]) == 0
        assert main(["sync", "--db", sqlite_url, "--business", str(shops)]) == 1
        out, err = capsys.readouterr()
        assert main(["check", "--db", sqlite_url, "--business", str(shops)]) == 1
        assert "Calendar 1 of Jo was not updated" in capsys.readouterr().out
    assert "Shop a: Calendar 1 of the business is up to date." in out
    assert f"{day} 10:00) clashes" in out
    assert "Shop b: Calendar 1 of Jo was not updated: the server answered 403" in err
    assert "5ecre7" not in out + err
    assert main(["free", day, *one]) == 0
    assert capsys.readouterr().out.startswith("12:00")
    assert main(["sync", *one]) == 0


@pytest.mark.parametrize("is_folder", [False, True])
async def test_serve_syncs(sqlite_url, tmp_path, is_folder):
    with publishing({SECRET: MORNINGS}) as base:
        file = shop_file(tmp_path / "shops" / "a", f'id = "a"\ncalendars = ["{base}{SECRET}"]')
        served = tmp_path / "shops" if is_folder else file
        options = "--db", sqlite_url, "--business", served, "--port", 0
        async with booking_serve(*options) as (process, _):
            await eventually(lambda: sql(sqlite_url, "SELECT 1 FROM booking_busy_times"))
            process.send_signal(signal.SIGTERM)
            code, output = await outcome(process)
            assert code == 0 and "calendar" not in output.lower()


async def test_only_a_business_with_calendars_needs_the_extra(sqlite_url, monkeypatch):
    monkeypatch.setitem(sys.modules, "recurring_ical_events", None)
    monkeypatch.delitem(sys.modules, "booking.contrib.calendars.events", raising=False)
    async with bot_on(sqlite_url) as bot:
        assert (await sync(bot)).read == []
    async with bot_on(sqlite_url, salon("jess.ics")) as bot:
        with pytest.raises(BookingError, match=r'pip install ".\[calendars\]"'):
            async with keep_synced(bot):
                pass


@pytest.mark.parametrize(
    "line",
    [
        "calendars = [https://calendar.example/5ecre7.ics]",
        "calendars = [“https://calendar.example/5ecre7.ics”]",
        'calendars = [\n"a.ics"\n"webcal://calendar.example/5ecre7.ics"]',
        'calendars = "calendar.example/5ecre7.ics',
        'calendars = { work = "https://calendar.example/5ecre7.ics" }',
        'calendar = "https://calendar.example/5ecre7.ics"',
    ],
)
@pytest.mark.parametrize("under", ["", '[[staff]]\nname = "Jo"\n'])
def test_a_mistake_in_the_business_file_does_not_show_an_address(tmp_path, under, line):
    with pytest.raises(BookingError) as error:
        Business.load(shop_file(tmp_path, under + line))
    assert "5ecre7" not in str(error.value)


async def test_a_bot_with_no_business_is_told_that_it_needs_one(sqlite_url):
    async with Bot(
        sqlite_url, flows=[Flow("note", ["text"], {"text": Step(ask="What?")}, triggers=["note"])]
    ) as bot:
        with pytest.raises(BookingError, match="a business on our calendar"):
            await sync(bot)
        with pytest.raises(BookingError, match="a business on our calendar"):
            async with keep_synced(bot):
                pass
