"""More values for the slots of a partly tagged corpus, from the concepts of all its sentences."""

from collections import Counter
from collections.abc import Sequence

from atisline.models.discovery.concepts import learn_concepts
from atisline.models.discovery.terms import Terms
from atisline.models.example import Example, ValueLists
from atisline.models.sentence import sentences_of
from atisline.models.value_classes import slot_type

MIN_MENTIONS = 3
MIN_AGREEMENT = 0.7
"""Of a concept's mentions in the tagged sentences, so many must be of one kind of value."""


def with_concept_values(examples: Sequence[Example], value_lists: ValueLists) -> ValueLists:
    """Where a few tagged cities are in a concept, the rest of it are cities too."""
    sentences = sentences_of(examples)
    tagged = [each for each in sentences if each.runs is not None]
    if not 0 < len(tagged) < len(sentences):
        return value_lists
    terms = Terms([each.words for each in sentences])
    said = Counter(form for each in tagged for form in terms.dictionary.segment(each.words))
    mentions = [
        (" ".join(words), slot_type(slot)) for each in tagged for slot, words in each.fillings()
    ]
    lists = {name: dict(values) for name, values in value_lists.items()}
    for concept in learn_concepts(terms):
        forms = dict.fromkeys(concept.forms, 1.0)
        least = max(MIN_MENTIONS, MIN_AGREEMENT * sum(said[form] for form in forms))
        kinds = Counter(kind for phrase, kind in mentions if phrase in forms)
        for kind, count in kinds.most_common(1):
            if concept.is_a_list and count >= least:
                lists[kind] = forms | lists.get(kind, {})
    return lists
