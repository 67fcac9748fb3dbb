"""Words as vectors of average mutual information (Jamoussi et al. 2003, section 3.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import rel_entr

from atisline.models.arrays import Floats, flattened

MAX_COLUMNS = 1000
"""Words are described by their information about this many of the commonest."""
POWER = 0.5
SELF_WEIGHT = 0.5
"""Keeps two neighbours apart that share their sentences, such as "on" and "july"."""
OWN_WEIGHT = 0.3
"""Of a word's own column, beside each context's: "boston" and "denver" keep different company."""


@dataclass(frozen=True)
class Associations:
    """The three columns of the paper's figure 3, each as a row of unit length for each word."""

    own: Floats
    left: Floats
    right: Floats

    def joined(self) -> Floats:
        return np.hstack([OWN_WEIGHT * self.own, self.left, self.right])


def presence(sentences: Sequence[Sequence[int]], size: int) -> sparse.csr_array:
    """[sentence, word]: 1 where the sentence has the word."""
    words, offsets = flattened([sorted(set(sentence)) for sentence in sentences])
    return sparse.csr_array((np.ones(len(words)), words, offsets), shape=(len(sentences), size))


def average_information(both: Floats, first: Floats, second: Floats) -> Floats:
    """Eq. 7, from the shares of sentences that have both words, the first, and the second.

    The paper prints conditional probabilities where the measure has joint ones.
    """
    cases = (
        (both, first * second),
        (first - both, first * (1 - second)),
        (second - both, (1 - first) * second),
        (1 - first - second + both, (1 - first) * (1 - second)),
    )
    terms = (rel_entr(np.maximum(joint, 0), np.maximum(chance, 1e-30)) for joint, chance in cases)
    return np.asarray(np.maximum(sum(terms), 0))


def associations_of(present: sparse.csr_array, bigrams: sparse.csr_array) -> Associations:
    """Words must be numbered commonest first.

    The measure grows with a word's count, and is as high for words that shun each other as for
    words that go together. So it is given a sign, and damped by a root, as the counts of eq. 8 are.
    """
    sentence_count, size = present.shape
    columns = min(size, MAX_COLUMNS)
    shares = present.sum(axis=0)[:, None] / sentence_count
    both = (present.T @ present[:, :columns]).toarray() / sentence_count
    signs = np.sign(both - shares * shares[:columns].T)
    own = unit_rows(signs * average_information(both, shares, shares[:columns].T) ** POWER)
    as_context = np.zeros((size + 1, columns + 1), np.float32)
    as_context[:size, :columns] = own
    as_context[range(columns), range(columns)] += SELF_WEIGHT
    as_context[size, columns] = 1  # the sentence's edge
    as_context = unit_rows(as_context)
    damped = bigrams.sqrt().astype(np.float32)
    left, right = (unit_rows(side[:-1] @ as_context) for side in (damped.T.tocsr(), damped))
    return Associations(own.astype(np.float32), left, right)


def unit_rows(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12))
