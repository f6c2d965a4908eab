"""A menu is a flow with one slot that leads into another. Pass FLOWS and GATES to Bot."""

from booking import Flow, IntentContext, IntentResult, Option, Step, command
from booking.validators import choice, free_text

ENTRIES = choice(
    Option("Book a visit", "book"), Option("My visits", "list"), Option("Feedback", "feedback")
)
MENU = Flow(
    "menu",
    ["next"],
    {"next": Step(ENTRIES, ask="What can {business} do for you?")},
    then=lambda slots: slots["next"],
)


def keep_feedback(ctx: IntentContext) -> str:
    ctx.store.setdefault("feedback", []).append(ctx.slots["comment"])
    return "Thank you for telling us."


FEEDBACK = Flow(
    "feedback",
    ["comment"],
    {"comment": Step(free_text(), ask="How did we do?")},
    finish=keep_feedback,
)


async def show_menu(ctx: IntentContext) -> IntentResult:
    return await ctx.start("menu")


FLOWS = [MENU, FEEDBACK]
GATES = [command(["menu", "hi", "hello"], show_menu)]
