"""From the tagger's spans to one mention a slot: what the caller meant after any correction."""

import re
from typing import NamedTuple

from atisline.lines.canonical.candidate import Words
from atisline.lines.canonical.dates import with_month_of
from atisline.lines.canonical.numbers import read_digits
from atisline.lines.canonical.spelling import read_spelling, spliced
from atisline.lines.slot_file import Kind
from atisline.lines.slots import Slots
from atisline.models.bio import runs_of
from atisline.models.numerals import digit_by_digit
from atisline.models.parse import Reading

EDITS = r"no|nope|sorry|wait|actually|rather|oops|correction|i meant?|make (that|it)|scratch that"
CORRECTS = re.compile(rf"\b({EDITS})\b")
NO_AGAIN = re.compile(r"((flights|ones|seats|tickets|please) )*((and|or|also) )*nor?")
"""What stands between the values of "no Delta and no United"."""
_SAID_IN_PIECES = (Kind.DATE, Kind.WINDOW, Kind.DIGITS, Kind.SPELLING)
SPLICED = 0.7
"""How often a correction within a string of digits or letters is put in the right place."""


class Mention(NamedTuple):
    slot: str
    start: int
    end: int
    words: Words
    probability: float

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end


def tagged_in(reading: Reading) -> list[Mention]:
    runs = zip(runs_of(reading.tags), reading.spans, strict=True)
    return [Mention(*run, span.words, span.probability) for run, span in runs]


def one_for_each_slot(mentions: list[Mention], words: Words, slots: Slots) -> dict[str, Mention]:
    chosen: dict[str, Mention] = {}
    for mention in mentions:
        earlier = chosen.get(mention.slot)
        chosen[mention.slot] = _combined(earlier, mention, words, slots) if earlier else mention
    for slot, mention in list(chosen.items()):
        time = slots.rules[slot].time
        if time and (parts := slots.day_parts[time].find(mention.words)):
            said = mention.words[parts[0].start : parts[0].end]
            own = chosen.get(time, mention._replace(slot=time, words=()))
            chosen[time] = own._replace(words=said + own.words)
    return chosen


def _combined(earlier: Mention, later: Mention, words: Words, slots: Slots) -> Mention:
    kind = slots.rules[later.slot].kind
    gap = words[earlier.end : later.start]
    is_excluded = kind is Kind.NAME and later.slot in slots.exclusions
    if CORRECTS.search(" ".join(gap)) and not (is_excluded and NO_AGAIN.fullmatch(" ".join(gap))):
        return _corrected(earlier, later, kind)
    probability = min(earlier.probability, later.probability)
    if is_excluded:  # "not Delta or United"
        return later._replace(words=(*earlier.words, "or", *later.words), probability=probability)
    is_another = "or" in gap or ("and" in gap and kind in (Kind.DATE, Kind.NAME))
    if kind is Kind.NAME and slots.names[later.slot].only_qualifies(later.words):
        is_in_pieces = True
    else:
        is_in_pieces = kind in _SAID_IN_PIECES or (kind is Kind.NUMBER and "and" in gap)
    if is_another and kind is not Kind.WINDOW:
        return earlier
    if is_in_pieces:
        link = ("and",) if kind is Kind.NUMBER else ()
        return later._replace(words=earlier.words + link + later.words, probability=probability)
    # The tagger may have taken a word for a second value; a restart repeats the value at once.
    return later if len(gap) <= 3 or later.probability > earlier.probability else earlier


def _corrected(earlier: Mention, later: Mention, kind: Kind) -> Mention:
    if kind is Kind.DATE:
        return later._replace(words=with_month_of(earlier.words, later.words))
    if kind is Kind.DIGITS:
        digits = spliced(read_digits(earlier.words), read_digits(later.words))
        words = tuple(digit_by_digit(digits).split())
    elif kind is Kind.SPELLING and (letters := read_spelling(later.words).letters):
        words = tuple(spliced(read_spelling(earlier.words).letters, letters))
    else:
        return later
    return later._replace(words=words, probability=later.probability * SPLICED)
