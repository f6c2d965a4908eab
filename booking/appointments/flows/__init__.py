"""The built-in flows. Each is an order of slots, their steps and a last action."""
