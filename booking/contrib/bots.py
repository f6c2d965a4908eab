"""One bot or a switchboard, seen alike."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

from booking import Bot, read

if TYPE_CHECKING:
    from booking import Desk
    from booking.contrib.businesses import Switchboard

AnyBot: TypeAlias = "Bot | Switchboard"


def by_business(bot: AnyBot) -> Mapping[str, Bot]:
    """The bots that hold the drafts."""
    return {bot.id: bot} if isinstance(bot, Bot) else bot.bots


def with_our_calendar(bot: AnyBot) -> Mapping[str, Bot]:
    """Those of them whose desk has appointments."""
    return {
        id: each for id, each in by_business(bot).items() if each.business and not each.calendar
    }


def desks_of(bot: AnyBot) -> "list[Desk]":
    """Each business's, and a switchboard's own."""
    return list(dict.fromkeys([*(each.desk for each in by_business(bot).values()), bot.desk]))


def records_of(bot: AnyBot) -> "Desk | Switchboard":
    """What holds all of a customer's data, and every business's outbox."""
    return bot.desk if isinstance(bot, Bot) else bot


def is_yes(bot: AnyBot, text: str) -> bool:
    return read(text, locale=bot.language, now=bot.clock()).confirm is True
