"""Settings as command-line flags, layered over the variables and the TOML file."""

import difflib
import functools
import inspect
import os
from collections.abc import Callable
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic import BaseModel, SecretStr, ValidationError
from pydantic.fields import FieldInfo

from atisline.errors import UserError, describe_invalid
from atisline.models.label_spelling import respelled
from atisline.server.settings import GeneralSettings, ServeSettings

NAMES_OR_PATHS = ("line", "voice")


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the command's `settings` parameter by one flag for each field of its class."""
    own = dict(inspect.signature(command).parameters)
    model: type[BaseModel] = own.pop("settings").annotation
    flags = [_flag(model, name, field) for name, field in model.model_fields.items()]
    config = typer.Option(envvar="ATISLINE_CONFIG", help="A TOML file of settings.")

    @functools.wraps(command)
    def run(config: Path | None, **arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in model.model_fields}
        given = {name: value for name, value in given.items() if value is not None}
        settings = _validated(model, given, config)
        if isinstance(settings, GeneralSettings) and not os.access(Path(__file__).parent, os.W_OK):
            # numba would try the home folder next, and fail for a service's user who has none.
            os.environ.setdefault("NUMBA_CACHE_DIR", str(settings.cache_dir / "kernels"))
        command(settings=settings, **arguments)

    parameters = [*own.values(), _keyword("config", Annotated[Path | None, config]), *flags]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _keyword(name: str, annotation: object) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=None, annotation=annotation)


def _flag(model: type[BaseModel], name: str, field: FieldInfo) -> inspect.Parameter:
    """A flag that only collects text, so that every source is checked by the same model."""
    group = next(base for base in reversed(model.__mro__) if name in inspect.get_annotations(base))
    option = typer.Option(
        envvar=f"ATISLINE_{name.upper()}",
        show_envvar=False,
        help=field.description,
        metavar="|".join(_choices(field)) or "VALUE",
        show_default=str(field.default) if field.default and not field.default_factory else False,
        rich_help_panel=group.__name__.replace("Settings", " settings"),
    )
    if field.annotation is bool:
        return _keyword(name, Annotated[bool | None, option])
    if _is_list(field):
        return _keyword(name, Annotated[list[str] | None, option])
    return _keyword(name, Annotated[str | None, option])


def _kinds(field: FieldInfo) -> list[object]:
    """The field's type, and all that it is made of."""
    kinds: list[object] = [field.annotation]
    for kind in kinds:
        kinds += get_args(kind)
    return kinds


def _choices(field: FieldInfo) -> list[str]:
    """Empty unless the field takes one of a few words."""
    for kind in _kinds(field):
        if isinstance(kind, type) and issubclass(kind, Enum):
            return [choice.value for choice in kind]
        if get_origin(kind) is Literal:
            return list(get_args(kind))
    return []


def _is_list(field: FieldInfo) -> bool:
    return any(get_origin(kind) in (list, tuple, frozenset) for kind in _kinds(field))


def _validated(model: type[BaseModel], given: dict[str, object], config: Path | None) -> BaseModel:
    """`given` holds the flags and variables."""
    in_file = _read_config(config) if config else {}
    values = {}
    for name, field in model.model_fields.items():
        if name in given:
            values[name] = _as_meant(given[name], field, Path())
        elif config and name in in_file:
            values[name] = _as_meant(in_file[name], field, config.parent)

    def label(name: str) -> str:
        is_in_file = name in in_file and name not in given
        return f"{config}: {name}" if is_in_file else f"--{name.replace('_', '-')}"

    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise UserError(describe_invalid(error, label)) from error


def _as_meant(value: object, field: FieldInfo, folder: Path) -> object:
    """No shell expands the ~ in a file or a variable, and a list may be written with commas."""
    if Path in _kinds(field) and isinstance(value, str):
        return _path(value, folder)
    if isinstance(value, str) and (choices := _choices(field)):
        return respelled(value, choices)
    if not _is_list(field):
        return value
    items = value if isinstance(value, list) else [value]
    if SecretStr in _kinds(field):
        return items
    return [part for item in items for part in str(item).replace(",", " ").split()]


def _path(text: str, folder: Path) -> Path:
    try:
        return folder / Path(text).expanduser()
    except RuntimeError:
        raise UserError(f"{text}: there is no such home folder") from None


def _read_config(path: Path) -> dict[str, object]:
    from atisline.lines.folders import built_in_lines
    from atisline.toml_file import read_settings

    values = read_settings(path)
    if unknown := sorted(values.keys() - ServeSettings.model_fields.keys()):
        similar = difflib.get_close_matches(unknown[0], ServeSettings.model_fields, n=1)
        hint = f". Is it meant to be {similar[0]}?" if similar else ""
        raise UserError(f"{path}: no such setting: {', '.join(unknown)}{hint}")
    for name in NAMES_OR_PATHS:
        value = values.get(name)
        if isinstance(value, str) and value not in built_in_lines():
            beside = _path(value, path.parent.absolute())
            values[name] = str(beside) if beside.exists() else value
    return values
