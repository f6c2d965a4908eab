"""The engine: flows, slots and turns. It knows no business and no calendar.

`flow` is the idea, and `bot` opens a turn. `pipeline` then runs the turn's stages:

    text ─ understand ─▶ acts ─ admit ─▶ apply ─▶ validate ─▶ ask ─▶ saving

`taps` and the bot's `script` understand (`plain`, with its `rules`, is the script of a bot that has
only its host's flows). The stages share a `turn`, which handlers and steps see as a `context`.
"""
