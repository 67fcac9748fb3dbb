"""Spotting phrases by their sound (Yang, Chien and Lee 1996, section 3).

A unit is any string: a phone, a pinyin syllable, a letter. A phrase is found although units are
missing, added or misheard, as in an abbreviation or a recognizer's slip.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from atisline.models import position_index
from atisline.models.arrays import Floats, Ints

Units = Sequence[str]
Likeness = Mapping[tuple[str, str], float]
"""The cost, under 1, of hearing either unit for the other. A unit that is missing costs 1."""

MIN_OCCUR_RATE = 0.5
SHORTLIST = 5
"""How many phrases are searched for in full, for each that is asked for."""
UNIT_SCORE = 0.7
"""What each heard unit that a phrase accounts for earns it, against its cost."""


class Spot(NamedTuple):
    phrase: int
    """Its index among the spotter's phrases."""
    start: int
    end: int
    """In pieces of what was heard."""
    cost: float
    """Eq. 5, and the units that are missing or misheard."""
    occur: float
    """Eq. 3: the share of the phrase's units that were heard."""
    score: float
    """Eq. 6, without the acoustic score."""


class Spotter:
    """Immutable, and safe to share between threads."""

    def __init__(self, phrases: Sequence[Units], likeness: Likeness | None = None) -> None:
        units = list(chain.from_iterable(phrases))
        self._numbers = {unit: number for number, unit in enumerate(dict.fromkeys(units))}
        self._units = np.array([self._numbers[unit] for unit in units], np.int64)
        self._bounds = np.cumsum([0, *map(len, phrases)])
        self._alike: dict[str, dict[int, float]] = {u: {n: 0.0} for u, n in self._numbers.items()}
        for pair, cost in (likeness or {}).items():
            for heard, meant in (pair, pair[::-1]):
                if meant in self._numbers:
                    self._alike.setdefault(heard, {}).setdefault(self._numbers[meant], cost)
        neighbours = np.stack([self._units, np.roll(self._units, -1)], axis=1)
        self._pairs, self._pair_at = np.unique(neighbours, axis=0, return_inverse=True)

    def spot(self, heard: Sequence[Units], limit: int = 10) -> list[Spot]:
        """The best place of each phrase, best first. A spot covers whole pieces, such as words."""
        sizes = np.array([len(piece) for piece in heard], np.int64)
        if not sizes.sum() or not len(self._units):
            return []
        index = self._position_index(list(chain.from_iterable(heard)))
        edges = np.concatenate([[0], np.cumsum(sizes)])
        piece_at = np.repeat(np.arange(len(heard)), sizes)
        chosen = self._shortlist(index, SHORTLIST * limit)
        found = position_index.search(
            self._units, self._bounds, chosen, index, edges, piece_at, MIN_OCCUR_RATE, UNIT_SCORE
        )
        scores = found[:, -1]
        best = [at for at in np.argsort(-scores, kind="stable")[:limit] if scores[at] > -np.inf]
        return [
            Spot(int(phrase), int(start), int(end), cost, occur, score)
            for phrase, (start, end, cost, occur, score) in zip(
                chosen[best], found[best].tolist(), strict=True
            )
        ]

    def _position_index(self, heard: Units) -> Floats:
        """For each unit and each position, the cost of taking it to stand there."""
        index = np.full((len(self._numbers), len(heard)), np.inf)
        for position, unit in enumerate(heard):
            alike = self._alike.get(unit, {})
            index[list(alike), position] = list(alike.values())
        return index

    def _shortlist(self, index: Floats, count: int) -> Ints:
        if len(self._bounds) - 1 <= count:
            return np.arange(len(self._bounds) - 1)
        promise = position_index.promise(self._pairs, self._pair_at, self._bounds, index)
        return np.sort(np.argpartition(-promise, count)[:count])
