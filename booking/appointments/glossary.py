"""The words that name a business, its services, its staff and its answers, for the reader."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from booking.appointments.business import Business
from booking.reading.glossary import Glossary, TermKind
from booking.reading.phrases import Phrases
from booking.reading.plain import read_plain
from booking.text import words

_SHORTEST_NEED = 3  # letters


def add_business(glossary: Glossary, business: Business, flows: Iterable[str]) -> None:
    if " " in business.name:  # a single word may well be a customer's name too
        glossary.add("business", business.id, [business.name])
    spellings = {each.name: [each.name, *each.aliases] for each in business.services}
    for name, names in spellings.items():
        glossary.add_service(name, names)
    for person in business.staff:
        glossary.add_person(person.name, person.aliases)
    triggers = {str(number): entry.triggers for number, entry in enumerate(business.faq)}
    for number, phrases in triggers.items():
        glossary.add("faq", number, phrases)
    _add_synonyms(glossary, business, "faq", triggers)
    _add_synonyms(glossary, business, "service", spellings)
    for name, phrases in _needs(business).items():
        glossary.add("need", name, phrases)
    for flow in flows:
        glossary.add("trigger", flow, business.language.triggers.get(flow, ()))
        glossary.add("hint", flow, business.language.hints.get(flow, ()))


def _needs(business: Business) -> dict[str, list[str]]:
    """How customers describe each service: as the language has it, and as the owner does."""
    language, found = business.language, defaultdict[str, list[str]](list)
    for called, phrases in language.words.get("needs", {}).items():
        find, services = Phrases([called]).find, business.services
        named = [s for s in services if any(find(words(" ".join([s.name, *s.aliases]))))]
        described = [s for s in services if any(find(words(s.description or "")))]
        for service in named or (described if len(described) == 1 else ()):
            found[service.name] += phrases
    owners = defaultdict(set)
    for service in business.services:
        for word in read_plain(service.description or "", language).unknown:
            owners[word.removesuffix("s")].add(service.name)
    for word, (name, *others) in owners.items():
        found[name] += [] if others or len(word) < _SHORTEST_NEED else [f"{word}|{word}s"]
    return found


def _add_synonyms(
    glossary: Glossary, business: Business, kind: TermKind, named: Mapping[str, Sequence[str]]
) -> None:
    """Give each group of synonyms to the one entry that uses a word of it.

    An owner who has written "address" means "whereabouts are you?" too.
    """
    if not named:
        return
    groups = business.language.words.get("synonyms", {})
    synonyms, owners = Phrases(), defaultdict(set)
    for group, phrases in groups.items():
        for phrase in phrases:
            synonyms.add(phrase, group)
    for key, spellings in named.items():
        for said in map(words, spellings):
            # A service that has the word in a longer name ("Beard trim") has a claim to it too.
            for match in synonyms.find(said):
                owners[match.value].add((key, match.size == len(said)))
    for group, claims in owners.items():
        whole = [key for key, is_whole in claims if is_whole]
        if whole and len({key for key, _ in claims}) == 1:
            glossary.add(kind, whole[0], groups[group])
