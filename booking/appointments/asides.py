"""What is said on the way: answers from the business file, courtesies, and apologies."""

from collections.abc import Sequence

from booking.appointments import facts, prompts
from booking.appointments.actions import Ask, RunningLate, SeeYou
from booking.appointments.visit import chosen_among, visits_of
from booking.engine import drafts
from booking.engine.acts import Courtesy, Unread
from booking.engine.replies import Reply
from booking.engine.turn import Turn

MAX_MISSES = 3
MOST_NAMES = 30  # in one sentence, so that a reply fits any channel
_LONGEST_QUOTE = 80
_COURTESIES = {
    "answered": "PASSED_ON",
    "thanks": "THANKS",
    "goodbye": "GOODBYE",
    "wait": "TAKE_YOUR_TIME",
}
_APOLOGIES = {
    "question": "OFF_TOPIC",
    "request": "NOT_USED",
    "service": "NOT_OFFERED",
    "payment": "NO_PAYMENTS",
}


async def answer(turn: Turn, act: Ask) -> None:
    business, message = turn.ctx.business, turn.message
    match act.topic:
        case "faq":
            turn.say(turn.wording.render(business.faq[act.entry].answer))
        case "hours":
            turn.say(facts.hours(turn, act.days, act.services))
        case "services":
            turn.say(message("SERVICES", services=_listed([s.name for s in business.services])))
        case "staff":
            turn.say(message("STAFF", people=_listed([p.name for p in business.staff])))
        case "duration" | "price" | "description":
            turn.say(await facts.about_services(turn, act.topic, act.services))
        case "waiting":
            turn.say(await prompts.waiting_for(turn))
        case "notice":
            hours = business.cancel_notice_hours
            turn.say(message("NOTICE", notice=f"{hours:g}") if hours else message("NO_NOTICE"))
        case "bot":
            turn.say(message("AUTOMATED"))
        case "help":
            turn.say(message("HELP" if turn.flow else "CAPABILITIES"))
        case "repeat" if not turn.flow:
            turn.say(await _last_reply(turn) or message("CAPABILITIES"))


async def return_courtesy(turn: Turn, act: Courtesy) -> None:
    match act:
        case SeeYou():
            return turn.say(await _next_appointment(turn))
        case RunningLate():
            return await prompts.note_lateness(turn)
    match act.kind:
        case "greeting":
            if not turn.said:
                turn.say(turn.message("GREETING"))
            if not turn.flow:
                turn.say(turn.message("CAPABILITIES"))
        case "noted":
            if not turn.flow:
                turn.say(turn.message("ACKNOWLEDGED"))
        case kind:
            turn.say(turn.message(_COURTESIES[kind]))


async def parting_words(turn: Turn) -> str:
    """On giving up a draft. They name what stands, so that nobody takes it for a cancellation."""
    own = await turn.upcoming() if turn.kind else []
    standing = chosen_among(own, turn.conversation.slots_filled.get("appointment"))
    lines = [turn.flow_message("GAVE_UP")]
    if standing:
        lines.append(turn.message("STILL_BOOKED", appointment=turn.wording.visit(standing)))
    return "\n".join(lines)


async def apologise(turn: Turn, unread: Sequence[Unread]) -> None:
    """Say what could not be used. Only an unreadable answer to a question costs a retry."""
    kinds = {each.kind for each in unread}
    if kinds == {"answer"} and not turn.memory.expired:  # "ok" or "no", to no question
        is_booked = unread[0].words != "no" and await turn.upcoming()
        return await return_courtesy(turn, SeeYou() if is_booked else Courtesy("noted"))
    reasons = {_APOLOGIES[each.kind]: each.words for each in unread if each.kind in _APOLOGIES}
    for key, words in reasons.items():
        quote = words[:_LONGEST_QUOTE]
        turn.say(turn.message(key, words=quote, choice=quote))
    if turn.heard or "payment" in kinds:
        return
    if turn.flow and not turn.asked:  # they have not seen its question yet
        return
    turn.understood = False
    payload = turn.ctx.payload
    if payload and not any(map(str.isalnum, turn.ctx.text)):
        if payload.get("type") != "card":
            turn.say(turn.message("NOT_TEXT"))
    elif turn.flow and kinds.isdisjoint({"question", "request"}):
        return _count_miss(turn, is_explained=bool(reasons or turn.refusals))
    if not turn.flow:
        turn.say(turn.message("CAPABILITIES"))


async def _last_reply(turn: Turn) -> Reply | None:
    latest = await turn.ctx.desk.transcript(turn.conversation.customer_id, 1)
    return latest[0].reply if latest else None


def _listed(names: list[str]) -> str:
    listed = ", ".join(names[:MOST_NAMES])
    return f"{listed}, …" if len(names) > MOST_NAMES else listed


def _count_miss(turn: Turn, *, is_explained: bool) -> None:
    turn.draft.misses += 1
    if turn.draft.misses >= MAX_MISSES:
        drafts.end(turn, turn.flow_message("RETRY_EXHAUSTED"))
    elif not is_explained:
        turn.say(turn.message("NOT_UNDERSTOOD"))


async def _next_appointment(turn: Turn) -> str:
    """Say "see you" with the appointment named, so as to promise no other."""
    if own := await turn.upcoming():
        return turn.message("SEE_YOU", appointment=turn.wording.visit(visits_of(own)[0]))
    return turn.message("NO_APPOINTMENTS")
