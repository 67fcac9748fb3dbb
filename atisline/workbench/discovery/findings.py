"""What unlabelled sentences show: their phrases, concepts, slots and speech acts."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from atisline.lines.lookup.labelling import function_words
from atisline.models.discovery.clustering import Clustering
from atisline.models.discovery.concepts import Concept, learn_concepts
from atisline.models.discovery.proposals import NUMBER_WORDS, key_phrases, propose_acts
from atisline.models.discovery.terms import Terms
from atisline.models.example import Example
from atisline.models.fragments import FragmentDictionary
from atisline.models.numerals import MONTHS
from atisline.models.phrasing import CLASS_MARK
from atisline.models.sentence import Words, heard
from atisline.models.word_forms import ENGLISH
from atisline.models.words import written
from atisline.workbench.discovery.slots import DraftSlot, TableValues, with_marks, with_roles

MAX_NAME_WORDS, MAX_NAME_LENGTH = 4, 40
NO_KEY_PHRASE = "other"
MAX_PLAIN_SHARE = 0.3


@dataclass(frozen=True)
class Wording:
    """Sentences that differ only in their values."""

    parts: Words
    """Words and phrases. A slot's name follows CLASS_MARK."""
    count: int
    examples: list[str]
    """Each different sentence, as it was first written."""


@dataclass(frozen=True)
class DraftAct:
    name: str
    key_phrases: tuple[str, ...]
    wordings: list[Wording]
    """The most typical first."""

    @property
    def count(self) -> int:
        return sum(wording.count for wording in self.wordings)


@dataclass(frozen=True)
class Findings:
    phrases: dict[str, int]
    """The core phrases, and how many different sentences have each."""
    lists: dict[str, Concept]
    """The concepts that look like values, by the name that each is given."""
    other_concepts: list[Concept]
    form_counts: Mapping[str, int]
    slots: list[DraftSlot]
    acts: list[DraftAct]


def discover(
    examples: Sequence[Example],
    table: Mapping[str, Iterable[str]] | None = None,
    *,
    clustering: Clustering = Clustering.BAYESIAN,
    language: str = ENGLISH,
    most_acts: int | None = None,
    taken_acts: Iterable[str] = (),
) -> Findings:
    """`table` has each column's values. With it, the columns are the only slots."""
    said = [(heard(example.text), example.text) for example in examples]
    counts = Counter(words for words, _ in said if words)
    originals = dict(reversed(said))
    known = TableValues(table or {}, counts)
    marked = {words: known.marked(words) for words in counts}
    terms = Terms([*marked.values()], language)
    concepts = learn_concepts(terms, clustering)
    names: set[str] = set()
    lists = {
        _new_name(["like", concept.forms[0]], names): concept
        for concept in concepts
        if concept.is_a_list and table is None and _is_of_names(concept, terms)
    }
    marks = {form: CLASS_MARK + name for name, concept in lists.items() for form in concept.forms}
    dictionary = FragmentDictionary([*terms.dictionary.entries, *marks])
    alike: dict[Words, list[Words]] = defaultdict(list)
    segmented = [*map(dictionary.segment, marked.values())]
    for words, parts in zip(marked, with_marks(segmented, marks), strict=True):
        alike[parts].append(words)
    with_slots, slots = with_roles([*alike], lists)
    wordings = [
        Wording(parts, sum(counts[words] for words in members), [originals[w] for w in members])
        for parts, members in zip(with_slots, alike.values(), strict=True)
    ]
    keys = key_phrases(terms, concepts)
    combinations = [[keys.get(part, part) for part in parts] for parts in alike]
    name_of = functools.partial(_new_name, taken=set(taken_acts))
    acts = [
        DraftAct(
            name_of(_telling(proposal.key_phrases) or [NO_KEY_PHRASE]),
            proposal.key_phrases,
            [wordings[index] for index in proposal.sentences],
        )
        for proposal in propose_acts(combinations, [each.count for each in wordings], most_acts)
    ]
    return Findings(
        phrases={phrase: terms.form_counts[phrase] for phrase in terms.phrases},
        lists=lists,
        other_concepts=[concept for concept in concepts if concept not in lists.values()],
        form_counts=terms.form_counts,
        slots=slots,
        acts=sorted(acts, key=lambda act: -act.count),
    )


def _is_of_names(concept: Concept, terms: Terms) -> bool:
    """Numbers are an open set, and "with", "have" and "please" are no values, however alike."""
    plain = {*NUMBER_WORDS, *function_words()} - {*MONTHS}
    others = [form for form in concept.forms if plain.issuperset(form.split())]
    return terms.count_of(others) < MAX_PLAIN_SHARE * concept.count


def _telling(phrases: Sequence[str]) -> list[str]:
    """The first two if they are short. Concepts and little words come last."""
    first = sorted(phrases, key=lambda p: p[0] == CLASS_MARK or (p.isascii() and len(p) <= 2))[:2]
    return first if len(" ".join(first).split()) <= MAX_NAME_WORDS else first[:1]


def _new_name(phrases: Sequence[str], taken: set[str]) -> str:
    """One that sentence files, and file systems, take."""
    joined = "_".join(written(phrase).replace(" ", "_") for phrase in phrases)
    name = stem = re.sub(r"\W", "", joined)[:MAX_NAME_LENGTH].strip("_")
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name)
    return name
