"""The customer's name, as a range of tokens. Any word that the language lacks may be one."""

from collections.abc import Collection

from booking.reading.glossary import Found
from booking.reading.message import Cursor, Message
from booking.reading.splitting import question_opener

NO_NAME = range(0)
_LONGEST = 100
_MOST_WORDS = 8
_FURTHEST_START = 30
_FURTHEST_CUE = 60
_LEAD_INS = ("pause", "polite", "yes", "ok", "no", "change", "name_hint", "name_lead")
_ENDINGS = ("pause", "polite", "and", "contrast", "name_outro", "at", "on", "relative_day")
_NO_NAME_AFTER = {"doctor", "denial", "within", "at", "from", "digits", "one"}
_HINTS = {"name_hint", "name_for", "relative"}
_CALENDAR = ("weekday", "month")
_NEVER = ("command", "relative_day", "question", "name_outro", "name_intro", "meridiem", "reaction")


def find_name(message: Message, found: Collection[Found], apart: Collection[range]) -> range:
    """The business's own words are no name ("for Highlights"), nor are those read `apart`."""
    terms = [each.tokens for each in found if each.term.kind != "need"]
    name = _introduced(message) or _hinted(message, terms) or _cued(message, terms)
    if not name and message.asked == "name":  # a customer may be called what one of the staff is
        name = _bare(message) or _capitalised(message, terms)
        is_chosen = not message.roles.isdisjoint(("change", "with", "doctor"))  # "I meant Tom"
        ours = [each.tokens for each in found if is_chosen or each.term.kind != "staff"]
        if _is_within(range(Cursor(message, name.start).skip("title").i, name.stop), ours):
            return NO_NAME
    if not name and message.asked == "confirm" and "plain_yes" not in message.roles:
        name = _capitalised(message, terms)
        name = name if len(name) > 1 and message.has(name.stop, "pause", "polite") else NO_NAME
    if not name and message.asked == "service":  # "it's Priya", before its question
        name = _capitalised(message, terms)
        is_offered = len(name) == 2 or message.follows(name.start, "name_cue")
        is_offered = is_offered and not message.holds(name, "trade")
        name = name if is_offered and message.is_all(name.start, name.stop) else NO_NAME
    if not name or any(name.start in each or each.start in name for each in apart):
        return NO_NAME
    return name if len(message.typed(name.start, name.stop)) <= _LONGEST else NO_NAME


def loose_name(message: Message, clause: range) -> range:
    """Unknown words that make up a clause, as in "sorry, Sarah Jones" or "it's Robyn not Robin"."""
    if "doctor" in message.roles:  # a sign that the capitals are someone else's
        return NO_NAME
    start = Cursor(message, clause.start).skip(*_LEAD_INS, "contrast", until=clause.stop).i
    if message.has(start, "and") and message.has(start + 1, "name_intro"):  # "and surname is Lee"
        start = message.end_of(start + 1, "name_intro")
    name = _run(message, start) if start < clause.stop else NO_NAME
    if not name or name.stop > clause.stop or not _has_a_name_word(message, name):
        return NO_NAME
    is_all = message.has(name.stop, "pause", "polite", "denial", "with", "name_outro")
    is_all = is_all or (name.stop == clause.stop and message.has(clause.start, "name", "name_lead"))
    return name if is_all else NO_NAME


def denied_name(message: Message, clause: range) -> range:
    """As in "not Robin"."""
    for i in clause[1:] if "denial" in message.roles else ():
        if message.follows(i, "denial", ["is"]) and message.is_unknown(i):
            return _run(message, i)
    return NO_NAME


def _introduced(message: Message) -> range:
    """As in "my name is X"."""
    introduced = [i for i in range(message.size) if message.follows(i, "name_intro")]
    for i in introduced[:4]:
        if message.has(i, "name_intro") or message.follows(i, "negation", ["name_intro"]):
            continue
        name = _run(message, Cursor(message, i).skip("pause", until=i + 2).i)
        if name and _has_a_name_word(message, name):
            return name
    return NO_NAME


def _hinted(message: Message, terms: Collection[range]) -> range:
    """As in "I'm X", "for X" and "X here", if X is written as a name is."""
    hinted = [i for i in range(message.size) if message.ending[i].keys() & _HINTS]
    for i in [i for i in hinted if not message.tokens[i - 1].text.endswith("'s")][:8]:
        name = _run(message, i)
        if _is_within(name, terms) or message.has(i, "doctor") or message.has(name.stop, "ordinal"):
            continue
        if _is_plainly_a_name(message, name):
            return name
        # Without capitals it takes a first name and a surname, and more than a "for".
        is_full = 1 < len(name) <= 3 and all(map(message.is_unknown, name))
        if is_full and message.follows(i, "name_hint") and message.has(name.stop, *_ENDINGS):
            return name
    name = _run(message, Cursor(message, 0).skip("pause", "polite").i)
    closed = message.has(name.stop, "name_outro")
    return name if closed and _is_plainly_a_name(message, name) else NO_NAME


def _cued(message: Message, terms: Collection[range]) -> range:
    """As in "it's Ann Lee". So weak a cue takes a first name and a surname, with capitals."""
    cued = [i for i in range(min(message.size, _FURTHEST_CUE)) if "name_cue" in message.ending[i]]
    for name in (_run(message, i) for i in cued):
        is_others = message.has(name.start, "doctor") or _is_within(name, terms)
        is_new = sum(map(message.is_unknown, name)) > 1
        if is_new and not is_others and _is_plainly_a_name(message, name):
            return name
    return NO_NAME


def _is_within(name: range, terms: Collection[range]) -> bool:
    return any(term.start <= name.start and name.stop <= term.stop for term in terms)


def _bare(message: Message) -> range:
    """The name as the answer to the question, with whatever small talk surrounds it."""
    for start in _possible_starts(message):
        name = _run(message, start)
        if not name or not _has_a_name_word(message, name):
            continue
        if message.has(name.stop, "comma") and (rest := _run(message, name.stop + 1)):
            is_last = rest.stop >= message.size - 1 and message.tokens[rest.stop].kind != "code"
            is_spelt = len(message.tokens[rest.start].text) == 1  # "Kay, K A Y"
            if is_last and not is_spelt and _has_a_name_word(message, rest):  # "Hale, Robin"
                name = range(start, rest.stop)
        if _ends_cleanly(message, name):
            return name
    return NO_NAME


def _capitalised(message: Message, terms: Collection[range]) -> range:
    """The one name in any sentence that asks nothing: "you may put it down as Ann Lee"."""
    found, i = [], 0
    while i < min(message.size, _FURTHEST_START) and "query" not in message.roles:
        name = _run(message, i) if message.is_capitalised(i) else NO_NAME
        is_apart = bool(message.ending[i].keys() & _NO_NAME_AFTER)
        is_the_answer = message.asked == "name" and i == 1 and len(name) > 1  # "con Ana Ruiz"
        is_apart |= message.follows(i, "with", ["article"]) and not is_the_answer
        is_last = i > 0 and message.has(name.stop, "pause", "polite")
        is_last = is_last and not message.follows(i, "pause")
        if (len(name) > 1 or is_last) and _is_plainly_a_name(message, name) and not is_apart:
            found += [] if _is_within(name, terms) else [name]
        i = max(i + 1, name.stop)
    return found[0] if len(found) == 1 else NO_NAME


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
    if message.has(name.stop, "opener"):  # "Robin Hale I need", but not "oh rats I've"
        return len(name) > 1 or message.is_capitalised(name.start)
    is_spelt = message.has(name.stop, "with") and message.has(name.stop + 1, "one", "number")
    if is_spelt or message.has(name.stop, "pause", "polite", "name_outro", "birth", "contact"):
        return True
    # "Robin Hale and make it 4pm", but not "haircut and beard".
    signs = all(message.is_capitalised(i) for i in name), len(name) > 1, "digits" in message.roles
    emoji_or_phone = message.tokens[name.stop].kind in ("mark", "code")
    return emoji_or_phone or (sum(signs) > 1 and message.has(name.stop, *_ENDINGS, *_CALENDAR))


def _run(message: Message, start: int) -> range:
    """The words from `start` that could all belong to one name."""
    end = start
    last = start + 2 * _MOST_WORDS
    while end <= last and (_fits(message, end, start) or _is_inner_mark(message, end, start)):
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
    return message.is_capitalised(i) and _is_vouched_for(message, i, start)


def _is_vouched_for(message: Message, i: int, start: int) -> bool:
    """Capitals on it and its neighbour make a name of an everyday word: "Ben Said", "Do Kim"."""
    if i > start:
        joined = message.is_capitalised(i - 1) or message.has(i - 1, "dot", "name_part")
        is_a_subject = message.has(i, "myself") and not message.has(i + 1, "pause")  # "I was"
        return joined and not is_a_subject and not message.has(i, "name_hint", "request")
    is_grammar = message.has(i, "request", "negation", "on", "at", "article", "with")
    if len(message.tokens[i].text) > 4 or is_grammar:
        return False
    following = i + 1 + message.has(i + 1, "dot")
    is_surname = message.has(following, "name_part") and not message.has(following, "yes", "unit")
    return message.is_capitalised(following) and (is_surname or not message.starting[following])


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
    initial = message.is_capitalised(i) and message.has(i + 1, "pause")
    return not linking or initial


def _has_a_name_word(message: Message, name: range) -> bool:
    """Not only everyday words. "Domingo" will do, but not "el domingo" or "Hold On"."""
    is_a_day = message.has(name.start, "article", "of") and message.holds(name, *_CALENDAR)
    if is_a_day or (len(name) > 1 and message.end_of(name.start, "doubt", "no") == name.stop):
        return False
    if any(message.is_unknown(i) or message.has(i, "given_name") for i in name):
        return True
    surnames = (i for i in name if message.has(i, "name_part") and not message.has(i, "yes"))
    return len(name) > 1 and all(message.is_capitalised(i) for i in name) and any(surnames)


def _is_plainly_a_name(message: Message, name: range) -> bool:
    written = all(message.is_capitalised(i) or message.has(i, "name_part", "dot") for i in name)
    dated = all(message.has(i, *_CALENDAR, "article", "of") for i in name)
    return written and not dated and _has_a_name_word(message, name)
