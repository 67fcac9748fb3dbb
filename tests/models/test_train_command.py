import json
import subprocess
from dataclasses import asdict

import pytest

from atisline.models.model import Model
from tests.support.cafe import cafe_examples
from tests.support.server import atisline
from tests.support.small_line import FILES, write_line


@pytest.fixture
def run_train(tmp_path, cache_dir, vosk_model):
    def run(rows, *arguments, source="corpus.jsonl"):
        (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
        command = atisline("train", source, "--out", "out", *arguments, "--data-dir", "data")
        command += ["--vosk-model", vosk_model, "--cache-dir", cache_dir]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_values_are_added_and_unheard_words_listed(run_train, tmp_path):
    (tmp_path / "drink.txt").write_text("zorblax\n")
    (tmp_path / "street.txt").write_text("5th Avenue\n")
    result = run_train(map(asdict, cafe_examples()), "--values", "drink.txt", "street.txt")
    assert result.returncode == 0, result.stderr
    assert "6 acts and 4 slots" in result.stdout
    assert "cannot hear these words: zorblax\n" in result.stderr
    assert "fifth avenue" in Model.load(tmp_path / "out").phrasing.classes["street"]


def test_another_language_gives_a_text_only_model(run_train, tmp_path):
    result = run_train([{"text": "謝謝再見", "act": "ending"}, {"text": "你好", "act": "greeting"}])
    assert "text-only" in result.stderr
    assert Model.load(tmp_path / "out").acts == ["ending", "greeting"]


def test_a_folder_with_other_files_is_left_alone(run_train, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/model.json").write_text("mine")
    result = run_train([{"text": "hello", "act": "greet"}])
    assert (result.returncode, result.stderr) == (
        1,
        "atisline: out is not empty: name a new folder\n",
    )
    assert (tmp_path / "out/model.json").read_text() == "mine"


def test_a_partly_labelled_corpus_is_labelled_and_its_review_never_written_over(
    run_train, tmp_path
):
    examples = cafe_examples()
    firsts = {example.group: example for example in reversed(examples)}.values()
    rows = [{"text": each.text, "act": each.act if each in firsts else None} for each in examples]
    result = run_train(rows)
    assert "out/review.jsonl" in result.stdout, result.stderr
    lines = (tmp_path / "out/automatic.jsonl").read_text().splitlines()
    guessed = {row["text"]: row["automatic_act"] for row in map(json.loads, lines)}
    assert guessed["how much is the milk"] == "price"
    assert "is not empty" in run_train(rows).stderr


def test_names_that_are_heard_by_sound_get_no_warning(run_train, tmp_path):
    slots = FILES["values/slots.toml"].replace('within = "team"', "by_sound = true")
    sentences = FILES["sentences/all.txt"] + "\n@call\nzorblax {person}\n"
    people = "person,team\nAda Qzwoski,Sales\n"
    write_line(
        tmp_path / "line", slots=slots, people=people, all=sentences.replace(" [in $team]", "")
    )
    assert "cannot hear these words: zorblax\n" in run_train([], source="line").stderr
