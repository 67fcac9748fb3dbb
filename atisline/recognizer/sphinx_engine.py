"""Decoding with pocketsphinx, whose model comes in its wheel."""

import math
import random
from collections import Counter
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue

import pocketsphinx

from atisline.audio.clip import Samples
from atisline.models.ngram import START, UNKNOWN, NgramModel, estimate
from atisline.recognizer.engine import Alternatives, Words
from atisline.recognizer.grammar import Grammar

MAX_PATHS = 60
SAMPLED_SENTENCES = 40_000
# Scores come shifted by ten bits, and with the language model's weighted 6.5 times.
SCORE_SCALE = 1024 / 6.5
BEST_PATH_BONUS = 1.0
# pocketsphinx takes no higher order.
ORDER = 3


def write_model(grammar: Grammar, pronunciations: dict[str, list[str]], folder: Path) -> None:
    """pocketsphinx searches n-grams over words only, so one is fitted to the grammar's samples."""
    words = grammar.words[1:]
    entries = [entry for word in words for entry in pronunciations[word]]
    (folder / "words.dict").write_text("\n".join([*entries, ""]), encoding="utf-8")
    sentences = Counter(islice(grammar.samples(random.Random(0)), SAMPLED_SENTENCES))
    sentences.update((word,) for word in words)
    (folder / "words.arpa").write_text(_arpa(estimate(sentences, ORDER)), encoding="utf-8")


def _arpa(model: NgramModel) -> str:
    sections: list[list[str]] = [[] for _ in range(model.order)]
    for ngram, log_probability in {(START,): -99.0, **model.log_probabilities}.items():
        if ngram != (UNKNOWN,):
            line = f"{log_probability / math.log(10):.4f} {' '.join(ngram)}"
            if ngram in model.log_backoffs:
                line += f" {model.log_backoffs[ngram] / math.log(10):.4f}"
            sections[len(ngram) - 1].append(line)
    lines = ["\\data\\", *(f"ngram {n}={len(section)}" for n, section in enumerate(sections, 1))]
    for length, section in enumerate(sections, 1):
        lines += ["", f"\\{length}-grams:", *section]
    return "\n".join([*lines, "", "\\end\\", ""])


class SphinxEngine:
    def __init__(self, folder: Path, grammar: Grammar) -> None:
        self._folder = folder
        self._grammar = grammar
        # A decoder takes long to load, so they are kept and lent out.
        self._idle: SimpleQueue[pocketsphinx.Decoder] = SimpleQueue()
        self._idle.put(self._load())

    def decode(self, _asked: str | None) -> "SphinxDecoding":
        return SphinxDecoding(self)

    def search(self, sound: bytes) -> Alternatives:
        try:
            decoder = self._idle.get_nowait()
        except Empty:
            decoder = self._load()
        decoder.reinit_feat()  # forgets the last caller's noise
        decoder.start_utt()
        decoder.process_raw(sound, full_utt=True)
        decoder.end_utt()
        totals = _totals(decoder)
        self._idle.put(decoder)
        language_scores = self._grammar.log_probabilities(list(totals), self._grammar.fst.start)
        return {
            words: total - language
            for (words, total), language in zip(totals.items(), language_scores, strict=True)
            if language > -math.inf
        }

    def _load(self) -> pocketsphinx.Decoder:
        language_model, dictionary = self._folder / "words.arpa", self._folder / "words.dict"
        return pocketsphinx.Decoder(
            lm=str(language_model), dict=str(dictionary), fwdflat=False, loglevel="FATAL"
        )


def _totals(decoder: pocketsphinx.Decoder) -> dict[Words, float]:
    """Each sentence's whole score, best first."""
    if not (best := decoder.hyp()):
        return {}
    scores: dict[Words, float] = {}
    for path in islice(decoder.nbest() or (), MAX_PATHS):
        if path and path.score:
            scores.setdefault(tuple(path.hypstr.split()), math.log(path.score) * SCORE_SCALE)
    # The N-best search is rougher than the one that found the best path, and may even miss it.
    scores[tuple(best.hypstr.split())] = max(scores.values(), default=0.0) + BEST_PATH_BONUS
    return dict(sorted(scores.items(), key=lambda entry: -entry[1]))


class SphinxDecoding:
    """It searches only at the end: without the mean of the whole sound, most words are lost."""

    def __init__(self, engine: SphinxEngine) -> None:
        self._engine = engine
        self._sound = bytearray()

    def feed(self, samples: Samples) -> None:
        self._sound += samples.tobytes()

    def partial(self) -> Words:
        return ()

    def finish(self) -> Alternatives:
        return self._engine.search(bytes(self._sound))
