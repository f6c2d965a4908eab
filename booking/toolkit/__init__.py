"""For code that decides by itself what a message is for: the acts, the reader, and helpers."""

from booking.dialogue.acts import Ask, Clear, Courtesy, Drop, Give, HandOff, Narrow, Start
from booking.dialogue.buttons import fitted
from booking.dialogue.given import GivenAct as Act
from booking.dialogue.handlers import eager
from booking.files import read_toml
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
    "read_toml",
    "words",
]
