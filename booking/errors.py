"""A programmer's or operator's mistake is an exception; a customer's is a reply."""


class BookingError(Exception):
    """The root of every error that this package raises."""

    def __init__(self, *args: object, reason: str | None = None) -> None:
        super().__init__(*args)
        self.reason = reason  # a word for why the desk refused, for a screen in any language


class TryAgain(BookingError):
    """The database or the customer's turn was not available. Send the same message again."""


class Taken(BookingError):
    """The front desk asked for a time that overlaps a booking or a block."""
