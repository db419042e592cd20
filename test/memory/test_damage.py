"""One bad sector never changes an answer, and what is sound can be saved."""

import gzip
import os
import random

import pytest

from emem_ros import Detection, Memory, StoreError, View
from emem_ros.cli.main import main
from emem_ros.memory.storage.schema import FORMAT
from support.released_store import facts, freeze, thaw

SECTOR = 512
RESCUES = int(os.environ.get("EMEM_RESCUES", 15))


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    freeze(folder := tmp_path_factory.mktemp("frozen"))
    return gzip.decompress((folder / f"format-{FORMAT}.db.gz").read_bytes())


@pytest.fixture
def db(tmp_path):
    return tmp_path / "home.db"


def zeroed(data, start):
    return data[:start] + bytes(len(data[start : start + SECTOR])) + data[start + SECTOR :]


def test_every_sector_that_is_zeroed_is_noticed_unless_it_held_only_the_seal(sound, db):
    db.write_bytes(sound)
    with Memory.open(db, read_only=True) as memory:
        expected = facts(memory)
    spoilt = [data for start in range(0, len(sound), SECTOR) if (data := zeroed(sound, start)) != sound]
    assert len(spoilt) > 200
    for number, data in enumerate(spoilt[:-1]):
        db.write_bytes(data)
        with pytest.raises(StoreError, match="damaged"):
            Memory.open(db, read_only=number % 4 != 0)
        assert db.read_bytes() == data
    db.write_bytes(spoilt[-1])
    with Memory.open(db, read_only=True) as memory:
        assert facts(memory) == expected


def test_a_backup_is_sealed_and_so_is_a_store_that_was_closed_beside_a_reader(sound, db, tmp_path):
    db.write_bytes(sound)
    with Memory.open(db, read_only=True) as reader:
        with Memory.open(db) as writer:
            writer.observe(View(writer.latest, [Detection("kettle", place="desk")]))
        reader.backup(tmp_path / "copy.db")
    for path in (db, tmp_path / "copy.db"):
        with Memory.open(path, read_only=True) as memory:
            assert memory.store.was_sealed and memory.where("kettle")


@pytest.mark.parametrize("sign", [b'"last_seen"', b"\xff\xd8\xff\xe0"], ids=["a row", "a picture"])
def test_with_no_seal_a_backup_still_refuses_damage(db, tmp_path, capsys, sign):
    thaw(1, db)
    data = db.read_bytes()
    db.write_bytes(zeroed(data, data.rindex(sign) + len(sign)))
    assert main(["backup", str(tmp_path / "copy.db"), "--db", str(db)]) == 2
    assert "damaged" in capsys.readouterr().err and not list(tmp_path.glob("*copy*"))
    assert main(["check", "--db", str(db)]) == 1


def test_check_passes_a_sound_store(sound, db, capsys):
    db.write_bytes(sound)
    assert main(["check", "--db", str(db)]) == 0
    assert "is sound" in capsys.readouterr().out


def test_a_rescued_store_is_sound_makes_nothing_up_and_goes_on_learning(sound, db, tmp_path, capsys):
    db.write_bytes(sound)
    with Memory.open(db, read_only=True) as memory:
        known = facts(memory)["recorded"]
    starts = [start for start in range(0, len(sound) - 4096, SECTOR) if zeroed(sound, start) != sound]
    starts = [start for start in starts if start > 4096 and b"CREATE " not in sound[start // 4096 * 4096 :][:4096]]
    kept = []
    for start in random.Random(0).sample(starts, min(RESCUES, len(starts))):
        db.write_bytes(zeroed(sound, start))
        rescued = tmp_path / f"{start}.db"
        assert main(["check", "--db", str(db), "--save", str(rescued)]) == 1, capsys.readouterr()
        assert main(["check", "--db", str(rescued)]) == 0
        with Memory.open(rescued) as memory:
            found = facts(memory)["recorded"] if memory.where("cup") else {"objects": [], "events": []}
            assert all(event in known["events"] for event in found["events"])
            assert all(each[:5] in [other[:5] for other in known["objects"]] for each in found["objects"])
            kept.append(memory.count() / len(known["objects"]))
            memory.observe(View(memory.latest + 60, [Detection(each[1], place="bed") for each in known["objects"]]))
            assert len(memory.what_is_at("bed")) == len(known["objects"])
    assert sum(kept) / len(kept) > 0.85
    assert not list(tmp_path.glob(".*"))
