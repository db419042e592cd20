"""What a view carries beside positions: looks, a picture, and the depth that the memory tests against."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from emem_ros.common.errors import InputError
from emem_ros.memory.episodic.scenes import LOOKS_CHANGED
from emem_ros.memory.memory import Memory
from emem_ros.memory.tracking.sensor import LOOKS_DIFFERENT
from emem_ros.perception.camera.depth import min_pool
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.pipeline import MAX_DETECTIONS, Perception
from emem_ros.perception.settings import PerceptionSettings
from support.camera_cases import RedFinder, scene
from support.recordings import real_frames
from support.solids import CUP, ROOM, TABLE, Solid, box_of, camera, render

PERSON = Solid((2.4, -0.5, 0.85), (0.3, 0.45, 1.7))


def cup_seen(color, eye=(0.3, 0, 1.3), light=1.0):
    frame = render([*ROOM, TABLE, replace(CUP, color=color)], camera(eye))
    frame = replace(frame, color=(frame.color * light).astype(np.uint8))
    return Perception().view(frame, [box_of("cup", CUP, frame, grow=0.3)]).detections[0]


def pixels_of(picture):
    return np.asarray(Image.open(io.BytesIO(picture.jpeg)), float)


def test_a_cup_looks_the_same_from_elsewhere_in_other_light_and_unlike_another():
    red, again, blue = cup_seen((200, 30, 30)), cup_seen((200, 30, 30), (1.5, -1, 1.1), 0.7), cup_seen((30, 60, 200))
    assert (red.color, again.color, blue.color) == ("red", "red", "blue")
    assert red.embedding.similarity(again.embedding) > 0.85
    assert red.embedding.similarity(blue.embedding) < LOOKS_DIFFERENT


def test_an_image_encoder_tells_apart_real_things_of_one_colour(shared):
    perception = Perception(PerceptionSettings(appearance_model="facebook/dinov2-small"))
    first, second = real_frames(shared, [12, 13])
    cup, keyboard = perception.view(
        first, [Box2D("cup", (240, 160, 297, 225)), Box2D("keyboard", (289, 203, 558, 352))]
    ).detections
    [again] = perception.view(second, [Box2D("cup", (345, 156, 400, 222))]).detections
    assert cup.color == keyboard.color == "white"
    other, same = (cup.embedding.similarity(each.embedding) for each in (keyboard, again))
    assert other < LOOKS_DIFFERENT and same > other + 0.1


def test_a_views_embedding_ignores_dimmed_light_and_notices_a_change():
    def embedding(frame):
        return Perception().view(frame, []).picture.embedding

    before, dimmed = embedding(scene()), embedding(replace(scene(), color=scene().color // 2))
    changed = embedding(render([*ROOM, TABLE, Solid((1.4, 0, 0.95), (0.3, 0.6, 0.4), color=(30, 60, 200))]))
    assert before.similarity(dimmed) > 0.9 and before.similarity(changed) < LOOKS_CHANGED


@pytest.mark.parametrize("blur", [True, False])
def test_people_are_blurred_unless_that_is_turned_off(blur):
    stripes = scene().color.copy()
    stripes[:, np.arange(400) % 8 < 4] = 0
    view = Perception(PerceptionSettings(blur_people=blur)).view(
        replace(scene(), color=stripes), [Box2D("Person", (250, -20, 420, 200), 0.3)]
    )
    contrast = np.abs(np.diff(pixels_of(view.picture), axis=1)).max(axis=2)
    assert (contrast[:200, 250:].max() < 15) == blur and contrast[:200, :200].max() > 100


def test_a_detector_that_cannot_find_people_gives_no_pictures_and_says_so():
    finder, said = RedFinder(), []
    finder.labels = frozenset({"cup"})
    assert Perception(detector=finder, notify=said.append).view(scene()).picture is None
    assert "blur_people" in said[0]
    assert Perception(PerceptionSettings(blur_people=False), finder).view(scene()).picture is not None


def test_people_are_seen_and_not_remembered():
    frame, perception = render([*ROOM, TABLE, CUP, PERSON]), Perception()
    boxes = [box_of("person", PERSON, frame), box_of("cup", CUP, frame)]
    with Memory.open() as memory:
        for second in range(5):
            memory.observe(view := perception.view(replace(frame, t=100.0 + second), boxes))
        assert [each.label for each in view.detections] == ["person", "cup"]
        assert [belief.label for belief in memory.objects()] == ["cup"]


def test_a_picture_comes_once_a_period_and_with_any_new_label():
    perception, cup = Perception(), [box_of("cup", CUP, scene())]
    frames = (0.0, []), (0.2, []), (0.4, cup), (0.6, cup), (1.0, cup)
    pictured = [perception.view(replace(scene(), t=t), boxes).picture is not None for t, boxes in frames]
    assert pictured == [True, False, True, False, True]


def test_min_score_holds_for_a_logs_own_boxes_too():
    weak = [box_of("cup", CUP, scene(), score=0.2)]
    assert len(Perception().view(scene(), weak).detections) == 1
    assert not Perception(PerceptionSettings(min_score=0.5)).view(scene(), weak).detections


def test_an_empty_frame_is_a_view_too_and_too_many_boxes_are_refused():
    view = Perception(detector=RedFinder()).view(render(ROOM))
    assert (list(view.detections), view.labels) == ([], RedFinder.labels) and view.camera.depth_m.size <= 160 * 120
    with pytest.raises(InputError, match=f"the limit is {MAX_DETECTIONS}"):
        Perception().view(scene(), [Box2D("cup", (0, 0, 9, 9))] * (MAX_DETECTIONS + 1))


@pytest.mark.parametrize("no_reading", [0.0, -0.0, -1.0, np.nan, -np.nan, np.inf, -np.inf, 3.4e38])
def test_pooled_depth_is_the_nearest_reading_with_holes_marked(no_reading):
    depth_m = np.random.default_rng(0).uniform(1, 5, (480, 640)).astype(np.float32)
    expected = depth_m.reshape(120, 4, 160, 4)[:, 1:].min(axis=(1, 3))
    depth_m[::4], depth_m[:4, :3], expected[0, 0] = no_reading, no_reading, np.nan
    assert np.array_equal(min_pool(depth_m), expected, equal_nan=True)
