"""Mistakes in a host's flows, refused by name as the bot opens."""

import inspect
import re
from collections.abc import Collection, Iterator

from booking.engine.flow import Flow, Step
from booking.errors import BookingError
from booking.locales import templates

MAX_NAMES_BYTES = 50  # a flow's and a slot's names go into an option's 64 bytes
_NAME = re.compile(r"[\w-]+")


def check_definition(flow: Flow, flows: dict[str, Flow]) -> None:
    if problem := next(_problems(flow, flows), None):
        raise BookingError(f"The flow {flow.name!r}: {problem}")


def is_too_long(flow: Flow, slot: str) -> bool:
    return len(f"{flow.name}{slot}".encode()) > MAX_NAMES_BYTES


def _problems(flow: Flow, flows: dict[str, Flow]) -> Iterator[str]:
    if isinstance(flow.order, str):
        yield 'order must be a list of slots, as in ["device", "confirm"].'
    for name in flow.name, *flow.order:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            yield f"{name!r} cannot be a name. Use letters, digits, _ and -."
        if is_too_long(flow, name):
            yield f"its name and {name!r} together exceed {MAX_NAMES_BYTES} bytes. Shorten one."
    for slot in {slot for slot in flow.order if flow.order.count(slot) > 1}:
        yield f"the slot {slot!r} is in the order twice. Keep one."
    if isinstance(flow.triggers, str) or not all(isinstance(t, str) for t in flow.triggers):
        yield 'triggers must be a list of phrases, as in ["repair"].'
    if isinstance(flow.then, str) and flow.then not in flows:
        yield f"then={flow.then!r} is not a flow. Pass that one to Bot(..., flows=[...]) too."
    if not (flow.finish is None or isinstance(flow.finish, str) or callable(flow.finish)):
        yield "finish must be a text or a function of ctx."
    for slot in flow.order:
        if slot in flow.steps:
            problems = _step_problems(flow.steps[slot], flow)
            yield from (f"the step {slot!r} {problem}" for problem in problems)


def _step_problems(step: Step, flow: Flow) -> Iterator[str]:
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
    try:
        flow.applies(step, {})
    except BookingError as error:  # the first slot that it reads; the others are met in use
        yield f"is mistaken. {error}"
    except (TypeError, AttributeError):
        pass  # it may count on the slots before it


def check_variables(flow: Flow, variables: Collection[str]) -> None:
    slots = [*flow.order, *(f"slots.{slot}" for slot in flow.order)]
    known = {*variables, *flow.variables, *slots}
    if isinstance(flow.finish, str):
        templates.check(flow.finish, known, f"The flow {flow.name!r}, in finish")
    for slot, step in flow.steps.items():
        for text in step.ask, step.say:
            if isinstance(text, str):
                where = f"The flow {flow.name!r}, in the step {slot!r}"
                templates.check(text, {*known, *step.variables}, where)


def check_steps_are_used(flows: Collection[Flow], optional: Collection[str]) -> None:
    """A step that is in no order would never be asked. Flows may share one table of steps."""
    used = {id(flow.steps.get(slot)) for flow in flows for slot in flow.order}
    for flow in flows:
        for slot, step in flow.steps.items():
            if id(step) not in used and slot not in optional:
                raise BookingError(
                    f"The flow {flow.name!r}: the step {slot!r} is in no order, so it would never "
                    f'be asked. Add it, as in order.append("{slot}"), or delete the step.'
                )
