"""Where one clause ends and the next begins. People often type no punctuation at all."""

from collections.abc import Iterable
from itertools import pairwise

from booking.reading.mention import GLUE, Mention, leads_to, link
from booking.reading.message import Cursor, Message

_MOST_CLAUSES = 40
_VERBS = ("book", "cancel", "reschedule", "move")
_UNFINISHED = ("question", "propose", "myself", "someday", "drop", *_VERBS)
_JOINTS = ("conjunction", "and", "contrast", "because", "supposing")
_LEAD_INS = ("pause", "polite", "ok", "yes", "and", "contrast", "conjunction")
_ASKING = ("as_well", "question", "which_days", "lesson", "hours")
_OPENING = (*_ASKING, "myself", "opener", "and", "contrast", "verify")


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


def split(message: Message, mentions: list[Mention], whole: Iterable[range]) -> list[range]:
    """The clauses, as runs of tokens. None ends inside a mention or inside one of `whole`."""
    if not message.size:
        return []
    inner = {i for span in (*whole, *_phrases_of(message, mentions)) for i in span[1:]}
    targets = _targets(message, mentions)
    # "A las 10 tengo clase" is one statement, though "tengo" would begin another.
    inner |= {m.end for m in mentions if message.has(m.end, "having") and _is_first(message, m)}
    starts, joined = [0], _after_joints(message, 0)
    for i in range(1, message.size):
        if len(starts) == _MOST_CLAUSES:
            break
        may_begin = i > joined and i not in inner
        if i in targets or (may_begin and _begins_clause(message, starts[-1], i)):
            starts.append(i)
            joined = _after_joints(message, i)
    return [range(start, end) for start, end in pairwise([*starts, message.size])]


def _phrases_of(message: Message, mentions: list[Mention]) -> Iterable[range]:
    """Mentions, and what links them: "between 2 and 4", "Tuesday, 4pm"."""
    yield from (range(mention.start, mention.end) for mention in mentions)
    for first, second in pairwise(mentions):
        joint = link(message, first, second)
        is_listed = message.has(first.end, "comma") and first.kind == second.kind
        if joint is not None and (joint in ("or", "and") or not is_listed):
            yield range(first.start, second.end)


def _is_first(message: Message, mention: Mention) -> bool:
    over = (*GLUE, "and", "contrast", "because", "to", "in_month")
    is_at_the_start = Cursor(message, 0).skip(*over, until=mention.start).i >= mention.start
    return is_at_the_start or message.follows(mention.start, "pause", over)


def _targets(message: Message, mentions: list[Mention]) -> set[int]:
    """In "move my Tuesday appointment to 5pm", where it is and where it goes are told apart."""
    if message.roles.isdisjoint(("move", "reschedule")):
        return set()
    found = set()
    for old, new in pairwise(mentions):
        starts = (message.start_of(new.start, role, GLUE) for role in ("to", "name_for", "one"))
        start = next(filter(None, starts), None)
        is_a_range = message.follows(old.start, "between", GLUE)
        if start and start >= old.end and not is_a_range and leads_to(message, old, new):
            found.add(start)
    return found


def _after_joints(message: Message, start: int) -> int:
    """Joining words alone make no clause."""
    return Cursor(message, start).skip("pause", *_JOINTS[:-1]).i


def _begins_clause(message: Message, start: int, i: int) -> bool:
    if message.has(i, "pause") and message.tokens[i].text not in "¿¡":
        return False
    before = message.ending[i]
    if "dot" in before and _is_abbreviation(message, i - 2):
        return False
    if "pause" in before:
        return message.tokens[i - 1].text not in "¿¡'\"“«*"
    first_words = range(i, max(question_opener(message, i), i + 1))
    is_about_it = message.holds(first_words, "keep", "cost", "duration", "check")
    if is_about_it and not _is_a_statement(message, range(start, i)):
        return False  # "Ollie's still coming", "y la limpieza en cuánto sale"
    if message.has(i, "as_well", "just", "check") and not before.keys().isdisjoint(_UNFINISHED):
        return False  # "can I also ...", "I still ...", "cancel only ..."
    is_mid_question = before.keys() & _ASKING and question_opener(message, i)
    if is_mid_question and Cursor(message, start).skip(*_OPENING, until=i).i >= i:
        return False  # "could you also find out what ..."
    if "binder" in before and (message.has(i, "opener") or i == start + 1):
        return False  # "what I've got"
    if before.keys() & {"yes", "go_ahead"} and message.has(i, "thanks"):
        return True  # "perfect thanks for fitting me in"
    if message.has(i, "surname", "name") and message.is_unknown(i - 1):
        return True  # "first name Ada surname Obi"
    if message.has(i, "pause") or _ends_a_plain_yes(message, start, i):
        return True
    # "How much is a cut and a blow dry?" is one question, and so is "can I cancel if I need to?".
    openers = (question_opener(message, j) or message.has(j, "cost") for j in range(start, i))
    if message.has(i, "and", "supposing") and any(openers):
        following = message.end_of(i, "and")
        return bool(following) and (_opens(message, following) or message.has(following, *_VERBS))
    if message.has(i, *_VERBS) and before.keys() & {"weekday", "relative_day", "meridiem"}:
        return message.holds(range(start, i), *_VERBS)  # "cancel today book Friday"
    return message.has(i, *_JOINTS, "birth") or _opens(message, i)


def _is_a_statement(message: Message, clause: range) -> bool:
    roles = (*_VERBS, "want", "propose", "yes", "no", "ok", "polite", "greeting", "absent")
    timed = ("weekday", "relative_day", "digits", "number")
    clear = (i for i in clause if not message.has(i, "one"))  # "una" is an article too
    return len(clause) > 5 or message.holds(clear, *roles, *timed)


def _opens(message: Message, i: int) -> bool:
    if message.follows(i, "denial", ["negated_verb"]) and not question_opener(message, i):
        return False  # "no quiero"
    return message.has(i, "opener") or bool(question_opener(message, i))


def _is_abbreviation(message: Message, i: int) -> bool:
    """As in "Dr." and the initial of "Ann M. Lee"."""
    size = len(message.tokens[i].text)
    is_title = size <= 4 and message.has(i, "title") and not message.has(i, "filler")
    return is_title or (size == 1 and message.is_capitalised(i) and message.is_unknown(i + 2))


def _ends_a_plain_yes(message: Message, start: int, i: int) -> bool:
    """What follows a "yes" stands by itself. Without its accent, "si" may be an "if"."""
    first, lead_ins = message.ending[i].get("plain_yes"), ("polite", "ok", "padding")
    if first is None or Cursor(message, start).skip(*lead_ins, until=first).i < first:
        return False
    return not (message.has(first, "condition") and message.typed(first, i).isascii())
