"""The files that `train --values` takes: more values than a corpus happens to mention."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from atisline import spreadsheet
from atisline.errors import UserError
from atisline.models.example import Example
from atisline.models.sentence import sentence_of
from atisline.models.value_classes import Lists, slot_type
from atisline.models.words import spoken

MAX_VALUES = 1_000_000
MAX_VALUE_LENGTH = 200
_TABLES = (".csv", ".tsv")


def read_value_files(paths: Sequence[Path], examples: Sequence[Example]) -> Lists:
    """Each file's values, under the kind of slot that its name or else its content points to."""
    mentioned: dict[str, set[str]] = defaultdict(set)
    for sentence in map(sentence_of, examples if paths else ()):
        for slot, words in sentence.fillings():
            mentioned[slot_type(slot)].add(" ".join(words))
    lists: Lists = {}
    for path in paths:
        values: dict[str, float] = {}
        for line, written, weight in _entries(path):
            if len(written) > MAX_VALUE_LENGTH or len(values) == MAX_VALUES:
                raise UserError(
                    f"{path}, line {line}: a list has at most {MAX_VALUES:,} values, one a line,"
                    f" of at most {MAX_VALUE_LENGTH} characters"
                )
            if phrase := " ".join(spoken(written)):
                values[phrase] = weight
        if not values:
            raise UserError(f"{path} has no values")
        lists.setdefault(_class_of(path, values, mentioned), {}).update(values)
    return lists


def _entries(path: Path) -> Iterator[tuple[int, str, float]]:
    if path.suffix.lower() in _TABLES:
        for row in spreadsheet.read_rows(path, ["value"], ["weight"]):
            if not (row["value"].lower() == "total" and row["weight"]):  # a spreadsheet's sum
                yield row.line, row["value"], _weight(row)
        return
    for line, text in enumerate(spreadsheet.read_lines(path), start=1):
        if text.lstrip().startswith(("{", "[")):
            raise UserError(f"{path}, line {line}: write one value a line, not JSON")
        if not text.startswith(spreadsheet.COMMENT):
            yield line, text.strip(), 1.0


def _weight(row: spreadsheet.Row) -> float:
    try:
        weight = float(row["weight"] or 1)
    except ValueError:
        weight = math.nan
    if not 0 < weight < math.inf:
        raise row.error(f"the weight {row['weight']!r} is not a positive number such as 2 or 0.5")
    return weight


def _class_of(path: Path, values: dict[str, float], mentioned: dict[str, set[str]]) -> str:
    name = slot_type(path.stem)
    by_key = {spreadsheet.column_key(kind): kind for kind in mentioned}
    if not mentioned or spreadsheet.column_key(name) in by_key:
        return by_key.get(spreadsheet.column_key(name), name)
    shared = {kind: len(phrases & values.keys()) for kind, phrases in mentioned.items()}
    best, second, *_ = *sorted(shared.values(), reverse=True), 0
    if best <= 2 * second:
        raise UserError(
            f"cannot tell which slot {path} has values for: name the file after one of"
            f" {', '.join(sorted(mentioned))}"
        )
    return max(shared, key=shared.__getitem__)
