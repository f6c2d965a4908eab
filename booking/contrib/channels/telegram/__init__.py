"""The bot on Telegram, by long polling. Needs the `telegram` extra."""

from booking.contrib import needs_extra

with needs_extra("telegram"):
    from booking.contrib.channels.telegram.channel import Telegram

__all__ = ["Telegram"]
