"""Opening a line's side of the conversation, from its line.toml and its prompts."""

import importlib
import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, get_args

from pydantic import ValidationError
from sqlalchemy import Engine

from atisline.dialog import saying
from atisline.dialog.agent import Agent
from atisline.dialog.hours import Hours
from atisline.dialog.manager import Manager
from atisline.dialog.prompts import Prompts
from atisline.dialog.replies import People
from atisline.dialog.turns import Dialog
from atisline.errors import UserError, describe_invalid
from atisline.lines.folders import BUILT_IN, COMMON, PROMPTS, SETTINGS_FILE
from atisline.lines.settings import LineSettings
from atisline.toml_file import check_format, read_settings

FORMAT = 1


class LineAgent(Agent[Any], Protocol):
    """The class `Agent` in a built-in line's module `agent.agent`."""

    takes_bookings: bool

    def version(self) -> int:
        """Cheap to ask for. It changes when `values` may have."""

    def values(self) -> Mapping[str, Sequence[Mapping[str, str]]]:
        """The names in the database, as `Line.with_values` takes them."""

    def running(self) -> AbstractContextManager[None]:
        """The line's background work, such as its webhook, goes on while this is open."""


@dataclass(frozen=True)
class Profile:
    """What the console says of a line."""

    about: str
    examples: tuple[str, ...]
    rows: str
    no_rows: str
    takes_bookings: bool


@dataclass(frozen=True)
class OpenDialog:
    dialog: Dialog[Any]
    agent: LineAgent
    profile: Profile


def read_line_settings(folder: Path, overrides: LineSettings) -> LineSettings:
    """The folder's line.toml, under those of `overrides` that were really given."""
    path = folder / SETTINGS_FILE
    table = _read_table(path) if path.exists() else {}
    own = {key: value for key, value in table.items() if key not in ("format", "actions")}
    if unknown := own.keys() - LineSettings.model_fields.keys():
        raise UserError(f"{path}: no such setting: {', '.join(sorted(unknown))}")
    given = overrides.model_fields_set & LineSettings.model_fields.keys()
    for name, value in own.items():
        if Path in get_args(LineSettings.model_fields[name].annotation):
            own[name] = folder / Path(str(value)).expanduser()
    own |= {name: getattr(overrides, name) for name in given}
    own["company"] = own.get("company") or re.sub("[-_]", " ", folder.name).title()
    try:
        return LineSettings.model_validate(own)
    except ValidationError as error:
        raise UserError(f"{path}: {describe_invalid(error)}") from None


def read_prompts(folder: Path, settings: LineSettings) -> Prompts:
    constants = {
        "company": saying.name(settings.company),
        "contact": saying.contact(settings.contact or ""),
    }
    originals = [COMMON / PROMPTS, BUILT_IN / actions_of(folder) / PROMPTS]
    return Prompts(folder / PROMPTS, originals, constants)


def open_dialog(folder: Path, settings: LineSettings, engine: Engine) -> OpenDialog:
    prompts = read_prompts(folder, settings)
    module = importlib.import_module(f"{__package__}.{actions_of(folder)}.agent.agent")
    agent: LineAgent = module.Agent(folder, settings, prompts, engine)
    hours = Hours.parse(settings.agent_hours) if settings.agent_hours else None
    people = People(settings.agent_address, hours, bool(settings.contact))
    greeting = saying.words(settings.greeting) if settings.greeting else prompts.say("welcome")
    if settings.record_audio:  # first, so that a caller who interrupts has heard it
        greeting = prompts.say("recorded") + greeting
    return OpenDialog(Manager(agent, prompts, people, greeting), agent, _profile(prompts, agent))


def _profile(prompts: Prompts, agent: LineAgent) -> Profile:
    about, rows, no_rows = (
        saying.text_of(saying.capitalized(prompts.say(f"console.{name}")))
        for name in ("about", "rows", "no_rows")
    )
    examples = tuple(phrase.text for phrase in prompts.say("console.examples"))
    return Profile(about, examples, rows, no_rows, agent.takes_bookings)


def actions_of(folder: Path) -> str:
    """The built-in line whose code runs the folder. A folder never brings code of its own."""
    path = folder / SETTINGS_FILE
    if not path.exists():
        raise UserError(
            f"{folder} has no {SETTINGS_FILE}, so it can understand sentences but cannot hold a "
            "call. See docs/new-line.md"
        )
    actions = _read_table(path).get("actions")
    known = sorted(module.parent.parent.name for module in BUILT_IN.glob("*/agent/agent.py"))
    if actions not in known:
        raise UserError(f"{path}: actions must be one of: {', '.join(known)}")
    return str(actions)


def _read_table(path: Path) -> dict[str, object]:
    table = read_settings(path)
    check_format(table, FORMAT, path)
    return table
