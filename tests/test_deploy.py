"""The files for operators name real settings. docs/deployment.md says how they were run."""

import re
import tomllib
from pathlib import Path

import pytest

from atisline.server.settings import ServeSettings

ROOT = Path(__file__).parent.parent
COMPOSE_FILES = ["deploy/compose.yaml", "deploy/compose.two-nodes.yaml"]


@pytest.mark.parametrize("name", ["Dockerfile", *COMPOSE_FILES, "docs/deployment.md"])
def test_every_variable_is_a_setting(name):
    used = set(re.findall(r"ATISLINE_(\w+)", (ROOT / name).read_text()))
    assert used and used <= {field.upper() for field in ServeSettings.model_fields}


def test_every_setting_is_documented():
    manual = " ".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    named = re.findall(r"(?:--(?:no-)?|`|ATISLINE_)(\w[\w-]*)", manual)
    assert not ServeSettings.model_fields.keys() - {n.lower().replace("-", "_") for n in named}


@pytest.mark.parametrize("name", [*COMPOSE_FILES, "deploy/atisline.service"])
def test_a_stop_waits_for_the_longest_call(name):
    waits = re.findall(r"(?:stop_grace_period: |TimeoutStopSec=)(\d+)m", (ROOT / name).read_text())
    assert min(map(int, waits)) > ServeSettings().max_call_minutes


def test_the_sample_settings_open_nothing_until_their_examples_are_taken_up():
    text = (ROOT / "deploy/settings.toml").read_text()
    assert ServeSettings(**tomllib.loads(text)).host.is_loopback
    opened = tomllib.loads(re.sub(r"^# (?=\w+ = )", "", text, flags=re.MULTILINE))
    assert opened.keys() <= ServeSettings.model_fields.keys()
    assert ServeSettings(**opened).allow[0].is_private
