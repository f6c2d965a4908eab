"""An away message answers every reply, and two machines would keep each other talking."""

import hashlib

from booking.engine.turn import Turn

MOST_REPLIES = 3  # to the same text in a row, when it leads nowhere
MOST_REPLIES_AT_ALL = 6  # an away message may happen to thank, to ask, or to change a draft
_PHRASE, _SENTENCE = 3, 7  # words. People repeat "yes", "later" and "my bookings" in earnest.


def is_automatic(turn: Turn, *, is_idle: bool) -> bool:
    """Count this message, and say whether to stop answering. `is_idle`: no slot has changed."""
    text, memory = turn.ctx.text, turn.memory
    length = len(text.split())
    if length >= _SENTENCE:
        is_vain = is_idle and not turn.outcome.lasting
    else:
        is_vain = not turn.outcome.heard and "?" not in text  # a short question is a person's
    if not text or (length < _PHRASE and not is_vain):
        memory.echo = None
        return False
    digest = hashlib.blake2s(text.encode(), digest_size=4).hexdigest()
    last, count = memory.echo or (None, 0)
    count = count + 1 if last == digest and not turn.arrival.is_after_a_break else 1
    memory.echo = digest, count
    return count > (MOST_REPLIES if is_vain else MOST_REPLIES_AT_ALL)
