import re
import subprocess
from datetime import date
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atisline.errors import UserError
from atisline.lines.line import load_line
from atisline.lines.source import read_source
from atisline.models.meaning import Hypothesis
from atisline.models.words import spoken
from atisline.workbench.discovery.run import run_discovery
from atisline.workbench.discovery.slots import TableValues, with_marks
from tests.support.server import atisline
from tests.support.trains import train_examples

TEXTS = [example.text for example in train_examples()]


def draft(folder, texts, **options):
    (folder / "calls.txt").write_text("\n".join(texts), encoding="utf-8")
    return run_discovery(folder / "calls.txt", folder / "draft", **options)


def test_an_operator_names_and_merges_the_acts_of_a_draft_and_uses_it(tmp_path):
    (tmp_path / "calls.txt").write_text("\n".join(TEXTS))
    command = atisline("discover", "calls.txt", "--out", "draft")
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "Review draft/report.html" in result.stdout, result.stderr
    for path in (tmp_path / "draft/sentences").iterdir():
        text = path.read_text()
        act = "lost" if "lost" in text else "fare" if "ticket" in text else "timetable"
        path.write_text(re.sub(r"(?m)^@\w+", f"@{act}", text))
    line = load_line(tmp_path / "draft", tmp_path / "cache")
    said = Hypothesis("How much is a ticket from Ely to Milton Keynes?")
    meaning = line.understand([said], None, date(2024, 1, 1))
    assert (line.acts, meaning.act, meaning.accepted) == (
        ["fare", "lost", "timetable"],
        "fare",
        True,
    )
    values = {slot.partition("_")[0]: own.value for slot, own in meaning.slots.items()}
    assert values == {"from": "ely", "to": "milton keynes"}


def test_the_same_sentences_give_the_same_draft_in_any_process(tmp_path, monkeypatch):
    (tmp_path / "calls.txt").write_text("\n".join(TEXTS))
    drafts = []
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        command = atisline("discover", "calls.txt", "--out", seed)
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        drafts.append({path.name: path.read_text() for path in (tmp_path / seed).rglob("*.*")})
    assert drafts[0] == drafts[1]


@settings(max_examples=40)
@given(st.lists(st.text("ab' 7@#*$<>[]{}()|\"\\/.=台é", max_size=12), max_size=12))
def test_any_text_gives_a_line_that_can_be_read(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("any")
    draft(folder, ["hello", *texts])
    assert "hello" in {example.text for example in read_source(folder / "draft").examples()}


def test_the_report_keeps_text_as_text(tmp_path):
    hostile = '<script>alert("x")</script><img src=x onerror=alert(1)> {{ 7 * 7 }} &amp;'
    draft(tmp_path, [hostile, "hello"])
    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed((tmp_path / "draft/report.html").read_text(encoding="utf-8"))
    assert hostile in texts
    assert not tags & {"script", "img"}


def test_a_large_draft_keeps_every_act_and_says_what_it_left_out(tmp_path):
    findings, notes = draft(tmp_path, TEXTS, most_wordings=12, most_acts=4)
    sentences = read_source(tmp_path / "draft").files.sentences
    assert {each.heading.act for each in sentences} == {act.name for act in findings.acts}
    assert len(sentences) <= 12
    assert f"keeps {len(sentences)} of" in notes[0]


def test_a_table_makes_it_a_lookup_line(tmp_path):
    rows = ["Town,Platforms", "Leeds,17", "York,11", "Milton Keynes,7", "Crewe,12"]
    (tmp_path / "stations.csv").write_text("\n".join(rows))
    _, notes = draft(tmp_path, [*TEXTS, "thank you", "goodbye"], table=tmp_path / "stations.csv")
    assert notes[0].startswith("Left out 2 sentences")
    examples = read_source(tmp_path / "draft").examples()
    own = [each for each in examples if each.text.endswith("way to crewe")]
    assert {each.tags[-1] for each in own} == {"B-town"}


def test_a_value_that_is_an_everyday_word_stays_a_word():
    sentences = [spoken(f"can you play {song}") for song in ["help", *["it"] * 40]]
    values = TableValues({"title": ["You", "Help", "Let It Be"]}, sentences)
    assert values.marked(sentences[0]) == ("can", "you", "play", "$title")


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [(["?!", "..."], {}, "no sentence"), (["hello"], {"language": "klingon"}, "one of: arabic")],
)
def test_bad_input_leaves_no_folder(tmp_path, texts, options, cause):
    with pytest.raises(UserError, match=cause):
        draft(tmp_path, texts, **options)
    assert not (tmp_path / "draft").exists()


def test_an_edited_draft_is_never_written_over(tmp_path):
    draft(tmp_path, ["hello"])
    with pytest.raises(UserError, match="not empty"):
        draft(tmp_path, ["goodbye"])


def test_a_value_stays_a_word_where_no_other_value_could_stand():
    months = [("on", month, "first") for month in ("may", "june", "july")]
    asking = [("may", "i", "book"), ("may", "i", "ask")]
    marked = with_marks([*months, *asking], dict.fromkeys(("may", "june", "july"), "$month"))
    assert marked == [("on", "$month", "first")] * 3 + asking


@pytest.mark.parametrize(
    ("words", "is_a_list"),
    [
        ("two three four five six seven", False),
        ("still really also again already ever", False),
        ("red green blue black white brown", True),
    ],
)
def test_numbers_and_little_words_are_no_values(tmp_path, words, is_a_list):
    frames = ("reserve {} seats", "we booked {} seats", "reserve {} beds", "we booked {} beds")
    said = [frame.format(word) for word in words.split() for frame in frames]
    findings, _ = draft(tmp_path, [*TEXTS, *said])
    values = {form for concept in findings.lists.values() for form in concept.forms}
    assert values.isdisjoint(words.split()) != is_a_list


def test_a_small_corpus_of_many_requests_is_not_forced_into_few_acts(tmp_path):
    requests = [f"{a} {b}" for a, b in zip("abcdefghijklmnop", "αβγδεζηθικλμνξοπ", strict=True)]
    findings, _ = draft(tmp_path, requests * 30)
    assert len(findings.acts) == len(requests)


def test_a_table_without_rows_is_refused(tmp_path):
    (tmp_path / "stations.csv").write_text("Town,Platforms\n")
    with pytest.raises(UserError, match="no rows below its header: Town, Platforms"):
        draft(tmp_path, ["hello there world"], table=tmp_path / "stations.csv")
    assert not (tmp_path / "draft").exists()
