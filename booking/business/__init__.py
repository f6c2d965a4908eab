"""The business file, validated: its hours, services, staff and wording."""

from booking.business.model import BUILT_IN_SLOTS, Business, Service, Staff

__all__ = ["BUILT_IN_SLOTS", "Business", "Service", "Staff"]
