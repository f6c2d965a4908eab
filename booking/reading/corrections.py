"""How a message puts a value right, whatever kind of value that is."""

from collections.abc import Iterator

from booking.locales import Language
from booking.reading.message import Cursor, Message
from booking.reading.result import Utterance
from booking.text import words

CORRECTING = ("change", "instead", "rather")
_TAKING_BACK = ("change", "no", "denial", "except")
_LONGEST_AFTERTHOUGHT = 2  # words


def is_put_as_a_correction(said: Utterance) -> bool:
    """As "actually Friday" and "wait, Friday" are, but not "wait, let me check Friday"."""
    waits = [clause.has("wait", "doubt") for clause in said.clauses]
    return said.has(*CORRECTING) or (waits == [True, False] and said.has("wait"))


def afterthoughts(text: str, language: Language) -> Iterator[tuple[str, str]]:
    """What may be meant, and what taken back: "3" and "2", in "2, no wait, 3" or "3, not 2"."""
    message = Message(text, language)
    for i in range(1, message.size):
        if not 0 < (end := message.end_of(i, *_TAKING_BACK)) < message.size:
            continue
        first, second = message.typed(0, i), message.typed(end, message.size)
        if len(words(second)) > _LONGEST_AFTERTHOUGHT:
            continue
        if message.has(i, "except") or not message.has(i, "change", "no"):
            yield first, second
        elif message.end_of(i, "denial") < end or message.has(end, "pause"):
            yield second, first  # but the Spanish "2, no 3" can mean either


def corrects_a_number(text: str, language: Language) -> bool:
    """Whether it is no more than "make it 4" or "yes, but 3"."""
    message = Message(text, language)
    if message.roles.isdisjoint((*CORRECTING, "contrast")):
        return False
    lead_ins = (*CORRECTING, "contrast", "yes", "no", "pause", "polite", "padding")
    cursor = Cursor(message, 0).skip(*lead_ins)
    if cursor.take("number") is None:
        return False
    return cursor.skip("change", "pause", "polite").i >= message.size


def declines(text: str, thing: str, language: Language) -> bool:
    """As "no children" and "we don't need breakfast" do, but not "no, breakfast"."""
    message, name = Message(text, language), words(thing)
    for i in range(message.size):
        if end := message.end_of(i, "no", "denial"):
            start = Cursor(message, end).skip("want", "request").i
            if [each.text for each in message.tokens[start : start + len(name)]] == name:
                return not message.has(start + len(name), "is", "query")
    return False
