"""A branching flow that is not a booking. Run it with: python repair.py business.toml"""

import asyncio
import sys

from sqlalchemy import text

from booking import Bot, Business, Flow, IntentContext, Step
from booking.validators import choice, email, free_text, optional, several, yes_no

TABLE = "CREATE TABLE IF NOT EXISTS repairs (device TEXT, serial TEXT, faults TEXT, email TEXT)"
INSERT = "INSERT INTO repairs VALUES (:device, :serial, :faults, :email)"


async def file_request(ctx: IntentContext) -> str:
    slots, db = ctx.slots, await ctx.transaction()  # commits with the conversation, or not at all
    await db.execute(text(TABLE))
    row = {"serial": slots.get("serial"), "email": slots["email"] or None}
    await db.execute(
        text(INSERT), row | {"device": slots["device"], "faults": "; ".join(slots["faults"])}
    )
    return ctx.render("Thanks. Bring your {device} to {business}.")


STEPS = {
    "device": Step(choice("Phone", "Laptop"), ask="What needs fixing?"),
    "warranty": Step(yes_no(), ask="Is your {device} under warranty?"),
    "serial": Step(ask="What is its serial number?", when=lambda slots: slots["warranty"]),
    "fee": Step(say="Looking at it costs {fee_text}.", when=lambda slots: not slots["warranty"]),
    "faults": Step(several(free_text()), ask="What is wrong with it?"),
    "email": Step(optional(email()), ask="Where shall we email the quote?"),
}
REPAIR = Flow(
    "repair",
    [*STEPS, "confirm"],
    STEPS,
    triggers=["repair", "fix", "broken"],
    variables={"fee_text": "£20"},
    finish=file_request,
)


async def main() -> None:
    async with Bot("sqlite:///booking.db", Business.load(sys.argv[1]), flows=[REPAIR]) as bot:
        for line in sys.stdin:
            result = await bot.handle("terminal", line.strip())
            print(result.reply.text if result.reply else "")


if __name__ == "__main__":
    asyncio.run(main())
