"""Whether a reading has accounted for every word that could matter."""

from collections.abc import Sequence

from booking.appointments.rules.table import Scene
from booking.engine.acts import Act, Clarify, Give, Mention, Unread


def left(scene: Scene, acts: Sequence[Act]) -> list[str]:
    """The words that played no part. An answer that is stored as it was typed has none."""
    taken = [act.value for act in acts if isinstance(act, Give)]
    taken += [act.found.get("name") for act in acts if isinstance(act, Mention)]
    stored = " ".join(each for each in taken if isinstance(each, str))
    return [word for clause in scene.clauses for word in clause.left if word not in stored]


def is_sure(scene: Scene, acts: Sequence[Act]) -> bool:
    if any(rule.is_guess for rule in scene.fired) or any(isinstance(a, Unread) for a in acts):
        return False
    if any(isinstance(act, Give | Clarify) for act in acts) or scene.said.text.count(":") > 1:
        return True
    return not left(scene, acts)
