"""All that one bot can talk about: its flows, and the words that name them and its business."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from booking.appointments.business import Business
from booking.appointments.visit import ALSO, COMPANION
from booking.engine.flow import CONFIRM, Flow, Kind, steps_in_order
from booking.reading.glossary import Glossary, TermKind
from booking.reading.phrases import Phrases
from booking.text import words


class Script:
    def __init__(
        self,
        business: Business,
        flows: Mapping[str, Flow],
        kinds: Mapping[str, Kind | None],
        added: Mapping[str, Collection[str]],
    ) -> None:
        """`added`: each flow's slots that the bot supplied. A host's may bear the same names."""
        self.flows, self.kinds, self.added = flows, kinds, added
        self.steps = {name: steps_in_order(flow) for name, flow in flows.items()}
        services = business.services
        self.priced = {each.name for each in services if each.price}
        self.described = {each.name for each in services if each.description}
        self.timetabled = {each.name for each in services if each.timetable or each.classes}
        self.glossary = Glossary(business.language)
        self._name_the_business(business)
        for flow in flows.values():
            self._name_flow(business, flow)

    def _name_the_business(self, business: Business) -> None:
        if " " in business.name:  # a single word may well be a customer's name too
            self.glossary.add("business", business.id, [business.name])
        for service in business.services:
            self.glossary.add_service(service.name, [service.name, *service.aliases])
        for person in business.staff:
            self.glossary.add_person(person.name, person.aliases)
        triggers = {str(number): entry.triggers for number, entry in enumerate(business.faq)}
        for number, phrases in triggers.items():
            self.glossary.add("faq", number, phrases)
        self._add_synonyms(business, "faq", triggers)
        spellings = {each.name: [each.name, *each.aliases] for each in business.services}
        self._add_synonyms(business, "service", spellings)

    def _add_synonyms(
        self, business: Business, kind: TermKind, named: Mapping[str, Sequence[str]]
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
                self.glossary.add(kind, whole[0], groups[group])

    def _name_flow(self, business: Business, flow: Flow) -> None:
        language, add = business.language, self.glossary.add
        add("trigger", flow.name, [*flow.triggers, *language.triggers.get(flow.name, ())])
        add("hint", flow.name, language.hints.get(flow.name, ()))
        if self.kinds[flow.name] != flow.name:  # the lexicon has the built-in ones
            add("flow", flow.name, [flow.name, flow.label or flow.name])
        for slot, step in self.steps[flow.name].items():
            if slot in self.added[flow.name] and slot in (ALSO, COMPANION, "timezone"):
                continue
            if step.label or slot not in (CONFIRM, "appointment", *language.words):
                add("slot", slot, [step.label or language.labels.get(slot) or slot])
