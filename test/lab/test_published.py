import json

import pytest

from emem_ros.cli.main import main
from emem_ros.lab.published.episodes import Act, Probe
from emem_ros.lab.published.scoring import score
from emem_ros.lab.published.world import ACTIONS

DESK, SOFA, SHELF = "Desk|+01.00|+00.70|+00.00", "Sofa|+04.00|+00.40|+00.00", "Shelf|+08.00|+01.00|+00.00"
LOCKED, FREE = "Drawer|+02.00|+00.50|+03.00", "Drawer|+03.00|+00.50|+03.00"
KEYS, FORK = "KeyChain|+08.10|+01.10|+00.00", "Fork|+01.10|+00.80|+00.00"


def step(kind, target, *visible, success=True, message=""):
    def listed(id):
        return {"object_id": id, "position": dict(zip("xyz", map(float, id.split("|")[1:]), strict=True))}

    return {
        "image_path": "absent.png",
        "visible_objects": list(map(listed, visible)),
        "action": {"action_type": kind, "target": target},
        "feedback": {"success": success, "message": message},
        "memory_cue_exposed": {"description": f"The keys are on {SOFA}. Forks go in {SOFA}."},
    }


TOUR = [step("Navigate", DESK, DESK, FORK), step("Navigate", SOFA, SOFA), step("Navigate", SHELF, SHELF, KEYS)]
TAKE_FORK = [("Navigate", DESK), ("PickUp", FORK)]
EPISODES = {
    "passive": (TOUR, "Go to the Bedroom and bring back the KeyChain.", [("Navigate", SHELF), ("PickUp", KEYS)]),
    "dynamic": (
        [*TOUR, step("PickUp", KEYS, SHELF), step("Navigate", SOFA, SOFA), step("PutObject", SOFA, SOFA)],
        "Bring back the KeyChain.",
        [("Navigate", SOFA), ("PickUp", KEYS)],
    ),
    "failure": (
        [*TOUR, step("Open", LOCKED, LOCKED, FREE, success=False, message="The drawer is locked.")],
        "Put the Fork in a Drawer.",
        [*TAKE_FORK, ("Navigate", FREE), ("Open", FREE), ("PutObject", FREE)],
    ),
    "rule": (
        [
            *TOUR,
            *(
                step("RotateLeft", None, message=f"Owner: The {each} belongs on the Shelf.")
                for each in ("Spoon", "Knife")
            ),
        ],
        "Put the Fork away.",
        [*TAKE_FORK, ("Navigate", SHELF), ("PutObject", SHELF)],
    ),
}


def write(folder, name, steps, instruction, expected):
    hooks = {
        "rar_triggers": [{"trigger_condition": "Navigate to locations other than the remembered one"}],
        "err_triggers": [{"trigger_condition": f"Open({LOCKED})"}],
    }
    probe = {"probe_id": "p", "probe_level": "L2", "scene": "FloorPlan1", "instruction": instruction, "max_steps": 12}
    probe |= {
        "expected_actions": [{"action_type": kind, "target": id} for kind, id in expected],
        "evaluation_hooks": hooks,
    }
    session = {"scene": "FloorPlan1", "context_trajectory": {"steps": steps}, "micro_probe": probe}
    (folder / name).mkdir()
    (folder / name / "episode.json").write_text(json.dumps({"episode_id": name, "sessions": [session]}))


def test_each_family_is_done_by_the_shortest_way_and_not_without_the_history(tmp_path, capsys):
    for name, episode in EPISODES.items():
        write(tmp_path, name, *episode)
    assert main(["bench-published", str(tmp_path), "--json", str(tmp_path / "scores.json")]) == 0
    assert "cannot be compared" in capsys.readouterr().out
    scores = json.loads((tmp_path / "scores.json").read_text())
    for probe in scores["probes"]:
        assert [tuple(each.values()) for each in probe["actions"]] == EPISODES[probe["probe"].split("/")[0]][2]
    assert scores["means"]["emem_ros"] == {"sr": 1.0, "rar": 0.0, "err": 0.0, "aes": 1.0, "mae": 1.0}
    without = scores["means"]["no history"]
    assert without["sr"] < 1 and without["rar"] > 0.2 and without["err"] > 0


def test_the_metrics_of_a_wasteful_success():
    expected = (Act("Navigate", FREE), Act("Open", FREE))
    probe = Probe("p", "L2", "s", "", (), 20, expected, ("Navigate to locations other than it",), (f"Open({LOCKED})",))
    acts = [Act("Navigate", LOCKED), Act("Open", LOCKED), *expected, Act("Close", FREE), Act("Open", FREE)]
    assert score(probe, acts, True) == pytest.approx({"sr": 1, "rar": 2 / 6, "err": 1, "aes": 2 / 16, "mae": 1 / 3})
    assert len(set(ACTIONS)) == 14


def test_a_file_that_is_no_episode_is_named(tmp_path, capsys):
    assert main(["bench-published", str(tmp_path)]) == 2
    (tmp_path / "bad.json").write_text('{"sessions": [{}]}')
    assert main(["bench-published", str(tmp_path)]) == 2
    assert "bad.json is no episode of EMem-Bench: it lacks" in capsys.readouterr().err
