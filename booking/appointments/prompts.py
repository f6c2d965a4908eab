"""What the business has said unprompted, as part of the conversation; and what answers to it do."""

from contextlib import suppress
from datetime import time

import msgspec

from booking.appointments.actions import Attend, Remind, StopWaiting
from booking.appointments.rules.subscriptions import opts_out
from booking.appointments.schedule.notices import answers_about
from booking.appointments.schedule.waiting import LEFT_AT, Wish
from booking.appointments.visit import chosen_among
from booking.db.models import Appointment
from booking.engine import buttons, drafts, validate
from booking.engine.acts import Start
from booking.engine.replies import KEPT_FOR, LEAVE, Option, Prompt, Reply
from booking.engine.turn import Turn

_CLOCK_SKEW = 5  # between a channel and a sender, in seconds
_LONGEST_NOTE = 500


def take_in(turn: Turn) -> None:
    """Note what the outbox has sent this customer since their last turn, which they may answer."""
    memory = turn.memory
    if stored := turn.lease.row["prompt"]:
        turn.is_first = False
        with suppress(msgspec.DecodeError):
            memory.prompt = msgspec.json.decode(stored, type=Prompt)
        pass_over_question(turn)
    if memory.prompt and memory.prompt.at < (turn.ctx.now - KEPT_FOR).timestamp():
        memory.prompt = None
    if memory.prompt and turn.ctx.sent_at.timestamp() >= memory.prompt.at - _CLOCK_SKEW:
        turn.prompt = memory.prompt
    if turn.conversation.handed_off_until:
        _heed_stop(turn)


def _heed_stop(turn: Turn) -> None:
    """The bot says nothing during a hand-off, but it must not go on writing after a STOP."""
    if not turn.is_too_long and opts_out(turn.read(turn.ctx.text, None), is_idle=True):
        turn.conversation.store |= {"no_reminders": True, LEFT_AT: int(turn.ctx.now.timestamp())}


def pass_over_question(turn: Turn) -> None:
    """The flow's question is no longer the last thing that the customer saw."""
    if turn.draft.question:
        turn.draft.question.standing = "passed"
    turn.memory.held = None


async def attend(turn: Turn, act: Attend) -> None:
    if not act.is_coming:
        return await _ask_what_instead(turn, act.appointment)
    await turn.lease.begin()
    async with turn.calendar.locked():
        own = await _own(turn, act.appointment)
        if not own or act.start not in (None, int(own.starts_at.timestamp())):
            return turn.say(turn.message("OLD_OPTION"))
        visit = await turn.calendar.confirm(own)
    turn.tell(turn.message("ATTENDING", appointment=turn.wording.visit(visit)))
    if turn.kind == "cancel" and chosen_among(visit, turn.slots.get("appointment", 0)):
        drafts.end(turn)


async def note_lateness(turn: Turn) -> None:
    """Keep the customer's words on their next appointment, which may have begun by now."""
    calendar, text = turn.calendar, turn.ctx.text[:_LONGEST_NOTE]
    await turn.lease.begin()
    async with calendar.locked():
        own = await calendar.note_lateness(turn.conversation.customer_id, text)
    if own:
        turn.tell(turn.message("RUNNING_LATE", appointment=turn.wording.appointment(own)))
    elif turn.kind != "book":  # otherwise it is about the one being made
        turn.say(turn.message("NO_APPOINTMENTS"))


def remind(turn: Turn, act: Remind) -> None:
    if act.is_wanted:
        turn.conversation.store.pop("no_reminders", None)
    else:
        turn.conversation.store["no_reminders"] = True
    turn.tell(turn.message("REMINDERS_ON" if act.is_wanted else "REMINDERS_OFF"))


async def propose(turn: Turn, act: Start) -> None:
    if act.replaces:
        drafts.end(turn, resume=False)
    await validate.start(turn, act.flow, {})
    if turn.conversation.intent == act.flow:  # or else it stopped as it opened
        drafts.restart(turn)
        slots = {slot: value for slot, value in (act.slots or {}).items() if slot in turn.steps}
        await validate.start(turn, act.flow, slots)


async def stop_waiting(turn: Turn, act: StopWaiting) -> None:
    desk, customer_id = turn.ctx.desk, turn.conversation.customer_id
    days = {entry.wish.day for entry in await desk.waiting(customer_id)}
    if act.days:
        days = {day for day in days if any(named.fits(day) for named in act.days)}
    if not days:
        if not act.is_quiet:
            turn.say(turn.message("NOT_WAITING"))
        return
    await turn.lease.begin()
    for day in days:
        await desk.stop_waiting(customer_id, day)
    turn.memory.prompt = None
    turn.tell(turn.message("LEFT_LIST"))


async def waiting_for(turn: Turn) -> Reply:
    if not (entries := await turn.ctx.desk.waiting(turn.conversation.customer_id)):
        return Reply(turn.message("NOT_WAITING"))
    wishes = "; ".join(_described(turn, entry.wish) for entry in entries)
    leave = Option(buttons.shortened(turn.wording.label("leave_list")), LEAVE)
    return Reply(turn.message("WAITING", when=wishes), [leave])


def _described(turn: Turn, wish: Wish) -> str:
    if wish.earliest == wish.latest:
        return turn.wording.when(wish.day, wish.earliest)
    if (wish.earliest, wish.latest) == (time.min, time(23, 59)):
        return turn.wording.day(wish.day)
    clock = turn.ctx.business.language.clock
    return f"{turn.wording.day(wish.day)} ({clock(wish.earliest)}–{clock(wish.latest)})"


async def _ask_what_instead(turn: Turn, number: int) -> None:
    if own := await _own(turn, number):
        options = answers_about(turn.wording, own)[1:]
        text = turn.message("NOT_COMING", appointment=turn.wording.appointment(own))
        prompt = Prompt("declined", turn.ctx.now.timestamp(), appointment=number, options=options)
        turn.follow_up(Reply(text, options), prompt)


async def _own(turn: Turn, number: int) -> Appointment | None:
    return next((each for each in await turn.upcoming() if each.id == number), None)
