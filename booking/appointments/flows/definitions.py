"""The built-in flows, and the slots that a bot adds to them where its business calls for them."""

from collections.abc import Iterable

from booking import BookingError, Flow, Step
from booking.appointments import zones
from booking.appointments.business import Business
from booking.appointments.flows.book import BOOK
from booking.appointments.flows.cancel import CANCEL
from booking.appointments.flows.listing import LIST
from booking.appointments.flows.reschedule import DAY_AND_TIME, RESCHEDULE, for_a_move, unchangeable
from booking.appointments.flows.waiting import WAITING, contact_steps
from booking.appointments.steps import questions, services, visits
from booking.appointments.visit import ALSO
from booking.appointments.zones import TIMEZONE
from booking.engine import checks
from booking.engine.flow import CONFIRM

MAY_HAVE = ("service", "staff", ALSO, TIMEZONE)
_BUILT_IN = (BOOK, CANCEL, RESCHEDULE, LIST)
_CONFIRM_A_BOOKING = BOOK.steps[CONFIRM]


def built_in(business: Business, *, is_ours: bool) -> list[Flow]:
    return [*_BUILT_IN, WAITING] if business.waiting_list and is_ours else [*_BUILT_IN]


def complete(flow: Flow, book: Flow, business: Business, *, is_ours: bool) -> None:
    """Change a bot's own copy of a flow. `is_ours`: the calendar is, and not a host's diary."""
    if flow.finish is BOOK.finish and not {"date", "time"} <= set(flow.order):
        raise BookingError(
            f'The flow {flow.name!r}: a booking needs "date" and "time" in its order.'
        )
    # One that replaces a built-in flow, or has its last action, is of its kind.
    alike = (each for each in _BUILT_IN if flow.name == each.name or flow.finish is each.finish)
    flow.kind = flow.kind or next((each.name for each in alike), None)
    if flow.kind == "book" and CONFIRM in flow.order:
        flow.steps.setdefault(CONFIRM, _CONFIRM_A_BOOKING)
    # A host's own rules for a booking's day and time hold for a move too.
    for slot, usual in DAY_AND_TIME.items():
        if flow.steps.get(slot) is usual and isinstance(book.steps.get(slot), Step):
            flow.steps[slot] = for_a_move(slot, book.steps[slot])
    _add_built_in(flow, business, is_ours)
    if flow.kind == "reschedule":
        kept = {s: unchangeable(book.steps[s]) for s in _choices(book) if s not in flow.steps}
        _insert_after(flow, [], kept)
        flow.steps |= kept
    if flow.kind == "book":
        _add_questions(flow, business)
    if flow.finish is WAITING.finish:
        contacts = contact_steps(business)
        _insert_after(flow, ["name"], contacts)
        flow.steps = contacts | flow.steps


def _add_built_in(flow: Flow, business: Business, is_ours: bool) -> None:
    is_a_wait = flow.finish is WAITING.finish
    is_new = flow.kind == "book" or is_a_wait
    is_timed = is_new or flow.kind == "reschedule"
    may_choose = is_new or (is_timed and is_ours)  # a diary's `move` takes only a time
    first: dict[str, Step] = {"staff": services.STAFF} if business.staff and may_choose else {}
    if may_choose and len(business.services) > 1:
        new = services.AWAITED_SERVICE if is_a_wait else services.SERVICE
        first["service"] = new if is_new else services.OTHER_SERVICE
    for slot in first:
        if slot not in flow.order:
            flow.order.insert(1 if flow.order[:1] == ["appointment"] else 0, slot)
    later: dict[str, Step] = {TIMEZONE: zones.STEP} if is_timed else {}
    if is_ours and _takes_visits(flow):
        later = {**visits.STEPS, **later}
    _insert_after(flow, ["name"], later)
    flow.steps = first | later | flow.steps


def _choices(book: Flow) -> list[str]:
    """A host's slots that come before the date, and that a message can name in passing."""
    before = book.order[: book.order.index("date")] if "date" in book.order else []
    return [slot for slot in before if getattr(book.steps[slot].validate, "find", None)]


def _takes_visits(flow: Flow) -> bool:
    """A host's own last action may expect one appointment, so it asks for more with `also`."""
    if flow.steps.keys() & visits.STEPS:  # the host has given those names another use
        return False
    return flow.finish is BOOK.finish or (flow.kind == "book" and ALSO in flow.order)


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
