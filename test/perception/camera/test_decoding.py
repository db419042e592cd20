"""Each colour encoding, made by its own definition and not by OpenCV."""

from types import SimpleNamespace

import numpy as np
import pytest

from emem_ros.common.errors import InputError
from emem_ros.perception.camera.decoding import color_of, points_of
from support.bags import cloud, compressed, image

RGB = np.kron([[[200, 30, 60], [20, 180, 40]], [[30, 70, 210], [128, 128, 128]]], np.ones((8, 12, 1))).astype(np.uint8)
BT601 = np.array([[65.481, 128.553, 24.966], [-37.797, -74.203, 112.0], [112.0, -93.786, -18.214]])
Y, U, V = np.moveaxis((RGB / 255 @ BT601.T + (16, 128, 128)).round().astype(np.uint8), -1, 0)
HEIGHT, WIDTH = Y.shape


def interleaved(a, b):
    return np.dstack([a, b]).reshape(len(a), -1)


def mosaic(tile):
    channels = np.tile(np.array(["rgb".index(each) for each in tile]).reshape(2, 2), (HEIGHT // 2, WIDTH // 2))
    return np.take_along_axis(RGB, channels[..., None], 2)[..., 0]


def message(pixels, encoding, padding=0, **changed):
    return SimpleNamespace(**image("", 1, "", pixels, encoding, padding).fields | changed)


def assert_is_the_picture(rgb):
    assert rgb.shape == RGB.shape and rgb.dtype == np.uint8
    assert np.abs(rgb[4::8, 6::12].astype(int) - RGB[4::8, 6::12]).max() <= 2


NV12 = np.vstack([Y, interleaved(U[::2, ::2], V[::2, ::2])])
ENCODED = {
    "rgb8": RGB,
    "rgb16": RGB.astype(">u2") << 8,
    "bgr8": RGB[..., ::-1],
    "8UC3": RGB[..., ::-1],
    "rgba8": np.dstack([RGB, Y]),
    "bgra16": np.dstack([RGB[..., ::-1], Y]).astype("<u2") << 8,
    "yuv422": np.dstack([interleaved(U[:, ::2], V[:, ::2]), Y]),
    "yuv422_yuy2": np.dstack([Y, interleaved(U[:, ::2], V[:, ::2])]),
    "nv12": NV12,
    "nv21": np.vstack([Y, interleaved(V[::2, ::2], U[::2, ::2])]),
    **{f"bayer_{tile}8": mosaic(tile) for tile in ("rggb", "bggr", "gbrg", "grbg")},
    "bayer_grbg16": mosaic("grbg").astype("<u2") << 8,
}


@pytest.mark.parametrize("padding", [0, 6])
@pytest.mark.parametrize("encoding", ENCODED)
def test_each_encoding(encoding, padding):
    assert_is_the_picture(color_of(message(ENCODED[encoding], encoding, padding, height=HEIGHT)))


@pytest.mark.parametrize("header", [{"height": HEIGHT * 3 // 2}, {"height": HEIGHT, "step": WIDTH * 3 // 2}])
def test_nv12_whose_height_or_step_counts_the_chroma(header):
    assert_is_the_picture(color_of(message(NV12, "NV12", **header)))


def test_nv24():
    planes = np.vstack([Y, interleaved(U, V).reshape(-1, WIDTH)])
    assert_is_the_picture(color_of(message(planes, "nv24", height=HEIGHT)))


def test_a_compressed_mosaic():
    sent = compressed("", 1, "", mosaic("rggb"), "bayer_rggb8; png compressed ")
    assert_is_the_picture(color_of(SimpleNamespace(**sent.fields)))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (message(RGB, "h264"), "unknown colour encoding 'h264'"),
        (message(NV12[:10], "nv12", height=HEIGHT), "240 bytes, which is no 24x16 nv12"),
        (message(ENCODED["yuv422"][:, :-1], "yuv422"), "size does not fit its encoding"),
    ],
)
def test_an_image_that_cannot_be_decoded_gets_its_cause(bad, cause):
    with pytest.raises(InputError, match=cause):
        color_of(bad)


def test_a_cloud_loses_its_holes_and_one_that_is_short_of_bytes_is_refused():
    fields = cloud("", 1, "", np.array([[1, 2, 3], [0, 0, 0], [np.nan, 1, 1]])).fields
    whole = SimpleNamespace(**fields | {"is_bigendian": 0, "fields": [SimpleNamespace(**f) for f in fields["fields"]]})
    assert points_of(whole).tolist() == [[1, 2, 3]]
    whole.data = whole.data[:40]
    with pytest.raises(InputError, match="40 bytes: too few for 3x1 points"):
        points_of(whole)
