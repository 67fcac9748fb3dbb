"""Names that are spelled letter by letter.

A telephone confuses B, D, E, P and T, and no line lists enough names to tell which was meant. So
the decoder knows which letters follow which, and its N-best list is searched for known names.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby, product
from pathlib import Path
from string import ascii_lowercase
from typing import Self

import numpy as np
from numpy.typing import NDArray

from atisline.models.phrasing import Fragments, Phrasing
from atisline.recognizer.automaton import Automaton, Phrases
from atisline.recognizer.cues import CUED, add_cue
from atisline.recognizer.engine import Words
from atisline.recognizer.grammar import EPSILON

TOKEN = "<spelling>"
CUED_TOKEN = "<cued>"
TOKENS = (TOKEN, CUED_TOKEN)
LETTERS = frozenset(ascii_lowercase)
MIN_LETTERS = 3
MAX_LETTERS = 16
MIN_SPELLED_SHARE = 0.3
EDGE = 0  # the number of a name's beginning and end; a is 1
KNOWN_SHARE = 0.7
"""Of callers, those whose name is in the dictionary."""
_CUED_RUN = re.compile(rf"{CUED.pattern}(?:\s{CUED.pattern})*")


def questions_for_spelling(phrasing: Phrasing) -> list[str | None]:
    """Those that are often answered in letters."""
    return [
        asked
        for asked, answers in phrasing.sentences.items()
        if sum(count for fragments, count in answers.items() if TOKEN in marked(fragments))
        > MIN_SPELLED_SHARE * sum(answers.values())
    ]


def marked(fragments: Fragments) -> Fragments:
    """With one TOKEN for each run of letters, and one CUED_TOKEN for each run with cue words."""
    # Tabs keep the fragments apart, since a letter and its cue may lie in several.
    text = _CUED_RUN.sub(f"\t{CUED_TOKEN}\t", "\t".join(fragments))
    fragments = tuple(filter(None, map(str.strip, text.split("\t"))))
    return tuple(part for run, name in _runs(fragments) for part in ((TOKEN,) if name else run))


def last_name(words: Words) -> str:
    """The name that is spelled at the end of the words, if one is."""
    *_, (_, name) = ((), ""), *_runs(words)
    return name


def _runs(fragments: Fragments) -> Iterator[tuple[Fragments, str]]:
    """The fragments in runs, each with the name that it spells, if it does."""
    for are_letters, group in groupby(fragments, lambda part: LETTERS.issuperset(part.split())):
        run = tuple(group)
        name = "".join(run).replace(" ", "")
        yield run, name if are_letters and len(name) >= MIN_LETTERS else ""


@dataclass(frozen=True)
class Speller:
    names: NDArray[np.bytes_]
    """Sorted."""
    weights_before: NDArray[np.float64]
    """For each name, and for the end of the list, the probability of all before it."""
    bigram: NDArray[np.float32]
    """Log probabilities, as the decoder has them for letters with cue words."""
    trigram: NDArray[np.float32]
    """And as it has them for letters alone."""
    fourgram: NDArray[np.float32]

    @classmethod
    def learn(cls, weights: dict[str, float]) -> Self:
        names, weights_before = _listed(weights)
        _, bigram, trigram, fourgram = _letter_ngrams(_numbers(names), 4)
        return cls(np.array(names, np.bytes_), weights_before, bigram, trigram, fourgram)

    def knowing(self, weights: Mapping[str, float]) -> Self:
        """With these names in place of its own."""
        names, weights_before = _listed(weights)
        return replace(self, names=np.array(names, np.bytes_), weights_before=weights_before)

    def save(self, folder: Path) -> None:
        np.savez(folder / "spelling.npz", **vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / "spelling.npz") as arrays:
            return cls(**arrays)

    def add_letters(self, automaton: Automaton, source: int, target: int) -> None:
        """Any letters, by the trigram. It needs no back-off: all of them are written out."""
        letters = dict(enumerate(ascii_lowercase, 1))
        states = {pair: automaton.new_state() for pair in product([EDGE, *letters], letters)}
        for (first, second), state in {(EDGE, EDGE): source, **states}.items():
            costs = (-self.trigram[first, second]).tolist()
            if second != EDGE:
                automaton.add_arc(state, EPSILON, costs[EDGE], target)
            for third, letter in letters.items():
                automaton.add_arc(state, letter, costs[third], states[second, third])

    def add_cued_letters(
        self, automaton: Automaton, source: int, cues: Mapping[str, Phrases], target: int
    ) -> None:
        """Letters by the bigram, each followed by one of its `cues`."""
        letters = {n: letter for n, letter in enumerate(ascii_lowercase, 1) if letter in cues}
        said, cued = ({number: automaton.new_state() for number in letters} for _ in range(2))
        for first, state in {EDGE: source, **cued}.items():
            costs = (-self.bigram[first]).tolist()
            if first != EDGE:
                add_cue(automaton, said[first], cues[letters[first]], state)
                automaton.add_arc(state, EPSILON, costs[EDGE], target)
            for second, letter in letters.items():
                automaton.add_arc(state, letter, costs[second], said[second])

    def correction(self, words: Words) -> float:
        """To add to the log probability that the decoder gave the names spelled in `words`."""
        names = [(name, self.trigram) for _, name in _runs(words)]
        for run in _CUED_RUN.finditer(" ".join(words)):
            names.append(("".join(CUED.findall(run[0])), self.bigram))
        return sum(
            math.log(self.probability(name, whole=True)) - _log_probability(table, name)
            for name, table in names
            if len(name) >= MIN_LETTERS
        )

    def probability(self, name: str, *, whole: bool) -> float:
        """That a caller's name is this one, or else that it begins so."""
        known = self.known_probability(name, whole=whole)
        unknown = math.exp(max(_log_probability(self.fourgram, name, whole=whole), -700))
        return KNOWN_SHARE * known + (1 - KNOWN_SHARE) * unknown

    def known_probability(self, name: str, *, whole: bool) -> float:
        """The same, if the caller's is among `names`."""
        first = name.encode()[: MAX_LETTERS + 1]
        start, end = self.names.searchsorted([first, first + (b"!" if whole else b"~")])
        return float(self.weights_before[end] - self.weights_before[start])


def _listed(weights: Mapping[str, float]) -> tuple[list[str], NDArray[np.float64]]:
    names = sorted(n for n in weights if LETTERS.issuperset(n) and len(n) <= MAX_LETTERS)
    totals = np.cumsum([0, *(weights[name] for name in names)])
    return names, totals / (totals[-1] or 1)


def _numbers(names: Iterable[str]) -> NDArray[np.uint8]:
    """The names' letters, with enough edges before each name that no history crosses them."""
    edge = chr(ord("a") - 1)
    return np.frombuffer((edge * 3).join(["", *names, ""]).encode(), np.uint8) - ord(edge)


def _ngrams(numbers: NDArray[np.uint8], order: int) -> tuple[NDArray[np.uint8], ...]:
    """An array for each place in the n-gram, for all that end in a letter or just after one."""
    ends = np.flatnonzero(numbers[1:] | numbers[:-1]) + 1
    return tuple(numbers[ends - back] for back in reversed(range(order)))


def _letter_ngrams(numbers: NDArray[np.uint8], order: int) -> Iterator[NDArray[np.float32]]:
    """Witten-Bell tables of each order. A million letters are too many for `ngram.estimate`."""
    size = len(LETTERS) + 1
    probabilities = np.full(size, 1 / size)
    for length in range(1, order + 1):
        counts = np.zeros((size,) * length)
        np.add.at(counts, _ngrams(numbers, length), 1)
        kinds = np.count_nonzero(counts, axis=-1, keepdims=True) + 1
        probabilities = (counts + kinds * probabilities) / (counts.sum(-1, keepdims=True) + kinds)
        yield np.log(probabilities, dtype=np.float32)


def _log_probability(table: NDArray[np.float32], name: str, *, whole: bool = True) -> float:
    steps = table[_ngrams(_numbers([name]), table.ndim)]
    return float(steps.sum() if whole else steps[:-1].sum())
