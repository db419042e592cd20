import pytest

from emem_ros.errors import ModelError
from emem_ros.perception import detector
from emem_ros.perception.detector import FALLBACK_MODEL, load_detector
from emem_ros.perception.models import precision_for
from support.recordings import real_frames


def test_without_yolos_weights_the_default_says_so_in_one_line_and_takes_detr(shared, monkeypatch, tmp_path):
    monkeypatch.setattr(detector, "DEFAULT_MODEL", str(tmp_path / "yolo11n.pt"))  # wherever the hub does have them
    said = []
    fallback = load_detector(notify=said.append)
    assert len(said) == 1 and FALLBACK_MODEL in said[0] and "yolo11n.pt" in said[0] and "\n" not in said[0]
    [frame] = real_frames(shared, [12])
    boxes = {each.label: each.box for each in sorted(fallback.detect(frame.color), key=lambda each: each.score)}
    assert boxes["cup"] == pytest.approx((240, 160, 297, 225), abs=10)
    assert {"keyboard", "tv"} <= set(boxes) and "person" in fallback.labels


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
