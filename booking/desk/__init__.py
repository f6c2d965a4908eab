"""The half of the front desk that every bot has: conversations, hand-offs and the outbox."""

from booking.desk.hand_offs import HandOffs
from booking.desk.inbox import Inbox
from booking.desk.notes import Notes
from booking.desk.outbox import Outbox
from booking.desk.records import Records


class BaseDesk(Inbox, HandOffs, Notes, Outbox, Records):
    """What `bot.desk` is without a business."""
