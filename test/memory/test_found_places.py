"""Surfaces and rooms with no places file."""

import json
from collections import defaultdict

import pytest

from emem_ros import Memory
from emem_ros.cli.main import main
from emem_ros.io.map_file import read_map
from emem_ros.planning.navigation.rooms import find_rooms
from support.local_stage import LocalStage


def test_the_built_in_home_gets_its_rooms_and_the_names_of_its_furniture(monkeypatch):
    monkeypatch.setattr(Memory, "add_place", lambda *_: None)
    stage = LocalStage(seed=0)
    stage.planner.survey()
    rooms = {status.place.name for status in stage.memory.places() if status.place.kind == "room"}
    assert rooms == {"kitchen", "office", "living room"}
    places = {belief.label: belief.place for belief in stage.memory.objects()}
    assert None not in places.values()
    assert [places[label] for label in ("orange", "bowl", "laptop")] == ["kitchen counter", "kitchen table", "desk"]


@pytest.mark.parametrize(("name", "count"), [("apartment", 9), ("small_house", 4)])
def test_a_real_map_has_the_rooms_that_a_person_would_draw(shared, name, count):
    assert len(find_rooms(read_map(shared / f"data/maps/{name}.yaml").indoors)) == count


@pytest.mark.parametrize(("scene", "top"), [("kitchen", "kitchen counter"), ("office", "desk")])
def test_things_on_real_furniture_have_the_same_place_on_each_patrol(shared, tmp_path, scene, top):
    folder, db = shared / f"data/changes/obchange_{scene}", tmp_path / "home.db"
    assert main(["replay", str(folder / "boxes.jsonl"), "--db", str(db), "--image-text-model", "none"]) == 0
    placed = defaultdict(int)
    with Memory.open(db) as memory:
        for visit in json.loads((folder / "truth.json").read_text())["visits"]:
            for label in ("cup", "bowl", "bottle", "book", "laptop", "mouse", "microwave"):
                for belief in memory.where_was(label, at=visit["until"] + 1):
                    placed[belief.place] += belief.still_there >= 0.5
        assert {belief.room for belief in memory.where("cup")} == {scene}
    assert placed[top] >= 0.8 * sum(placed.values())
