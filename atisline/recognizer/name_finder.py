"""Putting listed names in place of the words and syllables that sound like them."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from atisline.models.bio import Run, runs_of
from atisline.models.meaning import Hypothesis, Meaning
from atisline.models.phrasing import UNLISTED_NAME, Phrasing
from atisline.models.sentence import heard, token_tags
from atisline.models.spotting import Spotter
from atisline.recognizer import syllables
from atisline.recognizer.engine import Words
from atisline.recognizer.phones import Phones, likeness
from atisline.recognizer.pronouncing import in_dictionary, pronounce

UNLISTED_WORDS = tuple(UNLISTED_NAME.split())
# Log likelihoods.
MISHEARD = -6.0
"""Of each unit of a spot's cost."""
UNLISTED = -3.0
"""Of each phone of the syllables that no listed name accounts for."""
STRANGE = -0.9
"""Of each phone of a word that is kept, although it is no name and the line never says it."""
ONE_MORE_NAME = -7.0
"""It ranks a sentence's respellings, so that one long name wins over two short ones."""
RESPELLED = -1.5
"""Of a name in text being written otherwise than it is listed."""
UNLISTED_IF_ALIKE, UNLISTED_IF_SAME = -0.8, -3.0
"""The log odds that such a name is an unlisted one, by how it sounds."""

NEIGHBOURS = 3
"""How many of the line's own words on each side may be part of a name: "add a bay oh"."""
MAX_SPOTS = 24
MAX_RESPELLINGS = 6
MAX_WINDOW = 24
"""Words. Past these, a turn is talk and no request."""
LONGEST_NAME = 8
SHORTEST_SLIP = 5
SEARCHED_HYPOTHESES = 10
_HAN = re.compile("[\u3400-\u9fff]")


class Respelling(NamedTuple):
    rank: float
    """The score, with what each name and each respelling costs besides."""
    score: float
    """The log likelihood of hearing the original, had these words been said."""
    words: Words


class _Edit(NamedTuple):
    start: int
    end: int
    words: Words
    score: float


class NameFinder:
    """For the classes of a phrasing that are heard by their sound. Safe to share."""

    def __init__(self, phrasing: Phrasing) -> None:
        listed = {phrase for name in phrasing.by_sound for phrase in phrasing.classes[name]}
        self._listed = {tuple(phrase.split()) for phrase in listed}
        self.pronunciations = pronounce(word for name in self._listed for word in name)
        others = (own for name, own in phrasing.classes.items() if name not in phrasing.by_sound)
        self._plain = {*phrasing.words(), *" ".join(" ".join(own) for own in others).split()}
        sounds = {
            (name, tuple(phone for word in name for phone in self.pronunciations[word][way]))
            for name in self._listed
            if all(map(self.pronunciations.get, name)) and " ".join(name) != UNLISTED_NAME
            for way in (0, -1)
        }
        alike = likeness()
        if mandarin := [name for name in self._listed if any(map(_HAN.match, name))]:
            from atisline.models import pinyin  # slow to import

            # A character may be read otherwise alone than within its name.
            read = {(name, pinyin.syllables(" ".join(name))) for name in mandarin}
            read |= {(name, sum(map(self.phones, name), ())) for name in mandarin}
            sounds |= read
            alike |= pinyin.likeness({syllable for _, own in read for syllable in own})
        self._names = sorted(sounds)
        self._spotter = Spotter([phones for _, phones in self._names], alike)
        self._spots = lru_cache(maxsize=256)(self._find_spots)  # hypotheses share most words

    def in_text(self, hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
        """For words that were typed, or heard by another recognizer, whose order stands."""
        best: dict[str, Hypothesis] = {}
        for at, hypothesis in enumerate(sorted(hypotheses, key=lambda own: -own.score)):
            words = tuple(map(self._without_possessive, heard(hypothesis.text)))
            ways = self._doubted(words) if at < SEARCHED_HYPOTHESES else []
            for way in ways or [Respelling(0.0, 0.0, words)]:
                text = hypothesis.text if way.words == words else " ".join(way.words)
                acoustic = hypothesis.acoustic + way.rank - (ways[0].rank if ways else 0)
                if text not in best or best[text].acoustic < acoustic:
                    best[text] = replace(hypothesis, text=text, acoustic=acoustic)
        return sorted(best.values(), key=lambda own: -own.score)

    def _doubted(self, words: Words) -> list[Respelling]:
        """Text means what it says if it can, and a name that only nearly fits may be another."""
        ways = [
            way if way.words == words else way._replace(rank=way.rank + RESPELLED)
            for way in self.respellings(words)
        ]
        if (best := max(ways, default=None)) and best.words != words:
            odds = UNLISTED_IF_ALIKE if best.score < -1 else UNLISTED_IF_SAME
            ways.append(Respelling(best.rank + odds, 0.0, self.as_unlisted(best.words)))
        return _best(ways)

    @staticmethod
    def tags_for(text: str, meaning: Meaning) -> tuple[str, ...]:
        """The tags of a meaning whose names were respelled, for the tokens of the typed `text`."""
        words = heard(text)
        # The typed words from which, and up to which, each of the meaning's tokens stands.
        places = {
            at: (start + at - first, start + at - first + 1) if kind == "equal" else (start, end)
            for kind, first, last, start, end in SequenceMatcher(
                None, meaning.text.split(), words, autojunk=False
            ).get_opcodes()
            for at in range(first, last)
        }
        runs = [
            Run(slot, places[start][0], places[end - 1][1])
            for slot, start, end in runs_of(meaning.tags)
        ]
        return token_tags(text, words, [run for run in runs if run.start < run.end])

    def respellings(self, words: Words) -> list[Respelling]:
        """The best paths through the lattice of spotted names and of the words as they are."""
        paths: list[list[Respelling]] = [[Respelling(0.0, 0.0, ())], *([] for _ in words)]
        steps = [(edit, ONE_MORE_NAME) for edit in self._edits(words)] + [
            (_Edit(at, at + 1, (word,), 0.0), 0.0)
            for at, word in enumerate(words)
            if word in self._plain
        ]
        for (start, end, said, score), extra in sorted(steps):
            paths[start] = _best(paths[start])
            paths[end] += (
                Respelling(path.rank + score + extra, path.score + score, path.words + said)
                for path in paths[start]
            )
        return _best(paths[-1])

    def as_unlisted(self, words: Words) -> Words:
        """The sentence, had its longest name been one that no list has."""
        longest = max(self._exact(words), key=lambda edit: len(edit.words), default=None)
        return words[: longest.start] + UNLISTED_WORDS + words[longest.end :] if longest else words

    def _edits(self, words: Words) -> Iterator[_Edit]:
        yield from self._exact(words)
        strange = [at for at, word in enumerate(words) if word not in self._plain]
        for start in strange:
            end = start
            while end < len(words) and words[end] not in self._plain and end - start < LONGEST_NAME:
                end += 1
                yield self._unaccounted(start, words[start:end])
        if strange:
            first = max(strange[0] - NEIGHBOURS, 0)
            for start, end, name, score in self._spots(
                words[first : min(strange[-1] + 1 + NEIGHBOURS, first + MAX_WINDOW)]
            ):
                yield _Edit(first + start, first + end, name, score)

    def _exact(self, words: Words) -> Iterator[_Edit]:
        for start in range(len(words)):
            for end in range(start + 1, min(start + LONGEST_NAME, len(words)) + 1):
                if words[start:end] in self._listed and not self._plain.issuperset(
                    words[start:end]
                ):
                    yield _Edit(start, end, words[start:end], 0.0)

    def _unaccounted(self, start: int, run: Words) -> _Edit:
        length = sum(len(self.phones(word)) for word in run)
        if any(map(syllables.phones_of, run)):
            return _Edit(start, start + len(run), UNLISTED_WORDS, UNLISTED * length)
        return _Edit(start, start + len(run), run, STRANGE * length)

    def _find_spots(self, words: Words) -> list[_Edit]:
        return [
            _Edit(spot.start, spot.end, self._names[spot.phrase][0], MISHEARD * spot.cost)
            for spot in self._spotter.spot([self.phones(word) for word in words], MAX_SPOTS)
            if not self._plain.issuperset(words[spot.start : spot.end])
        ]

    def _without_possessive(self, word: str) -> str:
        stem = word.removesuffix("'s")
        return word if word in self._plain or word in self.pronunciations else stem

    def phones(self, word: str) -> Phones:
        if _HAN.match(word):
            from atisline.models import pinyin

            return pinyin.syllables(word)
        ways = self.pronunciations.get(word) or in_dictionary(word)
        return ways[0] if ways else syllables.phones_of(word) or self._mistyped(word)

    def _mistyped(self, word: str) -> Phones:
        """The sound of a name's word that is a letter off; else letters, which match no phone."""
        words = self.pronunciations.keys() if len(word) >= SHORTEST_SLIP else ()
        near = process.extractOne(word, words, scorer=OSA.distance, score_cutoff=1)
        return next(iter(self.pronunciations[near[0]] if near else ()), tuple(word))


def _best(paths: list[Respelling]) -> list[Respelling]:
    distinct = {path.words: path for path in sorted(paths)}
    return heapq.nlargest(MAX_RESPELLINGS, distinct.values())
