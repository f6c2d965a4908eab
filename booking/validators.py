"""Ready validators, for `Step(...)`. Each accepts typed text, and the value that it stores."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from booking.context import IntentContext, settled
from booking.errors import BookingError
from booking.mentions import mentions
from booking.replies import FollowUp, Invalid, Option
from booking.steps import CONFIRM, Validator, plain
from booking.text import words

__all__ = ["choice", "email", "free_text", "number", "optional", "several", "yes_no"]

_NUMBER = re.compile(r"(?<![\w.,])-?\d[\d.,]{0,30}(?<![.,])")
_EMAIL = re.compile(r"(?<![\w.+%'@-])[\w.+%'-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}(?![\w@])")
_DECIMAL_POINT = ("MX", "US", "GT", "DO", "HN", "NI", "PA", "PE", "PR", "SV")


@dataclass
class _WithOptions:
    """A validator that also gives its question buttons."""

    validate: Validator
    options: Callable[[IntentContext], list[Option]]
    show: Callable[[IntentContext, Any], str] = plain

    def __call__(self, ctx: IntentContext, value: Any) -> Any:
        return self.validate(ctx, value)


def choice(*choices: str | Option) -> Validator:
    """One of these: tapped, named in a sentence, or given by position. Stores its value."""
    options = [Option(each, each) if isinstance(each, str) else each for each in choices]
    if not options or not all(isinstance(each, Option) for each in options):
        raise BookingError(
            'choice() takes texts or Options, as in choice("A", "B") or choice(*names).'
        )
    labels = {option.value: option.label for option in options}

    def validate(ctx: IntentContext, value: object) -> str:
        text = str(value).strip()
        if text in labels:
            return text
        named = {option.value: [option.label] for option in options}
        if len(wanted := mentions(text, named, ctx.language).wanted) == 1:
            return wanted[0]
        numbered = {str(n): option.value for n, option in enumerate(options, 1)}
        if text in numbered and not any(c.isdigit() for label in labels.values() for c in label):
            return numbered[text]
        listed = ctx.language.either(list(labels.values()))
        raise Invalid(ctx.message("NEED_CHOICE", options=listed), options)

    return _WithOptions(validate, lambda _: options, lambda _, value: labels.get(value, str(value)))


def yes_no() -> Validator:
    """Stores true or false."""

    def validate(ctx: IntentContext, value: object) -> bool:
        if isinstance(value, bool):
            return value
        with ctx.as_answer(CONFIRM, str(value)):
            answer = ctx.reading.confirm
            # Under a summary "yes, but..." is a no. Here it is neither.
            if answer is None or (not answer and ctx.mentions("plain_yes")):
                raise Invalid(ctx.message("NEED_YES_OR_NO"))
        return answer

    return _WithOptions(validate, lambda ctx: [_button(ctx, "yes"), _button(ctx, "no")])


def number(low: float | None = None, high: float | None = None, *, whole: bool = True) -> Validator:
    """The one number in the message, between these bounds."""

    def validate(ctx: IntentContext, value: object) -> float:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        found = float(value) if is_number else _number_in(ctx, str(value))  # type: ignore[arg-type]
        if whole and not found.is_integer():
            raise Invalid(ctx.message("NEED_WHOLE_NUMBER"))
        if low is not None and found < low:
            raise Invalid(ctx.message("NUMBER_TOO_LOW", limit=low), understood=True)
        if high is not None and found > high:
            raise Invalid(ctx.message("NUMBER_TOO_HIGH", limit=high), understood=True)
        return int(found) if found.is_integer() else found

    return validate


def email() -> Validator:
    """The one address in the message, with its domain in lower case."""

    def validate(ctx: IntentContext, value: object) -> str:
        if len(found := _EMAIL.findall(str(value))) != 1 or ".." in found[0]:
            raise Invalid(ctx.message("NEED_EMAIL"))
        mailbox, _, domain = found[0].partition("@")
        return f"{mailbox}@{domain.lower()}"

    return validate


def free_text(max_length: int = 1000) -> Validator:
    """Any text with a word in it."""

    def validate(ctx: IntentContext, value: object) -> str:
        if not words(text := str(value).strip()):
            raise Invalid(ctx.message("NOT_UNDERSTOOD"))
        if len(text) > max_length:
            raise Invalid(ctx.message("NEED_SHORTER", limit=max_length), understood=True)
        return text

    return validate


def optional(inner: Validator) -> Validator:
    """Lets the customer skip the slot, which stores false."""

    async def validate(ctx: IntentContext, value: object) -> Any:
        if value is False or _is_only(ctx, value, "skip"):
            return False
        return await settled(inner(ctx, value))

    def show(ctx: IntentContext, value: object) -> str:
        return "" if value is False else _show(inner, ctx, value)

    return _WithOptions(validate, lambda ctx: [*_options(inner, ctx), _button(ctx, "skip")], show)


def several(inner: Validator) -> Validator:
    """Collects one answer a message until the customer is done, and then stores the list."""

    async def validate(ctx: IntentContext, value: object) -> list[Any]:
        if isinstance(value, list):
            return [await settled(inner(ctx, item)) for item in value]
        so_far: dict[str | None, list[Any]] = ctx.notes.setdefault("items", {})
        if _is_only(ctx, value, "done"):
            return so_far.pop(ctx.step, [])
        if value is ctx.slots.get(ctx.step or ""):
            raise Invalid(ctx.message("NOT_UNDERSTOOD"))  # a recheck of something that is no list
        item = await settled(inner(ctx, value))
        so_far.setdefault(ctx.step, []).append(item)
        raise FollowUp(ctx.message("ANYTHING_ELSE"), [*_options(inner, ctx), _button(ctx, "done")])

    def show(ctx: IntentContext, value: list[Any]) -> str:
        return ", ".join(_show(inner, ctx, item) for item in value)

    return _WithOptions(validate, lambda ctx: _options(inner, ctx), show)


def _number_in(ctx: IntentContext, text: str) -> float:
    point, group = ".,"
    if ctx.language.code != "en" and ctx.language.region not in _DECIMAL_POINT:
        point, group = group, point
    spelled = [n for w in words(text) for n, names in enumerate(ctx.language.numbers) if w in names]
    match _NUMBER.findall(text), spelled:
        case _ if ctx.language.phrases["negation"].score(words(text.rpartition(", ")[2])):
            pass  # "not 2"
        case [digits], _:
            digits = re.sub(rf"[{group}](?=\d{{3}}(?!\d))", "", digits).replace(",", ".")
            if digits.count(".") <= 1:
                return float(digits)
        case [], [only] if len(words(text)) <= 4 and not ctx.mentions("larger_numbers"):
            return float(only)
    raise Invalid(ctx.message("NEED_NUMBER"))


def _is_only(ctx: IntentContext, value: object, name: str) -> bool:
    with ctx.as_answer(ctx.asked, str(value)):
        return value == ctx.wording.label(name) or ctx.is_only(name)


def _button(ctx: IntentContext, name: str) -> Option:
    return Option(ctx.wording.label(name), ctx.wording.label(name))


def _options(inner: Validator, ctx: IntentContext) -> list[Option]:
    return inner.options(ctx) if isinstance(inner, _WithOptions) else []


def _show(inner: Validator, ctx: IntentContext, value: object) -> str:
    return (inner.show if isinstance(inner, _WithOptions) else plain)(ctx, value)
