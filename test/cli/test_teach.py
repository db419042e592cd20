import math

import pytest

from emem_ros.cli.main import main
from emem_ros.perception.pipeline import Perception
from emem_ros.perception.settings import PerceptionSettings
from emem_ros.sim.world import World
from support.bags import write_bag
from support.recordings import frame_line, messages_of, write_log
from support.tiny_yolo import table_frames, tiny_yolo


def teach(recording, out, *arguments):
    models = "--teacher", tiny_yolo(), "--base", tiny_yolo()
    return main(["teach", *map(str, (recording, *arguments, "--out", out, "--size", 128, *models))])


def test_it_learns_a_users_object_from_a_bag_and_perception_loads_the_result(tmp_path, capsys):
    bag = write_bag(tmp_path, [sent for frame in table_frames(28, seed=2) for sent in messages_of(frame)])
    assert teach(bag, tmp_path / "taught", "cup=my mug", "--epochs", 20) == 0
    assert f"detector: {tmp_path / 'taught'}" in capsys.readouterr().out
    assert "Model-labelled" in (tmp_path / "taught/model-labelled/data.yaml").read_text()

    perception = Perception(PerceptionSettings(detector=str(tmp_path / "taught"), blur_people=False))
    for frame in table_frames(3, seed=3):
        view = perception.view(frame)
        assert view.labels == {"my mug"}
        assert math.dist(view.detections[0].position, World().position_of("red cup")) < 0.04


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["cupp"], "Did you mean 'cup'"), ([], "gave 2 pictures"), (["--epochs", 0], "--epochs takes")],
)
def test_what_cannot_be_learned_is_said_and_leaves_the_folder_free(tmp_path, capsys, arguments, cause):
    log = write_log(tmp_path / "log.jsonl", [frame_line(tmp_path, frame) for frame in table_frames(2, seed=2)])
    assert teach(log, tmp_path / "taught", *arguments) == 2
    assert cause in capsys.readouterr().err and not list(tmp_path.glob("taught/*"))


def test_it_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "best.pt").write_text("earlier weights")
    assert teach(tmp_path, tmp_path) == 2
    assert "not an empty folder" in capsys.readouterr().err
    assert (tmp_path / "best.pt").read_text() == "earlier weights"
