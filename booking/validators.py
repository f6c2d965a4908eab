"""Ready validators, for `Step(...)`. Each accepts typed text, and the value that it stores."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from booking.engine.context import IntentContext, turn_of
from booking.engine.flow import CONFIRM, Validator
from booking.engine.replies import FollowUp, Invalid, Option
from booking.errors import BookingError
from booking.reading import read_choice, read_number
from booking.reading.answers import yes_or_no
from booking.reading.clauses import read_clauses
from booking.text import words

__all__ = ["choice", "email", "free_text", "number", "optional", "phone", "several", "yes_no"]

_EMAIL = re.compile(r"(?<![\w.+%'@-])[\w.+%'-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}(?![\w@])")
_PHONE = re.compile(r"[+(]?\d[\d ().\-–/]{3,28}\d")
_PHONE_DIGITS = range(7, 16)


def _plain(ctx: IntentContext, value: object) -> str:
    return turn_of(ctx).wording.plain(value)


@dataclass
class _WithOptions:
    """A validator that also gives its question buttons."""

    validate: Validator
    options: Callable[[IntentContext], list[Option]]
    show: Callable[[IntentContext, Any], str] = _plain

    def __call__(self, ctx: IntentContext, value: Any) -> Any:
        return self.validate(ctx, value)


def choice(
    *choices: str | Option, synonyms: Mapping[str, Sequence[str]] | None = None
) -> Validator:
    """One of these: tapped, named in a sentence, or given by position. Stores its value.

    `synonyms` gives other words for a choice, by its value.
    """
    options = [Option(each, each) if isinstance(each, str) else each for each in choices]
    if not options or not all(isinstance(each, Option) for each in options):
        raise BookingError(
            'choice() takes texts or Options, as in choice("A", "B") or choice(*names).'
        )
    labels = {option.value: option.label for option in options}
    spellings = {value: [label] for value, label in labels.items()}
    for value, others in (synonyms or {}).items():
        if value not in labels or isinstance(others, str):
            raise BookingError(f"synonyms[{value!r}] must be a list, for the value of a choice.")
        spellings[value] += others
    # Among labels such as "2 hours", a number must not be taken for a position.
    has_digits = any(c.isdigit() for label in labels.values() for c in label)
    numbered = {} if has_digits else {str(n): each.value for n, each in enumerate(options, 1)}

    def validate(ctx: IntentContext, value: object) -> str:
        text = str(value).strip()
        if text in labels:
            return text
        if len(wanted := read_choice(text, ctx.business.language, spellings)) == 1:
            return wanted[0]
        if text in numbered:
            return numbered[text]
        listed = ctx.business.language.either(list(labels.values()))
        raise Invalid(turn_of(ctx).message("NEED_CHOICE", options=listed), options)

    return _WithOptions(validate, lambda _: options, lambda _, value: labels.get(value, str(value)))


def yes_no() -> Validator:
    """Stores true or false."""

    def validate(ctx: IntentContext, value: object) -> bool:
        if isinstance(value, bool):
            return value
        answer = yes_or_no(read_clauses(str(value), ctx.business.language, ctx.now, CONFIRM))
        if answer is None:
            raise Invalid(turn_of(ctx).message("NEED_YES_OR_NO"))
        return answer

    return _WithOptions(validate, lambda ctx: [_button(ctx, "yes"), _button(ctx, "no")])


def number(low: float | None = None, high: float | None = None, *, whole: bool = True) -> Validator:
    """The one number in the message, between these bounds."""

    def validate(ctx: IntentContext, value: object) -> float:
        found = _number_in(ctx, value)
        if whole and not found.is_integer():
            raise Invalid(turn_of(ctx).message("NEED_WHOLE_NUMBER"))
        if low is not None and found < low:
            raise Invalid(turn_of(ctx).message("NUMBER_TOO_LOW", limit=low), understood=True)
        if high is not None and found > high:
            raise Invalid(turn_of(ctx).message("NUMBER_TOO_HIGH", limit=high), understood=True)
        return int(found) if found.is_integer() else found

    return validate


def email() -> Validator:
    """The one address in the message, with its domain in lower case."""

    def validate(ctx: IntentContext, value: object) -> str:
        found = _EMAIL.findall(str(value))
        if len(found) != 1 or ".." in found[0]:
            raise Invalid(turn_of(ctx).message("NEED_EMAIL"))
        mailbox, _, domain = found[0].partition("@")
        return f"{mailbox}@{domain.lower()}"

    return validate


def phone() -> Validator:
    """The one number of 7 to 15 digits in the message, as it was typed."""

    def validate(ctx: IntentContext, value: object) -> str:
        found = [n for n in _PHONE.findall(str(value)) if sum(map(str.isdigit, n)) in _PHONE_DIGITS]
        if len(found) != 1:
            raise Invalid(turn_of(ctx).message("NEED_PHONE"))
        return str(found[0])

    return validate


def free_text(max_length: int = 1000) -> Validator:
    """Any text with a word in it."""

    def validate(ctx: IntentContext, value: object) -> str:
        if not words(text := str(value).strip()):
            raise Invalid(turn_of(ctx).message("NOT_UNDERSTOOD"))
        if len(text) > max_length:
            raise Invalid(turn_of(ctx).message("NEED_SHORTER", limit=max_length), understood=True)
        return text

    return validate


def optional(inner: Validator) -> Validator:
    """Lets the customer skip the slot, which stores false."""

    async def validate(ctx: IntentContext, value: object) -> Any:
        if value is False or _is_only(ctx, value, "skip"):
            return False
        return await turn_of(ctx).call(inner, value)

    def show(ctx: IntentContext, value: object) -> str:
        return "" if value is False else _show(inner, ctx, value)

    return _WithOptions(validate, lambda ctx: [*_options(inner, ctx), _button(ctx, "skip")], show)


def several(inner: Validator) -> Validator:
    """Collects one answer a message until the customer is done, and then stores the list."""

    async def validate(ctx: IntentContext, value: object) -> list[Any]:
        turn = turn_of(ctx)
        if isinstance(value, list):
            return [await turn.call(inner, item) for item in value]
        so_far, slot = turn.draft.items, turn.step or ""
        if _is_only(ctx, value, "done"):
            return so_far.pop(slot, [])
        if value is ctx.slots.get(slot):  # a recheck of something that is no list
            raise Invalid(turn.message("NOT_UNDERSTOOD"))
        item = await turn.call(inner, value)
        so_far.setdefault(slot, []).append(item)
        raise FollowUp(turn.message("ANYTHING_ELSE"), [*_options(inner, ctx), _button(ctx, "done")])

    def show(ctx: IntentContext, value: list[Any]) -> str:
        return ", ".join(_show(inner, ctx, item) for item in value)

    return _WithOptions(validate, lambda ctx: _options(inner, ctx), show)


def _number_in(ctx: IntentContext, value: object) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    if (found := read_number(str(value), ctx.business.language)) is None:
        raise Invalid(turn_of(ctx).message("NEED_NUMBER"))
    return found


def _is_only(ctx: IntentContext, value: object, role: str) -> bool:
    if value == turn_of(ctx).wording.label(role):
        return True
    return read_clauses(str(value), ctx.business.language, ctx.now).is_only(role)


def _button(ctx: IntentContext, name: str) -> Option:
    label = turn_of(ctx).wording.label(name)
    return Option(label, label)


def _options(inner: Validator, ctx: IntentContext) -> list[Option]:
    return inner.options(ctx) if isinstance(inner, _WithOptions) else []


def _show(inner: Validator, ctx: IntentContext, value: object) -> str:
    return (inner.show if isinstance(inner, _WithOptions) else _plain)(ctx, value)
