"""A bot's own copies of its flows, checked. A broken definition is refused by name."""

import inspect
import re
from collections.abc import Iterable, Iterator

from booking.business import BUILT_IN_SLOTS, Business
from booking.errors import BookingError
from booking.flow import Flow
from booking.intents import services
from booking.intents.book import BOOK
from booking.intents.cancel import CANCEL
from booking.intents.listing import LIST
from booking.intents.reschedule import RESCHEDULE, share_steps
from booking.locales import templates
from booking.steps import Step

MAX_NAMES_BYTES = 50  # a flow's and a slot's names go into an option's 64 bytes
_NAME = re.compile(r"[\w-]+")


def flows_for(business: Business, given: Iterable[Flow]) -> dict[str, Flow]:
    own: dict[str, Flow] = {}
    for flow in given:
        if not isinstance(flow, Flow):
            raise BookingError(f"flows must hold Flow objects, not {flow!r}.")
        if own.setdefault(flow.name, flow) is not flow:
            raise BookingError(f"Two flows are called {flow.name!r}. Rename one.")
    built_in = {flow.name: flow for flow in (BOOK, CANCEL, RESCHEDULE, LIST)}
    flows = {name: flow.copy() for name, flow in (built_in | own).items()}
    services.add_slots(flows, business)
    if "reschedule" not in own:
        share_steps(flows["book"], flows["reschedule"])
    for flow in flows.values():
        for problem in _problems(flow, flows):
            raise BookingError(f"The flow {flow.name!r}: {problem}")
        flow.plan = flow.planned()
        _check_variables(flow, business)
    _check_slots_in_messages(business, flows.values())
    return flows


def _problems(flow: Flow, flows: dict[str, Flow]) -> Iterator[str]:
    if isinstance(flow.order, str):
        yield 'order must be a list of slots, as in ["device", "confirm"].'
    for name in flow.name, *flow.order:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            yield f"{name!r} cannot be a name. Use letters, digits, _ and -."
        if len(f"{flow.name}{name}".encode()) > MAX_NAMES_BYTES:
            yield f"its name and {name!r} together exceed {MAX_NAMES_BYTES} bytes. Shorten one."
    for slot in {slot for slot in flow.order if flow.order.count(slot) > 1}:
        yield f"the slot {slot!r} is in the order twice. Keep one."
    if isinstance(flow.triggers, str) or not all(isinstance(t, str) for t in flow.triggers):
        yield 'triggers must be a list of phrases, as in ["repair"].'
    if isinstance(flow.then, str) and flow.then not in flows:
        yield f"then={flow.then!r} is not a flow. Pass that one to Bot(..., flows=[...]) too."
    if not (flow.finish is None or isinstance(flow.finish, str) or callable(flow.finish)):
        yield "finish must be a text or a function of ctx."
    if flow.finish is BOOK.finish and not {"date", "time"} <= set(flow.order):
        yield 'a booking needs "date" and "time" in its order.'
    for slot, step in flow.planned().items():
        yield from (f"the step {slot!r} {problem}" for problem in _step_problems(step))


def _step_problems(step: Step) -> Iterator[str]:
    if not isinstance(step, Step):
        yield 'must be a Step, as in Step(validator, ask="...").'
    callbacks = {
        "its validator": (step.validate, "ctx, value"),
        "ask": (None if isinstance(step.ask, str) else step.ask, "ctx"),
        "extract": (step.extract, "ctx"),
        "compute": (step.compute, "ctx"),
        "when": (step.when, "slots"),
        "show": (step.show, "ctx, value"),
    }
    for name, (callback, parameters) in callbacks.items():
        try:
            if callback is not None:
                inspect.signature(callback).bind(*parameters.split())
        except TypeError:
            yield f"needs {name} to be a function of ({parameters})."
        except ValueError:  # some built-in callables have no signature to check
            continue
    if inspect.iscoroutinefunction(step.when) or inspect.iscoroutinefunction(step.show):
        yield "needs `when` and `show` to be plain functions, not async."


def _check_variables(flow: Flow, business: Business) -> None:
    slots = [*flow.order, *(f"slots.{slot}" for slot in flow.order)]
    known = {*business.variables, *flow.variables, *slots}
    if isinstance(flow.finish, str):
        templates.check(flow.finish, known, f"The flow {flow.name!r}, in finish")
    for slot, step in flow.plan.items():
        for text in step.ask, step.say:
            if isinstance(text, str):
                where = f"The flow {flow.name!r}, in the step {slot!r}"
                templates.check(text, {*known, *step.variables}, where)


def _check_slots_in_messages(business: Business, flows: Iterable[Flow]) -> None:
    """The business file may say {slots.plate}, and only now is it known whether that exists."""
    slots = {*BUILT_IN_SLOTS, *(slot for flow in flows for slot in flow.order)}
    for text in *business.messages.values(), *(entry.answer for entry in business.faq):
        for name in templates.fields(text):
            if name.startswith("slots.") and name.removeprefix("slots.") not in slots:
                raise BookingError(f"The business's messages use {{{name}}}, but no flow has it.")
