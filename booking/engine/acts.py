"""What a message can do. Typed words, buttons, a host and a model all give these, and no more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Politeness = Literal["greeting", "thanks", "goodbye", "wait", "noted", "answered"]
_COURTESIES = {
    "thanks": "THANKS",
    "goodbye": "GOODBYE",
    "wait": "TAKE_YOUR_TIME",
    "answered": "PASSED_ON",
}


@dataclass(frozen=True)
class Start:
    """Open or resume a flow. The open one is set aside, unless this one `replaces` it."""

    flow: str
    replaces: bool = False
    slots: Mapping[str, object] | None = None  # with these it begins afresh


@dataclass(frozen=True)
class Drop:
    """Give up the open draft, or the paused one that is named."""

    flow: str | None = None


@dataclass(frozen=True)
class Give:
    """A value for one slot: a tapped option, or the answer to its question."""

    slot: str
    value: object


@dataclass(frozen=True)
class Mention:
    """Let each step look for its value in the message, or among those that the rules `found`."""

    found: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Clear:
    """Empty a slot, so that it is asked for again."""

    slot: str


@dataclass(frozen=True)
class Undo:
    """Take back the last answer, or all of them."""

    everything: bool = False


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
class Clarify:
    """Ask which of these flows is meant. The message is read again for the one that is chosen."""

    flows: tuple[str, ...]


@dataclass(frozen=True)
class Unread:
    """Words that may matter but led to no other act. The fallbacks get their turn."""

    kind: str  # "noise", a yes or a no that is an "answer" to nothing, or a key of the apologies
    words: str = ""


class Action:
    """Any other act. It does its work through `ctx`, as a host's handler would."""

    is_for_the_draft = False  # it is skipped once its flow has stopped

    @property
    def is_aside(self) -> bool:
        """Whether a customer who sends only this has turned away from the open question."""
        return not self.is_for_the_draft

    @property
    def counts_when_late(self) -> bool:
        """Whether it still holds after a later message has been applied."""
        return False

    def mistake(self, ctx: Any) -> str | None:
        """Why a host may not give this act, if it may not."""
        return f"{type(self).__name__} is not one of the acts in booking.toolkit."

    async def apply(self, ctx: Any) -> None:
        raise NotImplementedError


Act = Start | Drop | Give | Mention | Clear | Undo | Browse | Confirm | Clarify | Unread | Action


@dataclass(frozen=True)
class Understanding:
    """What the rules make of a message, before any of it is applied."""

    acts: Sequence[Act] = ()
    is_sure: bool = True  # every word that could matter is accounted for
    rules: Sequence[str] = ()  # the names of those that gave the acts
    left: Sequence[str] = ()  # the words that none of them used

    @property
    def certain(self) -> list[Act]:
        """The acts that stand when someone else has seen to the rest."""
        return [act for act in self.acts if not isinstance(act, Unread | Clarify)]

    @property
    def does_something(self) -> bool:
        idle = Mention(), Courtesy("noted")
        return any(not isinstance(act, Unread) and act not in idle for act in self.acts)


@dataclass(frozen=True)
class Say(Action):
    """Say one of the language's messages, such as why something cannot be done."""

    message: str

    is_aside = False

    async def apply(self, ctx: Any) -> None:
        ctx.say(ctx.message(self.message))


@dataclass(frozen=True)
class Explain(Action):
    """What the bot can do, that it is a bot, or its last reply once more."""

    topic: Literal["help", "bot", "repeat"]

    @property
    def is_aside(self) -> bool:
        return self.topic == "bot"

    async def apply(self, ctx: Any) -> None:
        if self.topic == "bot":
            ctx.say(ctx.message("AUTOMATED"), lasting=True)
        elif self.topic == "help":
            ctx.say(ctx.message("HELP" if ctx.flow else "CAPABILITIES"))
        elif not ctx.flow:  # an open flow puts its question again by itself
            replies = [each.reply for each in await ctx.transcript(1) if each.reply]
            ctx.say(replies[0] if replies else ctx.message("CAPABILITIES"))


@dataclass(frozen=True)
class Courtesy(Action):
    kind: Politeness

    @property
    def is_aside(self) -> bool:
        return self != Courtesy("noted")

    def mistake(self, ctx: Any) -> str | None:
        kinds = "greeting", "thanks", "goodbye", "wait"
        if self.kind in kinds:
            return None
        return f"{self.kind!r} is not a courtesy. Use one of: {', '.join(kinds)}."

    async def apply(self, ctx: Any) -> None:
        if self.kind in _COURTESIES:
            ctx.say(ctx.message(_COURTESIES[self.kind]))
        elif self.kind == "greeting" and not ctx.said:
            ctx.say(ctx.message("GREETING"))
        if self.kind in ("greeting", "noted") and not ctx.flow:
            ctx.say(ctx.message("CAPABILITIES" if self.kind == "greeting" else "ACKNOWLEDGED"))


@dataclass(frozen=True)
class HandOff(Action):
    """The customer asks for a person, perhaps to have their data erased."""

    reason: Literal["person", "erase"] = "person"

    counts_when_late = True

    def mistake(self, ctx: Any) -> str | None:
        return None if self.reason in ("person", "erase") else 'reason is "person" or "erase".'
