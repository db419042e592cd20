"""The real Ultralytics path, on a tiny model that is trained once and cached."""

import io
import math
import shutil

import numpy as np
import pytest

from emem_ros.common.errors import InputError
from emem_ros.perception.camera.decoding import decode_color
from emem_ros.perception.detectors.loading import load_detector
from emem_ros.perception.detectors.yolo import import_ultralytics, precision_options
from emem_ros.perception.pipeline import Perception
from emem_ros.perception.settings import PerceptionSettings
from emem_ros.sim.world import World
from support.tiny_yolo import LABELS, table_frames, table_shots, tiny_yolo


@pytest.fixture(scope="module")
def weights():
    return tiny_yolo()


@pytest.fixture(scope="module")
def shots():
    return list(table_shots(4, seed=5))


def best(found, label):
    return max((each for each in found if each.label == label), key=lambda each: each.score)


def test_boxes_and_masks_fit_views_that_it_was_not_trained_on(weights, shots):
    detector = load_detector(str(weights))
    assert detector.labels == set(LABELS)
    for shot in shots:
        found = detector.detect(shot.color)
        for outline in (each for each in shot.outlines if each.label in LABELS):
            ours = best(found, outline.label)
            assert ours.box == pytest.approx(outline.box_px, abs=10)
            rows, columns = ours.mask.shape
            truth = outline.mask[np.ix_(np.arange(rows) * 240 // rows, np.arange(columns) * 320 // columns)]
            assert (ours.mask & truth).sum() > 0.6 * (ours.mask | truth).sum()


def test_it_sees_what_ultralytics_itself_sees(weights, shots):
    rgb = shots[0].color
    [theirs] = import_ultralytics().YOLO(str(weights)).predict(rgb[..., ::-1].copy(), conf=0.35, verbose=False)
    ours = [(*each.box, each.score) for each in load_detector(str(weights)).detect(rgb)]
    assert len(ours) >= 2 and np.allclose(ours, theirs.boxes.data[:, :5].cpu(), atol=0.01)


def test_a_yoloe_model_is_given_the_colours_in_its_own_order(tmp_path):
    ultralytics = import_ultralytics()
    ultralytics.YOLOE("yoloe-11.yaml").save(weights := tmp_path / "yoloe-untrained.pt")
    detector, inputs = load_detector(str(weights)), []
    detector._model.predictor.model.register_forward_pre_hook(lambda _, given: inputs.append(given[0]))
    detector.detect(np.full((480, 640, 3), (255, 0, 0), np.uint8))
    assert inputs[0][0, :, 200, 300].tolist() == [1.0, 0.0, 0.0]


def test_its_detections_land_on_the_objects(weights):
    perception = Perception(PerceptionSettings(detector=str(weights)), notify=lambda _line: None)
    for frame in table_frames(3, seed=6):
        view = perception.view(frame)
        for label, name in (("cup", "red cup"), ("bowl", "bowl")):
            assert math.dist(best(view.detections, label).position, World().position_of(name)) < 0.05


@pytest.mark.parametrize("backend", ["openvino", "onnx", "auto"])
def test_each_back_end_finds_the_same(weights, shots, backend):
    plain, other = load_detector(str(weights)), load_detector(str(weights), backend=backend)
    assert other.labels == plain.labels
    for rgb, label in ((shots[0].color, "cup"), (shots[1].color[:200], "bowl")):  # any shape of image
        expected, found = best(plain.detect(rgb), label), best(other.detect(rgb), label)
        assert found.box == pytest.approx(expected.box, abs=2)
        assert (found.mask == expected.mask).mean() > 0.99


def test_weights_are_found_in_a_folder(weights, tmp_path):
    shutil.copy(weights, tmp_path / "mine.pt")
    assert load_detector(str(tmp_path)).labels == set(LABELS)


def test_with_ultralytics_loaded_a_damaged_image_is_still_named():
    import_ultralytics()
    with pytest.raises(InputError, match="the picture is not an image"):
        decode_color(io.BytesIO(b"torn"), "the picture")


def test_half_precision_is_asked_for_on_cuda_in_words_that_ultralytics_takes():
    ultralytics = import_ultralytics()
    known = ultralytics.utils.DEFAULT_CFG_DICT
    [(option, value)] = precision_options("cuda:0", known).items()
    assert getattr(ultralytics.cfg.get_cfg(overrides={option: value}), option) in (16, True)
    assert precision_options("cpu", known) == {}
