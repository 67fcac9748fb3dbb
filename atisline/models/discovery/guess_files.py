"""Automatic labels, written beside the model for a person to check.

Both files are corpus files in which no line has an `act`, so a guess is never read back as a label.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from atisline.errors import UserError
from atisline.models.discovery.spreading import Guess
from atisline.models.example import Example
from atisline.models.sentence import Words, heard

AUTOMATIC_FILE = "automatic.jsonl"
REVIEW_FILE = "review.jsonl"


def write_guesses(examples: Sequence[Example], guesses: Mapping[int, Guess], out: Path) -> str:
    """A line for each different sentence, those most worth checking first. Gives a summary."""
    labelled = {_turn(example) for example in examples if example.act}
    firsts: dict[tuple[Words, str | None], int] = {}
    counts = Counter(firsts.setdefault(_turn(examples[index]), index) for index in guesses)
    ranked = sorted(counts, key=lambda index: -counts[index] * (1 - guesses[index].confidence))
    sure = [index for index in ranked if not guesses[index].is_doubtful]
    doubtful = [i for i in ranked if guesses[i].is_doubtful and _turn(examples[i]) not in labelled]
    for name, indices in ((AUTOMATIC_FILE, sure), (REVIEW_FILE, doubtful)):
        _write(out / name, (_fields(examples[i], guesses[i], counts[i]) for i in indices))
    return (
        f"Labelled {sum(counts[index] for index in sure):,} examples automatically: see"
        f" {out / AUTOMATIC_FILE}. {len(doubtful):,} doubtful sentences are in {out / REVIEW_FILE}:"
        ' fill in "act", and add those lines to the corpus.'
    )


def _turn(example: Example) -> tuple[Words, str | None]:
    return heard(example.text), example.asked


def _fields(example: Example, guess: Guess, count: int) -> dict[str, object]:
    return {
        "act": "",
        "text": example.text,
        **({"asked": example.asked} if example.asked else {}),
        "automatic_act": guess.act,
        "confidence": round(guess.confidence, 2),
        "runner_up": guess.runner_up,
        "count": count,
    }


def _write(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    try:
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        path.write_text("".join(lines), encoding="utf-8")
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from error
