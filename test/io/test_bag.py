import json
import re
from dataclasses import replace

import numpy as np
import pytest

from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Pose
from emem_ros.io.bag import bag_frames
from emem_ros.io.camera_file import read_camera
from emem_ros.memory.memory import Memory
from emem_ros.perception.pipeline import Perception
from emem_ros.perception.settings import CameraSettings
from support.bags import KINDS, Sent, image, transform, write_bag
from support.camera_cases import (
    CASES,
    COLOR,
    DEPTH,
    OPTICAL,
    REAR,
    RedFinder,
    front_and_rear,
    localization,
    millimetres,
    realsense,
    scene,
    shows_the_cup,
    usual,
)
from support.recordings import messages_of, real_frames
from support.solids import CUP, TABLE, camera, render

START = 1_700_000_000.0


def frames_of(messages_at, count=3, step_s=0.25):
    return [sent for number in range(count) for sent in messages_at(START + number * step_s)]


def views_of(path, settings=None, **options):
    return list(map(Perception(detector=RedFinder()).view, bag_frames(path, settings, **options)))


@pytest.mark.parametrize("name", CASES)
def test_each_camera_and_each_fault(tmp_path, name):
    case = CASES[name]
    bag = write_bag(tmp_path, frames_of(case.messages, 12 if case.fault else 3))
    settings = CameraSettings(**{key: value for key, value in case.parameters.items() if not key.endswith("topic")})
    if case.fault:
        with pytest.raises(InputError, match=case.fault):
            views_of(bag, settings)
        return
    said = []
    views = views_of(bag, settings, notify=said.append)
    warnings = [line for line in said if line.startswith(("Warning", "Leaving"))]
    if case.warning:
        assert len(warnings) == 1 and re.search(case.warning, warnings[0])
    else:
        assert [shows_the_cup(view) for view in views] == [True] * 3 and not warnings


@pytest.mark.parametrize("kind", KINDS)
def test_the_real_frames_come_out_of_each_kind_of_bag_as_out_of_their_log(tmp_path, shared, kind):
    logged = real_frames(shared, range(3))
    bagged = list(bag_frames(write_bag(tmp_path, [sent for frame in logged for sent in messages_of(frame)], kind)))
    for ours, theirs in zip(bagged, logged, strict=True):
        assert (ours.t, ours.intrinsics) == (pytest.approx(theirs.t, abs=1e-6), theirs.intrinsics)
        assert ours.pose.position == pytest.approx(theirs.pose.position) and ours.pose.angle_to(theirs.pose) < 1e-6
        assert np.array_equal(ours.color, theirs.color) and np.array_equal(ours.depth_m, theirs.depth_m, equal_nan=True)


def test_a_topic_that_was_silent_is_named(tmp_path):
    with pytest.raises(InputError, match=f"no topic could be the depth topic; the bag holds .*{COLOR}"):
        views_of(write_bag(tmp_path, frames_of(lambda t: usual(t, range=None))))


def test_a_realsense_bag_without_aligned_depth_says_what_it_has(tmp_path):
    with pytest.raises(InputError, match=r"aligned_depth_to_color.*depth/image_rect_raw"):
        views_of(write_bag(tmp_path, frames_of(lambda t: realsense(t, aligned=False))), read_camera("RealSense")[0])


def test_of_two_robots_the_named_camera_gets_its_own_transforms(tmp_path):
    def both(t):
        elsewhere = usual(t, base=transform("tf", t, "map", "base_link", Pose((5, 5, 0))))
        return [
            sent._replace(topic=f"{robot}/{sent.topic}")
            for robot, own in (("a", elsewhere), ("b", usual(t)))
            for sent in own
        ]

    views = views_of(write_bag(tmp_path, frames_of(both)), CameraSettings(color_topic=f"b/{COLOR}"))
    assert [shows_the_cup(view) for view in views] == [True] * 3


def test_a_recording_of_a_looping_bag_counts_each_frame_once(tmp_path):
    once, said = frames_of(usual, 5, 1.0), []
    views = views_of(write_bag(tmp_path, once + [sent._replace(t=sent.t + 10) for sent in once]), notify=said.append)
    assert [view.t for view in views] == [START + second for second in range(5)]
    assert any("repeats" in line and "looping" in line for line in said)


def test_after_time_jumps_back_frames_go_on_and_no_age_is_negative(tmp_path):
    earlier = [sent._replace(t=sent.t + 200) for number in range(4) for sent in usual(START - 100 + 2 * number)]
    views = views_of(write_bag(tmp_path, frames_of(usual, 4, 2.0) + earlier))
    with Memory.open(None) as memory:
        for view in views:
            memory.observe(view)
        [cup] = memory.where("cup")
    assert len(views) == 8 and cup.last_seen == START + 6


def test_no_depth_gives_no_position_and_no_proof_of_absence(tmp_path):
    def blind(t):
        return usual(t, range=image(DEPTH, t, OPTICAL, scene().depth_m * np.inf, "32FC1"))

    views = views_of(write_bag(tmp_path, frames_of(lambda t: usual(t) if t < START + 8 else blind(t), 10, 2.0)))
    with Memory.open(None) as memory:
        for view in views:
            memory.observe(view if view.t < START + 8 else replace(view, detections=()))
        assert memory.where("cup")[0].status == "fresh"
    assert views[-1].detections[0].position is None


def test_the_localisers_doubt_and_the_turn_rate_reach_the_view(tmp_path):
    def turning(t):
        return [
            localization(t, 0.3, 0.1),
            *usual(t, base=transform("tf", t, "map", "base_link", Pose.planar(0, 0, t - START))),
        ]

    seen = views_of(write_bag(tmp_path, frames_of(turning)))[-1].camera
    assert (seen.pose_sigma_m, seen.pose_sigma_rad, seen.turn_rate_rad_s) == pytest.approx((0.3, 0.1, 1.0), rel=1e-3)


def test_a_loop_closure_is_no_turn_no_move_and_no_second_cup(tmp_path):
    jump = Pose.planar(1.0, -0.5, 0.35)

    def closing(t):
        odom = transform("tf", t, "map", "odom", jump if t >= START + 5 else Pose())
        return [odom, *usual(t, base=transform("tf", t, "odom", "base_link", Pose()))]

    views = views_of(write_bag(tmp_path, frames_of(closing, 12, 1.0)))
    assert views[-1].camera.odom.position == pytest.approx(jump.position)
    assert max(view.camera.turn_rate_rad_s for view in views) < 1e-3
    with Memory.open(None) as memory:
        changes = [change.kind for view in views for change in memory.observe(view)]
        [cup] = memory.where("cup")
    assert changes == ["appeared"]
    assert cup.candidates[0].position == pytest.approx(jump.apply(CUP.center), abs=0.03)


def test_bad_messages_are_counted_and_frames_can_be_thinned(tmp_path):
    said, garbage = [], Sent(DEPTH, "sensor_msgs/msg/Image", b"\0\1\0\0garbage", START - 1)
    views = views_of(write_bag(tmp_path, [garbage, *frames_of(usual, 9)]), every_s=1.0, notify=said.append)
    assert [view.t - START for view in views] == [0, 1, 2]
    assert said[-1].startswith("Skipped messages: 1,")


def test_images_that_find_no_partner_are_counted(tmp_path):
    def sometimes_late(t):
        late_s = 0.1 if t >= START + 1 else 0.0
        return usual(t, rgb=image(COLOR, t + late_s, OPTICAL, scene().color, "rgb8"))

    said = []
    assert len(views_of(write_bag(tmp_path, frames_of(sometimes_late, 8)), notify=said.append)) == 4
    assert re.match("Skipped unpaired images: [34], because .* raise pair_within_s", said[-1])


def test_a_few_images_that_never_pair_up_get_that_cause(tmp_path):
    with pytest.raises(InputError, match=r"never stamped within 0\.05 s"):
        views_of(write_bag(tmp_path, frames_of(CASES["colour and depth on different clocks"].messages, 1)))


def test_a_table_is_not_taken_for_the_floor_once_that_has_been_seen(tmp_path):
    def table_only(t):
        depth_m = np.where(scene().depth_m < 1.7, scene().depth_m, np.nan) if t > START else scene().depth_m
        return usual(t, range=image(DEPTH, t, OPTICAL, depth_m, "32FC1"))

    said = []
    assert len(list(bag_frames(write_bag(tmp_path, frames_of(table_only, 6)), notify=said.append))) == 6
    assert len(said) == 1


@pytest.mark.parametrize(("metres_per_unit", "is_warned"), [(0.001, False), (0.004, True)])
def test_where_only_a_table_is_seen_parallax_tells_a_wrong_unit(tmp_path, metres_per_unit, is_warned):
    def nearing(t):
        step = Pose((0.8 * (t - START), 0.0, 0.0))
        depth_m = render([TABLE, CUP], step @ camera()).depth_m * 0.001 / metres_per_unit
        depth = image(DEPTH, t, OPTICAL, millimetres(depth_m), "16UC1")
        return usual(t, range=depth, base=transform("tf", t, "map", "base_link", step))

    said = []
    list(bag_frames(write_bag(tmp_path, frames_of(nearing)), notify=said.append))
    assert any("depth_scale" in line for line in said) is is_warned


def test_both_cameras_are_played_and_thinned_each_by_itself(tmp_path):
    views = views_of(write_bag(tmp_path, frames_of(front_and_rear, 4)), every_s=0.5)
    found = sorted((view.source, round(view.detections[0].position[0], 1)) for view in views)
    assert found == [(OPTICAL, 1.5)] * 2 + [("rear_optical", -1.5)] * 2


def test_a_camera_that_is_left_out_is_named_and_can_be_added(tmp_path):
    bag, said = write_bag(tmp_path, frames_of(front_and_rear)), []
    assert len(views_of(bag, CameraSettings(**REAR), notify=said.append)) == 3
    assert said[0].startswith(f"Leaving out the camera of /{COLOR}")
    for name, values in (("front", {"color_topic": "color/image_raw", "other_cameras": ["rear.yaml"]}), ("rear", REAR)):
        (tmp_path / f"{name}.yaml").write_text(json.dumps({"/**": {"ros__parameters": values}}))
    assert len(views_of(bag, read_camera(str(tmp_path / "front.yaml"))[0])) == 6


def test_a_cameras_other_streams_are_not_a_second_camera(tmp_path):
    def stereo(t):
        right = usual(t, "camera/right/image_raw", "camera/right/depth", "camera/right/camera_info", "right_optical")
        mount = transform("tf_static", t, OPTICAL, "right_optical", Pose((0.12, 0.0, 0.0)))
        return [*CASES["compressed millimetres"].messages(t), *usual(t), mount, *right[2:]]

    assert len(views_of(write_bag(tmp_path, frames_of(stereo)))) == 3


def test_two_cameras_in_one_frame_are_two_sources(tmp_path):
    views = views_of(write_bag(tmp_path, frames_of(lambda t: usual(t) + usual(t, *REAR.values())[2:])))
    assert len(views) == 6 and len({view.source for view in views}) == 2
