"""Frames written as a log, or as the messages that a camera and a localiser would have sent."""

import json
from dataclasses import asdict

import numpy as np
from PIL import Image

from emem_ros.io.log import read_log
from emem_ros.io.log_frames import frame_of
from emem_ros.io.log_lines import FrameLine
from support.bags import camera_info, image, transform

REAL_LOG = "data/rgbd/tum_fr1_rpy/log.jsonl"
OPTICAL = "/rgb_optical"  # with a slash in front, as ROS 1 wrote it


def real_frames(shared, numbers):
    lines = [line.record for line in read_log(shared / REAL_LOG) if isinstance(line.record, FrameLine)]
    return [frame_of(lines[number]) for number in numbers]


def messages_of(frame, fixed_frame="/world"):
    return [
        image("camera/rgb/image_color", frame.t - 0.01, OPTICAL, frame.color, "rgb8"),
        image("camera/depth/image", frame.t, OPTICAL, frame.depth_m, "32FC1"),
        camera_info("camera/rgb/camera_info", frame.t, OPTICAL, frame.intrinsics),
        transform("tf", frame.t, fixed_frame, OPTICAL, frame.pose),
    ]


def frame_line(folder, frame, **fields):
    """Saves the frame's images in `folder`."""
    files = {"depth": f"{frame.t:.3f}.npy", "color": f"{frame.t:.3f}.png"}
    np.save(folder / files["depth"], frame.depth_m)
    Image.fromarray(frame.color).save(folder / files["color"], compress_level=0)
    lens = {name: getattr(frame.intrinsics, name) for name in ("fx", "fy", "cx", "cy")}
    return {"type": "frame", "t": frame.t, **files, "intrinsics": lens, "pose": asdict(frame.pose), **fields}


def write_log(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path
