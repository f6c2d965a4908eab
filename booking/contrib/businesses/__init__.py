"""Several businesses behind one number: a folder for each, and a `Switchboard` in front."""

from booking.contrib.businesses.plugins import Plugin, PluginContext
from booking.contrib.businesses.switchboard import Switchboard

__all__ = ["Plugin", "PluginContext", "Switchboard"]
