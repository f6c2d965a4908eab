"""`Assistant`: a model's plan for what the rules did not understand, and its wording on request."""

import asyncio
import logging
from collections.abc import Iterable, Mapping

from booking import BookingError, Business, IntentContext, IntentResult, Reply
from booking.contrib.llm import plans, prompts
from booking.contrib.llm.facts import Facts, claims_in
from booking.contrib.llm.model import Model
from booking.contrib.llm.settings import settings_of
from booking.contrib.providers import Provider, ask_all
from booking.toolkit import eager, words

MAX_ADDED_CHARACTERS = 600
log = logging.getLogger("booking")


class Assistant:
    """For `Bot(..., fallbacks=[assistant.fallback], gates=[assistant.gate])`; either or both."""

    def __init__(
        self, model: Model, business: Business, *, providers: Iterable[Provider] = ()
    ) -> None:
        if not isinstance(model, Model) or not isinstance(business, Business):
            raise BookingError("Use Assistant(Model(base_url, name), business).")
        self._model, self._providers = model, list(providers)
        self._settings = settings_of(business)
        if "generated" in self._settings.messages.values() and not self._providers:
            raise BookingError("settings.llm: a generated message needs Assistant(providers=...).")
        self._knowledge = prompts.knowledge_of(business, self._settings.instructions)

    @eager
    async def fallback(self, ctx: IntentContext) -> IntentResult | None:
        """Carry out the model's plan. Without a valid one, the ordinary reply follows."""
        if not ctx.text.strip():
            return None
        scope = plans.Scope.of(ctx, self._settings.unconfirmed_flows)
        sources = await ask_all(self._providers, ctx.text)
        messages = await prompts.for_a_plan(ctx, scope, self._knowledge, sources)
        if (answer := await self._model.complete(messages, scope.schema())) is None:
            return None
        try:
            plan = scope.parse(answer)
            for text in plan.texts:
                self._check(ctx, text, sources)
        except plans.Refused as reason:
            log.warning("The model's plan was refused: %s.", reason)
            return None
        for text in plan.texts:
            ctx.say(text)
        return await ctx.act(*plan.acts) if plan.acts or plan.texts else None

    async def gate(self, ctx: IntentContext) -> None:
        """Have this turn's messages rephrased or generated, as the settings say."""
        earlier = ctx.rewrite

        async def rewrite(reply: Reply, used: Mapping[str, str]) -> Reply:
            return await self._rewritten(
                ctx, await earlier(reply, used) if earlier else reply, used
            )

        ctx.rewrite = rewrite

    def _check(self, ctx: IntentContext, text: str, sources: list[str]) -> None:
        known = [self._knowledge, *prompts.faq_of(ctx.business), *sources]
        if not Facts(ctx, ()).are_from(text, known) or claims_in(text) or not words(text):
            raise plans.Refused("its text has a fact or a claim that it was not given")
        if "?" in text:  # the customer's yes to it would land on the flow's question
            raise plans.Refused("its text asks a question")

    async def _rewritten(self, ctx: IntentContext, reply: Reply, used: Mapping[str, str]) -> Reply:
        modes = self._settings.messages
        # One message inside another, such as "with Dr. Soto" in a summary, belongs to that one.
        wanted = {
            text: modes[key]
            for key, text in used.items()
            if key in modes and text and not any(text in t for t in used.values() if t != text)
        }
        if not wanted:
            return reply
        booked = await ctx.desk.appointments_of(ctx.conversation.customer_id)
        names = [*ctx.slots.values(), ctx.store.get("name"), *(each.name for each in booked)]
        facts = Facts(ctx, names)
        worded = await asyncio.gather(*(self._worded(ctx, facts, *each) for each in wanted.items()))
        text = reply.text
        for static, new in zip(wanted, worded, strict=True):
            text = text.replace(static, new, 1)
        return Reply(text, reply.options)

    async def _worded(self, ctx: IntentContext, facts: Facts, static: str, mode: str) -> str:
        sources = await ask_all(self._providers, ctx.text) if mode == "generated" else []
        if mode == "generated" and not sources:
            return static
        messages = prompts.for_rewording(ctx, static, self._settings.instructions, sources)
        if (new := await self._model.complete(messages)) is None:
            return static
        new = new.removeprefix(prompts.MESSAGE_LABEL)  # small models echo it
        is_a_message = words(new) and len(new) <= len(static) + MAX_ADDED_CHARACTERS
        if is_a_message and facts.survive(static, new, sources):
            return new
        log.warning("The model's wording changed a fact, so the static text was sent.")
        return static
