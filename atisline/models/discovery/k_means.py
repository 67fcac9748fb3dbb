"""K-means by the cosine, on sparse rows."""

import numpy as np
from scipy import sparse

from atisline.models.arrays import Floats, Ints
from atisline.models.fuzzy_classes import distances

STARTS = 5
MAX_ITERATIONS = 20
SAME = 1e-6


def k_means(vectors: sparse.csr_array, weights: Floats, most: int) -> Floats:
    """The centres, from the best of a few starts. There are fewer if fewer rows differ."""
    lengths = np.sqrt(vectors.multiply(vectors).sum(axis=1))
    scaled = sparse.csr_array(vectors * (weights / np.maximum(lengths, SAME))[:, None])
    random = np.random.default_rng(0)
    trials = [_settled(scaled, _seeds(scaled, weights, most, random)) for _ in range(STARTS)]
    return min(trials, key=lambda centres: weights @ distances(scaled, centres).min(axis=1))


def nearest(vectors: sparse.csr_array, centres: Floats) -> Ints:
    return np.asarray(distances(vectors, centres).argmin(axis=1))


def _seeds(
    vectors: sparse.csr_array, weights: Floats, most: int, random: np.random.Generator
) -> Floats:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007)."""
    seeds: list[Floats] = []
    gaps = np.ones(len(weights))
    while len(seeds) < most and gaps.max() > SAME:
        chances = weights * gaps
        candidates = vectors[random.choice(len(gaps), 5, p=chances / chances.sum())].toarray()
        narrowed = np.minimum(gaps[:, None], distances(vectors, candidates))
        best = (weights @ narrowed).argmin()
        seeds.append(candidates[best])
        gaps = narrowed[:, best]
    return np.array(seeds)


def _settled(vectors: sparse.csr_array, centres: Floats) -> Floats:
    classes = np.full(vectors.shape[0], -1)
    for _ in range(MAX_ITERATIONS):
        previous, classes = classes, nearest(vectors, centres)
        if (previous == classes).all():
            break
        members = sparse.csr_array((np.ones(len(classes)), (classes, np.arange(len(classes)))))
        centres = (members @ vectors).toarray()[np.unique(classes)]
    return centres
