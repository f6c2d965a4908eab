"""The ways in which a turn ends without asking for the next slot."""

from collections.abc import Sequence

from booking.engine import ask, buttons, saving
from booking.engine.acts import Act, Action, Courtesy, Unread
from booking.engine.flow import CONFIRM
from booking.engine.replies import IntentResult, Option, Reply, as_reply
from booking.engine.turn import Turn
from booking.reading.message import Message

MAX_MISSES = 3
_LONGEST_QUOTE = 80


async def respond(
    turn: Turn, reply: Reply | str | None, *, understood: bool = True
) -> IntentResult:
    result = IntentResult(as_reply(reply) if reply else None, understood=understood)
    return await with_result(turn, result)


async def with_result(turn: Turn, result: IntentResult) -> IntentResult:
    """Commit with a reply that is not the open flow's question."""
    outcome = turn.outcome
    if outcome.hand_off or (outcome.heard and not turn.arrival.is_late):
        # A fallback has answered part of the message. The rest is owed its answer too.
        turn.say(result.reply or "")
        return await ask.proceed(turn)
    if result.reply:
        turn.draft.pass_over_question()
    return await saving.commit(turn, result)


async def apologise(turn: Turn, unread: Sequence[Unread]) -> IntentResult | None:
    """Say what could not be used. After too many misses, stop asking but keep the draft."""
    outcome, kinds = turn.outcome, {each.kind for each in unread}
    if kinds == {"answer"} and not turn.memory.expired:  # "ok" or "no", to no question
        await turn.script.acknowledge(turn.ctx, is_yes=unread[0].words != "no")
        return None
    apologies = turn.script.apologies
    reasons = {apologies[each.kind]: each.words for each in unread if each.kind in apologies}
    for key, words in reasons.items():
        quote = words[:_LONGEST_QUOTE]
        turn.say(turn.message(key, words=quote, choice=quote))
    outcome.left_unread = bool(reasons)
    if outcome.heard or not kinds.isdisjoint(turn.script.declined):
        return None
    if turn.flow and not turn.pending.asked:  # they have not seen its question yet
        return None
    outcome.understood, payload = False, turn.arrival.payload
    if payload and not any(map(str.isalnum, turn.ctx.text)):
        if payload.get("type") != "card":
            turn.say(turn.message("NOT_TEXT"))
    elif turn.flow and kinds.isdisjoint({"question", "request"}):
        turn.draft.misses += 1
        if turn.draft.misses >= MAX_MISSES:
            return await _stop_asking(turn)
        if not reasons and not turn.pending.refusals:
            turn.say(turn.message("NOT_UNDERSTOOD"))
    if not turn.flow and not (turn.only and reasons):
        turn.say(turn.message("CAPABILITIES"))
    return None


async def without_a_question(turn: Turn, acts: Sequence[Act]) -> IntentResult | None:
    """A customer who asks for time, or has moved on to other things, is not asked again."""
    question = turn.draft.question
    if turn.memory.held:
        turn.draft.summary = None  # a yes now would not be a yes to it
        return await saving.commit(turn, IntentResult(Reply("")))
    if not question or not turn.outcome.said or not acts or not all(map(_is_aside, acts)):
        return None
    if Courtesy("wait") in acts:
        question.standing = "waiting"
        if question.slot != CONFIRM and _does_not_know(turn):
            turn.draft.misses += 1
            if turn.draft.misses >= MAX_MISSES:
                turn.outcome.said.clear()
                return await _stop_asking(turn)
    elif turn.arrival.is_after_a_break or question.standing != "put":
        question.standing = "passed"
    else:
        return None
    if turn.outcome.has_prompted:  # the reply has a question of its own
        return await saving.commit(turn, IntentResult(Reply("")))
    if any(isinstance(act, Courtesy) for act in acts):
        turn.say(turn.message("UNFINISHED"))
    return await saving.commit(turn, IntentResult(Reply("", _ways_on(turn)[:1])))


async def _stop_asking(turn: Turn) -> IntentResult:
    turn.draft.pass_over_question()
    reply = Reply(turn.ctx.flow_message("RETRY_EXHAUSTED"), _ways_on(turn))
    return await saving.commit(turn, IntentResult(reply))


def _does_not_know(turn: Turn) -> bool:
    """Time may not help after "I don't know", as it does after "hang on"."""
    return not Message(turn.ctx.text, turn.ctx.language).roles.isdisjoint(("denial", "no"))


def _is_aside(act: Act) -> bool:
    if isinstance(act, Unread):
        return act.kind != "noise"
    return isinstance(act, Action) and act.is_aside


def _ways_on(turn: Turn) -> list[Option]:
    """Back to the draft whose question is not repeated, or to a person."""
    resume = buttons.Button(turn.conversation.intent or "", buttons.START, "")
    label = turn.wording.label
    return buttons.fitted([(label("resume"), resume), (label("person"), buttons.PERSON)])
