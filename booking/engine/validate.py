"""Every value passes its step's validator, on its way in and again after any change."""

import logging
import traceback
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from typing import Any

from booking.engine import drafts, passing
from booking.engine.flow import CONFIRM, UNCHANGED
from booking.engine.replies import Invalid, Stop
from booking.engine.turn import Turn
from booking.errors import BookingError
from booking.text import checked_json

log = logging.getLogger("booking")


class Stoppable(AbstractContextManager[None]):
    """Any of a flow's functions may raise `Stop`, which ends the flow and not the turn."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if isinstance(error, Stop):
            self._turn.outcome.heard = True
            drafts.end(self._turn, error.reply)
        return isinstance(error, Stop)


async def start(turn: Turn, name: str, slots: Mapping[str, Any]) -> None:
    """Open, continue or resume a flow, and give it these values."""
    flow = turn.script.flow_named(name)
    if refused := [slot for slot in slots if slot == CONFIRM or slot not in flow.steps]:
        raise BookingError(f"{refused[0]!r} is not a slot that can be set in the flow {name!r}.")
    with Stoppable(turn):
        if drafts.switch_to(turn, name) and flow.on_start:
            await turn.call(flow.on_start)
        for slot in flow.steps:
            if slots.get(slot) is not None:
                await give(turn, slot, slots[slot])


async def open_flow(turn: Turn, flow: str) -> bool:
    """Open the flow. False if it stopped at once, or the customer has since ended it."""
    if not turn.is_obsolete:
        await start(turn, flow, {})
    return turn.conversation.intent == flow


async def give(turn: Turn, slot: str, value: object) -> None:
    """Offer a value to one step alone, as if it had been typed in answer to its question."""
    ctx, text, pending = turn.ctx, turn.ctx.text, turn.pending
    ctx.text, pending.found = value if isinstance(value, str) else "", {slot: value}
    try:
        await _offer(turn, slot, value)
    finally:
        ctx.text, pending.found = text, {}


async def answer(turn: Turn, slot: str, value: object) -> None:
    """Give a value. A whole message that its validator only picks from may hold others too."""
    is_typed = slot == turn.pending.asked and value == turn.ctx.text.strip()
    if isinstance(value, str):
        value = await passing.words_for(turn.ctx, slot, value)
    await give(turn, slot, value)
    if not is_typed or not passing.leaves_a_rest(turn.steps[slot]):
        return
    before = dict(turn.slots)
    for other in turn.steps:  # in turn, since one value may make a later step apply
        if other != slot and (found := await passing.value_for(turn.ctx, other)) is not None:
            await _offer(turn, other, found)
    refusal = turn.pending.refusals.get(slot)
    if refusal and not refusal.understood and turn.slots != before:
        del turn.pending.refusals[slot]  # the message was for another slot


async def mention(turn: Turn, found: Mapping[str, object]) -> None:
    """Offer the message to every step that can find its value in one, in the steps' order."""
    pending = turn.pending
    pending.found = found
    try:
        pending.found = await passing.without_choices(turn.ctx)
        before, waiting = dict(turn.slots), pending.found.keys() & turn.steps
        for slot, step in turn.steps.items():
            if step.extract:
                await _offer(turn, slot, None)
            elif (value := await passing.value_for(turn.ctx, slot)) is not None:
                await _offer(turn, slot, value)
            waiting.discard(slot)
            # A new service may rule out the old staff, who must not then rule out the new day.
            is_old = step.recheck and not step.ask and slot in before and slot not in found
            if is_old and waiting and turn.slots != before and turn.slots.get(slot) is not None:
                await _check_again(turn, slot)
    finally:
        pending.found = {}


async def recheck(turn: Turn, *, always: bool = False) -> None:
    """After any change, drop the values that no longer apply or no longer pass."""
    pending, slots = turn.pending, turn.slots
    if not turn.flow or (not always and pending.checked == turn.fingerprint()):
        return
    for slot, step in turn.steps.items():
        if slot == CONFIRM or (step.when and not turn.applies(step)):
            slots.pop(slot, None)
        elif step.recheck and slots.get(slot) is not None:
            has_just_passed = pending.last_given == (slot, slots)
            if always or not has_just_passed:
                await _check_again(turn, slot)
    pending.checked = turn.fingerprint()


async def fill_unasked(turn: Turn, slot: str) -> bool:
    """Say or compute what needs no question; False if the customer must be asked."""
    step, question, value = turn.steps[slot], turn.draft.question, None
    turn.pending.step = slot
    if step.say and not (question and question.slot == slot):
        turn.say(turn.wording.render(step.say))
    is_reopened = slot in turn.pending.refusals or slot in turn.draft.reopened
    if step.compute and not (step.ask and is_reopened):
        try:
            computed = await turn.call(step.compute)
            value = None if computed is None else await _run(turn, slot, computed)
        except Invalid as refusal:
            turn.pending.refusals[slot] = refusal
    if value is None and step.remember and not is_reopened:
        value = await _remembered(turn, slot)
    if value is None and step.ask:
        return False
    if value is None:
        value = bool(step.say)  # true marks a text as said, and false a value as not computed
    turn.slots[slot] = value
    return True


async def _remembered(turn: Turn, slot: str) -> Any:
    """The customer's last answer for this slot, if it still passes."""
    key = turn.script.store_key(turn.conversation.intent or "", slot)
    if (before := turn.conversation.store.get(key)) is not None:
        with suppress(Invalid):
            return await _run(turn, slot, before)
    return None


async def _offer(turn: Turn, slot: str, whole: object) -> None:
    """Validate and store what the step's `extract` finds, or else `whole`. Note any refusal."""
    step, pending = turn.steps[slot], turn.pending
    is_too_late = turn.arrival.is_late and turn.slots.get(slot) is not None
    if is_too_late or (step.when and not turn.applies(step)):
        return
    try:
        found = await turn.call(step.extract) if step.extract else None
        if found is None and whole is None:
            return
        candidate = whole if found is None else found
        value = None if found is UNCHANGED else await _run(turn, slot, candidate)
    except Invalid as refusal:
        pending.refusals.setdefault(slot, refusal)
        turn.outcome.heard |= refusal.understood
        return
    turn.outcome.heard = True
    if slot == CONFIRM:
        pending.said_yes = value is True
    elif value is not None:
        turn.slots[slot] = value
        pending.last_given = slot, dict(turn.slots)


async def _run(turn: Turn, slot: str, value: object) -> Any:
    turn.pending.step = slot
    valid = await turn.call(turn.steps[slot].validate, value)
    return checked_json(valid, f"The value of the step {slot!r}")


async def _check_again(turn: Turn, slot: str) -> None:
    step, value = turn.steps[slot], None
    if step.compute and not step.ask:  # computed from the other slots, so computed again
        del turn.slots[slot]
        await fill_unasked(turn, slot)
        return
    try:
        value = await _run(turn, slot, turn.slots[slot])
    except Invalid as refusal:
        if refusal.understood:
            turn.pending.refusals.setdefault(slot, refusal)
    except (TypeError, ValueError, AttributeError, LookupError) as error:
        # Plain SQL can store any JSON, so this must not stop the customer. The error's own text
        # is left out, since it may quote them.
        log.error(
            "The validator of %r failed with %s on its stored value, which was dropped.\n%s",
            slot,
            type(error).__name__,
            "".join(traceback.format_tb(error.__traceback__)),
        )
    if value is None:
        turn.slots.pop(slot, None)
    else:
        turn.slots[slot] = value
