"""Acts that a host hands to a turn. None of them is a yes: that is the customer's alone to give."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, time
from typing import Any

from booking.appointments.actions import Ask, Narrow
from booking.engine.acts import (
    Act,
    Clear,
    Confirm,
    Courtesy,
    Drop,
    Give,
    HandOff,
    Mention,
    Start,
    Unread,
)
from booking.engine.flow import CONFIRM
from booking.engine.turn import Turn
from booking.errors import BookingError

GivenAct = Start | Give | Clear | Narrow | Drop | Ask | Courtesy | HandOff
_TOPICS = ("hours", "services", "staff", "duration", "faq", "help", "repeat")
_COURTESIES = ("greeting", "thanks", "goodbye", "wait")


def checked(turn: Turn, given: Iterable[GivenAct]) -> list[Act]:
    """The acts as the pipeline takes them. A mistake in any is an error, before one is applied."""
    acts: list[Act] = []
    flow = turn.conversation.intent
    for act in given:
        if problem := _problem(turn, act, flow):
            raise BookingError(problem)
        match act:
            case Start():
                flow = act.flow
                acts.append(act)
            case Drop() if act.flow in (None, flow):
                if flow and not turn.said_yes:  # the customer's yes outranks it
                    acts.append(Drop())
                flow = None
            case Drop():
                if any(each["intent"] == act.flow for each in turn.conversation.paused):
                    acts.append(act)
            case _:
                acts.append(act)
    return acts


def with_the_words(given: Sequence[Act], read: Sequence[Act]) -> list[Act]:
    """Add what the message holds for the flow that `given` starts. A given value outranks it."""
    settled = {act.slot for act in given if isinstance(act, Give | Clear)}
    acts = list(given)
    for act in read:
        if isinstance(act, Mention):
            found = {slot: each for slot, each in act.found.items() if slot not in settled}
            acts.append(replace(act, found=found))
        elif not isinstance(act, Courtesy | Unread | Drop | Confirm):
            acts.append(act)
    return acts


def _problem(turn: Turn, act: object, flow: str | None) -> str | None:
    match act:
        case Start() if act.flow not in turn.script.flows:
            return f"There is no flow {act.flow!r}. Pass it to Bot(..., flows=[...])."
        case Give() | Clear() | Narrow() if not flow:
            return f"{type(act).__name__} needs an open flow. Put a Start before it."
        case Give(slot) | Clear(slot) if flow:
            if slot == CONFIRM or slot not in turn.script.steps[flow]:
                return f"{slot!r} is not a slot that can be set in the flow {flow!r}."
        case Narrow() if not (_is_span(act.period, date) and _is_span(act.window, time)):
            return "Narrow takes a period of two dates and a window of two local times, in order."
        case Ask() if act.topic not in _TOPICS:
            return f"{act.topic!r} is not a topic. Use one of: {', '.join(_TOPICS)}."
        case Ask("faq") if act.entry not in range(len(turn.ctx.business.faq)):
            return f"The business's FAQ has no entry {act.entry!r}. The first is 0."
        case Courtesy() if act.kind not in _COURTESIES:
            return f"{act.kind!r} is not a courtesy. Use one of: {', '.join(_COURTESIES)}."
        case _ if not isinstance(act, GivenAct):
            return f"{type(act).__name__} is not one of the acts in booking.toolkit."
    return None


def _is_span(span: Any, kind: type) -> bool:
    match span:
        case (first, last) if type(first) is kind and type(last) is kind:
            is_local = not any(getattr(end, "tzinfo", None) for end in (first, last))
            return is_local and bool(first <= last)
    return span is None
