"""One model for the businesses of a switchboard, set up as docs/llm.md says."""

import json
import shutil
from datetime import UTC

from booking.contrib.businesses import Switchboard
from booking.contrib.llm import Model
from tests.support import ROOT, START, tell

PLUGIN = """
from booking.contrib.businesses import Plugin
from booking.contrib.llm import Assistant

def create(ctx):
    return Plugin(fallbacks=[Assistant(ctx.shared, ctx.business).fallback])
"""


async def test_a_plugin_asks_the_shared_model_about_its_own_business(
    endpoint, sqlite_url, tmp_path
):
    folder = shutil.copytree(ROOT / "docs/examples/businesses", tmp_path / "businesses")
    (folder / "barber/plugin.py").write_text(PLUGIN)
    endpoint.plans(time="09:00")
    now = START.replace(tzinfo=UTC)
    async with (
        Model(endpoint.url, "tiny") as model,
        Switchboard(sqlite_url, folder, shared=model, clock=lambda: now) as board,
    ):
        texts = "book a filling", "book the barber Tuesday", "when the shutters go up"
        result = await tell(board, "a", *texts)
    assert "Tuesday 29 December at 9:00 am" in result.reply.text
    [request] = endpoint.requests
    assert "filling" not in json.dumps(request).lower()
