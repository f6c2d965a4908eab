"""For the name step."""

from booking.context import IntentContext, turn_of
from booking.intents.slots import needs
from booking.replies import Option, Reply

LONGEST = 100


def ask(ctx: IntentContext) -> Reply:
    turn = turn_of(ctx)
    day, at = needs.chosen_day(turn), needs.chosen_time(turn)
    when = turn.wording.when(day, at) if day and at else turn.wording.label("appointment").lower()
    question = turn.message("ASK_NAME", when=when)
    if not isinstance(before := ctx.store.get("name"), str):
        return Reply(question)
    offer = turn.message("SAME_NAME", options=before)
    return Reply(f"{question} {offer}", [Option(before, before)])
