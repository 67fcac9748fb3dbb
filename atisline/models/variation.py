"""Sentences that training makes up: the corpus's own as they might be heard, and word salad."""

import itertools
import math
import random
import string
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from atisline.models.bio import Run
from atisline.models.example import OUT_OF_SCOPE
from atisline.models.sentence import MAX_WORDS, Sentence, Words
from atisline.models.value_classes import ValueClasses, slot_type

SALAD = ""
"""The act of words that mean nothing. No corpus can name it."""

_Edit = tuple[int, int, Words]
"""The words from a start to an end, and what stands in their place."""

SWAPPED = 0.4
"""The share of values that are changed for another of their kind."""
NOVEL = 0.08
"""The share of listed values that are changed for one that nobody has listed."""
NOISY = 0.3
"""The share of sentences that get stray or misheard words."""
NOISE = 0.12
"""The share of the words of those."""
SCRAPS = 0.08
"""The share of salad that is one short and common word, as a cough or a hum is heard."""
_COMMON_WORDS = 10


class _Urn:
    """Draws phrases by the square root of their weight, so that rare ones are met too."""

    def __init__(self, weights: Mapping[str, float]):
        self._phrases = [tuple(phrase.split()) for phrase in weights]
        self._totals = list(itertools.accumulate(map(math.sqrt, weights.values())))

    def draw(self, dice: random.Random) -> Words:
        return self._phrases[bisect_left(self._totals, dice.random() * self._totals[-1])]


class _Value(NamedTuple):
    start: int
    end: int
    others: _Urn
    is_listed: bool


class Variations:
    def __init__(self, sentences: Sequence[Sentence], classes: ValueClasses, seed: int):
        self._dice = random.Random(seed)
        self._classes = classes
        self._sentences = [each for each in sentences if each.act != OUT_OF_SCOPE] or sentences
        self._listed = {name: _Urn(values) for name, values in classes.lists.items()}
        words = Counter(word for sentence in sentences for word in sentence.words)
        in_slots: Counter[str] = Counter()
        unlisted: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for slot, filling in sentence.fillings():
                in_slots.update(filling)
                if not classes.slot_classes.get(slot):
                    unlisted[slot_type(slot)][" ".join(filling)] += 1
        self._unlisted = {kind: _Urn(phrases) for kind, phrases in unlisted.items()}
        self._words, self._fillers = _Urn(words), _Urn(words - in_slots or words)
        alone = {sentence.words for sentence in sentences if len(sentence.words) == 1}
        commonest = (words - in_slots).most_common(_COMMON_WORDS)
        self._scraps = [(word,) for word, _ in commonest if len(word) <= 3 and (word,) not in alone]
        self._found: dict[int, list[_Value]] = {}

    def vary(self, sentence: Sentence) -> Sentence:
        """The same meaning, with other values, and now and then a stray or misheard word.

        `sentence` must be one of those that this was made with.
        """
        dice = self._dice
        edits: list[_Edit] = []
        for start, end, others, is_listed in self._values_of(sentence):
            chance = dice.random()
            if chance < SWAPPED:
                edits.append((start, end, others.draw(dice)))
            elif chance < SWAPPED + NOVEL and is_listed:
                novel = tuple(self._novel_word(len(word)) for word in sentence.words[start:end])
                edits.append((start, end, novel))
        varied = _edited(sentence, edits)
        if len(varied.words) > 2 and dice.random() < NOISY:
            return _edited(varied, self._noise(varied))
        return varied

    def salad(self) -> Sentence:
        """What a recognizer that knows only this line makes of other talk, or that talk typed."""
        dice = self._dice
        asked = dice.choice(self._sentences).asked
        if self._scraps and dice.random() < SCRAPS:
            return Sentence(dice.choice(self._scraps), SALAD, asked=asked)
        length = dice.choice((2, 3, 3, 4, 4, 5, 6, 7, 8, 10, 12, 16))
        foreign = dice.choice((0, 0, 0, 0.3, 0.6, 0.9))
        words: list[str] = []
        while len(words) < length:
            chance = dice.random()
            if dice.random() < foreign:
                words.append(self._novel_word(dice.randint(3, 7)))
            elif chance < 0.3:
                source = dice.choice(self._sentences).words
                start = dice.randrange(len(source))
                words += source[start : start + 2]
            else:
                words += (self._words if chance < 0.65 else self._fillers).draw(dice)
        return Sentence(tuple(words), SALAD, asked=asked)

    def _values_of(self, sentence: Sentence) -> list[_Value]:
        if (found := self._found.get(id(sentence))) is None:
            runs, words, classes = sentence.runs or (), sentence.words, self._classes
            listed = [
                _Value(start, end, self._listed[name], is_listed=True)
                for start, end, name in classes.values_in(words, runs, classes.matches(words))
                if sentence.runs is None or any(run.start <= start < run.end for run in runs)
            ]
            unlisted = [
                _Value(start, end, self._unlisted[slot_type(slot)], is_listed=False)
                for slot, start, end in runs
                if not classes.slot_classes.get(slot)
            ]
            found = self._found[id(sentence)] = sorted(listed + unlisted, key=lambda v: v.start)
        return found

    def _noise(self, sentence: Sentence) -> list[_Edit]:
        """Words put in between slots, and words outside them changed or dropped."""
        dice, runs = self._dice, sentence.runs or ()
        edits: list[_Edit] = []
        for index in range(len(sentence.words) + 1):
            if dice.random() >= NOISE or any(r.start < index < r.end for r in runs):
                continue
            stray = self._fillers.draw(dice) if dice.random() < 0.6 else (self._novel_word(5),)
            is_free = index < len(sentence.words) and all(run.start != index for run in runs)
            if is_free and dice.random() < 0.3:
                edits.append((index, index + 1, dice.choice([stray, ()])))
            else:
                edits.append((index, index, stray))
        return edits

    def _novel_word(self, length: int) -> str:
        """In capitals, which no real word has."""
        return "".join(self._dice.choices(string.ascii_uppercase, k=length))


def _edited(sentence: Sentence, edits: Sequence[_Edit]) -> Sentence:
    """Edits are in order, and cross no slot's edge. What is put in at an edge stays outside."""
    if not edits:
        return sentence
    words, runs = sentence.words, sentence.runs
    for start, end, new in reversed(edits):
        words = words[:start] + new + words[end:]
        if runs and (growth := len(new) - (end - start)):
            runs = tuple(
                run
                if run.end <= start
                else Run(run.slot, run.start + growth * (run.start >= end), run.end + growth)
                for run in runs
            )
    if not 0 < len(words) <= MAX_WORDS:
        return sentence
    return Sentence(words, sentence.act, runs, sentence.asked)
