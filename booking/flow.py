"""The idea: the current step is the first unfilled slot.

- Nothing stores a step. `_next_step` derives it from the slots, on every turn.
- Every value, whether typed, tapped, computed or given by the host, passes its step's validator.
- A refused value leaves the old one standing. A stored one that fails its recheck is dropped.
- "confirm" is never stored: only a yes to exactly the slots last summarised fills it.

A turn is `take` (offer the message to the steps), then `proceed` (recheck, then ask or finish).
"""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from booking import drafts, questions, summary
from booking.context import IntentContext, Slots, settled
from booking.errors import BookingError
from booking.replies import IntentResult, Invalid, Reply, Stop
from booking.steps import CONFIRM, Step, Validator, is_filled

V = TypeVar("V", bound=Validator)


@dataclass(eq=False)
class Flow:
    """An order of slots, their steps and a last action."""

    name: str
    order: list[str]
    steps: dict[str, Step] = field(default_factory=dict)
    finish: str | Callable[[IntentContext], Any] | None = None
    triggers: Iterable[str] = ()
    then: str | Callable[[Slots], str | None] | None = None
    on_start: Callable[[IntentContext], Any] | None = None
    label: str | None = None
    variables: Mapping[str, object] = field(default_factory=dict)

    def step(self, slot: str, **options: Any) -> Callable[[V], V]:
        """Declare the decorated function as a slot's validator. The options are `Step`'s."""

        def declare(validate: V) -> V:
            self.steps[slot] = Step(validate, **options)
            return validate

        return declare

    def copy(self) -> "Flow":
        twin = copy.copy(self)
        twin.order, twin.steps = list(self.order), dict(self.steps)
        twin.triggers, twin.variables = copy.copy(self.triggers), dict(self.variables)
        return twin

    def next_step(self, slots: Mapping[str, Any]) -> str | None:
        """The slot that comes next, or None when only the last action is left."""
        return _next_step(self, slots)

    # From here on, not part of the public API.

    def ordered(self) -> list[tuple[str, Step]]:
        steps = {CONFIRM: summary.STEP} | self.steps
        for slot in self.order:
            if slot not in steps:
                raise BookingError(
                    f"The slot {slot!r} of the flow {self.name!r} has no step. Declare one with "
                    f'@{self.name.upper()}.step("{slot}", ask="..."), or take it out of the order.'
                )
        return [(slot, steps[slot]) for slot in sorted(self.order, key=CONFIRM.__eq__)]

    async def take(self, ctx: IntentContext) -> bool:
        """Offer the message to the steps that it may be meant for; True if any made sense of it."""
        if not await self.take_answer(ctx) and not await self._is_answer(ctx):
            for slot, step in self.ordered():
                if step.extract and self.name == ctx.conversation.intent:
                    await self._offer(ctx, slot, step, None)
        return ctx.heard

    async def take_answer(self, ctx: IntentContext) -> bool:
        """Offer it only where the whole message is for one slot: an option, or free text."""
        await self._recheck(ctx)  # the slots may have been edited since the last turn
        steps = dict(self.ordered())
        if choice := questions.chosen_option(ctx):
            await self._offer_directly(ctx, *choice)
            return True
        if summary.reopen_named_slots(ctx, steps):
            return True
        if ctx.asked and ctx.asked not in ctx.refusals and await self._is_answer(ctx):
            await self._offer(ctx, ctx.asked, steps[ctx.asked], ctx.text.strip() or None)
        return ctx.heard

    async def prefill(self, ctx: IntentContext, slots: Mapping[str, Any]) -> None:
        for slot in slots.keys() - (set(self.order) - {CONFIRM}):
            raise BookingError(f"{slot!r} is not a slot that can be set in the flow {self.name!r}.")
        await self.open(ctx)
        for slot, _ in self.ordered():
            if is_filled(slots, slot) and ctx.flow is self:
                await self._recheck(ctx)
                await self._offer_directly(ctx, slot, slots[slot])

    async def proceed(self, ctx: IntentContext) -> IntentResult:
        """Ask for the first unfilled slot or, with none left, run the last action."""
        for _ in range(100):
            if not (flow := ctx.flow):
                return await ctx.proceed()
            try:
                if question := await flow._next_question(ctx):
                    return await ctx.respond(question)
            except Stop as stop:
                flow.close(ctx, stop.text)
        raise BookingError(f"The flow {self.name!r} leads on for ever without asking anything.")

    async def open(self, ctx: IntentContext) -> None:
        if drafts.switch_to(ctx, self.name) and self.on_start:
            try:
                await settled(self.on_start(ctx))
            except Stop as stop:
                self.close(ctx, stop.text)

    def close(self, ctx: IntentContext, text: str = "") -> None:
        ctx.say(text)
        drafts.close(ctx)
        drafts.resume_last(ctx)

    def variable(self, ctx: IntentContext, name: str) -> object:
        return summary.variable(ctx, self, name)

    async def _is_answer(self, ctx: IntentContext) -> bool:
        """A free-text answer is the whole message, so nothing else is looked for in it."""
        step = dict(self.ordered()).get(ctx.asked or "")
        if not step or not step.is_free_text or ctx.reading.question or ctx.reading.correction:
            return False
        return step.extract is None or await settled(step.extract(ctx)) is not None

    async def _offer_directly(self, ctx: IntentContext, slot: str, value: object) -> None:
        step = dict(self.ordered())[slot]
        with ctx.as_answer(slot, value if isinstance(value, str) else ""):
            await self._offer(ctx, slot, step, value)

    async def _offer(self, ctx: IntentContext, slot: str, step: Step, whole: object) -> None:
        if not step.applies(ctx.slots) or (ctx.is_late and is_filled(ctx.slots, slot)):
            return
        found = await settled(step.extract(ctx)) if step.extract else None
        if (value := whole if found is None else found) is not None:
            await self._validate(ctx, slot, step, value)

    async def _validate(self, ctx: IntentContext, slot: str, step: Step, value: object) -> None:
        try:
            value = await step.run(ctx, slot, value)
        except Invalid as refusal:
            ctx.refusals.setdefault(slot, refusal)
            ctx.heard |= refusal.understood
            return
        except Stop as stop:
            self.close(ctx, stop.text)
            value = None
        ctx.heard = True
        if slot == CONFIRM:
            ctx.said_yes = value is True
        elif value is not None:
            ctx.slots[slot] = value

    async def _recheck(self, ctx: IntentContext, *, always: bool = False) -> None:
        """After any change, drop the values that no longer apply or no longer pass."""
        if not always and ctx.checked == summary.fingerprint(ctx):
            return
        for slot, step in self.ordered():
            if slot == CONFIRM or not step.applies(ctx.slots):
                ctx.slots.pop(slot, None)
            elif step.recheck and is_filled(ctx.slots, slot):
                await step.check_again(ctx, slot)
        ctx.checked = summary.fingerprint(ctx)

    async def _next_question(self, ctx: IntentContext) -> Reply | None:
        """None when there is nothing to ask yet: the last action has run, or a slot changed."""
        await self._recheck(ctx, always=ctx.said_yes)
        computed: set[str] = set()
        while slot := _next_step(self, ctx.slots | {CONFIRM: summary.is_confirmed(ctx) or None}):
            step = dict(self.ordered())[slot]
            if slot in computed or not await step.fill_unasked(ctx, slot):
                return await questions.put(ctx, slot, step)
            computed.add(slot)
            await self._recheck(ctx)
        await self._recheck(ctx, always=not ctx.said_yes)
        if _next_step(self, ctx.slots | {CONFIRM: summary.is_confirmed(ctx) or None}) is None:
            await self._finish(ctx)
        return None

    async def _finish(self, ctx: IntentContext) -> None:
        ctx.said_yes, ctx.step = False, None
        try:
            async with ctx.lease.attempt():
                if callable(self.finish):
                    last = await settled(self.finish(ctx))
                else:
                    last = self.finish and ctx.wording.render(self.finish)
        except Invalid as refusal:
            if (slot := _next_step(self, ctx.slots)) is None:
                raise Stop(refusal.text) from None
            ctx.refusals[slot] = refusal
            return
        following = self.then(ctx.slots) if callable(self.then) else self.then
        ctx.say(last or ("" if following else ctx.message("DONE")))
        drafts.close(ctx)
        if following:
            await drafts.named(ctx, following).open(ctx)
        else:
            drafts.resume_last(ctx)


def _next_step(flow: Flow, slots: Mapping[str, Any]) -> str | None:
    for slot, step in flow.ordered():
        if not is_filled(slots, slot) and step.is_needed and step.applies(slots):
            return slot
    return None
