"""Putting a question, remembering it as it was put, and recognising its options.

An option's value names its flow and slot ("book:date:2026-12-29"), so that a button from an
earlier question can reach only the slot that it was made for.
"""

import hashlib
from collections.abc import Sequence

from booking import summary
from booking.context import IntentContext, settled
from booking.replies import FollowUp, Invalid, Option, Reply, as_reply
from booking.steps import CONFIRM, Step, is_filled
from booking.text import storable

# What WhatsApp's buttons and Telegram's callbacks can carry.
MAX_OPTIONS, MAX_LABEL, MAX_VALUE_BYTES = 10, 20, 64
Offer = tuple[str, Option]  # an option, and the slot that it fills


async def put(ctx: IntentContext, slot: str, step: Step) -> Reply | None:
    """This turn's refusals, then the question. A refusal with options can be the question.

    None if the step's `ask` emptied an earlier slot instead, so that another step comes next.
    """
    refusals = dict(ctx.refusals)
    lead = next((s for s, refusal in refusals.items() if _asks(refusal, s == slot)), None)
    if lead:
        asked, refusal = lead, refusals.pop(lead)
        question = _with_choices(ctx, Reply(refusal.text, refusal.options))
    elif own_question := await _ask(ctx, slot, step):
        asked, question = slot, own_question
    else:
        return None
    offers = [(asked, option) for option in question.options]
    lines = [r.text for r in refusals.values() if not isinstance(r, FollowUp)]
    for other, refusal in refusals.items():
        if not lead and refusal.options:
            # The question's own come first: under a summary, the first option is the yes.
            offers += [(other, option) for option in refusal.options]
            break
    if asked != CONFIRM or lead:
        ctx.notes.pop("summary", None)
    _remember(ctx, asked, offers[:MAX_OPTIONS])
    return Reply("\n".join([*lines, question.text]), _buttons(ctx, offers[:MAX_OPTIONS]))


def recall(ctx: IntentContext) -> None:
    """Before a turn: which question, if any, the customer is answering."""
    if not ctx.flow:
        return
    notes = ctx.notes
    ctx.checked, asked = notes.get("slots"), notes.get("asked")
    unseen = ctx.is_late and ctx.sent_at.timestamp() < notes.get("asked_at", 0)
    edited = ctx.checked != summary.fingerprint(ctx)
    if asked in ctx.flow.order and not unseen and not (edited and is_filled(ctx.slots, asked)):
        ctx.asked = asked


def tapped(ctx: IntentContext) -> tuple[str, str, str] | None:
    """The flow, slot and value of the button that this message is, current or not."""
    match ctx.text.strip().split(":", 2):
        case [flow, slot, value] if flow in ctx.flows and " " not in slot:
            return flow, slot, value
    return None


def chosen_option(ctx: IntentContext) -> tuple[str, str] | None:
    """The slot and value of an option of the open flow, tapped or described."""
    flow, remembered = ctx.flow, ctx.notes.get("options", [])
    if not flow:
        return None
    offers = [(slot, label, value) for slot, label, value in remembered if slot in flow.order]
    if button := tapped(ctx):
        for slot, _, value in offers:
            if _tagged(flow.name, slot, value) == ctx.text.strip():
                return slot, value
        is_ours = button[0] == flow.name and button[1] in flow.order and button[2][:1] != "#"
        return button[1:] if is_ours else None
    if "summary" in ctx.notes:  # only a plain yes or its own button may confirm
        offers = [offer for offer in offers if offer[0] != CONFIRM]
    # "The second one" counts within one list: the question's own, or else a refusal's.
    own = [offer for offer in offers if offer[0] == ctx.asked]
    offers = own if len(own) > 1 or len(own) == len(offers) else offers[len(own) :]
    if not ctx.asked or ctx.is_late or not offers:
        return None
    index = described(ctx, [label for _, label, _ in offers])
    if index is None and len(offers) == 1 and ctx.asked != CONFIRM and ctx.reading.confirm:
        index = 0 if offers[0][0] == ctx.asked and flow.plan[ctx.asked].extract else None
    return None if index is None else (offers[index][0], offers[index][2])


def described(ctx: IntentContext, labels: Sequence[str]) -> int | None:
    """The index of the option that the message names, by its label or as "the second one"."""
    said = ctx.text.strip().casefold()
    for index, label in enumerate(labels):
        if said == label.casefold():
            return index
    position = ctx.reading.position
    return position if position is not None and -len(labels) <= position < len(labels) else None


def numbered(ctx: IntentContext, slot: str) -> str | None:
    """The value of this slot's option whose number is the whole message."""
    values = [value for owner, _, value in ctx.notes.get("options", ()) if owner == slot]
    by_number = {str(number): value for number, value in enumerate(values, 1)}
    return by_number.get(" ".join(ctx.words)) if ctx.asked == slot else None


def short_label(label: str) -> str:
    return label if len(label) <= MAX_LABEL else label[: MAX_LABEL - 1].rstrip() + "…"


def _asks(refusal: Invalid, is_next: bool) -> bool:
    return isinstance(refusal, FollowUp) or (is_next and bool(refusal.options))


async def _ask(ctx: IntentContext, slot: str, step: Step) -> Reply | None:
    ctx.step = slot
    if callable(step.ask):
        if (answer := await settled(step.ask(ctx))) is None:
            return None
        question = as_reply(answer)
    else:
        question = Reply(ctx.render(step.ask or ""))
    if slot == CONFIRM:
        return summary.with_yes_and_no(ctx, question)
    if not question.options and (options_of := getattr(step.validate, "options", None)):
        question = Reply(question.text, options_of(ctx))
    return _with_choices(ctx, question)


def _with_choices(ctx: IntentContext, question: Reply) -> Reply:
    """The text must do without buttons, so it names the options if it does not yet."""
    labels, text = [option.label for option in question.options], question.text.casefold()
    obvious = [ctx.wording.label("yes"), ctx.wording.label("no")]
    if all(
        part in text for each in labels if each not in obvious for part in each.casefold().split()
    ):
        return question
    choices = ctx.message("CHOICES", options=ctx.language.either(labels))
    return Reply(f"{question.text} {choices}", question.options)


def _remember(ctx: IntentContext, asked: str, offers: list[Offer]) -> None:
    notes = ctx.notes
    if notes.get("asked") != asked:
        notes["asked"], notes["asked_at"] = asked, int(ctx.now.timestamp())
    notes["options"] = [[slot, storable(o.label), storable(o.value)] for slot, o in offers]
    notes["slots"] = summary.fingerprint(ctx)
    if ctx.heard:
        notes.pop("misses", None)


def _buttons(ctx: IntentContext, offers: list[Offer]) -> list[Option]:
    labels = [short_label(option.label) for _, option in offers]
    if len(set(labels)) < len(labels):
        labels = [short_label(f"{n}. {option.label}") for n, (_, option) in enumerate(offers, 1)]
    flow = ctx.conversation.intent or ""
    return [
        Option(label, _tagged(flow, slot, option.value))
        for label, (slot, option) in zip(labels, offers, strict=True)
    ]


def _tagged(flow: str, slot: str, value: str) -> str:
    tagged = f"{flow}:{slot}:{value}"
    if len(encoded := tagged.encode(errors="replace")) <= MAX_VALUE_BYTES:
        return tagged
    return f"{flow}:{slot}:#{hashlib.blake2s(encoded, digest_size=4).hexdigest()}"
