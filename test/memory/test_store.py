"""Whatever is wrong with a store gets a clear error, and harms nothing."""

import os
import resource
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from emem_ros import Detection, Memory, Settings, StoreError, View
from emem_ros.cli.main import main
from emem_ros.common.errors import EmemError
from emem_ros.io.log_lines import parse_line
from emem_ros.io.replay import Player
from emem_ros.memory.storage import replay_ledger
from support import household
from support.tabletop import Tabletop, standing

T, DAY = household.START, 86400.0


def see(memory, number):
    memory.observe(View(T + number, [Detection("cup", (number, 0, 0), instance=f"cup {number}", caption="x" * 500)]))


@pytest.fixture
def db():
    """In a folder that another user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        with Memory.open(Path(folder, "home.db"), clock="wall", map_name="flat") as memory, memory.batch():
            for number in range(100):
                see(memory, number)
        yield Path(folder, "home.db")
        os.chmod(folder, 0o700)


def refused(db, words, **how):
    before = db.read_bytes()
    with pytest.raises(StoreError, match=words), Memory.open(db, **how) as memory:
        memory.objects()
    return db.read_bytes() == before


@contextmanager
def disk_of(size_bytes):
    handler, limits = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_full_disk_loses_nothing_that_was_acknowledged_and_writing_goes_on_once_there_is_room(db):
    with Memory.open(db) as memory:
        with pytest.raises(StoreError, match="full"), disk_of(600_000):
            for number in range(100, 1000):
                see(memory, number)
        assert memory.count() == number > 100
        see(memory, 2000)
    with Memory.open(db) as memory:
        assert len(memory.objects()) == number + 1


def test_a_full_disk_can_be_read(db):
    with disk_of(0), Memory.open(db, read_only=True) as memory:
        assert len(memory.objects()) == 100


def test_a_full_disk_leaves_yesterdays_page(db, capsys):
    (page := db.with_name("report.html")).write_text("yesterday")
    with disk_of(1000):
        assert main(["report", "--db", str(db), "-o", str(page)]) == 2
    assert "cannot write" in capsys.readouterr().err
    assert page.read_text() == "yesterday" and not list(db.parent.glob(".*"))


@pytest.mark.parametrize("gone", ["home.db", "home.db-wal"])
def test_a_store_that_is_deleted_while_in_use_takes_no_more_writes(db, gone):
    with Memory.open(db) as memory:
        db.with_name(gone).unlink()
        with pytest.raises(StoreError, match=f"{gone} was deleted"):
            see(memory, 100)
        assert memory.count() == 100


def test_a_reader_that_comes_and_goes_in_the_writers_process_leaves_it_its_locks(db):
    """Or the next program to close the store would take itself for the last, and delete the log."""
    with Memory.open(db) as memory:
        Memory.open(db, read_only=True).close()
        script = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('SELECT * FROM meta'); db.close()"
        subprocess.run([sys.executable, "-c", script, db], check=True)
        see(memory, 100)
        assert memory.count() == 101


@contextmanager
def without_privileges():
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


def test_a_read_only_folder_can_be_asked_and_not_written(db):
    with Memory.open(db, read_only=True) as memory:
        expected = memory.objects()
    for path in db.parent.iterdir():
        path.chmod(0o444) if path == db else path.unlink()
    db.parent.chmod(0o555)
    with without_privileges():
        assert refused(db, "read-only")
        with Memory.open(db, read_only=True) as memory:
            assert memory.objects() == expected


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"\0" * 64 + data[64:],
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + b"\xff" * (len(data) - 8192),
    ],
    ids=["header", "cut short", "pages"],
)
def test_a_damaged_file_is_left_as_it_is(db, spoil, read_only):
    db.write_bytes(spoil(db.read_bytes()))
    assert refused(db, "damaged", read_only=read_only)


def test_damage_within_a_row_is_named_too(db):
    db.write_bytes(db.read_bytes().replace(b'"last_seen":', b'"last\0seen";'))
    assert refused(db, "damaged", read_only=True)


@pytest.mark.parametrize(
    ("pragma", "words"), [("user_version = 99", "upgrade"), ("application_id = 7", "another program")]
)
def test_a_newer_format_and_another_programs_database_are_refused(db, pragma, words):
    with closing(sqlite3.connect(db)) as connection:
        connection.execute(f"PRAGMA {pragma}")
    assert refused(db, words)


def test_a_second_writer_is_refused_and_a_reader_follows_the_first(db):
    with Memory.open(db) as first, Memory.open(db, read_only=True) as reader:
        assert refused(db, f"pid {os.getpid()}.*one writer")
        assert reader.count() == 100
        see(first, 100)
        assert len(reader.where("cup")) == 101
        with pytest.raises(StoreError, match="reading only"):
            see(reader, 101)


def test_clocks_and_maps_do_not_mix(db):
    assert refused(db, "simulated time", clock="sim") and refused(db, "re-anchor", map_name="office")


def test_a_store_remembers_its_settings(db):
    Memory.open(db, Settings(votes=5)).close()
    with Memory.open(db, read_only=True) as memory:
        assert memory.settings.votes == 5


def test_retention_bounds_the_store_over_a_year(tmp_path, monkeypatch):
    monkeypatch.setattr(replay_ledger, "KEPT_ANYWAY", 100)
    sizes = []
    with Memory.open(tmp_path / "home.db") as memory:
        for first_day, days in ((0, 180), (180, 185)):
            with memory.batch():
                for line in household.lines(days, first_day=first_day):
                    Player(memory).apply(parse_line(line, tmp_path))
            sizes.append(memory.store.value("PRAGMA page_count"))
        assert sizes[1] < 1.1 * sizes[0]
        assert len(memory.corrections()) == 2 and memory.history("cup-1")[0].t > memory.latest - 95 * DAY
        before = memory.history("cup-1"), memory.corrections()
        for line in household.lines(3):
            Player(memory).apply(parse_line(line, tmp_path))
        assert (memory.history("cup-1"), memory.corrections()) == before


def test_one_stamp_from_the_far_future_does_not_wipe_the_history():
    with Memory.open() as memory:
        for t in (T, T + DAY, T + 2 * DAY, T + 9000 * DAY):
            memory.observe(View(t, [Detection("cup", place="desk")]))
        assert len(memory.history("cup-1")) == 4


def test_two_cameras_that_watch_one_cup_make_one_interval_each():
    table = Tabletop({"cup": standing(1.5, 0.1)})
    for _ in range(20):
        table.look(1, source="left")
        table.look(1, source="right")
    assert len(table.memory.history("cup-1")) <= 3


@pytest.mark.parametrize("wrong", [{"map_name": "wrong"}, {"clock": "sim"}, {"clock": "sundial"}])
def test_a_refused_open_leaves_the_store_as_it_was(tmp_path, wrong):
    Memory.open(tmp_path / "home.db", Settings(votes=4), map_name="home", clock="wall").close()
    before = (tmp_path / "home.db").read_bytes()
    with pytest.raises(EmemError):
        Memory.open(tmp_path / "home.db", Settings(votes=2), **wrong)
    assert (tmp_path / "home.db").read_bytes() == before


@pytest.fixture(params=["home.db", None])
def memory(request, tmp_path):
    with Memory.open(request.param and tmp_path / request.param) as memory:
        yield memory


def names(memory):
    return [belief.object for belief in memory.objects()]


def test_a_batch_that_raises_is_undone_and_what_came_before_stays(memory):
    see(memory, 0)
    memory.observe(View(T + 5, [Detection("cup", (0, 0, 0), instance="cup 0")]), sync=False)
    before = memory.objects(), memory.places(), memory.history("cup 0"), memory.latest
    with pytest.raises(KeyError), memory.batch():
        see(memory, 1)
        memory.observe(View(T + 9, [Detection("cup", place="desk", instance="cup 0")]))
        raise KeyError
    assert (memory.objects(), memory.places(), memory.history("cup 0"), memory.latest) == before


def test_a_batch_that_raises_keeps_what_it_committed(memory):
    with pytest.raises(KeyError), memory.batch():
        see(memory, 0)
        memory.commit()
        see(memory, 1)
        raise KeyError
    assert names(memory) == ["cup 0"]


def test_an_inner_batch_that_raises_leaves_the_outer_one_whole(memory):
    with memory.batch():
        see(memory, 0)
        with pytest.raises(KeyError), memory.batch():
            see(memory, 1)
            raise KeyError
        see(memory, 2)
    assert names(memory) == ["cup 0", "cup 2"]
