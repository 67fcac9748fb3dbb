import json
import subprocess
import sys
from dataclasses import replace

import hypothesis
import pytest
from hypothesis import strategies

from atisline.errors import UserError
from atisline.models.bio import runs_of, tags_of
from atisline.models.meaning import Hypothesis, Method
from atisline.models.model import Model


def parse(model, text, asked=None, method=Method.BEST):
    return model.parse([Hypothesis(text)], asked, method)


def slots(result):
    return {span.slot: " ".join(span.words) for span in result.readings[0].spans}


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize(
    ("text", "act", "wanted"),
    [
        ("i want to order hot chocolate please", "order", {"drink": "hot chocolate"}),
        ("how much does the milk cost", "price", {"drink": "milk"}),
        (
            "please deliver to mill road from broadway",
            "deliver",
            {"to.street": "mill road", "from.street": "broadway"},
        ),
    ],
)
def test_new_sentences_are_understood(cafe, method, text, act, wanted):
    result = parse(cafe, text, method=method)
    assert (result.act, result.accepted, slots(result)) == (act, True, wanted)


@pytest.mark.parametrize("method", Method)
def test_a_model_that_is_cut_down_to_one_method_parses_as_before(cafe, method):
    small, text = cafe.only_for(method), "how much does the milk cost"
    assert parse(small, text, method=method) == parse(cafe, text, method=method)
    assert small.answers.keys() == cafe.answers.keys() and not any(small.answers.values())


def test_typed_text_gets_a_tag_for_each_of_its_tokens(cafe):
    reading = parse(cafe, "Give me - 3 cups of Orange-Juice!").readings[0]
    assert reading.tags == ("O", "O", "O", "B-count", "O", "O", "B-drink")
    assert [span.words for span in reading.spans] == [("three",), ("orange", "juice")]


@pytest.mark.parametrize("asked", ["from.street", "to.street"])
def test_the_question_gives_a_bare_value_its_role(cafe, asked):
    assert slots(parse(cafe, "park lane", asked)) == {asked: "park lane"}


def test_an_unlisted_value_is_tagged_by_its_context(cafe):
    assert slots(parse(cafe, "what is the price of kombucha")) == {"drink": "kombucha"}


def test_a_value_added_after_training_is_tagged_and_can_be_heard(cafe):
    model = cafe.with_values({"drink": {"Ginger Beer": 1}})
    result = parse(model, "can i have ginger beer please")
    assert slots(result) == {"drink": "ginger beer"}
    assert "$drink" in " ".join(result.readings[0].explanation.fragments)
    assert {"ginger beer", "tea"} <= model.phrasing.classes["drink"].keys()
    assert "ginger beer" not in cafe.phrasing.classes["drink"]


def test_phrasing_has_classes_in_its_fragments_and_is_split_by_question(cafe):
    sentences = {" ".join(each): count for each, count in cafe.phrasing.sentences[None].items()}
    assert sentences["what does $drink cost"] == 6
    assert cafe.phrasing.sentences["to.street"] == {("$street",): 5}


@pytest.mark.parametrize(
    "text",
    [
        "who won the game",
        "quarterly revenue exceeded forecasts",
        "of lane much from is you cups",
        "the",
        "",
    ],
)
def test_other_talk_and_word_salad_are_rejected(cafe, text):
    result = parse(cafe, text)
    assert not result.accepted
    assert result.act in cafe.acts


def test_hypotheses_that_agree_outvote_the_first(cafe):
    texts = ["goodbye", "what does tea cost", "how much is the tea", "what is the price of tea"]
    result = cafe.parse([Hypothesis(text, -0.05 * rank) for rank, text in enumerate(texts)])
    assert result.act == "price"
    assert 0.5 < result.confidence < 0.9
    assert sum(reading.weight for reading in result.readings) == pytest.approx(1)


def test_a_far_better_score_decides(cafe):
    result = cafe.parse([Hypothesis("what does tea cost", -30), Hypothesis("goodbye", -1, -2)])
    assert (result.act, result.readings[0].explanation.text) == ("goodbye", "goodbye")


@pytest.mark.parametrize("part", ["ffcmm", "verifier"])
def test_the_papers_scores_count_in_the_default(cafe, part):
    text = "please bring the tea"
    assert parse(cafe.without(part), text).confidence != parse(cafe, text).confidence


def test_the_papers_threshold_can_be_changed_without_training(cafe):
    strict = replace(cafe, paper=replace(cafe.paper, threshold=0.1))
    assert parse(cafe, "how much is the tea", method=Method.PAPER).accepted
    assert not parse(strict, "how much is the tea", method=Method.PAPER).accepted


_TEXTS = strategies.lists(
    strategies.sampled_from(["tea", "to", "Elm", "street", "$drink", "12:30", "?", "茶"])
    | strategies.text(max_size=6),
    max_size=8,
).map(" ".join)


@hypothesis.given(
    strategies.lists(
        strategies.builds(Hypothesis, _TEXTS, strategies.floats(-1e6, 1e6)), max_size=4
    ),
    strategies.sampled_from([None, "to.street", "never asked"]),
    strategies.sampled_from(Method),
)
def test_any_list_gets_a_well_formed_parse(cafe, hypotheses, asked, method):
    result = cafe.parse(hypotheses, asked, method)
    assert 0 <= result.confidence <= 1
    weights = [reading.weight for reading in result.readings]
    assert weights == sorted(weights, reverse=True)
    assert sum(weights) == pytest.approx(1)
    for reading in result.readings:
        assert list(reading.tags) == tags_of(
            runs_of(reading.tags), len(reading.explanation.text.split())
        )
        assert len(reading.explanation.classes) == len(reading.explanation.fragments)
        assert all(0 <= span.probability <= 1 for span in reading.spans)


def test_a_saved_model_answers_alike(cafe, tmp_path):
    cafe.save(tmp_path)
    loaded = Model.load(tmp_path)
    for method in Method:
        assert parse(loaded, "one tea", None, method) == parse(cafe, "one tea", None, method)
    assert loaded.phrasing == cafe.phrasing


def test_running_a_model_imports_nothing_that_training_needs(cafe, tmp_path):
    cafe.save(tmp_path)
    script = (
        "import pathlib, sys; from atisline.models.model import Model;"
        "Model.load(pathlib.Path(sys.argv[1])).parse([]);"
        "print({'sklearn', 'scipy.sparse', 'scipy.optimize'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path]).strip() == b"set()"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda document: document.update(format=99), "format 99"),
        (lambda document: document["model"]["acts"].pop(), "changed after training"),
        (lambda document: document.clear(), "cannot read the model"),
    ],
)
def test_a_model_that_was_tampered_with_is_refused(cafe, tmp_path, change, message):
    cafe.save(tmp_path)
    document = json.loads((tmp_path / "model.json").read_text())
    change(document)
    (tmp_path / "model.json").write_text(json.dumps(document))
    with pytest.raises(UserError, match=message):
        Model.load(tmp_path)


def test_cut_off_arrays_are_refused(cafe, tmp_path):
    cafe.save(tmp_path)
    arrays = tmp_path / "model.npz"
    arrays.write_bytes(arrays.read_bytes()[:5000])
    with pytest.raises(UserError, match="train it again"):
        Model.load(tmp_path)
