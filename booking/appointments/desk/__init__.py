"""The front desk: the calendar and the records, under the same guarantees as the chat.

A datetime without a zone is the business's local time.
"""

from booking.appointments.desk.attention import Attention
from booking.appointments.desk.blocks import Blocks
from booking.appointments.desk.diary import Diary
from booking.appointments.desk.feeds import Feeds
from booking.appointments.desk.neighbours import Neighbours
from booking.appointments.desk.outside import Outside
from booking.appointments.desk.records import Records
from booking.appointments.desk.reminders import Reminders
from booking.appointments.desk.sheet import Sheet


class Desk(Attention, Blocks, Diary, Feeds, Neighbours, Outside, Records, Reminders, Sheet):
    """What `bot.desk` is."""
