"""Acts for unlabelled sentences, as in Yang et al. 1996, sections 2.3 and 2.4."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from atisline.models.arrays import Floats, softmax
from atisline.models.discovery.clustering import Clustering
from atisline.models.discovery.concept_bigram import estimate_concept_bigram
from atisline.models.discovery.concepts import learn_concepts
from atisline.models.discovery.terms import Terms
from atisline.models.sentence import Words
from atisline.models.spotting import Spotter

MIN_LEXICON_SHARE = 0.2
"""A phrase is in an act's lexicon if this share of the act's sentences have it."""
MAX_SPOTS = 100


def annotate(sentences: Sequence[Words], labels: Floats) -> Floats:
    """Each sentence's probability of each act. `labels` counts the known ones, in that shape.

    The longest path gives the first labels. The concept bigram learns those and gives the last.
    """
    terms = Terms(sentences)
    segmented = [terms.dictionary.segment(words) for words in sentences]
    phrases, lexicons = _lexicons(segmented, labels)
    lengths = longest_paths(sentences, [tuple(phrase.split()) for phrase in phrases], lexicons)
    winners = lengths == lengths.max(axis=1, keepdims=True)
    is_labelled = labels.any(axis=1, keepdims=True)
    shares = np.where(is_labelled, labels, winners / winners.sum(axis=1, keepdims=True))

    concept_of = {
        form: concept.forms[0]
        for concept in learn_concepts(terms, Clustering.K_MEANS)
        for form in concept.forms
    }
    classes = np.unique([concept_of.get(each, each) for each in phrases], return_inverse=True)[1]
    indices = {phrase: index for index, phrase in enumerate(phrases)}
    without_redundancy = [[indices[f] for f in each if f in indices] for each in segmented]
    bigram = estimate_concept_bigram(without_redundancy, shares, classes)
    return softmax(bigram.scores(without_redundancy))


def _lexicons(sentences: Sequence[Words], labels: Floats) -> tuple[list[str], Floats]:
    """The phrases, and [phrase, act]: 1 where the act's lexicon has the phrase."""
    lexicons = []
    for column in labels.T:
        own = np.flatnonzero(column).tolist()
        counts = Counter(phrase for index in own for phrase in set(sentences[index]))
        least = min(MIN_LEXICON_SHARE * len(own), max(counts.values()))
        lexicons.append({phrase for phrase, count in counts.items() if count >= least})
    phrases = sorted(set().union(*lexicons))
    return phrases, np.array([[each in own for own in lexicons] for each in phrases], float)


def longest_paths(sentences: Sequence[Words], phrases: Sequence[Words], lexicons: Floats) -> Floats:
    """Eq. 2, as [sentence, act]. The spotter keeps to eq. 3's occur rate of a half."""
    spotter = Spotter(phrases)
    lengths = lexicons * np.array([[len(phrase)] for phrase in phrases])
    paths = np.zeros((len(sentences), lexicons.shape[1]))
    for index, words in enumerate(sentences):
        up_to = np.zeros((len(words) + 1, lexicons.shape[1]))
        spots = spotter.spot([(word,) for word in words], MAX_SPOTS)
        for spot in sorted(spots, key=lambda spot: spot.end):
            longer = up_to[spot.start] + lengths[spot.phrase]
            up_to[spot.end :] = np.maximum(up_to[spot.end], longer)
        paths[index] = up_to[-1]
    return paths
