"""The default method's weights and threshold, chosen on held-out sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.optimize import minimize

from atisline.models.arrays import Floats, Ints, log_softmax, softmax
from atisline.models.combination import HYPOTHESIS_TERMS, TERMS, Combination, log_odds
from atisline.models.evidence import Evidence, Reader
from atisline.models.example import OUT_OF_SCOPE
from atisline.models.held_out import with_nbest
from atisline.models.sentence import Sentence
from atisline.models.variation import SALAD, Variations

SALAD_SHARE = 0.1
MAX_REJECTED = 0.03
"""Of held-out sentences. The paper rejects 6%, and audio is rejected more often than text."""
THRESHOLD_RANGE = (0.4, 0.55)
_PULL = 5.0
"""Toward the weights' defaults, so that a few held-out sentences move them little."""


def default_combination(log_priors: Floats, acts: Sequence[str]) -> Combination:
    return Combination(
        weights=np.array([*TERMS.values()]),
        hypothesis_weights=np.array([*HYPOTHESIS_TERMS.values()]),
        log_priors=log_priors,
        out_of_scope=acts.index(OUT_OF_SCOPE) if OUT_OF_SCOPE in acts else None,
    )


def fit_combination(
    reader: Reader, acts: Sequence[str], held: Sequence[Sentence], variations: Variations
) -> tuple[Combination, dict[str, list[float]]]:
    """The combination, and its weights when fitted without each of the paper's two scores."""
    combination = default_combination(reader.fragments.verifier.log_priors, acts)
    salad = [variations.salad() for _ in range(int(SALAD_SHARE * len(held)))]
    sentences = [*held, *salad]
    evidence = reader.read([each.words for each in sentences], [each.asked for each in sentences])
    outcomes = {act: index for index, act in enumerate([*acts, SALAD])}
    truth = np.array([outcomes[each.act or SALAD] for each in sentences], dtype=np.int64)
    # Sentences of one group are nearly one observation.
    sizes = Counter(each.group for each in held)
    shares = np.array([sizes[each.group] ** -0.5 for each in held])
    shares = np.concatenate([shares, np.full(len(salad), shares.mean() if held else 0)])
    terms = combination.terms(evidence)

    def weights_without(part: str | None) -> Floats:
        used = np.array([name != part for name in TERMS])
        return _fit_log_linear(terms * used, truth, shares, combination.weights * used)

    ablations = {part: weights_without(part).tolist() for part in ("ffcmm", "verifier")}
    combination = replace(combination, weights=weights_without(None))
    slope, bias = _fit_spans(evidence, held)
    combination = replace(combination, span_slope=slope, span_bias=bias)
    in_scope = np.array([each.act not in (SALAD, OUT_OF_SCOPE) for each in sentences], np.bool_)
    if in_scope.any():
        confidences = combination.outcomes(evidence)[in_scope, :-1].max(axis=1)
        threshold = np.clip(np.quantile(confidences, MAX_REJECTED), *THRESHOLD_RANGE)
        combination = replace(combination, threshold=float(threshold))
    return _fit_hypothesis_weights(combination, reader, acts, held), ablations


def _fit_log_linear(terms: Floats, truth: Ints, shares: Floats, defaults: Floats) -> Floats:
    """Maximum a posteriori. `terms` is [case, outcome, term]."""
    cases = np.arange(len(truth))
    flat = terms.reshape(-1, len(defaults))

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_probabilities = log_softmax((flat @ weights).reshape(terms.shape[:2]))
        errors = np.exp(log_probabilities)
        errors[cases, truth] -= 1
        drift = weights - defaults
        value = _PULL / 2 * drift @ drift - shares @ log_probabilities[cases, truth]
        return float(value), _PULL * drift + (errors * shares[:, None]).ravel() @ flat

    return np.asarray(minimize(loss, defaults, jac=True, method="BFGS", tol=1e-2).x)


def _fit_spans(evidence: Evidence, held: Sequence[Sentence]) -> tuple[float, float]:
    cases = [
        (log_odds(probability), run in sentence.runs)
        for sentence, runs in zip(held, evidence.runs, strict=False)
        if sentence.runs is not None
        for run, probability in runs
    ]
    terms = np.zeros((len(cases), 2, 2))
    terms[:, 1, 0], terms[:, 1, 1] = [odds for odds, _ in cases], 1
    truth = np.array([is_right for _, is_right in cases], dtype=np.int64)
    slope, bias = _fit_log_linear(terms, truth, np.ones(len(cases)), np.array([1.0, 0.0]))
    return float(slope), float(bias)


def _fit_hypothesis_weights(
    combination: Combination, reader: Reader, acts: Sequence[str], held: Sequence[Sentence]
) -> Combination:
    """Toward the hypotheses that have the right act and are nearest to the transcript."""
    lists = []
    for sentence in with_nbest(held):
        words = sentence.alternatives()
        evidence = reader.read(words, [sentence.asked] * len(words))
        outcomes = combination.outcomes(evidence)
        scores = np.array([hypothesis.score for hypothesis in sentence.nbest])
        errors = np.array([Levenshtein.distance(each, sentence.words) for each in words])
        merits = (outcomes[:, acts.index(sentence.act)] + 0.01) * np.exp(errors.min() - errors)
        lists.append((combination.hypothesis_terms(evidence, outcomes, scores), merits))
    defaults = combination.hypothesis_weights

    def loss(weights: Floats) -> tuple[float, Floats]:
        drift = weights - defaults
        value, slope = _PULL / 2 * drift @ drift, _PULL * drift
        for terms, merits in lists:
            shares = softmax(terms @ weights) + 1e-12
            value -= np.log(shares @ merits)
            slope += (shares - shares * merits / (shares @ merits)) @ terms
        return float(value), slope

    best = minimize(loss, defaults, jac=True, method="BFGS", tol=1e-2).x
    return replace(combination, hypothesis_weights=best)
