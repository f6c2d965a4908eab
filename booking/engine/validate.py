"""Every value passes its step's validator, on its way in and again after any change."""

import logging
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from booking.engine import drafts
from booking.engine.flow import CONFIRM
from booking.engine.replies import Invalid, Stop
from booking.engine.turn import Mentioned, Turn
from booking.errors import BookingError
from booking.text import checked_json

log = logging.getLogger("booking")


@contextmanager
def stoppable(turn: Turn) -> Iterator[None]:
    """Any of a flow's functions may raise `Stop`, which ends the flow and not the turn."""
    try:
        yield
    except Stop as stop:
        turn.heard = True
        drafts.end(turn, stop.text)


async def start(turn: Turn, name: str, slots: Mapping[str, Any]) -> None:
    """Open, continue or resume a flow, and give it these values."""
    if name not in turn.script.flows:
        raise BookingError(f"There is no flow {name!r}. Pass it to Bot(..., flows=[...]).")
    flow, steps = turn.script.flows[name], turn.script.steps[name]
    if refused := [slot for slot in slots if slot == CONFIRM or slot not in steps]:
        raise BookingError(f"{refused[0]!r} is not a slot that can be set in the flow {name!r}.")
    with stoppable(turn):
        if drafts.switch_to(turn, name) and flow.on_start:
            await turn.call(flow.on_start)
        for slot in steps:
            if slots.get(slot) is not None:
                await give(turn, slot, slots[slot])


async def give(turn: Turn, slot: str, value: object) -> None:
    """Offer a value to one step alone, as if it had been typed in answer to its question."""
    ctx, text = turn.ctx, turn.ctx.text
    ctx.text = value if isinstance(value, str) else ""
    try:
        await _offer(turn, slot, value)
    finally:
        ctx.text = text


async def mention(turn: Turn, found: Mapping[str, object]) -> None:
    """Offer the message to every step that can find its own value in one."""
    turn.found = found
    try:
        for slot, step in turn.steps.items():
            has_nothing = isinstance(step.extract, Mentioned) and step.extract.slot not in found
            if step.extract and not has_nothing:
                await _offer(turn, slot, None)
    finally:
        turn.found = {}


async def recheck(turn: Turn, *, always: bool = False) -> None:
    """After any change, drop the values that no longer apply or no longer pass."""
    if not always and turn.checked == turn.fingerprint():
        return
    slots, steps = turn.slots, turn.steps
    for slot, step in steps.items():
        if slot == CONFIRM or not step.applies(slots, steps):
            slots.pop(slot, None)
        elif step.recheck and slots.get(slot) is not None:
            has_just_passed = turn.passed == (slot, slots)
            if always or not has_just_passed:
                await _check_again(turn, slot)
    turn.checked = turn.fingerprint()


async def fill_unasked(turn: Turn, slot: str) -> bool:
    """Say or compute what needs no question; False if the customer must be asked."""
    step, question, value = turn.steps[slot], turn.draft.question, None
    turn.step = slot
    if step.say and not (question and question.slot == slot):
        turn.say(turn.wording.render(step.say))
    is_reopened = slot in turn.refusals or slot in turn.draft.reopened
    if step.compute and not (step.ask and is_reopened):
        try:
            computed = await turn.call(step.compute)
            value = None if computed is None else await _run(turn, slot, computed)
        except Invalid as refusal:
            turn.refusals[slot] = refusal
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
    if (before := turn.conversation.store.get(slot)) is not None:
        with suppress(Invalid):
            return await _run(turn, slot, before)
    return None


async def _offer(turn: Turn, slot: str, whole: object) -> None:
    """Validate and store what the step's `extract` finds, or else `whole`. Note any refusal."""
    step = turn.steps[slot]
    is_too_late = turn.is_late and turn.slots.get(slot) is not None
    if is_too_late or not step.applies(turn.slots, turn.steps):
        return
    try:
        found = await turn.call(step.extract) if step.extract else None
        if found is None and whole is None:
            return
        value = await _run(turn, slot, whole if found is None else found)
    except Invalid as refusal:
        turn.refusals.setdefault(slot, refusal)
        turn.heard |= refusal.understood
        return
    turn.heard = True
    if slot == CONFIRM:
        turn.said_yes = value is True
    elif value is not None:
        turn.slots[slot] = value
        turn.passed = slot, dict(turn.slots)


async def _run(turn: Turn, slot: str, value: object) -> Any:
    turn.step = slot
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
            turn.refusals.setdefault(slot, refusal)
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
