"""Value classes: which phrases are cities or airlines, and where a sentence has one."""

import functools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from atisline.models.bio import Run
from atisline.models.example import ValueLists
from atisline.models.phrasing import CLASS_MARK
from atisline.models.sentence import Sentence, Words
from atisline.models.words import spoken

Lists = dict[str, dict[str, float]]
SlotClasses = Mapping[str, Collection[str]]

MIN_COVERAGE = 0.5
"""A slot with fewer of its words than this in the given lists gets a class from its own tags."""


class Match(NamedTuple):
    start: int
    end: int
    classes: tuple[str, ...]


@dataclass(frozen=True)
class ValueClasses:
    lists: Lists
    """Phrases are in spoken form."""
    slot_classes: dict[str, list[str]]
    """The classes that may stand in each slot, commonest first."""
    everyday: dict[str, int]
    """Listed phrases that training saw mostly outside slots, such as "may", and how often."""

    @functools.cached_property
    def _phrases(self) -> dict[str, tuple[str, ...]]:
        """Each phrase's classes. What only begins a phrase is here too, with none."""
        phrases: dict[str, tuple[str, ...]] = {}
        for name, values in self.lists.items():
            for phrase in values:
                phrases[phrase] = (*phrases.get(phrase, ()), name)
                while phrase := phrase.rpartition(" ")[0]:
                    phrases.setdefault(phrase, ())
        return phrases

    def matches(self, words: Words) -> list[Match]:
        """Every listed phrase among the words, by start and then by length."""
        phrases, found = self._phrases, []
        for start, phrase in enumerate(words):
            end = start + 1
            while (classes := phrases.get(phrase)) is not None:
                if classes:
                    found.append(Match(start, end, classes))
                if end == len(words):
                    break
                phrase, end = f"{phrase} {words[end]}", end + 1
        return found

    def marked(self, words: Words, runs: Iterable[Run], matches: Sequence[Match]) -> Words:
        """The words with values replaced by their class: ("to", "$city")."""
        tokens: list[str] = []
        position = 0
        for start, end, name in self.values_in(words, runs, matches):
            tokens += (*words[position:start], CLASS_MARK + name)
            position = end
        return (*tokens, *words[position:])

    def values_in(
        self, words: Words, runs: Iterable[Run], matches: Sequence[Match]
    ) -> list[tuple[int, int, str]]:
        """The longest matches that cross no slot's edge, each with a class that suits its slot."""
        run_at: list[Run | None] = [None] * len(words)
        for each in runs:
            run_at[each.start : each.end] = [each] * (each.end - each.start)
        chosen: list[tuple[int, int, str]] = []
        for start, end, classes in matches:
            run = run_at[start]
            if (chosen and chosen[-1][0] < start < chosen[-1][1]) or run is not run_at[end - 1]:
                continue
            if run is None:
                said = words[start:end]
                is_spelled = all(len(word) == 1 and word.isascii() for word in said)
                name = None if is_spelled or " ".join(said) in self.everyday else classes[0]
            else:
                name = next((n for n in self.slot_classes.get(run.slot, ()) if n in classes), None)
            if name is None:
                continue
            if chosen and chosen[-1][0] == start:
                chosen.pop()
            chosen.append((start, end, name))
        return chosen

    def with_values(self, value_lists: ValueLists) -> Self:
        """The same classes, each with these phrases added. Other classes are left out."""
        added = _in_spoken_form(value_lists)
        lists = {name: values | added.get(name, {}) for name, values in self.lists.items()}
        return replace(self, lists=lists)


def slot_type(slot: str) -> str:
    """What a slot holds, whatever its role: "city_name" for "toloc.city_name"."""
    return slot.rpartition(".")[2] or slot


def learn_value_classes(
    sentences: Sequence[Sentence], value_lists: ValueLists, slot_classes: SlotClasses | None = None
) -> ValueClasses:
    """Without `slot_classes`, each slot's own values join the list of its name, or make one."""
    mentions: dict[str, Counter[Words]] = defaultdict(Counter)
    for sentence in sentences:
        for slot, words in sentence.fillings():
            mentions[slot][words] += 1
    given = ValueClasses(_in_spoken_form(value_lists), {}, {})
    lists = {name: dict(values) for name, values in given.lists.items()}
    by_type: dict[str, Counter[Words]] = defaultdict(Counter)
    for slot, phrases in mentions.items():
        by_type[slot_type(slot)] += phrases
    for name, phrases in by_type.items():
        is_missed = not _are_composed(phrases) and _coverage(given, phrases) < MIN_COVERAGE
        if slot_classes is None and (is_missed or name in lists):
            _add_mentions(lists.setdefault(name, {}), phrases)
    classes = ValueClasses(lists, {}, {})
    ranked = {
        slot: _classes_of(
            classes, phrases, None if slot_classes is None else slot_classes.get(slot, ())
        )
        for slot, phrases in mentions.items()
    }
    return ValueClasses(lists, ranked, _everyday(classes, sentences))


def _are_composed(phrases: Counter[Words]) -> bool:
    """Numbers, times and spellings are many phrases of few words. No list could hold them all."""
    return len({word for words in phrases for word in words}) < 0.75 * len(phrases)


def _add_mentions(values: dict[str, float], phrases: Counter[Words]) -> None:
    for words, count in phrases.items():
        phrase = " ".join(words)
        values[phrase] = values.get(phrase, 0.0) + count


def _in_spoken_form(value_lists: ValueLists) -> Lists:
    lists: Lists = {}
    for name, values in value_lists.items():
        said = lists.setdefault("_".join(name.split()), {})
        for written, weight in values.items():
            if phrase := " ".join(spoken(written)):
                said[phrase] = said.get(phrase, 0.0) + weight
    return lists


def _coverage(classes: ValueClasses, phrases: Counter[Words]) -> float:
    covered = sum(
        count
        * len({index for start, end, _ in classes.matches(words) for index in range(start, end)})
        for words, count in phrases.items()
    )
    return covered / sum(count * len(words) for words, count in phrases.items())


def _classes_of(
    classes: ValueClasses, phrases: Counter[Words], given: Collection[str] | None
) -> list[str]:
    """By how many of a slot's words they match. Unless given, those that match few are chance."""
    matched: Counter[str] = Counter()
    for words, count in phrases.items():
        for start, end, names in classes.matches(words):
            matched.update(dict.fromkeys(names, count * (end - start)))
    if given is None:
        least = MIN_COVERAGE * sum(count * len(words) for words, count in phrases.items())
        given = [name for name, count in matched.items() if count >= least]
    return sorted(given, key=lambda name: (-matched[name], name))


def _everyday(classes: ValueClasses, sentences: Sequence[Sentence]) -> dict[str, int]:
    outside: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    for sentence in sentences:
        if sentence.runs is not None:
            for start, end, _ in classes.matches(sentence.words):
                in_a_slot = any(run.start <= start and end <= run.end for run in sentence.runs)
                (inside if in_a_slot else outside)[" ".join(sentence.words[start:end])] += 1
    return {phrase: count for phrase, count in outside.items() if count > inside[phrase]}
