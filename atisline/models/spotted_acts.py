"""Speech acts ranked by the phrases spotted in a turn (Yang, Chien and Lee 1996, eq. 7)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

import numpy as np

from atisline.models.arrays import Floats, Ints
from atisline.models.discovery.clustering import Clustering
from atisline.models.discovery.concept_bigram import estimate_concept_bigram
from atisline.models.discovery.concepts import learn_concepts
from atisline.models.discovery.terms import Terms
from atisline.models.phrasing import CLASS_MARK
from atisline.models.sentence import Words
from atisline.models.spotting import Likeness, Spotter, Units

WORD_WEIGHT = 3.0
"""The paper's second lambda, where its first is 1."""
MAX_SPOTS = 60


class SpottedActs:
    def __init__(
        self,
        examples: Sequence[tuple[Words, str]],
        keywords: Mapping[str, Iterable[str]],
        sound: Callable[[str], Units],
        likeness: Likeness | None = None,
    ) -> None:
        """In `examples`, "$name" stands for any of `keywords["name"]`. `sound` is a word's."""
        self.acts = sorted({act for _, act in examples})
        terms = Terms([words for words, _ in examples])
        sentences = [
            [terms.index[form] for form in terms.dictionary.segment(words) if form in terms.index]
            for words, _ in examples
        ]
        shares = np.array([[act == own for own in self.acts] for _, act in examples], float)
        self._bigram = estimate_concept_bigram(sentences, shares, _categories(terms))
        self._sound = sound
        core = [(term, form) for form, term in terms.index.items() if form[0] != CLASS_MARK]
        listed = [
            (terms.index[CLASS_MARK + name], phrase)
            for name, phrases in keywords.items()
            if CLASS_MARK + name in terms.index
            for phrase in phrases
        ]
        # Apart, so that a thousand names do not crowd out the core phrases.
        self._lexicons = [
            ([term for term, _ in own], Spotter([self._units(text) for _, text in own], likeness))
            for own in (core, listed)
        ]

    def rank(self, hypotheses: Sequence[Words]) -> list[str]:
        """Every act, best first, by its best path through any of the hypotheses."""
        scores = np.max([self._scores(words) for words in hypotheses or [()]], axis=0)
        return [self.acts[act] for act in np.argsort(-scores, kind="stable")]

    def _units(self, phrase: str) -> Units:
        return list(chain.from_iterable(map(self._sound, phrase.split())))

    def _scores(self, words: Words) -> Floats:
        """Viterbi through the lattice of spots. Words that no spot covers are redundancy."""
        heard = [self._sound(word) for word in words]
        spots = sorted(
            (spot.end, spot.start, terms[spot.phrase], spot.score)
            for terms, spotter in self._lexicons
            for spot in spotter.spot(heard, MAX_SPOTS)
        )
        bigram, edge = self._bigram, self._bigram.transitions.shape[1] - 1
        ends, classes = np.zeros(len(spots) + 1), np.full(len(spots) + 1, edge)
        paths = np.zeros((len(self.acts), len(spots) + 1))
        for at, (end, start, term, score) in enumerate(spots, 1):
            before = np.flatnonzero(ends[:at] <= start)
            ends[at], classes[at] = end, bigram.classes[term]
            steps = paths[:, before] + bigram.transitions[:, classes[before], classes[at]]
            paths[:, at] = steps.max(axis=1) + bigram.emissions[:, term] + WORD_WEIGHT * score
        best: Floats = (paths + bigram.transitions[:, classes, edge]).max(axis=1)
        return best


def _categories(terms: Terms) -> Ints:
    """By k-means (section 2.4). A term that no concept holds is a category of its own."""
    categories = np.arange(len(terms.forms))
    for concept in learn_concepts(terms, Clustering.K_MEANS):
        members = [terms.index[form] for form in concept.forms if form in terms.index]
        categories[members] = categories[members[0]]
    return np.unique(categories, return_inverse=True)[1]
