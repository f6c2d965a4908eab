"""One turn: read, interpret, admit, apply, ask. `bot.handle` and `handle_book` both end up here."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from booking.appointments import asides
from booking.appointments.rules import flow_chosen, interpret
from booking.appointments.situating import situation_of
from booking.engine import ask, buttons, echoes, endings, given, handlers, saving, validate
from booking.engine.acts import Act, HandOff, Mention, Start, Understanding, Unread
from booking.engine.admit import admit
from booking.engine.apply import apply_all
from booking.engine.given import GivenAct
from booking.engine.handlers import Handlers
from booking.engine.replies import IntentResult
from booking.engine.turn import Turn


class Progress(NamedTuple):
    """How far a turn has come, to be compared with how far it had come before."""

    flow: str | None
    slots: dict[str, Any]
    lines_said: int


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

    reading = await _understand(turn)
    meant = await _admit_and_apply(turn, list(reading.acts))

    if result := await _cut_short(turn, meant, before):
        return result
    if echoes.is_automatic(turn, is_idle=_is_unchanged(turn, before)):
        return await saving.commit(turn, IntentResult(understood=False))
    if result := await _see_to_the_rest(turn, reading.is_sure, meant, fallbacks):
        return result
    if _is_unchanged(turn, before) and not turn.refusals:
        meant = [act for act in meant if act != Mention()]  # no step found anything in it
    return await endings.without_a_question(turn, meant) or await ask.proceed(turn)


async def act(turn: Turn, acts: Sequence[GivenAct]) -> IntentResult:
    """Commit the turn with a handler's own acts."""
    if turn.ctx.previous:
        return await endings.respond(turn, None)
    before = _progress(turn)
    await _recheck(turn)
    return await _carry_out(turn, given.checked(turn, acts), before)


async def _before_reading(turn: Turn, gates: Handlers) -> IntentResult | None:
    """The result of a message that is not read: a redelivery, or one for a person or a gate."""
    ctx = turn.ctx
    ways_out = buttons.STOP_WAITING, turn.wording.label("stop_waiting").casefold()
    if turn.conversation.handed_off_until and ctx.text.strip().casefold() in ways_out:
        turn.conversation.handed_off_until, ctx.text = None, buttons.STOP_WAITING
    if ctx.previous or turn.conversation.handed_off_until:
        return await endings.respond(turn, None)
    if result := await handlers.first_answer(turn, gates):
        return result
    if turn.is_too_long:
        return await endings.respond(turn, turn.message("TOO_LONG"), understood=False)
    return None


async def _see_to_the_rest(
    turn: Turn, is_sure: bool, acts: list[Act], fallbacks: Handlers
) -> IntentResult | None:
    """Give what was left unread to the fallbacks, and apologise for it if they all pass."""
    unread = [act for act in acts if isinstance(act, Unread)]
    if turn.heard and not unread:
        return await handlers.fall_back(turn, handlers.eager_for(fallbacks, is_sure))
    if result := await handlers.fall_back(turn, fallbacks):
        return result
    await asides.apologise(turn, unread)
    return None


async def _open(turn: Turn, flow: str) -> bool:
    """Open the flow. False if it stopped at once, or the customer has since ended it."""
    if turn.is_late and turn.ctx.sent_at.timestamp() < turn.memory.ended:
        return turn.conversation.intent == flow
    await validate.start(turn, flow, {})
    return turn.conversation.intent == flow


def _progress(turn: Turn) -> Progress:
    return Progress(turn.conversation.intent, dict(turn.slots), len(turn.said))


def _is_unchanged(turn: Turn, before: Progress) -> bool:
    return before.flow == turn.conversation.intent and before.slots == turn.slots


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
    if any(isinstance(act, HandOff) for act in acts):
        return await endings.hand_off(turn, None)
    if not turn.is_late:
        return None
    is_news = before != _progress(turn) or turn.refusals
    is_awaited = turn.flow and not turn.draft.question
    if is_news or is_awaited:
        return await ask.proceed(turn)
    return await endings.respond(turn, None)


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
    situation = await situation_of(turn, said, is_only_flow=True, with_appointments=True)
    there = replace(situation.within(started[-1], is_new=True), is_only_flow=True)
    return given.with_the_words(checked, interpret(said, there).acts)


async def _understand(turn: Turn) -> Understanding:
    """Read and interpret the message or, if it answers "which would you like?", the one before."""
    said, is_chosen = turn.read(turn.ctx.text, turn.asked), turn.is_only_flow
    if (held := turn.memory.held) and not turn.is_late:
        turn.memory.held = None
        labels = {flow: turn.flow_label(flow) for flow in held.flows if flow in turn.script.flows}
        if flow := flow_chosen(said, labels, turn.script.kinds):
            turn.ctx.text, turn.heard, is_chosen = held.text, True, True
            if not await _open(turn, flow):
                return Understanding()
            said = turn.read(held.text, None)
    return interpret(said, await situation_of(turn, said, is_only_flow=is_chosen))
