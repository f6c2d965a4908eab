"""Yes, no or neither. A wrong yes books, so a yes must account for every word."""

import msgspec

from booking.reading.context import GLUE
from booking.reading.mention import Mention
from booking.reading.message import Cursor, Message
from booking.reading.questions import question_opener

# Of two phrases that are equally long, the role that comes first here wins.
_ROLES = (
    *("doubt", "no", "change", "contrast", "yes", "ok", "go_ahead", "negation", "move"),
    *("enough", "query", "request", "name_intro", "polite", "filler", "pause"),
)
_RANK = {role: -rank for rank, role in enumerate(_ROLES)}
_ASSENT = {"yes", "ok", "go_ahead"}
_NEUTRAL = {"polite", "filler", "pause", "request"}
_PLAIN = _ASSENT | _NEUTRAL
_RESTATED = {"value", "name", "name_intro"}
_CHANGING = {"change", "move"}
_ASKING = {"question", "query"}
_REFUSING = {"no", "negation"}
# Without one of these, a message can be a no or a correction only in answer to a summary.
_TELLING = _ASSENT | _CHANGING | _REFUSING | {"contrast", "enough", "name_intro"}
# Words that belong to the value after them.
_CUES = (*GLUE, "to", "from", "after", "before", "within", "in_month")


class Piece(msgspec.Struct):
    role: str
    start: int
    end: int


class Answer(msgspec.Struct):
    confirm: bool | None
    agrees: bool
    correction: bool


def answer_of(message: Message, mentions: list[Mention], name: range) -> Answer:
    if message.asked != "confirm" and message.roles.isdisjoint(_TELLING):
        return Answer(None, False, False)
    pieces = _pieces(message, mentions, name)
    roles = {piece.role for piece in pieces}
    if _hides_doubt(message, pieces):
        return Answer(None, False, False)
    correction = _is_correction(roles, message.asked)
    if roles & _ASSENT and message.is_short:
        # "ok, that's all" may be a goodbye, so those words need a firmer yes.
        plain = _PLAIN | {"enough"} if "yes" in roles else _PLAIN
        is_yes = _is_finished if roles <= plain else _is_yes_with_aside
        if is_yes(message, pieces):
            return Answer(True, True, False)
        if roles & {"value", "name"} and roles <= _PLAIN | _RESTATED:
            return Answer(_is_restatement(pieces) or None, True, False)
    return Answer(False if _is_no(message, pieces, roles) else None, False, correction)


def _pieces(message: Message, mentions: list[Mention], name: range) -> list[Piece]:
    """The whole message, cut into the longest phrases known."""
    values = [Piece(_role_of(message, m), m.start, m.end) for m in mentions]
    if name:
        values.append(Piece("name", name.start, name.stop))
    pieces, i = [], 0
    for value in (*sorted(values, key=lambda piece: piece.start), None):
        limit = value.start if value else message.size
        while i < limit:
            pieces.append(_piece_at(message, i, limit))
            i = pieces[-1].end
        if value:
            pieces.append(value)
            i = max(i, value.end)
    return [_pointing_back(message, pieces, n) or piece for n, piece in enumerate(pieces)]


def _pointing_back(message: Message, pieces: list[Piece], n: int) -> Piece | None:
    """In "yes, that treatment sounds good", the noun can only be something in the summary."""
    noun = pieces[n]
    if noun.role != "unknown" or not message.follows(noun.start, "demonstrative"):
        return None
    before = {piece.role for piece in pieces[:n]}
    following = next((piece for piece in pieces[n + 1 :] if piece.role != "filler"), noun)
    is_approved = "yes" in before and following.role == "yes"
    is_other = message.has(noun.start, "terms", "command")
    return Piece("filler", noun.start, noun.end) if is_approved and not is_other else None


def _role_of(message: Message, mention: Mention) -> str:
    """A "value" may only repeat what was agreed; a "limit" always asks for something."""
    bounded = any(message.follows(mention.start, side, GLUE) for side in ("after", "before"))
    exact = mention.kind in ("date", "time") or (mention.kind == "window" and mention.settled)
    return "value" if exact and not (bounded or mention.rejected) else "limit"


def _piece_at(message: Message, i: int, limit: int) -> Piece:
    """The longest phrase from `i` that stops short of the next value, which is at `limit`."""
    best = (i + 1, -len(_ROLES), "unknown")
    for role, (end, _) in message.starting[i].items():
        if role in _RANK and end <= limit and (end, _RANK[role]) > best[:2]:
            best = (end, _RANK[role], role)
    end, _, role = best
    if end <= (opener := question_opener(message, i)) <= limit:
        return Piece("question", i, opener)
    if limit < min(i + 6, message.size):
        cue = message.end_of(i, *_CUES)
        if (cue > end or role == "unknown") and cue > max(i, limit - 3):
            return Piece("filler", i, min(cue, limit))
    is_figure = role == "unknown" and message.has(i, "number", "digits")
    return Piece("figure" if is_figure else role, i, end)


def _hides_doubt(message: Message, pieces: list[Piece]) -> bool:
    """A doubt can lie across two harmless pieces: "I need to | confirm", "confirm | tomorrow"."""
    return "doubt" in message.roles and any(
        message.end_of(i, "doubt") > piece.end
        for piece in pieces
        if piece.role not in ("doubt", "no", "negation", "change")
        for i in range(piece.start, piece.end)
    )


def _is_finished(message: Message, pieces: list[Piece]) -> bool:
    """Little may follow the yes: "fine by me", but not "ok I need time", though all are fillers."""
    last = max(piece.end for piece in pieces if piece.role in _ASSENT)
    return Cursor(message, last).skip("pause", "polite", "closing", "enough").i == message.size


def _is_restatement(pieces: list[Piece]) -> bool:
    """ "Yes, Friday is right" approves the day that was said; "yes, Friday" may ask for another."""
    said = [piece.role for piece in pieces if piece.role not in _NEUTRAL]
    return said[0] == said[-1] == "yes"


def _is_yes_with_aside(message: Message, pieces: list[Piece]) -> bool:
    """A firm, finished yes and then a question of fact: "That's right. Where are you?"

    A mere "ok" before a question only acknowledges, and any other question may be a condition.
    """
    split = next(i for i, piece in enumerate(pieces) if piece.role not in _PLAIN)
    if pieces[split].role not in ("question", "contrast"):
        split = max((i for i in range(split) if pieces[i].role == "pause"), default=0)
    head, aside = {piece.role for piece in pieces[:split]}, pieces[split:]
    if not head & {"yes", "go_ahead"}:
        return False
    # "But how much is it?" is a doubt. Nobody's yes hangs on a phone number, though.
    if aside[0].role == "contrast" and "contact" in message.roles:
        aside = [piece for piece in aside[1:] if not message.has(piece.start, "contact")]
        return {piece.role for piece in aside} <= _NEUTRAL | _ASKING
    if not {piece.role for piece in aside} <= _PLAIN | _ASKING | {"unknown", "figure", "enough"}:
        return False
    unknown = [piece.start for piece in aside if piece.role == "unknown"]
    if any(message.has(i, "command") and not message.has(i, "topic") for i in unknown):
        return False
    return all(_asks_a_fact(message, sentence) for sentence in _sentences(message, aside))


def _sentences(message: Message, pieces: list[Piece]) -> list[list[Piece]]:
    sentences: list[list[Piece]] = [[]]
    for piece in pieces:
        sentences[-1].append(piece)
        if message.tokens[piece.start].text in (".", "?", "!", "\n"):
            sentences.append([])
    return sentences


def _asks_a_fact(message: Message, sentence: list[Piece]) -> bool:
    roles = {piece.role for piece in sentence}
    if roles <= _PLAIN:
        return True
    tokens = range(sentence[0].start, sentence[-1].end)
    if any(message.has(i, "topic") for i in tokens):
        terse = all(message.has(p.start, "contact") for p in sentence if p.role not in _NEUTRAL)
        return terse or bool(roles & {*_ASKING, "request"})  # terse: "The address, please"
    # With no known topic, it must ask outright, for nothing, and not about the booking itself.
    concerns_it = any(message.has(i, "request", "terms") for i in tokens)
    return "question" in roles and not concerns_it


def _is_no(message: Message, pieces: list[Piece], roles: set[str]) -> bool:
    """A refusal, or a request for something other than what was summarised."""
    first = next((p for p in pieces if p.role not in _NEUTRAL - {"request"}), None)
    if first is None:
        return False
    if first.role == "no":
        return not message.has(first.end, "query")
    offers = bool(roles & {"value", "limit", "figure"})
    if offers and roles & {*_CHANGING, *_REFUSING, "contrast"}:
        refuses = "ruled_out" in message.roles or not roles.isdisjoint({*_CHANGING, "no"})
        return refuses or "doubt" not in roles
    if first.role in ("yes", "ok"):  # "of course not", but not "yes, I haven't been before"
        plainly = roles.isdisjoint({"unknown", "doubt", *_ASKING}) or {"contrast", "no"} <= roles
        return plainly and bool(roles & _REFUSING)
    if roles & {"yes", "ok"} and not roles & {*_REFUSING, "unknown"}:  # "sorry, yes"
        return False
    if roles & {*_CHANGING, "no", "enough"}:
        return True
    if "doubt" in roles:
        return False
    if "negation" in roles:
        return not roles & _ASKING
    return message.asked == "confirm" and _asks_for_something_else(message, roles, offers)


def _asks_for_something_else(message: Message, roles: set[str], offers: bool) -> bool:
    """As in "Friday please", "is 5pm free?" or "I'd like it with Sam", but not "is it at 4?"."""
    requests = "request" in message.roles or "go_ahead" in roles
    if offers:
        return requests or "free" in message.roles or not roles & {"yes", "ok", *_ASKING}
    return requests and "unknown" in roles and not roles & _ASKING and "topic" not in message.roles


def _is_correction(roles: set[str], asked: str | None) -> bool:
    if not roles & {"value", "limit", "name"} or roles & {"unknown", "figure", "doubt"}:
        return False
    renames = "name_intro" in roles and asked not in (None, "name")
    return renames or bool(roles & (_CHANGING | _REFUSING | {"contrast"}))
