"""The rules' reading, written as nearly as it can be in the acts of a plan."""

from collections.abc import Iterator
from datetime import time
from typing import Any

import msgspec

from booking.contrib.llm.plans import Entry, Scope
from booking.toolkit import Act


def entries_for(act: Act, scope: Scope) -> Iterator[Entry]:
    kind, fields = type(act).__name__, msgspec.to_builtins(act, enc_hook=str, builtin_types=[time])
    deed = next((name for name, (each, _) in scope.deeds.items() if each == act), None)
    match kind, fields:
        case _ if deed:
            yield {"do": deed}
        case "Start" | "Drop", {"flow": flow}:
            yield {kind.lower(): flow or scope.ctx.conversation.intent}
        case "Mention", {"found": found}:
            yield from (_given(slot, value) for slot, value in found.items())
        case "Narrow", {"period": days, "window": times}:
            if days:
                yield {"first_day": days[0], "last_day": days[1]}
            if times:
                yield {"earliest": _shown(times[0]), "latest": _shown(times[1])}
        case "RuleOut", {"days": days, "times": times, "staff": staff}:
            values = [*(day["on"] for day in days), *times, *staff]
            yield from ({"rule_out": _shown(each)} for each in values)
        case "Visit", {"also": parts}:
            people = [(each["name"] or "?") if "name" in each else "" for each in parts]
            pairs = zip(parts, people, strict=True)
            yield {"also": [{"service": each.get("service"), "person": who} for each, who in pairs]}
        case "Ask", {"topic": "faq", "entry": number}:
            yield {"faq": number}
        case "Ask", {"topic": topic, "services": services, "days": days}:
            yield {"ask": topic, "services": services, "days": days}
        case "Confirm", {"is_yes": is_yes}:
            yield {"customer_said": "yes" if is_yes else "no"}
        case "Unread", {"kind": what}:
            yield {"not_understood": what}
        case "Say" | "OfferPerson", {"message": key}:
            yield {"reply": key.lower()}
        case _:
            yield {"other": kind, **fields}


def _given(slot: str, found: Any) -> Entry:
    match found:
        case {"ids": ids}:
            return {"choose": [str(each) for each in ids]}
        case {"is_last": is_last}:
            found = "last" if is_last else "first"
        case {"options": values} | {"wanted": values}:
            found = " or ".join(map(_shown, values)) or "any"
    return {"give": slot, "value": found}


def _shown(value: object) -> str:
    return f"{value:%H:%M}" if isinstance(value, time) else str(value)
