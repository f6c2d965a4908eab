"""One turn: understand, admit, apply, ask. `bot.handle` and `handle_flow` both end up here."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from booking.engine import ask, away_messages, drafts, endings, hand_off, saving, taps, validate
from booking.engine.acts import (
    Act,
    Clarify,
    Clear,
    Confirm,
    Courtesy,
    Drop,
    Explain,
    Give,
    HandOff,
    Mention,
    Start,
    Understanding,
    Unread,
)
from booking.engine.admit import admit, from_a_host
from booking.engine.apply import apply_all
from booking.engine.replies import IntentResult, Reply
from booking.engine.turn import Turn
from booking.errors import BookingError

Handlers = Sequence[Callable[[Any], Any]]
Fallback = TypeVar("Fallback", bound=Callable[..., Any])
log = logging.getLogger("booking")


class Progress(NamedTuple):
    """How far a turn has come, to be compared with how far it had come before."""

    flow: str | None
    slots: dict[str, Any]
    lines_said: int


def eager(fallback: Fallback) -> Fallback:
    """Mark a fallback that gets every message in doubt, before the rules' reading is applied."""
    vars(fallback)["is_eager"] = True
    return fallback


async def run(
    turn: Turn, gates: Handlers = (), fallbacks: Handlers = (), acts: Sequence[Act] = ()
) -> IntentResult:
    """Answer the message and commit."""
    is_back = hand_off.end_if_asked(turn)
    if result := await _before_reading(turn, gates):
        return result
    reading = await _answer_to_a_prompt(turn) if turn.only else None
    is_new = turn.only not in (None, turn.conversation.intent, *turn.paused)
    if turn.only and not reading and not await _open(turn, turn.only):
        return await ask.proceed(turn)
    if turn.arrival.is_first and not turn.flow and turn.script.settings.name:
        turn.say(turn.message("WELCOME"))
    before = await _recheck(turn)
    if acts:
        return await _carry_out(turn, await _with_the_words(turn, acts), before)

    reading = reading or await _understand(turn)
    if is_new and _is_no_beginning(reading):
        drafts.forget(turn, str(turn.only))
    if is_back:
        reading = _on_coming_back(reading)
    if not reading.is_sure and not turn.arrival.is_late:
        reading = await _with_taught_answer(turn, reading)
    if not reading.is_sure and not turn.arrival.is_late:
        if result := await _try_eager_fallbacks(turn, reading, fallbacks):
            return result
        fallbacks = [each for each in fallbacks if not _is_eager(each)]
    meant = admit(turn, reading.acts)
    await apply_all(turn, meant)

    if result := await _cut_short(turn, before):
        return result
    if away_messages.is_automatic(turn, is_idle=_is_unchanged(turn, before)):
        return await saving.commit(turn, IntentResult(understood=False))
    if result := await _see_to_the_rest(turn, meant, fallbacks):
        return result
    if _is_unchanged(turn, before) and not turn.pending.refusals:
        meant = [act for act in meant if act != Mention()]  # no step found anything in it
    return await endings.without_a_question(turn, meant) or await ask.proceed(turn)


async def act(turn: Turn, acts: Sequence[Act]) -> IntentResult:
    """Commit the turn with a handler's own acts, in place of a reading that is in doubt."""
    before = await _recheck(turn)
    return await _carry_out(turn, from_a_host(turn, acts), before)


async def start(turn: Turn, flow: str, slots: Mapping[str, Any]) -> IntentResult:
    """Commit the turn with the first question of a flow that a handler has opened."""
    await validate.start(turn, flow, slots)
    return await ask.proceed(turn)


async def respond(turn: Turn, reply: Reply | str | None, *, understood: bool) -> IntentResult:
    """Commit the turn with a handler's reply."""
    await _apply_doubted(turn)
    return await endings.respond(turn, reply, understood=understood)


async def proceed(turn: Turn) -> IntentResult:
    """Commit the turn with what a handler has said, and the next question."""
    await _apply_doubted(turn)
    return await ask.proceed(turn)


async def _before_reading(turn: Turn, gates: Handlers) -> IntentResult | None:
    """The result of a message that the bot does not act on, or that a gate answers."""
    conversation, prompt = turn.conversation, turn.prompt
    if turn.ctx.previous:
        return await endings.respond(turn, None)
    if turn.lease.row["barred_at"]:
        return await endings.respond(turn, turn.message("BARRED"))
    if conversation.handed_off_until:
        reading = Understanding() if turn.arrival.is_too_long else await _read(turn, None)
        if not await hand_off.is_unanswered(turn) or not hand_off.is_for_the_bot(turn, reading):
            return await hand_off.leave_to_the_person(turn, reading.acts)
    elif prompt and prompt.is_last and prompt.kind == "message":
        turn.outcome.tasks.append("answer")  # a person wrote, and must see what comes back
    if result := await _first_answer(turn, gates):
        return result
    if turn.arrival.is_too_long:
        return await endings.respond(turn, turn.message("TOO_LONG"), understood=False)
    return None


async def _answer_to_a_prompt(turn: Turn) -> Understanding | None:
    """A dispatcher cannot know that "yes" answers a reminder, whichever flow it has chosen."""
    if not turn.prompt or not turn.prompt.is_last:
        return None
    reading = await _read(turn, None)
    starts_another = any(isinstance(act, Start) and act.flow != turn.only for act in reading.acts)
    is_unclear = any(isinstance(act, Unread | Clarify) for act in reading.acts)
    return None if starts_another or is_unclear else reading


async def _open(turn: Turn, flow: str) -> bool:
    """Open the flow. False if it stopped at once, or the customer has since ended it."""
    if not turn.is_obsolete:
        await validate.start(turn, flow, {})
    return turn.conversation.intent == flow


async def _recheck(turn: Turn) -> Progress:
    """The slots may have been edited since the last turn. Returns how things stood."""
    before = _progress(turn)
    with validate.Stoppable(turn):
        await validate.recheck(turn)
    return before


async def _understand(turn: Turn) -> Understanding:
    """The message or, if it answers "which would you like?", the one before."""
    only = turn.only
    if (held := turn.memory.held) and not turn.arrival.is_late:
        turn.memory.held = None
        flows = [flow for flow in held.flows if flow in turn.script.flows]
        if flow := turn.script.flow_chosen(turn.ctx, flows):
            turn.ctx.text, turn.outcome.heard, only = held.text, True, flow
            if not await _open(turn, flow):
                return Understanding()
    return await _read(turn, only)


async def _read(turn: Turn, only: str | None) -> Understanding:
    if acts := taps.acts_for(turn, only):
        return Understanding(acts, rules=["tap"])
    with validate.Stoppable(turn):  # the script may try a step's `extract`
        return await turn.script.understand(turn.ctx, only)
    return Understanding()


def _is_no_beginning(reading: Understanding) -> bool:
    """Neither "thanks" nor "cancel my order" begins the flow that a dispatcher has chosen."""
    acts = [act for act in reading.acts if act != Mention()]
    is_parting = [act in (Courtesy("thanks"), Courtesy("goodbye")) for act in acts]
    is_another = [isinstance(act, Unread) and act.kind == "request" for act in acts]
    return bool(acts) and (all(is_parting) or all(is_another))


def _on_coming_back(reading: Understanding) -> Understanding:
    """The words that end a hand-off may go on to ask for something, but answer nothing."""
    starts = [at for at, act in enumerate(reading.acts) if isinstance(act, Start)]
    acts = reading.acts[starts[0] :] if starts else [Explain("help")]
    return Understanding([act for act in acts if not isinstance(act, Unread | HandOff)])


async def _with_taught_answer(turn: Turn, reading: Understanding) -> Understanding:
    """The desk's answers come from messages that the rules could not read, and outrank them."""
    if not (answer := await turn.ctx.desk.taught_answer(turn.ctx.text)):
        return reading
    turn.say(answer, lasting=True)
    turn.outcome.heard = True
    return replace(reading, acts=_what_was_read(reading), is_sure=True)


async def _try_eager_fallbacks(
    turn: Turn, reading: Understanding, fallbacks: Handlers
) -> IntentResult | None:
    """One that fails leaves nothing behind, and the rules answer instead."""
    for fallback in filter(_is_eager, fallbacks):
        turn.doubted, has_written = reading, bool(turn.lease.transaction)
        try:
            async with saving.undoable(turn):
                await _first_answer(turn, [fallback])
        except Exception as error:  # its text is left out, since it may quote the customer
            if has_written:  # what a gate wrote has gone too, so the whole turn must fail
                raise
            log.error("The fallback %r failed with %s.", fallback, type(error).__name__)
        turn.doubted = None
        if turn.result:
            return turn.result
    return None


async def _apply_doubted(turn: Turn) -> None:
    """An eager fallback has answered with no acts of its own, so the rules' reading holds too."""
    if reading := turn.doubted:
        turn.doubted = None
        await apply_all(turn, admit(turn, _what_was_read(reading)))
        _withdraw_misses(turn)


async def _see_to_the_rest(turn: Turn, acts: list[Act], fallbacks: Handlers) -> IntentResult | None:
    """Give what was left unread to the fallbacks, and apologise for it if they all pass."""
    unread = [act for act in acts if isinstance(act, Unread)]
    if turn.outcome.heard and not unread:
        return None
    refusals = _withdraw_misses(turn)
    if result := await _first_answer(turn, fallbacks):
        return result
    turn.pending.refusals |= refusals
    return await endings.apologise(turn, unread)


async def _first_answer(turn: Turn, handlers: Handlers) -> IntentResult | None:
    """Run a host's handlers in order until one commits the turn. None if they all pass."""
    for handler in handlers:
        result = await handler(turn.ctx)
        if turn.result:
            return turn.result
        if isinstance(result, IntentResult):
            await _apply_doubted(turn)
            return await endings.with_result(turn, result)
        if result is not None:
            raise BookingError(f"{handler!r} must return `await ctx.respond(...)` or None.")
    return None


async def _with_the_words(turn: Turn, given: Sequence[Act]) -> list[Act]:
    """A host's acts, and what the words hold for the flow that they start. The acts come first."""
    acts = from_a_host(turn, given)
    started = [act.flow for act in acts if isinstance(act, Start)]
    if not started or not turn.ctx.text.strip():
        return acts
    settled = {act.slot for act in acts if isinstance(act, Give | Clear)}
    for read in (await turn.script.understand(turn.ctx, started[-1], is_new=True)).acts:
        if isinstance(read, Mention):
            acts.append(Mention({s: each for s, each in read.found.items() if s not in settled}))
        elif not isinstance(read, Courtesy | Unread | Drop | Confirm):
            acts.append(read)
    return acts


async def _carry_out(turn: Turn, acts: list[Act], before: Progress) -> IntentResult:
    if not turn.arrival.is_late and not turn.outcome.heard:
        turn.memory.held = None  # these answer no earlier "which would you like?"
    await apply_all(turn, admit(turn, acts))
    return await _cut_short(turn, before) or await ask.proceed(turn)


async def _cut_short(turn: Turn, before: Progress) -> IntentResult | None:
    """A hand-off asks nothing more, and a late message is answered only if it brought news."""
    if turn.outcome.hand_off:
        return await ask.proceed(turn)
    if not turn.arrival.is_late:
        return None
    is_news = before != _progress(turn) or turn.pending.refusals
    is_awaited = turn.flow and not turn.draft.question
    return await (ask.proceed(turn) if is_news or is_awaited else endings.respond(turn, None))


def _withdraw_misses(turn: Turn) -> dict[str, Any]:
    """If a fallback answers, a step's "I didn't understand" is not said."""
    refusals = turn.pending.refusals
    return {
        slot: refusals.pop(slot) for slot, each in list(refusals.items()) if not each.understood
    }


def _what_was_read(reading: Understanding) -> list[Act]:
    return [act for act in reading.acts if not isinstance(act, Unread | Clarify)]


def _is_eager(fallback: object) -> bool:
    return getattr(fallback, "is_eager", False)


def _progress(turn: Turn) -> Progress:
    return Progress(turn.conversation.intent, dict(turn.slots), len(turn.outcome.said))


def _is_unchanged(turn: Turn, before: Progress) -> bool:
    return before.flow == turn.conversation.intent and before.slots == turn.slots
