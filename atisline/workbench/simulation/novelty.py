"""How many of the callers' sentences the line was trained on."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from atisline.cache import cached_folder, content_key
from atisline.lines.line import Line
from atisline.lines.source import read_source
from atisline.models.bio import OUTSIDE
from atisline.models.meaning import Hypothesis
from atisline.models.model import VERSION
from atisline.models.words import spoken, spoken_words
from atisline.workbench.simulation.calls import Call

SHORT_ANSWER_WORDS = 3
"""With no more words of its own than this, an answer cannot differ: "the second one, please"."""
VALUE = "*"
SENTENCES_FILE = "sentences.json"


@dataclass(frozen=True)
class Novelty:
    short_answers: int
    sentences: int
    in_training: int
    """Of the sentences, word for word."""
    in_training_but_for_values: int


def measure_novelty(calls: Iterable[Call], line: Line, today: date, cache_dir: Path) -> Novelty:
    texts, shapes = _trained_on(line, cache_dir)
    said = [
        (spoken(text), _shape(text, line.understand([Hypothesis(text)], turn.asked, today).tags))
        for call in calls
        for turn in call.exchanges[: call.turns]
        if isinstance(text := turn.move, str) and text
    ]
    long = [one for one in said if sum(word != VALUE for word in one[1]) > SHORT_ANSWER_WORDS]
    return Novelty(
        short_answers=len(said) - len(long),
        sentences=len(long),
        in_training=sum(words in texts for words, _ in long),
        in_training_but_for_values=sum(shape in shapes for _, shape in long),
    )


def _trained_on(line: Line, cache_dir: Path) -> list[set[tuple[str, ...]]]:
    """The training sentences and their shapes. Expanding the templates takes seconds."""
    source = read_source(line.folder)

    def write(folder: Path) -> None:
        examples = source.examples()
        texts = {spoken(example.text) for example in examples}
        shapes = {_shape(example.text, example.tags or ()) for example in examples}
        (folder / SENTENCES_FILE).write_text(json.dumps([list(texts), list(shapes)]))

    folder = cached_folder(cache_dir / "novelty" / content_key([VERSION, source.key()]), write)
    return [set(map(tuple, own)) for own in json.loads((folder / SENTENCES_FILE).read_text())]


def _shape(text: str, tags: Sequence[str]) -> tuple[str, ...]:
    """The words, with one mark for each run of values."""
    shape: list[str] = []
    for word in spoken_words(text):
        if not tags or tags[word.source] == OUTSIDE:
            shape.append(word.text)
        elif shape[-1:] != [VALUE]:
            shape.append(VALUE)
    return tuple(shape)
