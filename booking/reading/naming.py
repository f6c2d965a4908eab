"""Which services or staff a clause asks for, and which it rules out."""

from booking.reading.glossary import Found
from booking.reading.message import Cursor, Message
from booking.reading.result import Named

_LINKS = ("with", "title", "doctor", "dot", "article", "one", "filler", "negated_verb", "want")
_ANSWER_ENDS = ("pause", "polite", "change", "and", "at", "on", "with")
_LONGEST_STRANGER = 3


def named(message: Message, found: list[Found]) -> Named:
    verdicts: dict[str, bool] = {}
    previous: Found | None = None
    for each in sorted(found, key=lambda each: each.tokens.start):
        is_wanted = not _is_ruled_out(message, each.tokens, previous is not None)
        if previous and message.start_of(each.tokens.start, "or", _LINKS) == previous.tokens.stop:
            is_wanted = verdicts[previous.term.key]  # "not Jess or Tom"
        verdicts[each.term.key], previous = is_wanted, each
    return Named(
        tuple(key for key, is_wanted in verdicts.items() if is_wanted),
        tuple(key for key, is_wanted in verdicts.items() if not is_wanted),
    )


def unknown_person(message: Message, clause: range, known: set[int]) -> str | None:
    """As in "with Sam" or "Dr Lee", where nobody has that name."""
    for i in clause if message.roles & {"with", "doctor"} else ():
        if i in known or not message.is_unknown(i) or len(message.tokens[i].text) == 1:
            continue
        is_last = message.has(i + 1, "pause", "polite", "at", "on", "weekday", "relative_day")
        is_titled = message.follows(i, "doctor", ["dot"])
        is_introduced = is_titled or message.follows(i, "with")
        if is_introduced and (message.is_capitalised(i) or (is_last and is_titled)):
            return message.typed(i, i + 1)
    return None


def unknown_service(message: Message, clause: range, known: set[int]) -> str | None:
    """As in "book a massage" or "do you do perms?", where no service has that name."""
    for i in clause:
        if i in known or not message.is_unknown(i):
            continue
        over = ("one", "article", "name_for", "of", "appointment")
        if any(message.follows(i, role, over) for role in ("book", "want", "offer", "appointment")):
            end = i
            while end < min(i + _LONGEST_STRANGER, clause.stop) and message.is_unknown(end):
                end += 1
            return None if message.has(end, "appointment") else message.typed(i, end)
    return None


def _is_ruled_out(message: Message, tokens: range, is_second: bool) -> bool:
    if is_second and "prefer" in message.roles and message.follows(tokens.start, "than", _LINKS):
        return True
    if is_second and message.follows(tokens.start, "to", _LINKS):
        return False
    if any(message.follows(tokens.start, role, _LINKS) for role in ("denial", "except")):
        return True
    if message.follows(tokens.start, "no") and not message.has(tokens.stop, *_ANSWER_ENDS):
        return True  # "no colour this time", but not the correction "no colour please"
    after = Cursor(message, tokens.stop)  # "con Vega no"
    return bool(after.take("denial")) and after.sees("pause", "polite", "contrast", "change")
