"""Putting a question, and remembering it as it was put."""

import secrets
from collections.abc import Mapping, Sequence

from booking.engine import buttons
from booking.engine.buttons import Button
from booking.engine.flow import CONFIRM
from booking.engine.memory import Question, Summary
from booking.engine.replies import FollowUp, Invalid, Offer, Option, Reply, as_reply
from booking.engine.turn import Turn
from booking.text import storable


async def put(turn: Turn, unfilled: str) -> Reply | None:
    """This turn's refusals, then the question. A refusal with options can be the question.

    None if the step's `ask` emptied an earlier slot instead, so that another step comes next.
    """
    slot, refusals = _browsed(turn, unfilled), dict(turn.pending.refusals)
    if CONFIRM in refusals:
        turn.draft.summary = None  # a yes to it was refused, so no other may follow unseen
    if leading := _refusal_that_asks(refusals, slot):
        slot, refusal = leading, refusals.pop(leading)
        question = _with_choices(turn, Reply(refusal.text, refusal.options))
        offers = _offers(slot, question.options)
    elif own_question := await _ask(turn, slot):
        question = own_question
        # The question's own options come first: under a summary, that is the yes.
        offers = _offers(slot, question.options) + _alternatives(refusals)
    else:
        return None
    if slot != CONFIRM or leading:
        turn.draft.summary = None
    offers = offers[: buttons.MAX_OPTIONS]
    _remember(turn, slot, offers)
    reasons = [each.text for each in refusals.values() if not isinstance(each, FollowUp)]
    lines = dict.fromkeys([*reasons, question.text])  # two steps may refuse for one reason
    flow = turn.conversation.intent or ""
    options = buttons.fitted([(each.label, Button(flow, each.slot, each.value)) for each in offers])
    return Reply("\n".join(lines), options)


def _browsed(turn: Turn, unfilled: str) -> str:
    """A customer may look at other options for an earlier slot. Its value stands meanwhile."""
    order, browsing = list(turn.steps), turn.pending.browsing
    if browsing and browsing.slot in order[: order.index(unfilled)]:
        return browsing.slot
    return unfilled


def _refusal_that_asks(refusals: Mapping[str, Invalid], next_slot: str) -> str | None:
    """The slot whose refusal takes the place of the question."""
    for slot, refusal in refusals.items():
        if isinstance(refusal, FollowUp) or (slot == next_slot and refusal.options):
            return slot
    return None


def _alternatives(refusals: Mapping[str, Invalid]) -> list[Offer]:
    """The options of the first refusal that has any."""
    for slot, refusal in refusals.items():
        if refusal.options:
            return _offers(slot, refusal.options)
    return []


def _offers(slot: str, options: Sequence[Option]) -> list[Offer]:
    return [Offer(slot, storable(each.label), storable(each.value)) for each in options]


async def _ask(turn: Turn, slot: str) -> Reply | None:
    step, turn.pending.step = turn.steps[slot], slot
    if not callable(step.ask):
        question = Reply(turn.wording.render(step.ask or ""))
    elif (answer := await turn.call(step.ask)) is not None:
        question = as_reply(answer)
    else:
        return None
    if slot == CONFIRM:
        return _with_yes_and_no(turn, question)
    if not question.options and (options_of := getattr(step.validate, "options", None)):
        question = Reply(question.text, await turn.call(options_of))
    return _with_choices(turn, question)


def _with_yes_and_no(turn: Turn, question: Reply) -> Reply:
    """The yes carries a token of this summary, which lasts while the slots stay as they are."""
    summary, before, slots = turn.draft.summary, turn.draft.question, turn.fingerprint()
    is_new = not summary or summary.slots != slots
    if is_new or not summary:
        # Whole seconds, since that is how channels time a message.
        summary = Summary(slots, int(turn.arrival.now.timestamp()), f"yes-{secrets.token_hex(4)}")
    if is_new or not before or before.standing == "passed":
        summary.turn = turn.lease.row["turns"] + 1
    turn.draft.summary, label = summary, turn.wording.label
    return Reply(question.text, [Option(label("yes"), summary.yes), Option(label("no"), "no")])


def _with_choices(turn: Turn, question: Reply) -> Reply:
    """The text must do without buttons, so it names the options if it does not yet."""
    labels = [option.label for option in question.options if option.value not in turn.script.pages]
    obvious = turn.wording.label("yes"), turn.wording.label("no")
    parts = " ".join(label for label in labels if label not in obvious).casefold().split()
    text = question.text.casefold()
    if all(part in text for part in parts):
        return question
    choices = turn.message("CHOICES", options=turn.ctx.language.either(labels))
    return Reply(f"{question.text} {choices}", question.options)


def _remember(turn: Turn, slot: str, offers: list[Offer]) -> None:
    draft, before = turn.draft, turn.draft.question
    at: float = int(turn.arrival.now.timestamp())
    if before and before.slot == slot:  # put again, so the customer has seen it since then
        at = before.at
    kept = [each for each in offers if each.value not in turn.script.pages]
    draft.question, draft.checked = Question(slot, at, kept), turn.fingerprint()
    if turn.outcome.heard and turn.outcome.understood:
        draft.misses = 0
