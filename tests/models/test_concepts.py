import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import multivariate_t
from sklearn.metrics import mutual_info_score

from atisline.models.discovery import mixture
from atisline.models.discovery.association import average_information
from atisline.models.discovery.clustering import Clustering
from atisline.models.discovery.concepts import _without_followers, learn_concepts
from atisline.models.discovery.core_phrases import learn_core_phrases
from atisline.models.discovery.k_means import k_means, nearest
from atisline.models.discovery.proposals import key_phrases, propose_acts
from atisline.models.discovery.terms import Terms
from atisline.models.words import spoken
from tests.support.trains import VALUES, train_examples

SENTENCES = [spoken(example.text) for example in train_examples()]
any_sentences = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "d", "$x", "台"]), min_size=1, max_size=6).map(tuple),
    min_size=1,
    max_size=30,
)


@pytest.fixture(scope="module")
def terms():
    return Terms(SENTENCES)


def test_names_are_joined_and_kept_apart_from_the_words_before_them():
    entries = learn_core_phrases(SENTENCES).entries
    assert {"milton keynes", "king's lynn", "show me", "i would like"} <= {*entries}
    assert "keynes" not in entries
    assert [entry for entry in entries if "leeds" in entry] == ["leeds"]


def test_forms_of_a_word_are_one_term(terms):
    assert terms.index["train"] == terms.index["trains"] != terms.index["york"]


def test_a_shortened_name_is_a_form_of_the_name():
    names = ["united airlines"] * 3 + ["american airlines"] * 3 + ["united"]
    fillers = [tuple(f"{word}{'x' * n}" for word in "pqrstuvw") for n in range(20)]
    terms = Terms([(f"a{'a' * n}", *name.split()) for n, name in enumerate(names)] + fillers)
    assert terms.index["united"] == terms.index["united airlines"]


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=40))
def test_average_information_is_that_of_two_binary_variables(cases):
    first, second = np.array(cases).T
    ours = average_information((first & second).mean(), first.mean(), second.mean())
    assert ours == pytest.approx(mutual_info_score(first, second), abs=1e-9)


def test_a_class_has_the_evidence_of_its_students_t():
    values, weights = np.array([[0.3], [0.5], [-0.2]]), np.array([1.0, 0.5, 0.8])
    prior = mixture.Prior(np.array([2.0]), within=0.3, strength=10)
    ours = prior.evidence(mixture.sums_of(values, weights).sum(axis=0))
    left_out = np.log(weights / (2 * math.pi)).sum() / 2 - math.log(2)  # 2: the process's (n - 1)!
    shape = 0.3 * 2.0 * (np.diag(1 / weights) + 1 / 0.3)
    assert ours + left_out == pytest.approx(multivariate_t(shape=shape, df=10).logpdf(values[:, 0]))


@pytest.mark.parametrize("count", [2, 5, 9])
def test_the_mixture_chooses_its_number_of_classes(count):
    random = np.random.default_rng(count)
    truth = np.arange(60) % count
    points = random.normal(size=(count, 20))[truth] + 0.2 * random.normal(size=(60, 20))
    points -= points.mean(axis=0)
    prior, sums = mixture.Prior(points.var(axis=0), 0.3, 10), mixture.sums_of(points, np.ones(60))
    classes = mixture.classify(sums, prior)
    assert len({*zip(classes, truth, strict=True)}) == len({*classes}) == count
    newcomers = mixture.sums_of(np.array([points[0], np.full(20, 4.0)]), np.ones(2))
    assert mixture.admit(newcomers, sums, classes, prior)[0].tolist() == [classes[0], mixture.ALONE]


def test_k_means_makes_no_more_classes_than_there_are_directions():
    vectors = sparse.csr_array([[1.0, 0], [3, 0], [0, 2]])
    centres = k_means(vectors, np.ones(3), 5)
    first, second, third = nearest(vectors, centres)
    assert (len(centres), first == second, first == third) == (2, True, False)


def test_towns_and_days_emerge_as_values(terms):
    valued = [{*concept.forms} for concept in learn_concepts(terms) if concept.holds_values]
    assert valued == [{*VALUES["town"]}, {*VALUES["day"]}]


@pytest.mark.parametrize("clustering", [Clustering.K_MEANS, Clustering.FUZZY])
def test_the_other_clusterings_keep_most_days_together(terms, clustering):
    assert any(
        len({*VALUES["day"]} & {*each.forms}) > 3 for each in learn_concepts(terms, clustering)
    )


def test_no_proposed_act_mixes_requests(terms):
    keys = key_phrases(terms, learn_concepts(terms))
    keyed = [[keys[form] for form in terms.dictionary.segment(words)] for words in SENTENCES]
    examples = train_examples()
    for proposal in propose_acts(keyed, [1] * len(keyed)):
        assert len({examples[index].act for index in proposal.sentences}) == 1


@given(any_sentences, st.sampled_from(Clustering))
def test_any_corpus_gives_concepts_that_do_not_overlap_and_acts_for_all(sentences, clustering):
    forms = [form for each in learn_concepts(Terms(sentences), clustering) for form in each.forms]
    assert len(forms) == len({*forms})
    proposals = propose_acts(sentences, [1] * len(sentences))
    assert sorted(i for each in proposals for i in each.sentences) == [*range(len(sentences))]


def test_a_term_that_follows_the_others_is_not_one_of_them():
    months, days = ["may", "june", "july", "march"], ["first", "second", "third", "fourth"]
    digits = ["one", "two", "six"]
    dates = [(m, *tens, d) for m in months for d in days for tens in ((), ("twenty",))]
    terms = Terms([*dates, *itertools.product(digits, repeat=4)])

    def kept(words):
        members = _without_followers(terms, np.array([terms.index[word] for word in words]))
        return [terms.forms[member][0] for member in members]

    assert (kept([*months, "twenty"]), kept(digits)) == (months, digits)
