import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from emem_ros.memory.memory import Memory
from support.home_log import HOUR, HomeLog, names
from support.solids import CUP, TABLE, Solid, camera

BOWL = Solid((1.5, -0.3, 0.8), (0.16, 0.16, 0.1), round=True, color=(30, 160, 60))


@pytest.fixture
def log(tmp_path):
    home = HomeLog(tmp_path)
    home.place("study", "room", center=[1, 0, 1.2], size=[4, 4, 2.4])
    home.place("table", center=TABLE.center, size=TABLE.size)
    home.frames([("cup", CUP)], [TABLE])
    return home


def scenes(log, *words):
    return [json.loads(line) for line in log.run("scenes", "--json", *words).splitlines()]


def caption(log, of_scene, of_object):
    """Finishes the waiting jobs, and returns their labels."""
    log.ask("where", label="cup")
    with Memory.open(log.db) as memory:
        jobs = memory.caption_jobs(100)
        for job in jobs:
            memory.describe(job.id, of_object if job.label else of_scene, "test")
    return [job.label for job in jobs]


def test_a_keyframe_has_pose_room_objects_and_picture(log, tmp_path):
    (scene,) = scenes(log, "--pictures", tmp_path / "out")
    assert (scene["room"], names(scene["objects"])) == ("study", ["cup-1"])
    assert scene["pose"]["position"] == pytest.approx(camera().position)
    assert Image.open(scene["picture"]).size == (240, 180)


def test_near_duplicates_are_dropped_unless_they_show_something_new(log):
    log.frames([("cup", CUP)], [TABLE], camera((0.35, 0.1, 1.3)), count=10)
    assert len(scenes(log)) == 1
    log.frames([("cup", CUP), ("bowl", BOWL)], [TABLE], count=10)
    assert [sorted(names(scene["objects"])) for scene in scenes(log)] == [["cup-1"], ["bowl-1", "cup-1"]]
    log.frames([("cup", CUP)], [TABLE], camera((1.5, -1.5, 1.3)))
    assert len(scenes(log)) == 3
    assert [scene["id"] for scene in scenes(log, "the green bowl")] == [2] and scenes(log, "umbrella") == []


def test_only_keyframes_and_new_or_moved_objects_wait_for_captions(log):
    assert caption(log, "a table", "a mug") == ["cup", None]
    log.frames([("cup", CUP)], [TABLE], count=10)
    assert caption(log, "a table", "a mug") == []
    log.frames([("cup", replace(CUP, center=(1.5, -0.3, 0.8)))], [TABLE], count=5)
    assert caption(log, "a table", "a mug").count("cup") == 1


def test_a_caption_comes_with_its_age_and_its_objects_present_status(log):
    caption(log, "A striped mug stands on a table.", "a mug with a cat on it")
    log.t += 3 * HOUR
    log.frames([], [TABLE], count=5)
    assert log.run("scenes").splitlines()[:3] == [
        "scene 1, 3 hours ago, study",
        '  "A striped mug stands on a table."',
        "  cup-1 (cup): now missing, last seen at table",
    ]
    answer = log.run("ask", "the striped cup with the cat")
    assert "missing" in answer and 'described 3 hours ago as "a mug with a cat on it"' in answer
    assert "confirms" not in answer


def test_what_only_a_caption_names_is_found_with_its_picture(log):
    caption(log, "A mug, two blue pens and a stapler on a table.", "a mug")
    assert [len(scenes(log, text)) for text in ("where is my pen?", "订书机", "the red pen", "scissors")] == [
        1,
        1,
        0,
        0,
    ]


def test_a_view_that_looks_different_makes_the_objects_that_it_does_not_show_suspect(log):
    log.t += 60
    log.frames([("cup", CUP)], [TABLE])
    log.t += 60
    log.frames([], [CUP, replace(TABLE, color=(20, 60, 220))], count=1)
    (cup,) = log.ask("where", label="cup")
    assert cup["status"] == "suspect" and "view" in cup["note"]
    log.frames([("cup", CUP)], [replace(TABLE, color=(20, 220, 60))])
    assert log.ask("where", label="cup")[0]["status"] == "fresh"


def test_the_disk_budget_holds_and_spares_an_objects_only_picture(log, tmp_path):
    (config := tmp_path / "config.yaml").write_text("scene_budget_mb: 0.012\n")
    for step in range(1, 16):
        log.frames([], [], camera((0.3, 4 + step, 1.3), (1.5, 4 + step, 0.8)), count=1)
    (cup,) = log.ask("where", "--config", config, label="cup")
    with Memory.open(log.db, read_only=True) as memory:
        kept = memory.scenes()
    assert 1 < len(kept) < 16 and sum(len(scene.jpeg) for scene in kept) <= 12_000
    assert (kept[0].id, kept[-1].t) == (cup["scene"], log.t)


def test_people_are_blurred_and_not_remembered(tmp_path):
    log, person = HomeLog(tmp_path), Solid((2.5, 0, 0.8), (0.2, 0.5, 0.8), color=(250, 250, 250))
    stripes = [Solid((2.39, 0, 0.45 + 0.08 * n), (0.02, 0.5, 0.04), color=(0, 0, 0)) for n in range(9)]
    log.frames([("person", person)], stripes)
    assert log.ask("search", text="person") == []
    with Memory.open(log.db, read_only=True) as memory:
        pictures = tmp_path / "1.png", io.BytesIO(memory.scenes()[0].jpeg)
    sharp, kept = (np.asarray(Image.open(each).convert("L"), float)[30:70, 110:130] for each in pictures)
    assert np.abs(np.diff(sharp, axis=0)).max() > 200 and np.abs(np.diff(kept, axis=0)).max() < 30
