"""The receptionist's page, under /desk."""

from booking.contrib.web.desk.door import one_time_token
from booking.contrib.web.desk.routing import routes

__all__ = ["one_time_token", "routes"]
