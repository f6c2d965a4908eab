"""How one slot is asked for and validated."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from booking.context import IntentContext, settled
from booking.replies import Invalid
from booking.text import checked_json

CONFIRM = "confirm"
Validator = Callable[[IntentContext, Any], Any]


def is_filled(slots: Mapping[str, Any], slot: str) -> bool:
    return slots.get(slot) is not None


def plain(ctx: IntentContext, value: Any) -> str:
    """A slot's value as a summary shows it, unless its step has a `show`."""
    if isinstance(value, bool):
        return ctx.wording.label("yes" if value else "no")
    if isinstance(value, dict):
        return ", ".join(f"{key} {plain(ctx, item)}" for key, item in value.items())
    return ", ".join(plain(ctx, item) for item in value) if isinstance(value, list) else str(value)


def _as_given(_: IntentContext, value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Step:
    """`validate(ctx, value)` returns the slot's JSON value or raises `Invalid`."""

    validate: Validator = _as_given
    _: KW_ONLY
    ask: str | Callable[[IntentContext], Any] | None = None
    extract: Callable[[IntentContext], Any] | None = None
    recheck: bool = False
    when: Callable[[Mapping[str, Any]], object] | None = None
    free_text: bool = False  # though it has an `extract`
    compute: Callable[[IntentContext], Any] | None = None
    say: str | None = None
    label: str | None = None
    show: Callable[[IntentContext, Any], str] | None = None
    variables: Mapping[str, object] = field(default_factory=dict)

    @property
    def is_needed(self) -> bool:
        """Any other step is only taken when it is mentioned."""
        return bool(self.ask or self.compute or self.say)

    @property
    def is_free_text(self) -> bool:
        return self.free_text or not self.extract

    @property
    def only_says(self) -> bool:
        return bool(self.say and not self.ask and not self.compute)

    def shown(self, ctx: IntentContext, slot: str) -> str:
        if not is_filled(ctx.slots, slot):
            return ""
        show: Callable[..., str] = self.show or getattr(self.validate, "show", plain)
        try:
            return show(ctx, ctx.slots[slot])
        except (TypeError, ValueError):  # an edit by SQL that has not been rechecked yet
            return plain(ctx, ctx.slots[slot])

    def applies(self, slots: Mapping[str, Any]) -> bool:
        try:
            return not self.when or bool(self.when(slots))
        except KeyError:  # the condition looks at a slot that is not filled yet
            return False

    async def run(self, ctx: IntentContext, slot: str, value: object) -> Any:
        ctx.step = slot
        value = await settled(self.validate(ctx, value))
        return checked_json(value, f"The value of the step {slot!r}")

    async def check_again(self, ctx: IntentContext, slot: str) -> None:
        if self.compute and not self.ask:  # computed from the other slots, so computed again
            del ctx.slots[slot]
            await self.fill_unasked(ctx, slot)
            return
        try:
            value = await self.run(ctx, slot, ctx.slots[slot])
        except Invalid as refusal:
            value = None
            if refusal.understood:
                ctx.refusals.setdefault(slot, refusal)
        except (TypeError, ValueError, AttributeError):  # an edit by SQL can store any JSON
            value = None
        if value is None:
            ctx.slots.pop(slot, None)
        else:
            ctx.slots[slot] = value

    async def fill_unasked(self, ctx: IntentContext, slot: str) -> bool:
        """Say or compute what needs no question; False if the customer must be asked."""
        ctx.step, value = slot, None
        if self.say and ctx.notes.get("asked") != slot:
            ctx.say(ctx.render(self.say))
        reopened = slot in ctx.refusals or slot in ctx.notes.get("reopened", ())
        if self.compute and not (self.ask and reopened):
            try:
                computed = await settled(self.compute(ctx))
                value = None if computed is None else await self.run(ctx, slot, computed)
            except Invalid as refusal:
                ctx.refusals[slot] = refusal
        if value is None and self.ask:
            return False
        ctx.slots[slot] = bool(self.say) if value is None else value
        return True
