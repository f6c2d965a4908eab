"""Every conversation in tests/conversations/ on both databases, and its batches/ on SQLite.

A case names its `business`, and may change it `with` a table. `has` and `turns` go to `Chat.play`.
A file that begins with `exact_slots = true` lists every slot wherever it lists any.
"""

import tomllib

import pytest

from booking.testing import Chat
from tests.support import ROOT, START, business

FOLDER = ROOT / "tests" / "conversations"


def cases(pattern):
    found = []
    for path in sorted(FOLDER.glob(pattern)):
        file = tomllib.loads(path.read_text("utf-8"))
        shared = {"exact_slots": file.get("exact_slots", False)}
        found += [pytest.param(shared | c, id=f"{path.stem}: {c['name']}") for c in file["case"]]
    return found


async def play(case, url):
    shop = business(case["business"], **case.get("with", {}))
    talk = Chat(shop, now=START, url=url, exact_slots=case["exact_slots"])
    await talk.play(case["turns"], has=case.get("has", []))
    for result in talk.results:
        options = result.reply.options if result.reply else ()
        assert len(options) <= 10
        assert all(len(o.label) <= 20 and len(o.value.encode()) <= 64 for o in options)


@pytest.mark.parametrize("case", cases("*.toml"))
async def test_conversation(url, case):
    await play(case, url)


@pytest.mark.parametrize("case", cases("batches/*.toml"))
async def test_batch(sqlite_url, case):
    await play(case, sqlite_url)
