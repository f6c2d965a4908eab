"""Whether a reading has accounted for every word that could matter."""

from collections.abc import Sequence

from booking.appointments.rules.table import Scene
from booking.engine.acts import Act, Clarify, Give, Mention, Unread

# Every word of these has a part to play, but the rules often get their sense wrong.
_INTRICATE = (
    "contrast|because|bygone|recalled|supposing|figure|remark|occupied|deadline|or|has_need"
    " / someday|says_doubt -only_wait / wants_when +rules_out_day|rules_out_time"
    " / nudged has_day|has_time / asks -on_topic|verb|has_when|their_own|proposing"
    " / asks has_service|has_staff -on_topic|verb|has_when"
)


def left(scene: Scene, acts: Sequence[Act]) -> list[str]:
    """The words that played no part. An option, or an answer that is stored as typed, has none."""
    if _is_taken_whole(scene, acts):
        return []
    name = next((act.found.get("name") for act in acts if isinstance(act, Mention)), None)
    return [word for clause in scene.clauses for word in clause.left if word not in str(name or "")]


def is_sure(scene: Scene, acts: Sequence[Act]) -> bool:
    if any(rule.is_guess for rule in scene.fired) or any(isinstance(a, Unread) for a in acts):
        return False
    if _is_taken_whole(scene, acts):
        return True
    return not (left(scene, acts) or scene.where(_INTRICATE) or scene.where("has_when")[1:])


def _is_taken_whole(scene: Scene, acts: Sequence[Act]) -> bool:
    is_typed = scene.said.text.strip() in (act.value for act in acts if isinstance(act, Give))
    return is_typed or Clarify in map(type, acts) or any(r.name == "a tap" for r in scene.fired)
