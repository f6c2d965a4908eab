"""A bot's own words: its services and staff, its FAQ, and its flows and their slots."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import Literal, NamedTuple

from booking.locales import Language
from booking.reading.message import Cursor, Message
from booking.reading.phrases import Phrases
from booking.reading.rejection import is_taken_back
from booking.reading.result import Named
from booking.text import words

TermKind = Literal["service", "staff", "faq", "trigger", "hint", "flow", "slot", "business", "need"]
_TYPO = 0.86  # "limpiesa" is Limpieza, but "exodoncia" is not Endodoncia
_MOST_TYPOS = 6
_SHORTEST_STEM = 3  # a shorter name with an ending is another word: "Y" and "yes"
_LINKS = ("with", "title", "doctor", "dot", "article", "one", "filler", "negated_verb", "want")
_ANSWER_ENDS = ("pause", "polite", "change", "and", "at", "on", "with")
_LONGEST_STRANGER = 3


class Term(NamedTuple):
    kind: TermKind
    key: str
    is_part: bool = False  # one word of a longer name


class Found(NamedTuple):
    term: Term
    tokens: range
    size: int


class Glossary:
    def __init__(self, language: Language) -> None:
        self._phrases = Phrases()
        self._titles = set(words(" ".join(language.words.get("title", ()))))
        self._ands = words(" ".join(language.words.get("and", ())))
        self._service_words: dict[str, list[Term]] = {}

    def add(self, kind: TermKind, key: str, phrases: Iterable[str]) -> None:
        for phrase in phrases:
            self._phrases.add(phrase, Term(kind, key))

    def add_service(self, name: str, spellings: Sequence[str]) -> None:
        """The words of the first spelling may also stand alone: "beard" for "Beard trim"."""
        for spelling in spellings:
            self.add("service", name, self._spellings(spelling))
            if len(said := words(spelling)) == 1:
                self._service_words.setdefault(said[0], []).append(Term("service", name))
        for word in words(spellings[0]) if words(spellings[0])[1:] else ():
            part = Term("service", name, is_part=True)
            if word[2:] and word not in self._ands:
                self._service_words.setdefault(word, []).append(part)
                self._phrases.add(f"{word}|{word}s|{word}d|{word}ed", part)

    def add_person(self, name: str, aliases: Sequence[str] = ()) -> None:
        parts = [word for word in words(name) if word[1:] and word not in self._titles]
        self.add("staff", name, [*aliases, *([name, " ".join(parts)] if parts[1:] else [])])
        for word in parts or words(name):
            self._phrases.add(f"{word}|{word}s", Term("staff", name, is_part=True))

    def find(self, message: Message) -> list[Found]:
        found = [Found(m.value, range(m.start, m.end), m.size) for m in message.find(self._phrases)]
        found += self._misspelt_services(message, {i for each in found for i in each.tokens})
        found = list(_longest(found))
        times_named = Counter(each.term for each in found)  # "oil changed" is two parts of one name
        repeated = {term for term, n in times_named.items() if n > 1 and term.kind == "service"}
        return [each for each in found if each.term in repeated or _is_meant(message, each)]

    def _spellings(self, name: str) -> Iterator[str]:
        """So that "cut & colour" is "Cut and colour", and "blowdry" is "Blow dry"."""
        bare = [word for word in words(name) if word not in self._ands]
        for each in name, " ".join(bare), "".join(bare):
            yield each
            stem = each.removesuffix("s")
            if len(stem) >= _SHORTEST_STEM:
                yield from (stem, f"{each}s", f"{each}es", f"{stem}ed", f"{stem}'d", f"{stem}ing")
        for word in self._ands if "&" in name or "+" in name else ():
            yield name.replace("&", f" {word} ").replace("+", f" {word} ")

    def _misspelt_services(self, message: Message, taken: set[int]) -> list[Found]:
        """Never a person: one letter is all that tells many names apart."""
        found = []
        tokens = range(message.size if self._service_words else 0)
        sound, known = message.vocabulary.sound, message.vocabulary.words
        unknown = [
            i for i in tokens if message.is_unknown(i) or message.tokens[i].text not in known
        ]
        for i in [i for i in unknown if i not in taken][:_MOST_TYPOS]:
            typed, heard = message.tokens[i].text, sound(message.tokens[i].text)
            alike = [word for word in self._service_words if word[0] == typed[0]]
            forms = [word for word in self._service_words if sound(word) == heard]
            forms = forms or [word for word in alike if _is_a_form_of(typed, word)]
            match forms or get_close_matches(typed, alike, 2, _TYPO):
                case [only]:
                    found += [Found(term, range(i, i + 1), 1) for term in self._service_words[only]]
        return found


def _is_a_form_of(typed: str, word: str) -> bool:
    """As "physiotherapy" and "phsyio" are of "physio", and "endo" is of "endodoncia"."""
    shorter, longer = sorted((typed, word), key=len)
    is_a_stem = longer.startswith(shorter) and len(shorter) > (3 if shorter == typed else 5)
    return is_a_stem or (len(word) > 4 and sorted(typed) == sorted(word))


def _longest(found: list[Found]) -> Iterator[Found]:
    """A name inside a longer one does not count, as "Cut" does not in "Cut and colour"."""
    names = [each for each in found if each.term.kind in ("service", "staff", "business")]
    reach: dict[tuple[TermKind, int], tuple[int, bool]] = {}
    for each in names:
        for i in each.tokens:
            key = each.term.kind, i
            reach[key] = max(reach.get(key, (0, False)), (len(each.tokens), not each.term.is_part))
    for each in found:
        own = len(each.tokens), not each.term.is_part
        if all(reach.get((each.term.kind, i), own) == own for i in each.tokens):
            yield each


def _is_meant(message: Message, found: Found) -> bool:
    """A part of a name counts unless it is likelier an everyday word, or part of another name."""
    if not found.term.is_part:
        return True
    i = found.tokens.start
    if found.term.kind == "service":
        size = 0 if message.has(i, "appointment", "service") else len(message.tokens[i].text)
        if message.asked == "service":
            return size > 4 or not message.has(i, "filler", "padding")
        is_qualified = any(message.is_unknown(j) for j in (i - 1, found.tokens.stop))
        is_generic = message.has(i, "service") and not message.has(i - 1, "verify", "call_me")
        is_apt = message.is_unknown(i) or message.has(i, "trade") or is_generic or size > 8
        return is_apt and not is_qualified
    if message.asked == "staff" or message.follows(i, "with|doctor|denial|except", ["dot"]):
        return True
    is_a_surname = i > 0 and message.is_capitalised(i - 1) and message.is_unknown(i - 1)
    is_a_word = not message.is_unknown(i) and message.starting[i].keys() != {"given_name"}
    return not is_a_surname and not is_a_word


def named(message: Message, found: list[Found]) -> Named:
    verdicts: dict[str, bool] = {}
    previous, end = "", 0
    for term, at, _ in sorted(found, key=lambda each: each.tokens.start):
        is_wanted = not _is_ruled_out(message, at, bool(previous))
        if previous and message.start_of(at.start, "or", _LINKS) == end:
            is_wanted = verdicts[previous]  # "not Jess or Tom"
        elif previous and is_wanted and is_taken_back(message, range(end, at.start), at.stop):
            verdicts[previous] = False
        verdicts[term.key], previous, end = is_wanted, term.key, at.stop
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
        if message.follows(i, "book|want|offer|appointment", over):
            end = i
            while end < min(i + _LONGEST_STRANGER, clause.stop) and message.is_unknown(end):
                end += 1
            return None if message.has(end, "appointment") else message.typed(i, end)
    return None


def _is_ruled_out(message: Message, tokens: range, is_second: bool) -> bool:
    if is_second and "prefer" in message.roles and message.follows(tokens.start, "than", _LINKS):
        return True
    if message.follows(tokens.start, "denial|except", _LINKS):
        return True
    if message.follows(tokens.start, "no") and not message.has(tokens.stop, *_ANSWER_ENDS):
        return True  # "no colour this time", but not the correction "no colour please"
    after = Cursor(message, tokens.stop)  # "con Vega no"
    return bool(after.take("denial")) and after.sees("pause", "polite", "contrast", "change")
