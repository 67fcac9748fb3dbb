"""A bigram of conceptual categories for each speech act (Yang et al. 1996, section 2.4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from atisline.models.arrays import Floats, Ints, flattened

SMOOTHING = 20.0
"""How many observations the model of all acts together is worth, in each act's own."""


@dataclass(frozen=True)
class ConceptBigram:
    """Natural logarithms. The last class is the sentence's edge."""

    classes: Ints
    """Of each term."""
    emissions: Floats
    """[act, term]: P(w | C(w))."""
    transitions: Floats
    """[act, class, next class]."""

    def scores(self, sentences: Sequence[Sequence[int]]) -> Floats:
        """[sentence, act]: eq. 4."""
        terms, steps = _counts(sentences, self.classes)
        flat = self.transitions.reshape(len(self.transitions), -1)
        return np.asarray(terms @ self.emissions.T + steps @ flat.T)


def estimate_concept_bigram(
    sentences: Sequence[Sequence[int]], shares: Floats, classes: Ints
) -> ConceptBigram:
    """`shares` is [sentence, act]: how far each sentence counts for each act."""
    terms, steps = _counts(sentences, classes)
    size = int(classes.max()) + 2
    membership = sparse.csr_array((np.ones(len(classes)), (np.arange(len(classes)), classes)))
    said = terms.sum(axis=0) + 0.5
    emitted = (terms.T @ shares).T + SMOOTHING * said / (said @ membership)[classes]
    taken = steps.sum(axis=0).reshape(size, size) + 1 / size
    stepped = (steps.T @ shares).T.reshape(-1, size, size)
    stepped = stepped + SMOOTHING * taken / taken.sum(axis=1, keepdims=True)
    return ConceptBigram(
        classes,
        np.log(emitted / (emitted @ membership)[:, classes]),
        np.log(stepped / stepped.sum(axis=2, keepdims=True)),
    )


def _counts(
    sentences: Sequence[Sequence[int]], classes: Ints
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """A row for each sentence: of its terms, and of its steps from class to class."""
    edge = int(classes.max()) + 1
    terms, offsets = flattened(sentences)
    sources = np.insert(classes[terms], offsets[:-1], edge)
    targets = np.insert(classes[terms], offsets[1:], edge)
    steps = sources * (edge + 1) + targets, offsets + np.arange(len(offsets))
    return (
        sparse.csr_array((np.ones(len(terms)), terms, offsets), (len(sentences), len(classes))),
        sparse.csr_array((np.ones(len(sources)), *steps), (len(sentences), (edge + 1) ** 2)),
    )
