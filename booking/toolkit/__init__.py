"""For code that decides by itself what a message is for: the acts, the reader, and helpers."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from booking.engine.acts import Act, Clear, Courtesy, Drop, Give, HandOff, Start
from booking.engine.buttons import fitted
from booking.engine.pipeline import eager
from booking.engine.replies import Exchange
from booking.files import read_toml
from booking.phones import spellings as phone_spellings
from booking.text import words

__all__ = [
    "Act",
    "Ask",
    "Clear",
    "Courtesy",
    "Drop",
    "Exchange",
    "Gist",
    "Give",
    "HandOff",
    "Narrow",
    "Reader",
    "Start",
    "eager",
    "fitted",
    "phone_spellings",
    "read_toml",
    "words",
]

if TYPE_CHECKING:
    from booking.appointments.actions import Ask, Narrow
    from booking.toolkit.reader import Gist, Reader
else:

    def __getattr__(name: str) -> object:
        """The other names know of appointments, which a bot may never need to load."""
        if name not in __all__:
            raise AttributeError(name)
        home = "toolkit.reader" if name in ("Gist", "Reader") else "appointments.actions"
        return resolve_name(f"booking.{home}:{name}")
