"""The business file, as people save and type it."""

from datetime import date

import pytest

from booking import BookingError, Business
from tests.support import BUSINESSES, business

BARBER = (BUSINESSES / "barber.toml").read_text("utf-8")
NINE_TO_FIVE = ((540, 1020),)


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "shop.toml").write_bytes(text.encode(encoding))
    return Business.load(tmp_path / "shop.toml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, encoding, newline):
    text = BARBER.replace("Fleet Lane Barber", "Peluquería Ñ").replace("\n", newline)
    assert load(tmp_path, text, encoding) == business(name="Peluquería Ñ")


@pytest.mark.parametrize("name", ["拜笔甫久" * 8, "★ 💇 ™ ® © ★", "صالون Салон 美容室"])
def test_unusual_utf8_is_not_taken_for_another_encoding(tmp_path, name):
    assert load(tmp_path, BARBER.replace("Fleet Lane Barber", name)).name == name


def test_a_file_pasted_from_a_page(tmp_path):
    pasted = f"```toml\n{BARBER}```\n".replace(" ", "\u00a0")
    assert load(tmp_path, pasted) == business()


@pytest.mark.parametrize(
    "text",
    [
        "9am-5pm",
        "9:00 – 17:00",
        "9-17",
        "9.00-17.00",
        "9 a.m. to 5 p.m.",
        "0900-1700",
        "9-5pm",
        "9h a 17h",
        ["9-12", "12-17"],
    ],
)
def test_ways_to_write_a_period(text):
    assert business(hours={"mon": text}).week[0] == NINE_TO_FIVE


@pytest.mark.parametrize(
    ("key", "days"),
    [
        ("Mon-Fri", [0, 1, 2, 3, 4]),
        ("monday", [0]),
        ("Tues, Thurs", [1, 3]),
        ("sat-mon", [0, 5, 6]),
        ("lunes a miércoles", [0, 1, 2]),
        ("weekend", [5, 6]),
    ],
)
def test_ways_to_name_days(key, days):
    week = business(hours={key: "9-17"}).week
    assert week == tuple(NINE_TO_FIVE if day in days else () for day in range(7))


def test_a_single_day_overrides_its_range_and_midnight_ends_a_day():
    week = business(hours={"wed": "Closed", "mon-fri": "9-17", "sat": "6pm-12am"}).week
    assert week[1:3] == (NINE_TO_FIVE, ())
    assert week[5] == ((1080, 1440),)


def test_other_spellings():
    shop = business(
        locale="es_MX", closed=["2027-01-01"], step_minutes="20", timezone="america/mexico city"
    )
    assert (shop.language.code, shop.language.region) == ("es", "MX")
    assert (list(shop.closed), shop.step_minutes) == ([date(2027, 1, 1)], 20)
    assert shop.zone.key == "America/Mexico_City"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("step_minutes", "step_minute", "step_minute: unknown key.*'step_minutes'"),
        ("Europe/London", "Europe/Lundon", "timezone: unknown zone.*'Europe/London'"),
        ("Europe/London", "../x", "timezone: unknown zone"),
        ("09:00-18:00", "09:00-05:00", r"hours\.tue-sat.*closes before it opens.*9am-5pm"),
        ("09:00-18:00", "7-9pm", "could open am or pm"),
        ("09:00-18:00", "9-25", "is not a period"),
        ("09:00-18:00", "9-14, 13-18", "overlaps itself"),
        ("09:00-18:00", "closed", "no day is open"),
        ('18:00"', '18:00"\nbuffer_minutes = 5', "buffer_minutes: .*above the first"),
        ("tue-sat", "tue-xyz", "'xyz' is not a day"),
        ("= 30", "= 0", "duration_minutes: .*>= 1"),
        ("= 30", "= true", "duration_minutes"),
        ("[2027-01-01]", '["1/2/2027"]', r"closed: .*\[2027-01-31\]"),
        ("en-GB", "fr-FR", "locale: .*language_file"),
        ('timezone = "Europe/London"', "", "timezone: missing"),
        ('"barber"', "barber", "not valid TOML.*line 2"),
        ("[hours]", '[messages]\nWELCOM = "x"\n[hours]', "unknown message.*'WELCOME'"),
        (
            "[hours]",
            '[messages]\nWELCOME = "{adress}"\n[hours]',
            r"WELCOME: unknown variable \{adress",
        ),
        ("[hours]", '[[faq]]\ntriggers = ["a"]\nanswer = "{x}"\n[hours]', r"faq\[1\]\.answer"),
        ("[hours]", '[[staff]]\nname = "A"\nservices = ["B"]\n[hours]', r"staff\[1\]\.services"),
        ("[hours]", '[[staff]]\nname = "A"\n[[staff]]\nname = "a"\n[hours]', "used twice"),
        ("[hours]", '[[services]]\nname = "A"\nminutes = 5\n[hours]', r"services\[1\]\.minutes"),
        ("[hours]", '[services]\nname = "A"\n[hours]', r"\[\[services\]\]"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_fix(tmp_path, old, new, message):
    with pytest.raises(BookingError, match=rf"shop\.toml: .*{message}"):
        load(tmp_path, BARBER.replace(old, new))
