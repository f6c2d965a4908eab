"""Have release 111eea2 write the dumps, and `replies.json`: what each customer was last sent.

From the project's root, with PostgreSQL installed:

    mkdir /tmp/release && git archive 111eea2 booking alembic | tar -x -C /tmp/release
    PYTHONPATH=/tmp/release:. python -P -m tests.released.write_dumps

Run it only to add a case, and never with a later version: the dumps stand for users' databases.
"""

import asyncio
import json
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

import booking
from tests import postgres
from tests.released.shop import STORED_AT, open_bot

HERE = Path(__file__).parent


def booked(when, name):
    return [f"book a haircut {when}", name, "yes"]


def booked_twice(hour, name):
    return [*booked(f"Thursday at {hour}", name), *booked(f"Friday at {hour}", name)]


SAID = {
    "service": ["book Wednesday at 10am"],
    "date": ["book a haircut"],
    "time": ["book a haircut on Wednesday"],
    "name": ["book a haircut with Omar on Wednesday at 10am"],
    "own slot": ["book a massage Wednesday at 10am", "Ida Marsh"],
    "summary": ["book a massage Wednesday at 10am", "José Núñez", "lavender"],
    "what to change": ["book a haircut Wednesday at 10am", "Kit Lane", "no"],
    "time reopened": ["book a haircut Wednesday at 10am", "Kit Lane", "no", "the time"],
    "am or pm": ["book a haircut Wednesday at 8"],
    "hour without a day": ["book a haircut at 8"],
    "part of the day": ["book a haircut in the evening"],
    "part of the week": ["book a haircut next week"],
    "two misses": ["book a haircut", "qwfp", "zxcv"],
    "several": ["party", "six", "Blue Moon", "Jolene"],
    "tie": ["voucher"],
    "tie over a summary": ["book a haircut Wednesday at 10am", "Una Voss", "voucher"],
    "paused": ["book a haircut Wednesday at 10am", "Ola Berg", "voucher", "buy"],
    "paused wish": ["book a haircut in the evening", "voucher", "buy"],
    "paused several": ["party", "six", "Blue Moon", "book"],
    "handed off": ["book a haircut on Wednesday", "I want to talk to a person"],
    "booked": booked("Tuesday at 9:30am", "Zoë Park"),
    "cancel which": [*booked_twice("9am", "Al Dunn"), "cancel my appointment"],
    "cancel summary": [*booked("Thursday at 10am", "Bo Reed"), "cancel my appointment"],
    "move which": [*booked_twice("11am", "Cy Ford"), "move my appointment"],
    "move date": [*booked("Thursday at 12pm", "Di Shaw"), "move my appointment"],
    "move summary": [*booked("Thursday at 1pm", "Max Holt"), "move it to Saturday at 3pm"],
    "move keeping the time": [*booked("Thursday at 2pm", "Eve Nash"), "move it to Saturday"],
}
CARD = {"type": "card", "id": "gift-box"}


async def fill(url):
    replies = {}
    async with open_bot(url) as bot:
        for customer, texts in SAID.items():
            for number, text in enumerate(texts, 1):
                result = await bot.handle(customer, text, message_id=str(number), sent_at=STORED_AT)
            replies[customer] = {
                "said": texts,
                "text": result.reply.text,
                "options": [[option.label, option.value] for option in result.reply.options],
            }
        await bot.handle("card", "", message_id="1", payload=CARD)
        await bot.desk.block(datetime(2026, 12, 29, 16), datetime(2026, 12, 29, 17), reason="Bank")
        (reminder,) = await bot.desk.claim_reminders()
        await bot.desk.acknowledge(reminder.token)
    return replies


def dump_sqlite(path):
    with closing(sqlite3.connect(path)) as db:
        return "\n".join(db.iterdump())


def dump_postgres(server):
    options = ["--no-owner", "--no-privileges", "--rows-per-insert=1000"]
    text = subprocess.check_output(["pg_dump", *options, server.url], text=True)
    # Lines that start with a backslash are for psql alone.
    return "\n".join(x for x in text.splitlines() if x and not x.startswith(("--", "\\")))


def main():
    if HERE.parents[1] in Path(booking.__file__).parents:
        raise SystemExit(f"This is today's code, not the release.\n\n{__doc__}")
    replies = {}
    with tempfile.TemporaryDirectory() as folder:
        replies["sqlite"] = asyncio.run(fill(f"sqlite:///{folder}/booking.db"))
        (HERE / "sqlite.sql").write_text(dump_sqlite(f"{folder}/booking.db") + "\n", "utf-8")
    with postgres.Server() as server:
        replies["postgres"] = asyncio.run(fill(server.url))
        (HERE / "postgres.sql").write_text(dump_postgres(server) + "\n", "utf-8")
    (HERE / "replies.json").write_text(json.dumps(replies, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
