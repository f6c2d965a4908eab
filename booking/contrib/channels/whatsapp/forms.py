"""A message in the forms that WhatsApp takes. Each is a type and its content."""

from booking import Outgoing, Reply
from booking.contrib.bots import AnyBot
from booking.contrib.channels.channel import in_parts, wording
from booking.contrib.channels.whatsapp.graph import Json, Settings

Form = tuple[str, Json]
MAX_TEXT = 4096
MAX_TEXT_WITH_OPTIONS = 1024
MAX_NOTICE = 700  # a template's body holds 1024 characters, its own words included


def free_form(reply: Reply, sender: AnyBot) -> list[Form]:
    """Buttons if the options fit, else a list, else only the text, which stands on its own."""
    choices = [{"id": option.value, "title": option.label} for option in reply.options]
    if _fits(reply, options=3, label=20):
        kind = "button"
        action: Json = {"buttons": [{"type": "reply", "reply": choice} for choice in choices]}
    elif _fits(reply, options=10, label=24):
        kind = "list"
        action = {"button": wording(sender)["options"], "sections": [{"rows": choices}]}
    else:
        return [("text", {"body": part}) for part in in_parts(reply.text, MAX_TEXT)]
    return [("interactive", {"type": kind, "body": {"text": reply.text}, "action": action})]


def reminder(message: Outgoing, sender: AnyBot, settings: Settings) -> list[Form]:
    assert message.appointment
    start = message.appointment.starts_at.astimezone(sender.zone)
    values = [sender.name, f"{start:%Y-%m-%d}", f"{start:%H:%M}"]
    buttons = [
        {
            "type": "button",
            "sub_type": "quick_reply",
            "index": str(index),
            "parameters": [{"type": "payload", "payload": option.value}],
        }
        for index, option in enumerate(message.reply.options[: settings.reminder_buttons])
    ]
    return [_template(settings.reminder_template, settings, [_body(values), *buttons])]


def notice(reply: Reply, sender: AnyBot, settings: Settings) -> list[Form]:
    name = sender.name or wording(sender)["us"]
    return [
        _template(settings.notice_template, settings, [_body([name, part])])
        for part in in_parts(_one_line(reply.text), MAX_NOTICE)
    ]


def _template(name: str, settings: Settings, components: list[Json]) -> Form:
    language = {"code": settings.template_language}
    return "template", {"name": name, "language": language, "components": components}


def _body(values: list[str]) -> Json:
    return {"type": "body", "parameters": [{"type": "text", "text": _one_line(v)} for v in values]}


def _one_line(text: str) -> str:
    """A template's values may hold no line break, tab or run of spaces."""
    return " ".join(text.split())


def _fits(reply: Reply, *, options: int, label: int) -> bool:
    labels, values = {o.label for o in reply.options}, {o.value for o in reply.options}
    return (
        0 < len(reply.text) <= MAX_TEXT_WITH_OPTIONS
        and 0 < len(reply.options) == len(labels) == len(values) <= options
        and all(0 < len(each) <= label for each in labels)
        and all(0 < len(each) <= 200 for each in values)
    )
