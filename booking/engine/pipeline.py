"""One turn, for `bot.handle` and `handle_flow`: understand, admit, apply, validate, ask, save."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from booking.engine import (
    ask,
    away_messages,
    drafts,
    endings,
    hand_off,
    handlers,
    saving,
    understand,
    validate,
)
from booking.engine.acts import (
    Act,
    Mention,
    Understanding,
)
from booking.engine.admit import admit, from_a_host
from booking.engine.apply import apply_all
from booking.engine.handlers import Handlers
from booking.engine.replies import IntentResult
from booking.engine.turn import Turn


class Progress(NamedTuple):
    """How far a turn has come, to be compared with how far it had come before."""

    flow: str | None
    slots: dict[str, Any]
    lines_said: int


async def run(
    turn: Turn, gates: Handlers = (), fallbacks: Handlers = (), acts: Sequence[Act] = ()
) -> IntentResult:
    """Answer the message and commit."""
    is_back = hand_off.end_if_asked(turn)
    if result := await _before_reading(turn, gates):
        return result
    reading = await understand.answer_to_a_prompt(turn) if turn.only else None
    was_open = turn.conversation.intent
    is_new = turn.only not in (None, was_open, *turn.paused)
    if turn.only and not reading and not await validate.open_flow(turn, turn.only):
        return await ask.proceed(turn)
    if turn.arrival.is_first and not turn.flow and turn.script.settings.name:
        turn.say(turn.message("WELCOME"))
    before = await _recheck(turn)
    if acts:
        return await _carry_out(turn, await understand.with_the_words(turn, acts), before)

    reading = reading or await understand.message(turn)
    if is_new and understand.is_no_beginning(reading):
        drafts.forget(turn, str(turn.only))
        if was_open in turn.paused:
            drafts.switch_to(turn, was_open)
    if is_back:
        reading = understand.on_coming_back(reading)
    if not reading.is_sure and not turn.arrival.is_late:
        reading = await understand.with_taught_answer(turn, reading)
    if not reading.is_sure and not turn.arrival.is_late:
        if result := await handlers.try_eager(turn, reading, fallbacks):
            return result
        fallbacks = [each for each in fallbacks if not handlers.is_eager(each)]
    meant = admit(turn, reading.acts)
    await apply_all(turn, meant)

    if result := await _cut_short(turn, before):
        return result
    if away_messages.is_automatic(turn, is_idle=_is_unchanged(turn, before)):
        return await saving.commit(turn, IntentResult(understood=False))
    if result := await handlers.see_to_the_rest(turn, meant, fallbacks):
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


async def _before_reading(turn: Turn, gates: Handlers) -> IntentResult | None:
    """The result of a message that the bot does not act on, or that a gate answers."""
    conversation, prompt = turn.conversation, turn.prompt
    if turn.ctx.previous:
        return await endings.respond(turn, None)
    if turn.lease.row["barred_at"]:
        return await endings.respond(turn, turn.message("BARRED"))
    if conversation.handed_off_until:
        reading = Understanding() if turn.arrival.is_too_long else await understand.read(turn, None)
        if not await hand_off.is_unanswered(turn) or not hand_off.is_for_the_bot(turn, reading):
            return await hand_off.leave_to_the_person(turn, reading.acts)
    elif prompt and prompt.is_last and prompt.kind == "message":
        turn.outcome.tasks.append("answer")  # a person wrote, and must see what comes back
    if result := await handlers.first_answer(turn, gates):
        return result
    if turn.arrival.is_too_long:
        return await endings.respond(turn, turn.message("TOO_LONG"), understood=False)
    return None


async def _recheck(turn: Turn) -> Progress:
    """The slots may have been edited since the last turn. Returns how things stood."""
    before = _progress(turn)
    with validate.Stoppable(turn):
        await validate.recheck(turn)
    return before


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


def _progress(turn: Turn) -> Progress:
    return Progress(turn.conversation.intent, dict(turn.slots), len(turn.outcome.said))


def _is_unchanged(turn: Turn, before: Progress) -> bool:
    return before.flow == turn.conversation.intent and before.slots == turn.slots
