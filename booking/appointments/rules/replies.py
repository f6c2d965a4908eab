"""What a message says to the open flow: its values, a yes or a no to its summary, or giving up."""

from msgspec.structs import replace

from booking.appointments.rules import values, visits
from booking.appointments.rules.table import Rule, Scene, Table, fits
from booking.engine.acts import Act, Confirm, Drop
from booking.reading.answers import agreement, stands_against

_OWN_VERB = "IN_CANCEL to_cancel|to_miss / IN_RESCHEDULE to_move"
# Values that are wanted, as against those in "I'll call you tomorrow" or "too busy right now".
_WANTED = (
    "wants_when|has_service|has_staff|rules_out_staff|has_name"
    " unless someday -propose|rather|instead / give_up -propose|rather|instead|has_time"
    " / has_wish -plain"
    " / goodbye -propose|rather|instead|has_time|has_name"
    " / unknown1 -suggests|has_day|has_time|has_service|has_name / vague -suggests|has_when"
)
# A bare "cancel" or "cancel that" could mean "stop this", and "I can't come" is old news.
_INSISTING = (
    "plain unless one_word|to_miss|verify|date|time|name|other_days|others|other_one|negation"
    " / change -apology"
)
_NO_EXCUSE = (
    "says_yes|says_ok|says_no|asks|contrast|instead|rather|supposing|other_one|give_up"
    " / apology has_values"
)


def acts_for(scene: Scene, *, is_alone: bool) -> list[Act]:
    """`is_alone`: the message asks for no other flow."""
    verdict = REPLIES.first(scene.of(scene.clauses, "ALONE") if is_alone else scene)
    if isinstance(verdict, Drop):
        return [verdict]
    acts = values.acts_for(scene.clauses, scene.situation)
    return [*acts, verdict] if verdict else acts


def yes_to_summary(scene: Scene) -> Confirm | None:
    situation = scene.situation
    if situation.kind in ("cancel", "reschedule"):
        return _yes_to_a_change(scene)
    # In "10 is good", only the draft shows that the number is its own hour.
    praised = scene.where("loose_hour plain yes -asks|negation|says_no|says_doubt")
    own = [each for each in praised if situation.at in each.when.loose_hours]
    leaving_it = scene.where("as_is keep plain +says_yes")  # "yes, leave it as it is"
    clauses = [each for each in scene.clauses if each not in leaving_it or each.stance == "yes"]
    agreed = agreement([replace(c, stance="yes") if c in own else c for c in clauses])
    return Confirm(is_firm=agreed == "yes") if agreed else None


def _yes_to_a_change(scene: Scene) -> Confirm | None:
    """Here "yes, cancel it" is a yes, while "ok, keep it" and "yes, is there a fee?" are not."""
    if any(c.has("keep", "price") or c.denied - {"attend", "want", "talk"} for c in scene.clauses):
        return None
    again = scene.where(f"{_OWN_VERB} unless says_no|says_doubt")
    again += scene.where("IN_CANCEL only_all_of_them +plain_yes")
    is_clear = again or scene.where("plain_yes")
    # An apology may come with a yes, and so may the reason for cancelling: "yes, I'm not well".
    reasons = " / IN_CANCEL someday / IN_CANCEL -says_doubt|move|reschedule|wait|propose"
    excuses = scene.where(
        f"apology / IN_CANCEL someday verb{reasons if is_clear else ''} unless {_NO_EXCUSE}"
    )
    rest = [each for each in scene.clauses if each not in again and each not in excuses]
    if not is_clear and any(fits(each, "IN_CANCEL as_is|attend") for each in rest):
        return None  # "it's fine" and "see you" may mean that it is to stand
    if agreed := agreement(rest):
        return Confirm(is_firm=agreed == "yes" or bool(again))
    is_repeated = any(fits(each, _INSISTING) for each in again)
    return Confirm() if is_repeated and not any(stands_against(c, True) for c in rest) else None


def _given_up(scene: Scene) -> Drop | None:
    """Not if the message also says what it wants: "never mind, make it Friday"."""
    is_a_part = any(visits.is_about_a_part(each, scene.situation) for each in scene.clauses)
    return None if is_a_part or scene.where(_WANTED) else Drop()


def _no(scene: Scene) -> Act | None:
    if not scene.said.refuses:
        return None
    if scene.where("says_no"):
        is_final = not scene.situation.was_summary and scene.said.is_only("done", "skip")
        return Drop() if is_final else Confirm(is_yes=False)  # there is nothing to change
    # "Sorry", or "I'm not well", is no reason to keep an appointment.
    is_more = scene.where("has_values|asks|want / IN_CANCEL -plain / IN_CANCEL -negation|enough")
    return None if is_more else Confirm(is_yes=False)


REPLIES = Table(
    yes=Rule("ASKED_CONFIRM", yes_to_summary, ["summary: that suits me", "es cancelling: sí"]),
    leave_it_as_it_is=Rule(  # "keep the time" may be half of a move
        "IN_CANCEL|IN_RESCHEDULE keep -same|same_day|date|time !verb"
        " unless IN_RESCHEDULE +contrast",
        Drop(),
        ["moving: keep it on Tuesday"],
    ),
    it_is_fine_as_it_is=Rule(
        "keep ASKED_CONFIRM -same|same_day !propose|other_days|others / as_is +says_no"
        " unless -IN_CANCEL|IN_RESCHEDULE / +verb / IN_RESCHEDULE +contrast",
        _given_up,
        ["cancelling: no, it's fine"],
    ),
    never_mind=Rule(
        "give_up|only_stop !code unless IN_CANCEL +to_cancel|to_miss / IN_RESCHEDULE +to_move",
        _given_up,
        ["time: never mind", "es time: olvídalo"],
    ),
    do_not_do_it=Rule(
        "IN_CANCEL not_cancel / IN_CANCEL|IN_RESCHEDULE not_move|not_reschedule|not_cancel -wait"
        " / not_book -IN_CANCEL|IN_RESCHEDULE !wait / IN_BOOK not_book +no|goodbye"
        " / IN_OTHER only_cancel !wait / IN_CANCEL|IN_RESCHEDULE only_denial negation !verb"
        " / IN_BOOK drop plain another|this_one -a_slot|date|time|name|service|staff !wait"
        " / IN_CANCEL attend +change|anymore|no -asks|denies|negation !verb|plain_yes|other_time",
        _given_up,
        ["summary: don't book it", "cancelling: no wait don't", "cancelling: actually I'll come"],
    ),
    walking_away=Rule(
        "goodbye|enough +says_no / goodbye|enough !plain_yes|hesitates unless +asks|verb|wait",
        _given_up,
        ["time: that's all, bye"],
    ),
    no=Rule("ASKED_CONFIRM ALONE", _no, ["summary: no"]),
)
