"""A pause, private rooms, retention, the size limit, and forgetting."""

import os
from dataclasses import replace

import numpy as np
import pytest

from emem_ros import Box, Detection, Memory, Picture, Place, Settings, Told, View
from emem_ros.cli.main import main
from emem_ros.common.durations import DAY
from emem_ros.model.view import Embedding
from support.solids import camera
from support.tabletop import START, Tabletop, standing


def table_in(memory):
    return Tabletop({"cup": standing(1.5, 0.3), "bowl": standing(1.5, -0.3)}, memory, pictures=True)


def labels(memory):
    return [belief.label for belief in memory.objects()]


def test_nothing_that_is_seen_during_a_pause_is_recorded_even_after_a_restart(tmp_path):
    with Memory.open(tmp_path / "home.db") as memory:
        table = table_in(memory)
        table.look()
        before = memory.objects(), memory.scenes(), memory.sources()
        memory.pause_recording(table.t)
    with Memory.open(tmp_path / "home.db") as table.memory:
        table.things["vase"] = table.things.pop("cup")
        assert table.look(8) == []
        assert (table.memory.objects(), table.memory.scenes(), table.memory.sources()) == before
        table.memory.tell(Told(table.t, "keys", "hook"))
        table.memory.resume_recording(table.t)
        table.memory.observe(View(table.t - 2, [Detection("diary", place="bed")]))
        table.memory.observe(View(table.t + 2, [Detection("book", place="bed")]))
        assert labels(table.memory) == ["book", "bowl", "cup", "keys"]


def test_the_command_pauses_and_a_replay_then_refuses(tmp_path, capsys):
    (log := tmp_path / "log.jsonl").write_text('{"type": "view", "t": 1767600000, "detections": [{"label": "cup"}]}\n')

    def emem(*words, status=0):
        assert main([*map(str, words), "--db", str(tmp_path / "home.db")]) == status
        return "".join(capsys.readouterr())

    emem("tell", "keys", "hook")
    assert "is paused" in emem("recording", "pause") and "is paused" in emem("recording")
    assert "recording resume" in emem("replay", log, status=2)
    assert "is on" in emem("recording", "resume")
    emem("replay", log)
    assert "cup-1" in emem("where", "cup")


def with_private_room(center, size):
    memory = Memory.open(settings=Settings(private_rooms=("Bath_Room",)))
    memory.add_place(Place("bath room", "room", Box(center, size)))
    return memory


def test_a_frame_from_within_a_private_room_leaves_no_trace():
    table = table_in(with_private_room((*camera().position[:2], 0.0), (1.0, 1.0, 0.0)))
    table.look(8)
    assert table.memory.objects() == table.memory.scenes() == []
    assert table.memory.store.value("SELECT count(*) FROM submaps") == 0


def test_a_frame_that_sees_into_a_private_room_keeps_only_what_is_outside_it():
    table = table_in(with_private_room((1.5, 1.1, 1.25), (2.0, 2.0, 2.5)))
    table.look(8)
    assert labels(table.memory) == ["bowl"] and table.memory.scenes() == []


@pytest.mark.parametrize("center", [(-5.0, 0.0, 1.25), (1.5, 0.0, 5.0)], ids=["behind", "upstairs"])
def test_a_private_room_elsewhere_changes_nothing(center):
    table = table_in(with_private_room(center, (4.0, 4.0, 2.5)))
    table.look(8)
    assert labels(table.memory) == ["bowl", "cup"] and table.memory.scenes()


def test_a_whole_look_at_the_places_of_a_private_room_is_left_out():
    memory = with_private_room((9.0, 9.0, 1.25), (2.0, 2.0, 2.5))
    memory.add_place(Place("cabinet", "container", room="bath room"))
    memory.observe(View(START, [Detection("pills")], inspected=["cabinet"]))
    memory.observe(View(START, [Detection("razor", place="Cabinet"), Detection("cup", place="desk")]))
    assert labels(memory) == ["cup"] and memory.inspections() == []


def test_a_private_room_that_is_not_known_gets_one_warning(caplog):
    table_in(Memory.open(settings=Settings(private_rooms=("bathrom",)))).look()
    assert len([record for record in caplog.records if "'bathrom'" in record.getMessage()]) == 1


def test_pictures_go_after_their_period_and_objects_get_new_ones():
    table = table_in(Memory.open(settings=Settings(picture_retention_s=3 * DAY)))
    table.look()
    table.look(5, every_s=DAY)
    table.look()
    scenes = table.memory.scenes()
    assert scenes and all(scene.t > START + 3 * DAY for scene in scenes)
    assert {belief.scene for belief in table.memory.objects()} <= {scene.id for scene in scenes}


def test_the_size_limit_drops_pictures_and_no_object(tmp_path):
    with Memory.open(tmp_path / "home.db", Settings(store_limit_mb=2)) as memory:
        table = table_in(memory)
        table.look()
        for step in range(60):
            view = table.view()
            pose = replace(view.camera.pose, position=(100.0 + 2 * step, 0.0, 1.2))
            elsewhere = replace(view.camera, pose=pose, depth_m=np.full((6, 8), np.nan, np.float32))
            memory.observe(View(table.t + step, camera=elsewhere, picture=Picture(os.urandom(100_000))))
        assert labels(memory) == ["bowl", "cup"] and 10 < len(memory.scenes()) < 20
        assert all(belief.scene for belief in memory.objects())
    assert (tmp_path / "home.db").stat().st_size < 2e6


def test_with_no_pictures_left_the_size_limit_drops_the_oldest_history(tmp_path):
    with Memory.open(tmp_path / "home.db", Settings(store_limit_mb=1, learning=False)) as memory, memory.batch():
        for hour in range(24 * 40):
            memory.observe(View(START + 3600 * hour, [Detection("cup", place="desk")], "x" * 1000))
        assert START + 10 * DAY < memory.history("cup-1")[0].t < memory.latest - 3 * DAY
    assert (tmp_path / "home.db").stat().st_size < 1e6


@pytest.mark.parametrize("erase", [lambda memory: memory.forget("cup"), Memory.reset], ids=["forget", "reset"])
def test_what_is_forgotten_is_in_no_file(tmp_path, erase):
    vector = np.random.default_rng(0).standard_normal(64).astype("<f4")
    vector /= np.linalg.norm(vector)

    def on_disk():
        files = b"".join(path.read_bytes() for path in tmp_path.iterdir())
        return [secret in files for secret in (b"a secret inscription", stored[:32], jpeg[-300:-268])]

    with Memory.open(tmp_path / "home.db") as memory:
        table = table_in(memory)
        for _ in range(4):
            table.t += 1
            view = table.view()
            marked = [
                replace(d, embedding=Embedding("test", vector)) if d.label == "cup" else d for d in view.detections
            ]
            memory.observe(replace(view, detections=marked))
        for job in memory.caption_jobs(10):
            memory.describe(job.id, "a bowl" if job.label == "bowl" else "a cup with a secret inscription", "test")
        jpeg, stored = memory.scenes()[0].jpeg, memory.store.value("SELECT appearance FROM things WHERE label = 'cup'")
    assert on_disk() == [True] * 3
    with Memory.open(tmp_path / "home.db") as memory:
        erase(memory)
        assert on_disk() == [False] * 3 and memory.scenes() == []
        assert [(belief.label, belief.scene) for belief in memory.objects()] == [("bowl", None)] * (
            erase != Memory.reset
        )
