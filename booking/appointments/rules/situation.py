"""All that a message's meaning depends on, besides its words."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime, time
from typing import Any

import msgspec
from msgspec.structs import replace

from booking.appointments.actions import Ask
from booking.appointments.business import Service
from booking.appointments.found import as_day, as_time
from booking.appointments.visit import chosen_among
from booking.engine.replies import Offer, Prompt
from booking.reading.result import Period, Window


class Booked(msgspec.Struct, frozen=True):
    """One of the customer's own upcoming appointments, in local time."""

    id: int
    start: datetime
    name: str | None = None
    service: str | None = None
    staff: str | None = None
    visit: str | None = None


class Situation(msgspec.Struct, frozen=True):
    today: date
    flows: Mapping[str, str | None] = {}  # each with the built-in flow that it is a copy of
    services: Mapping[str, Service] = {}
    minutes: int = 0  # that an appointment takes, unless its service says otherwise
    has_staff: bool = False
    discussed: Ask | None = None  # what was asked about the business just before
    zone: str = ""  # the business's
    booked: Sequence[Booked] = ()
    known_name: str | None = None
    paused: Mapping[str, Mapping[str, Any]] = {}  # their slots
    has_no_reminders: bool = False
    # The open draft.
    flow: str | None = None
    is_only_flow: bool = False  # the host has chosen it, and no other may start
    order: Sequence[str] = ()
    slots: Mapping[str, Any] = {}
    changeable: Sequence[str] = ()
    free_text: Sequence[str] = ()  # slots that take a whole message as their answer
    period: Period | None = None
    window: Window | None = None
    missed: Mapping[str, str] = {}
    refused_day: date | None = None
    # What was last said to the customer.
    asked: str | None = None
    options: Sequence[Offer] = ()
    days_in_view: Sequence[date] = ()
    was_summary: bool = False
    prompt: Prompt | None = None

    @property
    def kind(self) -> str | None:
        return self.flows.get(self.flow or "")

    @property
    def in_view(self) -> tuple[str, ...]:
        """The services that "it" would be: the draft's, an offer's, or those just discussed."""
        held = self.slots.get("service") or (self.prompt and self.prompt.proposal.get("service"))
        if isinstance(held, str):
            return (held,)
        return self.discussed.services if self.discussed else ()

    def having(self, *facts: str, among: Collection[str] = ()) -> tuple[str, ...]:
        """The services, of these or of all, for which the business file gives any of `facts`."""
        named = (self.services[name] for name in among or self.services if name in self.services)
        return tuple(each.name for each in named if any(getattr(each, fact) for fact in facts))

    @property
    def chosen(self) -> Booked | None:
        return next(iter(self.chosen_parts), None)

    @property
    def chosen_parts(self) -> list[Booked]:
        """What is being cancelled or moved, once there is no doubt about it."""
        if self.kind not in ("cancel", "reschedule"):
            return []
        return chosen_among(self.booked, self.slots.get("appointment"))

    @property
    def day(self) -> date | None:
        """The day on the table: the draft's, or else that of the appointment to move."""
        return as_day(self.slots.get("date")) or (self.chosen.start.date() if self.chosen else None)

    @property
    def origin(self) -> date | None:
        """What "the week after" counts from: that day, one refused, or their last appointment's."""
        last = max((each.start.date() for each in self.booked), default=None)
        return self.day or self.refused_day or last

    @property
    def at(self) -> time | None:
        """The time on the table, likewise."""
        own = self.chosen.start.time() if self.chosen else None
        return as_time(self.slots.get("time")) or own

    def within(self, flow: str, *, is_new: bool = False) -> "Situation":
        """As it would be with that flow open."""
        if flow == self.flow and not is_new:
            return self
        lasting = {name: getattr(self, name) for name in _LASTING}
        return Situation(**lasting, flow=flow, slots=self.paused.get(flow, {}))

    def with_slot(self, slot: str, value: object) -> "Situation":
        return replace(self, slots={**self.slots, slot: value})


_LASTING = Situation.__struct_fields__[: Situation.__struct_fields__.index("paused")]
