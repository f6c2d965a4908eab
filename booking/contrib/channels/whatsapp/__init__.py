"""The bot on the WhatsApp Cloud API. Needs the `whatsapp` extra."""

from booking.contrib import needs_extra

with needs_extra("whatsapp"):
    from booking.contrib.channels.whatsapp.channel import WhatsApp
    from booking.contrib.channels.whatsapp.graph import Settings

__all__ = ["Settings", "WhatsApp"]
