import subprocess
from types import SimpleNamespace

import pytest

from atisline.errors import UserError
from atisline.workbench.checkup import judge_self_test
from atisline.workbench.machine import ShortcomingError
from tests.support.server import atisline, line_flags


def run(command, data_dir, *flags):
    arguments = atisline(command, *line_flags(data_dir), *flags)
    return subprocess.run(arguments, capture_output=True, text=True)


def doctor(data_dir, *flags):
    result = run("doctor", data_dir, "--sip-port", 0, "--http-port", 0, *flags)
    rows = (line.split(maxsplit=2) for line in result.stdout.splitlines())
    return result.returncode, {subject: (grade, text) for grade, subject, text in rows}


@pytest.mark.call
def test_a_sound_installation_passes_the_spoken_test_and_gets_no_database(tmp_path):
    status, found = doctor(tmp_path / "data")
    assert status == 0
    assert "sentences understood" in found["self-test"][1]
    assert not (tmp_path / "data").exists()


def test_each_problem_is_named_with_its_remedy(tmp_path):
    (tmp_path / "atisline.db").write_text("not a database" * 100)
    (tmp_path / "file").touch()
    status, found = doctor(
        tmp_path,
        *("--cache-dir", tmp_path / "file/cache", "--line", tmp_path / "absent"),
        *("--vosk-model", tmp_path, "--voice", "absent.onnx", "--host", "0.0.0.0"),
    )
    remedies = {
        "cache": "--cache-dir",
        "database": "restore",
        "line": "give a folder",
        "recognizer": "vosk-model-small",
        "voice": "--voice",
        "access": "--allow",
    }
    assert status == 1
    assert {subject for subject in found if found[subject][0] == "problem"} == set(remedies)
    for subject, remedy in remedies.items():
        assert remedy in found[subject][1]


def test_the_self_test_warns_of_one_miss_and_fails_if_all_are_missed():
    repeat = SimpleNamespace(act="repeat", accepted=True, text="repeat that")
    doubtful = SimpleNamespace(act="agent", accepted=False, text="a parson")
    assert judge_self_test({"repeat": repeat}).startswith("1 of 1")
    with pytest.raises(ShortcomingError, match=r"1 of 2 .* a person.* heard \"a parson\""):
        judge_self_test({"repeat": repeat, "agent": doubtful})
    with pytest.raises(UserError, match="0 of 2"):
        judge_self_test({"goodbye": repeat, "agent": doubtful})


@pytest.mark.call
def test_prepare_leaves_no_database(tmp_path):
    result = run("prepare", tmp_path / "data", "--no-phrases")
    assert result.returncode == 0 and "can start offline" in result.stdout
    assert not (tmp_path / "data").exists()


def test_prepare_does_not_make_do_without_the_vosk_model(tmp_path, monkeypatch, closed_port):
    monkeypatch.delenv("ATISLINE_VOSK_MODEL", raising=False)
    url = f"http://127.0.0.1:{closed_port}/model.zip"
    flags = ("--data-dir", tmp_path, "--cache-dir", tmp_path, "--vosk-url", url)
    result = subprocess.run(atisline("prepare", *flags), capture_output=True, text=True)
    assert result.returncode == 1 and "could not download" in result.stderr
