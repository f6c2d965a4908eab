"""CPU time of `read`, on everyday replies and on the worst inputs of the greatest length.

Run it with `python -m tests.reading.benchmark`.
"""

from statistics import median
from time import thread_time

from booking.reading import read
from booking.reading.message import LONGEST
from tests.reading.support import NOW

REPLIES = [
    ("en-GB", "date", "thurs"),
    ("en-GB", "date", "can't do Tuesday, Wednesday please"),
    ("en-GB", "time", "4pm would be good"),
    ("en-GB", "name", "it's Robin Hale, thanks"),
    ("en-GB", "confirm", "yep, perfect"),
    ("en-GB", None, "Hi, can I book for Wednesday at half past three? My name is Robin Hale"),
    ("es-MX", "date", "el martes en la tarde"),
    ("es-MX", "time", "a las 5"),
    ("es-MX", "confirm", "sí, pero mejor el jueves"),
]
REPEATED = [
    *("1 ", "1,", "1-", "1:", "1/", "1a", "a", "a ", "a.", "a-", ",", "?", "é ", "👍", "@", "Ab, "),
    *("the ", "yes ", "yes? ", "not mon ", "mon or ", "4pm to ", "5th ", "next week mon ", "pm 4 "),
    *("at 4 ", "my name is ", "I'm A ", "first ", "el 5 ", "a las 4 y ", "no ", "la ", "tarde "),
]


def milliseconds(text, locale, asked, runs):
    start = thread_time()
    for _ in range(runs):
        read(text, locale=locale, now=NOW, asked=asked)
    return 1000 * (thread_time() - start) / runs


def main():
    for locale in ("en-GB", "es-MX"):
        print(f"first call, {locale}: {milliseconds('hello', locale, None, 1):.0f} ms")
    everyday = [milliseconds(text, locale, asked, 500) for locale, asked, text in REPLIES]
    print(f"everyday replies: median {median(everyday):.2f} ms, most {max(everyday):.2f} ms")
    worst = sorted(
        (milliseconds((unit * LONGEST)[:LONGEST], locale, asked, 3), unit, locale, str(asked))
        for unit in REPEATED
        for locale in ("en-GB", "es-MX")
        for asked in ("date", "time", "name")
    )
    for taken, unit, locale, asked in worst[-5:]:
        print(f"{LONGEST} characters of {unit!r} ({locale}, asked {asked}): {taken:.0f} ms")


if __name__ == "__main__":
    main()
