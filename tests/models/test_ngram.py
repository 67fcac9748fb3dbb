import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atisline.models.ngram import END, START, estimate

sentences = st.lists(st.sampled_from("abcd"), max_size=5).map(tuple)
corpora = st.dictionaries(sentences, st.floats(0.01, 50), max_size=8)


@given(corpora, st.integers(1, 4), sentences)
def test_what_may_follow_any_history_sums_to_one(corpus, order, history):
    model = estimate(corpus, order)
    tokens = {token for sentence in corpus for token in (*sentence, END)} | {"unseen"}
    total = sum(math.exp(model.log_conditional(token, (START, *history))) for token in tokens)
    assert total == pytest.approx(1)


def test_a_bigram_equals_the_formula_worked_by_hand():
    model = estimate({("a", "b"): 1, ("b",): 1}, order=2)
    # Bigrams: three seen once and one twice, so the discount is 3/5. Unigrams, by continuation
    # counts (a 1, b 2, end 1): the discount is 1/2, shared among three tokens and the unknown one.
    b_alone = (2 - 0.5) / 4 + 0.5 * 3 / 4 / 4
    assert math.exp(model.log_conditional("b", ("a",))) == pytest.approx(0.4 + 0.6 * b_alone)


def test_a_higher_order_remembers_further():
    corpus = {("from", "city", "to"): 5, ("to", "city", "please"): 5}
    history = ("from", "city")
    bigram, trigram = estimate(corpus, 2), estimate(corpus, 3)
    assert trigram.log_conditional("to", history) > bigram.log_conditional("to", history)
    assert trigram.log_conditional("please", history) < bigram.log_conditional("please", history)


def test_an_order_below_one_is_refused():
    with pytest.raises(ValueError, match="at least 1"):
        estimate({("a",): 1}, order=0)
