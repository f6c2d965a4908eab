"""Email to web customers who have given an address. Needs the `email` extra."""

from booking.contrib import needs_extra

with needs_extra("email"):
    import icalendar  # noqa: F401  (here, so that the advice names this extra and not `ical`)

    from booking.contrib.channels.email.channel import Email, Settings

__all__ = ["Email", "Settings"]
