"""Messages that mean one thing as a whole: options, commands, and answers in free text."""

from collections.abc import Mapping, Sequence

from booking.appointments.actions import Ask, RuleOut
from booking.appointments.rules import asides, verbs
from booking.appointments.rules.situation import Situation
from booking.engine import buttons
from booking.engine.acts import (
    Act,
    Browse,
    Clear,
    Confirm,
    Courtesy,
    Drop,
    Give,
    HandOff,
    Say,
    Start,
    Undo,
)
from booking.engine.buttons import Button
from booking.engine.flow import CONFIRM, Kind
from booking.engine.memory import Offer
from booking.reading.answers import agreement
from booking.reading.result import Clause, Day, Utterance

_WITHOUT_A_FLOW: dict[str, Act] = {
    buttons.HOURS: Ask("hours"),
    buttons.PERSON: HandOff(),
    buttons.STOP_WAITING: Ask("help"),
}
_COMMANDS: dict[str, Act] = {
    "start_over": Undo(everything=True),
    "back": Undo(),
    "repeat": Ask("repeat"),
    "help": Ask("help"),
    "person": HandOff(),
}
_SMALL_TALK = ("greeting", "thanks", "goodbye", "wait")


def button(said: Utterance, situation: Situation) -> list[Act]:
    if act := _WITHOUT_A_FLOW.get(said.text.strip()):
        return [act]
    if not (tapped := buttons.tapped(said.text, situation.flows)):
        return []
    flow, slot, value = tapped
    if slot == buttons.START and (flow == situation.flow or not situation.is_only_flow):
        is_about_one = value and situation.flows[flow] in ("cancel", "reschedule")
        return [Start(flow), *([Give("appointment", value)] if is_about_one else [])]
    if flow == situation.flow and slot in situation.order:
        for offer in situation.options:
            if str(Button(flow, offer.slot, offer.value)) == said.text.strip():
                return [_chosen(offer, situation)]
        if value == buttons.OTHER_DAYS:
            return [RuleOut(days=(Day(situation.day),) if situation.day else ())]
        if value in buttons.PAGES:
            return [Browse(slot, "more" if value == buttons.MORE else "earlier")]
        if not value.startswith("#"):  # the digest of a long value that is no longer on offer
            return [_chosen(Offer(slot, "", value), situation)]
    return [Say("OLD_OPTION"), *([] if situation.flow else [Ask("help")])]


def option(said: Utterance, situation: Situation) -> list[Act]:
    """One that is typed by its label, or described: "the second one"."""
    offers = [each for each in situation.options if each.slot in situation.order]
    if situation.was_summary:  # only a plain yes or its own button may confirm
        offers = [each for each in offers if each.slot != CONFIRM]
    # "The second one" counts within one list: the question's own, or else a refusal's.
    own = [each for each in offers if each.slot == situation.asked]
    offers = own if len(own) > 1 or own == offers else offers[len(own) :]
    if not situation.asked or not offers:
        return []
    index = _described(said, [each.label for each in offers])
    is_proposal = len(offers) == 1 and situation.asked not in (CONFIRM, *situation.free_text)
    if index is None and is_proposal and own and _is_bare_yes(said.clauses):
        index = 0
    if index is None:
        return []
    return [*asides.questions(said.clauses, situation), _chosen(offers[index], situation)]


def command(said: Utterance, situation: Situation) -> list[Act]:
    if said.has("reaction"):  # a tap on a message, which some phones send as text
        return [Courtesy("noted")]
    if acts := _about_a_paused_flow(said, situation):
        return acts
    if any(clause.triggers for clause in said.clauses):  # a host's own meaning comes first
        return []
    return [act for role, act in _COMMANDS.items() if said.is_only(role)][:1]


def free_text(said: Utterance, situation: Situation) -> list[Act]:
    """The message is the answer or something else, never both: "AB 12 MAR" is no date."""
    if said.restated and said.restated[0] in situation.free_text:
        slot, value = said.restated
        if slot == situation.asked or slot in situation.changeable:
            return [Give(slot, value)]
    if not situation.asked or situation.asked not in situation.free_text:
        return []
    if not said.text.strip() or _is_something_else(said, situation):
        return []
    if not any(clause.asks for clause in said.clauses):
        return [Give(situation.asked, said.text.strip())]
    # "The screen is cracked. Can you fix it?" answers before it asks.
    first = said.clauses[0]
    if first.asks or not (first.stance or len(first.text.split()) > 2):
        return []
    answers = asides.questions([each for each in said.clauses if each.asks], situation)
    stated = " ".join(each.text for each in said.clauses if not each.asks)
    return [*answers, Give(situation.asked, stated if answers else said.text.strip())]


def hand_off(said: Utterance, situation: Situation) -> list[Act]:
    live = [each for each in said.clauses if not each.has("recalled", "bot") and not each.name]
    is_split = any(each.has("person") for each in live) and any(each.has("talk") for each in live)
    return [HandOff()] if is_split or any(map(_asks_for_a_person, live)) else []


def flow_chosen(
    said: Utterance, labels: Mapping[str, str], kinds: Mapping[str, Kind | None]
) -> str | None:
    """The answer to "which would you like?", given the label of each flow on offer."""
    if tapped := buttons.tapped(said.text, labels):
        return tapped.flow
    if (index := _described(said, list(labels.values()))) is not None:
        return list(labels)[index]
    named = [flow for flow in labels if any(_names(c, flow, kinds[flow]) for c in said.clauses)]
    return named[0] if len(named) == 1 else None


def _chosen(offer: Offer, situation: Situation) -> Act:
    if offer.slot != CONFIRM:
        return Give(offer.slot, offer.value)
    if offer.value in situation.changeable:
        return Clear(offer.value)
    return Confirm(is_yes=False) if offer.value == "no" else Confirm(token=offer.value or "none")


def _described(said: Utterance, labels: Sequence[str]) -> int | None:
    typed = said.text.strip().casefold()
    for index, label in enumerate(labels):
        if typed == label.casefold():
            return index
    for clause in said.clauses:
        if clause.position is not None and not clause.has("negation"):
            return clause.position if -len(labels) <= clause.position < len(labels) else None
    return None


def _is_bare_yes(clauses: Sequence[Clause]) -> bool:
    return bool(agreement(clauses)) and all(c.is_plain and not c.has_values for c in clauses)


def _about_a_paused_flow(said: Utterance, situation: Situation) -> list[Act]:
    """As in "back to my booking" and "forget the refund"."""
    for flow in reversed(list(situation.paused)):
        for clause in said.clauses:
            if not clause.is_plain or not _names(clause, flow, situation.flows[flow]):
                continue
            if clause.has("drop"):
                return [Drop(flow)]
            if clause.has("resume"):
                return [Start(flow)]
    return []


def _names(clause: Clause, flow: str, kind: Kind | None) -> bool:
    if flow in clause.flows or any(each.flow == flow for each in clause.triggers):
        return True
    if kind == "book" and clause.has("appointment"):
        return not clause.has("cancel", "reschedule", "move")
    return kind == flow and verbs.verb_of(clause) == kind


def _is_something_else(said: Utterance, situation: Situation) -> bool:
    """Only a message made wholly of known words is a command or a correction, and no answer."""
    clauses = said.clauses
    if not all(clause.is_plain for clause in clauses):
        return False
    is_yes_or_no = agreement(clauses) or said.refuses or said.has("enough", "done")
    if said.is_only(*_SMALL_TALK) and not is_yes_or_no:
        return True
    if said.is_only("give_up", "stop", "cancel", "trigger") or hand_off(said, situation):
        return not any(each.flow == situation.flow for c in clauses for each in c.triggers)
    if any(verbs.verb_of(c) and c.has("appointment", "list", "mine") for c in clauses):
        return True
    is_named = any(c.slots or c.has("date", "time", "name") for c in clauses)
    if is_named and said.has("move", "amend"):
        return True
    is_corrected = said.has("change", "move", "no", "negation", "contrast", "name_intro")
    return is_corrected and any(c.when.days or c.when.times or c.name for c in clauses)


def _asks_for_a_person(clause: Clause) -> bool:
    if clause.has("call_me"):
        return not clause.has("supposing") and not clause.faq
    is_somebody = clause.has("person", "someone", "staff") or clause.staff.wanted
    if clause.has("talk"):
        return bool(is_somebody)
    if not clause.has("person") or clause.has_values or clause.has("verify", "price", "book"):
        return False
    if clause.has("with") and clause.has("rather", "want") and not clause.has("appointment"):
        return True
    is_wanted = clause.asks or clause.has("want", "available", "propose")
    return "person" in clause.only or (is_wanted and not clause.unknown)
