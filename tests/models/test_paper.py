"""The paper's equations, against brute force and cases small enough to work out on paper."""

import itertools
import math
from collections import Counter

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies

from atisline.models import ffcmm, fuzzy_classes, ngram
from atisline.models.arrays import flattened
from atisline.models.bigram import train_bigram
from atisline.models.fragments import GARBAGE, FragmentDictionary, extract_fragments
from atisline.models.paper import PaperRule
from atisline.models.verifier import RARE_EVIDENCE, train_verifier

FRAGMENTS, CLASSES, ACTS = 5, 3, 2
SENTENCES = strategies.lists(
    strategies.lists(strategies.integers(0, FRAGMENTS - 1), min_size=1, max_size=4),
    min_size=1,
    max_size=5,
)


def test_fragments_meet_the_three_conditions():
    corpus = [("new", "york")] * 4 + [("new", "car")] * 2 + [("a", "car")] * 6 + [("a", "b")] * 6
    corpus += [("b",), ("car",)] * 10
    # "new york" has a ratio of 1; "new car" is too rare; "a car" and "a b" have 6/12, times 6 is 3.
    assert extract_fragments(corpus, min_count=3, lower_bound=4) == [("new", "york")]
    assert len(extract_fragments(corpus, min_count=3, lower_bound=3)) == 3


def test_segmenting_takes_the_longest_fragment():
    dictionary = FragmentDictionary(["", "i", "i want", "i want to fly", "to"])
    fragments = dictionary.segment(("i", "want", "to", "go", "i", "want", "to", "fly"))
    assert fragments == ("i want", "to", "go", "i want to fly")
    assert dictionary.encode(fragments) == [2, 4, GARBAGE, 3]


def test_a_vector_counts_neighbours_on_both_sides():
    bigrams = fuzzy_classes.bigram_counts([[0, 1], [0, 1, 0]], size=2)
    assert fuzzy_classes.bidirectional_vectors(bigrams).toarray()[1].tolist() == [2, 0, 0, 1, 0, 1]


def test_memberships_follow_equation_6():
    memberships = fuzzy_classes.memberships_from(np.array([[0.1, 0.2]]), exponent=2)
    assert memberships[0] == pytest.approx([0.8, 0.2])


def test_fragments_in_like_contexts_share_a_class_and_an_ambiguous_one_has_two():
    sentences = [[0, 1], [0, 2], [3, 5], [4, 5]] * 10 + [[0, 6], [6, 5]]
    bigrams = fuzzy_classes.bigram_counts(sentences, size=7)
    memberships = fuzzy_classes.learn_memberships(bigrams, radius=0.3, min_count=5)
    best = memberships.argmax(axis=1)
    assert best[1] == best[2] != best[3] == best[4]
    assert memberships[6, [best[1], best[3]]] == pytest.approx([0.5, 0.5], abs=0.02)
    assert memberships.sum(axis=1) == pytest.approx(1)


def random_memberships(seed):
    random = np.random.default_rng(seed)
    memberships = random.random((FRAGMENTS, CLASSES)) * (random.random((FRAGMENTS, CLASSES)) < 0.6)
    memberships[range(FRAGMENTS), np.arange(FRAGMENTS) % CLASSES] += 0.1
    return memberships / memberships.sum(axis=1, keepdims=True)


def test_class_perplexity_is_equation_13():
    sentences = [[0, 1, 2], [3, 4, 0, 1], [2, 2]]
    u = random_memberships(0)
    counts = Counter(itertools.chain(*sentences))
    pairs = [pair for sentence in sentences for pair in itertools.pairwise(sentence)]
    size = [sum(n * u[f, c] for f, n in counts.items()) for c in range(CLASSES)]
    entropy = 0
    for (a, b), i, j in itertools.product(pairs, range(CLASSES), range(CLASSES)):
        if joint := u[a, i] * u[b, j]:
            transition = sum(u[x, i] * u[y, j] for x, y in pairs) / size[i]
            entropy -= joint * math.log2(counts[b] * u[b, j] / size[j] * transition) / len(pairs)
    bigrams = fuzzy_classes.bigram_counts(sentences, FRAGMENTS)
    assert fuzzy_classes.class_perplexity(bigrams, u) == pytest.approx(2**entropy, rel=1e-4)


def path_probability(path, fragments, own, u):
    """Eqs. 15 to 17 with their smoothing, counted afresh from one act's sentences."""
    counts = Counter(itertools.chain(*own))
    probability = 1.0
    for position, (state, fragment) in enumerate(zip(path, fragments, strict=True)):
        if position:
            pairs = (pair for sentence in own for pair in itertools.pairwise(sentence))
            moves = sum((u[a, path[position - 1]] * u[b] for a, b in pairs), np.zeros(CLASSES))
        else:
            moves = sum((u[sentence[0]] for sentence in own), np.zeros(CLASSES))
        moves += ffcmm.TRANSITION_PRIOR / CLASSES
        extra = ffcmm.EMISSION_PRIOR / u[:, state].sum()
        emitted = [(counts[each] + extra) * u[each, state] for each in range(FRAGMENTS)]
        probability *= moves[state] / moves.sum() * emitted[fragment] / sum(emitted)
    return probability


@hypothesis.settings(max_examples=25)
@hypothesis.given(SENTENCES, SENTENCES, strategies.integers(0, 99))
def test_viterbi_finds_the_best_of_all_paths(corpus, hypotheses, seed):
    u, acts = random_memberships(seed), np.arange(len(corpus)) % ACTS
    counts = np.zeros((FRAGMENTS, ACTS))
    for sentence, act in zip(corpus, acts, strict=True):
        np.add.at(counts[:, act], sentence, 1)
    model = ffcmm.train_ffcmm(*flattened(corpus), acts, counts, u)
    fragments, offsets = flattened(hypotheses)
    scores, trellis = model.search(fragments, offsets)
    for act in range(ACTS):
        found = model.classes(fragments, offsets, trellis, np.full(len(hypotheses), act))
        for index, said in enumerate(hypotheses):
            paths = itertools.product(range(CLASSES), repeat=len(said))
            best = max(path_probability(path, said, corpus[act::ACTS], u) for path in paths)
            assert scores[index, act] == pytest.approx(math.log(best), abs=1e-4)
            path = found[offsets[index] : offsets[index + 1]]
            assert path_probability(path, said, corpus[act::ACTS], u) == pytest.approx(best, 1e-4)


@hypothesis.settings(max_examples=25)
@hypothesis.given(SENTENCES, SENTENCES)
def test_the_bigram_arrays_agree_with_the_ngram_model(corpus, hypotheses):
    reference = ngram.estimate(Counter(tuple(map(str, each)) for each in corpus), order=2)
    scores = train_bigram(corpus, FRAGMENTS).scores(*flattened([*hypotheses, []]))[0]
    padded = [(ngram.START, *map(str, each), ngram.END) for each in [*hypotheses, []]]
    wanted = [
        sum(reference.log_conditional(b, (a,)) for a, b in itertools.pairwise(own))
        for own in padded
    ]
    assert scores == pytest.approx(wanted)


def test_verification_is_equation_26_and_rare_evidence_is_ignored():
    verifier = train_verifier(np.array([[15.0, 1], [3, 5], [0, 0], [0, 5]]), np.array([29.0, 9]))
    scores = np.exp(verifier.scores(*flattened([[0, 1], [0, 2, 1], [3]])))
    first, second = 0.75 * 0.5 * 0.1, 0.25 * 0.1 * 0.5
    assert scores[:2, 0] == pytest.approx(first / (first + second))
    assert scores[2, 0] / scores[2, 1] == pytest.approx(0.75 * RARE_EVIDENCE / 0.125, rel=1e-4)


def decide(rule, verification):
    acoustic, bigram = np.array([-1.0, -3.0]), np.array([-8.0, -2.0])
    scores = np.array([[-1.0, -5.0, -9.0], [-20.0, -4.0, -20.0]])
    decision = rule.decide(acoustic, bigram, scores, np.array(verification, float))
    return decision.act, int(decision.weights.argmax()), decision.accepted


@pytest.mark.parametrize(
    ("rule", "verification", "wanted"),
    [
        (PaperRule(alpha=0, beta=0.5), [[0, 0, 0], [0, 0, 0]], (0, 0, True)),
        (PaperRule(alpha=1, beta=0.5), [[0, 0, 0], [0, 0, 0]], (1, 1, True)),
        (PaperRule(alpha=1, beta=1), [[0, 0, 0], [0, 0, 0]], (1, 1, True)),
        (PaperRule(alpha=1, beta=0), [[0, 0, 0], [0, 0, 0]], (0, 0, True)),
        (PaperRule(alpha=0, beta=0.5), [[-2, 0, 0], [-2, 0, 0]], (1, 0, True)),
        (PaperRule(alpha=0, beta=0.5), [[-2, -2, 0], [-2, 0, 0]], (1, 1, True)),
        (PaperRule(alpha=0, beta=0.5, candidates=2), [[-2, -2, 0], [-2, -2, 0]], (0, 0, False)),
    ],
)
def test_the_best_verified_candidate_wins(rule, verification, wanted):
    assert decide(rule, verification) == wanted
