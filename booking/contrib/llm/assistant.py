"""`Assistant`: a model's plan for a message in doubt, and its wording on request."""

import hashlib
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import takewhile
from typing import Annotated, Literal

import msgspec

from booking import BookingError, Business, Context, IntentContext, IntentResult, Reply, toolkit
from booking.contrib.llm import prompts
from booking.contrib.llm.facts import Facts, promises_in, quotes
from booking.contrib.llm.model import Messages, Model
from booking.contrib.llm.plans import UNCONFIRMED, Plan, Refused, Scope, entries_in
from booking.contrib.providers import Provider, ask_all
from booking.toolkit import Act, Ask, Clear, Drop, Give, Start, eager, words

# What a yes refers to, and what says that it took effect. The first is any flow's summary.
_ALWAYS_STATIC = ("CONFIRM", "CONFIRMED", "CANCELLED", "MOVED", "SERVICE_CHANGED")
Cap = Annotated[int, msgspec.Meta(ge=0)]
MAX_ADDED_CHARACTERS = 600
_CAPPED = "It has had its {} requests for today (requests_in_all). The rules answer until midnight."
log = logging.getLogger("booking")


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    """The [settings.llm] table of a business file."""

    instructions: str = ""
    unconfirmed_flows: tuple[str, ...] = UNCONFIRMED
    messages: dict[str, Literal["static", "rephrased", "generated"]] = {}
    # Each is for one day.
    requests_per_customer: Cap = 40
    requests_per_address: Cap = 120
    requests_in_all: Cap = 1000


class Assistant:
    """For `Bot(..., fallbacks=[assistant.fallback], gates=[assistant.gate])`; either or both.

    `settings` are the keys of [settings.llm], and outrank those of the business file.
    """

    def __init__(
        self,
        model: Model,
        business: Business | None = None,
        *,
        providers: Iterable[Provider] = (),
        **settings: object,
    ) -> None:
        if not isinstance(model, Model) or not isinstance(business, Business | None):
            raise BookingError("Use Assistant(Model(base_url, name), business).")
        self._model, self._providers = model, list(providers)
        self._settings = _settings_of(business, settings)
        if "generated" in self._settings.messages.values() and not self._providers:
            raise BookingError("settings.llm: a generated message needs Assistant(providers=...).")

    @eager
    async def fallback(self, ctx: Context) -> IntentResult | None:
        """Carry out the model's plan. Without a valid one, the rules' reading applies."""
        if not words(ctx.text):
            return None
        instructions = self._settings.instructions
        # With nothing to tell that the bot cannot, no word of the model's reaches a customer.
        may_say = bool(instructions or self._providers)
        scope = Scope(ctx, self._settings.unconfirmed_flows, may_say=may_say)
        sources = await ask_all(self._providers, ctx.text)
        messages = await prompts.for_a_plan(scope, instructions, sources)
        if (answer := await self._ask(ctx, messages, scope.schema)) is None:
            return None
        try:
            plan = await scope.plan(entries_in(answer))
            self._check_words(ctx, plan, sources)
        except Refused as reason:
            log.warning("The model's plan was refused: %s.", reason)
            return None
        return await _carry_out(ctx, plan)

    async def gate(self, ctx: Context) -> None:
        """Have this turn's messages rephrased or generated, as the settings say."""
        earlier = ctx.rewrite

        async def rewrite(reply: Reply, used: Mapping[str, str]) -> Reply:
            return await self._rewritten(
                ctx, await earlier(reply, used) if earlier else reply, used
            )

        ctx.rewrite = rewrite

    async def _ask(self, ctx: Context, messages: Messages, schema: object = None) -> str | None:
        """Within the caps, and with the desk told how the model is."""
        desk = ctx.desk if ctx.has_written else ctx.bot.desk  # or it would wait on the turn's lock
        model, settings, answer = self._model, self._settings, None

        async def is_within(cap: int, whose: str) -> bool:
            key = f"model:{ctx.now:%F}:{hashlib.blake2s(whose.encode()).hexdigest()}"
            return await desk.count(key, until=ctx.now + timedelta(days=1, hours=1)) <= cap

        if not model.failure:
            who = ctx.conversation.customer_id
            if not await is_within(settings.requests_per_customer, f"customer {who}"):
                return None
            if ctx.origin and not await is_within(settings.requests_per_address, f"@{ctx.origin}"):
                return None
            if not await is_within(settings.requests_in_all, "all"):
                await desk.report_failing("model", _CAPPED.format(settings.requests_in_all))
                return None
            answer = await model.complete(messages, schema)
        if model.failure:
            await desk.report_failing("model", model.failure)
        else:
            await desk.report_working("model")
        return answer

    def _check_words(self, ctx: Context, plan: Plan, sources: list[str]) -> None:
        instructions = self._settings.instructions
        values = [str(act.value) for act in plan.acts if isinstance(act, Give)]  # may be echoed
        if any(quotes(text, f"{prompts.PLAN} {instructions}") for text in plan.texts + values):
            raise Refused("it repeats its instructions")
        known = [each for each in [instructions, *sources] if each]
        for text in plan.texts:
            if not known or promises_in(text) or not Facts(ctx, ()).are_from(text, known):
                raise Refused("its text has a fact or a claim that it was not given")
            # The customer's yes to a question would land on the flow's.
            if "?" in text or not words(text) or len(text) > MAX_ADDED_CHARACTERS:
                raise Refused("its text is not a short statement")

    async def _rewritten(self, ctx: Context, reply: Reply, used: Mapping[str, str]) -> Reply:
        modes = self._settings.messages
        # One message inside another, such as "with Dr. Soto" in a summary, belongs to that one.
        wanted = {
            text: modes[key]
            for key, text in used.items()
            if key in modes and text and not any(text in t for t in used.values() if t != text)
        }
        if not wanted:
            return reply
        booked = await ctx.calendar.upcoming() if isinstance(ctx, IntentContext) else []
        names = [*ctx.slots.values(), ctx.store.get("name"), *(each.name for each in booked)]
        facts, text = Facts(ctx, names), reply.text
        for static, mode in wanted.items():
            text = text.replace(static, await self._worded(ctx, facts, static, mode), 1)
        return Reply(text, reply.options)

    async def _worded(self, ctx: Context, facts: Facts, static: str, mode: str) -> str:
        sources = await ask_all(self._providers, ctx.text) if mode == "generated" else []
        if mode == "generated" and not sources:
            return static
        messages = prompts.for_rewording(ctx, static, self._settings.instructions, sources)
        if (new := await self._ask(ctx, messages)) is None:
            return static
        new = new.removeprefix(prompts.MESSAGE_LABEL)  # small models echo it
        is_a_message = words(new) and len(new) <= len(static) + MAX_ADDED_CHARACTERS
        is_its_own = not quotes(new, messages[0]["content"])
        if is_a_message and is_its_own and facts.survive(static, new, sources):
            return new
        log.warning("The model's wording changed a fact, so the static text was sent.")
        return static


async def _carry_out(ctx: Context, plan: Plan) -> IntentResult | None:
    read = ctx.reading.acts if ctx.reading else ()
    is_added = _must_stand(ctx, read, plan.acts)
    if is_added:
        told = {act.topic for act in read if isinstance(act, Ask)}
        asks = [act for act in plan.acts if isinstance(act, Ask) and act.topic not in told]
        plan = Plan(list(asks), texts=plan.texts)
    if plan == Plan() or plan == Plan(list(read)):
        return None
    for text in *map(ctx.message, plan.messages), *plan.texts:
        ctx.say(text, lasting=True)
    if not is_added:
        return await ctx.act(*plan.acts)
    await ctx.apply(*plan.acts)
    return await ctx.proceed()


def _must_stand(ctx: Context, read: Sequence[Act], planned: list[Act]) -> bool:
    """Whether the rules' reading holds what no plan may take back, so that it can only answer."""
    for act in read:
        match act:
            case toolkit.Confirm(is_yes=True):  # but "yes, only at 4" gets a new summary
                if any(isinstance(each, Start) for each in read):
                    return True
                about_the_draft = takewhile(lambda each: _stays_in(ctx, each), planned)
                return not any(_corrects(ctx, each) for each in about_the_draft)
            case toolkit.Attend(is_coming=True) | toolkit.Remind(is_wanted=False):
                return True
            case toolkit.OfferPerson("EMERGENCY"):
                return True
    return False


def _stays_in(ctx: Context, act: Act) -> bool:
    return not isinstance(act, Start | Drop) or act == Start(ctx.conversation.intent or "")


def _corrects(ctx: Context, act: Act) -> bool:
    if isinstance(act, Give):
        before = ctx.slots.get(act.slot)
        return words(str(act.value)) != words(str(before))  # an id may come in a list
    return isinstance(act, Clear | toolkit.Narrow | toolkit.RuleOut)


def _settings_of(business: Business | None, given: Mapping[str, object]) -> Settings:
    try:
        table = business.settings.get("llm", {}) if business else {}
        settings = msgspec.convert({**msgspec.convert(table, dict), **given}, Settings)
        if business:  # it refuses a message that does not exist, and suggests the right one
            replace(business, messages=dict.fromkeys(settings.messages, ""))
    except (msgspec.ValidationError, BookingError) as error:
        raise BookingError(f"settings.llm: {error}") from None
    modes = {key.upper(): mode for key, mode in settings.messages.items() if mode != "static"}
    for key in modes:
        if key.endswith(_ALWAYS_STATIC):
            raise BookingError(f"settings.llm: {key} is a summary or a receipt, and stays static.")
    return msgspec.structs.replace(settings, messages=modes)
