"""Text as people and their programs write it: names and times."""

import re
import unicodedata
from datetime import datetime, tzinfo


def halfwidth(text: str) -> str:
    """With the digits and brackets of East Asian keyboards as ASCII."""
    return unicodedata.normalize("NFKC", text)


def words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def squash(text: str) -> str:
    return "".join(words(text))


def parse_time(text: str) -> datetime:
    """A time with no zone stays naive. A day with no time means the end of that day."""
    from dateutil import parser, tz

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return tz.tzoffset(name, offset)
        return tz.gettz(name) if name else None

    text = " ".join(text.split())
    numbers = re.search(r"(?<![\d:./-])(\d\d?)[./-](\d\d?)[./-]\d{2,4}", text)
    if numbers and int(numbers[1]) != int(numbers[2]) and max(map(int, numbers.groups())) <= 12:
        raise ValueError(f"{text!r} could have the day or the month first")
    try:
        # What the text leaves out shows as a difference between these two readings.
        early, late = (
            parser.parse(text, default=default, tzinfos=zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3, 23))
        )
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{text!r} is not a date") from error
    if early.date() != late.date():
        raise ValueError(f"{text!r} lacks the year, the month or the day")
    return early if early.hour == late.hour else late.replace(minute=59, second=59)


def in_zone(time: datetime, zone: tzinfo) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=zone)
