"""One turn: read, interpret, admit, apply, ask. `bot.handle` and `handle_book` both end up here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any, TypeVar

from booking.dialogue import asides, ask, buttons, echoes, given, menus, saving, validate
from booking.dialogue.acts import (
    Act,
    Ask,
    Attend,
    Choose,
    Courtesy,
    Give,
    HandOff,
    Mention,
    Remind,
    Start,
    StopWaiting,
    Unread,
    Yes,
)
from booking.dialogue.admit import admit
from booking.dialogue.apply import apply_all
from booking.dialogue.given import GivenAct
from booking.dialogue.interpret import flow_chosen, interpret, needs_appointments
from booking.dialogue.situation import Booked, Situation
from booking.dialogue.turn import Turn
from booking.errors import BookingError
from booking.reading.result import Utterance
from booking.replies import IntentResult, Option, Reply, as_reply

Handlers = Sequence[Callable[[Any], Any]]
Fallback = TypeVar("Fallback", bound=Callable[..., Any])
Progress = tuple[str | None, dict[str, Any], int]  # the flow, its slots, and how much is said
_ASIDES = (Ask, Courtesy, Unread, Attend, Remind, StopWaiting)


async def run(
    turn: Turn,
    *,
    only: str | None = None,
    gates: Handlers = (),
    fallbacks: Handlers = (),
    acts: Sequence[GivenAct] = (),
) -> IntentResult:
    """Answer the message and commit. With `only`, it is for that flow and starts no other."""
    turn.is_only_flow = bool(only)
    if result := await _before_reading(turn, gates):
        return result
    if only and not await _open(turn, only):
        return await ask.proceed(turn)
    if turn.is_first and not turn.flow:
        turn.say(turn.message("WELCOME"))
    before = _progress(turn)
    await _recheck(turn)
    if acts:
        return await _carry_out(turn, await _directed(turn, acts), before)

    said, meant = await _understand(turn)
    meant = await _admit_and_apply(turn, meant)

    if result := await _cut_short(turn, meant, before):
        return result
    if echoes.is_automatic(turn, is_idle=before[:2] == (turn.conversation.intent, turn.slots)):
        return await saving.commit(turn, IntentResult(understood=False))
    unread = [act for act in meant if isinstance(act, Unread)]
    is_missed = bool(unread) or not turn.heard
    if result := await _fall_back(turn, fallbacks if is_missed else _eager(fallbacks, said, meant)):
        return result
    if is_missed:
        await asides.apologise(turn, unread)
    if before[:2] == (turn.conversation.intent, turn.slots) and not turn.refusals:
        meant = [act for act in meant if act != Mention()]  # no step found anything in it
    return await _without_a_question(turn, meant) or await ask.proceed(turn)


async def act(turn: Turn, acts: Sequence[GivenAct]) -> IntentResult:
    """Commit the turn with a handler's own acts."""
    if turn.ctx.previous:
        return await respond(turn, None)
    before = _progress(turn)
    await _recheck(turn)
    return await _carry_out(turn, given.checked(turn, acts), before)


def eager(fallback: Fallback) -> Fallback:
    """Mark a fallback that also wants messages which the rules took, but for some words."""
    vars(fallback)["is_eager"] = True
    return fallback


async def respond(
    turn: Turn, reply: Reply | str | None, *, understood: bool = True
) -> IntentResult:
    """Commit with a reply that is not the open flow's question."""
    if turn.heard and not turn.is_late:  # a fallback's, to part of a message: the rest is owed too
        turn.say(reply or "")
        return await ask.proceed(turn)
    if reply and turn.draft.question:
        turn.draft.question.standing = "passed"
    result = IntentResult(as_reply(reply) if reply else None, understood=understood)
    return await saving.commit(turn, result)


async def hand_off(turn: Turn, reply: Reply | str | None) -> IntentResult:
    ctx = turn.ctx
    turn.conversation.handed_off_until = ctx.now + timedelta(hours=ctx.business.handoff_hours)
    turn.draft.forget_question()  # what follows is said to a person
    last = as_reply(reply or turn.message("HANDED_OFF"))
    way_out = Option(buttons.shortened(turn.wording.label("stop_waiting")), buttons.STOP_WAITING)
    last = Reply(last.text, last.options or [way_out])
    return await saving.commit(turn, IntentResult(last, handed_off=True))


async def _before_reading(turn: Turn, gates: Handlers) -> IntentResult | None:
    ctx = turn.ctx
    ways_out = buttons.STOP_WAITING, turn.wording.label("stop_waiting").casefold()
    if turn.conversation.handed_off_until and ctx.text.strip().casefold() in ways_out:
        turn.conversation.handed_off_until, ctx.text = None, buttons.STOP_WAITING
    if ctx.previous or turn.conversation.handed_off_until:
        return await respond(turn, None)
    if result := await _first_answer(turn, gates):
        return result
    if turn.is_too_long:
        return await respond(turn, turn.message("TOO_LONG"), understood=False)
    return None


async def _open(turn: Turn, flow: str) -> bool:
    """False if it stopped as it opened, or if the customer has ended it since this message."""
    if turn.is_late and turn.ctx.sent_at.timestamp() < turn.memory.ended:
        return turn.conversation.intent == flow
    await validate.start(turn, flow, {})
    return turn.conversation.intent == flow


def _progress(turn: Turn) -> Progress:
    return turn.conversation.intent, dict(turn.slots), len(turn.said)


async def _recheck(turn: Turn) -> None:
    """The slots may have been edited since the last turn."""
    with validate.stoppable(turn):
        await validate.recheck(turn)


async def _admit_and_apply(turn: Turn, acts: list[Act]) -> list[Act]:
    acts = admit(acts, turn.memory, turn.ctx.sent_at.timestamp(), is_late=turn.is_late)
    await apply_all(turn, acts)
    return acts


async def _cut_short(turn: Turn, acts: list[Act], before: Progress) -> IntentResult | None:
    """A hand-off asks nothing more, and a late message is answered only if it brought news."""
    if HandOff() in acts:
        return await hand_off(turn, None)
    if not turn.is_late:
        return None
    is_news = before != _progress(turn) or turn.refusals
    is_awaited = turn.flow and not turn.draft.question
    return await (ask.proceed(turn) if is_news or is_awaited else respond(turn, None))


async def _carry_out(turn: Turn, acts: list[Act], before: Progress) -> IntentResult:
    if not turn.is_late and not turn.heard:  # it answers no earlier "which would you like?"
        turn.memory.held = None
    acts = await _admit_and_apply(turn, acts)
    return await _cut_short(turn, acts, before) or await ask.proceed(turn)


async def _directed(turn: Turn, acts: Sequence[GivenAct]) -> list[Act]:
    """The host's acts. The words are read only for the flow that those start."""
    checked = given.checked(turn, acts)
    started = [act.flow for act in checked if isinstance(act, Start)]
    if not started or not turn.ctx.text.strip():
        return checked
    said = turn.read(turn.ctx.text, None)
    situation = await _situation(turn, said, is_only_flow=True, is_about_them=True)
    there = replace(situation.within(started[-1], is_new=True), is_only_flow=True)
    return given.with_the_words(checked, interpret(said, there))


async def _understand(turn: Turn) -> tuple[Utterance, list[Act]]:
    said, is_chosen = turn.read(turn.ctx.text, turn.asked), turn.is_only_flow
    if (held := turn.memory.held) and not turn.is_late:
        turn.memory.held = None
        labels = {flow: turn.flow_label(flow) for flow in held.flows if flow in turn.script.flows}
        if flow := flow_chosen(said, labels, turn.script.kinds):
            turn.ctx.text, turn.heard, is_chosen = held.text, True, True
            if not await _open(turn, flow):
                return said, []
            said = turn.read(held.text, None)
    return said, interpret(said, await _situation(turn, said, is_only_flow=is_chosen))


async def _situation(
    turn: Turn, said: Utterance, *, is_only_flow: bool, is_about_them: bool = False
) -> Situation:
    ctx, draft, zone = turn.ctx, turn.draft, turn.ctx.business.zone
    is_about_them |= turn.kind in ("cancel", "reschedule") or needs_appointments(said, turn.flow)
    name = turn.conversation.store.get("name")
    prompt = turn.prompt if turn.prompt and (turn.prompt.is_last or not turn.flow) else None
    return Situation(
        today=ctx.sent_at.astimezone(zone).date(),
        flows=turn.script.kinds,
        has_services=bool(ctx.business.services),
        has_staff=bool(ctx.business.staff),
        priced=turn.script.priced,
        described=turn.script.described,
        timetabled=turn.script.timetabled,
        zone=zone.key,
        booked=[
            Booked(a.id, a.starts_at.astimezone(zone), a.name, a.service, a.staff, a.visit)
            for a in (await turn.upcoming() if is_about_them or prompt else ())
        ],
        paused={each["intent"]: each["slots"] for each in turn.conversation.paused},
        known_name=name if isinstance(name, str) else None,
        has_no_reminders=turn.conversation.store.get("no_reminders") is True,
        flow=turn.conversation.intent,
        is_only_flow=is_only_flow,
        order=list(turn.steps),
        slots=turn.slots,
        changeable=turn.changeable,
        free_text=await _free_text_slots(turn),
        period=draft.wishes.period,
        window=draft.wishes.window,
        missed=draft.missed,
        asked=turn.asked,
        options=draft.question.options if draft.question else (),
        days_in_view=draft.question.days if draft.question else (),
        was_summary=bool(draft.summary),
        prompt=prompt,
    )


async def _free_text_slots(turn: Turn) -> list[str]:
    """Those with no `extract`; and the one asked, if it is free text and finds its answer here."""
    slots = [slot for slot, step in turn.steps.items() if not step.extract]
    asked = turn.steps.get(turn.asked or "")
    if turn.asked and asked and asked.free_text and asked.extract:
        with validate.stoppable(turn):
            slots += [turn.asked] if await turn.call(asked.extract) is not None else []
    return slots


def _eager(fallbacks: Handlers, said: Utterance, acts: list[Act]) -> Handlers:
    """Those that get a message although the rules have acted on it."""
    marked = [each for each in fallbacks if getattr(each, "is_eager", False)]
    return marked if marked and _has_leftovers(said, acts) else []


def _has_leftovers(said: Utterance, acts: list[Act]) -> bool:
    """Unknown words, unless they were taken as an answer or came with a yes."""
    if any(isinstance(act, Give | Yes | Choose) for act in acts):
        return False
    if any(isinstance(act, Courtesy) and act.kind not in ("noted", "wait") for act in acts):
        return sum(len(each.unknown) for each in said.clauses) > 1  # not "thanks, legend"
    has_name = any(isinstance(act, Mention) and "name" in act.found for act in acts)
    strange = [each for each in said.clauses if each.unknown and not each.faq]
    return any(not (has_name and each.loose_name) for each in strange)


async def _fall_back(turn: Turn, fallbacks: Handlers) -> IntentResult | None:
    """A fallback may understand what a step refused, and then the refusal would be out of place."""
    refused = {slot: each for slot, each in turn.refusals.items() if not each.understood}
    for slot in refused:
        del turn.refusals[slot]
    if result := await _first_answer(turn, fallbacks):
        return result
    turn.refusals |= refused
    return None


async def _first_answer(turn: Turn, handlers: Handlers) -> IntentResult | None:
    for handler in handlers:
        result = await handler(turn.ctx)
        if turn.result:
            return turn.result
        if isinstance(result, IntentResult) and turn.heard:
            return await respond(turn, result.reply)
        if isinstance(result, IntentResult):
            return await saving.commit(turn, result)
        if result is not None:
            raise BookingError(f"{handler!r} must return `await ctx.respond(...)` or None.")
    return None


async def _without_a_question(turn: Turn, acts: list[Act]) -> IntentResult | None:
    """A customer who asks for time, or has moved on to other things, is not asked again."""
    question = turn.draft.question
    if turn.memory.held:
        turn.draft.summary = None  # a yes now would not be a yes to it
        return await saving.commit(turn, IntentResult(Reply("")))
    if not question or not turn.said or not all(isinstance(a, _ASIDES) for a in acts):
        return None
    if Courtesy("wait") in acts:
        question.standing = "waiting"
    elif (turn.is_after_a_break or question.standing != "put") and _is_elsewhere(acts):
        question.standing = "passed"
    else:
        return None
    if turn.has_prompted:  # the reply has a question of its own
        return await saving.commit(turn, IntentResult(Reply("")))
    if any(isinstance(act, Courtesy) for act in acts):
        turn.say(turn.message("UNFINISHED"))
    return await saving.commit(turn, IntentResult(Reply("", menus.going_on(turn))))


def _is_elsewhere(acts: list[Act]) -> bool:
    about_the_draft = Ask("help"), Ask("repeat"), Courtesy("noted"), Unread("noise")
    return bool(acts) and not any(act in about_the_draft for act in acts)
