from contextlib import suppress
from datetime import date, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atisline.lines.atis.timetable import spellings
from atisline.lines.tables import cells, dates
from atisline.lines.tables.date_order import DateOrder


@given(st.dates(date(1980, 1, 1), date(2079, 12, 31)))
def test_every_usual_spelling_of_a_date(day):
    plain = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%Y-%m-%d 00:00:00", "%d%b%y"]
    for form in [*plain, "%d-%b-%y", "%B %d, %Y", "%a %d %b %Y", "%A, %B %dth %Y"]:
        assert dates.day(day.strftime(form)) == day.toordinal()
    assert dates.day(f"{day:%d/%m/%y}", DateOrder.DAY_FIRST) == day.toordinal()
    assert dates.day(f"{day:%m/%d/%Y} 12:00:00 AM", DateOrder.MONTH_FIRST) == day.toordinal()


@given(st.integers(0, 24 * 60 - 1))
def test_every_usual_spelling_of_a_time(minute):
    clock = time(*divmod(minute, 60))
    for form in ["%H:%M", "%H%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S%p", "%H.%M", "%Hh%M"]:
        assert dates.clock(clock.strftime(form)) == minute
    assert spellings.bare_clock(str(100 * clock.hour + clock.minute)) == minute


@given(st.integers(0, 10**9))
def test_every_usual_spelling_of_an_amount(hundredths):
    english = f"{hundredths // 100:,}.{hundredths % 100:02}"
    german = english.translate(str.maketrans(",.", ".,"))
    for text in (english, f"${english}", english.replace(",", ""), f"{german} €"):
        assert cells.money(text) == hundredths


@pytest.mark.parametrize("text", ["1100", "1100.0", "1,100", "1.100", "1 100"])
def test_a_whole_number_may_be_formatted(text):
    assert (cells.count(text), spellings.flight_number(text)) == (1100, (None, 1100))


@pytest.mark.parametrize(
    ("days", "texts"),
    [
        ("135", ["135", "1 3 5", "1.3.5..", "1-3-5--", "M-W-F--", "Mon, Wed, Fri", "mo/we/fr"]),
        ("12345", ["1-5", "Mon-Fri", "Monday to Friday", "weekdays", "12345  "]),
        ("1567", ["Fri-Mon", "1 5-7"]),
        ("1234567", ["Daily", "1234567"]),
    ],
)
def test_weekdays(days, texts):
    assert set(map(spellings.weekdays, texts)) == {sum(1 << int(day) - 1 for day in days)}


@pytest.mark.parametrize(
    ("read", "texts"),
    [
        (dates.day, ["03/04/2027", "2027-02-30", "March 5", "2027-03-05 08:00", "5"]),
        (dates.clock, ["8", "25:00", "08:60", "13:00 pm", "24:01", "8.5", "08:00Z"]),
        (spellings.weekdays, ["0", "8", "1111100", "T", "1-3-5", "X67", "-------", "."]),
        (spellings.flight_number, ["12345", "UA", "1.5"]),
        (cells.money, ["1.234", "-5", "1e3", "12,34,5", "free"]),
    ],
)
def test_what_is_wrong_or_ambiguous_is_not_guessed(read, texts):
    for text in texts:
        with pytest.raises(ValueError, match=r"^(is|could|names) "):
            read(text)


@given(st.text("0123456789-/.:+ apmrTZ²٣", max_size=12))
def test_any_text_is_read_or_refused(text):
    for read in (dates.day, spellings.arrival, spellings.weekdays, cells.money):
        with suppress(ValueError):
            assert read(text) is not None
