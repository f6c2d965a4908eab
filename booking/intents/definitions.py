"""A bot's own copies of its flows, checked. A broken definition is refused by name."""

import inspect
import re
from collections.abc import Iterable, Iterator

from booking.business import BUILT_IN_SLOTS, Business
from booking.dialogue.script import Script
from booking.dialogue.zones import TIMEZONE
from booking.errors import BookingError
from booking.flow import CONFIRM, Flow, Kind, Step, steps_in_order
from booking.intents.book import BOOK
from booking.intents.cancel import CANCEL
from booking.intents.listing import LIST
from booking.intents.reschedule import DAY_AND_TIME, RESCHEDULE, for_a_move
from booking.intents.slots import questions, services, summary, visits, zones
from booking.intents.waiting import WAITING
from booking.locales import templates

MAX_NAMES_BYTES = 50  # a flow's and a slot's names go into an option's 64 bytes
_NAME = re.compile(r"[\w-]+")
_BUILT_IN: dict[Kind, Flow] = {
    "book": BOOK,
    "cancel": CANCEL,
    "reschedule": RESCHEDULE,
    "list": LIST,
}


def script_for(business: Business, given: Iterable[Flow]) -> Script:
    own: dict[str, Flow] = {}
    for flow in given:
        if not isinstance(flow, Flow):
            raise BookingError(f"flows must hold Flow objects, not {flow!r}.")
        if own.setdefault(flow.name, flow) is not flow:
            raise BookingError(f"Two flows are called {flow.name!r}. Rename one.")
    if business.waiting_list:
        own.setdefault(WAITING.name, WAITING)
    flows = {name: flow.copy() for name, flow in [*_BUILT_IN.items(), *own.items()]}
    kinds = {name: _kind_of(flow) for name, flow in flows.items()}
    added: dict[str, list[str]] = {}
    for name, flow in flows.items():
        if problem := next(_problems(flow, flows), None):
            raise BookingError(f"The flow {name!r}: {problem}")
        _complete(flow, flows["book"])
        added[name] = _add_built_in(flow, kinds[name], business)
        if kinds[name] == "book":
            _add_questions(flow, business)
        _check_variables(flow, business)
    _check_slots_in_messages(business, flows.values())
    return Script(business, flows, kinds, added)


def _kind_of(flow: Flow) -> Kind | None:
    """The built-in flow that this one is a copy of, replaces, or has the last action of."""
    alike = (k for k, each in _BUILT_IN.items() if k == flow.name or each.finish is flow.finish)
    return flow._kind or next(alike, None)


def _complete(flow: Flow, book: Flow) -> None:
    if CONFIRM in flow.order:
        flow.steps.setdefault(CONFIRM, summary.STEP)
    # A host's own rules for a booking's day and time hold for a move too.
    for slot, usual in DAY_AND_TIME.items():
        if flow.steps.get(slot) is usual and isinstance(book.steps.get(slot), Step):
            flow.steps[slot] = for_a_move(slot, book.steps[slot])


def _add_built_in(flow: Flow, kind: Kind | None, business: Business) -> list[str]:
    """The slots that a flow need not declare. Returns those for which it had no step of its own."""
    is_new = kind == "book" or flow.finish is WAITING.finish
    is_timed = is_new or kind == "reschedule"
    first = {"staff": services.STAFF} if business.staff and is_timed else {}
    if is_new and len(business.services) > 1:
        first["service"] = services.SERVICE
    for slot in first:
        if slot not in flow.order:
            flow.order.insert(1 if flow.order[:1] == ["appointment"] else 0, slot)
    later = {TIMEZONE: zones.STEP} if is_timed else {}
    if flow.finish is BOOK.finish and not flow.steps.keys() & visits.STEPS:
        later = visits.STEPS | later
    _insert_after(flow, ["name"], later)
    added = {slot: step for slot, step in (first | later).items() if slot not in flow.steps}
    flow.steps |= added
    return list(added)


def _add_questions(flow: Flow, business: Business) -> None:
    """A step in code takes the place of the file's question for the same slot."""
    steps = questions.steps_for(business)
    if long := [slot for slot in steps if len(f"{flow.name}{slot}".encode()) > MAX_NAMES_BYTES]:
        raise BookingError(f"questions: the slot {long[0]!r} is too long. Shorten it.")
    _insert_after(flow, ["name", *visits.STEPS], steps)
    flow.steps = steps | flow.steps


def _insert_after(flow: Flow, earlier: list[str], slots: Iterable[str]) -> None:
    places = [flow.order.index(slot) + 1 for slot in earlier if slot in flow.order]
    place = max(places, default=len(flow.order))
    flow.order[place:place] = [slot for slot in slots if slot not in flow.order]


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
    for slot in flow.order:
        if slot in flow.steps:
            problems = _step_problems(flow.steps[slot], flow.order)
            yield from (f"the step {slot!r} {problem}" for problem in problems)


def _step_problems(step: Step, order: list[str]) -> Iterator[str]:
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
        step.applies({}, order)
    except BookingError as error:  # the first slot that it reads; the others are met in use
        yield f"is mistaken. {error}"
    except (TypeError, AttributeError):
        pass  # it may count on the slots before it


def _check_variables(flow: Flow, business: Business) -> None:
    slots = [*flow.order, *(f"slots.{slot}" for slot in flow.order)]
    known = {*business.variables, *flow.variables, *slots}
    if isinstance(flow.finish, str):
        templates.check(flow.finish, known, f"The flow {flow.name!r}, in finish")
    for slot, step in steps_in_order(flow).items():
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
