"""A business's optional plugin.py, whose `create(ctx)` returns its own flows and handlers."""

import importlib.util
import inspect
import secrets
import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from booking import BOOK, BookingError, Business, Flow, IntentContext, IntentResult

Handler = Callable[[IntentContext], Awaitable[IntentResult | None]]
Detector = Callable[[str, Mapping[str, Any] | None], Awaitable[str | None] | str | None]


@dataclass(frozen=True)
class PluginContext:
    """What `create` receives."""

    folder: Path
    business: Business
    settings: dict[str, Any]
    shared: Any


@dataclass(frozen=True, kw_only=True)
class Plugin:
    """What `create` returns. The flows, gates and fallbacks go to this business's `Bot`.

    `detector(text, payload)` gives "none", "weak" or "strong", or None for the usual reading.
    """

    flows: Sequence[Flow] = ()
    gates: Sequence[Handler] = ()
    fallbacks: Sequence[Handler] = ()
    detector: Detector | None = None

    def __post_init__(self) -> None:
        for name in "flows", "gates", "fallbacks":
            if not isinstance(getattr(self, name), list | tuple):
                raise BookingError(f"{name} must be a list.")
        detectors = [] if self.detector is None else [self.detector]
        if not all(map(callable, [*self.gates, *self.fallbacks, *detectors])):
            raise BookingError("Each gate and fallback, and the detector, must be a function.")


async def load_plugin(folder: Path, business: Business, shared: object) -> Plugin:
    path = folder / "plugin.py"
    if not path.is_file():
        return Plugin()
    try:
        with _guarding_the_shared_flow():
            if not callable(create := getattr(_imported(path), "create", None)):
                raise BookingError("it needs a function create(ctx) that returns Plugin(...).")
            plugin = create(PluginContext(folder, business, business.settings, shared))
            plugin = await plugin if inspect.isawaitable(plugin) else plugin
    except Exception as error:
        kind = "" if isinstance(error, BookingError) else f"{type(error).__name__}: "
        raise BookingError(f"{path}: {kind}{error}") from error
    if not isinstance(plugin, Plugin):
        raise BookingError(f"{path}: create must return Plugin(...), not {type(plugin).__name__}.")
    return plugin


def _imported(path: Path) -> ModuleType:
    """As a package of its own, so that `from . import prices` finds this folder's prices.py."""
    name = f"booking_plugin_{secrets.token_hex(4)}"
    spec = importlib.util.spec_from_file_location(
        name, path, submodule_search_locations=[str(path.parent)]
    )
    assert spec and spec.loader  # any .py file has both
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@contextmanager
def _guarding_the_shared_flow() -> Iterator[None]:
    """A slot added to `BOOK` itself would be asked for by every business."""
    order, steps = list(BOOK.order), dict(BOOK.steps)
    try:
        yield
        if (order, steps) != (BOOK.order, BOOK.steps):
            raise BookingError(
                "it changes BOOK or SLOT_ORDER, which all businesses share. "
                "Change a BOOK.copy(), and return it in Plugin(flows=[...])."
            )
    finally:
        BOOK.order[:], BOOK.steps = order, steps
