"""For code that decides by itself what a message is for: the acts, the reader, and helpers."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from booking.engine.acts import Act, Action, Clear, Confirm, Courtesy, Drop, Give, HandOff, Start
from booking.engine.buttons import fitted
from booking.engine.handlers import eager
from booking.engine.replies import Exchange
from booking.files import read_toml
from booking.phones import spellings as phone_spellings
from booking.reading.result import Day
from booking.text import words

__all__ = [
    "Act",
    "Action",
    "Ask",
    "Attend",
    "Clear",
    "Confirm",
    "Courtesy",
    "Day",
    "Drop",
    "Exchange",
    "Extreme",
    "Gist",
    "Give",
    "HandOff",
    "Narrow",
    "OfferPerson",
    "PassOn",
    "Reader",
    "Remind",
    "RuleOut",
    "RunningLate",
    "SeeYou",
    "Start",
    "StopWaiting",
    "Usual",
    "eager",
    "fitted",
    "phone_spellings",
    "read_toml",
    "words",
]

if TYPE_CHECKING:
    from booking.appointments.actions import (
        Ask,
        Attend,
        Narrow,
        OfferPerson,
        PassOn,
        Remind,
        RuleOut,
        RunningLate,
        SeeYou,
        StopWaiting,
        Usual,
    )
    from booking.appointments.found import Extreme
    from booking.toolkit.reader import Gist, Reader
else:

    def __getattr__(name: str) -> object:
        """The other names know of appointments, which a bot may never need to load."""
        if name not in __all__:
            raise AttributeError(name)
        homes = {
            "Gist": "toolkit.reader",
            "Reader": "toolkit.reader",
            "Extreme": "appointments.found",
        }
        return resolve_name(f"booking.{homes.get(name, 'appointments.actions')}:{name}")
