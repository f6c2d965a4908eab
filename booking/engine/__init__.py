"""The engine: flows, slots and turns. It knows no business and no calendar.

`flow` is the idea, and `bot` opens a turn. `pipeline` then runs the turn's stages:

    text ─ understand ─▶ acts ─ admit ─▶ apply ─▶ validate ─▶ ask ─▶ saving

What the words mean is up to the bot's `script`: `plain`, with its `rules`, is that of a bot with
only its host's flows. The stages share a `turn`, which `handlers` and steps see as a `context`.
"""
