"""Yes, no or neither. A wrong yes books, so no clause of a yes may hold anything against it."""

from collections.abc import Sequence
from typing import Literal

from booking.reading.meanings import Piece
from booking.reading.mention import GLUE, Mention
from booking.reading.message import Cursor, Message
from booking.reading.result import Clause, Stance, Utterance
from booking.reading.splitting import question_opener

# Of two phrases that are equally long, the role that comes first here wins.
_ROLES = (
    *("doubt", "no", "change", "contrast", "yes", "ok", "go_ahead", "negation", "move"),
    *("enough", "query", "request", "name_intro", "polite", "filler", "pause", "thanks"),
)
_RANK = {role: -rank for rank, role in enumerate(_ROLES)}
_ASSENT = {"yes", "ok", "go_ahead"}
_NEUTRAL = {"polite", "thanks", "filler", "pause", "request"}
_RESTATED = {"value", "named", "name_intro"}
_AGREEABLE = _ASSENT | _NEUTRAL | _RESTATED | {"enough"}
_CHANGING = {"change", "move"}
_ASKING = {"question", "query"}
_REFUSING = {"no", "negation"}
_OBJECTIONS = frozenset(
    {*_CHANGING, "no", "limit", "cancel", "reschedule", "recurring"}
    | {"wait", "give_up", "amend", "call_me", "relative"}
)
_HEDGING = ("contrast", "negation", "supposing", "obscure", "talk")
_ABOUT_THE_BOOKING = (
    *("appointment", "book", "attend", "want", "available", "with", "trade", "relative"),
    *("date", "time", "name", "staff", "others", "other_days"),
)
_ORDERING = (
    *("want", "request", "propose", "book", "attend", "with", "and", "just", "figure", "rather"),
    *("another", "as_well", "instead", "name", "date", "time", "price", "cost", "regret", "or"),
    *("therefore", "keep", "beforehand", "someday", "check"),
)
_SHORTEST_REMARK = 4  # words; fewer may be an order, as in "beard trim"
# Words that belong to the value after them.
_CUES = (*GLUE, "to", "from", "after", "before", "onwards", "within", "in_month", "with", "title")


def pieces_of(message: Message, mentions: list[Mention], names: list[range]) -> list[Piece]:
    """The whole message, cut into values and the longest phrases that bear on a yes or a no."""
    values = [Piece(_role_of(message, m), m.start, m.end) for m in mentions]
    values += [Piece("named", name.start, name.stop) for name in names]
    pieces, i = [], 0
    for value in (*sorted(values, key=lambda piece: piece.start), None):
        limit = value.start if value else message.size
        while i < limit:
            pieces.append(_piece_at(message, i, limit))
            i = pieces[-1].end
        if value:
            pieces.append(value)
            i = max(i, value.end)
    return pieces


def stance_of(message: Message, pieces: list[Piece], asks: bool) -> Stance | None:
    """Of one clause, given its pieces."""
    roles = {piece.role for piece in pieces}
    if "doubt" in roles or _hides_doubt(message, pieces):
        return "doubt"
    if asks:
        return None
    if "no" in roles:
        return "no"
    if not roles & _ASSENT or not message.is_short or not _is_finished(message, pieces):
        return None
    if not roles <= _AGREEABLE and not _approves_of_it(message, pieces):
        return None
    return "ok" if roles & _ASSENT == {"ok"} else "yes"


def agreement(clauses: Sequence[Clause]) -> Literal["yes", "ok"] | None:
    """A firm "yes" or a mere "ok", provided that any values in the message are those agreed."""
    stances = {clause.stance for clause in clauses}
    if not stances & {"yes", "ok"}:
        return None
    is_firm = "yes" in stances
    if any(stands_against(clause, is_firm) for clause in clauses):
        return None
    return "yes" if is_firm else "ok"


def stands_against(clause: Clause, is_firm: bool) -> bool:
    """Whether this clause keeps a yes elsewhere in the message from counting."""
    if clause.stance == "no":
        return True
    if clause.has("call_me") and clause.has("once", "code"):  # "call me when it's ready"
        return bool(clause.when) or clause.has("beforehand", "contrast")
    is_a_step = clause.has("beforehand", "book", "someday")  # "where is it, before I book?"
    if clause.stance == "doubt" and (is_a_step or not _asks_a_fact(clause)):
        return True
    is_all_there_is = clause.is_plain and not clause.asks and not clause.has("enough")
    if not is_firm and not is_all_there_is and not _asks_the_way(clause):
        return True  # an "ok" may only acknowledge
    if clause.stance in ("yes", "ok") or _is_good_manners(clause) or _is_chatter(clause):
        return False
    if clause.has(*_OBJECTIONS) or (clause.when and clause.has("because", "having")):
        return True  # a reason's day or time is not compared with the summary's
    if clause.has("contrast") and not _asks_the_way(clause):  # "but how much is it?"
        return True
    if clause.faq and not clause.has_values and not clause.has("negation", "want"):
        return False
    if clause.has("topic"):
        return bool(clause.when) or not (_asks_a_fact(clause) or clause.has("contact"))
    if _asks_about_the_place(clause):
        return False
    if clause.has("negation", "another", "supposing", "talk") or clause.staff.stranger:
        return True
    if clause.asks:
        is_about_it = clause.has_values or clause.has("terms", "want", "available")
        return is_about_it or clause.has("yes", "ok")
    if clause.has("want", "request", "figure"):
        return not (clause.is_plain and clause.has("book", "appointment"))
    may_ask_for_more = clause.has_values or clause.has("and", "trade", "therefore", "keep")
    return not clause.is_plain and (may_ask_for_more or clause.has("obscure"))


def _is_chatter(clause: Clause) -> bool:
    """A whole remark that asks for nothing, as in "my wife is going to love it"."""
    if clause.asks or clause.has_values or len(clause.text.split()) < _SHORTEST_REMARK:
        return False
    return not clause.has(*_OBJECTIONS - {"relative"}, *_ORDERING, *_HEDGING)


def _asks_about_the_place(clause: Clause) -> bool:
    """As in "do you do nails too?" and "what are your hours?"."""
    is_about_it = clause.has_values or clause.staff.stranger or clause.has(*_ABOUT_THE_BOOKING)
    if not clause.asks or is_about_it or clause.has(*_HEDGING):
        return False
    return clause.has("offer", "hours") or bool(clause.unknown and not clause.has("propose"))


def _is_good_manners(clause: Clause) -> bool:
    """As in "thanks for fitting me in" and "sorry for all the questions"."""
    is_only_polite = clause.has("polite") and "padding" in clause.only and not clause.has("change")
    is_more = clause.has(*_OBJECTIONS - {"change"}, "contrast", "negation", "want") or clause.asks
    return is_only_polite or (clause.has("thanks_for") and not is_more and not clause.has_values)


def _asks_the_way(clause: Clause) -> bool:
    """Nobody's yes hangs on an address or a phone number."""
    return clause.has("contact") and _asks_a_fact(clause) and not clause.has("price")


def _asks_a_fact(clause: Clause) -> bool:
    if not clause.has("topic") or (clause.has("supposing") and not clause.has("question")):
        return False
    if clause.asks or clause.has("and"):
        return True
    # "I need the address" asks for one, and "I need wheelchair access" does not.
    is_a_need = clause.has("therefore") or (clause.unknown and not clause.has("contact"))
    return clause.has("want", "request", "check") and not is_a_need


def yes_or_no(said: Utterance) -> bool | None:
    """The answer to a question of fact, which may go on: "no, I've been before"."""
    if said.has("go_ahead") and not said.has("yes", "no"):  # that answers an offer, not a question
        return None
    if agreement(said.clauses):
        return True
    first, *rest = said.clauses or [Clause("")]
    hedges = ("contrast", "supposing", "wait")  # "yes, no buses run here" has none
    is_hedged = any(c.has(*hedges) or (c.has("no") and not c.unknown) for c in rest)
    if first.stance == "yes" and first.has("plain_yes"):
        return None if is_hedged else True
    if first.stance == "no":
        return False
    # "Thursday, not Friday" would refuse a summary, but is about something else here.
    is_about_this = not said.has("plain_yes", "value", "limit", "figure", "wait")
    return False if said.refuses and is_about_this else None


def confirmation(said: Utterance) -> bool | None:
    """The answer to a summary that is not known: "yes, Friday is right", but not "yes, Friday"."""
    if not agreement(said.clauses):
        return False if said.refuses else None
    stated = [clause for clause in said.clauses if clause.has_values]
    is_approved = all(each.stance == "yes" and not each.has("plain_yes") for each in stated)
    return True if not stated or (is_approved and said.has("plain_yes")) else None


def refuses(message: Message, pieces: list[Piece]) -> bool:
    """A refusal, or a request for something other than what was summarised."""
    roles = {piece.role for piece in pieces}
    first = next((p for p in pieces if p.role not in _NEUTRAL - {"request"}), None)
    if first is None or _hides_doubt(message, pieces):
        return False
    if first.role == "no":
        return not message.has(first.end, "query")
    offers = bool(roles & {"value", "limit", "figure"})
    if offers and roles & {*_CHANGING, *_REFUSING, "contrast"}:
        objects = "ruled_out" in message.roles or not roles.isdisjoint({*_CHANGING, "no"})
        return objects or "doubt" not in roles
    if first.role in ("yes", "ok"):  # "of course not", but not "yes, I haven't been before"
        plainly = roles.isdisjoint({"unknown", "doubt", *_ASKING}) or {"contrast", "no"} <= roles
        return plainly and bool(roles & _REFUSING)
    if roles & {"yes", "ok"} and not roles & {*_REFUSING, "unknown"}:  # "sorry, yes"
        return False
    if roles & {*_CHANGING, "no", "enough"}:
        return True
    if roles & {"doubt", "negation"}:
        return roles.isdisjoint({"doubt", *_ASKING})
    return message.asked == "confirm" and _asks_for_something_else(message, roles, offers)


def _asks_for_something_else(message: Message, roles: set[str], offers: bool) -> bool:
    """As in "Friday please", "is 5pm free?" or "I'd like it with Sam", but not "is it at 4?"."""
    requests = "request" in message.roles or "go_ahead" in roles
    if offers:
        return requests or "free" in message.roles or not roles & {"yes", "ok", *_ASKING}
    return requests and "unknown" in roles and not roles & _ASKING and "topic" not in message.roles


def _role_of(message: Message, mention: Mention) -> str:
    """A "value" may only repeat what was agreed; a "limit" always asks for something."""
    bounded = message.follows(mention.start, "after|before", GLUE)
    exact = mention.kind in ("date", "time") or (mention.kind == "window" and mention.settled)
    return "value" if exact and not (bounded or mention.rejected) else "limit"


def _piece_at(message: Message, i: int, limit: int) -> Piece:
    """The longest phrase from `i` that stops short of the next value, which is at `limit`."""
    best = (i + 1, -len(_ROLES), "unknown")
    for role, (end, _) in message.starting[i].items():
        is_better = role in _RANK and end <= limit and (end, _RANK[role]) > best[:2]
        # The "do" of "yes please do you take cards?" begins the question.
        if is_better and (end == i + 1 or question_opener(message, end - 1) <= end):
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
    if any(piece.role in _RESTATED for piece in pieces):
        return True
    end = pieces[-1].end
    trailing = ("pause", "polite", "thanks", "closing", "enough")
    return Cursor(message, last).skip(*trailing, until=end).i >= end


def _approves_of_it(message: Message, pieces: list[Piece]) -> bool:
    """In "that treatment sounds good", the unknown word can only be something in the summary."""
    strange = [piece for piece in pieces if piece.role not in _AGREEABLE]
    points_back = any(message.has(piece.start, "demonstrative") for piece in pieces[:2])
    points_back |= message.has(pieces[0].start, "you")  # "you've summed it up correctly"
    is_harmless = all(
        piece.role == "unknown" and not message.has(piece.start, "terms", "command")
        for piece in strange
    )
    return points_back and is_harmless and len(strange) <= 2
