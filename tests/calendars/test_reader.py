"""From an iCalendar file to busy periods."""

import gzip
import re
from base64 import b64encode
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from booking.contrib.calendars import reader
from tests.calendars.support import busy_at, calendar, export, publishing

LONDON = ZoneInfo("Europe/London")
YEAR = datetime(2027, 1, 1, tzinfo=UTC).timestamp(), datetime(2028, 1, 1, tzinfo=UTC).timestamp()
WHOLE_DAY = ["01-05 00:00 to 01-06 00:00"]
TEN = ["01-05 10:00 to 01-05 11:00"]


def answer_for(place, known=""):
    return reader.answer(str(place), LONDON.key, *YEAR, "@shop.booking", ["Jess"], known)


def read(place):
    """The periods in London's time, or the problem."""
    answer = answer_for(place)
    if "problem" in answer:
        return answer["problem"]
    return [
        " to ".join(f"{datetime.fromtimestamp(each, LONDON):%m-%d %R}" for each in period)
        for period in answer["periods"]
    ]


@pytest.fixture
def busy(tmp_path):
    def of(data):
        (tmp_path / "a.ics").write_bytes(data)
        return read(tmp_path / "a.ics")

    return of


EXPORTS = {
    "google": [
        "01-05 10:00 to 01-05 11:00",
        "01-08 14:00 to 01-08 15:00",  # somebody else declined this one
        "03-02 15:00 to 03-02 16:00",
        "03-17 11:00 to 03-17 11:30",  # moved, between a deleted and a cancelled repeat
        "03-30 15:00 to 03-30 16:00",  # in summer time
        "04-06 15:00 to 04-06 16:00",
        "07-05 00:00 to 07-08 00:00",
    ],
    "outlook": [
        "01-04 09:00 to 01-04 10:00",
        "01-12 11:30 to 01-12 12:30",
        "01-13 16:00 to 01-13 17:00",  # a Windows zone that the file does not define
        "01-15 00:00 to 01-16 00:00",
        "03-16 13:00 to 03-16 13:30",  # America's clocks have changed, and London's not yet
        "04-05 09:00 to 04-05 10:00",
    ],
    "icloud": [
        "01-20 11:30 to 01-20 12:30",
        "02-03 11:30 to 02-03 12:30",
        "03-28 00:00 to 03-29 00:00",  # 23 hours
        "06-01 09:00 to 06-01 09:30",  # no zone
    ],
}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")],
)
def test_an_export_however_it_was_saved(busy, name, encoding, newline):
    assert busy(export(name).replace("\n", newline).encode(encoding, "replace")) == EXPORTS[name]


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ("DTSTART;VALUE=DATE:20270105", ["01-05 00:00 to 01-06 00:00"]),
        ("DTSTART;VALUE=DATE:20270105 DTEND;VALUE=DATE:20270105", ["01-05 00:00 to 01-06 00:00"]),
        ("DTSTART:20270105T100000Z", []),
        ("DTSTART:20270105T110000Z DTEND:20270105T100000Z", TEN),
        ("DTSTART:20270105T100000Z DURATION:PT1H transp:transparent", []),
        ("DTSTART:20270105T100000Z DURATION:PT1H UID:7@shop.booking", []),
        ("DTSTART:20270105T100000Z DURATION:PT1H UID:7@othershop.booking", TEN),
        ("DTSTART:20270105T100000Z DURATION:PT1H CREATED:00001231T000000Z", TEN),
        ("DTSTART:20270105T100000Z DURATION:PT1H RECURRENCE-ID:20270104T100000Z", TEN),
        ("DTSTART:20260105T100000Z DURATION:PT1H RDATE:20270105T100000Z", TEN),
        ("DTSTART:20261229T100000Z DURATION:PT1H RRULE:FREQ=WEEKLY;UNTIL=20270105", TEN),
        ("DTSTART:20261229T100000 DURATION:PT1H RRULE:FREQ=WEEKLY;UNTIL=20270105", TEN),
        ("DTSTART:19990101T000000Z DTEND:20270105T100000Z", ["01-01 00:00 to 01-05 10:00"]),
        ("DTSTART;TZID=Nowhere:20140105T100000 DURATION:PT1H", []),
    ],
)
def test_one_event(busy, event, expected):
    assert busy(calendar(event)) == expected


def test_one_busy_repeat_of_a_free_series(busy):
    series = "UID:a DTSTART:20270104T100000Z DURATION:PT1H RRULE:FREQ=DAILY TRANSP:TRANSPARENT"
    repeat = "UID:a DTSTART:20270105T100000Z DURATION:PT1H RECURRENCE-ID:20270105T100000Z"
    assert busy(calendar(series, repeat)) == TEN


def test_events_that_share_a_uid_all_count_unless_one_is_a_later_version(busy):
    events = [f"UID:a DTSTART:2027010{n}T100000Z DURATION:PT1H RRULE:FREQ=YEARLY" for n in (4, 5)]
    assert busy(calendar(*events)) == ["01-04 10:00 to 01-04 11:00", *TEN]
    assert busy(calendar(events[0], f"{events[1]} SEQUENCE:1")) == TEN


def test_joined_files_and_lists_of_free_and_busy_time(busy):
    listing = b"""BEGIN:VCALENDAR\nBEGIN:VFREEBUSY
FREEBUSY:20270106T100000Z/PT1H,20270107T100000Z/PT1H
FREEBUSY;FBTYPE=FREE:20270108T100000Z/PT1H\nEND:VFREEBUSY\nEND:VCALENDAR"""
    assert [each[:5] for each in busy(busy_at(10) + listing)] == ["01-05", "01-06", "01-07"]


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"", "not a whole iCalendar file"),
        (b"<!doctype html><title>Sign in</title>", "not a whole iCalendar file"),
        (b"END:VCALENDAR", "not a whole iCalendar file"),
        (busy_at(10, 11)[:-40], "not a whole iCalendar file"),
        (busy_at(10) + busy_at(11)[:-40], "not a whole iCalendar file"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(busy, data, problem):
    assert problem in busy(data)


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ("SUMMARY:When?", []),
        ("DTSTART:20270230T100000Z", []),
        ("DTSTART:20270105T100000Z DTEND:soon", WHOLE_DAY),
        ("DTSTART:soon DTEND:20270105T100000Z", WHOLE_DAY),
        ("DTSTART:2027-01-05T10:00 DURATION:1H", WHOLE_DAY),
        ("DTSTART;TZID=Nowhere:20270105T100000 DURATION:PT1H", WHOLE_DAY),
        ("DTSTART:20270105T100000Z DURATION:PT1H RRULE:FREQ=OFTEN;UNTIL=20270105", TEN),
        ("DTSTART:20270105T100000Z DURATION:PT1H RRULE:FREQ=YEARLY;INTERVAL=0", TEN),
        ("DTSTART:20270105T100000Z DURATION:PT1H RRULE:FREQ=YEARLY;", TEN),
        ("DTSTART:20270105T100000Z DURATION:PT1H RRULE:FREQ=YEARLY EXDATE:never", TEN),
        ("DTSTART:20270105T100000Z DURATION:PT1H RRULE:FREQ=DAILY;UNTIL=20270104T100000Z", []),
        ("DTSTART:20270105T100000Z RRULE:FREQ=SECONDLY;UNTIL=20270105T120000Z", WHOLE_DAY),
        ("DTSTART:20150105T100000Z DURATION:PT1H RRULE:FREQ=DAILY;UNTIL=20150722;BYDAY=XX", []),
        ("DTSTART:20150105T100000Z DURATION:PT1H RRULE:FREQ=DAILY;COUNT=3;X-END=1", []),
        ('DTSTART:20270105T100000Z DURATION:PT1H no-colon-here ATTENDEE;CN=":x', TEN),
        ("DTSTART:20270105T100000Z DURATION:PT1H BEGIN:VALARM DURATION:PT9H END:VALARM", TEN),
        ("DTSTART:20270105T100000Z DURATION:PT1H UID:1", TEN),  # the next event's UID
    ],
)
def test_an_odd_event_errs_towards_busy_and_costs_no_other(busy, event, expected):
    other = "DTSTART:20270201T100000Z DURATION:PT1H"
    assert busy(calendar(event, other)) == [*expected, "02-01 10:00 to 02-01 11:00"]


@pytest.mark.parametrize(
    ("odd", "day"),
    [
        ("RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=3 EXDATE:", "02-02"),
        ("RRULE:FREQ=MONTHLY;BYMONTHDAY=5,20 EXDATE:never", "01-20"),
        ("RDATE:20270106T100000Z EXDATE:never", "01-06"),
        ("RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=3;X-END=1", "02-02"),
        ("RRULE:RSCALE=GREGORIAN;FREQ=MONTHLY;BYMONTHDAY=5,20", "01-20"),
        ("RRULE:FREQ=MONTHLY;BYDAY=1TU,3FR,XX;COUNT=2", "01-15"),
        ("RRULE:FREQ=WEEKLY RDATE:never", "01-12"),
    ],
)
def test_a_guess_leaves_out_no_repeat(busy, odd, day):
    found = busy(calendar(f"DTSTART:20270105T100000Z DURATION:PT1H {odd}"))
    assert f"{day} 10:00 to {day} 11:00" in found


def test_an_event_without_end_in_an_unknown_zone(busy):
    event = "DTSTART;TZID=Nowhere:20270105T100000 DTEND;TZID=Nowhere:99991231T235959"
    assert busy(calendar(event)) == ["01-05 00:00 to 01-01 00:00"]


def test_a_moved_repeat_of_a_reminder_is_no_day_off(busy):
    bins = "UID:a SUMMARY:Bins TRANSP:TRANSPARENT DTSTART;VALUE=DATE:202701"
    moved = f"{bins}13 RECURRENCE-ID;VALUE=DATE:20270112"
    assert busy(calendar(f"{bins}05 RRULE:FREQ=WEEKLY", moved)) == []


def test_exchanges_rules_and_zones(busy):
    weekly = (
        "DTSTART:20270105T100000Z DURATION:PT1H RRULE:FREQ=DAILY;UNTIL=20270110T000000Z;BYDAY=TU,SA"
    )
    assert busy(calendar(weekly).replace(b"TU,", b"TU, ")) == [*TEN, "01-09 10:00 to 01-09 11:00"]

    def ending_with_a_zone(name, offset):
        lines = f"BEGIN:VTIMEZONE TZID:{name} BEGIN:STANDARD DTSTART:16010101T000000 {offset} "
        lines += "END:STANDARD END:VTIMEZONE END:VCALENDAR"
        event = calendar(f"DTSTART;TZID={name}:20270105T120000 DURATION:PT1H")
        return event.replace(b"END:VCALENDAR", lines.replace(" ", "\n").encode())

    for name in "Late", "GMT+02:00", "(UTC+02:00)Athens,Bucharest":  # none of them in quotes
        assert busy(ending_with_a_zone(name, "TZOFFSETFROM:+0200 TZOFFSETTO:+0200")) == TEN
    assert busy(ending_with_a_zone("Broken", "TZOFFSETTO:east")) == WHOLE_DAY


@pytest.mark.parametrize(
    ("lines", "remark"),
    [
        ("SUMMARY:Holiday TRANSP:TRANSPARENT", "blocked"),
        ("SUMMARY:Lisbon X-MICROSOFT-CDO-BUSYSTATUS:FREE", "blocked"),
        ("SUMMARY:Birthday,off TRANSP:TRANSPARENT", "blocked"),
        ("SUMMARY:Cerrado TRANSP:TRANSPARENT RRULE:FREQ=YEARLY", "blocked"),
        ("SUMMARY:Non-working TRANSP:TRANSPARENT RRULE:FREQ=YEARLY", "blocked"),
        ("SUMMARY:Unavailable TRANSP:TRANSPARENT RRULE:FREQ=YEARLY", "blocked"),
        ("SUMMARY:Navidad TRANSP:TRANSPARENT RRULE:FREQ=YEARLY", "blocked"),
        ("SUMMARY:Anniversary,trip TRANSP:TRANSPARENT", "blocked"),
        ("SUMMARY:Mum TRANSP:TRANSPARENT RRULE:FREQ=YEARLY", "skipped"),
        ("SUMMARY:Cumpleaños TRANSP:TRANSPARENT", "skipped"),
        ("SUMMARY:Birthday RRULE:FREQ=YEARLY", "skipped"),
        ("SUMMARY:Rent(free) TRANSP:TRANSPARENT", "skipped"),
        ("SUMMARY:Birthday TRANSP:OPAQUE", None),
    ],
)
def test_an_all_day_event_is_a_day_off_unless_it_is_a_reminder(busy, tmp_path, lines, remark):
    found = busy(calendar(f"DTSTART;VALUE=DATE:20270105 {lines}"))
    assert found == ([] if remark == "skipped" else WHOLE_DAY)
    assert answer_for(tmp_path / "a.ics")["remarks"] == ([(remark, "2027-01-05")] if remark else [])


@pytest.mark.parametrize(
    ("guests", "others", "expected"),
    [
        ("ORGANIZER:mailto:al@x.org ATTENDEE;PARTSTAT=DECLINED:mailto:jess.k@x.org", [], []),
        ("ORGANIZER:mailto:al@x.org ATTENDEE;CN=Jess;PARTSTAT=declined;EMAIL=j@x.org:/1/", [], []),
        ("ORGANIZER:mailto:al@x.org ATTENDEE;PARTSTAT=DECLINED:mailto:j@x.org", ["bo", "j"], []),
        ("ORGANIZER:mailto:al@x.org ATTENDEE;PARTSTAT=DECLINED:mailto:j@x.org", ["bo", "al"], TEN),
        ("ORGANIZER:mailto:al@x.org ATTENDEE;PARTSTAT=DECLINED:mailto:j@x.org", ["j", "al"], TEN),
        ("ORGANIZER:mailto:jess@x.org ATTENDEE;PARTSTAT=DECLINED:mailto:al@x.org", [], TEN),
        ("ORGANIZER:mailto:j@x.org ATTENDEE;PARTSTAT=DECLINED:mailto:al@x.org", [], TEN),
    ],
)
def test_only_the_owners_refusal_frees_the_time(busy, guests, others, expected):
    earlier = " ".join(
        ["DTSTART:20200105T100000Z", *(f"ATTENDEE:mailto:{n}@x.org" for n in others)]
    )
    assert busy(calendar(f"DTSTART:20270105T100000Z DURATION:PT1H {guests}", earlier)) == expected


def test_the_owner_may_be_named_in_the_address_and_office_365_wants_a_browser():
    declined = "ORGANIZER:mailto:al@x.org ATTENDEE;PARTSTAT=DECLINED:mailto:j@x.org"

    def page(request):
        is_browser = re.match(r"Mozilla/5.0 \(.*Chrome/\d", request.headers["User-Agent"])
        body = calendar(f"DTSTART:20270105T100000Z DURATION:PT1H {declined}")
        request.answer(200 if is_browser else 500, {}, body)

    with publishing({"/ical/j%40x.org/basic.ics": page}) as base:
        assert read(f"{base}/ical/j%40x.org/basic.ics") == []


def test_an_unchanged_calendar_is_not_parsed_again(tmp_path):
    file, event = tmp_path / "a.ics", "DTSTART:20270105T100000Z DURATION:PT1H"
    file.write_bytes(calendar(f"{event} DTSTAMP:20270101T000000Z"))
    digest = answer_for(file)["digest"]
    file.write_bytes(calendar(f"{event} DTSTAMP:20270101T000500Z"))
    assert answer_for(file, digest) == {"digest": digest}
    file.write_bytes(calendar(f"{event} STATUS:CANCELLED"))
    assert answer_for(file, digest)["periods"] == []


def test_an_empty_calendar_is_no_failure(busy):
    assert busy(calendar()) == []


def test_files_that_are_missing_or_too_large(busy, tmp_path):
    assert "the file cannot be read (No such file" in read(tmp_path / "gone.ics")
    assert "limit of 10 MB" in busy(b" " * 11 * 2**20)


def test_redirects_compression_and_a_password_in_the_address():
    def guarded(request):
        is_known = request.headers["Authorization"] == "Basic " + b64encode(b"jo:p@ss").decode()
        request.answer(200 if is_known else 401, {}, busy_at(10))

    pages = {
        "/old": (301, {"Location": "/new"}, b""),
        "/new": (200, {"Content-Encoding": "gzip"}, gzip.compress(busy_at(10))),
        "/guarded": guarded,
    }
    with publishing(pages) as base:
        assert read(f"{base}/old") == TEN
        assert read(base.replace("//", "//jo:p%40ss@") + "/guarded") == TEN
        assert read(f"{base}/guarded") == "the server answered 401 Unauthorized"
        # This server does not speak TLS, which webcal means.
        assert "ConnectError" in read(base.replace("http", "webcal") + "/new")


def test_downloads_that_fail(monkeypatch):
    monkeypatch.setattr(reader, "SILENCE_SECONDS", 1)
    pages = {
        "/large": (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 11 * 2**20)),
        "/cut": (200, {"Content-Length": 9999}, busy_at(10)),
        "/circle": (302, {"Location": "/circle"}, b""),
        "/silent": lambda request: request.rfile.read(),
    }
    with publishing(pages) as base:
        assert "limit of 10 MB" in read(f"{base}/large")
        assert "cannot be downloaded" in read(f"{base}/cut")
        assert "TooManyRedirects" in read(f"{base}/circle")
        assert "silent" in read(f"{base}/silent")
        assert "not a valid" in read(base.replace("http", "htp"))
