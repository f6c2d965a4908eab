"""Ways to reach customers. `whatsapp`, `telegram` and `email` each need the extra of that name."""

from booking.contrib.channels.channel import Channel, NotSent
from booking.contrib.channels.running import check, run_beside

__all__ = ["Channel", "NotSent", "check", "run_beside"]
