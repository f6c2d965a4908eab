"""A turn of a bot that books: the engine's context, with a business and a calendar."""

from collections.abc import Sequence

from booking import Appointment, Context
from booking.appointments.business import Business
from booking.appointments.business.wording import Wording
from booking.appointments.calendar import Calendar
from booking.appointments.desk import Desk
from booking.appointments.visit import ALSO, guests_in


class IntentContext(Context):
    business: Business
    calendar: Calendar
    wording: Wording
    desk: Desk
    has_named_zone = False  # in this message

    @property
    def kind(self) -> str | None:
        """The built-in flow that the open one is, or is a copy of."""
        return flow.kind if (flow := self.flow) else None

    def slot_label(self, slot: str) -> str:
        is_together = slot == ALSO and self.is_one_class
        return self.wording.label("together") if is_together else super().slot_label(slot)

    @property
    def is_one_class(self) -> bool:
        """Whether the draft is for several places in one class, and nothing else."""
        guests, listed = guests_in(self.slots), self.business.services
        name, *others = {name for guest in guests for name in guest.services}
        service = listed[0] if len(listed) == 1 else self.business.service(name)
        return bool(guests[1:] and not others and service and service.classes)

    @property
    def appointments(self) -> Sequence[Appointment]:
        """All that this turn has made, moved or cancelled."""
        return self.changed

    @property
    def appointment(self) -> Appointment | None:
        return self.changed[0] if self.changed else None

    @appointment.setter
    def appointment(self, appointment: Appointment | None) -> None:
        self.changed = [appointment] if appointment else ()
