"""What the built-in steps need: which value is meant, why one is refused, and which to offer."""
