"""Outside calendars as busy time. Reading one needs the `calendars` extra."""

from booking.contrib.calendars.syncing import keep_synced, sync

__all__ = ["keep_synced", "sync"]
