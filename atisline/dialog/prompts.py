"""A line's wording, read from the TOML files in its prompts folder.

A prompt is text with `{placeholders}`. A `|` ends a phrase: the piece that is synthesized, and
cached, on its own. A prompt with a `one` and an `other` form is chosen by its `{count}`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from atisline.dialog import saying
from atisline.dialog.saying import Words
from atisline.dialog.turns import Phrase
from atisline.errors import UserError
from atisline.toml_file import read_toml

Filler = Words | str | int

PLACEHOLDER = re.compile(r"\{(\w+)\}")
PLURAL_FORM = re.compile(r"\.(one|other)$")
PRONOUNCE = "pronounce."
WORD_LIST = "words."
NEVER_SAID = (WORD_LIST, "console.")
WORD = re.compile(r"\w+")


class Prompts:
    def __init__(
        self, folder: Path, originals: Sequence[Path], constants: Mapping[str, Words]
    ) -> None:
        """What `folder` lacks comes from `originals`, so an old copy works in a later release.

        `constants` are placeholders that every prompt may use.
        """
        self._constants = constants
        self.templates = {name: text for _, name, text in _read_folders(*originals)}
        allowed: dict[str, set[str]] = {}
        for name, text in self.templates.items():
            family = PLURAL_FORM.sub("", name)
            allowed.setdefault(family, set(constants)).update(PLACEHOLDER.findall(text))
        for path, name, text in _read_folders(folder):
            if not name.startswith(PRONOUNCE):
                if name not in self.templates:
                    raise UserError(f"{path}: there is no prompt named {name}")
                _check(text, allowed[PLURAL_FORM.sub("", name)], f"{path}: prompt {name}")
                if self.templates[name] and not text.strip(" |"):
                    raise UserError(f"{path}: prompt {name} is empty")
            self.templates[name] = text
        self._sounds = {
            name.removeprefix(PRONOUNCE): self.templates.pop(name)
            for name in list(self.templates)
            if name.startswith(PRONOUNCE)
        }
        spellings = "|".join(map(re.escape, sorted(self._sounds, key=len, reverse=True)))
        self._mispronounced = re.compile(rf"(?<!\w)(?:{spellings or '(?!)'})(?!\w)")

    def define(self, **constants: Words) -> None:
        """Give the values of placeholders that are the same in every call of this line."""
        self._constants = {**self._constants, **constants}

    def has(self, name: str) -> bool:
        return bool(self.templates.get(name))

    def say(self, name: str, /, **values: Filler) -> Words:
        """The prompt with its values, which are never themselves read as a template."""
        if name not in self.templates:
            name += ".one" if values.get("count") == 1 else ".other"
        fillers = {**self._constants, **values}
        pieces = self.templates[name].split("|")
        return saying.joined(self._filled(piece, fillers) for piece in pieces)

    def is_made_of(self, text: str, *lists: str) -> bool:
        """Whether the caller said no word but those in these of the line's word lists."""
        allowed = " ".join(self.templates.get(WORD_LIST + name, "") for name in lists)
        return set(WORD.findall(text.lower())) <= set(WORD.findall(allowed.lower()))

    def fixed_phrases(self) -> Iterator[Phrase]:
        """Every phrase that is the same in every call, in the order of the files."""
        for name, template in self.templates.items():
            for piece in () if name.startswith(NEVER_SAID) else template.split("|"):
                if set(PLACEHOLDER.findall(piece)) <= self._constants.keys():
                    yield from self._filled(piece, self._constants)

    def _filled(self, piece: str, fillers: Mapping[str, Filler]) -> Words:
        parts = PLACEHOLDER.split(piece)  # text and placeholders' names, by turns
        filled = saying.glued(
            *(_as_words(fillers[part]) if at % 2 else part for at, part in enumerate(parts))
        )
        return tuple(self._tidied(phrase) for phrase in filled if phrase.spoken.strip(" .,"))

    def _tidied(self, phrase: Phrase) -> Phrase:
        spoken = self._mispronounced.sub(lambda match: self._sounds[match[0]], phrase.spoken)
        return replace(phrase, text=" ".join(phrase.text.split()), spoken=" ".join(spoken.split()))


def _as_words(value: Filler) -> Words:
    if isinstance(value, int):
        return saying.number(value)
    return saying.name(value) if isinstance(value, str) else value


def _read_folders(*folders: Path) -> Iterator[tuple[Path, str, str]]:
    found: dict[str, Path] = {}
    for path in (path for folder in folders for path in sorted(folder.glob("[!.]*.toml"))):
        for name, text in _flattened(read_toml(path), ""):
            if not isinstance(text, str):
                raise UserError(f"{path}: prompt {name} must be text in quotes")
            if found.setdefault(name, path) != path:
                raise UserError(f"{path}: prompt {name} is also in {found[name].name}")
            yield path, name, text


def _flattened(table: Mapping[str, object], prefix: str) -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict) and prefix.count(".") < 4:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _check(template: str, allowed: set[str], where: str) -> None:
    if re.search("[{}]", PLACEHOLDER.sub("", template)):
        raise UserError(f"{where} has a brace that is not part of a placeholder like {{name}}")
    if unknown := set(PLACEHOLDER.findall(template)) - allowed:
        known = ", ".join(f"{{{name}}}" for name in sorted(allowed))
        raise UserError(f"{where} has {{{min(unknown)}}}, but can use only {known}")
