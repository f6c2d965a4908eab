"""A customer at the switchboard, and the ways of passing their message on or asking about it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from booking import Appointment, Conversation, IntentContext, IntentResult, Reply
from booking.contrib.businesses import buttons
from booking.contrib.businesses.folders import VARIABLE
from booking.contrib.businesses.members import Member
from booking.contrib.businesses.state import FLOW, Departure, Errand, Message, Request, Route, State
from booking.toolkit import Gist, Reader, fitted

MAX_WAITING_TEXT = 4000
_MAX_OPTIONS = 10


class Choice(NamedTuple):
    business: str
    request: Request = None
    note: str = ""  # follows the business's name


@dataclass
class Caller:
    ctx: IntentContext
    state: State
    members: Mapping[str, Member]
    wording: Mapping[str, str]
    reader: Reader
    received: float  # by the machine's clock, before the wait for the customer's earlier turns
    here: str | None = None  # the business that it is for, unless it says otherwise
    draft: Conversation | None = None  # the customer's there
    own: Sequence[Appointment] = ()  # their appointments everywhere
    for_any_desk: str = ""  # a request for a person that says nothing else

    def __post_init__(self) -> None:
        self.customer_id = self.ctx.conversation.customer_id
        self._called_for = self.state.called_for()

    @property
    def flow(self) -> str | None:
        return self.draft.intent if self.draft else None

    @property
    def question(self) -> tuple[str | None, bool]:
        return self.members[self.here].question(self.draft) if self.here else (None, False)

    @property
    def has_no_reminders(self) -> bool:
        """Whether they have said STOP to all the businesses."""
        return bool(self.ctx.store.get("no_reminders"))

    def name_of(self, business: str) -> str:
        return self.members[business].business.name

    def message(self, key: str, **values: str) -> str:
        return VARIABLE.sub(lambda found: values[found[1]], self.wording[key])

    async def turn_to(self, business: str | None) -> None:
        if business and business != self.here:
            self.here = business
            self.draft = await self.members[business].bot.desk.conversation(self.customer_id)

    def read(
        self,
        appointments: Sequence[Appointment],
        which_to: str | None = None,
        *,
        may_be_free_text: bool = True,
        is_prompted: bool = False,
    ) -> Gist:
        """As an answer to the draft's question, or to which appointment to cancel or move."""
        asked, is_free_text = ("appointment", False) if which_to else self.question
        return self.reader.read(
            self.ctx.text,
            now=self.ctx.sent_at.astimezone(self.ctx.business.zone),
            appointments=appointments,
            flow=which_to or self.flow,
            slots=self.draft.slots_filled if self.draft and not which_to else None,
            asked=asked,
            is_free_text=is_free_text and may_be_free_text,
            options=[self.name_of(id) for id, _ in self.state.choices],
            is_prompted=is_prompted or self.state.is_private,
            has_no_reminders=self.has_no_reminders,
        )

    def follow(self, route: Route, result: IntentResult) -> bool:
        """Fill the slot; True if the customer is now with another business."""
        before, state = self.state.business, self.state
        if before != route.business:
            if before and state.left_since(self.ctx.sent_at):
                return True  # a straggler undoes no later switch
            left = Departure(before, int(self.ctx.sent_at.timestamp())) if before else None
            state = self.state = State(route.business, left=left)
        state.message, state.choices, state.is_private = None, [], False
        state.is_greeted = route.text == self.name_of(route.business)
        state.is_prompted = (state.is_prompted or route.is_prompted) and not result.appointment
        if route.errand:
            state.cancels_all = route.errand.is_one_of_all
        if result.clear_state and not has_cancelled(result):
            state.cancels_all = False
        return before != route.business

    async def respond(self, reply: Reply | None, understood: bool = True) -> IntentResult:
        """Until a customer who wants a person says whose, each desk in question lists them."""
        who, called_for = self.customer_id, self.state.called_for()
        for id in called_for ^ self._called_for:
            desk = self.members[id].bot.desk
            if id in called_for:
                await desk.add_task(
                    "person", customer_id=who, text=self.for_any_desk, key=f"person:{who}"
                )
                continue
            for task in await desk.tasks():
                if (task.kind, task.customer_id) == ("person", who) and task.id.startswith("task"):
                    await desk.tick_off(task.id)
        self.ctx.store["replied"] = time.time()
        self.ctx.conversation.intent = FLOW
        self.ctx.conversation.slots_filled = msgspec.to_builtins(self.state)
        return await self.ctx.respond(reply, understood=understood)

    def chosen(self, business: str, request: Request = None) -> Route:
        """The message says no more than which business, so the one that waits takes its place."""
        if request and isinstance(request, str):
            return Route(business=business, text=request)
        return self._route(business, self.state.message or Message(self.name_of(business)), request)

    def with_what_waits(self, business: str, request: Request = None) -> Route:
        if isinstance(request, str):
            self.state.message = Message(request)
        return self._route(business, self._joined() if self.state.message else Message(), request)

    def hold(self) -> None:
        self.state.message = self._joined()

    def forget_question(self) -> None:
        if self.state.is_private:
            self.ctx.say(self.message("NOT_PASSED_ON"))
        self.state.message, self.state.choices, self.state.is_private = None, [], False

    def ask_which_business(self, among: Sequence[str] = (), key: str = "WHICH_BUSINESS") -> Reply:
        requests, self.state.business = dict(self.state.choices), None
        return self.ask(key, [Choice(id, requests.get(id)) for id in among or self.members])

    def ask(self, key: str, choices: Sequence[Choice], **values: str) -> Reply:
        self.state.choices = [(each.business, each.request) for each in choices]
        shown = self.state.choices[:_MAX_OPTIONS]
        options = [(self.name_of(id), buttons.tagged(self.ctx, id, asks)) for id, asks in shown]
        text = self.message(key, choices=self.listed(choices), **values)
        return Reply(text, fitted(options), lasting="")

    def answer(self, text: str) -> Route | Reply:
        """An open draft's question is put again, since a yes answers only the last thing sent."""
        if self.here and self.flow:
            return Route(business=self.here, text="", preface=text)
        return Reply(text)

    def listed(self, choices: Sequence[Choice]) -> str:
        lines = [": ".join(filter(None, [self.name_of(c.business), c.note])) for c in choices]
        return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))

    def _joined(self) -> Message:
        ctx, waiting = self.ctx, self.state.message or Message()
        text = f"{waiting.text or ''}\n{ctx.text}".strip()
        return Message(
            text if len(text) <= MAX_WAITING_TEXT else ctx.text,
            ctx.payload or waiting.payload,
            waiting.sent_at or ctx.sent_at,
        )

    def _route(self, business: str, message: Message, request: Request) -> Route:
        errand = request if isinstance(request, Errand) else None
        said = message.text, message.payload, message.sent_at
        return Route(*said, business=business, errand=errand, is_prompted=self.state.is_private)


def has_cancelled(result: IntentResult) -> bool:
    return bool(result.appointment and result.appointment.status == "cancelled")
