"""The business file's `[[questions]]`, as steps."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from booking import IntentContext, Step, validators
from booking.appointments.business import Business, Question
from booking.appointments.visit import guests_in
from booking.engine.flow import Validator
from booking.reading import read_contacts

_VALIDATORS: dict[str, Callable[..., Validator]] = {
    "text": validators.free_text,
    "phone": validators.phone,
    "email": validators.email,
    "number": partial(validators.number, whole=False),
    "yes_no": validators.yes_no,
    "choice": validators.choice,
}
_ATTEMPTS = {
    "phone": re.compile(r"(\d[ ().-]{0,2}){5}|^\d{3,}$"),
    "email": re.compile(r"@|\w\.\w\w"),
}


def steps_for(business: Business) -> dict[str, Step]:
    return {each.slot: _step(business, each) for each in business.questions}


def _step(business: Business, question: Question) -> Step:
    # A number or an address can be told apart in any message, if only one question wants it.
    is_only = sum(each.kind == question.kind for each in business.questions) == 1
    is_recognisable = is_only and question.kind in ("phone", "email")
    is_for_some = question.services is not None and len(business.services) > 1
    return Step(
        _VALIDATORS[question.kind](*question.choices),
        ask=question.ask,
        extract=partial(_contact, question) if is_recognisable else None,
        free_text=True,
        when=partial(_is_for_a_service, question) if is_for_some else None,
        label=question.label,
        remember=question.remember,
    )


def _contact(question: Question, ctx: IntentContext) -> str | None:
    """When it is asked for, any attempt at it goes to the validator, which says what is wrong."""
    if ctx.asked == question.slot:
        return ctx.text if _ATTEMPTS[question.kind].search(ctx.text) else None
    found = read_contacts(ctx.text)[question.kind]
    return found[0] if len(found) == 1 else None


def _is_for_a_service(question: Question, slots: Mapping[str, Any]) -> bool:
    wanted = (service for guest in guests_in(slots) for service in guest.services)
    return any(service in (question.services or ()) for service in wanted)
