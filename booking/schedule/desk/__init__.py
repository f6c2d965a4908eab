"""The front desk: the calendar and the records, under the same guarantees as the chat.

A datetime without a zone is the business's local time.
"""

from booking.schedule.desk.bounces import Bounces
from booking.schedule.desk.diary import Diary
from booking.schedule.desk.feeds import Feeds
from booking.schedule.desk.finding import Finding
from booking.schedule.desk.inbox import Inbox
from booking.schedule.desk.neighbours import Neighbours
from booking.schedule.desk.notes import Notes
from booking.schedule.desk.outbox import Outbox
from booking.schedule.desk.outside import Outside
from booking.schedule.desk.records import Records
from booking.schedule.desk.sheet import Sheet
from booking.schedule.desk.waiting_list import WaitingList


class Desk(
    Bounces,
    Diary,
    Feeds,
    Finding,
    Inbox,
    Neighbours,
    Notes,
    Outbox,
    Outside,
    Records,
    Sheet,
    WaitingList,
):
    """What `bot.desk` is."""
