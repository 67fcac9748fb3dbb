"""A linear model of speech acts over words, word pairs and slots.

It errs on other sentences than the network does, and needs fewer examples of a rare act.
"""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from atisline.models.arrays import Floats, Ints, flattened
from atisline.models.bio import Run
from atisline.models.kernel import kernel
from atisline.models.phrasing import CLASS_MARK
from atisline.models.sentence import Words

_OPENING_WORDS = 4
_STEM_LETTERS = 5
_BEGINNING_LETTERS = 4
_COST = 0.2
_PASSES = 12
MAX_WEIGHTS = 20_000_000


def cues(marked: Words, runs: Iterable[Run], asked: str | None) -> list[str]:
    """What the model looks for, each once. `marked` has value classes in place of values."""
    words, stems, beginnings, in_head, in_opening = zip(*map(_forms, marked or ("",)), strict=True)
    # What a sentence asks for is mostly said before its first value.
    head = next((i for i, word in enumerate(words) if i > 1 and word[0] == CLASS_MARK), None)
    found = {
        *(*words, *beginnings, *in_head[:head], *in_opening[:_OPENING_WORDS]),
        *map(" ".join, zip(("", *stems), (*stems, ""), strict=True)),
        *["=" + run.slot for run in runs],
        f"?{asked}",
    }
    if asked:
        found.update([f"?{asked} {stem}" for stem in stems[:_OPENING_WORDS]])
    return sorted(found)


@functools.lru_cache(maxsize=1 << 14)
def _forms(token: str) -> tuple[str, str, str, str, str]:
    """The token, its stem, its beginning, and its stem marked as in the head and in the opening."""
    is_class = token.startswith(CLASS_MARK)
    stem = token if is_class else token[:_STEM_LETTERS]
    beginning = token if is_class else f"~{token[:_BEGINNING_LETTERS]}"
    return token, stem, beginning, f"<{stem}", f"^{stem}"


@dataclass(frozen=True)
class LinearModel:
    names: list[str]
    weights: Floats
    """[cue, act]. Row 0 is the bias."""

    @functools.cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def margins(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """[sentence, act]: about 1 for the sentence's act and -1 for the others."""
        cue_indices, offsets = _encoded(sentences, self._indices)
        return np.asarray(np.add.reduceat(self.weights[cue_indices], offsets[:-1]))


def train_linear(labelled: Iterable[tuple[Sequence[str], int]], act_count: int) -> LinearModel:
    """One support vector machine for each act against the rest."""
    distinct = Counter((tuple(each), act) for each, act in labelled)
    counts = Counter(cue for each, _ in distinct for cue in each)
    names = ["", *(cue for cue, _ in counts.most_common(MAX_WEIGHTS // act_count))]
    indices = {name: index for index, name in enumerate(names)}
    cue_indices, offsets = _encoded((each for each, _ in distinct), indices)
    random = np.random.default_rng(0)  # the order barely matters: the optimum is unique
    order = np.concatenate([random.permutation(len(distinct)) for _ in range(_PASSES)])
    weights = np.zeros((len(names), act_count), np.float32)
    costs = _COST * np.sqrt([*distinct.values()])
    _descend(weights, cue_indices, offsets, np.array([act for _, act in distinct]), costs, order)
    return LinearModel(names, weights)


def _encoded(sentences: Iterable[Sequence[str]], indices: Mapping[str, int]) -> tuple[Ints, Ints]:
    """Each sentence as the bias and its known cues, laid end to end."""
    return flattened([[0, *filter(None, map(indices.get, each))] for each in sentences])


@kernel
def _descend(
    weights: Floats, cue_indices: Ints, offsets: Ints, acts: Ints, costs: Floats, order: Ints
) -> None:
    """Dual coordinate descent on the squared hinge loss (Hsieh et al. 2008), all acts at once."""
    act_count = weights.shape[1]
    duals = np.zeros((len(acts), act_count), np.float32)
    change = np.zeros(act_count, np.float32)
    for sentence in order:
        start, end = offsets[sentence], offsets[sentence + 1]
        for act in range(act_count):
            change[act] = 0
        for position in range(start, end):
            for act in range(act_count):
                change[act] += weights[cue_indices[position], act]
        softness = 0.5 / costs[sentence]
        for act in range(act_count):
            sign, dual = 1.0 if act == acts[sentence] else -1.0, duals[sentence, act]
            slope = sign * change[act] - 1 + softness * dual
            duals[sentence, act] = max(dual - slope / (end - start + softness), 0)
            change[act] = sign * (duals[sentence, act] - dual)
        for position in range(start, end):
            for act in range(act_count):
                weights[cue_indices[position], act] += change[act]
