"""A line's phrasing with any syllables at all in place of its names: an open vocabulary."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice

from atisline.models.phrasing import CLASS_MARK, Fragments, Phrasing
from atisline.recognizer.english import read_pronunciations
from atisline.recognizer.phones import VOWELS, Phones, Pronunciations
from atisline.recognizer.pronouncing import in_dictionary

CLASS = "syllable"
JOINT = "_"
"""Stands before each phone of a syllable, written as a word: "_K_AA_N"."""
COUNT = 2500
SAMPLED_EVERY = 5
SHARES_BY_LENGTH = {1: 0.1, 2: 0.2, 3: 0.25, 4: 0.2, 5: 0.15, 6: 0.1}


def phones_of(word: str) -> Phones:
    """Empty for a word that is no syllable."""
    return tuple(word.split(JOINT)[1:])


def without_names(phrasing: Phrasing) -> tuple[Phrasing, Pronunciations]:
    """With the syllables' sounds. It is compiled once, however often the names change."""
    marks = {CLASS_MARK + name for name in phrasing.by_sound}
    sentences: dict[str | None, dict[Fragments, float]] = {}
    for asked, answers in phrasing.sentences.items():
        own = sentences[asked] = defaultdict(float)
        for fragments, count in answers.items():
            for length, share in SHARES_BY_LENGTH.items():
                run = " ".join([CLASS_MARK + CLASS] * length)
                parts = ([run if w in marks else w for w in part.split()] for part in fragments)
                own[tuple(map(" ".join, parts))] += count * share
    classes = {n: own for n, own in phrasing.classes.items() if n not in phrasing.by_sound}
    ways = {word: [phones_of(word)] for word in _syllables()}
    return Phrasing(sentences, {**classes, CLASS: _syllables()}), ways


@cache
def _syllables() -> dict[str, float]:
    """Those that are words themselves, by how often they occur within the dictionary's words."""
    dictionary = read_pronunciations()
    ways = (way for word in dictionary for way in in_dictionary(word))
    words = {way for way in ways if sum(phone in VOWELS for phone in way) == 1}
    counts = Counter(
        piece
        for word in islice(dictionary, 0, None, SAMPLED_EVERY)
        for piece in _around_each_vowel(in_dictionary(word)[0])
        if piece in words
    )
    return {JOINT + JOINT.join(piece): float(count) for piece, count in counts.most_common(COUNT)}


def _around_each_vowel(phones: Phones) -> Iterator[Phones]:
    vowels = [-1, *(at for at, phone in enumerate(phones) if phone in VOWELS), len(phones)]
    for before, vowel, after in zip(vowels, vowels[1:], vowels[2:], strict=False):
        for start in range(before + 1, vowel + 1):
            yield from (phones[start:end] for end in range(vowel + 1, after + 1))
