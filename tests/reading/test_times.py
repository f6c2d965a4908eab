import pytest

from tests.reading.support import clocks, days, en, es


@pytest.mark.parametrize(
    ("reader", "text", "expected"),
    [
        (en, "4pm would be good", "16:00"),
        (en, "4.30 p.m.", "16:30"),
        (en, "08:00", "08:00"),
        (en, "12:15 am", "00:15"),
        (en, "2026-12-29 10:00", "10:00"),
        (en, "at 8", "08:00 20:00"),
        (en, "around 4ish", "16:00 04:00"),
        (en, "at half four", "16:30 04:30"),
        (en, "twenty to five in the afternoon", "16:40"),
        (en, "quarter to 12 pm", "11:45"),
        (en, "nine oh five pm", "21:05"),
        (en, "tomorrow evening, say at 8", "20:00"),
        (en, "at 1 at night", "01:00"),
        (en, "4 or 5pm", "16:00 17:00"),
        (en, "for 2 people at 1630", "16:30"),
        (en, "a table for quarter past 2 in the afternoon", "14:15"),
        (en, "book for 2 at evening 6", "18:00"),
        (en, "4pm not 3pm", "16:00"),
        (es, "a la una y media", "13:30 01:30"),
        (es, "once menos cuarto de la mañana", "10:45"),
        (es, "cuarto para las 5 de la tarde", "16:45"),
        (es, "16.30 hs", "16:30"),
        (es, "tipo 5", "17:00 05:00"),
        (es, "al mediodía", "12:00"),
    ],
)
def test_times(reader, text, expected):
    reading = reader(text)
    assert (clocks(reading.times), reading.window) == (expected, None)


@pytest.mark.parametrize(
    ("asked", "dates", "times"),
    [("date", "01-05", ""), ("time", "", "17:00 05:00"), ("plate", "", ""), (None, "", "")],
)
def test_a_bare_number_answers_what_was_asked(asked, dates, times):
    reading = en("5", asked)
    assert (days(reading.dates), clocks(reading.times), reading.position) == (dates, times, None)


@pytest.mark.parametrize(
    ("reader", "text", "expected"),
    [
        (en, "pm", "12:00 23:59"),
        (en, "in the evening", "17:00 23:59"),
        (en, "after 4", "16:00 23:59"),
        (en, "before 11", "00:00 10:59"),
        (en, "not before 3", "15:00 23:59"),
        (en, "between 2 and 4", "14:00 16:00"),
        (en, "11am-1pm", "11:00 13:00"),
        (en, "can't do mornings", "12:00 23:59"),
        (en, "good morning", ""),
        (en, "I am not sure", ""),
        (es, "de la tarde", "13:00 20:59"),
        (es, "de 4 a 6", "16:00 18:00"),
        (es, "a partir de las 4", "16:00 23:59"),
        (es, "buenas tardes", ""),
        (es, "llego tarde", ""),
    ],
)
def test_a_window_is_no_time(reader, text, expected):
    reading = reader(text, "time")
    assert (clocks(reading.window), reading.times, reading.dates) == (expected, (), ())


def test_a_moved_time_is_left_behind():
    reading = en("move my 4pm to 5pm")
    assert (clocks(reading.times), clocks(reading.rejected_times)) == ("17:00", "16:00")


@pytest.mark.parametrize(
    ("reader", "text", "wish"),
    [
        (en, "the earliest you have", "earliest"),
        (en, "as late as possible", "latest"),
        (en, "anything later?", "later"),
        (es, "lo antes posible", "earliest"),
        (es, "más temprano", "earlier"),
    ],
)
def test_wishes(reader, text, wish):
    reading = reader(text, "time")
    assert (reading.wish, reading.times, reading.window) == (wish, (), None)


@pytest.mark.parametrize(
    ("reader", "text", "asked", "position", "dates"),
    [
        (en, "the second one", "date", 1, ""),
        (en, "option 2", "time", 1, ""),
        (en, "the last one please", "time", -1, ""),
        (en, "the second", "time", 1, ""),
        (en, "the second", "date", None, "01-02"),
        (en, "on the second", "time", None, "01-02"),
        (en, "first cancel the other", "time", None, ""),
        (es, "la segunda", "date", 1, ""),
        (es, "la última", "time", -1, ""),
        (es, "el primero", "time", 0, ""),
        (es, "el primero", "date", None, "01-01"),
    ],
)
def test_positions(reader, text, asked, position, dates):
    reading = reader(text, asked)
    assert (reading.position, days(reading.dates), reading.times) == (position, dates, ())
