"""Corpus files, which are JSON Lines with one example a line, and files of plain sentences."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar
from unicodedata import normalize

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, ValidationError, model_validator

from atisline.errors import UserError, describe_invalid
from atisline.models.bio import OUTSIDE
from atisline.models.example import OUT_OF_SCOPE, Example
from atisline.models.label_spelling import folded, respelled, with_folded_keys
from atisline.models.meaning import CONFIRM, MAX_HYPOTHESES, MAX_TEXT_LENGTH
from atisline.spreadsheet import COMMENT, read_rows

MAX_FILE_BYTES = 500_000_000
MAX_LINE_CHARACTERS = 100_000
MAX_LINES = 1_000_000

_STARTS_AS_JSON = re.compile(r'[\s\[]*\{\s*"')

_Line = TypeVar("_Line")
_Name = Annotated[str, Field(max_length=200), AfterValidator(lambda name: normalize("NFC", name))]
_Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]


class _Row(BaseModel, str_strip_whitespace=True, coerce_numbers_to_str=True):
    text: _Text = ""
    act: _Name | None = None
    tags: list[_Name] | None = None
    asked: _Name | None = None
    group: _Name | None = None
    audio: str | None = None
    nbest: Annotated[list[tuple[_Text, FiniteFloat]], Field(max_length=MAX_HYPOTHESES)] | None = (
        None
    )

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return with_folded_keys(fields)

    @model_validator(mode="after")
    def _check(self) -> Self:
        tokens = self.text.split()
        if not (tokens or self.audio or self.nbest):
            raise ValueError('"text" is missing or empty')
        if self.tags is not None and len(self.tags) != len(tokens):
            raise ValueError(f"{len(self.tags)} tags for {len(tokens)} space-separated tokens")
        for tag in self.tags or ():
            if tag != OUTSIDE and not (tag.startswith(("B-", "I-")) and tag[2:]):
                raise ValueError(f"the tag {tag!r} is not O, B-slot or I-slot")
        return self


def read_corpus(path: Path) -> list[Example]:
    """Every example in the file. The first bad line is a UserError that names it."""
    return _checked(path, _lines(_read_text(path)), _fields)


def read_sentences(path: Path) -> list[Example]:
    """From a corpus file, a table with a column `text`, or plain text with a sentence a line."""
    text = _read_text(path)
    if path.suffix.lower() in (".jsonl", ".json") or _STARTS_AS_JSON.match(text):
        return _checked(path, _lines(text), _fields)
    if path.suffix.lower() in (".csv", ".tsv"):
        rows = read_rows(path, ["text"], ["act"])
        return _checked(path, ((row.line, row.cells) for row in rows if row["text"]), dict)
    lines = ((number, line) for number, line in _lines(text) if not line.startswith(COMMENT))
    return _checked(path, lines, lambda line: {"text": line})


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _checked(
    path: Path, lines: Iterable[tuple[int, _Line]], fields_of: Callable[[_Line], dict[str, Any]]
) -> list[Example]:
    examples = []
    spellings: dict[tuple[str, str], str] = {}
    for number, line in lines:
        try:
            examples.append(_example(fields_of(line), path.parent))
            _check_spelling(examples[-1], spellings)
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {_cause(error)}") from error
    if not examples:
        raise UserError(f"{path} has no examples")
    return examples


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path} is larger than {MAX_FILE_BYTES // 1_000_000} MB")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {number}: not UTF-8; save the file as UTF-8") from error
    if text.count("\n") > MAX_LINES:
        raise UserError(f"{path} has over {MAX_LINES:,} lines: give a sample of them")
    return text


def _fields(line: str) -> dict[str, Any]:
    if len(line) > MAX_LINE_CHARACTERS:
        raise ValueError(f"longer than {MAX_LINE_CHARACTERS} characters; write one example a line")
    try:
        fields = json.loads(line)
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    if not isinstance(fields, dict):
        raise ValueError('not an object such as {"text": "hello", "act": "greet"}')
    return fields


def _example(fields: dict[str, Any], folder: Path) -> Example:
    row = _Row.model_validate(fields)
    return Example(
        text=row.text,
        act=respelled(row.act, [OUT_OF_SCOPE]) if row.act else None,
        tags=None if row.tags is None else tuple(row.tags),
        asked=respelled(row.asked, [CONFIRM]) if row.asked else None,
        group=row.group or None,
        audio=folder / row.audio if row.audio else None,
        nbest=tuple(row.nbest or ()),
    )


def _check_spelling(example: Example, spellings: dict[tuple[str, str], str]) -> None:
    """Two spellings of one name would be learned as two that cannot be told apart."""
    slots = [tag[2:] for tag in example.tags or () if tag != OUTSIDE]
    for kind, names in (("act", [example.act]), ("slot", [example.asked, *slots])):
        for name in filter(None, names):
            key = kind, folded(name).rstrip(".")
            if (first := spellings.setdefault(key, name)) != name:
                raise ValueError(f"the {kind} {name!r} is spelled {first!r} on an earlier line")


def _cause(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not one JSON object a line: {error.msg} at column {error.colno}"
    if isinstance(error, ValidationError):
        return describe_invalid(error)
    return str(error)
