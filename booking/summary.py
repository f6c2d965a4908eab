"""The confirm step that every flow shares: the summary, and what counts as a yes to it."""

import hashlib
import secrets

import msgspec

from booking.context import IntentContext
from booking.phrases import phrases
from booking.replies import FollowUp, Invalid, Option, Reply
from booking.steps import CONFIRM, Step, is_filled
from booking.text import words

UNCLEAR = "unclear"  # neither yes nor no, but no miss either
_canonical = msgspec.json.Encoder(order="sorted", enc_hook=str).encode


def fingerprint(ctx: IntentContext) -> str:
    """Stands for the values of the open flow's slots. Unknown keys do not count."""
    plan = ctx.plan
    known = {slot: value for slot, value in ctx.slots.items() if slot in plan and value is not None}
    return hashlib.blake2s(_canonical(known), digest_size=8).hexdigest()


def is_confirmed(ctx: IntentContext) -> bool:
    shown = ctx.notes.get("summary")
    return bool(
        ctx.said_yes
        and shown
        and shown["slots"] == fingerprint(ctx)
        and ctx.sent_at.timestamp() >= shown["at"]
        and not (ctx.refusals or ctx.is_late)
    )


def ask(ctx: IntentContext) -> Reply:
    lines = [
        f"{_label(ctx, slot, step)}: {text}"
        for slot, step in ctx.plan.items()
        if not step.only_says and (text := step.shown(ctx, slot))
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
        if ctx.reading.question and not ctx.answered_aside:
            ctx.say(ctx.message("OFF_TOPIC"))
        return True
    # A no that came with its correction needs no further question.
    return False if ctx.reading.confirm is False and not ctx.heard else None


def validate(ctx: IntentContext, value: bool | str) -> bool:
    if value is True or value == ctx.notes.get("summary", {}).get("yes"):
        return True
    changeable = _changeable(ctx)
    if (value is False or value == "no") and changeable:
        options = [Option(_label(ctx, slot, step), slot) for slot, step in changeable.items()]
        choices = ctx.language.either([option.label.lower() for option in options])
        raise FollowUp(ctx.message("ASK_CHANGE", options=choices), options)
    if isinstance(value, str) and value in changeable:
        reopen(ctx, value)
    elif isinstance(value, str) and value != UNCLEAR:
        raise Invalid(ctx.message("OLD_OPTION"), understood=True)
    return False


STEP = Step(validate, ask=ask, extract=extract)


def reopen(ctx: IntentContext, slot: str) -> None:
    ctx.slots.pop(slot, None)
    ctx.notes.pop("window", None)
    ctx.notes["reopened"] = sorted({*ctx.notes.get("reopened", ()), slot})
    ctx.heard = True


def reopen_named_slots(ctx: IntentContext) -> bool:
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
        for slot, step in _changeable(ctx).items()
    }
    explained = {i for found in (*named.values(), *known["change"].matches(said)) for i in found}
    if not all(i in explained or word in ctx.language.filler for i, word in enumerate(said)):
        return False
    for slot in (slots := [slot for slot, found in named.items() if found]):
        reopen(ctx, slot)
    return bool(slots)


def restated(ctx: IntentContext) -> tuple[str, str] | None:
    """ "Actually the plate is AB 12" corrects a free-text slot, which nothing else would find."""
    if ctx.is_late or not ctx.mentions("is") or ctx.reading.question:
        return None
    known, tokens = ctx.language.phrases, ctx.text.split()
    readings = []
    for index, token in enumerate(tokens[:8]):
        if known["is"].score(words(token)):
            subject = [w for w in words(" ".join(tokens[:index])) if not known["change"].score([w])]
            readings.append((subject, " ".join(tokens[index + 1 :])))
    for slot, step in _changeable(ctx).items():
        names = phrases(step.label or slot)
        for subject, value in readings:
            if not step.extract and names.is_whole(subject, ctx.language.filler):
                return slot, value
    return None


def _changeable(ctx: IntentContext) -> dict[str, Step]:
    return {
        slot: step
        for slot, step in ctx.plan.items()
        if is_filled(ctx.slots, slot) and (step.ask or step.extract)
    }


def _label(ctx: IntentContext, slot: str, step: Step) -> str:
    return step.label or ctx.wording.label(slot)
