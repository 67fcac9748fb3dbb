"""Dates, times, prices, codes and lists, as they are shown and as a person says them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, time
from decimal import Decimal

from atisline.dialog.turns import Phrase
from atisline.models import numerals

Words = tuple[Phrase, ...]

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DOLLARS = ("dollar", "dollars", "cents")
CURRENCIES = {
    **dict.fromkeys(("USD", "CAD", "AUD", "NZD", "SGD", "HKD"), DOLLARS),
    "EUR": ("euro", "euros", "cents"),
    "GBP": ("pound", "pounds", "pence"),
    "CHF": ("franc", "francs", "centimes"),
    "INR": ("rupee", "rupees", "paise"),
    "MXN": ("peso", "pesos", "centavos"),
    "JPY": ("yen", "yen", "sen"),
    "ZAR": ("rand", "rand", "cents"),
}
# espeak, which is also Piper's front end, takes a lone "A" for the article and slurs a lone "I".
LETTER_NAMES = {"A": "eigh", "I": "eye"}
SENTENCE_ENDS = (".", "?", "!")


def words(text: str, spoken: str | None = None) -> Words:
    return (Phrase(text, text if spoken is None else spoken),)


def private(phrases: Words) -> Words:
    return tuple(replace(phrase, private=True) for phrase in phrases)


def glued(*parts: Words | str) -> Words:
    """Run parts together: where two meet, their phrases become one."""
    phrases: list[Phrase] = []
    for part in filter(None, parts):
        first, *rest = words(part) if isinstance(part, str) else part
        if phrases:
            last = phrases.pop()
            private = last.private or first.private
            first = Phrase(last.text + first.text, last.spoken + first.spoken, private)
        phrases += [first, *rest]
    return tuple(phrases)


def text_of(phrases: Words) -> str:
    return " ".join(phrase.text for phrase in phrases if phrase.text)


def sound_of(phrase: Phrase) -> str:
    """What is synthesized. A closing comma or full stop only sets the pause that follows."""
    return phrase.spoken.rstrip(",.")


def _in_groups(text: str, *groups: str) -> Words:
    """A number in digit groups: there are few of those, so they can all be synthesized ahead."""
    return (*(Phrase("", group) for group in groups[:-1]), Phrase(text, groups[-1]))


def capitalized(phrases: Words) -> Words:
    """Start each sentence with a capital, wherever its first word came from."""
    starts = (True, *(phrase.text.endswith(SENTENCE_ENDS) for phrase in phrases))
    return tuple(
        replace(phrase, text=phrase.text[:1].upper() + phrase.text[1:]) if start else phrase
        for phrase, start in zip(phrases, starts, strict=False)
    )


def rest_from(phrases: Words, index: int) -> Words:
    """What is left to say, from the start of the sentence that holds the phrase at `index`."""
    while 0 < index < len(phrases) and not phrases[index - 1].text.endswith(SENTENCE_ENDS):
        index -= 1
    return phrases[index:]


def listed(items: Sequence[Words], conjunction: str = "and") -> Words:
    """One phrase an item, since items recur and whole lists do not."""
    if len(items) < 2:
        return items[0] if items else ()
    *leading, before_last, last = items
    return (*with_commas([*leading, before_last]), *glued(f"{conjunction} ", last))


def with_commas(items: Sequence[Words]) -> Words:
    return (*(phrase for item in items[:-1] for phrase in glued(item, ",")), *items[-1])


def number(value: int) -> Words:
    return words(f"{value:,}", _cardinal(value))


def quantity(value: int) -> Words:
    """A number that may be any of thousands, said in groups as a price is."""
    return _in_groups(f"{value:,}", *_hundreds_and_rest(value))


def _hundreds_and_rest(value: int) -> list[str]:
    parts = [part for part in (value - value % 100, value % 100) if part] or [0]
    return [_cardinal(part) for part in parts]


def _cardinal(value: int) -> str:
    return numerals.cardinal(value) if value < 10**12 else numerals.digit_by_digit(str(value))


def numeral(value: int) -> Words:
    """A number that is a name, like a flight's: 1234 is "twelve thirty four"."""
    spoken = numerals.numeral(str(value))
    if not 100 < value < 10_000 or value % 100 == 0:
        return words(str(value), spoken)
    hundreds = numerals.cardinal(value // 100)
    return _in_groups(str(value), hundreds, spoken.removeprefix(f"{hundreds} "))


def ordinal(value: int) -> Words:
    return words(numerals.ordinal(value))


def calendar_day(day: date, today: date) -> Words:
    """As in "Friday, March 8", with the year only where it could be mistaken."""
    weekday, month = WEEKDAYS[day.weekday()], numerals.MONTHS[day.month - 1].title()
    said = words(f"{weekday},") + words(
        f"{month} {day.day}", f"{month} {numerals.ordinal(day.day)}"
    )
    mistakable = day.year != today.year and not 0 <= (day - today).days < 300
    return glued(said, ",") + numeral(day.year) if mistakable else said


def on_day(day: date, today: date) -> Words:
    """As in "today", "tomorrow" or "on Friday, March 8"."""
    near = {0: "today", 1: "tomorrow"}.get((day - today).days)
    return words(near) if near else glued("on ", calendar_day(day, today))


def clock_time(moment: time) -> Words:
    hour, half = moment.hour % 12 or 12, "AM" if moment.hour < 12 else "PM"
    digits = f"{hour}{moment.minute:02}" if moment.minute else str(hour)
    spoken = f"{numerals.numeral(digits)} {'-'.join(half)}"
    if (hour, moment.minute) == (12, 0):
        spoken = "midnight" if half == "AM" else "noon"
    return words(f"{hour}:{moment.minute:02} {half}", spoken)


def duration(minutes: int) -> Words:
    amounts = zip(divmod(minutes, 60), ("hour", "minute"), strict=True)
    parts = [glued(number(n), f" {unit}{'s' * (n != 1)}") for n, unit in amounts if n]
    return listed(parts) or words("no time")


def money(amount: Decimal, currency: str) -> Words:
    whole, cents = divmod(round(amount * 100), 100)
    one, many, small = CURRENCIES.get(currency) or (_letters(currency),) * 2 + ("hundredths",)
    groups = _hundreds_and_rest(whole)
    groups[-1] += f" {one if whole == 1 else many}"
    figure = f"{whole:,}"
    if cents:
        groups.append(f"and {numerals.cardinal(cents)} {small}")
        figure += f".{cents:02}"
    return _in_groups(f"${figure}" if one == "dollar" else f"{figure} {currency}", *groups)


def code(text: str) -> Words:
    """A short code: "AP57" is "A P fifty seven"."""
    runs = re.findall(r"[0-9]+|[^\W\d_]+", text)
    said = (numerals.numeral(run) if run.isdecimal() else _letters(run) for run in runs)
    return words(text, " ".join(said))


def _letters(text: str) -> str:
    return " ".join(LETTER_NAMES.get(letter, letter) for letter in text.upper())


def name(text: str) -> Words:
    """A name in which model numbers and initials are read out: "Airbus A320", "X X"."""
    spoken = re.sub(
        r"\b(?:[A-Z]+-?)?[0-9][0-9A-Z-]*\b|\b[A-Z]\b(?!')", lambda m: code(m[0])[0].spoken, text
    )
    return words(text, spoken)


def digits(text: str) -> Words:
    """Digit by digit, in threes; a last four are two pairs. It is shown unbroken."""
    return private(_in_groups(text, *_digit_groups(text)))


def _digit_groups(text: str) -> Iterator[str]:
    while len(text) > 4:
        yield numerals.digit_by_digit(text[:3]) + ","
        text = text[3:]
    yield from map(numerals.digit_by_digit, [text[:2], text[2:]] if len(text) == 4 else [text])


def spelled(text: str) -> Words:
    """Letter by letter, each a phrase, so that any name is made of the same few."""
    letters = [letter for letter in text.upper() if letter.isalpha()]
    return private(with_commas([words(letter, _letters(letter)) for letter in letters] or [()]))


def contact(text: str) -> Words:
    """A phone number, or a web or mail address, inside free text."""

    def phone(match: re.Match[str]) -> str:
        groups = (" ".join(_digit_groups(run)) for run in re.findall(r"\d+", match[0]))
        return "plus " * match[0].startswith("+") + ", ".join(groups)

    spoken = re.sub(r"\+?\(?\d[\d ().-]{4,}\d", phone, re.sub(r"\w+://", "", text))
    return words(text, re.sub(r"(?<=\w)\.(?=\w)", " dot ", spoken).replace("@", " at "))


def joined(parts: Iterable[Words]) -> Words:
    """One after another, each keeping its own phrases."""
    return tuple(phrase for part in parts for phrase in part)
