"""lookup.toml: which words stand for which columns of a line's table."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from atisline.dialog.prompts import PLACEHOLDER
from atisline.lines.canonical.candidate import Words
from atisline.lines.folders import MAPPING_FILE
from atisline.lines.lookup.concepts import Concept
from atisline.lines.lookup.query import Op, Query
from atisline.lines.tables.date_order import DateOrder
from atisline.lines.templates import TemplateError, parse_template, spoken_wordings
from atisline.toml_file import check_format, read_toml, validated

FORMAT = 1
MAX_COLUMNS = 50


def wordings(template: str) -> list[Words]:
    return spoken_wordings(parse_template(template))


def _readable(template: str) -> str:
    try:
        wordings(template)
    except TemplateError as error:
        raise ValueError(str(error)) from None
    return template


Wordings = Annotated[str, AfterValidator(_readable)]
"""Such as "(most|least) recent|newest"."""


class Kind(StrEnum):
    NAME = "name"
    NUMBER = "number"
    YEAR = "year"
    DATE = "date"
    FLAG = "flag"
    TEXT = "text"


TEMPORAL = (Kind.DATE, Kind.YEAR)


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Column(_Section):
    """Each key is described in docs/lookup.md."""

    kind: Kind = Kind.NAME
    header: str | None = None
    topic: str | None = None
    say: str | None = None
    words: Wordings = ""
    asks: Wordings = ""
    cues: Wordings = ""
    units: Wordings = ""
    more: Wordings = ""
    less: Wordings = ""
    most: Wordings = ""
    least: Wordings = ""
    yes: Wordings = ""
    no: Wordings = ""
    surnames: bool = False
    several: bool = False
    ahead: bool = False
    date_order: DateOrder | None = None

    @field_validator("kind", "date_order", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _says_its_value(self) -> Self:
        wanted = set() if self.kind is Kind.FLAG else {"value"}
        if self.say is not None and set(PLACEHOLDER.findall(self.say)) != wanted:
            raise ValueError(
                f"say must hold {'{value} and no other' if wanted else 'no'} placeholder"
            )
        return self


class TableMapping(_Section):
    format: int = FORMAT
    table: str
    one: str = Field("entry", pattern=r"\w")
    many: str = Field("entries", pattern=r"\w")
    words: Wordings = ""
    say: str | None = None
    similar: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    columns: dict[str, Column] = Field(min_length=1, max_length=MAX_COLUMNS)
    concepts: dict[Concept, Wordings] = {}
    means: dict[str, Wordings] = {}
    cannot: dict[str, Wordings] = {}

    @property
    def label(self) -> str:
        """The column that a row is called by."""
        return next(iter(self.columns))

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [name for name, column in self.columns.items() if column.kind in kinds]

    def called(self, name: str) -> str:
        return self.columns[name].topic or name.replace("_", " ")

    @model_validator(mode="after")
    def _names_its_own_columns(self) -> Self:
        for name in self.columns:
            if not is_free(name, [other for other in self.columns if other != name]):
                raise ValueError(
                    f"columns.{name}: choose another name, of small letters and _, and give "
                    "the table's own as header"
                )
        named = {"say": PLACEHOLDER.findall(self.say or ""), "similar": self.similar}
        for key, names in named.items():
            if unknown := set(names) - self.columns.keys():
                raise ValueError(f"{key}: there is no column {min(unknown)}")
        return self


def is_free(name: str, others: list[str]) -> bool:
    """Whether a column of this name would have slots of its own."""
    taken = {*Query.own_slots(), *(other + op for other in others for op in Op)}
    is_plain = re.fullmatch(r"[^\W\d_]\w*", name) and name.lower() == name
    return bool(is_plain) and name not in taken


def read_mapping(folder: Path) -> TableMapping:
    path = folder / MAPPING_FILE
    content = read_toml(path)
    check_format(content, FORMAT, path)
    return validated(TableMapping, content, path)
