import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from emem_ros.common.errors import InputError
from emem_ros.io.images import read_color, read_depth


def test_a_png_is_scaled_and_its_holes_are_nan(tmp_path):
    Image.fromarray(np.array([[0, 5000, 65535]], np.uint16)).save(tmp_path / "depth.png")
    np.testing.assert_allclose(read_depth(tmp_path / "depth.png", 0.0002), [[np.nan, 1.0, np.nan]], rtol=1e-6)


@pytest.mark.parametrize("dtype", ["<f4", ">f8"])
def test_a_float_array_is_in_metres_whatever_the_scale(tmp_path, dtype):
    np.save(tmp_path / "depth.npy", np.array([[0, 1.5, np.inf, -np.inf, np.nan, 65535]], dtype))
    np.testing.assert_array_equal(read_depth(tmp_path / "depth.npy", 0.0002), [[np.nan, 1.5, *[np.nan] * 4]])


@pytest.mark.parametrize("mode", ["L", "P", "RGBA", "I;16"])
def test_colour_of_any_mode_becomes_rgb(tmp_path, mode):
    Image.new(mode, (4, 3)).save(tmp_path / "color.png")
    rgb = read_color(tmp_path / "color.png")
    assert (rgb.shape, rgb.dtype) == ((3, 4, 3), np.uint8)


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("absent.png", lambda path: None, "does not exist"),
        ("text.png", lambda path: path.write_text("hello"), "not an image"),
        ("eight_bit.png", lambda path: Image.new("RGB", (4, 3)).save(path), "16-bit"),
        ("huge.png", lambda path: Image.new("1", (9000, 9000)).save(path), "40,000,000 pixels"),
        ("cube.npy", lambda path: np.save(path, np.ones((2, 2, 3))), "2D"),
        ("pickle.npy", lambda path: np.save(path, np.array([[{}]], object)), "not a NumPy array"),
        ("empty.npy", lambda path: path.touch(), "not a NumPy array"),
    ],
)
def test_a_bad_depth_file_is_named_with_its_cause(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_depth(tmp_path / name)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(suffix=st.sampled_from([".png", ".npy"]), at=st.integers(0, 140), patch=st.binary(max_size=3), cut=st.booleans())
def test_a_damaged_file_is_read_or_refused_clearly(tmp_path_factory, suffix, at, patch, cut):
    path, depth = tmp_path_factory.getbasetemp() / f"damaged{suffix}", np.arange(48, dtype=np.uint16).reshape(6, 8)
    Image.fromarray(depth).save(path) if suffix == ".png" else np.save(path, depth / 10)
    whole = path.read_bytes()
    path.write_bytes(whole[:at] + patch + (b"" if cut else whole[at + len(patch) :]))
    try:
        assert read_depth(path).ndim == 2
    except InputError as error:
        assert path.name in str(error)
