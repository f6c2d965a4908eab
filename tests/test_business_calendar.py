"""The keys for rooms, classes, dated hours, prices and questions, as owners type them."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from booking import BookingError, Business

TOP = 'name = "Shop"\ntimezone = "Europe/London"\n'
HOURS = '[hours]\nmon-fri = "08:00-20:00"\n'
SERVICE = '[[services]]\nname = "Yoga"\n'
QUESTION = '[[questions]]\nask = "Well?"\n'


@pytest.fixture
def load(tmp_path):
    def loaded(top="", rest=""):
        (path := tmp_path / "business.toml").write_text(f"{TOP}{top}\n{HOURS}{rest}", "utf-8")
        return Business.load(path)

    return loaded


def closed_days(shop):
    days = (date(2027, 1, 1) + timedelta(n) for n in range(731))
    return " ".join(f"{day:%y%m%d}" for day in days if day in shop.closed)


@pytest.mark.parametrize(
    ("meant", "forms"),
    [
        ("270118 270119", ["2027-01-18 to 2027-01-19", "2027-01-18..2027-01-19"]),
        ("270118 270119", ["18/1/2027 - 19/1/2027", "18-19 January 2027", "18–19 Jan 2027"]),
        ("270118 270119", ["del 18 al 19 de enero de 2027", "Jan 18 to Jan 19, 2027"]),
        ("271231 280101", ["31 Dec to 1 Jan 2028"]),
        ("271225 281225", ["12-25", "25-12", "25/12", "Dec 25", "every 25 de diciembre"]),
        ("270106 280106", ["01-06", "6 January"]),
        ("270101 271231 280101 281231", ["12-31 to 01-01", "12-31, 01-01"]),
        ("280229", ["02-29"]),
    ],
)
def test_closed_days(load, meant, forms):
    for form in forms:
        shop = load(f'closed = ["{form}"]')
        assert closed_days(shop) == closed_days(replace(shop)) == meant, form


def test_a_date_overrides_a_range_a_yearly_day_and_the_week(load):
    lines = '12-24 = "8-13"\n"2027-12-20 to 2027-12-26" = "9-15"\n2027-12-21 = "closed"'
    on = load(rest=lines).timetable.on
    assert on(date(2027, 12, 21)) == ()
    assert on(date(2027, 12, 24)) == on(date(2027, 12, 26)) == ((540, 900),)
    assert on(date(2028, 12, 24)) == ((480, 780),)
    assert on(date(2027, 12, 27)) == ((480, 1200),)


def test_a_person_with_only_dated_hours_is_in_as_usual_on_other_days(load):
    [ana] = load(rest='[[staff]]\nname = "Ana"\nhours = { 2027-01-05 = "9-12" }').staff
    assert ana.timetable.on(date(2027, 1, 5)) == ((540, 720),)
    assert ana.timetable.on(date(2027, 1, 6)) == ((0, 1440),)


@pytest.mark.parametrize(
    "starts",
    ['"09:30, 18:00"', '["9:30", "6pm"]', '"9.30am and 6 p.m."', "[09:30:00, 18:00:00]"],
)
def test_the_starts_of_a_class(load, starts):
    [yoga] = load(rest=f"{SERVICE}capacity = 8\nstarts = {{ martes = {starts} }}").services
    assert yoga.classes.on(date(2027, 1, 5)) == ((570, 571), (1080, 1081))


@pytest.mark.parametrize(("typed", "shown"), [("55", "55"), ("12.50", "12.50"), ('"£5"', "£5")])
def test_a_price_is_text(load, typed, shown):
    assert load(rest=f"{SERVICE}price = {typed}").services[0].price == shown


def test_names_are_matched_however_they_are_written(load):
    shop = load(
        'waiting_list = "yes"\ncancel_notice_hours = "2 days"',
        f'[resources]\n"Sala X" = 2\n{SERVICE}needs = "sala x"\n'
        f'{QUESTION}slot = "first"\nkind = "Yes/No"\nservices = "yoga"\n'
        f'{QUESTION}slot = "level"\nchoices = [1, 2]',
    )
    assert (shop.waiting_list, shop.cancel_notice_hours) == (True, 48)
    assert shop.services[0].needs == ["Sala X"]
    first, level = shop.questions
    assert (first.kind, first.services) == ("yes_no", ["Yoga"])
    assert (level.kind, list(level.choices)) == ("choice", ["1", "2"])


def test_calendars_are_beside_the_file_and_addresses_stay_secret(load, tmp_path):
    ana, address = '[[staff]]\nname = "Ana"\n', "https://example.com/secret"
    shop = load(rest=f'{ana}calendars = ["ana.ics", "{address}"]')
    assert shop.staff[0].calendars == [str(tmp_path / "ana.ics"), address]
    assert "secret" not in repr(shop)
    with pytest.raises(BookingError, match=r"staff\[1\].calendars") as refusal:
        load(rest=f'{ana}calendars = ["{address}", 1]')
    assert "secret" not in str(refusal.value).removeprefix(str(tmp_path))


def test_a_variable_may_have_the_name_of_a_newer_key(load):
    assert load(rest="[variables]\ncancel_notice_hours = 24").cancel_notice_hours == 0


def test_a_class_outside_the_hours_gets_a_warning(load, caplog):
    load(rest=f'{SERVICE}capacity = 8\nstarts = {{ tue = "20:00" }}')
    assert "services[1].starts: tuesday 20:00-20:30 is outside" in caplog.text


@pytest.mark.parametrize(
    ("top", "rest", "named"),
    [
        ('closed = ["2027-01-22 to 2027-01-18"]', "", "closed: .*ends before it starts"),
        ('closed = ["2027-01-01 to 9999-01-01"]', "", "closed: .*limit of 3,660"),
        ('closed = ["2027-01-18 to 01-22"]', "", "closed: .*a year at each end"),
        ('closed = ["1/6"]', "", "closed: .*could be 01-06 or 06-01"),
        ('closed = ["02-30"]', "", "closed: '02-30'"),
        ("cancel_notice_hours = -1", "", "cancel_notice_hours"),
        ('waiting_list = "maybe"', "", "waiting_list: .*true or false"),
        ("", '2027-02-30 = "9-12"', "hours.2027-02-30"),
        ("", "cancel_notice_hours = 24", "belongs at the top"),
        ("", "[resources]\nroom = 0", "resources: .*room = 1"),
        ("", "[resources]\nroom = 1\nstep_minutes = 30", "belongs at the top"),
        ("", f'{SERVICE}needs = ["room"]', r"services\[1\].needs: there are no \[resources\]"),
        ("", f'[resources]\nroom = 1\n{SERVICE}needs = ["rom"]', "Did you mean 'room'"),
        ("", f"{SERVICE}capacity = 8", r"services\[1\].starts: missing"),
        ("", f'{SERVICE}starts = {{ tue = "18:00" }}', r"services\[1\].capacity: missing"),
        ("", f'{SERVICE}staff = ["Ana"]', r"list `services` in each"),
        ("", f'{SERVICE}capacity = 8\nstarts = "18:00"', "starts: .*days and times"),
        ("", f'{SERVICE}capacity = 8\nstarts = {{ tue = "6" }}', "starts.tue: .*am or pm"),
        ("", f'{SERVICE}capacity = 8\nstarts = {{ tue = "18-19" }}', "starts.tue: .*not a start"),
        ("", f'{SERVICE}hours = {{ tue = "late" }}', r"services\[1\].hours.tue"),
        ("", f"{SERVICE}price = true", r"services\[1\].price"),
        ("", QUESTION, r"questions\[1\].slot: missing"),
        ("", f'{QUESTION}slot = "name"', "slot: 'name' is built in"),
        ("", f'{QUESTION}slot = "first visit"', "slot: .*first_visit"),
        ("", f'{QUESTION}slot = "a"\n{QUESTION}slot = "a"', "'a' is used twice"),
        ("", f'{QUESTION}slot = "a"\nkind = "date"', "kind: .*text, phone"),
        ("", f'{QUESTION}slot = "a"\nkind = "choice"', "choices: list at least two"),
        ("", f'{QUESTION}slot = "a"\nservices = ["Spa"]', "services: unknown service 'Spa'"),
        ("", '[[questions]]\nslot = "a"\nask = "{nope}"', r"questions\[1\].ask"),
    ],
)
def test_a_mistake_is_refused_by_name(load, top, rest, named):
    with pytest.raises(BookingError, match=named):
        load(top, rest)
