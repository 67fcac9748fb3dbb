"""The paper's T, alpha and beta, chosen on held-out sentences."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from atisline.models.fragment_model import FragmentModel
from atisline.models.held_out import with_nbest
from atisline.models.paper import PaperRule
from atisline.models.sentence import Sentence

MAX_REJECTED = 0.06
"""The share at which the paper reports its figures."""


def fit_paper_rule(
    model: FragmentModel, acts: Sequence[str], held: Sequence[Sentence]
) -> tuple[PaperRule, float]:
    """T, and alpha and beta if there are N-best lists; and the share of acts then right."""
    rule = PaperRule()
    if not held:
        return rule, 0.0
    scores = model.score([sentence.words for sentence in held])
    truth = np.array([acts.index(sentence.act) for sentence in held])
    candidates = np.argsort(-scores.ffcmm, axis=1, kind="stable")[:, : rule.candidates]
    verification = np.take_along_axis(scores.verification, candidates, axis=1)

    def outcome(threshold: float) -> tuple[float, float]:
        """As `PaperRule.decide` would have it: the shares right and accepted, and rejected."""
        verified = verification >= threshold
        chosen = candidates[np.arange(len(truth)), verified.argmax(axis=1)]
        accepted = verified.any(axis=1)
        return float(np.mean((chosen == truth) & accepted)), float(1 - accepted.mean())

    def merit(threshold: float) -> tuple[bool, float]:
        """A wrong act that is accepted costs twice what a rejection does."""
        right, rejected = outcome(threshold)
        return rejected <= MAX_REJECTED, 2 * right + rejected

    threshold = max((-0.1 * step for step in (*range(1, 30), 50, 100)), key=merit)
    rule = replace(rule, threshold=round(threshold, 1))
    return _fit_alpha_and_beta(rule, model, acts, held), outcome(threshold)[0]


def _fit_alpha_and_beta(
    rule: PaperRule, model: FragmentModel, acts: Sequence[str], held: Sequence[Sentence]
) -> PaperRule:
    lists = [
        (
            np.array([hypothesis.acoustic for hypothesis in sentence.nbest]),
            model.score(sentence.alternatives()),
            acts.index(sentence.act),
        )
        for sentence in with_nbest(held)
    ]

    def right(candidate: PaperRule) -> int:
        return sum(
            candidate.decide(acoustic, scores.bigram, scores.ffcmm, scores.verification).act == act
            for acoustic, scores, act in lists
        )

    grid = itertools.product((0.0, 0.1, 0.3, 0.5, 0.8), (0.2, 0.5, 0.8, 0.95))
    return max([rule, *(replace(rule, alpha=alpha, beta=beta) for alpha, beta in grid)], key=right)
