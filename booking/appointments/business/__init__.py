"""The business file, validated: its hours, services, staff and wording."""

from booking.appointments.business.entries import Question, Service, Staff, does, name_of
from booking.appointments.business.model import BUILT_IN_SLOTS, Business

__all__ = ["BUILT_IN_SLOTS", "Business", "Question", "Service", "Staff", "does", "name_of"]
