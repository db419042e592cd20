import base64
import csv
import hashlib
import io
import json
import math
import re
import zlib

import pytest

from emem_ros import Detection, Memory, View
from emem_ros.cli.main import main
from emem_ros.io import snapshot
from emem_ros.io.places_file import read_places
from support import household

DAYS = 8


@pytest.fixture
def emem(tmp_path, capsys, monkeypatch):
    """Runs a command in a folder where `home.db` holds some days of a household."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EMEM_DB", "home.db")
    monkeypatch.setattr(snapshot, "PART_BYTES", 2**16)

    def run(words, status=0, **logs):
        for name, lines in logs.items():
            (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        assert main(words.split()) == status
        return capsys.readouterr()[bool(status)]

    (tmp_path / "config.yaml").write_text("time_zone: Asia/Tokyo\nclasses: {keys: 3 hours}")
    run(
        "replay home.jsonl --db home.db --config config.yaml", home=household.lines(DAYS), ask=household.questions(DAYS)
    )
    return run


def parsed(text):
    return [json.loads(line) for line in text.splitlines()]


def test_an_export_replays_to_the_same_answers_and_goes_on_learning_alike(emem):
    emem("export all.jsonl")
    assert emem("replay all.jsonl ask.jsonl") == emem("replay ask.jsonl --db home.db")
    more = [*household.lines(2, first_day=DAYS), *household.questions(DAYS + 2)]
    emem("replay all.jsonl --db new.db")
    assert emem("replay all.jsonl more.jsonl --db new.db", more=more) == emem("replay more.jsonl --db home.db")


def test_the_retained_lines_alone_tell_the_same_story(emem):
    plain = [line for line in parsed(emem("export")) if line["type"] != "snapshot"]
    assert {line["type"] for line in plain} == {"place", "view", "told", "event", "correction"}

    def gist(text):
        return [[(each["object"], each["last_seen"]) for each in answer["objects"]] for answer in parsed(text)[:6]]

    assert gist(emem("replay plain.jsonl ask.jsonl", plain=plain)) == gist(emem("replay ask.jsonl --db home.db"))


def test_a_snapshot_that_is_cut_short_or_damaged_restores_nothing(emem):
    parts = [line for line in parsed(emem("export")) if line["type"] == "snapshot"]
    assert "only" in emem("replay cut.jsonl --db new.db", 2, cut=parts[:-1])
    assert "damaged" in emem("replay bad.jsonl --db new.db", 2, bad=[*parts[:-1], parts[-1] | {"data": "AAAA"}])
    assert emem("stale --db new.db").startswith("All 0")


@pytest.mark.parametrize(("parts", "words"), [(4000, "line [56]..: data: unpacks to more"), (40, "not a memory")])
def test_a_snapshot_of_zeros_is_refused_before_anything_is_written(emem, monkeypatch, parts, words):
    monkeypatch.delattr(snapshot, "tempfile")
    block = bytes(snapshot.PART_BYTES)
    line = {"type": "snapshot", "parts": parts, "data": base64.b64encode(zlib.compress(block)).decode()}
    line["sha256"] = hashlib.sha256(block * 40).hexdigest()
    lines = [line | {"part": part + 1} for part in range(parts)]
    assert re.search(words, emem("replay zeros.jsonl", 2, zeros=lines))


def test_the_longest_label_survives_an_export(emem):
    label = "x" * 1000
    emem(f"tell {label} desk")
    emem("export all.jsonl")
    emem("replay all.jsonl --db new.db")
    assert f"{label}-1" in emem(f"tell {label}-1 sofa --db new.db")


def test_a_snapshot_never_replaces_what_a_memory_holds(emem):
    emem("export all.jsonl")
    emem("tell vase desk --db other.db")
    assert "needs an empty one" in emem("replay all.jsonl --db other.db", 2)
    assert "vase-1" in emem("where vase --db other.db")


def test_csv_keeps_text_as_text(emem):
    with Memory.open("home.db") as memory:
        memory.observe(View(memory.latest, [Detection("=1+1", (-1, 0, 0), caption='say "hi",\nthen go')]))
    rows = list(csv.DictReader(io.StringIO(emem("export --format csv --time latest"))))
    assert ("'=1+1", "-1.0", 'say "hi",\nthen go') in [(row["label"], row["x"], row["caption"]) for row in rows]
    history = list(csv.DictReader(io.StringIO(emem("export --format history-csv"))))
    assert {row["object"] for row in history} == {row["object"] for row in rows} and len(history) > 100


def test_a_backup_beside_a_writer_holds_all_that_was_committed(emem, tmp_path):
    with Memory.open("home.db") as memory:
        memory.observe(View(memory.latest, [Detection("vase", place="desk")]))
        with memory.batch():
            memory.observe(View(memory.latest, [Detection("clock", place="desk")]))
            emem("backup copy.db")
    assert "vase-1" in emem("where vase --db copy.db") and "No clock" in emem("where clock --db copy.db")
    assert [path.name for path in tmp_path.glob("*copy.db*")] == ["copy.db"]


def test_no_file_is_replaced_unasked_and_no_memory_in_use_at_all(emem):
    assert "--force" in emem("export home.jsonl", 2) and "itself" in emem("backup home.db --force", 2)
    assert "No such file" in emem("backup absent/copy.db", 2)
    with Memory.open("busy.db"):
        assert "one writer" in emem("backup busy.db --force", 2)
    emem("backup busy.db --force")
    assert "cup-1" in emem("where cup --db busy.db")


def test_a_reanchored_memory_gives_the_same_answers_in_the_new_coordinates(emem, tmp_path):
    before = parsed(emem("replay ask.jsonl --db home.db"))
    assert "m off" in emem("reanchor --landmark 0 0 10 5 --landmark 4 0 10 19", 2)
    emem("reanchor --landmark 0 0 10 5 --landmark 4 0 10 9 --map-name second")
    after = parsed(emem("replay ask.jsonl --db home.db"))
    candidates = [
        [c for a in answers for o in a.get("objects", ()) for c in o["candidates"]] for answers in (before, after)
    ]
    for old, new in zip(*candidates, strict=True):
        assert (new["place"], new["probability"]) == (old["place"], pytest.approx(old["probability"]))
        if old["position"]:
            x, y, z = old["position"]
            assert math.dist(new["position"], (10 - y, 5 + x, z)) < 1e-3

    (tmp_path / "places.yaml").write_text(emem("place list --yaml"))
    with Memory.open("home.db", map_name="second") as memory:
        assert read_places("places.yaml") == [status.place for status in memory.places()]
        [cup] = memory.where("cup")
        assert memory.observe(View(memory.latest + 1, [Detection("cup", cup.position)])) == []


def test_backups_rotate_and_leave_other_files_alone(emem, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    others = ["home-20200101T000000Z.db.txt", "office-20200101T000000Z.db"]
    for name in (*others, "home-20200101T000000Z.db", "home-20210101T000000Z.db", ".home-20220101T000000Z.db.partial"):
        (folder / name).touch()
    new = emem("backup backups --keep 2").strip()
    assert {path.name for path in folder.iterdir()} == {*others, "home-20210101T000000Z.db", new.split("/")[1]}
    assert "cup-1" in emem(f"where cup --db {new}")


def test_an_export_never_replaces_a_memory_and_clears_up_after_one_that_was_killed(emem, tmp_path):
    emem("backup other.db")
    assert "would be lost" in emem("export other.db --force", 2) and "cup-1" in emem("where cup --db other.db")
    (tmp_path / ".all.jsonl.partial").write_text("half a line" * 100_000)
    (tmp_path / ".all.jsonl.partial1234").mkdir()
    emem("export all.jsonl")
    assert not list(tmp_path.glob(".*")) and emem("replay all.jsonl ask.jsonl") == emem("replay ask.jsonl --db home.db")


def test_a_replay_that_dies_just_after_the_snapshot_finishes_the_next_time(emem, monkeypatch):
    def restore_and_die(memory, path, restore=Memory.restore):
        restore(memory, path)
        raise KeyboardInterrupt

    emem("export all.jsonl")
    with monkeypatch.context() as patch:
        patch.setattr(Memory, "restore", restore_and_die)
        emem("replay all.jsonl --db new.db", 130)
    assert emem("replay all.jsonl ask.jsonl --db new.db") == emem("replay ask.jsonl --db home.db")
