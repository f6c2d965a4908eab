"""What can be done next, as options, for a reply that asks no question."""

from booking.engine import buttons
from booking.engine.buttons import START, Button
from booking.engine.replies import Option
from booking.engine.turn import Turn


async def what_next(turn: Turn) -> list[Option]:
    """No options if the reply has its own, or if a host's own dispatcher would get the tap."""
    if turn.is_only_flow or turn.ctx.previous or any(said.options for said in turn.said):
        return []
    label, changed = turn.wording.label, turn.ctx.appointment
    if changed and changed.status == "booked":
        return buttons.fitted(
            [
                (label("move_this"), Button("reschedule", START, f"id{changed.id}")),
                (label("cancel_this"), Button("cancel", START, f"id{changed.id}")),
                (label("book_again"), Button("book", START, "")),
            ]
        )
    flows = ["book", "reschedule", "cancel", "list"] if await turn.upcoming() else ["book"]
    starts = [(turn.flow_label(name), Button(name, START, "")) for name in flows]
    others = [(label("hours"), buttons.HOURS), (label("person"), buttons.PERSON)]
    return buttons.fitted([*starts, *others])


def going_on(turn: Turn) -> list[Option]:
    """The way back to a draft whose question is not repeated."""
    flow = turn.conversation.intent or ""
    return buttons.fitted([(turn.wording.label("resume"), Button(flow, START, ""))])
