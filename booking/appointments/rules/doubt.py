"""Whether a reading has accounted for every word that could matter."""

from collections.abc import Sequence

from booking.appointments.rules.table import Scene
from booking.engine.acts import Act, Clarify, Give, HandOff, Mention, Say, Unread

# Every word of these has a part to play, but the rules often get their sense wrong.
_INTRICATE = (
    "recalled|supposing|figure|remark|deadline|denies|has_count|beside"
    " / because|bygone|someday has_values"
    " / contrast|or|occupied has_when / says_doubt ASKED_CONFIRM -only_wait / wait +has_values|verb"
    " / wants_when +rules_out_day|rules_out_time !to_move / nudged has_day|has_time"
    " / has_when -sets_values|on_topic|late / says_no +wants_when -one_word"
    " / has_service -on_topic +on_topic / available verify -has_values / instead has_window"
    " / therefore -has_time +has_time"
    " / asks -on_topic|verb|has_when|their_own|proposing / asks has_service -on_topic|verb|has_when"
    # It pulls two ways,
    " / verb +keep / to_cancel +to_move|to_book|other_time / says_no +yes|as_is"
    # or it leaves unsaid what it is for.
    " / ASKED_CONFIRM thanks !says_yes|says_ok|says_no|has_values / has_name ASKED_SERVICE"
    " / IDLE trade !verb|want|propose|has_values|on_topic"
    " / IDLE BOOKED has_values|appointment|attend !verb|on_topic|goodbye|late|PROMPTED"
)
_COMPLETE = [HandOff()], [Say("PRAISED")]
# These need no more said, so the rest of the message is a reason, unless it has a point of its own.
_OUTRIGHT = (
    "to_cancel -SEVERAL|IN_BOOK !keep|give_up|denies|no|wait"
    " / IN_CANCEL keep|give_up|not_cancel !verb"
    " unless -plain / +asks|other_time|supposing|recalled|contrast|to_move|to_book|emergency"
)
# Everyday words that are left over could still turn a request, but seldom an outright one.
_LEFT_OVER = "unknown1 / vague !to_cancel|to_miss|late / IDLE -plain !verb|on_topic|late"


def verdict(scene: Scene, acts: Sequence[Act]) -> tuple[bool, list[str]]:
    """Whether the reading is sure, and the words that played no part in it."""
    is_unread = not {Unread, Clarify}.isdisjoint(map(type, acts))
    is_guess = is_unread or any(rule.is_guess for rule in scene.fired)
    if _is_taken_whole(scene, acts):
        return not is_guess, []
    name = next((act.found.get("name") for act in acts if isinstance(act, Mention)), None)
    left = [word for clause in scene.clauses for word in clause.left if word not in str(name or "")]
    if is_guess or scene.where(_INTRICATE) or (left and scene.where(_LEFT_OVER)):
        return False, left
    are_rivals = scene.clauses[1:] and (scene.where("has_day")[1:] or scene.where("has_time")[1:])
    # There is no dictionary of names, and "oh crumbs" reads just as "oh ann" does.
    is_picked_out = any(c.name and c.name.islower() and c.name != c.text for c in scene.clauses)
    return not (are_rivals or is_picked_out), left


def _is_taken_whole(scene: Scene, acts: Sequence[Act]) -> bool:
    """A tap, an answer that is stored as typed, or what no further word could change."""
    is_typed = scene.said.text.strip() in (act.value for act in acts if isinstance(act, Give))
    is_complete = acts in _COMPLETE and not scene.where("has_time / asks -plain -talk|call_me")
    is_a_tap = any(rule.name == "a_tap" for rule in scene.fired)
    return is_typed or is_a_tap or is_complete or bool(scene.where(_OUTRIGHT))
