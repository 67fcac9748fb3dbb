"""Reading the TOML files that operators write."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from atisline.errors import UserError, describe_invalid

Model = TypeVar("Model", bound=BaseModel)

MAX_FILE_BYTES = 1_000_000


def read_toml(path: Path) -> dict[str, object]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise UserError(f"cannot read {path}: {error}") from error


def read_settings(path: Path) -> dict[str, object]:
    """A key may be written as its flag or its variable is: time-zone, TIME_ZONE."""
    return {key.lower().replace("-", "_"): value for key, value in read_toml(path).items()}


def check_format(table: Mapping[str, object], known: int, path: Path) -> None:
    if str(table.get("format", known)) != str(known):
        raise UserError(f"{path}: this release reads only format {known}: upgrade atisline")


def validated(model: type[Model], table: Mapping[str, object], path: Path) -> Model:
    """The error names the key in full: slots.origin.kind."""
    try:
        return model.model_validate(table)
    except ValidationError as error:
        where = error.errors()[0]["loc"]
        key, cause = ".".join(map(str, where)), describe_invalid(error, depth=len(where))
        raise UserError(": ".join(filter(None, (str(path), key, cause)))) from None
