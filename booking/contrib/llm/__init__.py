"""A language model as a fallback, and tools for a host's own agent. `Model` needs the llm extra."""

from booking.contrib.llm.assistant import Assistant
from booking.contrib.llm.documents import Documents
from booking.contrib.llm.model import Model
from booking.contrib.llm.tools import Tools

__all__ = ["Assistant", "Documents", "Model", "Tools"]
