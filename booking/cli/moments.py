"""Days and times, as they are typed on the command line."""

import re
from datetime import date, datetime, time, timedelta

from booking import BookingError, Bot

DAY_HELP = "YYYY-MM-DD, today or tomorrow"


def day_from(bot: Bot, text: str) -> date:
    offsets = {"today": 0, "hoy": 0, "tomorrow": 1, "mañana": 1}
    if text.lower() in offsets:
        return bot.clock().astimezone(bot.business.zone).date() + timedelta(offsets[text.lower()])
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BookingError(f"{text!r} is not a day. Write {DAY_HELP}.") from None


def moment_from(bot: Bot, day: str, clock: str) -> datetime:
    """Local and naive. "24:00" is the end of that day."""
    found = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)|(24):(00)", clock)
    if not found:
        raise BookingError(f"{clock!r} is not a time. Write HH:MM, as in 16:30.")
    hours, minutes = map(int, filter(None, found.groups()))
    midnight = datetime.combine(min(day_from(bot, day), date(9999, 1, 1)), time())
    return midnight + timedelta(hours=hours, minutes=minutes)
