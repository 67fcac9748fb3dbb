"""Sentence templates: `i (want|need) [a] flight to {destination} <politely>`.

(a|b)  one of them         [a]      perhaps           (3* a|b)  a three times as often
<name> a rule              [20% a]  that often        $name     a phrase of a value list
{slot} a value, tagged     {slot=value}  that value   {slot: words}  these words, tagged
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from atisline.lines.canonical.candidate import Words
from atisline.models.words import spoken

MAX_NESTING = 30
MAX_WORDINGS = 5000


class TemplateError(Exception):
    """A fault in a template. Whoever read the template adds the file and the line."""


@dataclass(frozen=True, slots=True)
class Choice:
    options: tuple["Template", ...]
    cumulative_weights: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Rule:
    name: str


@dataclass(frozen=True, slots=True)
class Listed:
    name: str


@dataclass(frozen=True, slots=True)
class Tagged:
    slot: str
    value: str | None = None
    words: "Template | None" = None


Part = str | Choice | Rule | Listed | Tagged
Template = tuple[Part, ...]

_TOKEN = re.compile(
    r"""<(?P<rule>\w+)>
    | \$(?P<list>[^\W\d]\w*)
    | \{\s*(?P<slot>\w+)\s*(?:=(?P<value>[^{}]+))?\}
    | \{\s*(?P<tag>\w+)\s*:
    | \[(?:(?P<percent>\d\d?)%\s)?
    | (?P<text>(?:[^][(){}<>|$]|\$(?![^\W\d]))+)
    | .""",
    re.VERBOSE,
)
_WEIGHT = re.compile(r"\s*([1-9]\d{0,5})\*\s")


def parse_template(text: str) -> Template:
    return _parse_group(_TOKEN.finditer(text), closer=None, depth=0)


def parts_of(template: Template) -> Iterator[Part]:
    """Every part, at any depth."""
    for part in template:
        yield part
        if isinstance(part, Choice):
            for option in part.options:
                yield from parts_of(option)
        elif isinstance(part, Tagged) and part.words:
            yield from parts_of(part.words)


def spoken_wordings(template: Template) -> list[Words]:
    texts = list(itertools.islice(every_wording(template), MAX_WORDINGS + 1))
    if len(texts) > MAX_WORDINGS:
        raise TemplateError(f"more than {MAX_WORDINGS:,} wordings")
    return list(dict.fromkeys(filter(None, map(spoken, texts))))


def every_wording(template: Template) -> Iterator[str]:
    """All that a template of plain words and choices can give, one at a time."""
    if not template:
        yield ""
        return
    # Halving keeps the recursion shallow however long the template is.
    if len(template) > 1:
        middle = len(template) // 2
        for start in every_wording(template[:middle]):
            yield from (start + end for end in every_wording(template[middle:]))
    elif isinstance(template[0], str):
        yield template[0]
    elif isinstance(template[0], Choice):
        for option in template[0].options:
            yield from every_wording(option)
    else:
        raise TemplateError("only words, (a|b) and [a] may stand here")


def _parse_group(tokens: Iterator[re.Match[str]], closer: str | None, depth: int) -> Template:
    if depth > MAX_NESTING:
        raise TemplateError(f"brackets are nested more than {MAX_NESTING} deep")
    options: list[list[Part]] = [[]]
    for token in tokens:
        if token.group() == closer:
            break
        if token.group() == "|":
            options.append([])
        else:
            options[-1].append(_parse_part(token, tokens, depth + 1))
    else:
        if closer:
            raise TemplateError(f'a closing "{closer}" is missing')
    weights, templates = zip(*map(_weighted, options), strict=True)
    if any(isinstance(part, str) and "*" in part for own in templates for part in own):
        raise TemplateError('a weight like "3* " can only start a choice')
    if len(options) == 1:
        return tuple(templates[0])
    return (Choice(templates, tuple(itertools.accumulate(weights))),)


def _parse_part(token: re.Match[str], tokens: Iterator[re.Match[str]], depth: int) -> Part:
    if token["text"]:
        return token["text"]
    if token["rule"]:
        return Rule(token["rule"].lower())
    if token["list"]:
        return Listed(token["list"].lower())
    if token["slot"]:
        return Tagged(token["slot"].lower(), value=token["value"] and token["value"].strip())
    if token["tag"]:
        return Tagged(token["tag"].lower(), words=_parse_group(tokens, "}", depth))
    if token.group() == "(":
        return Choice((_parse_group(tokens, ")", depth),), (1,))
    if token.group().startswith("["):
        return Choice((_parse_group(tokens, "]", depth), ()), (int(token["percent"] or 50), 100))
    raise TemplateError(f'unexpected "{token.group()}" in column {token.start() + 1}')


def _weighted(option: list[Part]) -> tuple[int, Template]:
    if option and isinstance(option[0], str) and (weight := _WEIGHT.match(option[0])):
        return int(weight[1]), (option[0][weight.end() :], *option[1:])
    return 1, tuple(option)
