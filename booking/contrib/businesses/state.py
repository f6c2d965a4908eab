"""What the switchboard stores: the slots of its own conversation, and each message's route."""

from collections.abc import Container
from contextlib import suppress
from datetime import datetime
from typing import Any, Self

import msgspec

from booking import IntentContext

FLOW = "route"


class Errand(msgspec.Struct, frozen=True):
    """A flow to start at a business, with the values that the customer has chosen."""

    flow: str
    slots: dict[str, str | int] = {}
    is_one_of_all: bool = False  # of "cancel everything"


PERSON = Errand(":person")
# What choosing a business asks of it. Rows and buttons from before errands hold a text.
Request = Errand | str | None


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    """Whatever is None is passed on as it was just sent."""

    text: str | None = None
    payload: dict[str, Any] | None = None
    sent_at: datetime | None = None

    def __post_init__(self) -> None:
        if self.sent_at and not (self.sent_at.tzinfo and self.sent_at.year > 1970):
            raise ValueError("sent_at is no moment at which a message could have been sent")


class Route(Message, frozen=True, kw_only=True):
    """Where a message goes. It is recorded first, so that a redelivery goes the same way."""

    business: str
    errand: Errand | None = None
    preface: str = ""  # the switchboard's own answer, said before the business's
    is_prompted: bool = False  # it answers what the business said unprompted, or asks it to list
    drops: tuple[str, ...] = ()  # the drafts that the customer gives up, to choose anew


class Departure(msgspec.Struct):
    business: str
    at: int


class State(msgspec.Struct, omit_defaults=True):
    business: str | None = None  # the one slot: while it is unfilled, it is asked for
    message: Message | None = None  # waits for the answer
    choices: list[tuple[str, Request]] = []  # pairs, since JSONB would reorder an object's keys
    is_private: bool = False  # it may be an answer to one of the choices, and no other's business
    is_greeted: bool = False  # the customer has just asked for this business by name
    left: Departure | None = None  # the last switch
    is_prompted: bool = False  # the business has spoken of an appointment, so "it" is that one
    cancels_all: bool = False  # after this cancellation, the next is offered

    @classmethod
    def of(cls, ctx: IntentContext, businesses: Container[str]) -> Self:
        """Plain SQL can store anything, and a business can leave. Such a part is forgotten."""
        fields = msgspec.structs.fields(cls)
        parts = {each.name: stored(ctx.slots.get(each.name), each.type) for each in fields}
        state = cls(**{name: part for name, part in parts.items() if part})
        state.choices = [choice for choice in state.choices if choice[0] in businesses]
        if state.business not in businesses:
            state.business = None
        if state.left and state.left.business not in businesses:
            state.left = None
        return state

    def called_for(self) -> set[str]:
        """Those among whom the customer is choosing a person to talk to."""
        return {business for business, request in self.choices if request == PERSON}

    def left_since(self, sent_at: datetime) -> str | None:
        """The business that the customer was still with when they sent a message."""
        return self.left.business if self.left and sent_at.timestamp() < self.left.at else None


def stored(value: object, shape: Any) -> Any:
    """None if it has another shape."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(value, shape)
    return None
