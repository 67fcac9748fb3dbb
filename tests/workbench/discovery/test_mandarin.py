"""The sentences here are those of Yang et al. and Wu et al. The corpus has none of them."""

import json
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from atisline.models import pinyin
from atisline.models.corpus import read_corpus
from atisline.models.spotting import Spotter
from atisline.models.words import spoken, written
from atisline.workbench.discovery.run import run_discovery
from tests.support.server import atisline

CORPUS = Path(__file__).parents[3] / "examples/mandarin/calls.jsonl"
ACTS = {example.text: example.act for example in read_corpus(CORPUS)}
PAPERS = {
    "請幫我查那個台銀的電話號碼, 謝謝!": "ask_number",
    "可不可以請問花旗銀行的號碼?": "ask_number",
    "有其它號碼嗎?": "other_number",
    "請給我別線。": "other_number",
    "我要訂下午二點的飛機": "book",
    "我要訂下午兩點的飛機": "book",
    "我要訂到台北的飛機": "book",
    "謝謝再見": "ending",
}
MISWRITTEN = "請問合作金褲的電話號碼"
BANKS = ["台灣銀行", "花旗銀行", "第一銀行", "華南銀行", "中央信託局", "市政府"]


def run(*arguments, text=""):
    command = atisline(*arguments)
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True)


@pytest.fixture(scope="module")
def draft(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mandarin")
    return folder, run_discovery(CORPUS, folder / "draft")[0]


@pytest.fixture(scope="module")
def meanings(draft, cache_dir, vosk_model):
    """After a review, which names the acts and moves the sentences that strayed."""
    folder, findings = draft
    files = sorted((folder / "draft/sentences").iterdir())
    for proposed, path in zip(findings.acts, files, strict=True):
        lines = path.read_text("utf-8").splitlines()[-len(proposed.wordings) :]
        pairs = zip(proposed.wordings, lines, strict=True)
        path.write_text(
            "".join(f"@{ACTS[w.examples[0]]} each=2\n{line}\n" for w, line in pairs), "utf-8"
        )
    slots = folder / "draft/values/slots.toml"
    banks = next(name for name, own in findings.lists.items() if "合 作 金 庫" in own.forms)
    heading = f'[lists."{banks}"]'
    slots.write_text(
        slots.read_text("utf-8").replace(heading, f"{heading}\nby_sound = true"), "utf-8"
    )
    said = [*PAPERS, MISWRITTEN]
    flags = ["--data-dir", folder / "data", "--cache-dir", cache_dir, "--vosk-model", vosk_model]
    run("train", folder / "draft", "--out", folder / "line", *flags)
    result = run("understand", "--line", folder / "line", *flags, text="\n".join(said))
    return dict(zip(said, map(json.loads, result.stdout.splitlines()), strict=True))


def test_the_papers_sentences_are_new_to_the_corpus():
    assert {*map(spoken, ACTS)}.isdisjoint(map(spoken, PAPERS))


def test_characters_become_words_concepts_and_acts(draft):
    _, findings = draft
    assert {"我要訂", "下午", "飛機", "號碼", "查詢"} <= {*map(written, findings.phrases)}
    lists = [{*map(written, concept.forms)} for concept in findings.lists.values()]
    assert any({"台北", "高雄", "花蓮", "金門"} <= values for values in lists)
    acts = [Counter(ACTS[each.examples[0]] for each in act.wordings) for act in findings.acts]
    assert sum(max(own.values()) for own in acts) > 0.7 * sum(own.total() for own in acts)


def test_the_papers_sentences_get_their_acts_and_values(meanings):
    assert {text: meanings[text]["act"] for text in PAPERS} == PAPERS
    assert "台北" in meanings["我要訂到台北的飛機"]["slots"].values()
    assert "花旗銀行" in meanings["可不可以請問花旗銀行的號碼?"]["slots"].values()


def test_a_line_finds_a_name_that_is_written_with_another_character(meanings):
    assert [*meanings[MISWRITTEN]["slots"].values()] == ["合作金庫"]


@pytest.mark.parametrize("text", ["花旗銀行", "花旗银行"])
def test_a_character_is_read_in_its_word(text):
    assert pinyin.syllables(f"{text} ATM!") == ("hua", "qi", "yin", "hang", "atm")


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("請幫我查那個台銀的電話號碼, 謝謝!", "台灣銀行"),  # an abbreviation
        ("可不可以請問花期銀航的號碼?", "花旗銀行"),  # other characters of the same sound
        ("請問華南商業銀行幾號", "華南銀行"),  # a word put in
        ("我要查四怎府", "市政府"),  # "si zen" for "shi zheng"
    ],
)
def test_names_are_spotted_on_pinyin(said, meant):
    names = [pinyin.syllables(name) for name in BANKS]
    spotter = Spotter(names, pinyin.likeness(syllable for name in names for syllable in name))
    [best] = spotter.spot([(syllable,) for syllable in pinyin.syllables(said)], limit=1)
    assert BANKS[best.phrase] == meant
