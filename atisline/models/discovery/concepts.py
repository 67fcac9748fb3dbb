"""Concepts: sets of terms that stand in each other's place (Jamoussi et al. 2003, section 3)."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from atisline.models.arrays import Floats, Ints
from atisline.models.discovery import mixture
from atisline.models.discovery.association import Associations, associations_of, unit_rows
from atisline.models.discovery.clustering import Clustering
from atisline.models.discovery.k_means import k_means, nearest
from atisline.models.discovery.mixture import ALONE, Prior
from atisline.models.discovery.terms import Terms
from atisline.models.fuzzy_classes import learn_memberships

MIN_COUNT = 4
MIN_SHAPING, MAX_SHAPING = 50, 800
"""Only so many of the commonest terms shape the classes. The others may then join one."""
HALF_WEIGHT_COUNT = 5
"""A term that was seen this often has twice the variance of a common one."""
ATTRIBUTES = 30
WITHIN, STRENGTH = 0.3, 10.0
"""Of the mixture's `Prior`."""
AMPLE_TERMS = 280
"""With fewer terms than this, contexts vary less, and classes are expected to be tighter."""
ROUNDS = 2
"""Terms that are put out of their class get another chance in the next."""
MOSTLY = 0.5
MIN_ADMISSION = 0.9
"""The probability that a rare term needs to join a class."""
MIN_LIKENESS = 0.45
MIN_LIKENESS_IF_RARE = 0.6
FUZZY_RADIUS = 0.7
"""Wu's R."""
ALIKE, VERY_ALIKE = 0.75, 0.85
MANY, A_FEW = 5.0, 2.2
"""Values are many terms that are alike, or a few that are very alike."""
MAX_CHAINING = 0.1
MAX_COMPANY = 22.0
"""Values stand in few places, while "to" and "from" stand beside anything."""


@dataclass(frozen=True)
class Concept:
    terms: tuple[tuple[str, ...], ...]
    """The forms of each, commonest first."""
    count: int
    likeness: float
    """From 0 to 1: how alike its terms' contexts are."""
    before: tuple[str, ...]
    after: tuple[str, ...]
    """What most often stands beside it. "" is the sentence's edge."""
    variety: float
    """The perplexity of its terms."""
    company: float
    """The perplexity of its neighbours, on the side where that is less."""
    chaining: float
    """How often one of its terms follows another, as the words of a number do."""

    @property
    def holds_values(self) -> bool:
        """Whether it looks like cities or weekdays, and not like ways to say "show me"."""
        least = A_FEW if self.likeness >= VERY_ALIKE else MANY
        is_a_set = self.likeness >= ALIKE and self.variety >= least
        return is_a_set and self.company <= MAX_COMPANY and self.before[:1] != ("",)

    @property
    def is_a_list(self) -> bool:
        """Whether each of its terms is a whole value. Those of a number are not."""
        return self.holds_values and self.chaining < MAX_CHAINING

    @property
    def leads_in(self) -> bool:
        """Whether its terms are ways to begin a sentence that then says what is wanted."""
        return self.likeness >= ALIKE and self.before[:1] == ("",) and "" not in self.after

    @property
    def forms(self) -> list[str]:
        return [form for forms in self.terms for form in forms]


def learn_concepts(terms: Terms, clustering: Clustering = Clustering.BAYESIAN) -> list[Concept]:
    """Those of two terms or more, commonest first. No term is in two."""
    associations = associations_of(terms.presence, terms.bigrams)
    shaping = int(np.clip((terms.counts >= MIN_COUNT).sum(), MIN_SHAPING, MAX_SHAPING))
    shaping = min(shaping, len(terms.counts))
    match clustering:
        case Clustering.BAYESIAN:
            classes = _by_mixture(associations, terms, shaping)
        case Clustering.K_MEANS:
            classes = _by_successors(terms, shaping)
        case Clustering.FUZZY:
            classes = learn_memberships(terms.bigrams, FUZZY_RADIUS, MIN_COUNT).argmax(axis=1)
    concepts = [
        _concept(terms, members, _likeness(associations, terms.counts, members))
        for members in _members(classes)
    ]
    return sorted(concepts, key=lambda concept: -concept.count)


def _by_mixture(associations: Associations, terms: Terms, shaping: int) -> Ints:
    """A class can also be a heap of terms that are like no other. Those are put out of it again."""
    counts = terms.counts
    sums, prior = _attributes(associations, _weights(counts), shaping)
    least = np.where(counts < MIN_COUNT, MIN_LIKENESS_IF_RARE, MIN_LIKENESS)
    classes = np.full(len(counts), ALONE)
    for _ in range(ROUNDS):
        founders, rare = np.split(
            free := np.flatnonzero(classes == ALONE), [(free < shaping).sum()]
        )
        if len(founders) < 2:
            break
        found = np.full(len(counts), ALONE)
        found[founders] = mixture.classify(sums[founders], prior)
        joined, probabilities = mixture.admit(sums[rare], sums[founders], found[founders], prior)
        found[rare] = np.where(probabilities >= MIN_ADMISSION, joined, ALONE)
        for members in _members(found):
            alike = members[_likeness(associations, counts, members) >= least[members]]
            alike = _without_followers(terms, alike)
            if len(alike) > 1:
                classes[alike] = classes.max() + 1
    return classes


def _without_followers(terms: Terms, members: Ints) -> Ints:
    """A term that mostly comes after the others does not stand in their place.

    In "july twenty first", both "july" and "twenty" come before an ordinal. But where the others
    follow each other too, as digits do, that is the concept's way.
    """
    steps = terms.bigrams[members][:, members]
    stays = steps.sum(axis=0) < MOSTLY * terms.counts[members]
    is_a_chain = steps[stays][:, stays].sum() >= MAX_CHAINING * terms.counts[members[stays]].sum()
    return members if is_a_chain else members[stays]


def _attributes(associations: Associations, weights: Floats, shaping: int) -> tuple[Floats, Prior]:
    """The mixture takes its attributes to be independent, so they are principal components."""
    vectors = associations.joined()
    vectors -= np.average(vectors[:shaping], axis=0, weights=weights[:shaping]).astype(np.float32)
    weighted = vectors[:shaping] * np.sqrt(weights[:shaping, None])
    axes = np.linalg.svd(weighted, full_matrices=False).Vh[:ATTRIBUTES]
    # At unit length, terms that are like no other do not gather at the origin.
    points = unit_rows(vectors @ axes.T)
    variances = points[:shaping].var(axis=0) + 1e-9
    spread = np.sqrt(variances) * variances.sum() / np.sqrt(variances).sum()
    within = WITHIN * min(math.sqrt(shaping / AMPLE_TERMS), 1)
    return mixture.sums_of(points, weights), Prior(spread, within, STRENGTH)


def _weights(counts: Ints) -> Floats:
    return counts / (counts + HALF_WEIGHT_COUNT)


def _by_successors(terms: Terms, shaping: int) -> Ints:
    """Yang et al. 1996, section 2.4, which leaves the number of classes open."""
    successors = terms.bigrams[:-1]
    centres = k_means(successors[:shaping], np.ones(shaping), round(2 * math.sqrt(shaping)))
    return nearest(successors, centres)


def _members(classes: Ints) -> list[Ints]:
    groups = (np.flatnonzero(classes == each) for each in range(classes.max() + 1))
    return [members for members in groups if len(members) > 1]


def _likeness(associations: Associations, counts: Ints, members: Ints) -> Floats:
    """Each member's cosine with the others, on the side where that is less."""
    cosines = []
    for side in (associations.left[members], associations.right[members]):
        weighted = side * _weights(counts[members, None]) ** 2
        cosines.append((side * unit_rows(weighted.sum(axis=0) - weighted)).sum(axis=1))
    return np.asarray(np.minimum(*cosines))


def _concept(terms: Terms, members: Ints, likeness: Floats) -> Concept:
    names = [*(forms[0] for forms in terms.forms), ""]

    def commonest(counts: Floats) -> tuple[str, ...]:
        return tuple(names[i] for i in np.argsort(-counts, kind="stable")[:3] if counts[i])

    counts = terms.counts[members]
    before, after = terms.bigrams[:, members].sum(axis=1), terms.bigrams[members].sum(axis=0)
    return Concept(
        terms=_completed([terms.forms[term] for term in members], terms),
        count=int(counts.sum()),
        likeness=float(np.average(likeness, weights=counts)),
        before=commonest(before),
        after=commonest(after),
        variety=_perplexity(counts),
        company=min(_perplexity(before), _perplexity(after)),
        chaining=float(terms.bigrams[members][:, members].sum() / counts.sum()),
    )


def _perplexity(counts: Ints) -> float:
    return math.exp(entr(counts / counts.sum()).sum())


def _completed(members: list[list[str]], terms: Terms) -> tuple[tuple[str, ...], ...]:
    """Where several members end in "airlines", "delta airlines" is a form of "delta"."""
    endings = Counter(
        ending for forms in members for ending in {f.split()[-1] for f in forms if " " in f}
    )
    shared = [ending for ending, count in endings.items() if count > 1 and len(ending) > 1]
    return tuple(
        (*forms, *(f"{f} {ending}" for f in forms for ending in shared if terms.pairs[f, ending]))
        for forms in members
    )
