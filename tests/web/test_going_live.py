"""Commands of docs/going-live.md, run as they are written but in another folder."""

import re
import shutil
import subprocess
import sys
from datetime import date, datetime

import pytest

from tests.support import ROOT, bot_on, unavailable

PAGE = (ROOT / "docs" / "going-live.md").read_text("utf-8")
BACK_UP = re.findall("ExecStart=/bin/sh -c '(.*)'", PAGE)[0].replace("$$", "$").replace("%%", "%")
RESTORE = re.findall("runuser -u booking -- (sqlite3 .*)", PAGE)[0]


@pytest.fixture
def run(tmp_path):
    if not shutil.which("sqlite3"):
        unavailable("No sqlite3 on PATH.")
    for folder in "lib", "backups":
        (tmp_path / folder / "booking").mkdir(parents=True)
    return lambda command: subprocess.call(command.replace("/var/", ""), shell=True, cwd=tmp_path)


async def names_in(url):
    async with bot_on(url) as bot:
        return [each.name for each in await bot.desk.agenda(date(2026, 12, 29))]


async def test_a_backup_is_restored_and_a_missing_one_erases_nothing(run, tmp_path):
    url = f"sqlite:///{tmp_path}/lib/booking/booking.db"
    async with bot_on(url) as bot:
        await bot.desk.book(datetime(2026, 12, 29, 10), "Ana")
        assert run(BACK_UP) == 0
        await bot.desk.book(datetime(2026, 12, 29, 11), "Ben")
    [copy] = (tmp_path / "backups" / "booking").glob("*.db")
    assert run(RESTORE.replace("Mon.db", "Never.db")) != 0
    assert await names_in(url) == ["Ana", "Ben"]
    assert run(RESTORE.replace("Mon.db", copy.name)) == 0
    assert await names_in(url) == ["Ana"]


def test_the_business_file_is_written_where_the_settings_look_for_it(tmp_path):
    [commands] = re.findall(r"^mkdir .*\n.* init .*", PAGE, re.MULTILINE)
    commands = commands.replace("/opt/booking/bin/", f"'{sys.executable}' -m ")
    subprocess.run(commands.replace("/etc/", ""), shell=True, cwd=tmp_path, check=True)
    [named] = set(re.findall(r"(?:BOOKING_BUSINESS=|--business )/etc/(\S+)", PAGE))
    assert (tmp_path / named).is_file()
