"""One bot or a switchboard, seen alike."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

from booking import Bot

if TYPE_CHECKING:
    from booking.contrib.businesses import Switchboard

AnyBot: TypeAlias = "Bot | Switchboard"


def by_business(bot: AnyBot) -> Mapping[str, Bot]:
    """The bots that hold the drafts and the appointments."""
    return {bot.business.id: bot} if isinstance(bot, Bot) else bot.bots
