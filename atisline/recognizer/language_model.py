"""From a line's phrasing to its grammar: an n-gram over fragments, with value classes expanded."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from itertools import groupby

from atisline.models.ngram import END, START, UNKNOWN, Ngram, NgramModel, estimate
from atisline.models.phrasing import CLASS_MARK, Fragments, Phrasing
from atisline.recognizer import spelling
from atisline.recognizer.automaton import Automaton, Phrases
from atisline.recognizer.cues import cue_words
from atisline.recognizer.english import common_pairs, common_words, word_endings
from atisline.recognizer.grammar import EPSILON, Grammar

# A class is copied into the graph for each history that ends in it: this bounds all its copies.
MAX_PHRASES_IN_COPIES = 4000
MIN_HISTORY_COUNT = 2
# Sentences made from templates repeat themselves, so an n-gram trusts them more than it should.
MIN_BACKOFF = 0.25
# Examples show the many ways to answer a question, but most callers use the usual few.
USUAL_ANSWER_EXPONENT = 1.5
NO_WORDS_PROBABILITY = 0.02
# Into the loop of common words from the line's own, on within it, and out of it again.
BACKGROUND_PROBABILITY = 0.2
BACKGROUND_GOES_ON = 0.7
BACKGROUND_ENDS = 0.1
POSSIBLE_CUES = 20_000


def build_grammar(
    phrasing: Phrasing,
    order: int,
    vocabulary: Container[str],
    background: Mapping[str, float],
    speller: spelling.Speller,
) -> Grammar:
    """Phrases with a word outside `vocabulary` are left out.

    `background` has words that callers may say although the line never does, with their
    probabilities. Without it, any speech at all would be heard as words of the line.
    """
    classes = {
        CLASS_MARK + name: _hearable_phrases(phrases, vocabulary)
        for name, phrases in phrasing.classes.items()
    }
    spelled = spelling.questions_for_spelling(phrasing)
    sentences: dict[Ngram, float] = defaultdict(float)
    for asked, answers in phrasing.sentences.items():
        for fragments, count in answers.items():
            weight = count**USUAL_ANSWER_EXPONENT if asked else count
            said = spelling.marked(fragments) if asked in spelled else fragments
            sentences[_question_token(asked), *_tokens(said, classes, vocabulary)] += weight
    builder = _Builder(_histories(sentences, order, classes), classes, vocabulary, speller)
    builder.add_ngrams(estimate(sentences, order))
    builder.add_background(background)
    return builder.grammar(phrasing.sentences, spelled)


def _hearable_phrases(phrases: Mapping[str, float], vocabulary: Container[str]) -> Phrases:
    weights = {tuple(phrase.split()): weight for phrase, weight in phrases.items() if weight > 0}
    return {
        words: weight
        for words, weight in weights.items()
        if words and all(word in vocabulary for word in words)
    }


def _question_token(asked: str | None) -> str:
    """Stands first in a sentence, so that the question is the first fragment's history."""
    return f"<asked {asked or ''}>"


def _tokens(fragments: Fragments, classes: Container[str], vocabulary: Container[str]) -> list[str]:
    """The fragments, cut so that each class and each unhearable word stands alone."""
    tokens = []
    for fragment in fragments:
        runs = groupby(fragment.split(), lambda word: word in vocabulary and word not in classes)
        for is_plain, words in runs:
            tokens += [" ".join(words)] if is_plain else list(words)
    return tokens


def _histories(
    sentences: Mapping[Ngram, float], order: int, classes: Mapping[str, Phrases]
) -> list[Ngram]:
    """The histories that are worth a state. After the others, a shorter one's state serves."""
    counts: dict[Ngram, float] = defaultdict(float)
    for sentence, count in sentences.items():
        tokens = (START, *sentence)
        for end in range(2, len(tokens) + 1):
            for first in range(max(end - order + 1, 0), end):
                counts[tokens[first:end]] += count
    phrases_copied: Counter[str] = Counter()
    histories: list[Ngram] = [()]
    for history in sorted(counts, key=counts.__getitem__, reverse=True):
        last = history[-1]
        phrases_copied[last] += len(classes.get(last, ()))
        is_affordable = (
            phrases_copied[last] <= MAX_PHRASES_IN_COPIES and last not in spelling.TOKENS
        )
        is_shortest = len(history) == 1 + (history[0] == START)
        if is_shortest or (counts[history] >= MIN_HISTORY_COUNT and is_affordable):
            histories.append(history)
    return histories


class _Builder:
    def __init__(
        self,
        histories: list[Ngram],
        classes: Mapping[str, Phrases],
        vocabulary: Container[str],
        speller: spelling.Speller,
    ) -> None:
        self._speller = speller
        self._automaton = Automaton()
        self._states = {history: self._automaton.new_state() for history in histories}
        self._classes = classes
        self._vocabulary = vocabulary
        self._entries: dict[tuple[str, int], int] = {}

    def add_ngrams(self, model: NgramModel) -> None:
        automaton = self._automaton
        for history, state in self._states.items():
            automaton.final_costs[state] = -model.log_conditional(END, history)
            if history:
                log_backoff = max(model.log_backoffs.get(history, 0.0), math.log(MIN_BACKOFF))
                automaton.add_arc(state, EPSILON, -log_backoff, self._state_after(history[1:]))
        for ngram, log_probability in model.log_probabilities.items():
            source, token = self._states.get(ngram[:-1]), ngram[-1]
            if source is None or token in (END, UNKNOWN):
                continue
            words, target = tuple(token.split()), self._state_after(ngram)
            if self._classes.get(token) or token in spelling.TOKENS:
                automaton.add_arc(source, EPSILON, -log_probability, self._entry(token, target))
            elif all(word in self._vocabulary for word in words):
                automaton.add_path(source, words, -log_probability, target)

    def add_background(self, background: Mapping[str, float]) -> None:
        if not background:
            return
        automaton, plain = self._automaton, self._states[()]
        before, after = automaton.new_state(), automaton.new_state(-math.log(BACKGROUND_ENDS))
        automaton.add_arc(plain, EPSILON, -math.log(BACKGROUND_PROBABILITY), before)
        pairs = common_pairs(background)
        states = {word: automaton.new_state() for word in pairs}
        for source, words in [
            (before, background),
            *zip(states.values(), pairs.values(), strict=True),
        ]:
            for word, probability in words.items():
                automaton.add_arc(source, word, -math.log(probability), states.get(word, after))
        for state in states.values():
            automaton.add_arc(state, EPSILON, 0.0, after)
        automaton.add_arc(after, EPSILON, -math.log(BACKGROUND_GOES_ON), before)
        automaton.add_arc(after, EPSILON, -math.log(1 - BACKGROUND_GOES_ON), plain)

    def grammar(self, questions: Iterable[str | None], spelled: list[str | None]) -> Grammar:
        automaton, silent = self._automaton, -math.log(NO_WORDS_PROBABILITY)
        starts = {asked: self._state_after((START, _question_token(asked))) for asked in questions}
        root = automaton.new_state(silent)
        for start in starts.values():
            automaton.add_arc(root, EPSILON, 0.0, start)
            automaton.final_costs[start] = silent
            # A caller may ignore any question, and say what they would have said unasked.
            if start != starts.get(None, start):
                automaton.add_arc(start, EPSILON, -math.log(MIN_BACKOFF), starts[None])
        words = automaton.words
        return Grammar(automaton.fst(root), words, starts, spelled, word_endings(words))

    def _state_after(self, tokens: Ngram) -> int:
        while tokens not in self._states:
            tokens = tokens[1:]
        return self._states[tokens]

    def _entry(self, token: str, target: int) -> int:
        """Where a copy of the class begins that leads to `target`."""
        if (token, target) not in self._entries:
            entry = self._entries[token, target] = self._automaton.new_state()
            if token == spelling.TOKEN:
                self._speller.add_letters(self._automaton, entry, target)
            elif token == spelling.CUED_TOKEN:
                cues = cue_words(common_words(POSSIBLE_CUES, self._vocabulary), self._vocabulary)
                self._speller.add_cued_letters(self._automaton, entry, cues, target)
            else:
                self._automaton.add_phrases(entry, self._classes[token], target)
        return self._entries[token, target]
