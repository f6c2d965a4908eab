"""A script is all that one bot can talk about: its flows, and how its messages are understood.

The engine asks it whatever depends on the subject. `plain.PlainScript` has only a host's flows.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, ClassVar

from booking.db.database import Database
from booking.db.leases import Leases
from booking.desk import BaseDesk
from booking.engine import buttons, checks, summary
from booking.engine.acts import Courtesy, Understanding
from booking.engine.flow import CONFIRM, Flow
from booking.engine.replies import Option
from booking.engine.wording import Settings, Wording
from booking.errors import BookingError
from booking.reading.glossary import Glossary
from booking.reading.plain import read_plain
from booking.reading.result import Utterance


class Script(ABC):
    built_in: Sequence[Flow] = ()
    # What is said for each kind of `Unread`, and the kinds for which that is a whole answer.
    apologies: ClassVar[Mapping[str, str]] = {"question": "OFF_TOPIC", "request": "NOT_USED"}
    declined: ClassVar[Collection[str]] = ()
    pages: ClassVar[Collection[str]] = (buttons.MORE, buttons.EARLIER)  # options that are no values
    may_have: ClassVar[Collection[str]] = ()  # slots that it adds only where they apply
    subject = ""  # the slot that a start button's value is for

    def __init__(self, settings: Settings, given: Iterable[Flow]) -> None:
        """The flows are copied, completed and checked. The host's own are not changed."""
        self.settings, own = settings, _by_name(given)
        self.flows = {flow.name: flow.copy() for flow in [*self.built_in, *own.values()]}
        for flow in self.flows.values():
            flow.may_have = (*flow.may_have, *self.may_have)
            checks.check_definition(flow, self.flows)
            self.complete(flow)
        checks.check_steps_are_used(self.flows.values(), self.optional_steps())
        self.glossary = Glossary(settings.language)
        for flow in self.flows.values():
            flow.steps = flow.steps_in_order()
            checks.check_variables(flow, self.variables())
            self._add_to_glossary(flow)

    @abstractmethod
    def context(self, turn: Any, bot: Any) -> Any:
        """The `Context` of a new turn."""

    @abstractmethod
    async def understand(
        self, ctx: Any, only: str | None, *, is_new: bool = False
    ) -> Understanding:
        """With `only`, the message is for that flow, which `is_new` if it is yet to be opened."""

    @abstractmethod
    def flow_chosen(self, ctx: Any, flows: Sequence[str]) -> str | None:
        """The answer to "which would you like?", if the message is one."""

    @abstractmethod
    async def what_next(self, ctx: Any) -> list[Option]:
        """The options under a reply that asks nothing."""

    def complete(self, flow: Flow) -> None:
        """Add the steps that a flow need not declare."""
        if CONFIRM in flow.order:
            flow.steps.setdefault(CONFIRM, summary.STEP)

    def optional_steps(self) -> Collection[str]:
        """The slots that a host may take out of an order, leaving their steps behind."""
        return [CONFIRM]

    def variables(self) -> Collection[str]:
        """Those that any template may use."""
        return self.settings.variables

    async def open_desk(
        self, database: Database, leases: Leases, now: Callable[[], datetime]
    ) -> BaseDesk:
        return BaseDesk(database, leases, self.settings, self.flows, now)

    def wording(
        self, now: datetime, nearer: Callable[[str], object], store: Mapping[str, Any]
    ) -> Wording:
        return Wording(self.settings, now, nearer)

    def flow_named(self, name: str) -> Flow:
        if name not in self.flows:
            raise BookingError(
                f"There is no flow {name!r}. Pass it to Bot(..., flows=[...]), or use one of: "
                f"{', '.join(self.flows)}."
            )
        return self.flows[name]

    def read_plainly(self, text: str, asked: str | None = None) -> Utterance:
        return read_plain(text, self.settings.language, self.glossary, asked)

    def store_key(self, flow: str, slot: str) -> str:
        """Where a remembered answer is kept. Flows share one only if they ask the same thing."""
        steps = [each.steps[slot] for each in self.flows.values() if slot in each.steps]
        own = self.flows[flow].steps[slot]
        is_shared = all(step.ask == own.ask for step in steps if step.remember)
        return slot if is_shared else f"{flow}.{slot}"

    async def parting_words(self, ctx: Any) -> str:
        """Said as the customer gives up a draft."""
        words: str = ctx.flow_message("GAVE_UP")
        return words

    async def acknowledge(self, ctx: Any, *, is_yes: bool) -> None:
        """Answer a yes or a no to which there was no question."""
        await Courtesy("noted").apply(ctx)

    def on_clear(self, ctx: Any) -> None:  # noqa: B027
        """The customer has emptied a slot."""

    def overhear(self, ctx: Any) -> None:  # noqa: B027
        """A message has come for a person, and the bot may not answer it."""

    def reference_to(self, changed: Any) -> Any:
        """JSON from which `recall` finds what a last action changed, for a redelivery."""
        return changed.id

    async def recall(self, ctx: Any, references: Sequence[Any]) -> Sequence[Any]:
        return ()

    def is_called_by_label(self, flow: Flow, slot: str | None = None) -> bool:
        """Whether the reader must learn this flow's or slot's name. It knows the lexicon's."""
        if slot is None:
            return flow.kind != flow.name
        return bool(flow.steps[slot].label) or slot != CONFIRM

    def _add_to_glossary(self, flow: Flow) -> None:
        language, add = self.settings.language, self.glossary.add
        add("trigger", flow.name, flow.triggers)
        if self.is_called_by_label(flow):
            add("flow", flow.name, [flow.name, flow.label or flow.name])
        for slot, step in flow.steps.items():
            if self.is_called_by_label(flow, slot):
                add("slot", slot, [step.label or language.labels.get(slot) or slot])


def _by_name(given: Iterable[Flow]) -> dict[str, Flow]:
    flows: dict[str, Flow] = {}
    for flow in given:
        if not isinstance(flow, Flow):
            raise BookingError(f"flows must hold Flow objects, not {flow!r}.")
        if flows.setdefault(flow.name, flow) is not flow:
            raise BookingError(f"Two flows are called {flow.name!r}. Rename one.")
    return flows
