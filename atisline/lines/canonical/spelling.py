"""Names and codes that are said letter by letter."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from atisline.lines.canonical.candidate import Words
from atisline.lines.canonical.numbers import REPEATS, digit_runs, word_at
from atisline.models.cue_links import CUE_LINKS

_CODE_WORDS = """alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo
    lima mike november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray
    yankee zulu"""
_ALPHABET = frozenset(_CODE_WORDS.split())
_SOUNDALIKES = {"zed": "z", "zee": "z", "oh": "o", "you": "u", "are": "r", "why": "y", "see": "c"}
_LETTER_OF = {word: word[0] for word in _ALPHABET} | _SOUNDALIKES
_PARTICLES = ("van", "von", "der", "den", "de", "del", "la", "le", "di", "da", "mc", "mac", "saint")
RHYMING = ("bcdegptvz", "mn", "fsx", "ajk", "qu")
_UNSPOKEN = """apostrophe hyphen dash slash space capital letter spelled spelt spelling that's that
    is it's it and then with the"""
_ASIDES = frozenset(_UNSPOKEN.split())
CUE_AGAINST_RHYME, CUE_AGAINST_OTHER = 0.95, 0.55
"""How often a cue word is right where its letter was heard as one that rhymes, or as another."""
ALL_CUED_FROM = 5
"""Whoever gives so many cue words gives one for each consonant, so a bare one is likely a noise."""
STRAY, SELDOM_STRAY = 0.7, 0.15
MOST_DISAGREEMENTS = 3
LONGEST_GAP, LONGEST_CUED_GAP = 1, 8
"""The most words that are taken for misheard letters within a spelling."""


class Spelling(NamedTuple):
    letters: str
    said: str
    """The name as a word, if it was said too."""


class _Letter(NamedTuple):
    start: int
    end: int
    alone: str
    """As the letter itself was heard, if it was."""
    cued: str = ""
    """As its cue word has it."""

    @property
    def best(self) -> str:
        """On a telephone "boy" is heard far better than "b"."""
        return self.cued or self.alone


def read_spelling(words: Words) -> Spelling:
    """Such as "bell, b as in boy, e, double l"."""
    found = _letters(words)
    letters, said, previous = "".join(letter.best for letter in found), "", ""
    taken = {at for letter in found for at in range(letter.start, letter.end)}
    for at, word in enumerate(words):
        if at not in taken and word not in _ASIDES and word not in REPEATS:
            # Of "John Smith" the last name counts, but "van der Berg" is one.
            said = (said if previous in _PARTICLES else "") + "".join(filter(str.isalpha, word))
            previous = word
    first = word_at(words, 0)
    # A name like Victor, alone or before its spelling, is not the letter V.
    if first in _ALPHABET and letters[1:] in ("", first):
        return Spelling(letters[1:], first)
    if len(letters) == 1 and said:  # "o brien"
        return Spelling("", letters + said if len(words[0]) == 1 else said)
    return Spelling(letters, said)


def cued_spellings(words: Words) -> dict[str, float]:
    """What a spelling with cue words may be, with probabilities. Nothing, if it has none."""
    found = _letters(words)
    cued = [letter for letter in found if letter.cued]
    bare = "".join(letter.alone for letter in found if not letter.cued)
    if not cued:
        return {}
    if not 0 < 2 * len(bare) <= len(cued):
        return _each_way(found, 1.0)
    stray = STRAY if len(cued) >= ALL_CUED_FROM and set(bare) - set("aeiou") else SELDOM_STRAY
    return _each_way(found, 1 - stray) | _each_way(cued, stray)


def spelled_stretch(words: Words) -> tuple[int, int] | None:
    """The longest stretch of letters that have a cue word or a neighbour: "I said" has none."""
    found = _letters(words)
    starts, ends = {own.start for own in found}, {own.end for own in found}
    sure = [own for own in found if own.cued or own.start in ends or own.end in starts]
    stretches = [sure[:1]]
    for before, letter in pairwise(sure):
        if letter.start - before.end > (LONGEST_CUED_GAP if letter.cued else LONGEST_GAP):
            stretches.append([])
        stretches[-1].append(letter)
    longest = max(stretches, key=len)
    return (longest[0].start, longest[-1].end) if len(longest) > 2 else None


def is_spelling_word(word: str) -> bool:
    return len(word) == 1 or word in _ALPHABET or word in REPEATS


def is_spelled_out(words: Words) -> bool:
    """Whether these words are all a spelling, and not by chance: "I see" is none."""
    return sum(map(is_spelling_word, words)) > 1 and not read_spelling(words).said


def sounds_alike(one: str, other: str) -> bool:
    """Whether two spellings differ in one letter, and one that a telephone confuses."""
    pairs = [{a, b} for a, b in zip(one, other, strict=False) if a != b]
    is_one_letter = len(one) == len(other) and len(pairs) == 1
    return is_one_letter and _rhyme(*pairs[0])


def read_code(words: Words) -> str:
    """Letters and digits in upper case: "a p fifty seven" is AP57."""
    code, start = "", 0
    # The letter O is not a zero unless it stands among digits.
    runs = [
        run for run in digit_runs(words, is_amount=True) if words[run.start : run.end] != ("o",)
    ]
    for run in runs:
        code += _letters_of_code(words[start : run.start]) + run.value
        start = run.end
    return (code + _letters_of_code(words[start:])).upper()


def spliced(earlier: str, later: str) -> str:
    """A string of digits or letters after its correction, which goes back to where it fits best.

    In "617 555, sorry, 556 1234" the caller went back three digits.
    """

    def fit(back: int) -> tuple[float, int]:
        same = sum(a == b for a, b in zip(earlier[-back:], later, strict=False))
        return same - 0.6 * max(back - same - 1, 0), back  # one difference is the correction itself

    backs = range(1, min(len(earlier), len(later)) + 1)
    return earlier[: -max(backs, key=fit)] + later if backs else earlier + later


def _letters_of_code(words: Words) -> str:
    spelling = read_spelling(words)
    return spelling.letters or spelling.said


def _rhyme(one: str, other: str) -> bool:
    return any(one in letters and other in letters for letters in RHYMING)


def _each_way(found: list[_Letter], probability: float) -> dict[str, float]:
    """A letter that disagrees with its cue word gives two spellings."""
    ways = {"": probability}
    for letter in found:
        options = {letter.best: 1.0}
        if letter.alone not in ("", letter.best) and len(ways) < 2**MOST_DISAGREEMENTS:
            share = CUE_AGAINST_RHYME if _rhyme(letter.alone, letter.cued) else CUE_AGAINST_OTHER
            options = {letter.cued: share, letter.alone: 1 - share}
        ways = {way + own: p * q for way, p in ways.items() for own, q in options.items()}
    return ways


def _letters(words: Words) -> list[_Letter]:
    # Among several cue words, "go for ocean" is one more, whose letter was misheard.
    lone_links = [("as", "in"), ("for",)] if words.count("for") > 2 else [("as", "in")]
    found: list[_Letter] = []
    index = 0
    while index < len(words):
        letter = _letter(words, index, lone_links)
        since = range(found[-1].end if found else 0, index)  # "double, uh, L"
        repeat = next((at for at in reversed(since) if words[at] in REPEATS), None)
        if letter.best and repeat is not None:
            times = REPEATS[words[repeat]]
            is_w = times == 2 and letter.alone == "u" and letter.cued != "u"
            alone, cued = ("w", letter.cued) if is_w else (own * times for own in letter[2:])
            letter = _Letter(repeat, letter.end, alone, cued)
        if letter.best:
            found.append(letter)
        index = letter.end
    return found


def _letter(words: Words, index: int, lone_links: Sequence[Words]) -> _Letter:
    """`lone_links` bring a cue word even with no letter before them."""
    word = words[index]
    alone = word if len(word) == 1 and word.isalpha() else _LETTER_OF.get(word, "")
    if words[index : index + 2] == ("x", "ray"):
        return _Letter(index, index + 2, alone)
    for link in CUE_LINKS if alone else lone_links:
        cue = index + bool(alone) + len(link)
        if words[cue - len(link) : cue] == link and cue < len(words):
            end = cue + 1 + (words[cue : cue + 2] == ("x", "ray"))
            return _Letter(index, end, alone, words[cue][0])
    return _Letter(index, index + 1, alone)
