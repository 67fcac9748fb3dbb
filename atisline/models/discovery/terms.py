"""Unlabelled sentences as terms: core phrases and words, with the forms of each folded together."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from atisline.models.discovery.association import presence
from atisline.models.discovery.core_phrases import learn_core_phrases
from atisline.models.fuzzy_classes import bigram_counts
from atisline.models.phrasing import CLASS_MARK
from atisline.models.sentence import Words
from atisline.models.word_forms import ENGLISH, base_form

MAX_TERMS = 10_000
"""Rarer ones are left out."""


class Terms:
    def __init__(self, sentences: Sequence[Words], language: str = ENGLISH) -> None:
        """A sentence counts once however often it was said: a thousand of "yes" teach no more."""
        distinct = list(dict.fromkeys(sentences))
        self.dictionary = learn_core_phrases(distinct)
        segmented = list(map(self.dictionary.segment, distinct))
        self.form_counts = Counter(itertools.chain.from_iterable(segmented))
        full_forms = _full_forms(self.form_counts, Counter(itertools.chain.from_iterable(distinct)))
        folded: dict[str, list[str]] = defaultdict(list)
        for form, _ in self.form_counts.most_common():
            full = full_forms.get(form, form)
            folded[full if full[0] == CLASS_MARK else base_form(full, language)].append(form)
        self.forms = sorted(folded.values(), key=lambda forms: -self.count_of(forms))[:MAX_TERMS]
        """Each term's forms. Terms, and their forms, are commonest first."""
        self.counts = np.array([self.count_of(forms) for forms in self.forms])
        self.index = {form: term for term, forms in enumerate(self.forms) for form in forms}
        encoded = [[self.index[f] for f in each if f in self.index] for each in segmented]
        self.bigrams = bigram_counts(encoded, len(self.forms))
        self.presence = presence(encoded, len(self.forms))
        self.pairs = Counter(itertools.chain.from_iterable(map(itertools.pairwise, segmented)))
        """How often each form follows each other."""

    def count_of(self, forms: Sequence[str]) -> int:
        return sum(self.form_counts[form] for form in forms)

    @functools.cached_property
    def phrases(self) -> list[str]:
        """The core phrases, commonest first."""
        return [entry for entry in self.dictionary.entries if " " in entry]


def _full_forms(forms: Counter[str], words: Counter[str]) -> dict[str, str]:
    """Since other phrases end in "airlines" too, "united" is short for "united airlines"."""
    pairs = [form.split() for form in forms if form.count(" ") == 1]
    full_forms = {}
    for shared, own in ((0, 1), (1, 0)):
        uses = Counter(pair[shared] for pair in pairs)
        for pair in pairs:
            if uses[pair[shared]] > 1 and forms[phrase := " ".join(pair)] > words[pair[own]] / 2:
                full_forms[pair[own]] = phrase
    return full_forms
