from dataclasses import replace

import pytest

from atisline.models.meaning import Hypothesis, Meaning, Slot
from atisline.recognizer.endings import Endings
from atisline.recognizer.listener import transcribe


def wholeness(endings, texts, asked=None, **slots):
    slots = {name: Slot(value) for name, value in slots.items()}
    meaning = Meaning(texts[0], "inform", True, 1.0, slots)
    return endings.wholeness([Hypothesis(text) for text in texts], meaning, asked)


@pytest.fixture(scope="module")
def endings(recognizer, phrasing):
    return Endings(recognizer, phrasing)


@pytest.mark.parametrize("text", ["i want to fly to", "show me the", "show me fares to san"])
def test_words_that_lack_their_end_are_not_whole(endings, text):
    assert wholeness(endings, [text]) < 0


def test_a_request_that_could_also_go_on_is_whole(endings):
    assert wholeness(endings, ["i want to fly to denver"]) > 0


def test_an_unfinished_reading_that_scores_as_well_counts_for_more(endings):
    assert wholeness(endings, ["i want to fly to denver", "i want to fly to the"]) < 0


@pytest.mark.needs("flite")
def test_half_a_name_is_not_heard_as_a_whole_one(recognizer, say):
    assert transcribe(recognizer, say("show me fares to san"))[0].text.endswith("to san")


@pytest.mark.parametrize(
    ("text", "name", "is_whole"),
    [
        ("j o h n s o n", "johnson", True),
        ("j o h n s o", "johnso", False),
        ("j o h n s o n as in the", "johnson", False),
        ("j", "", False),
    ],
)
def test_a_spelled_name_is_whole_at_its_last_letter(endings, text, name, is_whole):
    assert (wholeness(endings, [text], "surname", surname=name) > -2) == is_whole


def test_a_name_that_the_line_lists_is_whole_though_longer_ones_begin_so(
    recognizer, phrasing, endings
):
    sentences = {**phrasing.sentences, "surname": {("$name",): 1}}
    listing = replace(phrasing, sentences=sentences, classes={"name": {"green": 1}})
    plain, listed = (
        wholeness(own, ["g r e e n"], "surname") for own in (endings, Endings(recognizer, listing))
    )
    assert plain < 0 < listed


def test_a_name_is_not_whole_because_understanding_has_rounded_it_up(endings):
    cut, whole = (
        wholeness(endings, [text], "surname", surname="johnson")
        for text in ("j o h n s o", "j o h n s o n")
    )
    assert cut < whole - 2
