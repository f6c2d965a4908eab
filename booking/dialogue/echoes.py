"""An away message answers every reply, and two machines would keep each other talking."""

import hashlib

from booking.dialogue.turn import Turn

MOST_REPLIES = 3  # to the same text in a row
_SENTENCE = 7  # words. An away message may happen to thank, or to name a day.


def is_automatic(turn: Turn, *, is_idle: bool) -> bool:
    """Count this message, and say whether to stop answering. `is_idle`: no slot has changed."""
    text, memory = turn.ctx.text, turn.memory
    if len(text.split()) >= _SENTENCE:
        is_vain = is_idle and not turn.lasting
    else:
        is_vain = not turn.heard and "?" not in text  # a short question is a person's
    if not text or not is_vain:
        memory.echo = None
        return False
    digest = hashlib.blake2s(text.encode(), digest_size=4).hexdigest()
    count = memory.echo[1] + 1 if memory.echo and memory.echo[0] == digest else 1
    memory.echo = digest, count
    return count > MOST_REPLIES
