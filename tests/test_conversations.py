"""Every conversation in tests/conversations/, on both databases."""

import tomllib

import pytest

from tests.support import ROOT, business

CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted((ROOT / "tests" / "conversations").glob("*.toml"))
    for case in tomllib.loads(path.read_text("utf-8"))["case"]
]


@pytest.mark.parametrize("case", CASES)
async def test_conversation(chat, case):
    talk = chat(business(case["business"], **case.get("with", {})))
    await talk.play(case["turns"])
    for result in talk.results:
        options = result.reply.options if result.reply else ()
        assert len(options) <= 10
        assert all(len(o.label) <= 20 and len(o.value.encode()) <= 64 for o in options)
