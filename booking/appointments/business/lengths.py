"""Lengths of time as owners type them: "45 min", "1h30", "hora y media", "3 months"."""

import re

from booking.errors import BookingError

UNITS = {"minutes": 1, "hours": 60, "days": 1440}
_MINUTES_IN = {
    r"m|mins?|minutes?|minutos?|['’]": 1,
    r"h|hs|hrs?|hours?|horas?": 60,
    r"d|days?|d[ií]as?": 1440,
    r"w|wks?|weeks?|semanas?": 7 * 1440,
    r"months?|mes|meses": 30 * 1440,
    r"y|yrs?|years?|a[ñn]os?": 365 * 1440,
}
_NUMBERS = "an?|one|una?", "two|dos", "three|tres", "four|cuatro", "five|cinco", "six|seis"
_REWRITES = (
    (r"half an hour|^(?:a )?half hour|media hora", "30 min"),
    (r"^(?=hora|hour)", "1 "),
    (r"(hours?|horas?) (?:and a half|y media)$", r"\1 30"),
    (r" and a half", ".5"),
    (r" y cuarto$", " 15"),
    *((rf"\b(?:{names})\b", str(number)) for number, names in enumerate(_NUMBERS, 1)),
    (r"^(\d{1,2}):([0-5]\d)(?::00)?(?: ?(?:h|hs|hrs?|hours?|horas?))?$", r"\1h\2"),
    (r",? (?:and|y) |, ", " "),
    (r"((?:h|hrs?|hours?|horas?) ?[0-5]\d)$", r"\1 min"),
)
# Only halves and quarters: "1.30 h" may be an hour and a half.
_AMOUNT = re.compile(r"(\d{1,7}(?:[.,](?:0|5|25|75))?) ?([^\d\s.,]+)\.? ?")


def length_in(unit: str, text: str) -> str | float:
    """The length as a number of `unit`s. A text with no unit is left as it is."""
    if re.fullmatch(r"[\d.eE+-]*", text):
        return text
    plain = " ".join(text.lower().split())
    for pattern, replacement in _REWRITES:
        plain = re.sub(pattern, replacement, plain)
    amounts = [(amount, _minutes_in(name)) for amount, name in _AMOUNT.findall(plain)]
    if _AMOUNT.sub("", plain) or not all(minutes for _, minutes in amounts):
        raise BookingError(f"{text!r} is not one length of time. Write the number of {unit}.")
    return sum(float(amount.replace(",", ".")) * each for amount, each in amounts) / UNITS[unit]


def _minutes_in(unit: str) -> int:
    return next((each for names, each in _MINUTES_IN.items() if re.fullmatch(names, unit)), 0)
