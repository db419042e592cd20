"""A memory that a release stored opens, whole, in every later one."""

import json
import multiprocessing
import os
import re
import signal
import sqlite3
from contextlib import closing

import pytest

from emem_ros import Detection, Memory, StoreError, View
from emem_ros.cli.main import main
from emem_ros.io.snapshot import snapshot_lines
from emem_ros.memory.storage.schema import FORMAT
from support.released_store import FOLDER, facts, freeze, thaw

KILLS = int(os.environ.get("EMEM_KILLS", 25))


@pytest.fixture(scope="module")
def todays(tmp_path_factory):
    freeze(folder := tmp_path_factory.mktemp("frozen"))
    return folder


@pytest.fixture
def db(tmp_path):
    return tmp_path / "home.db"


def assert_whole(memory, expected):
    found = facts(memory)
    assert found["recorded"] == expected["recorded"]
    assert found["chances"] == pytest.approx(expected["chances"], abs=0.1)


def ask(db, sql):
    with closing(sqlite3.connect(db)) as raw:
        return raw.execute(sql).fetchall()


def dump(db):
    with closing(sqlite3.connect(db)) as raw:
        return raw.execute("PRAGMA user_version").fetchall(), list(raw.iterdump())


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
@pytest.mark.parametrize("read_only", [True, False])
def test_it_gives_the_answers_that_it_gave(db, todays, version, read_only):
    unreleased = version == FORMAT and not (FOLDER / f"format-{version}.json").exists()
    expected = thaw(version, db, todays if unreleased else FOLDER)
    before = db.read_bytes()
    with Memory.open(db, read_only=read_only) as memory:
        assert_whole(memory, expected)
        if not read_only:
            changes = memory.observe(View(memory.latest + 60, [Detection("ball", place="desk", instance="7")]))
            assert [(change.kind, change.object) for change in changes] == [("moved", "7")]
    assert db.read_bytes() == before if read_only else ask(db, "PRAGMA user_version") == [(FORMAT,)]


def test_a_migrated_store_has_the_tables_of_a_new_one(db, tmp_path):
    def tables(path):
        Memory.open(path).close()
        return sorted(re.sub(r'[\s"]', "", sql) for (sql,) in ask(path, "SELECT sql FROM sqlite_master") if sql)

    thaw(1, db)
    assert tables(db) == tables(tmp_path / "new.db")


def test_an_export_of_format_1_restores_whole(db, tmp_path):
    expected, log = thaw(1, db), tmp_path / "export.jsonl"
    log.write_text("".join(json.dumps(line) + "\n" for line in snapshot_lines(db)))
    assert main(["replay", str(log), "--db", str(tmp_path / "new.db")]) == 0
    with Memory.open(tmp_path / "new.db", read_only=True) as memory:
        assert_whole(memory, expected)


def test_a_refused_writer_and_a_backup_keep_the_old_format(db, tmp_path):
    thaw(1, db)
    with closing(sqlite3.connect(db)) as raw, raw:
        raw.execute("""INSERT OR REPLACE INTO meta VALUES ('map', '"flat"')""")
    before = dump(db)
    with pytest.raises(StoreError, match="re-anchor"):
        Memory.open(db, map_name="office")
    assert main(["backup", str(tmp_path / "copy.db"), "--db", str(db)]) == 0
    assert dump(db) == before == dump(tmp_path / "copy.db")


def test_a_reader_follows_a_writer_of_format_1_and_then_the_one_that_migrates(db):
    thaw(1, db)
    with Memory.open(db, read_only=True) as reader:
        known = len(reader.corrections())
        with closing(sqlite3.connect(db, isolation_level=None)) as old_writer:
            old_writer.execute("BEGIN")
            old_writer.execute("INSERT INTO corrections VALUES (NULL, NULL, 1.0, 'fork', 'desk')")
            assert len(reader.corrections()) == known
            old_writer.execute("COMMIT")
            assert len(reader.corrections()) == known + 1
        with Memory.open(db) as writer:
            writer.observe(View(writer.latest + 60, [Detection("kettle", place="desk")]))
            assert [belief.place for belief in reader.where("kettle")] == ["desk"]


def open_and_die(db, fatal_step, steps):
    """Opens a store for writing, and gets SIGKILL at a step of SQLite's. With so small a cache, pages spill early."""
    connect = sqlite3.connect

    def step():
        steps.value += 1
        if steps.value == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def trace(raw, sql):
        if sql == "BEGIN IMMEDIATE":
            raw.set_progress_handler(step, 1)

    def watched(*args, **options):
        raw = connect(*args, **options)
        raw.execute("PRAGMA cache_size = 1")
        raw.set_trace_callback(lambda sql: trace(raw, sql))
        return raw

    sqlite3.connect = watched
    with Memory.open(db) as memory:
        memory.count()


def test_a_kill_at_any_point_of_the_migration_leaves_one_format_or_the_other(tmp_path):
    fork = multiprocessing.get_context("fork")

    def run(fatal_step):
        db, steps = tmp_path / f"{fatal_step}.db", fork.RawValue("q", 0)
        thaw(1, db)
        child = fork.Process(target=open_and_die, args=(db, fatal_step, steps))
        child.start()
        child.join()
        assert child.exitcode == (-signal.SIGKILL if fatal_step else 0)
        return db, steps.value

    thaw(1, tmp_path / "old.db")
    migrated, steps = run(0)
    old, new, left = dump(tmp_path / "old.db"), dump(migrated), set()
    for number in range(1, KILLS + 1):
        db, _ = run(steps * number // KILLS)
        found = dump(db)
        assert found in (old, new)
        left.add(found == new)
        Memory.open(db).close()
        assert dump(db) == new
    assert left == {False, True}
