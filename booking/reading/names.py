"""The customer's name, as a range of tokens. Any word that the language lacks may be one."""

from booking.reading.message import Cursor, Message
from booking.reading.questions import question_opener

NO_NAME = range(0)
_LONGEST = 100
_MOST_WORDS = 8
_FURTHEST_START = 30
_LEAD_INS = ("pause", "polite", "yes", "ok", "no", "change", "name_hint", "name_lead")
_ENDINGS = ("pause", "polite", "and", "contrast", "name_outro", "at", "on", "relative_day")
_CALENDAR = ("weekday", "month")
_NEVER = ("command", "relative_day", "question", "name_outro", "name_intro", "meridiem")


def find_name(message: Message) -> range:
    name = _introduced(message) or (_bare(message) if message.asked == "name" else NO_NAME)
    if not name or len(message.typed(name.start, name.stop)) > _LONGEST:
        return NO_NAME
    return name


def _introduced(message: Message) -> range:
    """As in "my name is X"; also "it's for X" and "X here", if X is written as a name is."""
    if message.roles.isdisjoint(("name_intro", "name_hint", "name_outro")):
        return NO_NAME
    introduced = [i for i in range(message.size) if message.follows(i, "name_intro")]
    for i in introduced[:4]:
        if message.has(i, "name_intro") or message.follows(i, "negation", ["name_intro"]):
            continue
        name = _run(message, Cursor(message, i).skip("pause", until=i + 2).i)
        if name and _has_a_name_word(message, name):
            return name
    hinted = [i for i in range(message.size) if message.follows(i, "name_hint")]
    for i in hinted[:4]:
        if _is_plainly_a_name(message, name := _run(message, i)):
            return name
    name = _run(message, Cursor(message, 0).skip("pause", "polite").i)
    closed = message.has(name.stop, "name_outro")
    return name if closed and _is_plainly_a_name(message, name) else NO_NAME


def _bare(message: Message) -> range:
    """The name as the answer to the question, with whatever small talk surrounds it."""
    for start in _possible_starts(message):
        name = _run(message, start)
        if not name or not _has_a_name_word(message, name):
            continue
        if message.has(name.stop, "comma") and (rest := _run(message, name.stop + 1)):
            whole = rest.stop >= message.size - 1 and _has_a_name_word(message, rest)
            name = range(start, rest.stop) if whole else name  # "Hale, Robin"
        if _ends_cleanly(message, name):
            return name
    return NO_NAME


def _possible_starts(message: Message) -> list[int]:
    """After the small talk, after a comma, or at small talk that is also a name ("Roger")."""
    c = Cursor(message, 0)
    passed: list[int] = []
    while c.i < min(message.size, _FURTHEST_START):
        if question_opener(message, c.i) and not c.sees("name_hint", "name_lead", "given_name"):
            return []
        if not c.sees(*_LEAD_INS):
            break
        passed.append(c.i)
        c.skip(*_LEAD_INS, until=c.i + 1)
    later = range(c.i + 1, min(message.size, _FURTHEST_START))
    clauses = [i for i in later if message.follows(i, "comma")]
    named = [i for i in passed if message.has(i, "given_name") and not message.has(i + 1, "comma")]
    return [*named, c.i, *(i for i in clauses if _is_plainly_a_name(message, _run(message, i)))]


def _ends_cleanly(message: Message, name: range) -> bool:
    if message.has(name.stop, "query") or message.follows(name.start, "query"):
        return False
    if message.has(name.stop, "pause", "polite", "name_outro"):
        return True
    # "Robin Hale and make it 4pm", but not "haircut and beard".
    signs = all(_is_capitalised(message, i) for i in name), len(name) > 1, "digits" in message.roles
    emoji_or_phone = message.tokens[name.stop].kind in ("mark", "code")
    return emoji_or_phone or (sum(signs) > 1 and message.has(name.stop, *_ENDINGS, *_CALENDAR))


def _run(message: Message, start: int) -> range:
    """The words from `start` that could all belong to one name."""
    end = start
    while end - start <= 2 * _MOST_WORDS and (
        _fits(message, end, start) or _is_inner_mark(message, end, start)
    ):
        end += 1
    # A name does not end on a particle, as "Ana de la" would before "tarde".
    while end > start and not _can_end(message, end - 1):
        end -= 1
    words = sum(message.tokens[i].kind == "word" for i in range(start, end))
    return range(start, end) if words <= _MOST_WORDS else NO_NAME


def _fits(message: Message, i: int, start: int) -> bool:
    token, roles = message.tokens[i], message.starting[i]
    if token.kind != "word" or not token.text[0].isalpha():
        return False
    if not roles or (i > start and message.text[token.start - 1] == "-"):
        return True
    if message.has(i, *_CALENDAR):
        return not message.has(i + 1, "digits", "at", "part_of_day")
    if message.end_of(i, "polite", "idiom", "part_of_day") > i + 1:
        return False
    if "given_name" in roles or ("name_part" in roles and (i > start or "command" not in roles)):
        return True
    if all(end > i + 1 for end, _ in roles.values()) and not message.has(i, *_NEVER, *_LEAD_INS):
        return True
    if message.has(i, *_NEVER, "polite") and len(token.text) > 1:
        return False
    return _is_capitalised(message, i) and _is_vouched_for(message, i, start)


def _is_vouched_for(message: Message, i: int, start: int) -> bool:
    """Capitals on it and its neighbour make a name of an everyday word: "Ben Said", "Do Kim"."""
    if i > start:
        joined = _is_capitalised(message, i - 1) or message.has(i - 1, "dot", "name_part")
        return joined and not message.has(i, "name_hint", "request")
    if len(message.tokens[i].text) > 4 or message.has(
        i, "request", "negation", "on", "at", "article"
    ):
        return False
    following = i + 1 + message.has(i + 1, "dot")
    is_surname = message.has(following, "name_part") and not message.has(following, "yes", "unit")
    return _is_capitalised(message, following) and (is_surname or not message.starting[following])


def _is_inner_mark(message: Message, i: int, start: int) -> bool:
    """The dot of "J. Hale" or "Dra. Vega"."""
    if i == start or message.tokens[i].text not in (".", "·", "・"):
        return False
    before = message.tokens[i - 1]
    abbreviated = len(before.text) == 1 or message.has(i - 1, "name_part")
    return before.kind == "word" and (abbreviated or message.tokens[i].text != ".")


def _can_end(message: Message, i: int) -> bool:
    if message.tokens[i].kind != "word":
        return False
    linking = message.has(i, "of", "article", "and", "near", "to")
    initial = _is_capitalised(message, i) and message.has(i + 1, "pause")
    return not linking or initial


def _has_a_name_word(message: Message, name: range) -> bool:
    """Not only everyday words. "Domingo" will do, but not "el domingo" or "Tuesday"."""
    if message.has(name.start, "article", "of") and any(message.has(i, *_CALENDAR) for i in name):
        return False
    if len(name) > 1 and message.end_of(name.start, "doubt", "no") == name.stop:  # "Hold On"
        return False
    if any(_is_unknown(message, i) or message.has(i, "given_name") for i in name):
        return True
    surnames = (i for i in name if message.has(i, "name_part") and not message.has(i, "yes"))
    return len(name) > 1 and all(_is_capitalised(message, i) for i in name) and any(surnames)


def _is_unknown(message: Message, i: int) -> bool:
    known = any(end == i + 1 for end, _ in message.starting[i].values())
    return message.tokens[i].kind == "word" and not known


def _is_plainly_a_name(message: Message, name: range) -> bool:
    written = all(_is_capitalised(message, i) or message.has(i, "name_part", "dot") for i in name)
    dated = all(message.has(i, *_CALENDAR, "article", "of") for i in name)
    return written and not dated and _has_a_name_word(message, name)


def _is_capitalised(message: Message, i: int) -> bool:
    token = message.tokens[i]
    typed = message.text[token.start : token.end]
    return typed[:1].isupper() and (len(typed) == 1 or not typed.isupper())
