"""One business behind the switchboard: its bot, and what routing needs to know about it."""

import re
from contextlib import suppress

from booking import BOOK, Bot, Business, Conversation, IntentContext, IntentResult
from booking.contrib.businesses.plugins import Plugin
from booking.contrib.businesses.rating import Rater
from booking.contrib.businesses.wording import FILLER, request
from booking.text import words


class Member:
    def __init__(self, front: Bot, business: Business, plugin: Plugin) -> None:
        self.business, self.rater = business, Rater(business, plugin.detector)
        self._flows = [BOOK, *plugin.flows]
        self._name = re.compile(rf"(?<!\w){re.escape(business.name)}(?!\w)", re.IGNORECASE)
        gates = [self._drop_own_name, *plugin.gates]
        self.bot = Bot(
            front,
            business,
            flows=plugin.flows,
            gates=gates,
            fallbacks=plugin.fallbacks,
            clock=front.clock,
        )

    def awaits_free_text(self, draft: Conversation) -> bool:
        flow = {flow.name: flow for flow in self._flows}.get(draft.intent or "")
        step = flow and flow.steps.get(self.bot.desk.step_of(draft) or "")
        return bool(step and (step.free_text or not step.extract))

    async def _drop_own_name(self, ctx: IntentContext) -> None:
        """The name was for the switchboard: "Studio 5" is no time, and no customer's name."""
        also = [each.name for each in self.business.staff] + [s.name for s in ctx.business.services]
        rest = self._name.sub("", ctx.text)
        if rest == ctx.text or any(map(self._name.search, also)):
            return
        is_all = FILLER.issuperset(words(rest))
        ctx.text = request(self.business.locale, "greet") if is_all else rest.strip(" ,:\n")


class _Unseen(Exception):
    """Leaves a turn without storing it."""


async def first_result(bot: Bot, customer_id: str, message_id: str) -> IntentResult | None:
    """What this bot answered to a message, if it has seen it. Changes nothing."""
    with suppress(_Unseen):
        async with bot.turn(customer_id, "", message_id=message_id) as ctx:
            if not ctx.previous:
                raise _Unseen
            return ctx.previous
    return None
