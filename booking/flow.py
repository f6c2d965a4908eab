"""The idea: the current step is the first unfilled slot.

- Nothing stores a step. `_next_step` derives it from the slots, on every turn.
- Every value, whether typed, tapped, computed or given by the host, passes its step's validator.
- A refused value leaves the old one standing. A stored one that fails its recheck is dropped.
- "confirm" is never stored: only a yes to exactly the slots last summarised fills it.

A turn is `take` (offer the message to the steps), then `proceed` (recheck, then ask or finish).
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, TypeVar

from booking import drafts, questions, summary
from booking.context import IntentContext, Slots, settled
from booking.errors import BookingError
from booking.replies import IntentResult, Invalid, Reply, Stop
from booking.steps import CONFIRM, Step, Validator, is_filled

V = TypeVar("V", bound=Validator)
MAX_FLOWS_IN_A_TURN = 100


def _next_step(steps: Mapping[str, Step], slots: Mapping[str, Any]) -> str | None:
    for slot, step in steps.items():
        if not is_filled(slots, slot) and step.is_needed and step.applies(slots):
            return slot
    return None


@dataclass(eq=False)
class Flow:
    """An order of slots, their steps and a last action."""

    name: str
    order: list[str]
    steps: dict[str, Step] = field(default_factory=dict)
    _: KW_ONLY
    finish: str | Callable[[IntentContext], Any] | None = None
    triggers: Sequence[str] = ()
    then: str | Callable[[Slots], str | None] | None = None
    on_start: Callable[[IntentContext], Any] | None = None
    label: str | None = None
    variables: Mapping[str, object] = field(default_factory=dict)
    # The steps in order, fixed when a bot takes its own copy. Not part of the public API.
    plan: dict[str, Step] = field(default_factory=dict, init=False, repr=False)

    def step(self, slot: str, **options: Any) -> Callable[[V], V]:
        """Declare the decorated function as a slot's validator. The options are `Step`'s."""

        def declare(validate: V) -> V:
            self.steps[slot] = Step(validate, **options)
            return validate

        return declare

    def copy(self) -> "Flow":
        parts = ("order", "steps", "triggers", "variables")
        return replace(self, **{part: copy(getattr(self, part)) for part in parts})

    def next_step(self, slots: Mapping[str, Any]) -> str | None:
        """The slot that comes next, or None when only the last action is left."""
        return _next_step(self.planned(), slots)

    # From here on, not part of the public API.

    def planned(self) -> dict[str, Step]:
        steps = {CONFIRM: summary.STEP} | self.steps
        for slot in set(self.order) - steps.keys():
            raise BookingError(
                f"The slot {slot!r} of the flow {self.name!r} has no step. Declare one with "
                f'@{self.name.upper()}.step("{slot}", ask="..."), or take it out of the order.'
            )
        return {slot: steps[slot] for slot in sorted(self.order, key=CONFIRM.__eq__)}

    async def open(self, ctx: IntentContext) -> None:
        if drafts.switch_to(ctx, self.name) and self.on_start:
            try:
                await settled(self.on_start(ctx))
            except Stop as stop:
                drafts.end(ctx, stop.text)

    async def take(self, ctx: IntentContext) -> bool:
        """Offer the message to the steps that it may be meant for; True if any made sense of it."""
        if not await self.take_answer(ctx) and not await self._is_answer(ctx):
            for slot, step in self.plan.items():
                if step.extract:
                    await self._offer(ctx, slot)
        return ctx.heard

    async def take_answer(self, ctx: IntentContext) -> bool:
        """Offer it only where the whole message is for one slot: an option, or free text."""
        await self._recheck(ctx)  # the slots may have been edited since the last turn
        choice = questions.chosen_option(ctx)
        if not choice and summary.reopen_named_slots(ctx):
            return True
        if choice := choice or summary.restated(ctx):
            await self.give(ctx, *choice)
            return True
        if not ctx.asked or ctx.asked in ctx.refusals or not await self._is_answer(ctx):
            return False
        await self._offer(ctx, ctx.asked, ctx.text.strip() or None)
        return ctx.heard

    async def give(self, ctx: IntentContext, slot: str, value: object) -> None:
        """Offer a value to one step alone, as if it had been typed in answer to its question."""
        with ctx.as_answer(slot, value if isinstance(value, str) else ""):
            await self._offer(ctx, slot, value)

    async def proceed(self, ctx: IntentContext) -> IntentResult:
        """Ask for the first unfilled slot. A flow that ends may lead into, or resume, another."""
        for _ in range(MAX_FLOWS_IN_A_TURN):
            try:
                if not ctx.flow:
                    return await ctx.respond(Reply("") if ctx.said else None)
                if question := await ctx.flow._ask_or_finish(ctx):
                    return await ctx.respond(question)
            except Stop as stop:
                drafts.end(ctx, stop.text)
        raise BookingError(f"The flow {self.name!r} goes on for ever without asking anything.")

    async def _is_answer(self, ctx: IntentContext) -> bool:
        """A free-text answer is the whole message, so nothing else is looked for in it."""
        step = self.plan.get(ctx.asked or "")
        if not step or not step.is_free_text or ctx.reading.question or ctx.reading.correction:
            return False
        return step.extract is None or await settled(step.extract(ctx)) is not None

    async def _offer(self, ctx: IntentContext, slot: str, whole: object = None) -> None:
        step, is_too_late = self.plan[slot], ctx.is_late and is_filled(ctx.slots, slot)
        if ctx.flow is not self or is_too_late or not step.applies(ctx.slots):
            return
        found = await settled(step.extract(ctx)) if step.extract else None
        if found is None and whole is None:
            return
        try:
            value = await step.run(ctx, slot, whole if found is None else found)
        except Invalid as refusal:
            ctx.refusals.setdefault(slot, refusal)
            ctx.heard |= refusal.understood
            return
        except Stop as stop:
            drafts.end(ctx, stop.text)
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
        for slot, step in self.plan.items():
            if slot == CONFIRM or not step.applies(ctx.slots):
                ctx.slots.pop(slot, None)
            elif step.recheck and is_filled(ctx.slots, slot):
                await step.check_again(ctx, slot)
        ctx.checked = summary.fingerprint(ctx)

    def _current_step(self, ctx: IntentContext) -> str | None:
        return _next_step(self.plan, ctx.slots | {CONFIRM: summary.is_confirmed(ctx) or None})

    async def _ask_or_finish(self, ctx: IntentContext) -> Reply | None:
        """The next question; or None, having run the last action or emptied a slot."""
        await self._recheck(ctx, always=self._current_step(ctx) is None)
        computed: set[str] = set()
        while slot := self._current_step(ctx):
            if slot in computed or not await self.plan[slot].fill_unasked(ctx, slot):
                return await questions.put(ctx, slot, self.plan[slot])
            computed.add(slot)
            await self._recheck(ctx)
        await self._finish(ctx)
        return None

    async def _finish(self, ctx: IntentContext) -> None:
        ctx.said_yes, ctx.step = False, None
        try:
            async with ctx.lease.attempt():
                if callable(self.finish):
                    last = await settled(self.finish(ctx))
                else:
                    last = self.finish and ctx.render(self.finish)
        except Invalid as refusal:
            if not (slot := self._current_step(ctx)):
                raise Stop(refusal.text) from None
            ctx.refusals[slot] = refusal
            return
        if following := self.then(ctx.slots) if callable(self.then) else self.then:
            drafts.end(ctx, last or "", resume=False)
            await drafts.named(ctx, following).open(ctx)
        else:
            drafts.end(ctx, last or ctx.message("DONE"))
