"""What a message can do. Typed words and buttons both become these, and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Politeness = Literal["greeting", "thanks", "goodbye", "wait", "noted", "answered"]


class Action:
    """A side action."""


@dataclass(frozen=True)
class Start:
    """Open or resume a flow. The open one is set aside, unless this one `replaces` it."""

    flow: str
    replaces: bool = False
    slots: Mapping[str, object] | None = None  # with these it begins afresh


@dataclass(frozen=True)
class Clarify:
    """The message fits these flows equally well."""

    flows: tuple[str, ...]


@dataclass(frozen=True)
class Give:
    """A value for one slot alone: a tapped option, or an answer in free text."""

    slot: str
    value: object


@dataclass(frozen=True)
class Mention:
    """Offer the message to each step's `extract`. The built-in ones find their values here."""

    found: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Clear:
    """Empty a slot, so that it is asked for again."""

    slot: str


@dataclass(frozen=True)
class Browse:
    """Show other options for a slot: those beyond the ones on offer, or beyond its value."""

    slot: str
    towards: Literal["earliest", "earlier", "later", "latest", "more"]


@dataclass(frozen=True)
class Confirm:
    """A yes or a no to the summary. A mere "ok" is not firm."""

    is_yes: bool = True
    is_firm: bool = True
    token: str | None = None  # a button's, which names its summary


@dataclass(frozen=True)
class Drop:
    """Give up the open draft, or the paused one that is named."""

    flow: str | None = None


@dataclass(frozen=True)
class Undo:
    """Take back the last answer, or all of them."""

    everything: bool = False


@dataclass(frozen=True)
class Courtesy(Action):
    kind: Politeness


@dataclass(frozen=True)
class Say(Action):
    """Understood, but not something that the bot can do. `message` is the key of the reason."""

    message: str


@dataclass(frozen=True)
class HandOff(Action):
    """The customer asks for a person, perhaps to have their data erased."""

    reason: Literal["person", "erase"] = "person"


@dataclass(frozen=True)
class Unread:
    """Words that may matter but led to no other act. The fallbacks get their turn."""

    kind: Literal["noise", "question", "request", "service", "payment", "answer"]
    words: str = ""


Act = Start | Drop | Give | Mention | Clear | Undo | Browse | Confirm | Clarify | Unread | Action


@dataclass(frozen=True)
class Understanding:
    """What the rules make of a message, before any of it is applied."""

    acts: Sequence[Act] = ()
    is_sure: bool = True  # every word that could matter is accounted for
    rules: Sequence[str] = ()  # the names of those that gave the acts
    left: Sequence[str] = ()  # the words that none of them used
