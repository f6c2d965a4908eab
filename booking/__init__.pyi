from .appointments.business import Business
from .appointments.context import IntentContext
from .appointments.desk import Desk
from .appointments.diary import Diary, FullDiary
from .appointments.edits import accept_edit
from .appointments.flows.book import BOOK, SLOT_ORDER, handle_book
from .appointments.flows.cancel import CANCEL, handle_cancel
from .appointments.flows.listing import handle_list
from .appointments.flows.reschedule import RESCHEDULE, handle_reschedule
from .bot import Bot
from .db.models import Appointment, Conversation
from .desk.outbox import Outgoing
from .engine.context import Context, command, handle_flow
from .engine.flow import UNCHANGED, Flow, Step, found_for
from .engine.replies import FollowUp, IntentResult, Invalid, Option, Reply, Stop
from .errors import BookingError, Taken, TryAgain
from .reading import read

__all__ = [
    "BOOK",
    "CANCEL",
    "RESCHEDULE",
    "SLOT_ORDER",
    "UNCHANGED",
    "Appointment",
    "BookingError",
    "Bot",
    "Business",
    "Context",
    "Conversation",
    "Desk",
    "Diary",
    "Flow",
    "FollowUp",
    "FullDiary",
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
    "accept_edit",
    "command",
    "found_for",
    "handle_book",
    "handle_cancel",
    "handle_flow",
    "handle_list",
    "handle_reschedule",
    "read",
]
