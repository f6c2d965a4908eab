"""The script of a bot with no business: only its host's flows exist."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from zoneinfo import ZoneInfo

from booking.engine import buttons, passing, rules
from booking.engine.acts import Mention, Understanding
from booking.engine.context import Context
from booking.engine.flow import Flow
from booking.engine.replies import Option
from booking.engine.script import Script
from booking.engine.turn import Turn
from booking.errors import BookingError
from booking.locales import Language
from booking.reading.corrections import is_put_as_a_correction

# These messages speak of bookings, so others take their place.
_INSTEAD = {key: f"FLOWS_{key}" for key in ("CAPABILITIES", "GAVE_UP", "UNFINISHED")}


@dataclass
class PlainSettings:
    id: str
    language: Language
    given_zone: ZoneInfo | None
    name: str = ""
    draft_hours: float = 24
    handoff_hours: float = 24
    variables: dict[str, object] = field(default_factory=dict)

    @property
    def zone(self) -> ZoneInfo:
        return self.given_zone or ZoneInfo("UTC")

    @property
    def templates(self) -> Mapping[str, str]:
        return self.language.messages


class PlainScript(Script):
    settings: PlainSettings

    def __init__(self, settings: PlainSettings, given: Iterable[Flow]) -> None:
        super().__init__(settings, given)
        self._menu = [flow for flow in self.flows.values() if flow.triggers]
        self._cancelling = [
            flow.name
            for flow in self._menu
            if self.read_plainly(", ".join(flow.triggers)).has("cancel")
        ]
        labels = [flow.label or flow.triggers[0] for flow in self._menu]
        settings.variables["flows"] = settings.language.either(labels)

    def complete(self, flow: Flow) -> None:
        super().complete(flow)
        for slot, step in flow.steps.items():
            if getattr(step.validate, "needs_zone", False) and not self.settings.given_zone:
                raise BookingError(
                    f"The step {slot!r} of the flow {flow.name!r} must know what day it is. Pass "
                    'Bot(..., timezone="Europe/London"), with your own zone.'
                )

    def variables(self) -> list[str]:
        return ["business", "today"] if self.settings.given_zone else ["business"]

    def context(self, turn: Turn, bot: Any) -> Context:
        turn.wording.instead = _INSTEAD if self._menu else _INSTEAD | {"CAPABILITIES": "ANY_HELP"}
        return Context(turn, bot)

    async def understand(
        self, ctx: Context, only: str | None, *, is_new: bool = False
    ) -> Understanding:
        if is_new:
            return Understanding([Mention()])
        said = self.read_plainly(ctx.text, ctx.asked)
        corrects = is_put_as_a_correction(said) and await passing.holds_a_value(ctx, ctx.text)
        are_values = [
            flow
            for flow in {each.flow for clause in said.clauses for each in clause.triggers}
            if await passing.holds_a_value(ctx, ", ".join(self.flows[flow].triggers))
        ]
        return rules.understand(
            rules.Scene(said, ctx, only, corrects, are_values, self._cancelling)
        )

    def flow_chosen(self, ctx: Context, flows: Sequence[str]) -> str | None:
        said = self.read_plainly(ctx.text)
        named = {flow for clause in said.clauses for flow in rules.flows_named(clause)} & {*flows}
        return rules.flow_among(said, {flow: ctx.flow_label(flow) for flow in flows}, named)

    async def what_next(self, ctx: Context) -> list[Option]:
        names = [flow.name for flow in self._menu[: buttons.MAX_OPTIONS - 1]]
        starts = [(ctx.flow_label(each), buttons.Button(each, buttons.START, "")) for each in names]
        return buttons.fitted([*starts, (ctx.wording.label("person"), buttons.PERSON)])
