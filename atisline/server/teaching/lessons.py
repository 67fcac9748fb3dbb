"""Teaching's work in other processes: training a model, and hearing with one.

The server imports this module only to name its functions, so heavy imports are inside them.
"""

import io
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from atisline.cache import content_key
from atisline.errors import UserError
from atisline.models.bio import runs_of
from atisline.models.example import OUT_OF_SCOPE, Example
from atisline.models.meaning import Hypothesis
from atisline.server.hearing import Hearing
from atisline.server.settings import Settings

if TYPE_CHECKING:
    from atisline.lines.line import Line
    from atisline.lines.source import LineSource
    from atisline.models.model import Model

COPIES = 30
"""Of each label, so that it weighs as much as one of the line's templates."""
HELD_OUT_EVERY = 3
LEAST_NEW_LABELS = 9
"""With fewer, those that could be held out would say too little to be worth a second training."""
FRESH_SENTENCES = 600


@dataclass(frozen=True)
class Taught:
    id: int
    base_key: str
    label_ids: Sequence[int]
    files: bytes


@dataclass(frozen=True)
class Syllabus:
    """What a label of this line can say."""

    acts: Sequence[str]
    slots: Sequence[str]
    base_key: str | None
    """None for a line without sentences, which cannot be retrained."""


@dataclass(frozen=True)
class Score:
    """Of `count` sentences, how many got the right act, and the right act and slots."""

    sentences: str
    count: int
    acts_before: int
    acts_after: int
    whole_before: int
    whole_after: int


def adopt(hearing: Hearing, taught: Taught | None) -> tuple[Syllabus, bool]:
    """Hear with the taught model if it was trained from the line as it is now, and tell if so."""
    line = hearing.understanding.line
    if line.interpreter is None:
        return Syllabus(line.acts, (), None), False
    source = line.interpreter.source
    key = _base_key(source)
    hearing.understanding.line = adopted = _with_taught(line, taught, key)
    return Syllabus(line.acts, sorted(source.slots.rules), key), adopted is not line


class Trainer:
    def __init__(self, settings: Settings) -> None:
        from atisline.lines.line import load_line

        self._line = load_line(settings.line, settings.cache_dir)
        self._method = settings.method
        if self._line.interpreter is None:
            raise UserError("this line has no sentences to train with: use atisline train")
        self._source = self._line.interpreter.source

    def train(
        self, labels: dict[int, Example], live: Taught | None, progress_file: Path
    ) -> tuple[Taught, list[Score]]:
        """A model of the line's sentences and all the labels, and how it compares with `live`."""
        key, own = _base_key(self._source), self._source.examples()
        before = _with_taught(self._line, live, key)
        labels = {number: label for number, label in labels.items() if self._fits(label)}
        if not labels:
            raise UserError("no label names acts and slots that the line still has")
        known = live.label_ids if live and before is not self._line else ()
        learned = {labels[number].group for number in known if number in labels}
        new = sorted({str(label.group) for label in labels.values() if label.group not in learned})
        held = set(new[::HELD_OUT_EVERY] if len(new) >= LEAST_NEW_LABELS else ())

        def taught(examples: list[Example], start: float, share: float) -> "Line":
            from atisline.models.training import train

            def report(_stage: str, done: float) -> None:
                progress_file.write_text(f"{start + share * done:.2f}", encoding="ascii")

            lists, classes = self._source.value_lists, self._source.slot_classes
            model = train(own + examples * COPIES, lists, slot_classes=classes, progress=report)
            return replace(self._line, model=model)

        every, scores, start = list(labels.values()), [], 0.5 * bool(held)
        if held:
            trial = taught([label for label in every if label.group not in held], 0.0, start)
            unseen = [label for label in every if label.group in held]
            scores.append(self._score("held_out_labels", unseen, before, trial))
        after = taught(every, start, 1 - start)
        scores.append(self._score("held_out_line", self._fresh([*own, *every]), before, after))
        scores.append(self._score("labels", every, before, after))
        return Taught(0, key, list(labels), _zipped(after.model)), scores

    def _fits(self, label: Example) -> bool:
        slots = {run.slot for run in runs_of(label.tags or ())}
        return label.act in self._line.acts and slots <= self._source.slots.rules.keys()

    def _fresh(self, trained: Sequence[Example]) -> list[Example]:
        """Further draws from the line's templates, in words that no training has held."""
        files = self._source.files
        more = [replace(sentence, draws=sentence.draws + 10) for sentence in files.sentences]
        drawn = replace(self._source, files=replace(files, sentences=more)).examples()
        seen = {example.text for example in trained}
        fresh = list({each.text: each for each in drawn if each.text not in seen}.values())
        return Random(0).sample(fresh, min(FRESH_SENTENCES, len(fresh)))

    def _score(self, name: str, examples: list[Example], before: "Line", after: "Line") -> Score:
        old, new = ([self._mark(line, each) for each in examples] for line in (before, after))
        acts = (sum(act for act, _ in marks) for marks in (old, new))
        whole = (sum(map(all, marks)) for marks in (old, new))
        return Score(name, len(examples), *acts, *whole)

    def _mark(self, line: "Line", example: Example) -> tuple[bool, bool]:
        heard = [Hypothesis(example.text)]
        meaning = line.understand(heard, example.asked, date.today(), self._method)
        if example.act == OUT_OF_SCOPE:
            return not meaning.accepted, True
        same = self._source.slots.acts.same
        is_act = meaning.act == example.act or (meaning.act in same and example.act in same)
        return meaning.accepted and is_act, runs_of(meaning.tags) == runs_of(example.tags or ())


def _base_key(source: "LineSource") -> str:
    from atisline.models.model import VERSION

    return content_key([VERSION, source.key()])


def _with_taught(line: "Line", taught: Taught | None, base_key: str) -> "Line":
    from atisline.models.model import Model

    if taught is None or taught.base_key != base_key:
        return line
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(io.BytesIO(taught.files)) as files,
    ):
        files.extractall(folder)
        try:
            return replace(line, model=Model.load(Path(folder)))
        except UserError:  # it can be trained again, and must not keep the line from starting
            return line


def _zipped(model: "Model") -> bytes:
    archive = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder))
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
            for path in Path(folder).iterdir():
                files.write(path, path.name)
    return archive.getvalue()
