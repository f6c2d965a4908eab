"""Why a reading may be wrong. One with no such reason has accounted for every word that matters.

These patterns also see what came of the message: its acts (`Drop`), the rules that gave them
(`by_a_need`), the flow that it starts (`starts_book`) and the slots that it gives (`gives_date`).
"""

from collections.abc import Sequence

from booking.appointments.rules.table import Scene
from booking.engine.acts import Act, Give, Mention, Start

# What came of it is seldom what such a message is for.
UNLIKELY = {
    "left_unanswered": "Unread|Clarify / Courtesy plain_yes|denies / Narrow -gives_date",
    "a_guess": "by_a_need|by_nothing_new|by_spoken_of_with_regret|by_their_own_at_another_time"
    "|by_about_the_one_that_they_have|Visit / StopWaiting +to_cancel",
    "may_only_ask_or_thank": "starts_book +which_days|particulars|on_topic"
    " / starts_book +thanks !verb|suggests|has_time",
    "nothing_is_booked": "-BOOKED starts_cancel|starts_reschedule|starts_list",
    "a_time_went_unused": "has_time -gives_time|Start|RunningLate|Attend|SeeYou|IN_CANCEL",
    "whose_name": "gives_name +change|has_staff -IDLE / gives_name +relative|same",
}
# No further word could change these, so the rest is a reason, unless it has a point of its own.
_OUTRIGHT = (
    "to_cancel -SEVERAL|IN_BOOK !keep|give_up|denies|no|wait / to_miss own_left starts_cancel"
    " unless -plain / +asks|other_time|supposing|recalled|contrast|to_move|to_book|emergency",
    "AS_TYPED|by_a_tap / Drop !has_day|has_time|code / OfferPerson -Mention !topic|has_name|same"
    " / starts_list to_list|particulars !other_time|want|propose|drop|move|keep|denial"
    " / HandOff|by_praise !has_time|verb|vague / HandOff|by_praise !has_time|verb|asks"
    " / RunningLate BOOKED !asks",
)
# In any other message a word may be left over, or play a part that the rules often mistake.
UNCLEAR = {
    "words_left_over": "LEFT",
    "told_or_supposed": "recalled|supposing|remark|denies / because|bygone|someday has_values",
    "a_number_or_a_limit": "figure|deadline|has_count|beside",
    "counted_from_something": "nudged|has_wish|same|same_day",
    "rival_values": "RIVALS / has_rivals -on_topic / contrast|occupied has_when"
    " / wants_when +rules_out_day|rules_out_time !to_move / therefore -has_time +has_time"
    " / says_no +wants_when -one_word",
    "an_odd_question": "asks -on_topic|verb|has_when unless their_own|proposing -has_service",
    "pulls_two_ways": "verb +keep / to_cancel +to_move|to_book|other_time / says_no +yes|as_is"
    " / says_doubt ASKED_CONFIRM -only_wait",
    "its_purpose_unsaid": "ASKED_CONFIRM thanks !says_yes|says_ok|says_no|has_values"
    " / IDLE BOOKED has_values|appointment|attend !verb|on_topic|goodbye|late|PROMPTED"
    " / AFTER_FACT has_values short !on_topic|proposing|has_time / has_name ASKED_SERVICE",
    "a_name_in_lower_case": "PICKED_OUT",  # "oh crumbs" reads just as "oh ann" does
}


def verdict(scene: Scene, acts: Sequence[Act]) -> tuple[list[str], list[str]]:
    """The reasons to doubt the reading, and the words that played no part in it."""
    found = {slot: v for act in acts if isinstance(act, Mention) for slot, v in act.found.items()}
    clauses, name = scene.clauses, str(found.get("name", ""))
    left = [word for clause in clauses for word in clause.left if word not in name]
    facts = {
        "LEFT": left,
        "AS_TYPED": scene.said.text.strip() in (a.value for a in acts if isinstance(a, Give)),
        "RIVALS": any(scene.where(each)[1:] for each in ("has_day", "has_time", "has_service")),
        "PICKED_OUT": any(c.name and c.name.islower() and c.name != c.text for c in clauses),
    }
    tags = [type(act).__name__ for act in acts] + [f"by_{rule}" for rule in scene.fired]
    tags += [f"starts_{act.flow}" for act in acts if isinstance(act, Start)]
    scene = scene.of(clauses, *tags, *filter(facts.get, facts), *(f"gives_{s}" for s in found))
    is_outright = any(map(scene.where, _OUTRIGHT))
    reasons = UNLIKELY if is_outright else UNLIKELY | UNCLEAR
    return [each for each in reasons if scene.where(reasons[each])], [] if is_outright else left
