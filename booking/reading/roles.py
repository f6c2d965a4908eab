"""The keys of `[words]`. docs/understanding.md says what each means; all are optional."""

from collections.abc import Container

# Tables from a value to its phrases, with the values allowed. None: a span, as "12:00-17:59".
TABLES: dict[str, Container[int | str] | None] = {
    "number": range(60),
    "ordinal": range(1, 32),
    "weekday": range(1, 8),
    "month": range(1, 13),
    "holiday": range(101, 1232),
    "relative_day": range(-31, 32),
    "relative_week": range(-4, 5),
    "relative_weekend": range(-4, 5),
    "relative_month": range(-12, 13),
    "which": ("this", "next", "last"),
    "which_after": ("next", "last"),
    "weeks_on": range(1, 5),
    "stretch": ("start", "middle", "end"),
    "unit": ("minute", "hour", "day", "week", "fortnight", "month", "year"),
    "named_hour": range(24),
    "fraction": range(1, 60),
    "meridiem": None,
    "part_of_day": None,
    "wish": ("earliest", "latest", "earlier", "later"),
    "position": range(-2, 10),
}

_GROUPS = {
    "numbers": "tens_joint ordinal_suffix one counted label street ambiguous idiom",
    "dates": "article of on in_month within hence ago counted_from last",
    "shifts": "shift_after shift_before defer advance",
    "times": "at near oclock hour_mark past to_hour plus minus half_past",
    "links": "or and to from between after before onwards at_latest free",
    "changes": "negation ruled_out negated_verb move change",
    "answers": "yes ok go_ahead no enough doubt contrast request polite filler closing "
    "demonstrative",
    "questions": "question question_start topic contact terms option",
    "names": "name_intro name_hint name_lead name_outro given_name name_part command common",
}
LISTS = frozenset(role for roles in _GROUPS.values() for role in roles.split())

# The same in every language.
PUNCTUATION = {
    "pause": [*",.;:!?¿¡…()-–—*\"'“”«»\n，。！？、؟"],
    "comma": [","],
    "dot": ["."],
    "dash": ["-", "–", "—"],
    "slash": ["/"],
    "query": ["?", "¿", "？", "؟"],
    "label": ["$", "£", "€", "#"],
    "counted": ["%", "€", "$"],
    "option": ["#"],
    "at": ["@"],
    "yes": ["👍", "👌", "✅", "✔", "☑", "🆗", "💯"],
    "no": ["👎", "❌", "🚫", "✖"],
    "polite": [*"🙂😊😀😃😄😁☺🙏❤🥰😍🤗🙌🎉👏", ":)", ":-)", ":d"],
}
