from datetime import date

import pytest

from booking.reading import read
from tests.reading.support import NOW, days, en, es


@pytest.mark.parametrize(
    ("reader", "text", "expected"),
    [
        (en, "thurs", "12-31"),
        (en, "wendesday suits", "12-30"),
        (en, "tomorrow's fine", "12-29"),
        (en, "Monday", "01-04"),
        (en, "Monday, this Monday I mean", "12-28"),
        (en, "next Friday", "01-01"),
        (en, "next Tuesday", "01-05"),
        (en, "Friday week", "01-08"),
        (en, "a week on Thursday", "01-07"),
        (en, "next week, maybe Wednesday", "01-06"),
        (en, "Friday in two weeks", "01-15"),
        (en, "two Fridays from now", "01-08"),
        (en, "the day after Tuesday", "12-30"),
        (en, "in a couple of days", "12-30"),
        (en, "how about the 12th", "01-12"),
        (en, "the twenty-first of January", "01-21"),
        (en, "the 9th of next month", "01-09"),
        (en, "the last Friday of January", "01-29"),
        (en, "Tue Dec 29", "12-29"),
        (en, "for 2 March 3rd", "03-03"),
        (en, "new year's eve", "12-31"),
        (en, "Tuesday or Wednesday next week", "01-05 01-06"),
        (en, "5 or 6 March", "03-05 03-06"),
        (es, "pasado manana", "12-30"),
        (es, "mañana en la mañana", "12-29"),
        (es, "el viernes 8", "01-08"),
        (es, "el jueves q viene", "12-31"),
        (es, "el martes de la otra semana", "01-05"),
        (es, "de hoy en ocho", "01-04"),
        (es, "el treinta y uno de enero", "01-31"),
        (es, "mar 29 dic", "12-29"),
        (es, "mié 3 mar", "03-03"),
    ],
)
def test_dates(reader, text, expected):
    reading = reader(text)
    assert (days(reading.dates), reading.times, reading.conflict) == (expected, (), False)


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    [
        ("en-GB", "6/1", "01-06"),
        ("es-MX", "6/1", "01-06"),
        ("en-US", "6/1", "06-01"),
        ("en-US", "25/1", "01-25"),
    ],
)
def test_the_region_says_whether_the_day_comes_first(locale, text, expected):
    assert days(read(text, locale=locale, now=NOW).dates) == expected


def test_a_weekday_that_contradicts_its_date_gives_both():
    reading = en("Friday 7 January")
    assert (days(reading.dates), reading.conflict) == ("01-07 01-08", True)


def test_a_stated_year_or_past_day_is_kept():
    assert en("2026-12-01").dates == (date(2026, 12, 1),)
    assert en("yesterday").dates == (date(2026, 12, 27),)
    assert es("7 de marzo de 2028").dates == (date(2028, 3, 7),)


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        (en, "april 31"),
        (en, "2027-02-30"),
        (en, "I may be a while"),
        (en, "we'd love that"),
        (en, "ring me on 07700 900123"),
        (en, "we are 4 adults"),
        (en, "I live at 12 Juniper Street"),
        (en, "it's on the 3rd floor"),
        (en, "one moment"),
        (es, "somos 4"),
        (es, "una limpieza"),
        (es, "¿vienes?"),
    ],
)
@pytest.mark.parametrize("asked", ["date", "time"])
def test_lookalikes_are_neither_dates_nor_times(reader, text, asked):
    reading = reader(text, asked)
    assert (reading.dates, reading.times) == ((), ())


@pytest.mark.parametrize(
    ("reader", "text", "expected"),
    [
        (en, "next week", "01-04 01-10"),
        (en, "this weekend", "01-02 01-03"),
        (en, "sometime in March", "03-01 03-31"),
        (en, "the first week of February", "02-01 02-07"),
        (en, "the week of the 12th", "01-11 01-17"),
        (en, "between the 5th and 8th", "01-05 01-08"),
        (en, "before Friday", "12-28 12-31"),
        (es, "a finales de enero", "01-21 01-31"),
        (es, "del 5 al 8 de enero", "01-05 01-08"),
    ],
)
def test_a_period_is_no_date(reader, text, expected):
    reading = reader(text, "date")
    assert (days(reading.period), reading.dates) == (expected, ())


@pytest.mark.parametrize(
    ("reader", "text", "chosen", "rejected"),
    [
        (en, "can't do Tuesday, Wednesday please", "12-30", "12-29"),
        (en, "Tuesday doesn't work, how about Thursday", "12-31", "12-29"),
        (en, "I'm away Tuesday, Wednesday and Thursday", "", "12-29 12-30 12-31"),
        (en, "Friday instead of Tuesday", "01-01", "12-29"),
        (en, "Tuesday, no wait, Wednesday", "12-30", "12-29"),
        (en, "move it from Tuesday to Friday", "01-01", "12-29"),
        (en, "move my Tuesday appointment to Friday", "01-01", "12-29"),
        (en, "move my appointment to 6 January at 10am", "01-06", ""),
        (en, "why not Tuesday", "12-29", ""),
        (en, "no, Friday", "01-01", ""),
        (es, "el martes no puedo, el jueves sí", "12-31", "12-29"),
        (es, "el martes no hay problema", "12-29", ""),
        (es, "cambiar mi cita del martes al jueves", "12-31", "12-29"),
        (es, "la del martes", "12-29", ""),
    ],
)
def test_rejected_dates(reader, text, chosen, rejected):
    reading = reader(text)
    assert (days(reading.dates), days(reading.rejected_dates)) == (chosen, rejected)
