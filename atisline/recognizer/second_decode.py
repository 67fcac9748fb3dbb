"""Two searches through the same speech: one for the line's names, and one for any syllables."""

import heapq
import math
from dataclasses import dataclass
from itertools import chain, islice

from atisline.audio.clip import Samples
from atisline.recognizer.engine import Alternatives, Decoding, Engine, Words
from atisline.recognizer.grammar import Grammar
from atisline.recognizer.name_finder import NameFinder

SEARCHED = 3
"""The alternatives of each decode that names are spotted in."""
MAX_ALTERNATIVES = 30
# The log odds of an unlisted name, by the gap between the two decodes' acoustic scores.
EVEN_GAP, GAP_SCALE = 16.0, 3.0
LEAST_DOUBT, MOST_DOUBT = -3.3, -1.4  # by phone, an unlisted name may fit a listed one perfectly


@dataclass(frozen=True)
class SpottingEngine:
    listed: Engine
    """Hears the listed names."""
    opened: Engine
    """Hears an open vocabulary of syllables in their place."""
    grammar: Grammar
    """That of `listed`."""
    finder: NameFinder

    def decode(self, asked: str | None) -> "SpottingDecoding":
        return SpottingDecoding(self, asked, self.listed.decode(asked), self.opened.decode(asked))

    def merged(self, listed: Alternatives, opened: Alternatives, asked: str | None) -> Alternatives:
        """Sentences of the grammar, best first. One network scored both lists, so they compare."""
        scores = dict(listed)
        for heard, acoustic in chain(*(islice(own.items(), SEARCHED) for own in (listed, opened))):
            for _, score, words in self.finder.respellings(heard):
                scores[words] = max(acoustic + score, scores.get(words, -math.inf))
        start = self.grammar.start(asked)
        language = self.grammar.log_probabilities(list(scores), start)
        totals = {words: scores[words] + own for words, own in zip(scores, language, strict=True)}
        if scores and opened:
            self._doubt(scores, totals, max(opened.values()), start)
        best = heapq.nlargest(MAX_ALTERNATIVES, totals, totals.__getitem__)
        return {words: scores[words] for words in best if totals[words] > -math.inf}

    def _doubt(
        self, scores: dict[Words, float], totals: dict[Words, float], free: float, start: int
    ) -> None:
        """Where any syllables fit far better than the best name, that may be one that no list has.

        A listed name that is said in an unforeseen way fits no better, so it is never unseated.
        """
        best = max(totals, key=totals.__getitem__)
        other = self.finder.as_unlisted(best)
        [language] = self.grammar.log_probabilities([other], start)
        odds = (free - scores[best] - EVEN_GAP) / GAP_SCALE
        total = totals[best] + min(max(odds, LEAST_DOUBT), MOST_DOUBT)
        if language > -math.inf and total > totals.get(other, -math.inf):
            scores[other], totals[other] = total - language, total


@dataclass(frozen=True)
class SpottingDecoding:
    engine: SpottingEngine
    asked: str | None
    listed: Decoding
    opened: Decoding

    def feed(self, samples: Samples) -> None:
        self.listed.feed(samples)
        self.opened.feed(samples)

    def partial(self) -> Words:
        return self.listed.partial()

    def finish(self) -> Alternatives:
        return self.engine.merged(self.listed.finish(), self.opened.finish(), self.asked)
