"""Queries that find bookings by whose they are."""

from booking.db.link import Query

WORDS = ("first", "second", "third", "fourth")  # the parameters of BY_NAME
_IN_ORDER = """ORDER BY CASE WHEN status = 'booked' AND {ends} > :now THEN {starts} END NULLS LAST,
    {starts} DESC, id LIMIT :limit"""
_BOOKINGS = "SELECT * FROM {appointments} WHERE business = :business AND name IS NOT NULL"


def _without(characters: str, text: str) -> str:
    for character in characters:
        quoted = character.replace("'", "''")
        text = f"replace({text}, '{quoted}', '')"
    return text


def _by_name(matches: str) -> str:
    """Each word is a row of character classes, which GLOB and regular expressions write alike."""
    name = _without("'’", "name")
    words = " AND ".join(f"{name} {matches % word}" for word in WORDS)
    return f"{_BOOKINGS} AND status <> 'blocked' AND {words} {_IN_ORDER}"


BY_NAME = Query(_by_name("GLOB '*' || :%s || '*'"), postgres=_by_name("~ :%s"))
_NUMBERS = _without(" -.()/", "coalesce(customer_id, '') || ',' || name || CAST(details AS TEXT)")
BY_DIGITS = Query(f"{_BOOKINGS} AND {_NUMBERS} LIKE '%' || :digits || '%' {_IN_ORDER}")


def _last_of_each(customers: str) -> str:
    # "|| ''" keeps the planner on the index by customer.
    return f"""SELECT * FROM {{appointments}} WHERE id IN (
        SELECT (SELECT max(id) FROM {{appointments}} {{by_customer}}
          WHERE customer_id = customer.value AND business || '' = :business)
        FROM {customers} AS customer)"""


LAST_OF_EACH = Query(
    _last_of_each("json_each(:customers)"),
    postgres=_last_of_each("json_array_elements_text(CAST(CAST(:customers AS TEXT) AS JSON))"),
)
