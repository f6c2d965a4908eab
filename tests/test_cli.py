import asyncio
import csv
import io
import json
import os
import subprocess
import sys
from datetime import timedelta

import icalendar
import pytest

from booking import Business
from booking.cli import main
from tests.support import A_TUESDAY, ROOT, sql

DAY = str(A_TUESDAY)


def piped(folder, lines, *arguments):
    command = [sys.executable, "-m", "booking", "chat", *arguments]
    return subprocess.run(
        command, cwd=folder, input=lines, capture_output=True, check=True
    ).stdout.decode()


@pytest.fixture
def run(url, capsys):
    def command(*arguments, status=0):
        assert main([*arguments, "--db", url]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return command


def test_a_piped_chat_resumes_after_a_restart(tmp_path):
    first = piped(tmp_path, b"book\r\n\xff\x00\n" + DAY.encode(), "--slots")
    assert first.splitlines()[-1] == f'slots_filled: {{"date": "{DAY}"}}'
    assert "You're booked" in piped(tmp_path, "11am\nJosé\nyes\n".encode())
    assert (tmp_path / "booking.db").exists()


def test_init_writes_a_file_that_works_with_its_examples_switched_on(tmp_path, capsys):
    file = tmp_path / "business.toml"
    assert [main(["init", str(file)]) for _ in range(2)] == [0, 1]
    assert "File exists" in capsys.readouterr().err
    lines = file.read_text("utf-8").splitlines()
    is_example = lambda line: line.startswith("# [") or (line[:1] == "#" and " = " in line)  # noqa: E731
    file.write_text("\n".join(line[2:] if is_example(line) else line for line in lines), "utf-8")
    assert "1 High Street" in piped(tmp_path, b"parking?", "--business", "business.toml")


def test_init_gives_each_business_an_id_of_its_own(tmp_path):
    files = [tmp_path / "one.toml", tmp_path / "two.toml"]
    assert [main(["init", str(file)]) for file in files] == [0, 0]
    assert len({"demo", "default", *(Business.load(file).id for file in files)}) == 4


def test_json_escapes_what_could_steer_a_terminal(run):
    name = "José\x9b2J\u202e\x7f\U000e0041 Paz"
    run("add", DAY, "11:00", name)
    for printed in run("agenda", DAY, "--json"), run("changes", "--json"):
        assert "José" in printed and printed.replace("\n", "").isprintable()
        assert json.loads(printed)[0]["name"] == name


def test_the_desks_day(run):
    assert "up to date" in run("migrate")
    assert "Booked 1" in run("add", DAY, "11:00", "Robin", "--customer", "a")
    assert "overlaps" in run("add", DAY, "11:15", "Sam", status=1)
    assert "Blocked 2" in run("block", DAY, "12:00", "24:00", "--reason", "Training")
    assert run("free", DAY).split()[-2:] == ["10:30", "11:30"]
    assert "Moved 1" in run("move", "1", DAY, "11:30")
    assert f"1   {DAY} 11:30  {DAY} 12:00  booked" in run("agenda", DAY)
    assert "Cancelled 2" in run("cancel", "2")
    assert "is cancelled" in run("cancel", "2", status=1)
    assert [row["kind"] for row in json.loads(run("changes", "--after", "2", "--json"))] == [
        "moved",
        "cancelled",
    ]
    assert run("forget", "a") == "Erased.\n"
    assert "nothing stored" in run("forget", "a", status=1)
    assert run("prune") == "Removed 0 messages and 0 drafts.\n"


def test_conversations_are_listed_with_their_step(run, url, tmp_path):
    piped(tmp_path, f"book {DAY}\nhuman".encode(), "--db", url, "--customer", "c")
    (row,) = json.loads(run("conversations", "--json"))
    assert (row["customer_id"], row["step"], row["slots_filled"]) == ("c", "time", {"date": DAY})
    assert run("release", "c") == "Released.\n"


def test_a_customers_text_stays_text_in_every_format(run):
    name = '=cmd|"x",y\r\nEND:VEVENT\x1b[2J é'
    run("add", DAY, "11:00", name, "--customer", "+4477")
    assert json.loads(run("agenda", DAY, "--json"))[0]["name"] == name
    assert "\x1b" not in run("agenda", DAY)
    (row,) = csv.DictReader(io.StringIO(run("agenda", DAY, "--csv").lstrip("\ufeff")))
    assert (row["name"][:11], row["customer_id"]) == ('\'=cmd|"x",y', "'+4477")
    (event,) = icalendar.Calendar.from_ical(run("agenda", DAY, "--ical")).walk("VEVENT")
    assert event["summary"] == '=cmd|"x",y  END:VEVENT [2J é'
    assert event["dtend"].dt - event["dtstart"].dt == timedelta(minutes=30)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["agenda", "31/12"], "'31/12' is not a day"),
        (["agenda", "2027-01-02", "2027-01-01"], "before the first"),
        (["add", DAY, "4pm", "Robin"], "'4pm' is not a time"),
        (["add", "9999-12-31", "24:00", "Robin"], "out of range"),
        (["cancel", "9" * 30], "no appointment"),
        (["changes", "--after", "9" * 30], "cursor"),
        (["agenda", "--business", "missing.toml"], "missing.toml: cannot be read"),
    ],
)
def test_a_mistake_is_one_line(run, arguments, message):
    (line,) = [
        each for each in run(*arguments, status=1).splitlines() if not each.startswith("note:")
    ]
    assert message in line


def test_a_new_database_and_the_demo_business_are_pointed_out(tmp_path, capsys):
    file = tmp_path / "mistyped.db"
    agenda = ["agenda", "--db", f"sqlite:///{file}"]
    assert main(agenda) == 0
    assert capsys.readouterr().err.splitlines() == [
        f"note: {file} is a new, empty database.",
        "note: this is the demo business. Name yours with --business.",
    ]
    assert main([*agenda, "--business", str(ROOT / "tests" / "businesses" / "barber.toml")]) == 0
    assert capsys.readouterr().err == ""


def test_a_missing_extra_gives_the_install_command(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "icalendar", None)
    monkeypatch.delitem(sys.modules, "booking.contrib.ical", raising=False)
    assert 'pip install ".[ical]"' in run("agenda", "--ical", status=1)


def test_forget_covers_a_folder_of_businesses(run, url, tmp_path):
    folder = str(ROOT / "docs" / "examples" / "businesses")
    piped(tmp_path, b"book with Fleet Lane Barber", "--db", url, "--business", folder)
    assert run("forget", "terminal", "--business", folder) == "Erased.\n"
    assert asyncio.run(sql(url, "SELECT 1 FROM booking_messages")) == []


@pytest.mark.skipif(os.name == "nt", reason="There the path is a real drive.")
def test_a_windows_path_is_a_file_and_not_a_url(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "C:" / "data").mkdir(parents=True)
    assert main(["migrate", "--db", "C:/data/booking.db"]) == 0
    assert (folder / "booking.db").exists()


def test_the_desk_speaks_to_customers(run):
    assert run("outbox") == "Nothing is undelivered.\n"
    assert run("waiting") == "Nobody is waiting.\n"
    for hour, customer in (9, "a"), (10, "b"), (11, "c"):
        run("add", DAY, f"{hour}:00", "Robin", "--customer", customer)
    run("add", DAY, "11:30", "By phone")
    run("move", "1", DAY, "9:30", "--notify")
    run("cancel", "2", "--notify")
    displaced = run("block", DAY, "11:00", "12:00", "--displace")
    assert "Cancelled 3" in displaced and "4 has no customer id" in displaced
    assert "Queued" in run("send", "a", "=1+1\x1b[2J")
    assert "needs a text" in run("send", "a", " ", status=1)
    rows = json.loads(run("outbox", "--json"))
    assert [row["kind"] for row in rows] == ["moved", "cancelled", "displaced", "message"]
    assert "\"'=1+1" in run("outbox", "--csv") and "\x1b" not in run("outbox")
    assert run("outbox", "--failed") == "Nothing is undelivered.\n"


def test_a_transcript_is_shown(run, url, tmp_path):
    assert run("transcript", "c") == "No messages.\n"
    piped(tmp_path, b"hello", "--db", url, "--customer", "c")
    [row] = json.loads(run("transcript", "c", "--json"))
    assert row["text"] == "hello" and "Welcome" in row["reply"]
    assert "limit" in run("transcript", "c", "--limit", "-1", status=1)
