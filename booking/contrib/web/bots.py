from booking.contrib.bots import AnyBot as AnyBot
from booking.contrib.bots import by_business as by_business
