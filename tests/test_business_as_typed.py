"""What owners type means what the clean form means, or gets a message that names the fix."""

from datetime import date, datetime

import pytest

from booking import BookingError, Business
from booking.contrib.businesses import Switchboard
from tests.support import BUSINESSES, business

WEEKDAYS = [0, 1, 2, 3, 4]


@pytest.fixture
def load(tmp_path):
    def loaded(lines):
        zone = "" if "timezone" in lines else 'timezone = "Europe/London"\n'
        hours = "" if "[hours]" in lines else '\n[hours]\ndaily = "09:00-17:00"\n'
        (tmp_path / "shop.toml").write_text(f'name = "Shop"\n{zone}{lines}{hours}', "utf-8")
        return Business.load(tmp_path / "shop.toml")

    return loaded


def monday(text):
    periods = business(hours={"mon": text, "tue": "9-17"}).week[0]
    return " ".join("-".join(f"{at // 60}:{at % 60:02}" for at in ends) for ends in periods)


@pytest.mark.parametrize(
    ("meant", "forms"),
    {
        "9:00-17:00": [
            *("9-5", "9:00-5:00", "9am-5", "09:00-5:00", "from 9 till 5", "9 until 5 o'clock"),
            *(
                "between 9 and 5",
                "9a-5p",
                "de 9 a 17 hrs.",
                "de las 9 a las 5",
                "9 a. m. a 5 p. m.",
            ),
            *("9 de la mañana a 5 de la tarde", "9:00\u202fAM\u2009–\u20095:00\u202fPM", "9-5,"),
            *("desde las 9 hasta las 17 horas", "Open 9 - 5.", "9h00-17h00"),
        ],
        "9:00-12:00 13:00-17:00": [
            *(
                "9-12, 1-5",
                "9am-12pm, 1-5",
                "9-12 1-5",
                "9-12 / 1-5pm",
                "9-noon & 1-5",
            ),
            *("9-12\n1-5", "de 9 a 12 y de 1 a 5", ["9-12", "1-5"]),
        ],
        "9:00-14:00 16:30-20:00": ["9-2, 4:30-8", "9 a 14 y 4.30 a 8", "9-14 | 4:30-20"],
        "12:00-15:00 19:00-23:00": ["12-3, 7-11", "noon-3pm, 7-11pm"],
        "8:00-20:00": ["8-8"],
        "18:00-24:00": ["6pm-12", "6pm to midnight", "18:00 a medianoche"],
        "6:00-14:00": ["6-2", "6-14"],
        "2:00-6:00": ["02:00-06:00", "2am-6am"],
        "0:00-2:00 18:00-24:00": ["18-24, 0-2"],
        "0:00-24:00": ["Open 24 hours", "24h", "24/7", "abierto las 24 horas", "todo el día"],
        "": ["off", "Cerrada", "-", False],
    }.items(),
)
def test_hours(meant, forms, caplog):
    assert [monday(form) for form in forms] == [meant] * len(forms)
    assert caplog.text == ""


@pytest.mark.parametrize(
    ("days", "keys"),
    [
        (WEEKDAYS, ["Mo-Fr", "M-F", "L-V", "Lu-Vi", "de lunes a viernes", "Monday through Friday"]),
        (WEEKDAYS, ["entre semana", "días hábiles", "mon_to_fri", "lunes-a-viernes", "Lun.-Vie."]),
        ([5, 6], ["fin de semana", "Fines de semana", "S-D", "sat/sun", "sábados y domingos"]),
        ([0, 2, 4], ["L, X, V", "mon-wed-fri", "M/W/F", "Mon, Weds & Fri"]),
        ([1, 2, 3, 4], ["M-V", "Tu-F"]),
        ([*WEEKDAYS, 5], ["L-S", "weekdays and Saturday"]),
        ([*WEEKDAYS, 5, 6], ["every day", "todos los días", "7 days a week", "L-D"]),
    ],
)
def test_days(days, keys):
    for key in keys:
        week = business(hours={key: "9-17"}).week
        assert [day for day in range(7) if week[day]] == days, key


@pytest.mark.parametrize(
    ("key", "meant", "forms"),
    [
        ("duration_minutes", 45, ["45 min", "45mins.", "45 minutos", "0:45", "45'", "0.75 h"]),
        ("duration_minutes", 30, ["half an hour", "media hora"]),
        ("duration_minutes", 60, ["1 hour", "an hour", "una hora", "1h"]),
        ("duration_minutes", 90, ["1h30", "1:30", "1,5 horas", "1 hr 30 min", "hora y media"]),
        ("duration_minutes", 90, ["an hour and a half", "one and a half hours", "1 hora y 30 min"]),
        ("notice_minutes", 2880, ["2 days", "48 h", "dos días"]),
        ("horizon_days", 90, ["3 months", "90 días", "tres meses"]),
        ("reminder_hours", 0.5, ["30 min", "0.5"]),
        ("closed", [date(2027, 12, 25)], [["25/12/2027"], ["12/25/2027"], ["25.12.2027"]]),
        ("closed", [date(2027, 12, 25)], [["Sat 25th Dec 2027"], ["December 25, 2027"]]),
        ("closed", [date(2027, 12, 25)], [date(2027, 12, 25), "25 de diciembre de 2027"]),
        ("closed", [date(2027, 1, 2)], [["2027/1/2"], ["2-ene-2027"], ["sábado 2/1/2027"]]),
        ("closed", [date(2027, 1, 1), date(2027, 5, 5)], ["2027-01-01, 2027-05-05"]),
        ("aliases", ["Fleet", "FLB"], ["Fleet, FLB"]),
    ],
)
def test_lengths_dates_and_lists(key, meant, forms):
    assert [getattr(business(**{key: form}), key) for form in forms] == [meant] * len(forms)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("[hours]\nM-S = '9-5'", "could be monday or tuesday"),
        ("[hours]\nT-F = '9-5'", "could be tuesday or thursday"),
        ("[hours]\nfestivos = 'cerrado'", "holidays in `closed`"),
        ("[hours]\nmon = '9-5 (lunch 1-2)'", "09:00-13:00, 14:00-17:00"),
        ("[hours]\nmon = '9-11, 10-12'", "overlaps"),
        ("[hours]\nmon = '8pm-2'", "under the next day"),
        ("[hours]\nmon = 9", 'mon-fri = "09:00-17:00"'),
        ("[hours]\nmon = 9-5", "'mon = 9-5'.*quotes around text"),
        ("[hours]\nsábado = '9-5'", "sábado.*key in quotes"),
        ("[hours]\nlunes a viernes = '9-5'", "key in quotes"),
        ("[hours]\nmon = “9-5”", "Use straight quotes"),
        ("[hours]\nmon = '9-5'\ntimezone = 'UTC'", r"timezone: .*not in \[hours\]"),
        ("mon-fri = '9-5'", r"under \[hours\]"),
        ("[[services]]\nname = 'Cut'\nlocale = 'es'", r"services\[1\]\.locale: .*at the top"),
        ("[[staff]]\nname = 'Al'\nclosed = []", "days_off"),
        ("[messages]\nlocale = 'es'", r"locale: this is in \[messages\]"),
        ("duration_minutes = '30-45 min'", "not one length"),
        ("duration_minutes = '1.30 h'", "not one length"),
        ("closed = [25/12/2027]", r"25/12/2027.*\[2027-01-31"),
        ("closed = ['1/2/2027']", "2027-01-02 or 2027-02-01"),
        ("closed = ['25/12/27']", "with its year"),
        ("closed = ['Monday 25 December 2027']", "not one date"),
        ("closed = ['Sundays']", "leave the day out"),
        ("timezone = 'PST'", "America/Los_Angeles"),
        ("timezone = 'Eastern Standard Time'", "America/New_York"),
        ("timezone = 'CST'", "America/Chicago.*America/Mexico_City"),
        ("timezone = 'Ciudad de México'", "such as 'America/Mexico_City'"),
        ("timezone = 'Europe/Barcelona'", "such as 'Europe/Madrid'"),
        ("timezone = 'UTC-6'", "name of a city"),
    ],
)
def test_a_refusal_names_the_fix(load, lines, message):
    with pytest.raises(BookingError, match=message):
        load(lines)


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        ("[hours]\nmon = '2-6'", "'2-6' is read as 14:00-18:00"),
        ("[hours]\nmon = '13-17, 9-12'", "read as 09:00-12:00, 13:00-17:00"),
        ("[hours]\nmon = '13-16, 8-9, 3-4:30'", "read as 03:00-04:30"),
        ("[hours]\nmon = '8-10'", "read as 08:00-10:00"),
        ("[hours]\nmon = '9am-12am'", "read as 09:00-24:00"),
        ("[hours]\nmon = '09:00-12:00, 01:00-05:00'", "read as 09:00-12:00, 13:00-17:00"),
        ("[hours]\nmon = '2-4, 5-8'", "read as 14:00-16:00, 17:00-20:00"),
        ("[hours]\nmon = '5-8, 9-12'", "read as 05:00-08:00, 09:00-12:00"),
        ("[hours]\nmon = '5-9, 16-20'", "read as 05:00-09:00, 16:00-20:00"),
        ("[hours]\nmon = '09:00-09:20'", "too short for an appointment of 30"),
        ("[[services]]\nname = 'Dye'\n[[services]]\nname = 'Spa'\nduration_minutes = 600", "'Spa'"),
        ("[[staff]]\nname = 'Al'\nhours = { mon = '18-20' }", "staff[1].hours: never in"),
        ("[[staff]]\nname = 'Al'\nhours = { mon = '1-4' }", "staff[1].hours.mon: '1-4'"),
        ("duration_minutes = 1", "write 60"),
        ("notice_minutes = '3 days'\nhorizon_days = 1", "nothing can be booked"),
        ("timezone = 'GMT'", "read as 'Europe/London'"),
        ("timezone = 'GMT'\nlocale = 'en-GH'", "has no summer time"),
        ("timezone = 'MST'", "no summer time. Use the IANA name of a city"),
        ("timezone = 'EST'", "America/New_York"),
        ("timezone = 'Etc/GMT+5'", "reverse"),
        ("timezone = 'Madrid'", "read as 'Europe/Madrid'"),
        ("timezone = 'America/Chicago'", "6/1 is read as June 1"),
        ("[variables]\nlocale = 'es-MX'", "locale: in [variables]"),
        ("[settings]\nsat = '9-1'", "under [hours]"),
    ],
)
def test_a_doubtful_file_opens_with_a_warning(load, caplog, lines, warning):
    assert load(lines).name == "Shop"
    assert warning in caplog.text


def test_mst_keeps_its_one_offset():
    assert datetime(2027, 7, 1, tzinfo=business(timezone="MST").zone).isoformat().endswith("-07:00")


@pytest.mark.parametrize(
    ("others", "typed", "meant"),
    [
        ("9am-6pm", "9am-12am", (9, 12)),
        ("9am-11pm", "9am-12am", (9, 24)),
        ("9am-6pm", "6pm-12am", (18, 24)),
        ("5pm-9pm", "6-10", (18, 22)),
        ("5pm-9pm", "6am-10", (6, 10)),
        ("5pm-9pm", "06:00-10:00", (6, 10)),
        ("7am-3pm", "6-10", (6, 10)),
        ("9am-9pm", "8-10", (8, 10)),
    ],
)
def test_doubtful_hours_are_read_by_those_of_the_other_days(others, typed, meant):
    [(opens, closes)] = business(hours={"mon-fri": others, "sat": typed}).week[5]
    assert (opens / 60, closes / 60) == meant
    own = [{"name": "Al", "hours": {"sat": typed}}]
    shop = business(hours={"daily": others}, staff=own, services=own)
    for each in *shop.staff, *shop.services:
        assert each.timetable.week[5] == ((opens, closes),)


@pytest.mark.parametrize("name", ["barber", "clinic", "consultorio", "salon"])
def test_a_clean_file_gets_no_warning(name, caplog):
    Business.load(BUSINESSES / f"{name}.toml")
    assert caplog.text == ""


@pytest.mark.parametrize(("key", "limit"), [("staff", 2000), ("services", 2000), ("faq", 20_000)])
def test_the_longest_lists(key, limit):
    def entry(n):
        return {"triggers": [f"q{n}"], "answer": "Yes."} if key == "faq" else {"name": f"N{n}"}

    assert len(getattr(business(**{key: [*map(entry, range(limit))]}), key)) == limit
    with pytest.raises(BookingError, match=f"{key}: .*limit of {limit:,}"):
        business(**{key: [*map(entry, range(limit + 1))]})


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("#" * 11 * 2**20, "limit of 10 MB"),
        (f"settings.a = {'[' * 101}{']' * 101}", "100 deep"),
        (f"settings.a = {'[' * 9999}{']' * 9999}", "100 deep"),
        (f"settings{'.a' * 99_999} = 1", "100 deep"),
        (f"max_bookings = {'9' * 9999}", "not valid TOML"),
        ("horizon_days = 3661", "3660"),
    ],
    ids=["size", "lists", "endless lists", "endless key", "endless number", "horizon"],
)
def test_a_file_beyond_a_limit_is_refused(load, lines, message):
    with pytest.raises(BookingError, match=message):
        load(lines)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_a_switchboard_file_as_editors_save_it(tmp_path, sqlite_url, encoding):
    for name in "barber", "salon":
        (tmp_path / name).mkdir()
        (tmp_path / name / "business.toml").write_bytes((BUSINESSES / f"{name}.toml").read_bytes())
    text = '[messages]\r\nwhich_business = "¿Con quién? {choices}"\r\n'
    (tmp_path / "switchboard.toml").write_bytes(text.encode(encoding))
    async with Switchboard(sqlite_url, tmp_path) as board:
        assert "¿Con quién?" in (await board.handle("a", "book")).reply.text
