"""One turn of a conversation. `pipeline` runs the stages in order, and is the place to start."""
