"""For code that decides by itself what a message is for: the acts, the reader, and helpers."""

from booking.appointments.actions import Ask, Narrow
from booking.engine.acts import Clear, Courtesy, Drop, Give, HandOff, Start
from booking.engine.buttons import fitted
from booking.engine.given import GivenAct as Act
from booking.engine.handlers import eager
from booking.files import read_toml
from booking.phones import spellings as phone_spellings
from booking.text import words
from booking.toolkit.reader import Gist, Reader

__all__ = [
    "Act",
    "Ask",
    "Clear",
    "Courtesy",
    "Drop",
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
