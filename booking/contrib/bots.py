"""One bot or a switchboard, seen alike."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

from booking import Bot, Desk
from booking.toolkit import words

if TYPE_CHECKING:
    from booking.contrib.businesses import Switchboard

AnyBot: TypeAlias = "Bot | Switchboard"


def by_business(bot: AnyBot) -> Mapping[str, Bot]:
    """The bots that hold the drafts and the appointments."""
    return {bot.business.id: bot} if isinstance(bot, Bot) else bot.bots


def desks_of(bot: AnyBot) -> list[Desk]:
    """Each business's, and a switchboard's own."""
    return list(dict.fromkeys([*(each.desk for each in by_business(bot).values()), bot.desk]))


def outbox_of(bot: AnyBot) -> "Desk | Switchboard":
    return bot.desk if isinstance(bot, Bot) else bot


def language_of(bot: AnyBot) -> str:
    """As in "es"."""
    return "".join(words(bot.business.locale)[:1])
