"""The idea: the current step is the first unfilled slot.

- Nothing stores a step. `first_unfilled` derives it from the slots, on every turn.
- Every value, whether typed, tapped, computed or given by the host, passes its step's validator.
- A refused value leaves the old one standing. A stored one that fails its recheck is dropped.
- "confirm" is never stored: only a yes to exactly the slots last summarised fills it.

A flow only declares all this, and `dialogue/` runs it. Each `ctx` here is an `IntentContext`.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeVar

from booking.errors import BookingError

CONFIRM = "confirm"
Slots = dict[str, Any]
Kind = Literal["book", "cancel", "reschedule", "list"]
Validator = Callable[[Any, Any], Any]
V = TypeVar("V", bound=Validator)


def first_unfilled(steps: Mapping[str, "Step"], slots: Mapping[str, Any]) -> str | None:
    """The current step: the first slot that is empty, is needed, and applies."""
    for slot, step in steps.items():
        if slots.get(slot) is None and step.is_needed and step.applies(slots, steps):
            return slot
    return None


def _as_given(_: Any, value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Step:
    """How one slot is asked for. `validate(ctx, value)` returns its JSON or raises `Invalid`."""

    validate: Validator = _as_given
    _: KW_ONLY
    ask: str | Callable[[Any], Any] | None = None
    extract: Callable[[Any], Any] | None = None
    recheck: bool = False
    when: Callable[[Mapping[str, Any]], object] | None = None
    free_text: bool = False  # though it has an `extract`
    compute: Callable[[Any], Any] | None = None
    say: str | None = None
    label: str | None = None
    show: Callable[[Any, Any], str] | None = None
    variables: Mapping[str, object] = field(default_factory=dict)
    remember: bool = False  # keep the answer in the customer's store, and do not ask again

    @property
    def is_needed(self) -> bool:
        """False for a slot that is never asked for, only taken when it is mentioned."""
        return bool(self.ask or self.compute or self.say)

    @property
    def only_says(self) -> bool:
        return bool(self.say and not self.ask and not self.compute)

    def applies(self, slots: Mapping[str, Any], of_its_flow: Collection[str]) -> bool:
        """Whether its `when` holds for these slots."""
        if not self.when:
            return True
        try:
            return bool(self.when(_CheckedSlots(slots, of_its_flow)))
        except KeyError:  # the condition looks at a slot that is not filled yet
            return False


@dataclass(eq=False)
class Flow:
    """An order of slots, their steps and a last action."""

    name: str
    order: list[str]
    steps: dict[str, Step] = field(default_factory=dict)
    _: KW_ONLY
    finish: str | Callable[[Any], Any] | None = None
    triggers: Sequence[str] = ()
    then: str | Callable[[Slots], str | None] | None = None
    on_start: Callable[[Any], Any] | None = None
    label: str | None = None
    variables: Mapping[str, object] = field(default_factory=dict)
    # The built-in flow that this is, or is a copy of, whatever it has been renamed to.
    _kind: Kind | None = field(default=None, repr=False)

    def step(self, slot: str, **options: Any) -> Callable[[V], V]:
        """Declare the decorated function as a slot's validator. The options are `Step`'s."""

        def declare(validate: V) -> V:
            self.steps[slot] = Step(validate, **options)
            return validate

        return declare

    def copy(self) -> "Flow":
        """A flow whose order and steps can be changed without changing this one's."""
        other = copy(self)
        for part in "order", "steps", "triggers", "variables":
            setattr(other, part, copy(getattr(self, part)))
        return other

    def next_step(self, slots: Mapping[str, Any]) -> str | None:
        """The slot that comes next, or None when only the last action is left."""
        return first_unfilled(steps_in_order(self), slots)


def steps_in_order(flow: Flow) -> dict[str, Step]:
    """Each slot's step, with "confirm" last. A bot supplies that one where a flow has none."""
    steps = {CONFIRM: Step(ask=CONFIRM)} | flow.steps
    if missing := [slot for slot in flow.order if slot not in steps]:
        raise BookingError(
            f"The slot {missing[0]!r} of the flow {flow.name!r} has no step. Declare one with "
            f'@{flow.name.upper()}.step("{missing[0]}", ask="..."), or take it out of the order.'
        )
    return {slot: steps[slot] for slot in sorted(flow.order, key=lambda slot: slot == CONFIRM)}


class _CheckedSlots(Slots):
    """What a `when` sees. A misspelt slot would otherwise skip its step for ever, in silence."""

    def __init__(self, slots: Mapping[str, Any], known: Collection[str]) -> None:
        super().__init__(slots)
        # A bot adds these only where they apply.
        self._known = {*known, *slots, "service", "staff", "also", "timezone"}

    def __missing__(self, key: str) -> Any:
        self._check(key)
        raise KeyError(key)

    def get(self, key: str, default: Any = None, /) -> Any:
        self._check(key)
        return super().get(key, default)

    def _check(self, key: str) -> None:
        if key not in self._known:
            raise BookingError(f"A step's `when` reads {key!r}, which is no slot of its flow.")
