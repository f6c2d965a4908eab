"""Book appointments over chat. The current step is the first unfilled slot in `SLOT_ORDER`."""

from booking.bot import Bot
from booking.business import Business
from booking.context import IntentContext, command
from booking.db.models import Appointment, Conversation
from booking.errors import BookingError, Taken, TryAgain
from booking.flow import Flow, Step
from booking.intents.book import BOOK, SLOT_ORDER, handle_book
from booking.intents.cancel import CANCEL, handle_cancel
from booking.intents.listing import handle_list
from booking.intents.reschedule import RESCHEDULE, handle_reschedule
from booking.reading import read
from booking.replies import IntentResult, Invalid, Option, Reply, Stop
from booking.schedule.desk import Desk
from booking.schedule.desk.outbox import Outgoing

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
