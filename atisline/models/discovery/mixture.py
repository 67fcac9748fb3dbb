"""A Bayesian mixture of Gaussians that chooses its own number of classes.

It is the model of AutoClass, as in Jamoussi et al. 2003, section 3.1: a class gives each attribute
a mean and a variance of its own. These are integrated out under a normal-gamma prior, and the
classes' shares under a Dirichlet process, so that partitions of any size can be compared.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from atisline.models.arrays import Floats, Ints, softmax

ALONE = -1
"""The class of a point that is likelier by itself than in any class."""
SWEEPS = 3


@dataclass(frozen=True)
class Prior:
    spread: Floats
    """Each attribute's variance over all points, whose mean is zero."""
    within: float
    """The share of that which is expected within a class."""
    strength: float
    """How many points that expectation is worth."""

    def evidence(self, sums: Floats) -> Floats:
        """The log probability of classes, from `sums_of` their points, but for a constant."""
        size, weight = sums[..., 0], sums[..., 1]
        first, second = np.split(sums[..., 2:], 2, axis=-1)
        precision = weight + self.within
        shape, prior_shape = (self.strength + size) / 2, self.strength / 2
        prior_rate = prior_shape * self.within * self.spread
        rate = prior_rate + np.maximum(second - first**2 / precision[..., None], 0) / 2
        shared = gammaln(shape) - gammaln(prior_shape) + np.log(self.within / precision) / 2
        own = prior_shape * np.log(prior_rate).sum() - shape * np.log(rate).sum(axis=-1)
        return np.asarray(len(self.spread) * shared + own + gammaln(np.maximum(size, 1)))


def sums_of(points: Floats, weights: Floats) -> Floats:
    """Each point's sufficient statistics. A point of half the weight has twice the variance."""
    weighted = weights[:, None] * points
    return np.column_stack([np.ones(len(points)), weights, weighted, weighted * points])


def classify(sums: Floats, prior: Prior) -> Ints:
    """Each point's class: classes merge, and points move, while the posterior grows."""
    classes: Ints = np.arange(len(sums))
    for _ in range(SWEEPS):
        classes = _moved(sums, _merged(sums, classes, prior), prior)
    return classes


def admit(newcomers: Floats, sums: Floats, classes: Ints, prior: Prior) -> tuple[Ints, Floats]:
    """The class of each further point, or ALONE, and its probability. The classes do not change."""
    totals = np.vstack([_totals(sums, classes), np.zeros(sums.shape[1])])
    before = prior.evidence(totals)
    gains = [prior.evidence(totals + point) - before for point in newcomers]
    shares = softmax(np.reshape(gains, (len(newcomers), len(totals))))
    best = shares.argmax(axis=1)
    return np.where(best == len(totals) - 1, ALONE, best), shares.max(axis=1)


def _totals(sums: Floats, classes: Ints) -> Floats:
    totals = np.zeros((classes.max() + 1, sums.shape[1]))
    np.add.at(totals, classes, sums)
    return totals


def _merged(sums: Floats, classes: Ints, prior: Prior) -> Ints:
    """The pair of classes with the greatest Bayes factor first."""
    totals = _totals(sums, classes)
    own = prior.evidence(totals)
    is_open = np.ones(len(totals), np.bool_)
    gains = np.full((len(totals), len(totals)), -np.inf)

    def weigh(one: int, others: Ints) -> None:
        together = prior.evidence(totals[one] + totals[others])
        gains[one, others] = gains[others, one] = together - own[one] - own[others]

    for one in range(len(totals)):
        weigh(one, np.arange(one))
    while gains.max() > 0:
        kept, gone = divmod(int(gains.argmax()), len(totals))
        totals[kept] += totals[gone]
        own[kept] = prior.evidence(totals[kept])
        classes = np.where(classes == gone, kept, classes)
        is_open[gone], gains[gone], gains[:, gone] = False, -np.inf, -np.inf
        weigh(kept, np.flatnonzero(is_open & (np.arange(len(totals)) != kept)))
    return np.unique(classes, return_inverse=True)[1]


def _moved(sums: Floats, classes: Ints, prior: Prior) -> Ints:
    classes = classes.copy()
    totals = np.vstack([_totals(sums, classes), np.zeros(sums.shape[1])])
    for index, point in enumerate(sums):
        totals[classes[index]] -= point
        classes[index] = (prior.evidence(totals + point) - prior.evidence(totals)).argmax()
        totals[classes[index]] += point
        if totals[-1, 0]:
            totals = np.vstack([totals, np.zeros(sums.shape[1])])
    return np.unique(classes, return_inverse=True)[1]
