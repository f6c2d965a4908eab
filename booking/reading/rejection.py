"""Which mentions the customer rules out or leaves behind."""

from itertools import pairwise

from booking.reading.mention import GLUE, Mention, leads_to, link
from booking.reading.message import Cursor, Message

_PHRASE_ENDS = ("pause", "contrast", "change", "because", "conjunction", "and", "polite", *GLUE)
_ADDING = ("having", "because", "until", "as_well", "finishing")
_BOUNDS = ("after", "before", "between", "from")


def mark_rejected(message: Message, mentions: list[Mention]) -> None:
    if "negation" in message.roles or "ruled_out" in message.roles:
        _mark_negated(message, mentions)
    for kind in ("date", "time"):
        alike = [m for m in mentions if m.kind == kind and not m.rejected]
        for first, second in pairwise(alike):
            gap = range(first.end, second.start)
            if _is_passed_over(message, first, second):
                second.rejected = True
            elif _is_moved(message, first, second) or is_taken_back(message, gap, second.end):
                first.rejected = True


def _mark_negated(message: Message, mentions: list[Mention]) -> None:
    spent = 0  # In "el martes no puedo el jueves sí", the refusal is Tuesday's alone.
    for group in _groups(message, mentions):
        start = message.start_of(group[0].start, "negation", (*GLUE, *_BOUNDS, "negated_verb"))
        negated = start is not None and start >= spent and not _is_suggestion(message, start)
        end = None if _is_insisted_on(message, group[0]) else _refusal_after(message, group[-1])
        if end and not negated:
            negated, spent = True, end
        for mention in group:
            mention.rejected = negated
        _spare_the_day(message, group)


def _is_suggestion(message: Message, negation: int) -> bool:
    """As in "why not Tuesday", "if not, Friday" and "is Ben working Friday?"."""
    ending = message.ending[negation + 1]
    return any(ending.get(role, negation) < negation for role in ("idiom", "available"))


def _is_insisted_on(message: Message, mention: Mention) -> bool:
    """As in "I meant 1 not 12". In "it has to be before 11 I'm working", the rest is a reason."""
    if message.follows(mention.start, "instead|rather", (*GLUE, "to")):
        return message.has(mention.end, "denial") and not message.has(mention.end + 1, "pause")
    starts = (message.start_of(mention.start, bound, GLUE) for bound in _BOUNDS)
    return any(message.follows(start, "therefore|propose") for start in filter(None, starts))


def _spare_the_day(message: Message, group: list[Mention]) -> None:
    """As in "I can't do Tuesday before 4" still wants Tuesday."""
    if any(m.kind == "time" and message.follows(m.start, "before", GLUE) for m in group):
        for mention in group:
            mention.rejected = mention.rejected and mention.kind != "date"


def _refusal_after(message: Message, mention: Mention) -> int | None:
    c = Cursor(message, mention.end)
    if c.sees("because") or not c.take_after("ruled_out", "filler"):
        return None
    # A bare "no" must end its phrase: not so in "el martes no hay problema".
    start = message.ending[c.i]["ruled_out"]
    is_part_of_more = message.end_of(start, "yes", "polite", "doubt") > c.i
    return None if is_part_of_more or (c.i == start + 1 and not c.sees(*_PHRASE_ENDS)) else c.i


def _groups(message: Message, mentions: list[Mention]) -> list[list[Mention]]:
    """Mentions that one "not" covers: "Monday, Tuesday or Friday at 4"."""
    joints = [link(message, first, second) for first, second in pairwise(mentions)]
    groups = [mentions[:1]] if mentions else []
    for mention, joint, following in zip(mentions[1:], joints, [*joints[1:], None], strict=False):
        listed = joint == "comma" and following in ("or", "and")
        repeated = joint == "" and mention.kind == groups[-1][-1].kind
        is_apart = joint in (None, "comma") or message.has(groups[-1][-1].end, "comma")
        if listed or joint in ("or", "and") or not (is_apart or repeated):
            groups[-1].append(mention)
        else:
            groups.append([mention])
    return groups


def _is_passed_over(message: Message, first: Mention, second: Mention) -> bool:
    """As in "Thursday suits me better than Tuesday" and "el jueves, no el martes"."""
    if "prefer" in message.roles and message.follows(second.start, "than", (*GLUE, "to")):
        return not any(message.follows(second.start, side, GLUE) for side in _BOUNDS)
    if (denial := message.start_of(second.start, "denial", (*GLUE, "name_for", "to"))) is None:
        return False
    return message.follows(denial, "comma|and") or _is_insisted_on(message, first)


def _is_moved(message: Message, old: Mention, new: Mention) -> bool:
    """As in "move my Tuesday appointment to Friday". Without the verb, hours make a range."""
    if not leads_to(message, old, new):
        return False
    if "move" in message.roles:
        return link(message, old, new) != "or"
    leaving = message.follows(old.start, "from", GLUE) and "free" not in message.roles
    return leaving and old.kind == "date" and not old.day  # "from 5 to 8 March" is a range too.


def is_taken_back(message: Message, between: range, end: int) -> bool:
    """As in "Tuesday, no wait, Wednesday" and "with Ben, I mean Nia", but not "8, no later"."""
    marks = (i for i in between if not message.has(i, "followed_by", "at_latest"))
    is_marked = message.holds(marks, "change", "no", "move", "contrast")
    is_marked = is_marked or message.has(end, "change")
    is_either = any(message.has(i, "or") and not message.has(i + 1, "no") for i in between)
    is_more = is_either or message.holds(between, *_ADDING)
    return is_marked and not is_more
