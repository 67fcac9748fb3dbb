import contextlib
import subprocess
import sys

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, text
from sqlalchemy.exc import DBAPIError

from atisline.errors import UserError
from atisline.storage.database import (
    MIGRATIONS,
    SQLITE_FILE,
    failures_told,
    open_database,
    reading,
    writing,
)
from atisline.storage.deadline import writes_due_in
from atisline.storage.tables import aircraft, metadata


def test_the_migrations_build_the_tables_that_the_code_uses(airline):
    with reading(airline.engine) as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_of_the_first_schema_is_upgraded_with_its_rows(tmp_path):
    with create_engine(f"sqlite:///{tmp_path / SQLITE_FILE}").begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0001")
        connection.execute(aircraft.insert().values(code="ZZZ", name="Zeppelin"))
    with reading(open_database(tmp_path)) as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert connection.execute(aircraft.select()).all() == [("ZZZ", "Zeppelin", None)]


def test_a_full_disk_is_told_to_the_user(tmp_path):
    engine = open_database(tmp_path)
    with (
        pytest.raises(UserError, match="disk is full"),
        failures_told(engine),
        writing(engine) as connection,
    ):
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
        connection.execute(aircraft.insert().values(code="ZZZ", name="Zeppelin" * 10_000))


def test_read_only_reads_but_neither_writes_nor_creates(airline, tmp_path):
    with reading(open_database(airline.data_dir, airline.url, read_only=True)) as connection:
        assert connection.execute(aircraft.select()).all() == []
        with pytest.raises(DBAPIError, match=r"read-?only"):
            connection.execute(aircraft.insert().values(code="ZZZ", name="Zeppelin"))
    with pytest.raises(UserError, match="No such file"):
        open_database(tmp_path / "nowhere", read_only=True)
    assert not (tmp_path / "nowhere").exists()


def test_a_later_start_does_not_load_alembic(airline):
    script = (
        "import sys, pathlib; from atisline.storage.database import open_database;"
        f"open_database(pathlib.Path({str(airline.data_dir)!r}), {airline.url!r});"
        "sys.exit('alembic' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_database_of_a_newer_release_is_refused(airline):
    with writing(airline.engine) as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UserError, match="newer release"):
        open_database(airline.data_dir, airline.url)


def test_a_failed_transaction_leaves_nothing_and_a_reader_sees_one_moment(airline):
    add = aircraft.insert().values(code="ZZZ", name="Zeppelin")
    with pytest.raises(KeyError), writing(airline.engine) as connection:
        connection.execute(add)
        raise KeyError
    with reading(airline.engine) as reader:
        assert reader.execute(aircraft.select()).all() == []
        with writing(airline.engine) as connection:
            connection.execute(add)
        assert reader.execute(aircraft.select()).all() == []


def test_a_write_that_is_ready_too_late_is_undone(airline):
    with pytest.raises(TimeoutError), writes_due_in(0), writing(airline.engine) as connection:
        connection.execute(aircraft.insert().values(code="ZZZ", name="Zeppelin"))
    with reading(airline.engine) as reader:
        assert reader.execute(aircraft.select()).all() == []


def test_a_callers_write_does_not_wait_out_a_long_one(airline):
    with (
        writing(airline.engine),
        pytest.raises(DBAPIError, match="lock"),
        writes_due_in(0.1),
        writing(airline.engine),
    ):
        pass


def test_on_postgres_a_node_frozen_in_mid_write_holds_up_no_other_for_long(tmp_path, postgres_url):
    frozen, other = open_database(tmp_path, postgres_url), open_database(tmp_path, postgres_url)
    add = aircraft.insert().values(code="ZZZ", name="Zeppelin")
    with pytest.raises(DBAPIError), contextlib.ExitStack() as stuck:
        with writes_due_in(2):
            stuck.enter_context(writing(frozen)).execute(add)
        with writing(other) as connection:
            connection.execute(add.values(name="Airship"))
    with reading(other) as reader:
        assert reader.execute(aircraft.select()).all() == [("ZZZ", "Airship", None)]


def test_the_files_are_private_to_their_owner(tmp_path):
    with reading(open_database(tmp_path / "data")):
        paths = [tmp_path / "data", *(tmp_path / "data").glob("*")]
        assert len(paths) >= 4
        assert {path.name for path in paths if path.stat().st_mode & 0o077} == set()


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "atisline.db").write_text("my notes " * 100)
    with pytest.raises(UserError, match=r"atisline\.db.*not a database"):
        open_database(tmp_path)
    assert (tmp_path / "atisline.db").read_text() == "my notes " * 100


@pytest.mark.parametrize("url", ["nonsense", "mysql://me:hush@/air", "sqlite://"])
def test_an_unusable_url_is_refused(tmp_path, url):
    with pytest.raises(UserError, match="--database-url"):
        open_database(tmp_path, url)


def test_an_error_does_not_show_the_password(tmp_path):
    with pytest.raises(UserError, match="cannot open") as raised:
        open_database(tmp_path, f"postgresql://me:hush@/air?host={tmp_path}&password=hush")
    assert "hush" not in str(raised.value)
