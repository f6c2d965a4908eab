"""The half of the front desk that every bot has: conversations, hand-offs and the outbox."""

from booking.desk.inbox import Inbox


class BaseDesk(Inbox):
    """What `bot.desk` is without a business."""
