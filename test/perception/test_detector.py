import string

import numpy as np
import pytest

from emem_ros.common.errors import InputError, ModelError
from emem_ros.perception.detectors import loading
from emem_ros.perception.detectors.loading import FALLBACK_MODEL, load_detector
from emem_ros.perception.detectors.teaching import load_teacher
from emem_ros.perception.models import precision_for
from support.recordings import real_frames


def test_without_yolos_weights_the_default_says_so_in_one_line_and_takes_detr(shared, monkeypatch, tmp_path):
    monkeypatch.setattr(loading, "DEFAULT_MODEL", str(tmp_path / "yolo11n.pt"))  # wherever the hub does have them
    said = []
    fallback = load_detector(notify=said.append)
    assert len(said) == 1 and FALLBACK_MODEL in said[0] and "yolo11n.pt" in said[0] and "\n" not in said[0]
    [frame] = real_frames(shared, [12])
    boxes = {each.label: each.box for each in sorted(fallback.detect(frame.color), key=lambda each: each.score)}
    assert boxes["cup"] == pytest.approx((240, 160, 297, 225), abs=10)
    assert {"keyboard", "tv"} <= set(boxes) and "person" in fallback.labels and len(fallback.labels) == 80


@pytest.mark.parametrize(
    ("name", "files", "cause"),
    [
        ("absent.pt", {}, "no such file"),
        ("absent", {}, "no such folder"),
        ("torn.pt", {"torn.pt": "PK"}, "will not load"),
        ("", {}, "config.json or one .pt file"),
        ("", {"config.json": "{}"}, "will not load"),
    ],
)
def test_a_named_model_that_will_not_load_is_an_error_and_never_a_fallback(tmp_path, name, files, cause):
    for file, text in files.items():
        (tmp_path / file).write_text(text)
    with pytest.raises(ModelError, match=cause) as raised:
        load_detector(str(tmp_path / name), notify=pytest.fail)
    assert str(tmp_path) in str(raised.value) and "\n" not in str(raised.value)


def test_a_faster_back_end_is_refused_for_a_model_that_it_cannot_run():
    with pytest.raises(ModelError, match="YOLO models only"):
        load_detector(FALLBACK_MODEL, backend="openvino")


def test_cuda_is_half_precision_and_is_not_pretended():
    import torch

    assert (precision_for("cuda:0"), precision_for("cpu")) == (torch.float16, torch.float32)
    if not torch.cuda.is_available():
        with pytest.raises(ModelError, match="finds no CUDA GPU"):
            load_detector(FALLBACK_MODEL, device="cuda")


SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}


def test_another_family_of_transformers_detector_loads_from_a_folder(tmp_path):
    """Untrained, so it shows that the parts fit, and nothing of what the model sees."""
    from transformers import YolosConfig, YolosForObjectDetection, YolosImageProcessor

    config = YolosConfig(**SMALL, num_detection_tokens=5, id2label={0: "cup", 1: "person"})
    YolosForObjectDetection(config).save_pretrained(tmp_path)
    YolosImageProcessor().save_pretrained(tmp_path)
    found = load_detector(str(tmp_path), min_score=0.01).detect(np.zeros((300, 400, 3), np.uint8))
    assert len(found) == 5 and {each.label for each in found} <= {"cup", "person"}
    assert found[0].box == pytest.approx((100, 75, 300, 225), abs=10)  # an untrained head says: the middle half


def test_an_open_vocabulary_teacher_is_asked_for_the_users_own_words(tmp_path):
    """Untrained too."""
    import transformers

    letters = [letter + end for end in ("", "</w>") for letter in string.ascii_letters]
    vocabulary = {token: number for number, token in enumerate(["!", *letters, "<|startoftext|>", "<|endoftext|>"])}
    tokenizer = transformers.CLIPTokenizer(vocabulary, [], pad_token="!", model_max_length=16)
    images = transformers.Owlv2ImageProcessor(size={"height": 32, "width": 32})
    transformers.Owlv2Processor(images, tokenizer).save_pretrained(tmp_path)
    text, vision = SMALL | {"vocab_size": len(vocabulary)}, SMALL | {"image_size": 32}
    config = transformers.Owlv2Config(text_config=text, vision_config=vision, projection_dim=16)
    transformers.Owlv2ForObjectDetection(config).save_pretrained(tmp_path)

    with pytest.raises(InputError, match="say which objects"):
        load_teacher(str(tmp_path), [])
    found = load_teacher(str(tmp_path), ["pill box"], min_score=-1).detect(np.zeros((300, 400, 3), np.uint8))
    assert {each.label for each in found} == {"pill box", "person"}
