"""Book appointments over chat. The current step is the first unfilled slot in `SLOT_ORDER`."""

from booking.bot import Bot
from booking.business import Business
from booking.commands import command
from booking.context import IntentContext
from booking.db.models import Appointment, Conversation
from booking.errors import BookingError, Taken, TryAgain
from booking.flow import Flow
from booking.intents.book import BOOK, SLOT_ORDER, handle_book
from booking.intents.cancel import handle_cancel
from booking.intents.listing import handle_list
from booking.intents.reschedule import handle_reschedule
from booking.reading import read
from booking.replies import IntentResult, Invalid, Option, Reply, Stop
from booking.schedule.desk.outbox import Outgoing
from booking.steps import Step

__all__ = [
    "BOOK",
    "SLOT_ORDER",
    "Appointment",
    "BookingError",
    "Bot",
    "Business",
    "Conversation",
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
