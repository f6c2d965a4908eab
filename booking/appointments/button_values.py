"""The values of the buttons that only a bot with appointments shows."""

from booking.engine.buttons import EARLIER, MORE

# In place of a slot's value, these turn to other days, or to the waiting list.
OTHER_DAYS, WAIT = "#days", "#wait"
PAGES = MORE, EARLIER, OTHER_DAYS, WAIT
HOURS = ":ask:hours"
# These answer an unprompted message, and go on to name its appointment, time or entry.
COMING, TAKE, PASS, LEAVE = ":coming:", ":take:", ":pass:", ":end:waiting"
