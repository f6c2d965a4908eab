"""What a tapped option does. Its value says all, so the message need not be read."""

from collections.abc import Container

from booking.engine import buttons
from booking.engine.acts import Act, Browse, Clear, Confirm, Explain, Give, HandOff, Say, Start
from booking.engine.buttons import Button
from booking.engine.flow import CONFIRM
from booking.engine.replies import Offer
from booking.engine.turn import Turn

_WITHOUT_A_FLOW: dict[str, Act] = {buttons.PERSON: HandOff(), buttons.STOP_WAITING: Explain("help")}


def acts_for(turn: Turn, only: str | None) -> list[Act]:
    """No acts if the message is no tap, or one that only the script knows."""
    text, script = turn.ctx.text.strip(), turn.script
    if act := _WITHOUT_A_FLOW.get(text):
        return [act]
    if not (tapped := buttons.tapped(text, script.flows)):
        return []
    flow, slot, value = tapped
    if slot == buttons.START and only in (None, flow):
        return [Start(flow, slots={script.subject: value} if value else None)]
    if flow == turn.conversation.intent and slot in turn.steps:
        for offer in turn.draft.question.options if turn.draft.question else ():
            if str(Button(flow, offer.slot, offer.value)) == text:
                return [chosen(offer, turn.changeable)]
        if value in (buttons.MORE, buttons.EARLIER):
            return [Browse(slot, "more" if value == buttons.MORE else "earlier")]
        if value in script.pages:
            return []
        if not value.startswith("#"):  # the digest of a long value that is no longer on offer
            return [chosen(Offer(slot, "", value), turn.changeable)]
    return [Say("OLD_OPTION")] if turn.flow else [Say("OLD_OPTION"), Explain("help")]


def chosen(offer: Offer, changeable: Container[str]) -> Act:
    if offer.slot != CONFIRM:
        return Give(offer.slot, offer.value)
    if offer.value in changeable:  # the answer to "what would you like to change?"
        return Clear(offer.value)
    return Confirm(is_yes=False) if offer.value == "no" else Confirm(token=offer.value or "none")
