from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from atisline.cli.options import with_settings
from atisline.errors import UserError
from atisline.server.settings import ServeSettings


@pytest.fixture
def read(tmp_path):
    def read(text, *flags, **variables):
        app, got = typer.Typer(), []

        @app.command()
        @with_settings
        def command(settings: ServeSettings):
            got.append(settings)

        (path := tmp_path / "settings.toml").write_text(text, encoding="utf-8")
        arguments = ["--config", str(path), *flags]
        CliRunner().invoke(app, arguments, env=variables, catch_exceptions=False)
        return got[0]

    return read


def test_a_flag_wins_over_a_variable_and_that_over_the_file(read):
    text = "\ufeffSIP-Port = 1\r\nhttp_port = 1\r\nmax_calls = '1'"
    settings = read(text, "--sip-port", "3", ATISLINE_SIP_PORT="2", ATISLINE_HTTP_PORT="2")
    assert (settings.sip_port, settings.http_port, settings.max_calls) == (3, 2, 1)


def test_paths_in_the_file_start_from_its_folder_or_from_home(read, tmp_path):
    (tmp_path / "my-line").mkdir()
    (tmp_path / "atis").mkdir()
    settings = read('data_dir = "data"\nline = "my-line"', ATISLINE_CACHE_DIR="~/cache")
    assert (settings.data_dir, settings.line) == (tmp_path / "data", str(tmp_path / "my-line"))
    assert settings.cache_dir == Path.home() / "cache"
    assert read('line = "atis"').line == "atis"


def test_a_list_may_be_one_value_or_have_commas_but_a_password_is_left_whole(read):
    for settings in (
        read('allow = ["10.0.0.0/8", "::1"]'),
        read('allow = "10.0.0.0/8, ::1"'),
        read("", ATISLINE_ALLOW="10.0.0.0/8,::1"),
    ):
        assert list(map(str, settings.allow)) == ["10.0.0.0/8", "::1/128"]
    assert read('sip_caller = "ann:a, b"').caller_passwords == {"ann": "a, b"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sip_prot = 1", "no such setting: sip_prot. Is it meant to be sip_port"),
        ("sip_port = 70000", "settings.toml: sip_port: .*65535"),
        ("\nsip_port: 1", "settings.toml: .*line 2"),
        ("a = " + "[" * 5000, "settings.toml"),
        ("# " + "x" * 2_000_000, "settings.toml is larger than"),
    ],
    ids=["misspelt", "range", "syntax", "nested", "large"],
)
def test_a_mistake_is_named_with_its_file(read, text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


@pytest.mark.parametrize(("cores", "calls"), [(1, 16), (2, 32), (8, 50)])
def test_the_limit_on_calls_is_what_the_cores_can_carry(read, monkeypatch, cores, calls):
    monkeypatch.setattr("atisline.server.settings.core_count", lambda: cores)
    assert read("").max_calls == calls


def test_a_choice_may_be_in_any_letter_case(read):
    settings = read('log_format = "JSON"', "--tts", "Piper")
    assert (settings.log_format, settings.tts) == ("json", "piper")
