"""Book appointments over chat. The current step is the first unfilled slot in `SLOT_ORDER`.

The public names are in `__init__.pyi`. Each loads as it is first used, so a program that only
fills slots never loads a calendar.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
