"""Messages that mean one thing as a whole: options, commands, remarks, and answers in free text."""

from booking.appointments.actions import Ask, Introduce, OfferPerson
from booking.appointments.rules import asides, replies, requests, values
from booking.appointments.rules.table import Rule, Scene, Table, fits
from booking.engine import taps
from booking.engine.acts import Act, Courtesy, Give, HandOff, Say
from booking.engine.flow import CONFIRM
from booking.engine.rules import commands, described
from booking.reading.answers import agreement

# "Call me when it's ready" and, in a draft, "call me on 07700 900123" ask for nobody now.
_FOR_A_PERSON = (
    "call_me -supposing|faq|once|code / call_me code IDLE !verb|has_values|once|supposing"
    " / talk person|someone|staff|has_staff|trade|anyone / talk +person"
    " / talk propose -relative|mine|beforehand|wait|back_to_bot|someday"
    " / person with rather|want -appointment|has_values|verify|price|book"
    " / person asks|want|available|propose -unknown1|has_values|verify|price|book"
    " unless has_name / bot -propose|want / recalled -want|propose"
)
_BESIDES_A_YES = (
    "SUMMARY and / SUMMARY call_me -person|complaint"
    " unless contrast|beforehand|instead|rather|negation|change|verb|check|says_doubt|has_when"
)
_NO_ANSWER = (
    "erase / verb appointment|list|mine / a_slot|date|time|name +move|amend"
    " / has_day|has_time|has_name +change|move|no|negation|contrast|name_intro"
    " / HAS_DAY loose_hour rather"
)
_NO_OUTRIGHT_REQUEST = (
    "!to_book|to_cancel|to_move|to_list|own_left|faq|trigger|seeks_a_time unless BOOKED +to_miss"
)
_NO_REQUEST = (
    f"!orders|a_topic {_NO_OUTRIGHT_REQUEST} / +appointment +want|propose|asks|has_time|BOOKED"
    " / +propose|attend|therefore|want +has_when|asks -emergency / +propose +has_when"
)


def acts_for(scene: Scene) -> list[Act]:
    """What the message means by itself, whatever was said unprompted."""
    if acts := WHOLE.first(scene):
        return list(acts)
    answers, scene = asides.answered(scene)
    acts = requests.acts_for(scene)
    return [*answers, *acts, *asides.the_rest(scene, acts)]


def _option(scene: Scene) -> list[Act]:
    """One that is typed by its label, or described: "the second one"."""
    situation = scene.situation
    offers = [each for each in situation.options if each.slot in situation.order]
    if situation.was_summary:  # only a plain yes or its own button may confirm
        offers = [each for each in offers if each.slot != CONFIRM]
    # "The second one" counts within one list: the question's own, or else a refusal's.
    own = [each for each in offers if each.slot == situation.asked]
    offers = own if len(own) > 1 or own == offers else offers[len(own) :]
    if not situation.asked or not offers:
        return []
    is_proposal = own and not offers[1:] and situation.asked not in (CONFIRM, *situation.free_text)
    is_taken = is_proposal and agreement(scene.clauses) and not scene.where("has_values / -plain")
    if (index := 0 if is_taken else described(scene.said, [o.label for o in offers])) is None:
        return []
    return [*asides.questions(scene), taps.chosen(offers[index], situation.changeable)]


def _free_text(scene: Scene) -> list[Act]:
    """The message is the answer or something else, never both: "AB 12 MAR" is no date."""
    said, situation, asked = scene.said, scene.situation, scene.situation.asked
    slot, value = said.restated or (None, None)
    if slot and slot in situation.free_text and slot in (asked, *situation.changeable):
        return [Give(slot, value)]
    is_taken = asked in situation.free_text and said.text.strip()
    if not asked or not is_taken or _is_something_else(scene):
        return []
    warning = [OfferPerson("EMERGENCY", False)] if scene.where("emergency remark -says_no") else []
    # "The screen is cracked. Can you fix it?" answers before it asks.
    asking, first = scene.where("asks"), scene.clauses[0]
    if asking and (first.asks or not (first.stance or len(first.text.split()) > 2)):
        return []
    answers = [act for act in asides.questions(scene.of(asking)) if act not in warning]
    stated = " ".join(each.text for each in said.clauses if not each.asks)
    return [*warning, *answers, Give(asked, stated if answers else said.text.strip())]


def _is_something_else(scene: Scene) -> bool:
    """Only a message made wholly of known words is a command or a correction, and no answer."""
    said = scene.said
    if scene.where("-plain"):
        return False
    is_yes_or_no = agreement(said.clauses) or said.refuses or said.has("enough", "done")
    if said.is_only("greeting", "thanks", "goodbye", "wait") and not is_yes_or_no:
        return True
    if said.is_only("give_up", "stop", "cancel", "trigger") or scene.where(_FOR_A_PERSON):
        return not any(t.flow == scene.situation.flow for c in said.clauses for t in c.triggers)
    return bool(scene.where(_NO_ANSWER))


def _to_a_person(scene: Scene) -> list[Act]:
    """The yes of "yes, and can someone ring me?" stands. That of "yes, but ring me" does not."""
    rest = [each for each in scene.clauses if each is not scene.clause]
    yes = replies.yes_to_summary(scene.of(rest)) if fits(scene.clause, _BESIDES_A_YES) else None
    if yes and (yes.is_firm or scene.clause.has("and")):
        return [*values.acts_for(rest, scene.situation), yes, HandOff()]
    return [*(Introduce(c.name) for c in scene.clauses if c.name), HandOff()]


WHOLE = Table(
    an_option_described=Rule(
        "OPTIONS !unknown2 unless ASKED_TIME has_day", _option, ["time: the second"]
    ),
    a_reaction_to_a_message=Rule("reaction", [Courtesy("noted")], ["summary: Liked “Tuesday”"]),
    a_paused_flow=Rule(
        "PAUSED plain drop|resume", requests.paused_flow, ["paused: forget the booking"]
    ),
    a_command=Rule(
        "start_over|back|repeat|help|person !trigger", lambda s: commands(s.said), ["time: go back"]
    ),
    free_text=Rule("FREE_TEXT", _free_text, ["plate: AB 12 MAR"]),
    erase_my_data=Rule(
        "erase -supposing|recalled|faq|appointment !trigger",
        [HandOff("erase")],
        ["booked: delete all the data you hold on me", "es booked: borren mis datos"],
    ),
    back_to_the_bot=Rule("back_to_bot !verb|has_values", [Ask("help")], ["idle: bot please"]),
    a_person_now=Rule(
        _FOR_A_PERSON, _to_a_person, ["time: can I talk to someone", "es idle: que me llamen"]
    ),
    an_emergency=Rule(
        f"emergency remark {_NO_REQUEST} / BOOKED +late",
        [OfferPerson("EMERGENCY")],
        ["idle: my scalp is burning since Saturday", "es idle: no deja de sangrar la endodoncia"],
    ),
    a_complaint=Rule(
        f"complaint remark !says_yes {_NO_OUTRIGHT_REQUEST} / +late !bygone",
        [OfferPerson("COMPLAINT")],
        ["idle: the highlights you did on Friday are patchy", "es idle: pésima limpieza"],
    ),
    praise=Rule(
        f"praise remark IDLE !asks|another|usual {_NO_REQUEST}",
        [Say("PRAISED")],
        ["idle: best cut I've had, thank Tom for me", "es idle: la limpieza quedó perfecta"],
    ),
)
