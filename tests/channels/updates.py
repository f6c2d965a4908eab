"""Updates, as Telegram documents them."""

import itertools

from tests.channels.support import NOW

_numbers = itertools.count(1)


def _user(number):
    return {"id": number, "is_bot": False, "first_name": "Robin"}


def message(text=None, *, by=7, **more):
    chat = {"id": by, "type": "private"}
    about = {"message_id": next(_numbers), "date": NOW, "chat": chat, "from": _user(by)}
    return {"message": about | ({"text": text} if text else {}) | more}


def tap(data, tap_id):
    about = {"id": tap_id, "from": _user(7), "chat_instance": "1", "data": data}
    return {"callback_query": about | message("An earlier question")}
