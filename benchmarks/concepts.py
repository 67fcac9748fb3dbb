"""The concepts found in ATIS with its labels hidden, against its slot types.

    python -m benchmarks.concepts DATA [--half study]

A type's concept is the one that holds most of its words. Purity is the share of that concept's
words in the corpus that have the type, and coverage is the share of the type's words that it holds.
"""

from collections import Counter, defaultdict

from atisline.models.corpus import read_corpus
from atisline.models.discovery.clustering import Clustering
from atisline.models.discovery.concepts import learn_concepts
from atisline.models.discovery.terms import Terms
from atisline.models.fragments import FragmentDictionary
from atisline.models.sentence import heard, sentence_of
from atisline.models.value_classes import slot_type
from atisline.workbench.discovery.findings import discover
from benchmarks.few_labels import multidogo
from benchmarks.public_data import data_parser, half_of

TYPES = ("city_name", "day_name", "month_name", "airline_name", "day_number", "period_of_day")


def types_by_form(sentences, dictionary):
    """How many words of each slot type each form stands for. None is no slot."""
    found = defaultdict(Counter)
    for sentence in sentences:
        types = [None] * len(sentence.words)
        for slot, start, end in sentence.runs:
            types[start:end] = [slot_type(slot)] * (end - start)
        remaining = iter(types)
        for form in dictionary.segment(sentence.words):
            found[form].update(next(remaining) for _ in form.split())
    return found


def measures(sentences, terms, concepts):
    """For each type: purity and coverage by words said, and the same by distinct forms."""
    forms = [form for concept in concepts for form in concept.forms]
    found = types_by_form(sentences, FragmentDictionary([*terms.dictionary.entries, *forms]))
    held = [sum((found[form] for form in concept.forms), Counter()) for concept in concepts]
    figures = {}
    for kind in TYPES:
        words, concept = max(zip(held, concepts, strict=True), key=lambda pair: pair[0][kind])
        own = {form for form, types in found.items() if types[kind] > types.total() / 2}
        right = len(own.intersection(concept.forms))
        figures[kind] = (
            words[kind] / words.total(),
            words[kind] / sum(types[kind] for types in found.values()),
            right / len(concept.forms),
            right / len(own),
        )
    return figures


def print_concepts(sentences):
    terms = Terms([sentence.words for sentence in sentences])
    for clustering in Clustering:
        concepts = learn_concepts(terms, clustering)
        print(f"  {clustering}, {len(concepts)} concepts")
        for kind, figures in measures(sentences, terms, concepts).items():
            print(
                "    {:14} words {:6.1%} / {:6.1%}, forms {:4.0%} / {:4.0%}".format(kind, *figures)
            )


def print_acts(name, examples):
    """The share of sentences that are right once each proposal has its commonest act's name."""
    examples = [example for example in examples if heard(example.text)]
    proposed = {
        heard(text): act.name
        for act in discover(examples).acts
        for wording in act.wordings
        for text in wording.examples
    }
    acts = defaultdict(Counter)
    for example in examples:
        acts[proposed[heard(example.text)]][example.act] += 1
    right = sum(max(own.values()) for own in acts.values())
    commonest = max(Counter(example.act for example in examples).values())
    print(
        f"{name}: {len(acts)} proposed acts, {right / len(examples):.1%} of {len(examples)}"
        f" sentences right once named; one act for all gives {commonest / len(examples):.1%}"
    )


def main():
    arguments = data_parser(__doc__).parse_args()
    examples = read_corpus(arguments.data / "atis/train.jsonl")
    half = [each for each in examples if half_of(each.text) == arguments.half]
    print(f"{len(half)} sentences of the {arguments.half} half: purity / coverage")
    print_concepts([*map(sentence_of, half)])
    if arguments.half == "report":
        print(f"all {len(examples)} sentences")
        print_concepts([*map(sentence_of, examples)])
    print_acts("ATIS", half)
    dialogs = multidogo(arguments.data, arguments.half)
    print_acts("MultiDoGO", [turn for dialog in dialogs for turn in dialog])


if __name__ == "__main__":
    main()
