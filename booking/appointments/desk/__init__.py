"""The front desk: the calendar and the records, under the same guarantees as the chat.

A datetime without a zone is the business's local time.
"""

from booking.appointments.desk.agenda import Agenda
from booking.appointments.desk.blocks import Blocks
from booking.appointments.desk.bookings import Bookings
from booking.appointments.desk.customers import Customers
from booking.appointments.desk.finding import Finding
from booking.appointments.desk.outside import Outside
from booking.appointments.desk.reminders import Reminders
from booking.appointments.desk.tasks import Tasks


class Desk(Agenda, Blocks, Bookings, Customers, Finding, Outside, Reminders, Tasks):
    """What `bot.desk` is."""
