"""From a log's `frame` line to a view, through the same perception that a live camera gets."""

from emem_ros.common.errors import InputError
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.io.images import read_color, read_depth
from emem_ros.io.log_lines import FrameLine
from emem_ros.model.view import View
from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.pipeline import Perception


def frame_of(line: FrameLine) -> Frame:
    field = "depth"
    try:
        depth_m = read_depth(line.depth, line.depth_scale)
        field = "color"
        color = read_color(line.color) if line.color else None
    except InputError as error:
        raise InputError(f"{field}: {error}") from None
    height, width = depth_m.shape
    fx, fy, cx, cy = line.lens
    if not (0 < cx < width and 0 < cy < height):
        raise InputError(f"intrinsics: their centre ({cx:g}, {cy:g}) lies outside the {width}x{height} depth image")
    if color is not None and color.shape[:2] != depth_m.shape:
        sizes = f"{color.shape[1]}x{color.shape[0]}, and the depth image is {width}x{height}"
        raise InputError(f"color: it shares the intrinsics, so it must be as large as the depth; it is {sizes}")
    lens = Intrinsics(fx, fy, cx, cy, width, height)
    return Frame(line.t, depth_m, lens, line.pose, color, line.source, line.pose_sigma_m, line.pose_sigma_rad)


def view_of(line: FrameLine, perception: Perception) -> View:
    if line.boxes is None:
        return perception.view(frame_of(line))
    boxes = [Box2D(label, (x0, y0, x1, y1), score) for label, (x0, y0, x1, y1), score in line.boxes]
    return perception.view(frame_of(line), boxes, unnamed=True)
