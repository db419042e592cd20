import re

import pytest

from emem_ros.cli.main import main
from support.camera_cases import CASES, CLOUD, front_and_rear, realsense, usual
from support.live_camera import LiveCamera


@pytest.fixture
def doctor(ros_node, namespace, capsys):
    def examine(messages_at, expected, *arguments):
        """The exit status. A loaded machine may need a longer listen before every topic has been discovered."""
        with LiveCamera(ros_node).playing(messages_at):
            for listen_s in ("1.5", "6", "20"):
                status = main(
                    ["doctor", "--namespace", namespace, "--listen", listen_s, "--detector", "none", *arguments]
                )
                if re.search(expected, said := capsys.readouterr().out, re.DOTALL):
                    return status
        pytest.fail(said)

    return examine


def test_a_healthy_robot_has_no_fault(doctor):
    assert doctor(usual, r"\A(ok [^\n]*\n){6}\Z") == 0


def test_a_silent_topic(doctor):
    assert doctor(lambda t: realsense(t, aligned=False), "FAULT depth .*align_depth", "--camera", "realsense") == 1


def test_the_wrong_topics_with_the_right_ones_suggested(doctor):
    assert doctor(CASES["tiago"].messages, r"Set color_topic[^\n]*head_front_camera/rgb/image_raw") == 1


def test_a_qos_mismatch(doctor, tmp_path):
    (tmp_path / "robot.yaml").write_text("emem_perception:\n  ros__parameters:\n    qos: reliable\n")
    assert doctor(usual, "FAULT colour .*QoS mismatch", "--camera", str(tmp_path / "robot.yaml")) == 1


def test_a_missing_transform(doctor):
    assert doctor(CASES["no localisation"].messages, "FAULT transforms .*'map'.*localisation") == 1


def test_clock_skew(doctor):
    assert doctor(lambda t: usual(t + 42), r"FAULT clock .* 4\d.\d s ahead of .*chrony") == 1


def test_unaligned_depth(doctor):
    assert doctor(CASES["depth from another lens, with no camera info"].messages, "FAULT frames .*not aligned") == 1


@pytest.mark.parametrize(
    ("case", "expected", "status"),
    [
        ("slam that lags", r"\A(ok [^\n]*\n){6}\Z", 0),
        ("an organised cloud", f"FAULT depth .*cloud_topic, for [^ ]*{CLOUD}", 1),
        ("quarter millimetres", "FAULT floor .*depth_scale to about 0.00025", 1),
        ("units of 4 mm", "note  floor .*depth_scale to about 0.004", 0),
        ("two mounts", "FAULT transforms .*has two values", 1),
        ("zero stamps", "FAULT clock +image stamps are zero", 1),
        ("among malformed messages", r"note  dropped +transforms: \d+, because 'ghost'", 0),
    ],
)
def test_what_stops_no_frame_or_has_a_cause_of_its_own(doctor, case, expected, status):
    assert doctor(CASES[case].messages, expected) == status


def test_a_second_camera_that_is_not_used(doctor):
    assert doctor(front_and_rear, "note  cameras .*rear/depth.*other_cameras") == 0


def test_missing_weights_and_the_gpu(doctor, tmp_path):
    assert doctor(usual, "FAULT weights .*absent.pt.* GPU", "--detector", str(tmp_path / "absent.pt")) == 1
