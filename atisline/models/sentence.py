"""An example as the words that were spoken, which is what every model learns from."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from atisline.models.bio import Run, runs_of, tags_of
from atisline.models.example import Example
from atisline.models.meaning import Hypothesis
from atisline.models.words import spoken, spoken_words

Words = tuple[str, ...]

MAX_WORDS = 400
"""Over two minutes of speech. Words beyond these are not read."""


@dataclass(frozen=True)
class Sentence:
    words: Words
    act: str | None = None
    runs: tuple[Run, ...] | None = None
    """None where the example had no tags."""
    asked: str | None = None
    group: str = ""
    nbest: tuple[Hypothesis, ...] = ()

    def fillings(self) -> list[tuple[str, Words]]:
        """Each tagged slot, with its words."""
        return [(slot, self.words[start:end]) for slot, start, end in self.runs or ()]

    def alternatives(self) -> list[Words]:
        """The words of each hypothesis in `nbest`."""
        return [heard(hypothesis.text) for hypothesis in self.nbest]


def heard(text: str) -> Words:
    return spoken(text)[:MAX_WORDS]


def misheard(sentences: Sequence[Sentence]) -> list[Sentence]:
    """The recognizer's first choice for each of these that has one, where it was wrong."""
    firsts = ((each, heard(each.nbest[0].text)) for each in sentences if each.nbest)
    return [
        replace(sentence, words=words, runs=None, nbest=())
        for sentence, words in firsts
        if words and words != sentence.words
    ]


def token_tags(text: str, words: Words, runs: Sequence[Run]) -> tuple[str, ...]:
    """Runs of the text's words, as a tag for each of its space-separated tokens.

    Where one token holds words of several slots, as unspaced text does, the first has it.
    """
    tokens = tuple(text.split())
    if tokens != words:
        sources = [word.source for word in spoken_words(text)]
        moved: list[Run] = []
        for slot, start, end in runs:
            first = max(sources[start], moved[-1].end if moved else 0)
            if first <= sources[end - 1]:
                moved.append(Run(slot, first, sources[end - 1] + 1))
        runs = moved
    return tuple(tags_of(runs, len(tokens)))


def sentence_of(example: Example) -> Sentence:
    said = spoken_words(example.text)[:MAX_WORDS]
    words = tuple(word.text for word in said)
    runs = None
    if example.tags is not None:
        sources = [word.source for word in said]
        moved = (
            Run(slot, bisect_left(sources, start), bisect_left(sources, end))
            for slot, start, end in runs_of(example.tags)
        )
        runs = tuple(run for run in moved if run.start < run.end)
    nbest = tuple(Hypothesis(text, score) for text, score in example.nbest)
    group = example.group or " ".join(words)
    return Sentence(words, example.act, runs, example.asked, group, nbest)


def sentences_of(examples: Iterable[Example]) -> list[Sentence]:
    """Those that have words."""
    return [sentence for sentence in map(sentence_of, examples) if sentence.words]
