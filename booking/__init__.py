"""Book appointments over chat. The current step is the first unfilled slot in `SLOT_ORDER`."""

from booking.appointments.business import Business
from booking.appointments.desk import Desk
from booking.appointments.flows.book import BOOK, SLOT_ORDER, handle_book
from booking.appointments.flows.cancel import CANCEL, handle_cancel
from booking.appointments.flows.listing import handle_list
from booking.appointments.flows.reschedule import RESCHEDULE, handle_reschedule
from booking.bot import Bot
from booking.db.models import Appointment, Conversation
from booking.desk.outbox import Outgoing
from booking.engine.context import IntentContext, command
from booking.engine.flow import Flow, Step
from booking.engine.replies import IntentResult, Invalid, Option, Reply, Stop
from booking.errors import BookingError, Taken, TryAgain
from booking.reading import read

__all__ = [
    "BOOK",
    "CANCEL",
    "RESCHEDULE",
    "SLOT_ORDER",
    "Appointment",
    "BookingError",
    "Bot",
    "Business",
    "Conversation",
    "Desk",
    "Flow",
    "IntentContext",
    "IntentResult",
    "Invalid",
    "Option",
    "Outgoing",
    "Reply",
    "Step",
    "Stop",
    "Taken",
    "TryAgain",
    "command",
    "handle_book",
    "handle_cancel",
    "handle_list",
    "handle_reschedule",
    "read",
]
