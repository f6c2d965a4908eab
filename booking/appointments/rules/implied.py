"""A message with no verb and no flow open. The bot is there to book, unless the message points at
an appointment that the customer has."""

from typing import Any

from msgspec.structs import replace

from booking.appointments.actions import Attend, RunningLate, SeeYou
from booking.appointments.rules import values
from booking.appointments.rules.table import Rule, Scene, Table, defining
from booking.engine.acts import Courtesy, Unread

# "Work has put me on Wednesday, could you do Saturday at the same time?"
EXCUSED = "own_time -plain +same +other_time !relative"
DEFINED = {
    "offers_time": "other_time suggests",
    "other_when": "has_when sets_values -own_time",
    "seeks": "available / want -check",
    "dated": "has_day|has_time|has_period|has_window|has_wish",
    "may_wish": "sets_values unless goodbye -has_time|propose / goodbye attend|until / denies"
    " / topic asks -has_values|appointment / bygone -want|propose|available|therefore|you",
    "ailing": "symptom|has_need -faq|verify|recalled|supposing|praise|a_topic|follow_up",
    "for_a_service": "has_service -question / has_service proposing|has_when|has_staff"
    " / usual -unknown2 / has_count|has_list want|trade|attend"
    " / another want plain / lesson want|propose unless -may_wish",
    "for_a_visit": "appointment want|propose / appointment has_values -unknown3"
    " / appointment -unknown3|thanks / trade want / trade propose -unknown3"
    " / trade -unknown2|verify|thanks / available -unknown1 / available has_values -unknown2"
    " / attend want / attend plain propose|asks|wants_when / has_staff plain -greeting|thanks"
    " / attend has_day -unknown3|vague unless -may_wish",
    "for_a_time": "has_day has_time -unknown2|topic / dated plain"
    " / dated want|propose -unknown1|topic / has_wish asks -unknown1|topic|nudged"
    " / has_day|has_period you|therefore|want -unknown2|topic|verify|thanks|greeting|bygone"
    " / has_day|has_period asks -unknown1|topic|verify|thanks|greeting|bygone unless -may_wish",
    "comes": "ailing|for_a_service|for_a_visit|for_a_time",
    "requested": "comes suggests|attend|therefore -thanks / comes plain has_day -bygone",
    # Someone with an appointment is likelier to be talking of it: "can I eat before the cut?"
    "anew": "-BOOKED / available|another|usual|relative|ailing / wants_when -own_time"
    " / want -mine|beforehand|has_when / plain propose -mine|beforehand|has_when"
    " / plain -asks|mine|beforehand|has_when",
}
_with_definitions = defining(DEFINED)


def meaning(scene: Scene) -> Any:
    """The flow to start, or what else the message comes to."""
    live = [replace(c, tags=_with_definitions(c.tags)) for c in scene.where("-supposing|recalled")]
    scene = replace(scene, clauses=live)
    is_a_second = scene.where("another|as_well / other_name +has_time !check")
    return (not is_a_second and THEIR_OWN.first(scene)) or NEW.first(scene)


THEIR_OWN = Table(
    running_late=Rule(
        "late BOOKED !offers_time / late !comes / late !has_day|BOOKED"
        " / DUE_TODAY attend has_time -has_day|own_time !suggests|to_miss",
        RunningLate(),
        ["booked: running late for my cut", "es booked: voy a llegar 10 minutos tarde"],
    ),
    who_it_is_with=Rule(
        "BOOKED who_with !available / asks has_staff own_time -proposing",
        "list",
        ["booked: is Tuesday with Jess or Tom?", "es booked: ¿quién me va a atender?"],
    ),
    whether_to_come=Rule(
        "asks attend check +ailing|remark|regret|vague -other_time",
        Unread("question"),
        ["booked: my tooth hurts, can I still come?", "idle: knee's swollen, should I still come"],
    ),
    another_time_in_its_place=Rule(
        f"BOOKED other_time +instead|own_left / {EXCUSED} / offers_time +own_time"
        " / own_service towards other_time / other_time has_time +own_time !relative|keep"
        " unless +enough !offers_time",
        "reschedule",
        ["booked: Thursday instead", "booked: Tuesday has gone wrong, is Saturday free?"],
    ),
    a_nudge=Rule(
        "BOOKED sets_values rather|other_days|others|nudged +other_time -unknown2|check"
        " unless +enough -suggests / relative -nudged",
        "reschedule",
        ["booked: an hour later"],
    ),
    their_own_at_another_time=Rule(
        "+their_own other_time propose|want|available / +their_own other_time towards -appointment"
        " / offers_time has_time|loose_hour plain !has_day|has_period|any_service"
        " unless -BOOKED / having|verify|unknown2|check|relative",
        "reschedule",
        ["booked: I'd like my cut on Thursday", "booked: can I come at 5?"],
    ),
    the_name_put_right=Rule(
        "BOOKED change|amend|name|surname|name_intro|denial !has_when|has_service|relative",
        lambda scene: values.renamed(scene.clauses, scene.situation),
        ["booked: actually it's Robyn"],
    ),
    confirms_it=Rule(
        "own_time +check +attend -SEVERAL !asks|negation|other_time",
        lambda scene: Attend(scene.situation.booked[0].id),
        ["booked: just to confirm I will be there tomorrow"],
    ),
    see_you_then=Rule("goodbye attend has_when !suggests", SeeYou(), ["idle: see you tomorrow"]),
    its_day_is_ruled_out=Rule(
        "own_left -has_day|has_time / BOOKED drop own_service|all_of_them"
        " / drop own_time -time_off / drop plain +own_service",
        "cancel",
        ["booked: Tuesday doesn't work"],
    ),
    spoken_of_with_regret=Rule(  # the summary asks before it acts
        "BOOKED denial|negation|regret|denies +their_own|own_time !keep|check|wait|attend|says_yes"
        "|says_ok|asks|faq|topic|a_topic|not_cancel|not_move|not_reschedule|not_late",
        "cancel",
        ["booked: so sorry about my appointment, I have the flu"],
    ),
    keep_it=Rule(
        "keep|not_cancel|not_move unless -BOOKED +comes", SeeYou(), ["booked: please don't cancel"]
    ),
    asking_about_their_own=Rule(
        "BOOKED their_own +seeks !has_when / BOOKED their_own !seeks|faq|a_topic / their_own"
        " +mine|having|asks +appointment|check|having|verify|particulars !seeks|faq|a_topic"
        " / own_service +own_time +verify !seeks|faq|a_topic",
        "list",
        ["idle: when is my appointment?"],
    ),
    will_be_there=Rule(
        "own_time sets_values -denial !other_when / BOOKED attend -has_when"
        " unless asks / -plain / +seeks|their_own",
        SeeYou(),
        ["booked: Tuesday at 4 then", "booked: I can come"],
    ),
    its_own_time_asked=Rule(
        "own_time sets_values !other_when|seeks|their_own", "list", ["booked: can we do 4 instead?"]
    ),
)

NEW = Table(
    leaving=Rule(
        "goodbye|enough +comes !suggests|has_day|any_service",
        Courtesy("goodbye"),
        ["idle: bye, later"],
    ),
    when_was_it=Rule(
        "BOOKED particulars !comes unless faq|available|a_topic|has_staff|any_service|has_day"
        "|lesson / unknown1 -propose / propose|book|attend -request|bygone",
        "list",
        ["booked: what time did we say?"],
    ),
    what_was_just_discussed=Rule(
        "AFTER_FACT go_ahead !no|contrast", "book", ["priced: go on then"]
    ),
    thanks_for_a_visit=Rule(
        "comes +thanks|praise +WORDY|unknown2|has_past !asks|has_time|attend|has_name|requested",
        Courtesy("thanks"),
        ["es idle: gracias, la consulta del sábado me alivió bastante rapidísimo"],
    ),
    a_stray_word=Rule(
        "comes vague !suggests|ailing|attend|therefore|has_when|has_name|appointment|mine"
        " / comes has_past -plain !suggests|ailing"
        " / comes WORDY !asks|ailing|has_time|has_name|has_wish|appointment|requested"
        " !has_service / has_service WORDY reason !asks|ailing|has_time|requested",
        Unread("noise"),
        ["idle: highlights of the cricket aired overnight"],
    ),
    only_asking=Rule(  # the rest says why they ask
        "answered -comes +comes !orders|ailing|has_time|seeks_a_time|has_name|appointment|has_count"
        " unless +has_day +suggests -hours / +has_day +has_service",
        Courtesy("noted"),
        ["idle: How late are you open? We both work until 6"],
    ),
    a_service=Rule("for_a_service anew", "book", ["es idle: una limpieza por favor"]),
    a_need=Rule("ailing", "book", ["garage: there's a warning light on"]),
    a_visit=Rule("for_a_visit anew", "book", ["idle: I need to see a hairdresser"]),
    a_day_or_a_time=Rule("for_a_time anew", "book", ["idle: Tuesday 4pm"]),
    about_the_one_that_they_have=Rule(
        "BOOKED comes has_staff|has_when|appointment",
        "list",
        ["booked: is the appointment with Jess?"],
    ),
    a_flows_hint=Rule(
        "trigger", lambda s: max(s.clause.triggers, key=lambda t: t.size).flow, ["idle: faulty"]
    ),
)
