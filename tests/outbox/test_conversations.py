"""Plays conversations.toml. Its turns are `Chat.say`'s, and two more kinds.

`desk` calls a method of the desk; `deliver` sends all that is due, and the customer's part of that
is the reply. A case `has` these appointments of customer "a", made a week before.
"""

import tomllib
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

from booking import IntentResult, Reply
from tests.outbox.conftest import drain, texts
from tests.support import START, business

CASES = tomllib.loads(Path(__file__).with_name("conversations.toml").read_text("utf-8"))["case"]


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
async def test_conversation(chat, case):
    talk = chat(business(case["business"], **case.get("with", {})))
    talk.now = START - timedelta(weeks=1)
    async with talk.bot() as bot:
        for line in case.get("has", []):
            name, service, staff = [*line[17:].split(" / "), None, None][:3]
            start = datetime.fromisoformat(line[:16])
            await bot.desk.book(start, name, customer_id="a", service=service, staff=staff)
    talk.now = START
    for turn in map(dict, case["turns"]):
        talk.now = turn.pop("at", talk.now)
        afterwards = {key: turn.pop(key, None) for key in ("understood", "confirmed", "services")}
        if "desk" in turn or "deliver" in turn:
            await _at_the_desk(talk, turn)
        else:
            await talk.play([turn])
        booked = await _booked(talk)
        found = {
            "understood": talk.results[-1].understood,
            "confirmed": [each.name for each in booked if each.confirmed_at],
            "services": [each.service for each in booked],
        }
        for key, expected in afterwards.items():
            assert expected in (None, found[key]), turn
    for reply in filter(None, (result.reply for result in talk.results)):
        assert all(len(o.label) <= 20 and len(o.value.encode()) <= 64 for o in reply.options)


async def _at_the_desk(talk, turn):
    before, theirs = _lines(talk, await _booked(talk)), []
    async with talk.bot() as bot:
        if arguments := dict(turn.get("desk", {})):
            await getattr(bot.desk, arguments.pop("call"))(**arguments)
        else:
            theirs = [m for m in await drain(bot.desk) if m.customer_id == turn.get("by", "a")]
            assert bool(theirs) != turn.get("silent", False), turn
    text = "\n".join(texts(theirs))
    assert all(part in text for part in turn.get("says", [])), text
    assert not any(part in text for part in turn.get("never_says", [])), text
    assert _lines(talk, await _booked(talk)) == turn.get("booked", before)
    talk.results.append(IntentResult(Reply(text, theirs[-1].reply.options) if theirs else None))


async def _booked(talk):
    async with talk.bot() as bot:
        return [a for a in await bot.desk.agenda(date.min, date.max) if a.status == "booked"]


def _lines(talk, booked):
    return [f"{each.starts_at.astimezone(talk.business.zone):%F %R} {each.name}" for each in booked]
