"""Dates and times as tables spell them. Each reader raises ValueError with the cause.

A day is its ordinal, as in `date.toordinal`.
"""

import re
from datetime import date

from atisline.lines.canonical.dates import WEEKDAYS
from atisline.lines.tables.date_order import DateOrder
from atisline.models.numerals import MONTHS

MINUTES_A_DAY = 24 * 60
FIRST_DAY = date(1900, 1, 1).toordinal()
LAST_DAY = date(9000, 1, 1).toordinal()
SPREADSHEET_EPOCH = date(1899, 12, 30).toordinal()
FIRST_SHORT_YEAR = 1980

_MIDNIGHT = re.compile(r"[ t](0?0:00(:00(\.0+)?)?z?|12:00(:00)? ?am)$")
_NUMERIC_DATE = re.compile(r"(\d{1,2})([-/. ])(\d{1,2})\2(\d{4}|\d{2})")
_CLOCK = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::00|\.0)?)? ?(?:([ap])\.? ?m?\.?)?")


class AmbiguousDateError(ValueError):
    pass


def day(text: str, order: DateOrder | None = None) -> int:
    text = _without_time(text)
    if re.fullmatch(r"[2-7]\d{4}", text):
        return SPREADSHEET_EPOCH + int(text)
    if match := re.fullmatch(r"(\d{4})(\d\d)(\d\d)|(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text):
        return ordinal(*map(int, filter(None, match.groups())))
    if match := _NUMERIC_DATE.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), _year(match[4])
        order = order or evident_order(text)
        if order is None and first != second:
            raise AmbiguousDateError(
                "could have its day or its month first: write YYYY-MM-DD, or give --date-order"
            )
        month_and_day = (first, second) if order is DateOrder.MONTH_FIRST else (second, first)
        return ordinal(year, *month_and_day)
    return _day_with_month_name(text)


def evident_order(text: str) -> DateOrder | None:
    match = _NUMERIC_DATE.fullmatch(_without_time(text))
    if match is None:
        return None
    if int(match[3]) > len(MONTHS):
        return DateOrder.MONTH_FIRST
    return DateOrder.DAY_FIRST if int(match[1]) > len(MONTHS) or match[2] == "." else None


def ordinal(year: int, month: int, day_of_month: int) -> int:
    try:
        if FIRST_DAY < (found := date(year, month, day_of_month).toordinal()) < LAST_DAY:
            return found
    except ValueError:
        pass
    raise ValueError("is not a day of the calendar")


def clock(text: str) -> int:
    """Minutes after midnight; 24:00 is the day's end."""
    match = _CLOCK.fullmatch(" ".join(text.lower().split()))
    if match and (match[2] or match[3]):
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if half and hour <= 12:
            hour, half = hour % 12 + 12 * (half == "p"), None
        if not half and minute < 60 and 60 * hour + minute <= MINUTES_A_DAY:
            return 60 * hour + minute
    raise ValueError("is not a time like 08:05, 20:05 or 8:05 PM")


def place_of(start: str, names: tuple[str, ...]) -> int | None:
    """The place of the only name that starts so."""
    fitting = [index for index, name in enumerate(names) if name.startswith(start)]
    return fitting[0] if len(fitting) == 1 else None


def _without_time(text: str) -> str:
    return _MIDNIGHT.sub("", " ".join(text.lower().split()))


def _year(digits: str) -> int:
    return (
        int(digits)
        if len(digits) > 2
        else FIRST_SHORT_YEAR + (int(digits) - FIRST_SHORT_YEAR) % 100
    )


def _day_with_month_name(text: str) -> int:
    words = [word for word in re.findall(r"[a-z]{3,}", text) if place_of(word, WEEKDAYS) is None]
    numbers = re.findall(r"\d+", text)
    month = place_of(words[0], MONTHS) if len(words) == 1 else None
    if month is not None and len(numbers) == 2:
        day_of_month, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        if len(day_of_month) <= 2 and len(year) in (2, 4):
            return ordinal(_year(year), month + 1, int(day_of_month))
    raise ValueError("is not a date like 2027-03-31")
