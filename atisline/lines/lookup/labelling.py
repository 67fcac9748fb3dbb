"""From words to concepts: the semantic transducer of Jamoussi et al. 2003, section 4."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path

from atisline.lines.canonical.candidate import Words
from atisline.lines.canonical.numbers import ORDINALS, amount_at, digit_runs, word_at
from atisline.lines.canonical.periods import Period, period_at
from atisline.lines.canonical.phrases import Found, Phrases
from atisline.lines.lookup.concepts import COMPARISONS, EDGE, Concept, Label, Own, Sense
from atisline.lines.lookup.mapping import TEMPORAL, Kind, TableMapping, wordings
from atisline.lines.lookup.money import cents_at, currency_of
from atisline.lines.mentions import Mention
from atisline.models.numerals import MONTHS
from atisline.models.word_forms import base_form
from atisline.models.words import spoken
from atisline.toml_file import read_toml

_TIMES = {"once": 1, "twice": 2, "thrice": 3}
_AFTERTHOUGHTS = (Concept.OR_MORE, Concept.OR_LESS)
_FOLDED = {"words": Own.COLUMN, "units": Own.UNIT}
_AS_WRITTEN: dict[str, Concept | Own] = {
    "asks": Own.ASKS,
    "cues": Own.CUE,
    "more": Concept.OVER,
    "less": Concept.UNDER,
    "most": Concept.MOST,
    "least": Concept.LEAST,
}


@cache
def common_wordings() -> dict[Concept, list[Words]]:
    return {concept: wordings(_common()[concept]) for concept in Concept}


@cache
def function_words() -> frozenset[str]:
    return frozenset(word for words in wordings(_common()["ignored"]) for word in words)


@cache
def _common() -> dict[str, str]:
    content = read_toml(Path(__file__).with_name("concepts.toml"))
    return {name: str(template) for name, template in content.items()}


class Lexicon:
    def __init__(
        self,
        mapping: TableMapping,
        names: Mapping[str, Mapping[Words, Sequence[str]]],
        everyday: Iterable[str],
    ) -> None:
        """`names` has each column's values by their wordings, and `everyday` the line's words."""
        self._ahead = any(column.ahead for column in mapping.columns.values())
        self._has_dates = bool(mapping.of_kind(*TEMPORAL))
        self._prices = [name for name, own in mapping.columns.items() if currency_of(name, own)]
        self._means = Phrases(
            {own: spoken(meant) for meant, said in mapping.means.items() for own in wordings(said)}
        )
        self._written = _phrases(_as_written(mapping))
        self._folded = _phrases((_folded(words), sense) for words, sense in _any_form(mapping))
        self._names = _phrases(
            (words, Sense(Own.VALUE, column, value))
            for column, own in names.items()
            for words, values in (_shortened(own) | dict(own)).items()
            for value in values
        )
        in_names = {word for words in self._names.values for word in words}
        self._everyday = function_words() | (set(everyday) - in_names - set(MONTHS))

    def label(self, words: Words, today: date, tagged: Sequence[Mention] = ()) -> list[Label]:
        """Words that mean nothing in themselves, like "please", get no label."""
        labels: list[Label] = []
        folded, start = _folded(words), 0
        while start < len(words):
            if end := self._add_cents(labels, words, start):
                start = end
                continue
            found = self._concepts_at(words, folded, start, today)
            name = self._names.at(words, start)
            if name and self._is_a_name(name, found, words, labels, tagged):
                found = name
            meant = self._means.at(words, start)
            if meant and (not found or meant.end >= found.end):
                labels += self._label_meaning(meant, today)
                start = meant.end
                continue
            if not found and words[start].startswith("un"):
                labels += (undone := self._label_opposite(words[start], start))
                if undone:
                    start += 1
                    continue
            found = found or self._unknown(words, start, tagged)
            if found and found.value[0].concept is not Concept.FILLER:
                labels.append(
                    Label(start, found.end, " ".join(words[start : found.end]), found.value)
                )
            start = found.end if found else start + 1
        return labels

    def _add_cents(self, labels: list[Label], words: Words, start: int) -> int | None:
        """Make them part of the amount before them, or else one of their own. Returns their end."""
        number, unit = (EDGE, EDGE, *labels[-2:])[-2:]
        whole = number.sense(Own.NUMBER) if number.end == unit.start and unit.end == start else None
        after_unit = bool(whole and {*self._prices} & {*unit.columns(Own.UNIT)})
        if not self._prices or not (cents := cents_at(words, start, after_unit=after_unit)):
            return None
        value = cents.value / 100
        if whole and after_unit:
            assert isinstance(whole.value, int | float)
            value += whole.value
            del labels[-2:]
        else:
            number = Label(start, cents.end - 1, " ".join(words[start : cents.end - 1]), ())
            units = tuple(Sense(Own.UNIT, name) for name in self._prices)
            unit = Label(number.end, cents.end, words[number.end], units)
        labels.append(replace(number, senses=(Sense(Own.NUMBER, value=value),)))
        labels.append(replace(unit, end=cents.end))
        return cents.end

    def _label_meaning(self, meant: Found[Words], today: date) -> Iterator[Label]:
        words, start = meant.value, 0
        while start < len(words):
            found = [self._names.at(words, start)]
            found.append(self._concepts_at(words, _folded(words), start, today))
            longest = max(filter(None, found), key=lambda own: own.end, default=None)
            if longest:
                text = " ".join(words[start : longest.end])
                yield Label(meant.start, meant.end, text, longest.value)
            start = longest.end if longest else start + 1

    def _label_opposite(self, word: str, start: int) -> list[Label]:
        """As in "unplayed", which is "not played"."""
        if not (plain := self._folded.values.get((base_form(word.removeprefix("un")),))):
            return []
        return [
            Label(start, start, "not", (Sense(Concept.NOT),)),
            Label(start, start + 1, word, plain),
        ]

    def _concepts_at(
        self, words: Words, folded: Words, start: int, today: date
    ) -> Found[tuple[Sense, ...]] | None:
        found = [self._written_at(words, start, today), self._folded.at(folded, start)]
        for concept, own in (
            (Own.NUMBER, self._number_at(words, start, today)),
            (Own.ORDINAL, ORDINALS.at(words, start)),
            (Own.PERIOD, self._period_at(words, start, today)),
        ):
            if own:
                found.append(Found(start, own.end, (Sense(concept, value=own.value),)))
        if not any(found):
            return None
        end = max(own.end for own in found if own)
        return Found(
            start, end, tuple(s for own in found if own and own.end == end for s in own.value)
        )

    def _written_at(self, words: Words, start: int, today: date) -> Found[tuple[Sense, ...]] | None:
        """In "over four and under six", "and under" does not end the first."""
        found = self._written.at(words, start)
        if found and words[start] in ("and", "or") and found.value[0].concept in _AFTERTHOUGHTS:
            rest = found.end + (word_at(words, found.end) in ("than", "the"))
            if amount_at(words, rest) or self._period_at(words, rest, today):
                return self._written.at(words[: start + 1], start)
        return found

    def _period_at(self, words: Words, start: int, today: date) -> Found[Period] | None:
        return period_at(words, start, today, ahead=self._ahead) if self._has_dates else None

    def _number_at(self, words: Words, start: int, today: date) -> Found[float] | None:
        if words[start] in _TIMES:
            return Found(start, start + 1, _TIMES[words[start]])
        if words[start] in ("a", "an") and word_at(words, start - 1) in ("than", "under", "over"):
            unit = self._folded.at(_folded(words[start + 1 : start + 2]), 0)
            if unit and any(sense.concept is Own.UNIT for sense in unit.value):
                return Found(start, start + 1, 1)
        if word_at(words, start - 1) == "between" and "and" in words[start:]:
            words = words[: words.index("and", start)]  # "between one hundred and two hundred"
        if not (whole := amount_at(words, start)):
            return None
        _, end, value = whole
        if words[end : end + 3] == ("and", "a", "half"):
            return Found(start, end + 3, value + 0.5)
        digits = next(digit_runs(words[end : end + 4], is_amount=False), None)
        if digits and digits.start == 1 and words[end] == "point":
            return Found(start, end + digits.end, float(f"{value}.{digits.value}"))
        is_paired = digits and digits.start == 0 and len(digits.value) == 2 and value < 100
        if digits and is_paired and not self._period_at(words, end, today):  # "four sixty"
            return Found(start, end + digits.end, 100 * value + int(digits.value))
        return Found(start, end, value)

    def _is_a_name(
        self,
        name: Found[tuple[Sense, ...]],
        rival: Found[tuple[Sense, ...]] | None,
        words: Words,
        before: list[Label],
        tagged: Sequence[Mention],
    ) -> bool:
        """A name that is also a concept or a common word, like "Yesterday", needs some sign."""
        if rival and rival.end > name.end:
            return False
        is_common = function_words().issuperset(words[name.start : name.end])
        if not is_common and not (rival and rival.end == name.end):
            return True
        columns = {sense.column for sense in name.value}
        if before and before[-1].end == name.start and columns & {*before[-1].columns(Own.CUE)}:
            return True
        return any(span.slot in columns and span[1:3] == name[:2] for span in tagged)

    def _unknown(
        self, words: Words, start: int, tagged: Sequence[Mention]
    ) -> Found[tuple[Sense, ...]] | None:
        if words[start] == "same" and "as" in words[start : start + 4]:  # "the same day as"
            return Found(start, start + 1, (Sense(Own.CANNOT, value=COMPARISONS),))
        if words[start] in self._everyday or len(words[start]) == 1:
            return None
        column = next((span.slot for span in tagged if span.start <= start < span.end), None)
        return Found(start, start + 1, (Sense(Own.UNKNOWN, column),))


def _as_written(mapping: TableMapping) -> Iterator[tuple[Words, Sense]]:
    for wish, template in mapping.cannot.items():
        yield from ((words, Sense(Own.CANNOT, value=wish)) for words in wordings(template))
    for name, column in mapping.columns.items():
        for key, concept in _AS_WRITTEN.items():
            for words in wordings(getattr(column, key)):
                yield words, Sense(concept, name)
                if key in ("more", "less"):
                    yield (*words, "than"), Sense(concept, name)
                    after = Concept.OR_MORE if key == "more" else Concept.OR_LESS
                    yield ("or", *words), Sense(after, name)
                    limit = Concept.AT_MOST if key == "more" else Concept.AT_LEAST
                    yield ("no", *words, "than"), Sense(limit, name)
    for concept, common in common_wordings().items():
        for words in (*common, *wordings(mapping.concepts.get(concept, ""))):
            yield words, Sense(concept)


def _any_form(mapping: TableMapping) -> Iterator[tuple[Words, Sense]]:
    for words in (spoken(mapping.one), spoken(mapping.many), *wordings(mapping.words)):
        yield words, Sense(Concept.ROWS, value=mapping.many)
    for name, column in mapping.columns.items():
        own = spoken(name.replace("_", " "))
        if column.kind is Kind.FLAG:
            for value, said in ((1, (own, *wordings(column.yes))), (0, wordings(column.no))):
                yield from ((words, Sense(Own.FLAG, name, value)) for words in said)
        else:
            yield from (
                (words, Sense(Own.COLUMN, name)) for words in (own, spoken(mapping.called(name)))
            )
        for key, concept in _FOLDED.items():
            yield from ((words, Sense(concept, name)) for words in wordings(getattr(column, key)))


def _shortened(names: Mapping[Words, Sequence[str]]) -> dict[Words, Sequence[str]]:
    """The two or more words that only one long name begins or ends with."""
    meant: dict[Words, set[str]] = defaultdict(set)
    for words, values in names.items():
        for part in (own for n in range(2, len(words)) for own in (words[:n], words[-n:])):
            if function_words().isdisjoint((part[0], part[-1])):
                meant[part].update(values)
    return {part: [*values] for part, values in meant.items() if len(values) == 1}


def _phrases(entries: Iterable[tuple[Words, Sense]]) -> Phrases[tuple[Sense, ...]]:
    senses: dict[Words, dict[Sense, None]] = defaultdict(dict)
    for words, sense in entries:
        senses[words][sense] = None
    return Phrases({words: tuple(own) for words, own in senses.items() if words})


def _folded(words: Words) -> Words:
    return tuple(map(base_form, words))
