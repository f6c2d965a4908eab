"""One message at the switchboard, and the ways of passing it on or of asking about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from typing import NamedTuple

from booking import BOOK, Conversation, IntentContext, Reply
from booking.contrib.businesses import buttons
from booking.contrib.businesses.members import Member
from booking.contrib.businesses.state import Errand, Message, Request, Route, State
from booking.contrib.businesses.wording import Wording
from booking.toolkit import fitted

MAX_WAITING_TEXT = 4000
_MAX_OPTIONS = 10


class Choice(NamedTuple):
    business: str
    request: Request = None
    note: str = ""  # follows the business's name


@dataclass
class Call:
    ctx: IntentContext
    state: State
    members: Mapping[str, Member]
    wording: Wording
    here: str | None = None  # the business that it is for, unless it says otherwise
    draft: Conversation | None = None  # the customer's there

    @property
    def flow(self) -> str | None:
        return self.draft.intent if self.draft else None

    def name_of(self, business: str) -> str:
        return self.members[business].business.name

    def chosen(self, business: str, request: Request = None) -> Route:
        """The message says no more than which business, so the one that waits takes its place."""
        if request and isinstance(request, str):
            return Route(business=business, text=request)
        waiting = self.state.message or Message(self.name_of(business))
        errand = request if isinstance(request, Errand) else None
        return _routed(business, waiting, errand)

    def with_what_waits(self, business: str, request: Request = None) -> Route:
        if isinstance(request, str):
            self.state.message = Message(request)
        errand = request if isinstance(request, Errand) else None
        return _routed(business, self._joined() if self.state.message else Message(), errand)

    def hold(self) -> None:
        self.state.message = self._joined()

    def ask_which_business(self, businesses: Sequence[str]) -> Reply:
        requests, self.state.business = dict(self.state.choices), None
        return self.ask("WHICH_BUSINESS", [Choice(id, requests.get(id)) for id in businesses])

    def ask(self, key: str, choices: Sequence[Choice], **values: str) -> Reply:
        self.state.choices = [(each.business, each.request) for each in choices]
        options = []
        for each in choices[:_MAX_OPTIONS]:
            value = buttons.tagged(self.ctx, each.business, each.request)
            options.append((self.name_of(each.business), value))
        text = self.wording.message(key, choices=self.listed(choices), **values)
        return Reply(text, fitted(options), lasting="")

    def answer(self, text: str) -> Route | Reply:
        """An open draft's question is put again, since a yes answers only the last thing sent."""
        if self.here and self.flow:
            return Route(business=self.here, text="", preface=text)
        return Reply(text)

    def listed(self, choices: Sequence[Choice]) -> str:
        lines = [": ".join(filter(None, [self.name_of(c.business), c.note])) for c in choices]
        return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))

    def shown(self, value: date | time) -> str:
        """As a booking's summary would write it."""
        slot, text = ("date", str(value)) if isinstance(value, date) else ("time", f"{value:%H:%M}")
        show = BOOK.steps[slot].show
        return show(self.ctx, text) if show else text

    def _joined(self) -> Message:
        ctx, waiting = self.ctx, self.state.message or Message()
        text = f"{waiting.text or ''}\n{ctx.text}".strip()
        return Message(
            text if len(text) <= MAX_WAITING_TEXT else ctx.text,
            ctx.payload or waiting.payload,
            waiting.sent_at or ctx.sent_at,
        )


def _routed(business: str, message: Message, errand: Errand | None) -> Route:
    return Route(message.text, message.payload, message.sent_at, business=business, errand=errand)
