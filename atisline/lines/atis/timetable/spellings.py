"""Times, weekdays and flight numbers as only timetables spell them.

Each reader raises ValueError with the cause.
"""

import re

from atisline.lines.atis.flights.schedule import EVERY_DAY
from atisline.lines.canonical.dates import WEEKDAYS
from atisline.lines.tables.cells import bare_digits
from atisline.lines.tables.dates import clock, place_of

NAMED_WEEKS = {"daily": EVERY_DAY, "every day": EVERY_DAY, "weekdays": 0b11111, "weekends": 3 << 5}


def bare_clock(text: str) -> int:
    """The on-time layouts write five past midnight as 5."""
    digits = bare_digits(text)
    return clock(digits.zfill(4) if digits.isdecimal() else text)


def arrival(text: str) -> tuple[int, int | None]:
    """The time, and the days later if it is written as in "06:10+1"."""
    match = re.fullmatch(r"(.*?)\(?([+-][0-3])\)?", text.strip())
    return (clock(match[1]), int(match[2])) if match else (clock(text), None)


def days_later(text: str) -> int:
    if not (match := re.fullmatch(r"(-1|\+?[0-3])([.,]00?)?", text.strip())):
        raise ValueError("is not a number of days from -1 to 3")
    return int(match[1])


def weekdays(text: str) -> int:
    """A bit for each day, Monday's the lowest."""
    text = " ".join(bare_digits(text).lower().replace("\N{EN DASH}", "-").split())
    if text in NAMED_WEEKS:
        return NAMED_WEEKS[text]
    # Each in its place: "1-3-5--", "M.W.F..".
    for marks in ("1234567", "mtwtfss"):
        pattern = "".join(f"[{mark}._0-]" for mark in marks)
        if re.fullmatch(pattern, text) and text.strip("._0-"):
            return sum(1 << place for place in range(7) if text[place] == marks[place])
    bits = 0
    spans = re.sub(r" ?- ?| to ", "-", text)
    for span in re.findall(r"\d(?:-\d)?|[a-z]+(?:-[a-z]+)?|[^ ,;/.&]", spans):
        first, last = (_weekday(end) for end in (span.split("-")[0], span.split("-")[-1]))
        days = sum(1 << (first + step) % 7 for step in range((last - first) % 7 + 1))
        if bits & days:
            raise ValueError("names a day twice: write days like 135, Mon Wed Fri or Mon-Fri")
        bits |= days
    return bits or 1 << _weekday("")


def flight_number(text: str) -> tuple[str | None, int]:
    """The airline, if it is written in front as in "UA 123", and the number."""
    designator = r"[A-Z]{3}|[A-Z][A-Z0-9]|\d[A-Z]"
    match = re.fullmatch(rf"(?:({designator})[ -]?)?(\d{{1,4}})", bare_digits(text).upper())
    if match is None:
        raise ValueError("is not a flight number of up to four digits")
    return match[1], int(match[2])


def _weekday(text: str) -> int:
    found = "1234567".find(text) if text.isdigit() else place_of(text, WEEKDAYS)
    if found is None or found < 0:
        raise ValueError("is not a set of days like daily, 135 (1 is Monday) or Mon-Fri")
    return found
