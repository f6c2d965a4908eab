"""A chat page, an HTTP API and a calendar feed, as one ASGI app. Needs the `web` extra."""

from booking.contrib import needs_extra

with needs_extra("web"):
    import icalendar  # noqa: F401  (here, so that the advice names this extra and not `ical`)

    from booking.contrib.web.app import create_app

__all__ = ["create_app"]
