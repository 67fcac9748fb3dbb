import os
import shutil
import socket

import hypothesis
import pytest

from atisline.server.settings import Settings
from tests.support.postgres import POSTGRES, running_postgres
from tests.support.server import running_server
from tests.support.vosk_model import TEST_CACHE, find_vosk_model

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                lacks(program)


def lacks(program):
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    give_up(f"{program} is not installed")


@pytest.fixture(scope="session")
def postgres():
    if POSTGRES is None:
        lacks("postgres")
    with running_postgres() as running:
        yield running


@pytest.fixture
def postgres_url(postgres):
    with postgres.database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """A test with a database of its own runs on both kinds."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else None


@pytest.fixture
def closed_port():
    """A loopback port that refuses connections, and that no other test can take meanwhile."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(scope="session")
def vosk_model():
    return find_vosk_model()


@pytest.fixture(scope="session")
def cache_dir():
    """Kept between runs, since what is in it is named by content and slow to build."""
    return TEST_CACHE


@pytest.fixture
def settings(tmp_path, cache_dir, vosk_model):
    """A line whose today is Friday 2019-03-01, with a database of its own."""
    return Settings(
        data_dir=tmp_path / "data", cache_dir=cache_dir, vosk_model=vosk_model, today="2019-03-01"
    )


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`atisline serve` with its defaults, for the tests that can share one."""
    with running_server(tmp_path_factory.mktemp("server")) as running:
        yield running
