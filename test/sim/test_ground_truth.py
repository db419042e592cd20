from collections import Counter

import pytest

from emem_ros.geometry.pose import Pose
from emem_ros.sim.ground_truth import NO_NOISE, GroundTruthDetector, Noise
from emem_ros.sim.renderer import Renderer, camera_intrinsics
from emem_ros.sim.world import World


@pytest.fixture(scope="module")
def shot():
    return Renderer(World()).render(Pose.looking_at((4.5, 4.0, 1.2), (4.5, 5.2, 0.8)), camera_intrinsics(240, 180))


def test_with_no_noise_it_gives_the_true_boxes_of_a_picture_that_it_expected(shot):
    detector = GroundTruthDetector(World().home, NO_NOISE)
    assert detector.detect(shot.color) == []
    detector.expect(shot)
    found = {box.label: box.box for box in detector.detect(shot.color.copy())}
    assert found == {outline.label: outline.box_px for outline in shot.outlines}
    assert set(found) == {"dining table", "laptop", "bottle"}


def test_it_misses_mistakes_and_imagines_as_often_as_it_is_told(shot):
    detector = GroundTruthDetector(World().home, Noise(miss_rate=0.2, wrong_label_rate=0.25, false_alarm_rate=0.1))
    boxes = [box for _ in range(1000) for box in detector.boxes(shot)]
    real = Counter(box.label for box in boxes if box.score >= 0.85)
    assert (real["laptop"], real["bottle"], real["vase"]) == pytest.approx((800, 600, 200), abs=45)
    assert len(boxes) - real.total() == pytest.approx(100, abs=30)
