"""A trained model: hypotheses in, a speech act and slots out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from atisline.models import store
from atisline.models.combination import Combination
from atisline.models.evidence import Reader
from atisline.models.example import OUT_OF_SCOPE, ValueLists
from atisline.models.fragment_model import FragmentModel
from atisline.models.meaning import MAX_HYPOTHESES, Explanation, Hypothesis, Method, Scores
from atisline.models.paper import PaperRule
from atisline.models.parse import Parse, Reading, Span
from atisline.models.phrasing import CLASS_MARK, Phrasing
from atisline.models.sentence import heard, token_tags

VERSION = f"{store.FORMAT}.6"
"""For cache keys: it changes whenever training would give another model from the same examples."""


@dataclass(frozen=True)
class Model:
    """Immutable, and safe to share between threads."""

    acts: list[str]
    reader: Reader
    combination: Combination
    ablations: dict[str, list[float]]
    """The combination's weights as learned without the "ffcmm", and without the "verifier"."""
    literal: FragmentModel
    """The paper's own: over words, with no value classes."""
    paper: PaperRule
    answers: dict[str, dict[str, int]]
    """By question ("" for an open one), how often each sentence occurs. Tabs part its fragments."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        return store.load(cls, folder)

    def save(self, folder: Path) -> None:
        store.save(self, folder)

    @property
    def phrasing(self) -> Phrasing:
        """Made anew each time, since it is large and a server needs it once."""
        sentences = {
            asked or None: {tuple(text.split("\t")): float(count) for text, count in said.items()}
            for asked, said in self.answers.items()
        }
        fragments = {part for said in sentences.values() for each in said for part in each}
        tokens = {token for fragment in fragments for token in fragment.split()}
        lists = self.reader.values.lists
        return Phrasing(
            sentences, {name: lists[name] for name in lists if CLASS_MARK + name in tokens}
        )

    def with_values(self, value_lists: ValueLists) -> Self:
        """With more phrases in the classes that it was trained with."""
        values = self.reader.values.with_values(value_lists)
        return replace(self, reader=replace(self.reader, values=values))

    def without(self, part: str) -> Self:
        """The default method as it would be without its "ffcmm" or its "verifier"."""
        weights = np.array(self.ablations[part])
        return replace(self, combination=replace(self.combination, weights=weights))

    def only_for(self, method: Method) -> Self:
        """Without the sentences, and without the paper's own model unless that is the method."""
        literal = self.literal if method == Method.PAPER else self.reader.fragments
        return replace(self, literal=literal, answers={asked: {} for asked in self.answers})

    def parse(
        self,
        hypotheses: Sequence[Hypothesis],
        asked: str | None = None,
        method: Method = Method.BEST,
    ) -> Parse:
        """An empty list is read as one hypothesis of no words, which is never accepted."""
        hypotheses = hypotheses[:MAX_HYPOTHESES] or [Hypothesis("")]
        words = [heard(hypothesis.text) for hypothesis in hypotheses]
        evidence = self.reader.read(words, [asked] * len(words))
        if method == Method.PAPER:
            fragments, scores = self.literal, self.literal.score(words)
            acoustic = np.array([hypothesis.acoustic for hypothesis in hypotheses])
            decision = self.paper.decide(acoustic, scores.bigram, scores.ffcmm, scores.verification)
            language = scores.bigram.tolist()
        else:
            fragments, scores = self.reader.fragments, evidence.fragments
            totals = np.array([hypothesis.score for hypothesis in hypotheses])
            decision = self.combination.decide(evidence, totals)
            # Text and other recognizers' lists bring no language score, so ours is shown.
            language = [hypothesis.language for hypothesis in hypotheses]
            language = language if any(language) else scores.bigram.tolist()
        classes = fragments.classes(scores, decision.acts)
        weights, acts = decision.weights.tolist(), decision.acts.tolist()
        order = sorted(range(len(words)), key=lambda index: -weights[index])
        readings = []
        for index in order:
            hypothesis, act, runs = hypotheses[index], acts[index], evidence.runs[index]
            parts = Scores(
                hypothesis.acoustic,
                language[index],
                scores.ffcmm.item(index, act),
                scores.verification.item(index, act),
            )
            why = Explanation(
                hypothesis.text, scores.fragments[index], classes[index], self.acts[act], parts
            )
            spans = [
                Span(slot, words[index][start:end], self.combination.span_probability(probability))
                for (slot, start, end), probability in runs
            ]
            tags = token_tags(hypothesis.text, words[index], [run for run, _ in runs])
            readings.append(Reading(weights[index], tuple(spans), tags, why))
        name = self.acts[decision.act]
        accepted = decision.accepted and name != OUT_OF_SCOPE and bool(words[order[0]])
        probabilities = dict(zip(self.acts, decision.probabilities.tolist(), strict=True))
        return Parse(name, accepted, decision.confidence, tuple(readings), probabilities)
