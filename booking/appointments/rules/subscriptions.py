"""Requests to hear more or less that is unprompted: reminders, and the waiting list."""

from msgspec.structs import replace

from booking.appointments.actions import Ask, Narrow, Remind, StopWaiting
from booking.appointments.rules import values
from booking.appointments.rules.situation import Situation
from booking.appointments.rules.table import Rule, Scene, Table
from booking.engine.acts import Act, Drop, Say, Start
from booking.reading.answers import agreement
from booking.reading.result import Utterance

WAITING_LIST = "waiting_list"  # its flow
_END = "stop|cancel|drop|opt_out|give_up|leave"
_NOT_ENDING = "not_cancel|not_drop"
# Not "got your reminder, please cancel my appointment", nor "do you send reminders?".
_NOT_OF_THEM = "-reminders / faq|recalled / +verb +an_appointment"
_NOT_OF_THEM += f" / asks -propose|want|opt_in|{_END}"
_OFF_THE_LIST = f"waiting_list {_END}|denies / waiting_list no|denial|negation|enough plain|anymore"
SILENCE = [Remind(is_wanted=False), StopWaiting(is_quiet=True)]


def opts_out(said: Utterance, *, is_idle: bool) -> bool:
    """Whether it asks for nothing more unprompted. Within a flow, a bare "stop" is about that."""
    if is_idle and said.is_only("stop_word"):
        return True
    return said.has("opt_out") and not said.has("waiting_list", "appointment")


def join_waiting_list(situation: Situation) -> list[Act]:
    if WAITING_LIST not in situation.flows:
        return [Say("NO_WAITING_LIST")]
    if situation.flow == WAITING_LIST:
        return [Start(WAITING_LIST)]
    is_for_the_draft = situation.kind in ("book", "reschedule")
    window = [Narrow(window=situation.window)] if situation.window else []
    return [Start(WAITING_LIST, is_for_the_draft, _wanted(situation)), *window]


def _wanted(situation: Situation) -> dict[str, object]:
    """The draft's slots, with the day and the time that it could not have."""
    return {**situation.slots, **situation.missed} if situation.kind != "cancel" else {}


def _leaving(scene: Scene) -> list[Act]:
    days = tuple(day for each in scene.where("waiting_list") for day in each.when.days)
    services = tuple(name for each in scene.where("waiting_list") for name in each.services.wanted)
    if scene.situation.flow == WAITING_LIST:
        return [StopWaiting(days, is_quiet=True, services=services), Drop()]
    is_declining = scene.situation.missed or scene.where("to_book")  # the offer to wait
    return [] if is_declining else [StopWaiting(days, services=services)]


def _joining(scene: Scene) -> list[Act]:
    there = replace(scene.situation.within(WAITING_LIST), slots=_wanted(scene.situation))
    return [*join_waiting_list(scene.situation), *values.acts_for(scene.clauses, there)]


REMINDERS = Table(
    stop=Rule(
        "stop_word|opt_out",
        lambda s: opts_out(s.said, is_idle=bool(s.where("IDLE|JUST_PROMPTED"))) and SILENCE,
        ["reminded: STOP", "idle: take me off your list"],
    ),
    start=Rule(
        "NO_REMINDERS only_opt_in IDLE|JUST_PROMPTED",
        lambda scene: scene.said.is_only("opt_in") and [Remind(is_wanted=True)],
        ["silenced: START"],
    ),
    do_not_stop_the_reminders=Rule(
        f"{_NOT_ENDING} / negation stop_word -denies / NO_REMINDERS +opt_in !negation"
        f" unless {_NOT_OF_THEM}",
        [Remind(is_wanted=True)],
        ["idle: don't stop the reminders"],
    ),
    no_reminders=Rule(
        f"{_END}|denies / no|denial|negation|enough plain|opt_in|anymore / opt_in +bare_denial"
        f" unless {_NOT_OF_THEM}",
        [Remind(is_wanted=False)],
        ["idle: no reminders please", "es idle: ya no quiero recordatorios"],
    ),
    reminders_please=Rule(
        f"opt_in|want|keep|resume|back !appointment unless {_NOT_OF_THEM}",
        [Remind(is_wanted=True)],
        ["idle: I'd like reminders"],
    ),
)

WAITING = Table(
    yes_will_wait=Rule(
        "COULD_WAIT ASKED_DATE|ASKED_TIME says_yes plain !has_values|waiting_list|asks|negation",
        lambda s: agreement(s.clauses) and len(s.situation.options) != 1 and _joining(s),
        ["full: yes please"],
    ),
    there_is_no_waiting_list=Rule(
        "waiting_list -faq|HAS_LIST",
        lambda scene: len(scene.clauses) == 1 and [Say("NO_WAITING_LIST")],
        ["idle: put me on the waiting list"],
    ),
    am_i_on_the_list=Rule(
        f"{_NOT_ENDING} / list|check|verify|having asks -has_when|{_END}"
        " unless faq / -HAS_LIST / -waiting_list",
        [Ask("waiting")],
        ["classes: am I still on the waiting list?"],
    ),
    off_the_list=Rule(
        f"{_OFF_THE_LIST} unless faq / -HAS_LIST", _leaving, ["classes: take me off the waitlist"]
    ),
    onto_the_list=Rule(
        "waiting_list HAS_LIST -faq",
        lambda scene: not scene.where(_OFF_THE_LIST) and _joining(scene),
        ["classes: let me know if a spot opens up"],
    ),
)
