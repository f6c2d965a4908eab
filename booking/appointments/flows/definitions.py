"""A bot's own copies of its flows, completed with the slots that its business calls for."""

from collections.abc import Iterable

from booking.appointments.business import Business
from booking.appointments.flows import checks
from booking.appointments.flows.book import BOOK
from booking.appointments.flows.cancel import CANCEL
from booking.appointments.flows.listing import LIST
from booking.appointments.flows.reschedule import DAY_AND_TIME, RESCHEDULE, for_a_move
from booking.appointments.flows.waiting import WAITING
from booking.appointments.steps import questions, services, summary, visits, zones
from booking.appointments.visit import ALSO
from booking.appointments.zones import TIMEZONE
from booking.engine.flow import CONFIRM, Flow, Kind, Step
from booking.engine.script import Script
from booking.errors import BookingError

_BUILT_IN: dict[Kind, Flow] = {
    "book": BOOK,
    "cancel": CANCEL,
    "reschedule": RESCHEDULE,
    "list": LIST,
}


def script_for(business: Business, given: Iterable[Flow]) -> Script:
    """The built-in flows and the host's, copied and checked. The originals are not changed."""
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
        checks.check_definition(flow, flows)
        _complete(flow, flows["book"])
        added[name] = _add_built_in(flow, kinds[name], business)
        if kinds[name] == "book":
            _add_questions(flow, business)
        checks.check_variables(flow, business)
    checks.check_slots_in_messages(business, flows.values())
    return Script(business, flows, kinds, added)


def _kind_of(flow: Flow) -> Kind | None:
    """The built-in flow that this one is a copy of, replaces, or has the last action of."""
    if flow._kind:
        return flow._kind
    for kind, built_in in _BUILT_IN.items():
        if flow.name == kind or flow.finish is built_in.finish:
            return kind
    return None


def _complete(flow: Flow, book: Flow) -> None:
    if CONFIRM in flow.order:
        flow.steps.setdefault(CONFIRM, summary.STEP)
    # A host's own rules for a booking's day and time hold for a move too.
    for slot, usual in DAY_AND_TIME.items():
        if flow.steps.get(slot) is usual and isinstance(book.steps.get(slot), Step):
            flow.steps[slot] = for_a_move(slot, book.steps[slot])


def _add_built_in(flow: Flow, kind: Kind | None, business: Business) -> list[str]:
    """Add the slots that a flow need not declare. Returns those that got the built-in step."""
    is_new = kind == "book" or flow.finish is WAITING.finish
    is_timed = is_new or kind == "reschedule"
    first = {"staff": services.STAFF} if business.staff and is_timed else {}
    if is_new and len(business.services) > 1:
        first["service"] = services.SERVICE
    for slot in first:
        if slot not in flow.order:
            flow.order.insert(1 if flow.order[:1] == ["appointment"] else 0, slot)
    later = {TIMEZONE: zones.STEP} if is_timed else {}
    if _takes_visits(flow, kind):
        later = visits.STEPS | later
    _insert_after(flow, ["name"], later)
    added = {slot: step for slot, step in (first | later).items() if slot not in flow.steps}
    flow.steps |= added
    return list(added)


def _takes_visits(flow: Flow, kind: Kind | None) -> bool:
    """A host's own last action may expect one appointment, so it asks for more with `also`."""
    if flow.steps.keys() & visits.STEPS:  # the host has given those names another use
        return False
    return flow.finish is BOOK.finish or (kind == "book" and ALSO in flow.order)


def _add_questions(flow: Flow, business: Business) -> None:
    """A step in code takes the place of the file's question for the same slot."""
    steps = questions.steps_for(business)
    if long := [slot for slot in steps if checks.is_too_long(flow, slot)]:
        raise BookingError(f"questions: the slot {long[0]!r} is too long. Shorten it.")
    _insert_after(flow, ["name", *visits.STEPS], steps)
    flow.steps = steps | flow.steps


def _insert_after(flow: Flow, earlier: list[str], slots: Iterable[str]) -> None:
    places = [flow.order.index(slot) + 1 for slot in earlier if slot in flow.order]
    place = max(places, default=len(flow.order))
    flow.order[place:place] = [slot for slot in slots if slot not in flow.order]
