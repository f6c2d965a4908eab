import pytest

from tests.reading.support import clocks, days, en, es


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        *((en, name) for name in ("robin hale", "ROBIN HALE", "Mary-Jane O'Neil", "Hale, Robin")),
        *((en, name) for name in ("April May", "Grace Park", "will young", "Sam Book", "Do Kim")),
        *((en, name) for name in ("Roger Hale", "Dr. J. R. Hale", "Ben Said", "Will", "Robin H")),
        *((en, name) for name in ("李明", "Иван Петров", "प्रिया शर्मा", "محمد علي")),
        *((es, name) for name in ("Abril Sábado", "Domingo", "maría de los ángeles", "Simón Paz")),
    ],
)
def test_a_bare_name_is_kept_as_typed_and_is_nothing_else(reader, text):
    reading = reader(text, "name")
    assert reading.name == text
    assert not (reading.dates or reading.period or reading.question)


@pytest.mark.parametrize(
    ("reader", "text", "asked", "name"),
    [
        (en, "it's Robin, thanks", "name", "Robin"),
        (en, "Hi Robin here 🙂", "name", "Robin"),
        (en, "my name is robin and i want a trim", None, "robin"),
        (en, "it's for Sam", "date", "Sam"),
        (en, "it's for Friday", "date", None),
        (en, "I'm running late", None, None),
        (en, "my name is wrong", "confirm", None),
        (en, "Robin Hale", "date", None),
        (es, "a nombre de Inés del Valle, gracias", "time", "Inés del Valle"),
        (es, "me llamo Julio", None, "Julio"),
        (es, "soy Ana", None, "Ana"),
        (es, "soy nuevo", None, None),
    ],
)
def test_a_name_is_lifted_out_of_its_sentence(reader, text, asked, name):
    assert reader(text, asked).name == name


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        *((en, text) for text in ("ok", "Thank You", "hello", "👍", "123", "4pm", "tomorrow")),
        *((en, text) for text in ("Tuesday", "cancel my appointment", "change the time")),
        *((en, text) for text in ("where do I park", "Robin?", "the weather is nice", "x" * 101)),
        *((es, text) for text in ("mejor ya no", "mejor con la doctora Vega", "el domingo")),
    ],
)
def test_not_names(reader, text):
    assert reader(text, "name").name is None


def test_a_name_can_come_with_a_correction():
    reading = en("Robin Hale, and make it 4pm", "name")
    assert (reading.name, clocks(reading.times)) == ("Robin Hale", "16:00")


def test_one_message_can_hold_everything():
    reading = en("Hi, can I book for Wednesday at half past three? My name is Robin Hale")
    assert (days(reading.dates), clocks(reading.times)) == ("12-30", "15:30 03:30")
    assert (reading.name, reading.question) == ("Robin Hale", True)


@pytest.mark.parametrize(("reader", "text"), [(en, "Hold On"), (es, "Tal Vez")])
def test_capitals_do_not_make_a_name_of_a_doubt(reader, text):
    assert reader(text, "name").name is None
