"""Whether a message asks something. People often leave out the question mark."""

from booking.reading.message import Message

_LEAD_INS = ("polite", "ok", "yes", "and", "contrast")


def is_question(message: Message, name: range) -> bool:
    if "query" in message.roles:
        return True
    if "question" not in message.roles and "question_start" not in message.roles:
        return False
    return any(opens_question(message, i) for i in range(message.size) if i not in name)


def opens_question(message: Message, i: int) -> bool:
    """As in "can I" asks wherever it stands; "what" or "is it" only at the start of a clause."""
    here = message.starting[i]
    if "question" not in here and "question_start" not in here:
        return False
    end = max(here[role][0] for role in ("question", "question_start") if role in here)
    # Part of something longer: "how about that", "como no", "what a shame".
    if any(here.get(role, (0,))[0] > end for role in ("yes", "polite", "idiom")):
        return False
    if "question" in here:
        return True
    return i == 0 or any(message.follows(i, role) for role in ("pause", *_LEAD_INS))
