"""An engine and the grammar that it was built for."""

from dataclasses import dataclass

from atisline.models.meaning import Hypothesis
from atisline.recognizer.engine import Alternatives, Engine
from atisline.recognizer.grammar import Grammar
from atisline.recognizer.settings import RecognizerName
from atisline.recognizer.spelling import Speller

N_BEST = 10


@dataclass(frozen=True)
class Recognizer:
    """Shared by all calls and threads; each call has a `Listener` of its own."""

    name: RecognizerName
    engine: Engine
    grammar: Grammar
    speller: Speller
    warning: str | None = None
    """Why this is not the recognizer that was asked for, and how to get that one."""

    def rank(self, alternatives: Alternatives, asked: str | None) -> list[Hypothesis]:
        """The best alternatives as answers to `asked`, best first; none if silence is the best."""
        sentences = list(alternatives)
        language_scores = self.grammar.log_probabilities(sentences, self.grammar.start(asked))
        if asked in self.grammar.spelled:
            for index, words in enumerate(sentences):
                language_scores[index] += self.speller.correction(words)
        hypotheses = [
            Hypothesis(" ".join(words), alternatives[words], language)
            for words, language in zip(sentences, language_scores, strict=True)
        ]
        hypotheses.sort(key=lambda hypothesis: hypothesis.score, reverse=True)
        if not hypotheses or not hypotheses[0].text:
            return []
        return [hypothesis for hypothesis in hypotheses if hypothesis.text][:N_BEST]
