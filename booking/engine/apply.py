"""What each act does to the turn."""

from collections.abc import Iterable

from booking.engine import ask, buttons, drafts, validate
from booking.engine.acts import (
    Act,
    Action,
    Browse,
    Clarify,
    Clear,
    Confirm,
    Drop,
    Give,
    HandOff,
    Mention,
    Start,
    Undo,
    Unread,
)
from booking.engine.flow import CONFIRM
from booking.engine.memory import Held
from booking.engine.replies import FollowUp, Reply
from booking.engine.turn import Turn


async def apply_all(turn: Turn, acts: Iterable[Act]) -> None:
    """Acts follow the `Start` of their flow, and are skipped once that flow has stopped."""
    meant_for = turn.conversation.intent
    for act in acts:
        if isinstance(act, Start):
            meant_for = act.flow
        if turn.conversation.intent == meant_for or not _is_for_the_draft(act):
            with validate.Stoppable(turn):
                await _apply(turn, act)


def _is_for_the_draft(act: Act) -> bool:
    if isinstance(act, Action):
        return act.is_for_the_draft
    return isinstance(act, Give | Mention | Clear | Browse | Confirm)


async def _apply(turn: Turn, act: Act) -> None:
    match act:
        case Give(slot, value):
            return await validate.answer(turn, slot, value)  # heard only if a step takes it
        case Mention(found):
            return await validate.mention(turn, found)
        case Unread():
            return
        case Start():
            await _start(turn, act)
        case Drop(None):
            drafts.end(turn, await turn.script.parting_words(turn.ctx))
        case Drop(str(flow)):
            turn.say(turn.message("DROPPED", flow=turn.ctx.flow_label(flow)))
            drafts.drop(turn, flow)
        case Clear(slot):
            drafts.reopen(turn, slot)
        case Undo():
            _undo(turn, act)
        case Browse():
            turn.pending.browsing = act
        case Confirm():
            await _confirm(turn, act)
        case Clarify(flows):
            _ask_which(turn, flows[: buttons.MAX_OPTIONS])
        case HandOff():
            await _act_on_a_yes(turn)
            turn.outcome.hand_off = act
        case Action():
            await act.apply(turn.ctx)
    turn.outcome.heard = True


async def _act_on_a_yes(turn: Turn) -> None:
    """Before the rest of "yes, and book another" or "yes, and have someone ring me"."""
    if turn.pending.said_yes:
        with validate.Stoppable(turn):
            await ask.advance(turn)


async def _start(turn: Turn, act: Start) -> None:
    await _act_on_a_yes(turn)
    # This draft is about to wait, so its refusals are said now.
    refusals = [each for each in turn.pending.refusals.values() if not isinstance(each, FollowUp)]
    for reason in dict.fromkeys(each.text for each in refusals if each.understood):
        turn.say(reason)
    if act.replaces:
        drafts.end(turn, resume=False)
    if act.slots is not None and not turn.arrival.is_late:
        drafts.forget(turn, act.flow)
    if act.flow in turn.paused:
        turn.say(turn.message("RESUMED"))
    steps = turn.script.flows[act.flow].steps
    slots = {slot: each for slot, each in (act.slots or {}).items() if slot in steps}
    await validate.start(turn, act.flow, slots)


async def _confirm(turn: Turn, act: Confirm) -> None:
    pending = turn.pending
    is_corrected = pending.refusals or pending.browsing or turn.fingerprint() != turn.draft.checked
    if not act.is_yes and is_corrected:
        return  # the correction says all
    # A host's own confirm step in free text gets a word, as if it had been typed.
    word = "yes" if act.is_yes else "no"
    await validate.give(turn, CONFIRM, act.is_yes if turn.steps[CONFIRM].extract else word)


def _undo(turn: Turn, act: Undo) -> None:
    if act.everything:
        drafts.restart(turn)
        turn.say(turn.message("STARTED_OVER"))
    if not turn.flow:
        return turn.say(turn.message("CAPABILITIES"))
    earlier = list(turn.steps)
    if current := turn.flow.next_step(turn.slots):
        earlier = earlier[: earlier.index(current)]
    answered = [slot for slot in turn.changeable if slot in earlier and turn.steps[slot].ask]
    if answered:
        drafts.reopen(turn, answered[-1])


def _ask_which(turn: Turn, flows: tuple[str, ...]) -> None:
    turn.memory.held = Held(turn.ctx.text, list(flows))
    labels = [turn.ctx.flow_label(flow) for flow in flows]
    text = turn.message("WHICH_INTENT", options=turn.ctx.language.either(labels))
    starts = [buttons.Button(flow, buttons.START, "") for flow in flows]
    turn.say(Reply(text, buttons.fitted(list(zip(labels, starts, strict=True)))))
