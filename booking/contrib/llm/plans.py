"""What a model may propose. A plan is one action, and no action is a yes."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from booking import Flow, IntentContext, read

Text = Annotated[str, msgspec.Meta(min_length=1, max_length=600)]
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class Refused(Exception):
    """Says why in words of its own, since it is logged."""


class _Action(msgspec.Struct, tag_field="action", forbid_unknown_fields=True):
    pass


class Value(msgspec.Struct, forbid_unknown_fields=True):
    slot: str
    value: Text | int | float


class Start(_Action, tag="start"):
    flow: str
    slots: list[Value] = []


class Set(_Action, tag="set"):
    slots: Annotated[list[Value], msgspec.Meta(min_length=1)]


class Drop(_Action, tag="drop"):
    flow: str


class Resume(_Action, tag="resume"):
    flow: str


class Answer(_Action, tag="answer"):
    text: Text


class SmallTalk(_Action, tag="small_talk"):
    text: Text


class Unclear(_Action, tag="unclear"):
    pass


Plan = Start | Set | Drop | Resume | Answer | SmallTalk | Unclear


class _Proposal(msgspec.Struct, forbid_unknown_fields=True):
    plan: Plan  # wrapped, since a strict schema may not have a union at its root


@dataclass(frozen=True)
class Scope:
    """What the model may touch in this turn."""

    slots: Mapping[str, list[str]]  # of each flow that it may start
    active: str | None
    paused: list[str]

    @classmethod
    def of(cls, ctx: IntentContext, unconfirmed: Collection[str]) -> "Scope":
        """A flow that never asks for a yes would run its last action on the model's word."""
        flows = [f for f in ctx.flows.values() if _asks_for_a_yes(f) or f.name in unconfirmed]
        paused = [draft["intent"] for draft in ctx.conversation.paused]
        return cls({flow.name: _settable(flow) for flow in flows}, ctx.conversation.intent, paused)

    @property
    def drafts(self) -> list[str]:
        return [*filter(None, [self.active]), *self.paused]

    @property
    def resumable(self) -> list[str]:
        return [name for name in self.paused if name in self.slots]

    def schema(self) -> dict[str, Any]:
        """Only the actions that are possible now, for endpoints that can enforce a schema."""
        text = {"type": "string"}
        plans = [
            _action("start", flow=_one_of([name]), **_values(slots))
            for name, slots in self.slots.items()
            if name not in self.drafts
        ]
        if slots := self.slots.get(self.active or ""):
            plans.append(_action("set", **_values(slots)))
        for action, names in ("drop", self.drafts), ("resume", self.resumable):
            plans += [_action(action, flow=_one_of(names))] if names else []
        plans += [_action("answer", text=text), _action("small_talk", text=text)]
        return _object(plan={"anyOf": [*plans, _action("unclear")]})

    def parse(self, answer: str) -> Plan:
        """Checked here in full, whatever the endpoint enforced."""
        fenced = _FENCED.fullmatch(answer)
        try:
            plan = msgspec.json.decode(fenced[1] if fenced else answer, type=_Proposal).plan
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise Refused("it is not one plan in the agreed form") from None
        if isinstance(plan, Start | Set):
            flow = plan.flow if isinstance(plan, Start) else self.active
            if flow is None or flow not in self.slots:
                raise Refused("its flow is unknown, not open, or has no confirm step")
            named = [each.slot for each in plan.slots]
            if len(set(named) & set(self.slots[flow])) != len(named):
                raise Refused("a slot is unknown, repeated, or not the model's to set")
        if isinstance(plan, Drop) and plan.flow not in self.drafts:
            raise Refused("there is no such draft")
        if isinstance(plan, Resume) and plan.flow not in self.resumable:
            raise Refused("there is no such paused draft")
        return plan


def as_typed(ctx: IntentContext, values: list[Value]) -> dict[str, str]:
    """Text, as a customer would have sent it. A yes, in any slot, is theirs alone to give."""
    typed = {each.slot: str(each.value) for each in values}
    own_language = [] if ctx.business.language_file else [ctx.business.locale]
    for locale in {"en", *own_language}:
        for text in typed.values():
            if read(text, locale=locale, now=ctx.now, asked="confirm").confirm:
                raise Refused("it says yes for the customer")
    return typed


def _asks_for_a_yes(flow: Flow) -> bool:
    own = flow.steps.get("confirm")
    return "confirm" in flow.order and (own is None or bool(own.ask and not own.when))


def _settable(flow: Flow) -> list[str]:
    """What a customer could type. They pick an existing appointment themselves, from a list."""
    withheld = ["confirm", *(["appointment"] if flow.name in ("cancel", "reschedule") else [])]
    steps = {slot: flow.steps[slot] for slot in flow.order if slot not in withheld}
    return [slot for slot, step in steps.items() if step.ask or step.extract]


def _object(**properties: object) -> dict[str, Any]:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _action(name: str, **properties: object) -> dict[str, Any]:
    return _object(action=_one_of([name]), **properties)


def _one_of(names: list[str]) -> dict[str, Any]:
    return {"type": "string", "enum": names}


def _values(slots: list[str]) -> dict[str, Any]:
    value = _object(slot=_one_of(slots), value={"type": "string"})
    return {"slots": {"type": "array", "items": value}} if slots else {}
