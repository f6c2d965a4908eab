"""The phrases that say what a customer wants, and which of them are denied."""

from collections.abc import Container

import msgspec

from booking.locales.lexicon import MEANINGS
from booking.reading.mention import Mention
from booking.reading.message import Message

_DENIABLE = frozenset(
    {"book", "cancel", "reschedule", "move", "attend", "want", "instead", "rather", "talk"}
    | {"call_me", "back_to_bot", "erase", "person", "late", "keep", "drop", "another"}
)
# What may stand between a "not" and the verb that it denies: "don't really want to cancel".
_BRIDGES = ("negated_verb", "want", "filler", "attend")
_OWNED, _OWNED_WITHIN = ("appointment", "trade", "all_of_them", "other_one", "digits"), 4


class Piece(msgspec.Struct):
    role: str
    start: int
    end: int
    is_denied: bool = False


def meanings_in(message: Message, names: Container[int], mentions: list[Mention]) -> list[Piece]:
    """Those outside names. A phrase inside a longer one does not count: "see" in "see you"."""
    found: list[Piece] = []
    denials: set[int] = set()
    reach = 0
    for i, here in enumerate(message.starting):
        if i in names or not (roles := MEANINGS.intersection(here)):
            continue
        end = message.end_of(i, *roles)
        if end <= reach:
            continue
        reach = end
        is_denied = bool(denials) and message.start_of(i, "denial", _BRIDGES) in denials
        for role in roles:
            if here[role][0] == end:
                found.append(Piece(role, i, end, is_denied and role in _DENIABLE))
                if role == "denial":
                    denials.add(i)
    dated = {i for mention in mentions for i in range(mention.start, mention.end)}
    return [each for each in found if _holds(message, each, names, dated)]


def _holds(message: Message, meaning: Piece, names: Container[int], dated: set[int]) -> bool:
    if meaning.role == "greeting":  # "evening" is one only when it is no time
        return meaning.start not in dated
    if meaning.role == "hours":  # "in two hours"
        return not message.follows(meaning.start, "number|few")
    if meaning.role == "goodbye" and message.has(meaning.end - 1, "time_off"):  # "I'm off Friday"
        return meaning.end not in dated
    if meaning.role == "supposing":
        is_accented = not message.typed(meaning.start, meaning.start + 1).isascii()
        is_a_yes = is_accented and message.has(meaning.start, "condition")  # "sí quiero"
        return not is_a_yes and not message.follows(meaning.start, "wondering")
    if meaning.role == "recalled":  # "lo mismo que la vez pasada" asks for it again
        return not message.follows(meaning.start, "usual", ["than", "of"])
    if meaning.role == "stand_in":  # "the Tuesday one", "la del martes"
        beside = meaning.start - 1, meaning.end, meaning.end + 1
        return meaning.start not in dated and not dated.isdisjoint(beside)
    if meaning.role != "mine" or message.has(meaning.end, "pause", "to", "and", "contrast"):
        return True
    # "My Tuesday cut" is an appointment, and "my annual leave" is not.
    following = range(meaning.end, min(meaning.end + _OWNED_WITHIN, message.size))
    owned = (i in names or i in dated or message.has(i, *_OWNED) for i in following)
    return any(owned) or message.follows(meaning.start, "appointment")
