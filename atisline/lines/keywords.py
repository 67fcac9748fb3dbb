"""values/keywords.csv: the few values of a slot like `cabin`, and the wordings of each."""

import re
from pathlib import Path

from atisline.lines.canonical.candidate import Words
from atisline.lines.canonical.phrases import Phrases
from atisline.lines.templates import (
    Choice,
    Template,
    TemplateError,
    parse_template,
    spoken_wordings,
)
from atisline.models.meaning import Value
from atisline.spreadsheet import Row, read_rows


class Keywords:
    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self._templates: list[tuple[Value, Template]] = []
        values: dict[Words, Value] = {}
        for row in rows:
            value = _typed(row["value"])
            template, wordings = _wordings(row)
            self._templates.append((value, template))
            for words in wordings:
                if values.setdefault(words, value) != value:
                    raise row.error(f'"{" ".join(words)}" already means {values[words]}')
        self.phrases = Phrases(values)

    def template(self, value: str | None = None) -> Template:
        """The wordings of one value or of all; empty for a value that there is none of."""
        wanted = None if value is None else _typed(value)
        options = tuple(template for own, template in self._templates if wanted in (None, own))
        return (Choice(options, tuple(range(1, len(options) + 1))),) if options else ()


def read_keywords(path: Path) -> dict[str, Keywords]:
    rows: dict[str, list[Row]] = {}
    for row in read_rows(path, ("slot", "value", "phrases")) if path.exists() else ():
        if empty := next((column for column, cell in row.cells.items() if not cell), None):
            raise row.error(f"{empty} is empty")
        rows.setdefault(row["slot"].lower(), []).append(row)
    return {name: Keywords(its_rows) for name, its_rows in rows.items()}


def _wordings(row: Row) -> tuple[Template, list[Words]]:
    try:
        template = parse_template(row["phrases"])
        return template, spoken_wordings(template)
    except TemplateError as error:
        raise row.error(str(error)) from error


def _typed(value: str) -> Value:
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    return int(value) if re.fullmatch(r"0|-?[1-9]\d{0,8}", value) else value
