"""Ready validators, for `Step(...)`. Each accepts typed text, and the value that it stores."""

import datetime
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from booking.engine.context import Context
from booking.engine.flow import CONFIRM, Validator, awaited
from booking.engine.replies import FollowUp, Invalid, Option
from booking.errors import BookingError
from booking.reading import read_choice, read_number
from booking.reading.answers import yes_or_no
from booking.reading.glossary import Glossary
from booking.reading.message import Message
from booking.reading.plain import read_plain
from booking.reading.result import When, together
from booking.text import words

__all__ = [
    "choice",
    "date",
    "email",
    "free_text",
    "number",
    "optional",
    "pattern",
    "phone",
    "several",
    "time",
    "yes_no",
]

Choices = Iterable[str | Option]
_EMAIL = re.compile(r"(?<![\w.+%'@-])[\w.+%'-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}(?![\w@])")
_PHONE = re.compile(r"[+(]?\d[\d ().\-–/]{3,28}\d")
_PHONE_DIGITS = range(7, 16)
_A_DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?\b|\d\d?([-/.])\d\d?\2\d{4}\b")
_WAKING_HOURS = range(7, 22)


@dataclass(frozen=True)
class _Ready:
    """A validator with more to offer. The engine looks for each of these on any validator."""

    validate: Validator
    options: Callable[[Context], Any] | None = None  # the buttons under its question
    show: Callable[[Context, Any], str] | None = None
    find: Callable[[Context, str], Any] | None = None  # its one value in any text, or None
    takes_a_part: bool = True  # of an answer, whose rest may be for other slots
    is_literal: bool = False  # its value is a piece of the text, which no other step may read
    is_a_count: bool = False  # in passing, its number must stand before what its question counts
    nothing: object = None  # its value after "no" and the slot's name: "no breakfast"
    like: str = ""  # the slot of a booking that reads the same words
    needs_zone: bool = False

    def __call__(self, ctx: Context, value: Any) -> Any:
        return self.validate(ctx, value)


class Chosen(msgspec.Struct, omit_defaults=True):
    """The labels of what was chosen from a function's choices, by value, for the summary."""

    labels: dict[str, str] = {}


class Collected(msgspec.Struct, omit_defaults=True):
    """What `several` has so far, by slot."""

    items: dict[str, list[Any]] = {}


def choice(
    *choices: str | Option | Callable[[Any], Choices | Awaitable[Choices]],
    synonyms: Mapping[str, Sequence[str]] | None = None,
) -> Validator:
    """One of these, or of those that one function of `ctx` returns. Stores its value.

    `synonyms` gives other words for a choice, by its value.
    """
    source = choices[0] if len(choices) == 1 and callable(choices[0]) else None
    fixed = {} if source else _labels(choices)
    if not source and not fixed:
        raise BookingError('choice() needs its choices, as in choice("A", "B").')
    for value, others in (synonyms or {}).items():
        if isinstance(others, str) or not (source or value in fixed):
            raise BookingError(f"synonyms[{value!r}] must be a list, for the value of a choice.")

    async def labels_for(ctx: Context) -> dict[str, str]:
        return _labels(await awaited(source(ctx))) if source else fixed

    def spellings(labels: dict[str, str]) -> dict[str, list[str]]:
        return {value: [label, *(synonyms or {}).get(value, ())] for value, label in labels.items()}

    def noted(ctx: Context, value: str, labels: dict[str, str]) -> str:
        if source and labels[value] != value:
            ctx.notes(Chosen).labels[value] = labels[value]
        return value

    async def options(ctx: Context) -> list[Option]:
        return [Option(label, value) for value, label in (await labels_for(ctx)).items()]

    async def validate(ctx: Context, value: object) -> str:
        labels, text = await labels_for(ctx), str(value).strip()
        if not (chosen := _chosen(ctx, text, spellings(labels))):
            listed = ctx.language.either(list(labels.values()))
            offered = [Option(label, each) for each, label in labels.items()]
            raise Invalid(
                ctx.message("NEED_CHOICE" if labels else "NO_CHOICES", options=listed), offered
            )
        return noted(ctx, chosen, labels)

    async def find(ctx: Context, text: str) -> str | None:
        try:
            every = spellings(labels := await labels_for(ctx))
        except KeyError:  # its choices depend on a slot that is not filled yet
            return None
        named = {key for key, names in every.items() if any(_names(ctx, text, n) for n in names)}
        wanted = named.intersection(read_choice(text, ctx.language, every)) if named else named
        return noted(ctx, wanted.pop(), labels) if len(wanted) == 1 else None

    def show(ctx: Context, value: str) -> str:
        return (fixed or ctx.notes(Chosen).labels).get(value, str(value))

    return _Ready(validate, options, show, find)


def yes_no() -> Validator:
    """Stores true or false."""

    def validate(ctx: Context, value: object) -> bool:
        if isinstance(value, bool):
            return value
        if (answer := yes_or_no(read_plain(str(value), ctx.language, asked=CONFIRM))) is None:
            raise Invalid(ctx.message("NEED_YES_OR_NO"))
        return answer

    return _Ready(validate, lambda ctx: [_button(ctx, "yes"), _button(ctx, "no")], nothing=False)


def number(low: float | None = None, high: float | None = None, *, whole: bool = True) -> Validator:
    """The one number in the message, between these bounds."""

    def find(ctx: Context, text: str) -> float | None:
        message = Message(text, ctx.language)
        for i in range(message.size):
            if 0 < message.end_of(i, "number") < message.end_of(i, "polite", "idiom"):
                return None  # "una duda" counts nothing
        return read_number(text, ctx.language)

    def validate(ctx: Context, value: object) -> float:
        if isinstance(value, int | float) and not isinstance(value, bool):
            found: float | None = float(value)
        elif low == 0 and _is_only(ctx, value, "skip"):  # "none"
            found = 0.0
        else:
            found = find(ctx, str(value))
        if found is None or (whole and not found.is_integer()):
            raise Invalid(ctx.message("NEED_NUMBER" if found is None else "NEED_WHOLE_NUMBER"))
        if low is not None and found < low:
            raise Invalid(ctx.message("NUMBER_TOO_LOW", limit=low), understood=True)
        if high is not None and found > high:
            raise Invalid(ctx.message("NUMBER_TOO_HIGH", limit=high), understood=True)
        return int(found) if found.is_integer() else found

    return _Ready(validate, find=find, is_a_count=True, nothing=None if low else 0)


def email() -> Validator:
    """The one address in the message, with its domain in lower case."""

    def find(ctx: Context, text: str) -> str | None:
        found = _only(_EMAIL.findall(text))
        return None if not found or ".." in found else found

    def validate(ctx: Context, value: object) -> str:
        mailbox, _, domain = _needed(ctx, find(ctx, str(value)), "NEED_EMAIL").partition("@")
        return f"{mailbox}@{domain.lower()}"

    return _Ready(validate, find=find, is_literal=True)


def phone() -> Validator:
    """The one number of 7 to 15 digits in the message, as it was typed."""

    def numbers(text: str) -> list[str]:
        return [n for n in _PHONE.findall(text) if sum(map(str.isdigit, n)) in _PHONE_DIGITS]

    def find(ctx: Context, text: str) -> str | None:
        """In passing, neither a date nor the digits of a code."""
        apart = " ".join("," if any(map(str.isalpha, each)) else each for each in text.split())
        return _only([each for each in numbers(apart) if not _A_DATE.match(each)])

    def validate(ctx: Context, value: object) -> str:
        text = str(value)
        return _needed(ctx, find(ctx, text) or _only(numbers(text)), "NEED_PHONE")

    return _Ready(validate, find=find, is_literal=True)


def pattern(regex: str | re.Pattern[str]) -> Validator:
    """The one match in the message. Text in the wrong case is stored in the case that matches."""
    compiled = re.compile(regex)
    source = re.sub(r"^\(\?[aiLmsux]+\)", "", compiled.pattern)  # these are among its flags
    end = "\n" if compiled.flags & re.VERBOSE else ""
    whole = re.compile(rf"(?<!\w)(?:{source}{end})(?!\w)", compiled.flags)

    def matches(text: str) -> list[str]:
        for spelling in text, text.upper(), text.lower():
            if found := [match[0] for match in whole.finditer(spelling) if match[0]]:
                return found
        return []

    def find(ctx: Context, text: str) -> str | None:
        """In passing, a word in the wrong case is only a word."""
        return _only([m for m in matches(text) if m in text or any(map(str.isdigit, m))])

    def validate(ctx: Context, value: object) -> str:
        return _needed(ctx, _only(matches(str(value))), "NEED_PATTERN")

    return _Ready(validate, find=find, is_literal=True)


def date(*, past: bool = True) -> Validator:
    """The one day in the message, as YYYY-MM-DD. Without `past`, it is today or later."""

    def is_allowed(ctx: Context, day: datetime.date) -> bool:
        return past or day >= ctx.now.date()

    def days(ctx: Context, text: str, asked: str | None) -> list[datetime.date]:
        return list(dict.fromkeys(day.on for day in _when(ctx, text, asked).days))

    def validate(ctx: Context, value: object) -> str:
        named = days(ctx, str(value), "date")
        found = [day for day in named if is_allowed(ctx, day)]
        if named and not found:
            raise Invalid(ctx.message("DAY_PAST", day=ctx.wording.day(named[0])), understood=True)
        options = [Option(ctx.wording.day(day, short=True), day.isoformat()) for day in found]
        return _one_of(ctx, options, "NEED_DATE")

    def find(ctx: Context, text: str) -> str | None:
        return _only([day.isoformat() for day in days(ctx, text, None) if is_allowed(ctx, day)])

    def show(ctx: Context, value: str) -> str:
        return ctx.wording.day(datetime.date.fromisoformat(value))

    return _Ready(validate, show=show, find=find, like="date", needs_zone=True)


def time() -> Validator:
    """The one time of day in the message, as HH:MM. "At 4" is in the afternoon; "at 8" is asked."""

    def times(ctx: Context, text: str, asked: str | None) -> list[str]:
        found = _when(ctx, text, asked).times
        return [f"{at:%H:%M}" for at in [at for at in found if at.hour in _WAKING_HOURS] or found]

    def validate(ctx: Context, value: object) -> str:
        if re.fullmatch(r"([01]\d|2[0-3]):[0-5]\d", text := str(value)):  # as it is stored
            return text
        found = times(ctx, text, "time")
        return _one_of(ctx, [Option(show(ctx, at), at) for at in found], "NEED_TIME")

    def show(ctx: Context, value: str) -> str:
        return ctx.language.clock(datetime.time.fromisoformat(value))

    return _Ready(
        validate, None, show, lambda ctx, text: _only(times(ctx, text, None)), like="time"
    )


def free_text(max_length: int = 1000) -> Validator:
    """Any text with a word in it."""

    def validate(ctx: Context, value: object) -> str:
        if not words(text := str(value).strip()):
            raise Invalid(ctx.message("NOT_UNDERSTOOD"))
        if len(text) > max_length:
            raise Invalid(ctx.message("NEED_SHORTER", limit=max_length), understood=True)
        return text

    return validate


def optional(inner: Validator) -> Validator:
    """Lets the customer skip the slot, which stores false."""
    ready = _as_ready(inner)

    async def validate(ctx: Context, value: object) -> Any:
        if value is False or _is_only(ctx, value, "skip", "done"):
            return False
        return await awaited(inner(ctx, value))

    async def options(ctx: Context) -> list[Option]:
        return [*await _options(ready, ctx), _button(ctx, "skip")]

    def show(ctx: Context, value: object) -> str:
        return "" if value is False else _show(ready, ctx, value)

    return replace(ready, validate=validate, options=options, show=show)


def several(inner: Validator) -> Validator:
    """Collects one answer a message until the customer is done, and then stores the list."""
    ready = _as_ready(inner)

    async def validate(ctx: Context, value: object) -> list[Any]:
        if isinstance(value, list):
            return [await awaited(inner(ctx, item)) for item in value]
        so_far, slot = ctx.notes(Collected).items, ctx.step or ""
        if _is_only(ctx, value, "done"):
            return so_far.pop(slot, [])
        if value is ctx.slots.get(slot):  # a recheck of something that is no list
            raise Invalid(ctx.message("NOT_UNDERSTOOD"))
        item = await awaited(inner(ctx, value))
        so_far.setdefault(slot, []).append(item)
        options = [*await _options(ready, ctx), _button(ctx, "done")]
        raise FollowUp(ctx.message("ANYTHING_ELSE"), options)

    def show(ctx: Context, value: list[Any]) -> str:
        return ", ".join(_show(ready, ctx, item) for item in value)

    return _Ready(validate, ready.options, show, takes_a_part=False, needs_zone=ready.needs_zone)


def _labels(choices: Iterable[object]) -> dict[str, str]:
    options = [Option(each, each) if isinstance(each, str) else each for each in choices]
    if not all(isinstance(each, Option) and isinstance(each.value, str) for each in options):
        raise BookingError(
            'choice() takes texts or Options of texts, as in choice("A", "B") or choice(*names), '
            "or one function of ctx that returns a list of them."
        )
    return {each.value: each.label for each in options if isinstance(each, Option)}


def _chosen(ctx: Context, text: str, spellings: dict[str, list[str]]) -> str | None:
    """The choice that is tapped, named in a sentence, or given by its number."""
    if text in spellings:
        return text
    if found := _only(read_choice(text, ctx.language, spellings)):
        return found
    # Among labels such as "2 hours", a number must not be taken for a position.
    if any(letter.isdigit() for label, *_ in spellings.values() for letter in label):
        return None
    return {str(n): value for n, value in enumerate(spellings, 1)}.get(text)


def _names(ctx: Context, text: str, name: str) -> bool:
    """In passing, a choice must be named whole, and by more than a word that anyone might use."""
    said, parts = words(text), words(name)
    if not parts or parts[-1] not in said or name.isdigit():
        return False
    if parts[1:] and parts[0] in words(" ".join(ctx.language.words["title"])):
        (glossary := Glossary(ctx.language)).add_person(name)  # "with May", but not "May I?"
        return any(each.staff.wanted for each in read_plain(text, ctx.language, glossary).clauses)
    if len(name) <= 2:  # "size M"
        alone = rf"(?<=\w )\b{re.escape(name)}\b(?!['’])"
        return name.isupper() and name != "I" and bool(re.search(alone, text))
    is_an_answer = any(each.stance for each in read_plain(name, ctx.language).clauses)
    return f" {' '.join(parts)} " in f" {' '.join(said)} " and not is_an_answer


def _when(ctx: Context, text: str, asked: str | None) -> When:
    from booking.reading.clauses import read_clauses  # the largest part of the reader

    said = read_clauses(text, ctx.language, ctx.sent_at.astimezone(ctx.now.tzinfo), asked)
    return together([clause.when for clause in said.clauses])


def _one_of(ctx: Context, options: list[Option], message: str) -> str:
    if options[1:]:
        listed = ctx.language.either([each.label for each in options])
        raise FollowUp(ctx.message("WHICH_DAY", options=listed), options)
    return _needed(ctx, options[0].value if options else None, message)


def _only(found: Sequence[str]) -> str | None:
    return found[0] if len(set(found)) == 1 else None


def _needed(ctx: Context, found: str | None, message: str) -> str:
    if found is None:
        raise Invalid(ctx.message(message))
    return found


def _is_only(ctx: Context, value: object, *roles: str) -> bool:
    is_a_button = any(value == ctx.wording.label(role) for role in roles)
    return is_a_button or read_plain(str(value), ctx.language).is_only(*roles)


def _button(ctx: Context, name: str) -> Option:
    label = ctx.wording.label(name)
    return Option(label, label)


def _as_ready(inner: Validator) -> _Ready:
    return inner if isinstance(inner, _Ready) else _Ready(inner, takes_a_part=False)


async def _options(ready: _Ready, ctx: Context) -> list[Option]:
    return list(await awaited(ready.options(ctx))) if ready.options else []


def _show(ready: _Ready, ctx: Context, value: object) -> str:
    return ready.show(ctx, value) if ready.show else ctx.wording.plain(value)
