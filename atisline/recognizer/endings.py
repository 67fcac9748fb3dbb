"""Whether the words that were heard could be a whole turn."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from atisline.models.meaning import Hypothesis, Meaning
from atisline.models.phrasing import CLASS_MARK, Phrasing
from atisline.recognizer.recognizer import Recognizer
from atisline.recognizer.spelling import LETTERS, last_name
from atisline.recognizer.syntax import Stop, how_it_stops

# The weights are in log odds. They were fitted to whole and cut turns, and rounded.
FOR_WORDS = 1.7
FOR_STOPS = {Stop.CLOSED: 3.0, Stop.PLAIN: 0.0, Stop.DOUBTFUL: -3.3, Stop.OPEN: -5.0}
PER_ENGLISH = 0.25
# The decoder is surer of its best hypothesis than it should be, and more so of letters.
TEMPERATURE, LETTER_TEMPERATURE = 1.35, 3.0
ENDING_BIAS = 1.4
LEAST_ENDING = 1e-4

FOR_NAMES = -2.5
PER_KNOWN_NAME, PER_LISTED_NAME = 0.75, 1.35
LEAST_SHARE = 0.01
UNLISTED_WEIGHT = 1e-4

Names = Sequence[tuple[str, float]]
"""What may have been spelled, with probabilities."""


class Endings:
    def __init__(self, recognizer: Recognizer, phrasing: Phrasing) -> None:
        self._grammar, self._speller = recognizer.grammar, recognizer.speller
        self._listed = self._speller.knowing(_listed_names(phrasing, self._grammar.spelled))

    def wholeness(
        self, hypotheses: Sequence[Hypothesis], meaning: Meaning, asked: str | None
    ) -> float:
        """The log odds that a turn could end here."""
        if asked not in self._grammar.spelled:
            return self._of_words(hypotheses, asked)
        words, slot = tuple(meaning.text.split()), meaning.slots.get(asked or "")
        understood = slot.ranked if slot else ()
        names = [(str(name).lower(), share) for name, share in understood if str(name).isalpha()]
        if words[-1] not in LETTERS:
            of_words = self._of_words(hypotheses, asked)
            return min(self._of_names(names), of_words) if names else of_words
        # Unless the letters came as "double l" or "b as in boy", they are taken as they were
        # heard: understanding would round "garci" up to a name.
        if not names or len(last_name(words)) >= len(names[0][0]) - 1:
            spelled = [last_name(tuple(own.text.split())) for own in hypotheses]
            shares = _shares(np.array([own.score for own in hypotheses]) / LETTER_TEMPERATURE)
            names = list(zip(spelled, shares.tolist(), strict=True))
        return self._of_names(names)

    def _of_words(self, hypotheses: Sequence[Hypothesis], asked: str | None) -> float:
        """The decoder takes it for granted that the turn has ended, and so "anything in" is heard
        as "anything else". Each hypothesis's own ending is therefore taken out of its score again,
        and somewhat more, since most readings that cannot end were pruned from the list.
        """
        grammar, texts = self._grammar, [own.text for own in hypotheses]
        sentences = [tuple(text.split()) for text in texts]
        # The line knows how its own sentences end, and English at large how the others do.
        endings = (
            grammar.ending_probabilities(sentences, grammar.start(asked)),
            [grammar.word_endings.get(words[-1], 1.0) for words in sentences],
        )
        in_line, in_english = np.log(np.maximum(endings, LEAST_ENDING))
        odds = in_line + PER_ENGLISH * in_english + [FOR_STOPS[how_it_stops(t)] for t in texts]
        scores = np.array([own.score for own in hypotheses])
        shares = _shares(scores / TEMPERATURE - ENDING_BIAS * in_line)
        return FOR_WORDS + math.log(shares @ np.exp(odds))

    def _of_names(self, names: Names) -> float:
        """By how many names end here, against how many go on: of all, and of those listed."""
        known, listed_whole, listed_longer = 0.0, UNLISTED_WEIGHT, UNLISTED_WEIGHT
        for name, share in names:
            if name and LETTERS.issuperset(name):
                probability, listed = self._speller.probability, self._listed.known_probability
                known += share * probability(name, whole=True) / probability(name, whole=False)
                listed_whole += share * listed(name, whole=True)
                listed_longer += share * (listed(name, whole=False) - listed(name, whole=True))
        known = min(max(known, LEAST_SHARE), 1 - LEAST_SHARE)
        odds = FOR_NAMES + PER_KNOWN_NAME * math.log(known / (1 - known))
        return odds + PER_LISTED_NAME * math.log(listed_whole / listed_longer)


def _shares(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    weights = np.exp(scores - scores.max())
    return np.asarray(weights / weights.sum())


def _listed_names(phrasing: Phrasing, spelled: Sequence[str | None]) -> Mapping[str, float]:
    """The value class that is most often said where letters are asked for."""
    texts = (" ".join(answer) for asked in spelled for answer in phrasing.sentences[asked])
    classes = Counter(word for text in texts for word in text.split() if word[0] == CLASS_MARK)
    return phrasing.classes.get(max(classes, key=classes.__getitem__, default="")[1:], {})
