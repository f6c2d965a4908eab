"""Yes, no or neither. A wrong yes books, so a yes must account for every word."""

from typing import NamedTuple

from booking.reading.mention import Mention
from booking.reading.message import LONGEST, Message
from booking.reading.questions import opens_question

# Of two phrases that are equally long, the role that comes first here wins.
_ROLES = (
    *("doubt", "no", "change", "contrast", "yes", "ok", "go_ahead", "negation", "move"),
    *("query", "request", "name_intro", "polite", "filler", "pause"),
)
_RANK = {role: -rank for rank, role in enumerate(_ROLES)}
_ASSENT = {"yes", "ok", "go_ahead"}
_NEUTRAL = {"polite", "filler", "pause", "request"}
_PLAIN = _ASSENT | _NEUTRAL
_RESTATED = {"value", "name", "name_intro"}
_CHANGING = {"change", "move"}
_REFUSING = {"no", "negation"}


class Piece(NamedTuple):
    role: str
    start: int
    end: int


class Answer(NamedTuple):
    confirm: bool | None
    agrees: bool
    correction: bool


def answer_of(message: Message, mentions: list[Mention], name: range) -> Answer:
    pieces = _pieces(message, mentions, name)
    roles = {piece.role for piece in pieces}
    correction = _is_correction(roles)
    if roles & _ASSENT and len(message.text) <= LONGEST:
        if roles <= _PLAIN or _is_yes_with_aside(message, pieces):
            return Answer(True, True, False)
        if roles <= _PLAIN | _RESTATED:
            return Answer(None, True, False)
    return Answer(False if _is_no(message, pieces, roles) else None, False, correction)


def _pieces(message: Message, mentions: list[Mention], name: range) -> list[Piece]:
    """The whole message, cut into the longest phrases known."""
    taken = {m.start: Piece(_role_of(message, m), m.start, m.end) for m in mentions}
    if name:
        taken[name.start] = Piece("name", name.start, name.stop)
    pieces, i = [], 0
    while i < message.size:
        piece = taken.get(i) or _piece_at(message, i, taken)
        pieces.append(piece)
        i = piece.end
    return pieces


def _role_of(message: Message, mention: Mention) -> str:
    bounded = any(
        message.follows(mention.start, r, ["article", "near"]) for r in ("after", "before")
    )
    exact = mention.kind in ("date", "time") or (mention.kind == "window" and mention.settled)
    return "value" if exact and not (bounded or mention.rejected) else "limit"


def _piece_at(message: Message, i: int, taken: dict[int, Piece]) -> Piece:
    here, best = message.starting[i], (i, 0, "unknown")
    for role, (end, _) in here.items():
        if role in _RANK and (end == i + 1 or taken.keys().isdisjoint(range(i, end))):
            best = max(best, (end, _RANK[role], role))
    if opens_question(message, i):
        end = max(here[role][0] for role in ("question", "question_start") if role in here)
        if end >= best[0] and taken.keys().isdisjoint(range(i, end)):
            return Piece("question", i, end)
    if best[2] == "unknown" and message.has(
        i, "at", "near", "on", "of", "article", "after", "before"
    ):
        cued = any(j in taken for j in range(i + 1, i + 4))
        return Piece("filler" if cued else "unknown", i, i + 1)
    return Piece(best[2], i, max(best[0], i + 1))


def _is_yes_with_aside(message: Message, pieces: list[Piece]) -> bool:
    """A firm, finished yes and then a question of fact: "That's right. Where are you?"

    A mere "ok" before a question only acknowledges, and any other question may be a condition.
    """
    split = next(i for i, piece in enumerate(pieces) if piece.role not in _PLAIN)
    if pieces[split].role != "question":
        split = max((i for i in range(split) if pieces[i].role == "pause"), default=0)
    head, aside = {piece.role for piece in pieces[:split]}, pieces[split:]
    if not head & {"yes", "go_ahead"}:
        return False
    if not {piece.role for piece in aside} <= _PLAIN | {"question", "query", "unknown"}:
        return False
    if any(message.has(i, "command") for p in aside if p.role == "unknown" for i in (p.start,)):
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
    about_facts = any(message.has(i, "topic") for i in tokens)
    return about_facts and bool(roles & {"question", "query", "request"})


def _is_no(message: Message, pieces: list[Piece], roles: set[str]) -> bool:
    said = [piece for piece in pieces if piece.role not in ("pause", "polite", "filler")]
    if not said:
        return False
    offers = bool(roles & {"value", "limit"})
    if (
        said[0].role == "no"
        and message.has(said[0].end, "pause")
        and not message.has(said[0].end, "query")
    ):
        return True
    if "doubt" in roles:
        return offers and bool(roles & (_CHANGING | {"no"}))
    asks = bool(roles & {"question", "query"})
    if roles & _CHANGING:
        return said[0].role not in _ASSENT or offers or not asks
    if roles & _REFUSING:
        hedged = said[0].role in _ASSENT and "unknown" in roles and "no" not in roles
        return not hedged and (said[0].role == "no" or offers or not asks)
    if roles & {"yes", "ok"}:
        return offers and "contrast" in roles
    return _asks_for_something_else(message, roles)


def _asks_for_something_else(message: Message, roles: set[str]) -> bool:
    """As in "Could we do Friday?", "I'd like it for three people"."""
    if "request" not in message.roles and "go_ahead" not in roles:
        return False
    if roles & {"value", "limit"}:
        return True
    return "unknown" in roles and not roles & {"question", "query"} and "topic" not in message.roles


def _is_correction(roles: set[str]) -> bool:
    if not roles & {"value", "limit", "name"} or roles & {"unknown", "doubt"}:
        return False
    return bool(roles & (_CHANGING | _REFUSING | {"contrast", "name_intro"}))
