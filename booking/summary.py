"""The confirm step that every flow shares: the summary, and what counts as a yes to it."""

import hashlib
import json
import secrets
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from booking.context import IntentContext
from booking.phrases import phrases
from booking.replies import FollowUp, Invalid, Option, Reply
from booking.steps import CONFIRM, Step, is_filled

if TYPE_CHECKING:
    from booking.flow import Flow


def fingerprint(ctx: IntentContext) -> str:
    """Stands for the values of the open flow's slots. Unknown keys do not count."""
    slots = ctx.slots
    known = {s: slots[s] for s in (ctx.flow.order if ctx.flow else ()) if is_filled(slots, s)}
    encoded = json.dumps(known, sort_keys=True, default=str).encode()
    return hashlib.blake2s(encoded, digest_size=8).hexdigest()


def is_confirmed(ctx: IntentContext) -> bool:
    shown = ctx.notes.get("summary")
    return bool(
        ctx.said_yes
        and shown
        and shown["slots"] == fingerprint(ctx)
        and ctx.sent_at.timestamp() >= shown["at"]
        and not (ctx.refusals or ctx.is_late or ctx.answered_aside)
    )


def ask(ctx: IntentContext) -> Reply:
    steps = ctx.flow.ordered() if ctx.flow else ()
    lines = [
        f"{_label(ctx, slot, step)}: {text}"
        for slot, step in steps
        if (step.ask or not step.say) and (text := _shown(ctx, slot, step))
    ]
    return Reply(ctx.flow_message("CONFIRM", summary="\n".join(lines)))


def with_yes_and_no(ctx: IntentContext, question: Reply) -> Reply:
    """The yes carries a token of this summary, which lasts while the slots stay as they are."""
    shown = ctx.notes.get("summary")
    if not shown or shown["slots"] != fingerprint(ctx):
        # Whole seconds, since that is how channels time a message.
        shown = {"slots": fingerprint(ctx), "at": int(ctx.now.timestamp())}
        ctx.notes["summary"] = shown = shown | {"yes": f"yes-{secrets.token_hex(4)}"}
    label = ctx.wording.label
    return Reply(question.text, [Option(label("yes"), shown["yes"]), Option(label("no"), "no")])


def extract(ctx: IntentContext) -> bool | str | None:
    if ctx.direct:
        return ctx.text
    if ctx.asked != CONFIRM:
        return None
    if ctx.reading.agrees:
        return True
    # A no that came with its correction needs no further question.
    return False if ctx.reading.confirm is False and not ctx.heard else None


def validate(ctx: IntentContext, value: bool | str) -> bool:
    if value is True or value == ctx.notes.get("summary", {}).get("yes"):
        return True
    changeable = _changeable(ctx, dict(ctx.flow.ordered() if ctx.flow else ()))
    if (value is False or value == "no") and changeable:
        options = [Option(_label(ctx, slot, step), slot) for slot, step in changeable.items()]
        choices = ctx.language.either([option.label.lower() for option in options])
        raise FollowUp(ctx.message("ASK_CHANGE", options=choices), options)
    if isinstance(value, str) and value in changeable:
        reopen(ctx, value)
    elif value is not False:
        raise Invalid(ctx.message("OLD_OPTION"), understood=True)
    return False


STEP = Step(validate, ask=ask, extract=extract)


def reopen(ctx: IntentContext, slot: str) -> None:
    ctx.slots.pop(slot, None)
    ctx.notes["reopened"] = sorted({*ctx.notes.get("reopened", ()), slot})
    ctx.heard = True


def reopen_named_slots(ctx: IntentContext, steps: Mapping[str, Step]) -> bool:
    """ "Change the time" empties that slot; under a summary, "the time" is enough."""
    if ctx.is_late or (ctx.asked != CONFIRM and not ctx.mentions("change")):
        return False
    said, known = ctx.words, ctx.language.phrases
    named = {
        slot: [
            index
            for names in (known.get(slot), phrases(step.label or slot))
            for match in (names.matches(said) if names else ())
            for index in match
        ]
        for slot, step in _changeable(ctx, steps).items()
    }
    explained = {i for found in (*named.values(), *known["change"].matches(said)) for i in found}
    if not all(i in explained or word in ctx.language.filler for i, word in enumerate(said)):
        return False
    for slot in (slots := [slot for slot, found in named.items() if found]):
        reopen(ctx, slot)
    return bool(slots)


def variable(ctx: IntentContext, flow: "Flow", name: str) -> object:
    """A message's variable from the running step, then the flow, then the slots."""
    running = flow.steps.get(ctx.step or "")
    for scope in running.variables if running else {}, flow.variables:
        if name in scope:
            return scope[name]
    slot = name.removeprefix("slots.")
    return (_shown(ctx, slot, flow.steps[slot]) or None) if slot in flow.steps else None


def _changeable(ctx: IntentContext, steps: Mapping[str, Step]) -> dict[str, Step]:
    return {
        slot: step
        for slot, step in steps.items()
        if is_filled(ctx.slots, slot) and (step.ask or step.extract)
    }


def _label(ctx: IntentContext, slot: str, step: Step) -> str:
    return step.label or ctx.wording.label(slot)


def _shown(ctx: IntentContext, slot: str, step: Step) -> str:
    if not is_filled(ctx.slots, slot):
        return ""
    value, show = ctx.slots[slot], step.show or getattr(step.validate, "show", None)
    try:
        return show(ctx, value) if show else plain(ctx, value)
    except (TypeError, ValueError):  # an edit by SQL that has not been rechecked yet
        return plain(ctx, value)


def plain(ctx: IntentContext, value: Any) -> str:
    if isinstance(value, bool):
        return ctx.wording.label("yes" if value else "no")
    if isinstance(value, dict):
        return ", ".join(f"{key} {plain(ctx, item)}" for key, item in value.items())
    return ", ".join(plain(ctx, item) for item in value) if isinstance(value, list) else str(value)
