"""Where a question begins. People often leave out the question mark."""

from booking.reading.message import Message

_LEAD_INS = ("pause", "polite", "ok", "yes", "and", "contrast", "conjunction")


def question_opener(message: Message, i: int) -> int:
    """The end of the phrase that opens a question here, or 0.

    "can I" asks wherever it stands; "what" or "is it" only at the start of a clause.
    """
    if not message.has(i, "question", "question_start"):
        return 0
    if message.ending[i + 1].get("yes", i) < i:  # the end of something longer: "tal cual"
        return 0
    end = message.end_of(i, "question")
    if message.has(i, "question_start") and (i == 0 or message.ending[i].keys() & _LEAD_INS):
        end = max(end, message.end_of(i, "question_start"))
    # It may be part of something longer: "what I want", "cómo no".
    return 0 if end and message.end_of(i, "yes", "polite", "idiom", "at", "greeting") > end else end
