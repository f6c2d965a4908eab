"""Outside calendars as busy time. Reading one needs the `calendars` extra."""

from booking.contrib.calendars.periodic import keep_synced
from booking.contrib.calendars.syncing import sync

__all__ = ["keep_synced", "sync"]
