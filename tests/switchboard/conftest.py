import shutil
from datetime import UTC

import pytest

from booking.contrib.businesses import Switchboard
from tests.support import ROOT, START

NOW = START.replace(tzinfo=UTC)


@pytest.fixture
def folder(tmp_path):
    """A copy of the documented example, for a test to change."""
    return shutil.copytree(ROOT / "docs/examples/businesses", tmp_path / "businesses")


@pytest.fixture
def switchboard(folder, sqlite_url):
    def make(url=sqlite_url, **options):
        return Switchboard(url, folder, **{"clock": lambda: NOW} | options)

    return make


@pytest.fixture
async def board(switchboard):
    async with switchboard() as opened:
        yield opened


async def drafts(board, customer="a"):
    """The slots of each business that has ever heard from the customer."""
    found = {name: await bot.desk.conversation(customer) for name, bot in board.bots.items()}
    return {name: draft.slots_filled for name, draft in found.items() if draft}


def add_business(folder, name, text):
    (folder / name).mkdir()
    (folder / name / "business.toml").write_text(text, "utf-8")
