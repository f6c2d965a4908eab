"""What a model may propose: a list of the core's acts, and a text to say. No act is a yes."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, time
from typing import Annotated, Any, Self

import msgspec

from booking import Flow, IntentContext, read
from booking.toolkit import Act, Ask, Clear, Drop, Give, Narrow, Start

MAX_ACTS = 10
Text = Annotated[str, msgspec.Meta(min_length=1, max_length=600)]
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class Refused(Exception):
    """Says why in words of its own, since it is logged."""


class _Proposal(msgspec.Struct, forbid_unknown_fields=True):
    # Wrapped, since a strict schema has an object at its root.
    acts: Annotated[list[dict[str, Text | int | float]], msgspec.Meta(max_length=MAX_ACTS)]


@dataclass
class Plan:
    acts: list[Act] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Scope:
    """What the model may touch in this turn."""

    ctx: IntentContext
    slots: Mapping[str, list[str]]  # of each flow that it may ever start

    @classmethod
    def of(cls, ctx: IntentContext, unconfirmed: Collection[str]) -> Self:
        """A flow that never asks for a yes would run its last action on the model's word."""
        flows = [f for f in ctx.flows.values() if _asks_for_a_yes(f) or f.name in unconfirmed]
        return cls(ctx, {flow.name: _settable(flow) for flow in flows})

    @property
    def may_turn(self) -> bool:
        """Not away from a flow that the customer's own words are about to finish."""
        return not self.ctx.flow or self.ctx.flow.next_step(self.ctx.slots) is not None

    @property
    def startable(self) -> list[str]:
        return list(self.slots) if self.may_turn else []

    @property
    def drafts(self) -> list[str]:
        conversation = self.ctx.conversation
        names = [conversation.intent, *(draft["intent"] for draft in conversation.paused)]
        return [name for name in names if name and self.may_turn]

    @property
    def topics(self) -> list[Any]:
        business = self.ctx.business
        has = {"hours": True, "duration": True, "services": business.services}
        return [topic for topic, is_there in (has | {"staff": business.staff}).items() if is_there]

    def schema(self) -> dict[str, Any]:
        """Each act is named by its first key: strict mode refuses branches that begin alike."""
        text = {"type": "string"}
        slots = list(dict.fromkeys(slot for names in self.slots.values() for slot in names))
        acts = [
            self.startable and _object(start=_one_of(self.startable)),
            slots and _object(give=_one_of(slots), value=text),
            slots and _object(clear=_one_of(slots)),
            _object(first_day=text, last_day=text),
            _object(earliest=text, latest=text),
            self.drafts and _object(drop=_one_of(self.drafts)),
            _object(ask=_one_of(self.topics)),
            self.ctx.business.faq and _object(faq={"type": "integer"}),
            _object(say=text),
        ]
        return _object(acts={"type": "array", "items": {"anyOf": list(filter(None, acts))}})

    def parse(self, answer: str) -> Plan:
        """Checked here in full, whatever the endpoint enforced. What is so already is left out."""
        fenced = _FENCED.fullmatch(answer)
        try:
            entries = msgspec.json.decode(fenced[1] if fenced else answer, type=_Proposal).acts
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise Refused("it is not a list of acts in the agreed form") from None
        plan, flow, slots = Plan(), self.ctx.conversation.intent, self.ctx.slots
        for entry in entries:
            match act := self._act(entry, flow):
                case str():
                    plan.texts.append(act)
                    continue
                case Start() if act.flow == flow:
                    continue
                case Give() if act.value == slots.get(act.slot):
                    continue
                case Clear() if act.slot not in slots:
                    continue
                case Start():
                    flow, slots = act.flow, {}
                case Drop() if act.flow == flow:
                    flow, slots = None, {}
            plan.acts.append(act)
        return plan

    def _act(self, entry: dict[str, Any], flow: str | None) -> Act | str:
        settable = self.slots.get(flow or "", [])
        match entry:
            case {"start": name, **rest} if not rest and name in self.startable:
                return Start(name)
            case {"give": slot, "value": value, **rest} if not rest and slot in settable:
                return Give(slot, self._as_typed(value))
            case {"clear": slot, **rest} if not rest and slot in settable:
                return Clear(slot)
            case {"first_day": first, "last_day": last, **rest} if not rest and "date" in settable:
                return Narrow(period=_span(date, first, last))
            case {"earliest": first, "latest": last, **rest} if not rest and "time" in settable:
                return Narrow(window=_span(time, first, last))
            case {"drop": name, **rest} if not rest and name in self.drafts:
                return Drop(name)
            case {"ask": topic, **rest} if not rest and topic in self.topics:
                return Ask(topic)
            case {"faq": int(n), **rest} if not rest and 0 <= n < len(self.ctx.business.faq):
                return Ask("faq", n)
            case {"say": str(text), **rest} if not rest:
                return text
        raise Refused("an act is unknown, or its flow or slot is not the model's to touch")

    def _as_typed(self, value: object) -> str:
        """Text, as a customer would have sent it. A yes, in any slot, is theirs alone to give."""
        business = self.ctx.business
        for locale in {"en", *([] if business.language_file else [business.locale])}:
            if read(str(value), locale=locale, now=self.ctx.now, asked="confirm").confirm:
                raise Refused("it says yes for the customer")
        return str(value)


def _span(kind: type[date] | type[time], first: Any, last: Any) -> Any:
    try:
        span: Any = kind.fromisoformat(first), kind.fromisoformat(last)
        if span[0] <= span[1] and not getattr(span[0], "tzinfo", None):
            return span
    except (TypeError, ValueError):
        pass
    raise Refused("its days or times are not a span")


def _asks_for_a_yes(flow: Flow) -> bool:
    own = flow.steps.get("confirm")
    return "confirm" in flow.order and (own is None or bool(own.ask and not own.when))


def _settable(flow: Flow) -> list[str]:
    """What a customer could type. They pick an appointment, and a visit's parts, themselves."""
    withheld = [
        "confirm",
        "also",
        *(["appointment"] if flow.name in ("cancel", "reschedule") else []),
    ]
    steps = {slot: flow.steps[slot] for slot in flow.order if slot not in withheld}
    return [slot for slot, step in steps.items() if step.ask or step.extract]


def _object(**properties: object) -> dict[str, Any]:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _one_of(names: list[str]) -> dict[str, Any]:
    return {"type": "string", "enum": names}
