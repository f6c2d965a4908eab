"""A visitor's transcript, and the place in it of a message that was typed without seeing it all."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from heapq import merge
from operator import attrgetter
from typing import Any

from booking import Bot, Reply
from booking.contrib.bots import AnyBot, is_yes
from booking.toolkit import Exchange

_SECOND = timedelta(seconds=1)  # the finest that the bot tells apart
# The button that starts to move or cancel an appointment. A switchboard's has more in front.
CHANGE = re.compile(r"\b(reschedule|cancel):start:id([0-9]{1,18})$")
BY_LINK = "link:"  # begins the id of what was pressed behind a private link
PERSON, BACK_TO_BOT = ":ask:person", ":end:person"
PICKED_DAY = re.compile(r"reschedule:date:([0-9]{4}-[0-9]{2}-[0-9]{2})")  # behind a private link


async def latest(bot: AnyBot, customer_id: str, limit: int) -> Sequence[Exchange]:
    """Behind a switchboard, a business's own turns do not pass the front, and are added."""
    lines = await bot.desk.transcript(customer_id, limit)
    if isinstance(bot, Bot) or not lines:
        return lines
    known = {line.message_id for line in lines}
    for business in bot.bots.values():
        own = [
            replace(line, reply=Reply(line.reply.text))  # its buttons would not name the business
            for line in await business.desk.transcript(customer_id, limit)
            if line.reply and line.message_id not in known
            if not line.text or line.message_id.startswith(BY_LINK)
        ]
        lines = list(merge(lines, own, key=attrgetter("at")))
    return lines[-limit:]


def as_typed(lines: Sequence[Exchange], words: Mapping[str, Any]) -> list[str]:
    """Each line's text. A tapped button is stored as its value, and shown as its label."""
    labels: dict[str, str] = {}
    texts = []
    for line in lines:
        texts.append(labels.get(line.text) or _own_label(line.text, words))
        labels |= {each.value: each.label for each in (line.reply.options if line.reply else ())}
    return texts


def _own_label(text: str, words: Mapping[str, Any]) -> str:
    """For the controls that a page adds to the bot's buttons."""
    if change := CHANGE.search(text):
        return str(words[change[1]])
    for value, label in (PERSON, "ask_for_a_person"), (BACK_TO_BOT, "back_to_bot"):
        if text.endswith(value):
            return str(words[label])
    return picked[1] if (picked := PICKED_DAY.fullmatch(text)) else text


def sent_at(bot: AnyBot, lines: Sequence[Exchange], seen: str, text: str) -> datetime:
    """After the line with the id `seen`, and before any that followed it.

    The bot then takes no yes for a summary that was not on the page yet. The second that every
    message is dated back leaves room for the next one, should that be typed ahead of the reply.
    """
    ids = [line.message_id for line in lines]
    count = ids.index(seen) + 1 if seen in ids else 0
    # A message is not out of date because the customer has used their private link meanwhile.
    count = max([count, *(at for at, id in enumerate(ids) if id.startswith(BY_LINK))])
    shown, unseen = lines[:count], lines[count:]
    before = _whole(unseen[0].at if unseen else bot.clock()) - _SECOND
    if not shown or _whole(shown[-1].at) <= before:
        return before
    # Both fell in one second. Coming late costs a yes nothing, but would lose a correction.
    if unseen and is_yes(bot, text):
        return before
    return _whole(shown[-1].at)


def _whole(moment: datetime) -> datetime:
    return moment.replace(microsecond=0)
