"""Decoding with Vosk."""

import json
import math
from pathlib import Path
from types import ModuleType

from atisline.audio.clip import Samples
from atisline.errors import UserError
from atisline.imports import standing_in
from atisline.recognizer.engine import SAMPLE_RATE, Alternatives, Words
from atisline.recognizer.grammar import Grammar

with standing_in("requests", ModuleType("requests")):  # 5 MB, for downloads that it never makes
    import vosk

MAX_ALTERNATIVES = 30
# An alternative's "confidence" is its acoustic score plus this much of the graph's.
GRAPH_SCALE = 0.9
ERRORS_ONLY = -2


class VoskEngine:
    def __init__(self, folder: Path, grammar: Grammar, original: Path) -> None:
        """`folder` is what `vosk_graph` made of the `original` model."""
        vosk.SetLogLevel(ERRORS_ONLY)
        try:
            self._model = vosk.Model(str(folder))
        except Exception as error:  # Vosk raises nothing narrower
            raise UserError(f"the Vosk model in {original} is damaged") from error
        self._grammar = grammar

    def decode(self, _asked: str | None) -> "VoskDecoding":
        return VoskDecoding(self._model, self._grammar)


class VoskDecoding:
    def __init__(self, model: vosk.Model, grammar: Grammar) -> None:
        self._recognizer = vosk.KaldiRecognizer(model, SAMPLE_RATE)
        self._recognizer.SetMaxAlternatives(MAX_ALTERNATIVES)
        self._grammar = grammar

    def feed(self, samples: Samples) -> None:
        self._recognizer.AcceptWaveform(samples.tobytes())

    def partial(self) -> Words:
        return tuple(json.loads(self._recognizer.PartialResult()).get("partial", "").split())

    def finish(self) -> Alternatives:
        entries = json.loads(self._recognizer.FinalResult()).get("alternatives", [])
        sentences = [tuple(entry["text"].split()) for entry in entries]
        language_scores = self._grammar.log_probabilities(sentences, self._grammar.fst.start)
        return {
            words: entry["confidence"] - GRAPH_SCALE * language
            for words, entry, language in zip(sentences, entries, language_scores, strict=True)
            if language > -math.inf
        }
