"""The tags that rules look for, besides the lexicon's: a clause's values, its verb, and more.

Those in capitals are about the situation. `not_book` is a denied "book", and `only_thanks` is a
clause with nothing but thanks.
"""

from msgspec.structs import replace

from booking.appointments.rules.appointments import at
from booking.appointments.rules.situation import Situation
from booking.appointments.rules.table import Rule, Scene, Table, defining
from booking.reading.result import Clause, Utterance, When

DEFINED = {
    "acting": "book|cancel|reschedule|move|available",
    "proposing": "acting|propose|attend|want|instead|rather|absent|appointment",
    "suggests": "asks|propose|instead|rather|available|want",
    "remark": "praise|complaint|emergency -supposing|faq|trigger",
    "seeks_a_time": "available -remark / available asks / has_day has_time plain -bygone|remark",
    "orders": "want has_service|has_need|trade -remark",
    # "Is spin still 9 quid?", "is the massage a full hour?"
    "cost": "money has_service -proposing|has_when"
    " / price question topic plain|has_service -payment|describe|duration|notice|lasting|supposing",
    "hours": "IDLE only_time / which_days until -has_time",
    "duration": "lasting asks has_service -proposing|has_when|hours|cost|which_days",
    "a_topic": "hours|which_services|which_staff|offer|bot|duration|price|cost|describe|notice"
    " unless emergency / offer has_service has_when",
    # "Is there a fee to cancel?", "how long does it take to book?"
    "enquiry": "notice / payment -book|cancel|reschedule|has_when / price|duration asks"
    " / price|duration -want|book|deadline",
    # "And yoga?", after a price
    "follow_up": "AFTER_FACT has_service|has_need|other_one and|asks|what_about -wants_when"
    " / AFTER_HOURS|AFTER_PLACES has_day and|what_about -has_time|has_window"
    " unless want|book|go_ahead|ok|yes|attend|available|as_well|instead|a_topic|places_left",
    "counts_places": "places_left IN_CLASS -want|book|duration",
    "timetable": "timetabled asks which_days -book|want|has_day / lesson asks -has_service"
    "|has_time|mine|having|a_topic|places_left|faq|unknown2"
    " unless proposing -available|appointment",
    "on_topic": "faq|follow_up|timetable / a_topic -which_staff|deadline"
    " / a_topic asks deadline / which_staff -has_when / counts_places verify"
    " / counts_places -available",
    # A question sets nothing, unless it proposes. Nor does "that's all for today".
    "sets_values": "on_topic plain -asks|want|a_topic|follow_up|places_left"
    " / on_topic acting -enquiry|counts_places|timetable / -on_topic|question / proposing -on_topic"
    " / hours attend -asks / ASKED_TIME has_time -on_topic / ASKED_DATE has_day -on_topic"
    " / has_wish -on_topic / plain -on_topic|verify / -on_topic|unknown2|topic|verify"
    " unless supposing|recalled|late|not_move|not_reschedule / payment enquiry"
    " / hours which_days -book|want|propose|attend / get_back asks"
    " / ASKED_CONFIRM asks has_staff -plain|proposing|has_when|with|yes|ok"
    " / enough|get_back -book|propose|instead|rather|drop / remark -suggests|book|has_need",
    # "I have a class at 2": its day or time is not the one that is wanted.
    "reason": "because / having others|any_service|lesson|staff / having -plain"
    " unless time_off|acting|propose|want|rather|appointment|deadline",
    "stands_for_one": "trade -staff / any_service|has_when",
    # "The booking", and also "my haircut" or "my 4pm"
    "an_appointment": "appointment|stand_in / mine stands_for_one",
    # "My appointment", "I have a cut on Friday", "confirm the booking"
    "their_own": "appointment mine|having|check / stand_in -appointment"
    " / having plain any_service|trade -available / mine stands_for_one plain"
    " / mine stands_for_one verify -unknown1 unless usual|payment / has_count -appointment",
    # A day, a time or a person that none of their appointments has
    "other_time": "other_days|others|rules_out_staff|other_staff / has_day|has_time -own_time"
    " / has_day or propose / wants_when -own_time|rules_out_day|absent|not_attend"
    " / wants_when until -rules_out_day unless -sets_values / reason"
    " / IN_CANCEL someday -has_day|has_time|has_period"
    " / has_period -plain|suggests|has_day|has_time|verb",
    "strange": "unknown1 -greeting",
    "hesitates": "says_doubt -enough|goodbye",
    "bare_denial": "negation denial plain -reminders|verb|has_values|want|not_want|opt_in|check",
    "at_a_booking": "an_appointment|has_values / -unknown2",  # as far as a verb's object shows
}
_with_definitions = defining(DEFINED)

# What a clause asks for by its own words. "to_miss" may prove a cancellation, a move, or a limit.
VERBS = Table(
    only_supposed=Rule("recalled|supposing|enquiry", "", ["booked: I was going to cancel"]),
    reschedule=Rule("reschedule", "to_move", ["booked: can I reschedule"]),
    cancel=Rule(
        "cancel at_a_booking / cancel -verify", "to_cancel", ["es booked: quiero cancelar"]
    ),
    delete_it=Rule("drop an_appointment -book", "to_cancel", ["booked: delete my booking"]),
    change_it=Rule(
        "move an_appointment|plain / move has_values -unknown2 / move propose -unknown1"
        " unless book",
        "to_move",
        ["booked: I need to change my appointment"],
    ),
    cannot_come=Rule("absent / not_attend -asks", "to_miss", ["booked: I won't make it"]),
    no_longer_wanted=Rule(
        "not_want|not_book anymore|stop -enough / not_want an_appointment -rules_out_time|enough"
        " / IDLE not_want own_service -has_when / IDLE not_want own_time"
        " unless not_cancel|not_move|not_reschedule|not_attend|not_keep|not_drop|not_another",
        "to_cancel",
        ["booked: I don't want to any more", "es booked: ya no la necesito"],
    ),
    list=Rule(
        "list appointment|having / list -unknown1|cost"
        " / list BOOKED asks|particulars|bygone -unknown2|topic",
        "to_list",
        ["booked: am I still in?"],
    ),
    book=Rule(
        "book at_a_booking / book want|propose|trade -verify", "to_book", ["idle: fit me in"]
    ),
)


def scene_of(said: Utterance, situation: Situation, fired: list[str] | None = None) -> Scene:
    clauses: list[Clause] = []
    scene = Scene(said, situation, (), [] if fired is None else fired)
    state = _state(situation) | {"WORDY": sum(len(each.left) for each in said.clauses) > 2}
    for clause in said.clauses or [Clause("")]:
        facts = state | _of_its_words(clause) | _of_its_values(clause, situation)
        facts |= _of_its_time(clause.when, situation) if clause.when else {}
        tags = clause.tags.union(name for name, holds in facts.items() if holds)
        clause = replace(clause, tags=_with_definitions(tags))
        if verb := VERBS.first(replace(scene, clauses=[clause])):
            clause = replace(clause, tags=clause.tags | {verb, "verb"})
        clauses.append(clause)
    return replace(scene, clauses=clauses)


def _state(situation: Situation) -> dict[str, object]:
    kind, prompt, missed = situation.kind, situation.prompt, situation.missed
    return {
        f"IN_{kind or 'other'}".upper() if situation.flow else "IDLE": True,
        f"ASKED_{situation.asked}".upper(): situation.asked,
        "DUE_TODAY": any(each.start.date() == situation.today for each in situation.booked),
        "HOSTED": situation.is_only_flow,
        "BOOKED": situation.booked,
        "SEVERAL": situation.booked[1:],
        "SUMMARY": situation.was_summary,
        "OPTIONS": situation.options,
        "FREE_TEXT": situation.free_text,
        "PAUSED": situation.paused,
        "HAS_DAY": "date" in situation.slots,
        "HAS_SERVICE": situation.slots.get("service"),
        "AFTER_FACT": situation.discussed,
        f"AFTER_{situation.discussed and situation.discussed.topic}".upper(): situation.discussed,
        "HAS_SERVICES": situation.services,
        "HAS_STAFF": situation.has_staff,
        "HAS_LIST": "waiting_list" in situation.flows,
        "COULD_WAIT": missed and situation.slots.get("date") in (None, missed.get("date")),
        "NO_REMINDERS": situation.has_no_reminders,
        "PROMPTED": prompt,
        "JUST_PROMPTED": prompt and prompt.is_last,
    }


def _of_its_words(clause: Clause) -> dict[str, object]:
    size = len(clause.text.split())
    return {
        "plain": not clause.left,
        "vague": len(clause.left) > 2,
        "asks": clause.asks,
        "denies": clause.denied,
        f"says_{clause.stance}": clause.stance,
        "one_word": size == 1,
        "short": size < 4,
        "faq": clause.faq,
        "trigger": clause.triggers,
        "a_slot": clause.slots,
        **{f"unknown{n}": len(clause.unknown) >= n for n in (1, 2, 3)},
        **{f"not_{role}": True for role in clause.denied},
        **{f"only_{role}": True for role in clause.only},
    }


def _of_its_values(clause: Clause, situation: Situation) -> dict[str, object]:
    services, staff, booked = clause.services, clause.staff, situation.booked
    own = {each.service for each in booked}
    meant = services.wanted or clause.needs or situation.in_view
    return {
        "has_values": clause.has_values,
        "has_name": clause.name,
        "other_name": clause.name and all(clause.name != each.name for each in booked),
        "denies_name": clause.not_name,
        "has_count": clause.count,
        "has_list": clause.listed,
        "has_zone": clause.zone,
        "has_need": clause.needs,
        "has_rivals": services.wanted[1:] or staff.wanted[1:],
        "has_service": services.wanted,
        "any_service": services,
        "stranger": services.stranger,
        "own_service": own.intersection(services.wanted + services.ruled_out),
        "other_service": booked and set(services.wanted) - own,
        "timetabled": meant and situation.having("timetable", "classes", among=meant),
        "IN_CLASS": clause.has("places_left") and situation.having("classes", among=meant),
        "has_staff": staff.wanted,
        "rules_out_staff": staff.ruled_out,
        "other_staff": set(staff.wanted) - {each.staff for each in booked},
    }


def _of_its_time(when: When, situation: Situation) -> dict[str, object]:
    is_nudged = when.shift or when.minute or when.wish in ("earlier", "later")
    return {
        "has_when": True,
        "wants_when": when.is_wanted,
        "has_day": when.days,
        "has_time": when.times,
        "has_period": when.period,
        "has_window": when.window,
        "has_wish": when.wish,
        "recalled": when.period and when.period[1] < situation.today,  # "last week"
        "has_past": any(day.on < situation.today for day in when.days),
        "loose_hour": when.loose_hours,
        "nudged": is_nudged,
        "rules_out_day": when.not_days,
        "rules_out_time": when.not_times,
        # Its day and time only say which appointment is meant; or it rules out that very time.
        "own_time": at(when, situation.booked) and not is_nudged,
        "own_left": at(When(when.not_days, when.not_times), situation.booked),
    }
