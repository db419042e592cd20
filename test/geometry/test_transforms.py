import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from emem_ros.geometry.pose import Pose
from emem_ros.geometry.transforms import TransformBuffer, TransformError, TransformNotYet, TransformTooOld

SYSTEM_PYTHON = ["/usr/bin/python3", "-I"]


def test_random_trees_agree_with_the_real_tf2():
    if subprocess.run(
        [*SYSTEM_PYTHON, "-c", "import tf2_py, rospy, geometry_msgs.msg"], capture_output=True
    ).returncode:
        pytest.skip("needs Debian's python3-tf2")
    rng, buffer, links = np.random.default_rng(0), TransformBuffer(), []
    for child in range(1, 14):
        parent, static = "island" if child == 13 else f"f{rng.integers(child)}", child % 3 == 0
        for t in rng.uniform(100, 110, 1 if static else 15).tolist():  # out of order
            pose = Pose(tuple(rng.normal(size=3)), tuple(rng.normal(size=4)))
            buffer.add(parent, f"f{child}", t, pose, static=static)
            links.append((parent, f"f{child}", t, pose.position, pose.orientation, static))
    lookups = [
        (f"f{a}", f"f{b}", rng.uniform(99, 111) if i % 5 else None)
        for i, (a, b) in enumerate(rng.integers(14, size=(600, 2)))
    ]
    oracle = [*SYSTEM_PYTHON, Path(__file__).with_name("tf2_oracle.py")]
    answers = json.loads(subprocess.check_output(oracle, input=json.dumps([links, lookups]).encode()))

    assert 200 < sum(answer is not None for answer in answers) < 550
    for lookup, answer in zip(lookups, answers, strict=True):
        if answer is None:
            with pytest.raises(TransformError):
                buffer.lookup(*lookup)
        else:
            ours, theirs = buffer.lookup(*lookup), Pose(*answer)
            assert ours.position == pytest.approx(theirs.position, abs=1e-5) and ours.angle_to(theirs) < 1e-5


@pytest.fixture
def driving():
    buffer = TransformBuffer(keep_s=10)
    buffer.add("base", "camera", 0, Pose((0, 0, 1)), static=True)
    for t in range(100, 121):
        buffer.add("/map", "/base", t, Pose((t, 0, 0)))
    return buffer


def test_too_early_and_too_late_are_told_apart(driving):
    with pytest.raises(TransformTooOld):
        driving.lookup("map", "camera", 105)
    with pytest.raises(TransformNotYet, match=r"map -> base is 0\.500 s too old"):
        driving.lookup("map", "camera", 120.5)
    assert driving.lookup("map", "camera", 120.5, hold_s=1).position == (120, 0, 1)


def test_time_that_jumps_back_starts_afresh_and_keeps_what_is_static(driving):
    driving.add("map", "base", 3, Pose((7, 0, 0)))
    assert driving.lookup("map", "camera").position == (7, 0, 1)


def test_a_correction_that_lags_holds_for_a_while_and_does_not_age_the_pose():
    buffer = TransformBuffer(keep_s=100)
    buffer.add("map", "odom", 93, Pose((0, 5, 0)))
    for t in range(90, 101):
        buffer.add("odom", "base", t, Pose((t, 0, 0)))
    assert buffer.lookup("map", "base").position == buffer.lookup("map", "base", 100).position == (100, 5, 0)
    buffer.add("odom", "base", 130, Pose((130, 0, 0)))
    assert buffer.latest_time("map", "base") == 123
    with pytest.raises(TransformNotYet, match="map -> odom"):
        buffer.lookup("map", "base", 130)


def test_a_missing_frame_and_a_loop_are_named(driving):
    with pytest.raises(TransformError, match=r"no transform names 'lens' \(known: base, camera, map\)"):
        driving.lookup("map", "lens")
    driving.add("camera", "map", 0, Pose(), static=True)
    with pytest.raises(TransformError, match="loop"):
        driving.lookup("map", "camera")
