"""The desk's commands on a folder of businesses."""

import json

import pytest

from booking.cli import main
from tests.support import A_TUESDAY
from tests.test_cli import piped

TUESDAY = str(A_TUESDAY)


@pytest.fixture
def run(url, folder, capsys):
    def command(*arguments, at="", status=0):
        assert main([*arguments, "--db", url, "--business", str(folder / at)]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return command


def test_listings_cover_all_and_changes_find_their_business(run, folder):
    (folder / "barber/plugin.py").write_text("def create(ctx): return ctx.shared.plugin")
    run("add", TUESDAY, "14:00", "Robin", at="barber")
    run("add", TUESDAY, "09:00", "Sam", at="garage")
    rows = json.loads(run("agenda", TUESDAY, "--json"))
    assert [(row["business"], row["name"]) for row in rows] == [
        ("garage", "Sam"),
        ("barber", "Robin"),
    ]
    assert "business" not in json.loads(run("agenda", TUESDAY, "--json", at="garage"))[0]
    assert "Hill Garage" in run("move", str(rows[0]["id"]), TUESDAY, "11:00")
    assert "Fleet Lane Barber" in run("cancel", str(rows[1]["id"]))
    assert "99" in run("cancel", "99", status=1)
    free = run("free", TUESDAY).splitlines()
    assert "barber 14:00" in free and "garage 09:00" in free and "garage 11:00" not in free
    assert set(run("free", TUESDAY, "--service", "Filling").split()[::2]) == {"dentist"}
    assert "Haircut" in run("free", TUESDAY, "--service", "Massage", status=1)
    assert run("waiting") == "Nobody is waiting.\n"


@pytest.mark.parametrize(
    "command", ["add today 10:00 Robin", "block today", "changes", "send a hi", "agenda --ical"]
)
def test_a_command_for_one_business_says_how_to_name_it(run, folder, command):
    assert str(folder / "garage") in run(*command.split(), status=1)


def test_conversations_and_releasing(run, url, folder, tmp_path):
    lines = f"book the garage {TUESDAY} at 2pm\nRobin\nFleet Lane Barber\ntalk to a person\n"
    piped(tmp_path, lines.encode(), "--db", url, "--business", str(folder))
    rows = json.loads(run("conversations", "--json"))
    assert [(row["business"], row["step"]) for row in rows] == [
        ("barber", None),
        ("garage", "plate"),
    ]
    assert run("release", "terminal") == "Released.\n"
