"""The front desk: the calendar and the records, under the same guarantees as the chat.

A datetime without a zone is the business's local time.
"""

from booking.desk.diary import Diary
from booking.desk.feeds import Feeds
from booking.desk.records import Records


class Desk(Diary, Feeds, Records):
    """What `bot.desk` is."""
