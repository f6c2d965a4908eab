"""What each act does to the turn."""

from booking.appointments import asides, prompts, zones
from booking.appointments.actions import (
    Ask,
    Attend,
    Locate,
    Narrow,
    Remind,
    RuleOut,
    StopWaiting,
    Usual,
    Visit,
)
from booking.appointments.rules.situation import as_day, as_time
from booking.appointments.visit import ALSO
from booking.engine import ask, buttons, drafts, validate
from booking.engine.acts import (
    Act,
    Browse,
    Clarify,
    Clear,
    Confirm,
    Courtesy,
    Drop,
    Give,
    Mention,
    Say,
    Start,
    Undo,
)
from booking.engine.flow import CONFIRM, first_unfilled
from booking.engine.memory import Held
from booking.engine.replies import FollowUp, Reply
from booking.engine.turn import Turn

_MOST_RULED_OUT = 60  # of each kind, so that a draft cannot grow without end
_FOR_THE_OPEN_FLOW = (Give, Mention, Visit, Usual, Clear, Narrow, RuleOut, Browse, Confirm)


async def apply_all(turn: Turn, acts: list[Act]) -> None:
    """Acts follow the `Start` of their flow, and are skipped once that flow has stopped."""
    meant_for = turn.conversation.intent
    for act in acts:
        if isinstance(act, Start):
            meant_for = act.flow
        elif isinstance(act, _FOR_THE_OPEN_FLOW) and turn.conversation.intent != meant_for:
            continue
        with validate.stoppable(turn):
            await _apply(turn, act)


async def _apply(turn: Turn, act: Act) -> None:
    match act:
        case Give(slot, value):
            return await validate.give(turn, slot, value)
        case Mention(found):
            return await validate.mention(turn, found)
        case Visit(also) if turn.has_built_in(ALSO):
            return await validate.give(turn, ALSO, also)
        case Visit():
            turn.say(turn.message("ONE_AT_A_TIME"))
        case Usual():
            await _as_last_time(turn)
        case Locate(zone):
            zones.locate(turn, zone)
        case Narrow() | RuleOut() | Browse() if {"date", "time"}.isdisjoint(turn.steps):
            return  # this flow has nothing to narrow
        case Narrow():
            _narrow(turn, act)
        case RuleOut():
            _rule_out(turn, act)
        case Browse():
            turn.browsing = act
        case Clear(slot):
            drafts.reopen(turn, slot)
        case Confirm(is_yes=True):
            await _answer_summary(turn, is_yes=True)
        case Confirm(is_yes=False) if _came_with_a_correction(turn):
            pass  # which says all
        case Confirm(is_yes=False):
            await _answer_summary(turn, is_yes=False)
        case Start() if act.slots is not None:
            await prompts.propose(turn, act)
        case Start():
            await _start(turn, act)
        case Clarify(flows):
            _ask_which(turn, flows)
        case Drop(None):
            drafts.end(turn, await asides.parting_words(turn))
        case Drop(str(flow)):
            turn.say(turn.message("DROPPED", flow=turn.flow_label(flow)))
            drafts.drop(turn, flow)
        case Undo():
            _undo(turn, act)
        case Ask():
            await asides.answer(turn, act)
            if act.topic not in ("help", "repeat"):
                turn.lasting += turn.said[-1:]
        case Attend():
            await prompts.attend(turn, act)
        case Remind():
            prompts.remind(turn, act)
        case StopWaiting():
            await prompts.stop_waiting(turn, act)
        case Courtesy():
            await asides.return_courtesy(turn, act)
        case Say(message):
            turn.say(turn.message(message))
        case _:
            return  # a hand-off and what is unread are the pipeline's
    turn.heard = True


async def _answer_summary(turn: Turn, *, is_yes: bool) -> None:
    """A host's own confirm step in free text gets a word, as if it had been typed."""
    word = "yes" if is_yes else "no"
    await validate.give(turn, CONFIRM, is_yes if turn.steps[CONFIRM].extract else word)


def _came_with_a_correction(turn: Turn) -> bool:
    is_changed = turn.fingerprint() != turn.draft.checked
    return is_changed or bool(turn.refusals or turn.browsing)


async def _start(turn: Turn, act: Start) -> None:
    if turn.said_yes:  # "yes, and book another"
        with validate.stoppable(turn):
            await ask.advance(turn)
    # This draft is about to wait, so its refusals are said now.
    refusals = [each for each in turn.refusals.values() if not isinstance(each, FollowUp)]
    for reason in dict.fromkeys(each.text for each in refusals if each.understood):
        turn.say(reason)
    if act.replaces:
        drafts.end(turn, resume=False)
    if any(draft["intent"] == act.flow for draft in turn.conversation.paused):
        turn.say(turn.message("RESUMED"))
    await validate.start(turn, act.flow, {})


async def _as_last_time(turn: Turn) -> None:
    business = turn.ctx.business
    if not business.services and not business.staff:
        return
    if not (visit := await turn.calendar.last_visit(turn.conversation.customer_id)):
        return turn.say(turn.message("NO_USUAL"))
    first, *rest = [each for each in visit if each.name == visit[0].name]
    also = [{"service": each.service} for each in rest]
    for slot, value in ("service", first.service), ("staff", first.staff), (ALSO, also):
        if value and turn.has_built_in(slot):
            await validate.give(turn, slot, value)


def _narrow(turn: Turn, act: Narrow) -> None:
    """A chosen day or time that lies outside the new bounds is given up."""
    wishes, slots = turn.draft.wishes, turn.slots
    if act.period:
        wishes.period, day = act.period, as_day(slots.get("date"))
        if day and not act.period[0] <= day <= act.period[1]:
            del slots["date"]
    if act.window:
        wishes.window, at = zones.our_window(turn, act.window), as_time(slots.get("time"))
        if at and not wishes.suits(at):
            del slots["time"]


def _rule_out(turn: Turn, act: RuleOut) -> None:
    wishes, slots = turn.draft.wishes, turn.slots
    on = as_day(slots.get("date")) or turn.calendar.today
    times = [zones.ours(turn, on, at).time() for at in act.times]
    wishes.not_days = (*wishes.not_days, *act.days)[-_MOST_RULED_OUT:]
    wishes.not_times = (*wishes.not_times, *times)[-_MOST_RULED_OUT:]
    wishes.not_staff = tuple(dict.fromkeys([*wishes.not_staff, *act.staff]))
    day = as_day(slots.get("date"))
    if day and any(each.fits(day) for each in act.days):
        del slots["date"]
    if as_time(slots.get("time")) in times:
        del slots["time"]
    if slots.get("staff") in act.staff:
        del slots["staff"]


def _undo(turn: Turn, act: Undo) -> None:
    if act.everything:
        drafts.restart(turn)
        turn.say(turn.message("STARTED_OVER"))
    if slot := _last_answered(turn):
        drafts.reopen(turn, slot)
    if not turn.flow:
        turn.say(turn.message("CAPABILITIES"))


def _last_answered(turn: Turn) -> str | None:
    """The slot that was asked for before the current one."""
    earlier = list(turn.steps)
    if current := first_unfilled(turn.steps, turn.slots):
        earlier = earlier[: earlier.index(current)]
    answered = [slot for slot in turn.changeable if slot in earlier and turn.steps[slot].ask]
    return answered[-1] if answered else None


def _ask_which(turn: Turn, flows: tuple[str, ...]) -> None:
    flows = flows[: buttons.MAX_OPTIONS]
    turn.memory.held = Held(turn.ctx.text, list(flows))
    labels = [turn.flow_label(flow) for flow in flows]
    text = turn.message("WHICH_INTENT", options=turn.ctx.business.language.either(labels))
    starts = [buttons.Button(flow, buttons.START, "") for flow in flows]
    turn.say(Reply(text, buttons.fitted(list(zip(labels, starts, strict=True)))))
