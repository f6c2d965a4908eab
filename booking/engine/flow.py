"""The idea: the current step is the first unfilled slot.

- Nothing stores a step. `Flow.next_step` derives it from the slots, on every turn.
- Every value, whether typed, tapped, computed or given by the host, passes its step's validator.
- A refused value leaves the old one standing. A stored one that fails its recheck is dropped.
- "confirm" is never stored: only a yes to exactly the slots last summarised fills it.

A flow only declares all this, and `pipeline` runs it. Each `ctx` here is a `Context`.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, field
from inspect import isawaitable
from typing import Any, TypeVar

from booking.errors import BookingError

CONFIRM = "confirm"
UNCHANGED = object()  # from an `extract`: the message was for this slot, but gives it no value yet
Slots = dict[str, Any]
Validator = Callable[[Any, Any], Any]
V = TypeVar("V", bound=Validator)


def _as_given(_: Any, value: Any) -> Any:
    return value


def found_for(slot: str) -> Callable[[Any], Any]:
    """An `extract` that takes whatever the rules found for this slot."""
    return lambda ctx: ctx.found.get(slot)


@dataclass(frozen=True)
class Step:
    """How one slot is asked for. `validate(ctx, value)` returns its JSON or raises `Invalid`."""

    validate: Validator = _as_given
    _: KW_ONLY
    ask: str | Callable[[Any], Any] | None = None
    extract: Callable[[Any], Any] | None = None  # finds the value in any message
    recheck: bool = False  # validate the stored value again after any change
    when: Callable[[Mapping[str, Any]], object] | None = None
    free_text: bool = False  # a message that answers it says nothing else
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


_ANY_CONFIRM = Step(ask=CONFIRM)  # until a bot supplies its own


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
    kind: str | None = None  # the built-in flow that this is a copy of, whatever its name
    may_have: Collection[str] = ()  # slots that a `when` may read although they are not in `order`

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
        """The first slot that is empty, is needed and applies. None: the last action is next."""
        for slot in self.order:
            if slots.get(slot) is None and slot != CONFIRM and self._is_asked(slot, slots):
                return slot
        is_next = CONFIRM in self.order and slots.get(CONFIRM) is None
        return CONFIRM if is_next and self._is_asked(CONFIRM, slots) else None

    def steps_in_order(self) -> dict[str, Step]:
        """Each slot's step, with "confirm" last."""
        order = sorted(self.order, key=lambda slot: slot == CONFIRM)
        return {slot: self._step_for(slot) for slot in order}

    def applies(self, step: Step, slots: Mapping[str, Any]) -> bool:
        """Whether the step's `when` holds for these slots."""
        if not step.when:
            return True
        try:
            return bool(step.when(_CheckedSlots(slots, self)))
        except KeyError:  # the condition looks at a slot that is not filled yet
            return False

    def _is_asked(self, slot: str, slots: Mapping[str, Any]) -> bool:
        step = self._step_for(slot)
        return step.is_needed and self.applies(step, slots)

    def _step_for(self, slot: str) -> Step:
        if step := self.steps.get(slot, _ANY_CONFIRM if slot == CONFIRM else None):
            return step
        raise BookingError(
            f"The slot {slot!r} of the flow {self.name!r} has no step. Declare one with "
            f'@{self.name.upper()}.step("{slot}", ask="..."), or take it out of the order.'
        )


class _CheckedSlots(Slots):
    """What a `when` sees. A misspelt slot would otherwise skip its step for ever, in silence."""

    def __init__(self, slots: Mapping[str, Any], flow: Flow) -> None:
        super().__init__(slots)
        self._flow = flow

    def __missing__(self, key: str) -> Any:
        self._check(key)
        raise KeyError(key)

    def get(self, key: str, default: Any = None, /) -> Any:
        self._check(key)
        return super().get(key, default)

    def _check(self, key: str) -> None:
        if key not in self and key not in self._flow.order and key not in self._flow.may_have:
            raise BookingError(f"A step's `when` reads {key!r}, which is no slot of its flow.")


async def awaited(result: Any) -> Any:
    """What a host's function returned, whether it is plain or async."""
    return await result if isawaitable(result) else result
