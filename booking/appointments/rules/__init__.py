"""What a message means: clauses and a situation in, acts out. Pure, and the only code that decides.

The rules are rows of tables (`table`), which look for `tags`. An answer to what was said
`unprompted` comes first, and then the kinds of message that are taken `whole`. In any other, every
clause counts: it may ask a question (`asides`), ask for a flow (`requests`, `implied`), give
`values`, or answer the summary (`replies`). `doubt` says whether that accounted for every word.
"""

from booking.appointments.rules import doubt, values
from booking.appointments.rules.requests import flow_chosen
from booking.appointments.rules.situation import Situation
from booking.appointments.rules.tags import scene_of
from booking.appointments.rules.unprompted import acts_for
from booking.engine.acts import Mention, Understanding
from booking.reading.result import Utterance

__all__ = ["flow_chosen", "interpret", "needs_appointments", "value_for"]

_ABOUT_APPOINTMENTS = (
    *("cancel", "drop", "reschedule", "move", "absent", "list", "late", "denial"),
    *("mine", "having", "beside", "who_with"),
)


def interpret(said: Utterance, situation: Situation) -> Understanding:
    scene = scene_of(said, situation)
    acts = acts_for(scene)
    doubts, left = doubt.verdict(scene, acts)
    return Understanding(acts, not doubts, [*dict.fromkeys(scene.fired), *doubts], left)


def needs_appointments(said: Utterance, open_flow: object) -> bool:
    """Whether they could bear on the meaning. Most answers in a flow are spared that query."""
    return not open_flow or said.has(*_ABOUT_APPOINTMENTS)


def value_for(said: Utterance, situation: Situation) -> object:
    """What a text that was given for the slot that is asked holds for it, or else the text."""
    acts = values.acts_for(scene_of(said, situation).clauses, situation)
    found = next(act.found for act in acts if isinstance(act, Mention))
    return found.get(situation.asked or "", said.text)
