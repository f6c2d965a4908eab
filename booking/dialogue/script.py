"""All that one bot can talk about: its flows, and the words that name them and its business."""

from collections.abc import Mapping

from booking.business import Business
from booking.flow import CONFIRM, Flow, Kind, steps_in_order
from booking.reading.glossary import Glossary


class Script:
    def __init__(
        self, business: Business, flows: Mapping[str, Flow], kinds: Mapping[str, Kind | None]
    ) -> None:
        self.flows, self.kinds = flows, kinds
        self.steps = {name: steps_in_order(flow) for name, flow in flows.items()}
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
        for number, entry in enumerate(business.faq):
            self.glossary.add("faq", str(number), entry.triggers)

    def _name_flow(self, business: Business, flow: Flow) -> None:
        language, add = business.language, self.glossary.add
        add("trigger", flow.name, [*flow.triggers, *language.triggers.get(flow.name, ())])
        add("hint", flow.name, language.hints.get(flow.name, ()))
        if self.kinds[flow.name] != flow.name:  # the lexicon has the built-in ones
            add("flow", flow.name, [flow.name, flow.label or flow.name])
        for slot, step in self.steps[flow.name].items():
            if step.label or slot not in (CONFIRM, "appointment", *language.words):
                add("slot", slot, [step.label or language.labels.get(slot) or slot])
