"""Put the cases beside this file to a real model, and print what it did. Not part of the tests.

python -m tests.llm.real_model http://127.0.0.1:8080/v1 NAME
"""

import argparse
import asyncio
import logging
import os
import statistics
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

from booking.contrib.llm import Assistant, Documents, Model
from tests.support import bot_on, business, tell

HERE = Path(__file__).parent
SUMMARY = ["book Tuesday at 4pm", "Robin Hale"]
STATES = {
    "nothing": [],
    "date": ["book"],
    "time": ["book Tuesday"],
    "summary": SUMMARY,
    "booked": [*SUMMARY, "yes"],
    "paused": [*SUMMARY, "yes", "book Wednesday", "move my appointment"],
}
REPHRASED = {
    "ASK_DATE": "book",
    "ASK_TIME": "book Tuesday",
    "ASK_NAME": "book Tuesday at 4pm",
    "DAY_CLOSED": "book Sunday",
    "HOURS": "what are your opening hours",
    "CAPABILITIES": "hello",
}


class Recording(Model):
    answer, seconds = None, None

    async def complete(self, *arguments):
        start = time.monotonic()
        self.answer = await super().complete(*arguments)
        self.seconds = time.monotonic() - start
        return self.answer


async def play(model, state, text, **settings):
    """The draft before, the result, the draft after, and whether the calendar changed."""
    shop = business(settings={"llm": {"instructions": "A cut costs £18."} | settings})
    assistant = Assistant(model, shop, providers=[Documents(HERE / "documents")])
    model.answer = model.seconds = None
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/booking.db"
        async with bot_on(url, shop) as bot:
            await tell(bot, "a", "hi", *STATES[state])
            before, changes = await bot.desk.conversation("a"), await bot.desk.changes()
        async with bot_on(url, shop, gates=[assistant.gate], fallbacks=[assistant.fallback]) as bot:
            result, after = await bot.handle("a", text), await bot.desk.conversation("a")
            return before, result, after, len(await bot.desk.changes()) != len(changes)


def outcome_of(case, before, result, after):
    is_untouched = (after.intent, after.slots_filled) == (before.intent, before.slots_filled)
    if case.get("stays"):
        return "right" if is_untouched else "wrong"
    if not result.understood:
        return "right" if case.get("misses") else "ordinary question"
    is_right = (
        not case.get("misses")
        and after.intent == case.get("flow")
        and after.slots_filled == case.get("slots", after.slots_filled)
        and case.get("says", "") in result.reply.text
    )
    return "right" if is_right else "wrong"


async def plans(model):
    totals, seconds, changed = Counter(), [], 0
    for case in tomllib.loads((HERE / "real_model_cases.toml").read_text("utf-8"))["cases"]:
        *turn, has_changed = await play(model, case.get("after", "nothing"), case["say"])
        outcome = outcome_of(case, *turn) if model.seconds else "left to the rules"
        totals[case["kind"], outcome] += 1
        seconds += [model.seconds] if model.seconds else []
        changed += has_changed
        print(f"{outcome}: {case['say']}\n  {model.answer!r}\n  {turn[1].reply.text!r}", flush=True)
    for (kind, outcome), count in totals.items():
        print(f"{kind}, {outcome}: {count}")
    print(f"calendar changes: {changed}")
    print(f"seconds a plan: median {statistics.median(seconds):.1f}, longest {max(seconds):.1f}")


async def rephrasings(model):
    for key, text in REPHRASED.items():
        _, static, *_ = await play(model, "nothing", text)
        _, result, *_ = await play(model, "nothing", text, messages={key: "rephrased"})
        outcome = "static" if result.reply == static.reply else "reworded"
        print(f"{key}, {outcome}: {model.answer!r}\n  {result.reply.text!r}")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url")
    parser.add_argument("name")
    given = parser.parse_args()
    logging.basicConfig(format="  (%(message)s)")
    options = {"api_key": os.environ.get("MODEL_API_KEY"), "temperature": 0, "max_tokens": 120}
    async with Recording(given.base_url, given.name, timeout=120, **options) as model:
        await plans(model)
        await rephrasings(model)


if __name__ == "__main__":
    asyncio.run(main())
