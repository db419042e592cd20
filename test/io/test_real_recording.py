"""The real detector on real Kinect frames of a desk on which nothing moves."""

import math

from emem_ros import Memory
from emem_ros.cli.main import main

ON_THE_DESK = [  # model-labelled, good to about 10 cm
    (("cup",), (0.56, 0.69, 0.85)),
    (("keyboard",), (0.73, 0.93, 0.80)),
    (("mouse",), (0.60, 1.23, 0.80)),
    (("tv", "laptop"), (0.49, 0.91, 1.10)),
    (("tv", "laptop"), (0.51, 1.39, 1.07)),
]


def test_each_thing_on_the_desk_is_remembered_once_and_none_has_moved(shared, tmp_path):
    log, db = shared / "data/rgbd/tum_fr1_rpy/log.jsonl", tmp_path / "desk.db"
    assert main(["replay", str(log), "--db", str(db), "--detector", "facebook/detr-resnet-50"]) == 0
    with Memory.open(db, read_only=True) as memory:
        assert [len(memory.where(label)) for label in ("cup", "keyboard", "person")] == [1, 1, 0]
        for labels, position in ON_THE_DESK:
            [found] = [near for near in memory.near(position, 0.3) if near.label in labels]
            assert found.distance_m < 0.12
        for belief in memory.objects():
            history = memory.history(belief.object)
            assert "absent" not in [row.kind for row in history]
            spots = [row.position for row in history if row.kind == "seen"]
            assert max(belief.size) > 0.6 or max(math.dist(spots[0], spot) for spot in spots) < 0.25  # it has not moved
        assert memory.count() <= 16  # five of them are sheets of paper and the like, which the detector calls books
