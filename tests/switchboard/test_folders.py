"""Folders, plugins and detectors."""

import shutil
import subprocess
import sys

import pytest

from booking import SLOT_ORDER, BookingError, Bot, Business
from booking.contrib.businesses import members
from tests.support import ROOT, tell
from tests.switchboard.conftest import NOW, drafts

IMPORTS = "from booking import *\nfrom booking.contrib.businesses import Plugin\n"
CAR = {"type": "image", "labels": ["car"]}


def write_plugin(folder, source):
    (folder / "barber/plugin.py").write_text(IMPORTS + source)


def test_booking_chat_takes_the_example_folder(sqlite_url):
    command = ["chat", "--db", sqlite_url, "--business", "docs/examples/businesses"]
    done = subprocess.run(
        [sys.executable, "-m", "booking", *command],
        input="I'd like to book\n2\n",
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "2. Alba Dental" in done.stdout and "Check-up or Filling" in done.stdout


def test_every_broken_folder_is_named(switchboard, folder):
    (folder / "empty").mkdir()
    (folder / ".git").mkdir()
    (folder / "dentist/business.toml").write_text("name = ")
    shutil.copytree(folder / "barber", folder / "twin")
    with pytest.raises(BookingError) as raised:
        switchboard()
    dentist, empty, twin = str(raised.value).splitlines()
    assert "dentist" in dentist and "not valid TOML" in dentist
    assert "empty" in empty and "cannot be read" in empty
    assert "twin: the id 'barber' is taken by barber" in twin


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("def create(:", "SyntaxError"),
        ("", r"needs a function create\(ctx\)"),
        ("def create(ctx): return []", "must return Plugin"),
        ("def create(ctx): return ctx.settings['key']", "KeyError"),
        ("def create(ctx): return Plugin(flows=BOOK)", "flows must be a list"),
        ("def create(ctx): return Plugin(detector='strong')", "must be a function"),
        ("def create(ctx): return Plugin(flows=[Flow('x', ['y'])])", "has no step"),
        ("SLOT_ORDER.append('x')\ndef create(ctx): return Plugin()", "all businesses share"),
    ],
)
async def test_a_broken_plugin_is_named(switchboard, folder, source, problem):
    write_plugin(folder, source)
    with pytest.raises(BookingError, match=f"barber.*{problem}"):
        async with switchboard():
            pass
    assert "x" not in SLOT_ORDER


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("nmae = 'x'", "unknown field"),
        ("locale = 'xx'", "no language"),
        ("[messages]\nHELLO = 'x'", "unknown"),
        ("[messages]\nDROPPED = '{name}'", "there is no"),
    ],
)
def test_a_broken_switchboard_file_is_named(switchboard, folder, text, problem):
    (folder / "switchboard.toml").write_text(text)
    with pytest.raises(BookingError, match=f"switchboard.toml.*{problem}"):
        switchboard()


async def test_the_switchboards_messages_can_be_replaced(switchboard, folder):
    (folder / "switchboard.toml").write_text('[messages]\nwhich_business = "Who for? {choices}"')
    async with switchboard() as board:
        assert (await board.handle("a", "hi")).reply.text.startswith("Who for? 1. Fleet")


async def test_a_plugin_gets_its_folder_and_what_is_shared(switchboard, folder):
    (folder / "barber/prices.py").write_text("CUT = 12")
    write_plugin(
        folder,
        """
from . import prices

async def create(ctx):
    async def price(turn):
        return await turn.respond(f"{ctx.folder.name}: {ctx.shared['currency']}{prices.CUT}")
    return Plugin(gates=[command("price", price)])
""",
    )
    async with switchboard(shared={"currency": "£"}) as board:
        for name, expected in ("barber", True), ("garage", False):
            await board.handle("a", name)
            assert ((await board.handle("a", "price")).reply.text == "barber: £12") is expected


async def test_a_detector_judges_the_payload(board):
    await board.handle("a", "book the barber Tuesday at 2pm")
    await board.handle("a", "", payload=CAR)
    assert list(await drafts(board)) == ["barber", "garage"]


async def test_a_payload_waits_with_its_message(switchboard, folder):
    write_plugin(
        folder,
        """
def create(ctx):
    async def keep(turn):
        ctx.shared.append(turn.payload)
    return Plugin(gates=[keep])
""",
    )
    async with switchboard(shared=(seen := [])) as board:
        await board.handle("a", "", payload={"type": "image"})
        await board.handle("a", "1")
    assert seen == [{"type": "image"}]


@pytest.mark.parametrize(
    "body", ["raise ValueError(text)", "return True", "await __import__('asyncio').sleep(60)"]
)
async def test_a_broken_detector_leaves_the_default(switchboard, folder, body, caplog, monkeypatch):
    monkeypatch.setattr(members, "DETECTOR_SECONDS", 0.2)
    source = f"async def detect(text, payload): {body}\n"
    write_plugin(folder, source + "def create(ctx): return Plugin(detector=detect)")
    async with switchboard() as board:
        await board.handle("a", "a haircut for Robin")
        assert list(await drafts(board)) == ["barber"]
    assert "detector of barber" in caplog.text and "Robin" not in caplog.text


async def test_a_business_that_has_left_is_no_longer_reached(switchboard, folder):
    async with switchboard() as board:
        old = (await board.handle("a", "book the garage")).reply.options[0].value
    shutil.rmtree(folder / "garage")
    async with switchboard() as board:
        assert (await board.handle("a", old)).reply.text.startswith("Which business")
    shutil.rmtree(folder / "dentist")
    async with switchboard() as board:
        assert "Which day" in (await board.handle("a", "book")).reply.text


async def test_a_business_with_bookings_can_move_into_a_folder(switchboard, folder, sqlite_url):
    barber = Business.load(folder / "barber/business.toml")
    async with Bot(sqlite_url, barber, clock=lambda: NOW) as bot:
        await tell(bot, "a", "book Tuesday at 2pm", "Robin Hale", "yes")
    for name in "garage", "dentist":
        shutil.rmtree(folder / name)
    async with switchboard() as board:
        assert "Robin Hale" in (await board.handle("a", "my bookings")).reply.text


async def test_each_business_gets_its_own_fallbacks(switchboard):
    def fallbacks(business):
        return [lambda ctx: ctx.respond(f"{business.id} is puzzled")]

    async with switchboard(fallbacks=fallbacks) as board:
        assert (await tell(board, "a", "garage", "blorp")).reply.text == "garage is puzzled"
