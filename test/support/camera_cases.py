"""Cameras as their drivers publish them, and their faults. Each is tested live and from a bag.

A case turns a time into one frame's messages. All show the red cup on the table, so a view is right if it has the cup
where it stands.
"""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Pose
from emem_ros.perception.camera.axes import OPTICAL_IN_BODY
from emem_ros.perception.detectors.detector import Box2D
from support.bags import Sent, camera_info, cloud, compressed, header, image, transform
from support.solids import CUP, LENS, ROOM, TABLE, camera, render

COLOR, DEPTH, INFO = "camera/color/image_raw", "camera/depth/image_raw", "camera/color/camera_info"
CLOUD = "camera/depth/color/points"
REAR = {"color_topic": "rear/rgb", "depth_topic": "rear/depth", "camera_info_topic": "rear/camera_info"}
OPTICAL = "camera_color_optical_frame"
DEPTH_LENS = Intrinsics(200.0, 200.0, 161.0, 88.0, 320, 180)
DEPTH_IN_COLOR = Pose((-0.08, 0.01, 0.0))


class RedFinder:
    """Calls red pixels a cup, if the picture is upright: with the pale wall at its top."""

    labels = frozenset({"cup", "person"})

    def detect(self, rgb):
        rows, columns = np.nonzero((rgb[..., 0] > 150) & (rgb[..., 1] < 70))
        if not len(rows) or rgb[0].min() < 170:
            return []
        return [Box2D("cup", (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1), 0.9)]


@dataclass(frozen=True)
class Case:
    messages: Callable[[float], list[Sent]]
    preset: str | None = None  # in config/cameras; a bag's topics are found without it
    parameters: dict = field(default_factory=dict)
    warning: str | None = None  # a pattern for what the user is told, though views are made
    fault: str | None = None  # a pattern for what the user is told, where no view can be made


def shows_the_cup(view):
    return [math.dist(each.position, CUP.center) < 0.03 and each.color for each in view.detections] == ["red"]


@cache
def scene(pose=None, lens=LENS):
    return render([*ROOM, TABLE, CUP], pose or camera(), lens)


def millimetres(depth_m):
    return np.nan_to_num(depth_m * 1000).round().astype("<u2")


def usual(t, color=COLOR, depth=DEPTH, info=INFO, frame=OPTICAL, pose=None, **replaced):
    """One frame's messages; any of them can be replaced by name, or left out with None."""
    shot = scene(pose)
    messages = {
        "mount": transform("tf_static", t, "base_link", frame, shot.pose),
        "base": transform("tf", t, "map", "base_link", Pose()),
        "lens": camera_info(info, t, frame, LENS),
        "rgb": image(color, t, frame, shot.color, "rgb8"),
        "range": image(depth, t, frame, millimetres(shot.depth_m), "16UC1"),
    }
    return [sent for sent in (messages | replaced).values() if sent]


def realsense(t, aligned=True):
    root = "camera/camera/"
    raw = image(root + "depth/image_rect_raw", t, "depth_optical", millimetres(scene().depth_m[::2, :200]), "16UC1")
    infrared = image(root + "infra1/image_rect_raw", t, "depth_optical", scene().color[..., 0], "mono8")
    topics = root + "color/image_raw", root + "aligned_depth_to_color/image_raw", root + "color/camera_info"
    return usual(t, *topics, raw=raw, infrared=infrared, **({} if aligned else {"range": None}))


def stretch(t):
    return usual(t, depth="camera/aligned_depth_to_color/image_raw", pose=camera(target=(1.5, 0, 0.85), roll_deg=90))


def float_depth():
    depth_m = scene().depth_m.copy()
    depth_m[::7, ::5], depth_m[1::7, 2::5], depth_m[3::7, ::9], depth_m[5::7, ::9] = np.nan, np.inf, -np.inf, 0
    return depth_m


def zed(t):
    color, depth = "zed/zed_node/rgb/color/rect/image", "zed/zed_node/depth/depth_registered"
    bgra = np.dstack([scene().color[..., ::-1], np.full_like(scene().color[..., 0], 255)])
    rgb, metres = image(color, t, OPTICAL, bgra, "bgra8"), image(depth, t, OPTICAL, float_depth(), "32FC1")
    sureness = image("zed/zed_node/confidence/confidence_map", t, OPTICAL, np.full_like(float_depth(), 5), "32FC1")
    return usual(t, info="zed/zed_node/rgb/color/rect/camera_info", rgb=rgb, range=metres, sureness=sureness)


def tiago(t):
    return usual(t, *(f"head_front_camera/{end}" for end in ("rgb/image_raw", "depth/image_raw", "rgb/camera_info")))


def tiago_sim(t):
    ends = "rgb/image_raw", "depth_registered/image_raw", "rgb/camera_info"
    return usual(t, *(f"head_front_camera/{end}" for end in ends))


def turtlebot4_sim(t):
    frame, root = "turtlebot4/oakd_rgb_camera_frame/rgbd_camera", "oakd/rgb/preview/"
    mount = transform("tf_static", t, "base_link", frame, camera() @ OPTICAL_IN_BODY.inverse())
    metres = image(root + "depth", t, frame, float_depth(), "32FC1")
    return usual(t, root + "image_raw", info=root + "camera_info", frame=frame, mount=mount, range=metres)


def gazebo(t):
    mount = transform("tf_static", t, "base_link", "camera_link", camera() @ OPTICAL_IN_BODY.inverse())
    metres = image("camera/depth_image", t, "camera_link", float_depth(), "32FC1")
    return usual(t, "camera/image", info="camera/camera_info", frame="camera_link", mount=mount, range=metres)


def isaac(t):
    lens = camera_info("camera_info", 3.0, "sim_camera", LENS)._replace(t=t)
    metres = image("depth", t, "sim_camera", scene().depth_m, "32FC1")
    return usual(t, "rgb", frame="sim_camera", lens=lens, range=metres)


def with_color(t, rgb):
    return usual(t, rgb=image(COLOR, t, OPTICAL, rgb, "rgb8"))


def with_depth(t, pixels, encoding, **options):
    return usual(t, range=image(DEPTH, t, OPTICAL, pixels(), encoding, **options))


def unaligned(t, with_info):
    depth_m = scene(camera() @ DEPTH_IN_COLOR, DEPTH_LENS).depth_m
    return usual(
        t,
        offset=transform("tf", t, OPTICAL, "depth_optical", DEPTH_IN_COLOR),
        depth_lens=with_info and camera_info("camera/depth/camera_info", t, "depth_optical", DEPTH_LENS),
        range=image(DEPTH, t, "depth_optical", millimetres(depth_m), "16UC1"),
    )


def padded_and_big_endian(t):
    rgb = image(COLOR, t, OPTICAL, scene().color[..., ::-1], "bgr8", padding=5)
    return usual(t, rgb=rgb, range=image(DEPTH, t, OPTICAL, millimetres(scene().depth_m).astype(">u2"), "16UC1", 3))


def compressed_images(t, floats):
    form, pixels, prefix = "16UC1; compressedDepth png", millimetres(scene().depth_m), bytes(12)
    if floats:  # as compressed_depth_image_transport quantises them, with its default limit of 10 m
        form, pixels = "32FC1; compressedDepth png", (10100 / scene().depth_m - 1009).astype(np.uint16)
        prefix = struct.pack("<iff", 0, 10100, -1009)
    rgb = compressed(COLOR + "/compressed", t, OPTICAL, scene().color, "rgb8; jpeg compressed bgr8")
    return usual(t, rgb=rgb, range=compressed(DEPTH + "/compressedDepth", t, OPTICAL, pixels, form, prefix))


def with_lens(t, lens):
    return usual(t, lens=camera_info(INFO, t, OPTICAL, lens))


class BentLens:
    """Stands for intrinsics in `render`, with rays by the model's own formula and not by OpenCV's."""

    width, height = LENS.width, LENS.height

    def __init__(self, model, *distortion):
        self.model, self.distortion = model, distortion

    def unproject(self, u, v, _depth):
        x, y, _ = np.moveaxis(LENS.unproject(u, v, 1.0), -1, 0)
        r, (k1, k2, *others) = np.linspace(1e-6, 1.2, 2000), self.distortion
        if self.model == "equidistant":
            bent = np.arctan(r) * (1 + k1 * np.arctan(r) ** 2 + k2 * np.arctan(r) ** 4)
        else:
            bent = r * (1 + k1 * r**2 + k2 * r**4) / (1 + (others[3] if len(others) > 3 else 0) * r**2)
        stretch = np.interp(np.hypot(x, y), bent, r / bent)
        return np.dstack([x * stretch, y * stretch, np.ones_like(x)])


ASIDE = camera(target=(1.5, -0.6, 0.95))  # the cup is near the image's edge, where a lens bends most
NARROWER = replace(LENS, fx=0.8 * LENS.fx, fy=0.85 * LENS.fy, cx=LENS.cx + 9)  # a P that differs from K
BARREL = BentLens("plumb_bob", -0.35, 0.12, 0, 0, 0)


def distorted(t, lens=BARREL, rectified=None, depth=DEPTH):
    shot, info = scene(ASIDE, lens), camera_info(INFO, t, OPTICAL, LENS, rectified, lens.model, lens.distortion)
    depth_m = scene(ASIDE, rectified).depth_m if "rect" in depth else shot.depth_m
    rgb, metres = image(COLOR, t, OPTICAL, shot.color, "rgb8"), image(depth, t, OPTICAL, depth_m, "32FC1")
    return usual(t, pose=ASIDE, lens=info, rgb=rgb, range=metres)


def rectified(t, color, distortion):
    shot, info = scene(ASIDE, NARROWER), camera_info(INFO, t, OPTICAL, LENS, NARROWER, distortion=distortion)
    rgb, metres = image(color, t, OPTICAL, shot.color, "rgb8"), image(DEPTH, t, OPTICAL, shot.depth_m, "32FC1")
    return usual(t, pose=ASIDE, lens=info, rgb=rgb, range=metres)


def with_cloud(t, organised, axes=None):
    """From another lens. `axes` turns the points, and not the frame that they are said to be in."""
    v, u = np.mgrid[: DEPTH_LENS.height : 2, : DEPTH_LENS.width : 2]
    points = DEPTH_LENS.unproject(u, v, scene(camera() @ DEPTH_IN_COLOR, DEPTH_LENS).depth_m[v, u])
    points = (axes or Pose()).apply(points)
    points[::9, ::7] = np.nan
    points = points if organised else np.random.default_rng(0).permutation(points[np.isfinite(points[..., 2])])
    offset = transform("tf", t, OPTICAL, "depth_optical", DEPTH_IN_COLOR)
    return usual(t, offset=offset, range=cloud(CLOUD, t, "depth_optical", points))


def depth_in_frame(t, pose_in_color):
    offset = transform("tf", t, OPTICAL, "camera_depth_optical_frame", pose_in_color)
    return usual(t, offset=offset, range=image(DEPTH, t, "camera_depth_optical_frame", scene().depth_m, "32FC1"))


def steep_body_frame(t):
    """Only its optical child tells that this frame has x forward."""
    pose = camera(eye=(1.4, 0.0, 1.6), target=(1.5, 0.0, 0.8))
    mount = transform("tf_static", t, "base_link", "camera_link", pose @ OPTICAL_IN_BODY.inverse())
    mount.fields["transforms"] += transform("", t, "camera_link", OPTICAL, OPTICAL_IN_BODY).fields["transforms"]
    color = scene(pose).color.copy()
    color[0] = 255  # for `RedFinder`
    return usual(t, frame="camera_link", pose=pose, mount=mount, rgb=image(COLOR, t, "camera_link", color, "rgb8"))


def slam(t, lag_s):
    correction = transform("tf", t - lag_s, "map", "odom", Pose((1.0, 2.0, 0.0)))._replace(t=t)
    return [correction, *usual(t, base=transform("tf", t, "odom", "base_link", Pose((-1.0, -2.0, 0.0))))]


def in_units_of(t, metres):
    return with_depth(t, lambda: millimetres(scene().depth_m * 0.001 / metres), "16UC1")


def with_second_mount(t, parent):
    return [transform("tf_static", t, parent, OPTICAL, camera(target=(-1.5, 0.0, 0.8))), *usual(t)]


def front_and_rear(t):
    """The rear camera sees the cup as the front one does, which puts a second one behind the robot."""
    behind = transform("tf_static", t, "base_link", "rear_optical", Pose.planar(0, 0, math.pi) @ camera())
    front = usual(t)
    front[0].fields["transforms"] += behind.fields["transforms"]
    return front + usual(t, *REAR.values(), frame="rear_optical", mount=None, base=None)


def unstamped(t):
    return [sent._replace(t=t) for sent in usual(0.0, base=None)] + usual(t, rgb=None, range=None)


def late_transform(t):
    """The robot drives, and its pose at the image's stamp comes after the image, between two others."""
    before = transform("tf", t - 0.04, "map", "base_link", Pose((0.0, -0.2, 0.0)))
    after = transform("tf", t + 0.04, "map", "base_link", Pose((0.0, 0.2, 0.0)))
    return [*usual(t, base=None), before._replace(t=t + 0.05), after._replace(t=t + 0.06)]


def among_malformed(t):
    short = image(DEPTH, t - 0.06, OPTICAL, millimetres(scene().depth_m), "16UC1")
    short.fields["data"] = short.fields["data"][:100]
    nowhere = transform("tf", t, "map", "ghost", Pose())
    nowhere.fields["transforms"][0]["transform"]["translation"]["x"] = math.nan
    return [*usual(t - 0.06, range=short), nowhere, *usual(t)]


def too_large(t):
    rgb = image(COLOR, t, OPTICAL, scene().color, "rgb8")
    return usual(t, rgb=rgb._replace(fields=rgb.fields | {"width": 100_000, "height": 100_000}))


def localization(t, sigma_m, sigma_rad):
    covariance = np.diag([sigma_m**2, 0.0001, 0, 0, 0, sigma_rad**2]).ravel()
    fields = {"header": header(t, "map"), "pose": {"covariance": covariance}}
    return Sent("amcl_pose", "geometry_msgs/msg/PoseWithCovarianceStamped", fields, t)


_RECT_COLOR, _RECT_DEPTH = "camera/color/image_rect_color", "camera/depth_registered/image_rect"
_COMPRESSED = {"color_topic": COLOR + "/compressed", "depth_topic": DEPTH + "/compressedDepth"}
CASES = {
    "realsense": Case(realsense, "realsense"),
    "stretch, mounted sideways": Case(stretch, "stretch"),
    "zed, with NaN and inf": Case(zed, "zed"),
    "tiago": Case(tiago, "tiago"),
    "tiago's simulator": Case(tiago_sim, "tiago_sim"),
    "turtlebot 4's simulator": Case(turtlebot4_sim, "turtlebot4_sim"),
    "gazebo, with an x-forward frame": Case(gazebo, "gazebo"),
    "isaac, with camera info out of step": Case(isaac, "isaac"),
    "depth at half the size": Case(partial(with_depth, pixels=lambda: scene().depth_m[::2, ::2], encoding="32FC1")),
    "depth from another lens": Case(partial(unaligned, with_info=True)),
    "padded rows, big-endian": Case(padded_and_big_endian),
    "compressed millimetres": Case(partial(compressed_images, floats=False), parameters=_COMPRESSED),
    "compressed floats": Case(partial(compressed_images, floats=True), parameters=_COMPRESSED),
    "intrinsics of a larger image": Case(partial(with_lens, lens=LENS.resized(1280, 960))),
    "colour stamped 20 ms early": Case(lambda t: usual(t, rgb=image(COLOR, t - 0.02, OPTICAL, scene().color, "rgb8"))),
    "a late transform": Case(late_transform),
    "among malformed messages": Case(among_malformed),
    "barrel distortion": Case(distorted),
    "a rational model": Case(partial(distorted, lens=BentLens("rational_polynomial", 0.1, 0, 0, 0, 0, 0.5, 0, 0))),
    "a fisheye": Case(partial(distorted, lens=BentLens("equidistant", 0.02, 0.01, 0, 0))),
    "raw colour, and depth registered to P": Case(
        partial(distorted, rectified=NARROWER, depth=_RECT_DEPTH), parameters={"depth_topic": _RECT_DEPTH}
    ),
    "rectified, by its name": Case(
        partial(rectified, color=_RECT_COLOR, distortion=(0.0,) * 5), parameters={"color_topic": _RECT_COLOR}
    ),
    "rectified, by a parameter": Case(
        partial(rectified, color=COLOR, distortion=BARREL.distortion), parameters={"rectified": True}
    ),
    "an organised cloud": Case(partial(with_cloud, organised=True), parameters={"cloud_topic": CLOUD}),
    "an unordered cloud": Case(partial(with_cloud, organised=False), parameters={"cloud_topic": CLOUD}),
    "a depth frame with x forward": Case(partial(depth_in_frame, pose_in_color=OPTICAL_IN_BODY.inverse())),
    "a body frame that looks down": Case(steep_body_frame),
    "slam that lags": Case(partial(slam, lag_s=7)),
    "quarter millimetres, declared": Case(partial(in_units_of, metres=0.00025), parameters={"depth_scale": 0.00025}),
    "quarter millimetres": Case(partial(in_units_of, metres=0.00025), warning="depth_scale to about 0.00025,"),
    "units of 4 mm": Case(partial(in_units_of, metres=0.004), warning="depth_scale to about 0.004,"),
    "two mounts": Case(partial(with_second_mount, parent="base_link"), warning="static transform .* has two values"),
    "two parents": Case(partial(with_second_mount, parent="odom"), warning="two parents in TF, base_link and odom"),
    "an optical frame in name only": Case(
        lambda t: usual(t, mount=transform("tf_static", t, "base_link", OPTICAL, camera() @ OPTICAL_IN_BODY.inverse())),
        warning="set camera_axes to body",
    ),
    "slam that has stopped": Case(partial(slam, lag_s=100), fault="localization_hold_s allows 30"),
    "zero stamps": Case(unstamped, fault="the stamp on .* is zero"),
    "depth that looks backwards": Case(
        partial(depth_in_frame, pose_in_color=Pose(orientation=(0, 1, 0, 0))),
        fault="'camera_depth_optical_frame' looks another way",
    ),
    "a cloud with other axes than its frame": Case(
        partial(with_cloud, organised=True, axes=OPTICAL_IN_BODY),
        parameters={"cloud_topic": CLOUD},
        fault="no point of the cloud is in the colour camera's view",
    ),
    "an unknown lens model": Case(
        lambda t: usual(t, lens=camera_info(INFO, t, OPTICAL, LENS, model="double_sphere", distortion=(0.2, 0.6))),
        fault="unknown distortion model",
    ),
    "millimetres in a float image": Case(
        partial(with_depth, pixels=lambda: scene().depth_m * 1000, encoding="32FC1"), fault="must be in metres"
    ),
    "depth from another lens, with no camera info": Case(partial(unaligned, with_info=False), fault="not aligned"),
    "depth of another shape": Case(
        partial(with_depth, pixels=lambda: scene().depth_m[:200], encoding="32FC1"), fault="400x200 and colour 400x300"
    ),
    "intrinsics of another shape": Case(partial(with_lens, lens=DEPTH_LENS), fault="is for 320x180"),
    "intrinsics left at another size": Case(
        partial(with_lens, lens=replace(LENS.resized(200, 150), width=400, height=300)), fault="another resolution"
    ),
    "an image past the size limit": Case(too_large, fault="100000x100000; an image has from 1 to 40,000,000"),
    "no localisation": Case(partial(usual, base=None), fault="no transform names 'map'"),
    "clocks a minute apart": Case(
        lambda t: usual(t, base=transform("tf", t - 60, "map", "base_link", Pose())._replace(t=t)),
        fault="clocks differ",
    ),
    "colour and depth on different clocks": Case(
        lambda t: usual(t, rgb=image(COLOR, t - 500, OPTICAL, scene().color, "rgb8")._replace(t=t)),
        fault="never stamped within",
    ),
}
