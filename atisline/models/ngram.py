"""Back-off n-gram models over any tokens: words, fragments, classes or letters."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

Ngram = tuple[str, ...]

START = "<s>"
END = "</s>"
UNKNOWN = "<unk>"

# Estimates outside this range come from corpora too small or too repetitive to estimate from.
DISCOUNT_RANGE = (0.4, 0.9)


@dataclass(frozen=True)
class NgramModel:
    """What an ARPA file holds, in natural logarithms."""

    order: int
    log_probabilities: Mapping[Ngram, float]
    """Of each n-gram's last token, given the others. `(UNKNOWN,)` stands for any unseen token."""
    log_backoffs: Mapping[Ngram, float]
    """For each history that was seen, the weight of its next shorter one."""

    def log_conditional(self, token: str, history: Ngram) -> float:
        """Of `token` after `history`, which begins with START where it begins a sentence."""
        backoff = 0.0
        for first in range(max(len(history) - self.order + 1, 0), len(history) + 1):
            context = history[first:]
            if (seen := self.log_probabilities.get((*context, token))) is not None:
                return backoff + seen
            backoff += self.log_backoffs.get(context, 0.0)
        return backoff + self.log_probabilities[UNKNOWN,]


def estimate(sentences: Mapping[Ngram, float], order: int) -> NgramModel:
    """Interpolated Kneser-Ney (Chen and Goodman 1999) from how often each sentence occurs.

    A count below one is read as the probability of one occurrence, and discounted in proportion.
    """
    if order < 1:
        raise ValueError(f"the order of an n-gram model is at least 1, not {order}")
    levels = _adjusted_counts(sentences, order)
    uniform = 1 / (len(levels[0]) + 1)
    probabilities: dict[Ngram, float] = {}
    backoffs: dict[Ngram, float] = {}
    for counts in levels:
        discount = _discount(counts.values())
        totals: dict[Ngram, float] = defaultdict(float)
        withheld: dict[Ngram, float] = defaultdict(float)
        for ngram, count in counts.items():
            totals[ngram[:-1]] += count
            withheld[ngram[:-1]] += discount * min(count, 1)
        backoffs |= {history: withheld[history] / total for history, total in totals.items()}
        for ngram, count in counts.items():
            kept = (count - discount * min(count, 1)) / totals[ngram[:-1]]
            shorter = probabilities[ngram[1:]] if len(ngram) > 1 else uniform
            probabilities[ngram] = kept + backoffs[ngram[:-1]] * shorter
    probabilities[UNKNOWN,] = backoffs.pop((), 1.0) * uniform
    return NgramModel(order, _logarithms(probabilities), _logarithms(backoffs))


def _adjusted_counts(sentences: Mapping[Ngram, float], order: int) -> list[dict[Ngram, float]]:
    """For each length from 1: real counts of the longest n-grams, continuation counts of others."""
    levels: list[dict[Ngram, float]] = [defaultdict(float) for _ in range(order)]
    for sentence, count in sentences.items():
        if count > 0:
            tokens = (START, *sentence, END)
            for end in range(2, len(tokens) + 1):
                ngram = tokens[max(end - order, 0) : end]
                levels[len(ngram) - 1][ngram] += count
    for length in range(order - 1, 0, -1):
        for ngram, count in levels[length].items():
            levels[length - 1][ngram[1:]] += min(count, 1)
    return levels


def _discount(counts: Iterable[float]) -> float:
    """Ney's estimate, from how many n-grams were seen once and twice."""
    rounded = [math.ceil(count) for count in counts]
    once, twice = rounded.count(1), rounded.count(2)
    least, most = DISCOUNT_RANGE
    return min(max(once / max(once + 2 * twice, 1), least), most)


def _logarithms(values: Mapping[Ngram, float]) -> dict[Ngram, float]:
    return {ngram: math.log(value) for ngram, value in values.items()}
