"""One business behind the switchboard: its bot, and what routing needs to know about it."""

import asyncio
import inspect
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy

from booking import (
    BOOK,
    CANCEL,
    RESCHEDULE,
    Bot,
    Business,
    Conversation,
    IntentContext,
    IntentResult,
)
from booking.contrib.businesses.plugins import Handler, Plugin
from booking.contrib.businesses.state import PERSON, Route
from booking.toolkit import Act, Ask, Courtesy, Drop, Give, HandOff, Start, words

DETECTOR_SECONDS = 5.0
log = logging.getLogger("booking")


class Member:
    def __init__(
        self, front: Bot, business: Business, plugin: Plugin, more: Sequence[Handler]
    ) -> None:
        self.business, self.detector = business, plugin.detector
        self.flows = {flow.name: flow for flow in (BOOK, CANCEL, RESCHEDULE, *plugin.flows)}
        self._name = re.compile(rf"(?<!\w){re.escape(business.name)}(?!\w)", re.IGNORECASE)
        self.bot = Bot(
            front,
            business,
            flows=plugin.flows,
            gates=[self._drop_own_name, *plugin.gates],
            fallbacks=[*plugin.fallbacks, *more],
            clock=front.clock,
        )

    def question(self, draft: Conversation | None) -> tuple[str | None, bool]:
        """The slot that a draft asks for, and whether any text at all could answer it."""
        slot = self.bot.desk.step_of(draft) if draft else None
        flow = self.flows.get(draft.intent or "") if draft else None
        step = flow.steps.get(slot) if flow and slot else None
        if not step:  # the bot has supplied it
            return slot, slot not in (None, "service", "staff", "confirm")
        return slot, step.free_text or not step.extract

    def acts_for(self, route: Route, text: str) -> list[Act]:
        if route.drops:
            return [Drop(flow) for flow in route.drops]
        if route.preface:
            return [Ask("repeat")]
        if route.errand == PERSON:
            return [HandOff()]
        if not route.errand or not (flow := self.flows.get(route.errand.flow)):
            return [Courtesy("greeting")] if words(text) == words(self.business.name) else []
        # A plugin's flow may lack a slot, and a stored errand may have been edited.
        settable = set(flow.order) - {"confirm"}
        if flow.name == "book" and len(self.business.services) > 1:
            settable.add("service")
        gives = [Give(slot, each) for slot, each in route.errand.slots.items() if slot in settable]
        return [Start(flow.name), *gives]

    async def detect(self, ctx: IntentContext) -> str | None:
        """One business's broken detector must not stop the others' messages."""
        assert self.detector
        try:
            async with asyncio.timeout(DETECTOR_SECONDS):
                # On a thread, since a plain function may run a model.
                answer = await asyncio.to_thread(self.detector, ctx.text, deepcopy(ctx.payload))
                fit = await answer if inspect.isawaitable(answer) else answer
        except Exception as error:
            log.warning("The detector of %s failed with %s.", self.bot.id, type(error).__name__)
            return None
        if fit not in (None, "none", "weak", "strong"):
            log.warning(
                'The detector of %s must give "none", "weak", "strong" or None.', self.bot.id
            )
            return None
        return fit

    async def _drop_own_name(self, ctx: IntentContext) -> None:
        """The name was for the switchboard: "Studio 5" is no time, and no customer's name."""
        also = [each.name for each in self.business.staff] + [s.name for s in ctx.business.services]
        rest = self._name.sub("", ctx.text)
        if rest != ctx.text and not any(map(self._name.search, also)):
            ctx.text = rest.strip(" ,:\n")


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
