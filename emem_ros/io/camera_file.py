"""Camera settings from a preset or a ROS parameter file, for commands that run without the perception node."""

from __future__ import annotations

import difflib
from dataclasses import fields, replace
from pathlib import Path

from emem_ros.common.errors import InputError, unknown
from emem_ros.common.resources import resource
from emem_ros.common.settings import coerced
from emem_ros.io.parameter_file import NODE_NAMES, read_parameters
from emem_ros.perception.settings import CameraSettings, PerceptionSettings


def read_camera(
    name: str | None, models: PerceptionSettings | None = None
) -> tuple[CameraSettings, PerceptionSettings]:
    """What the perception node would take from a file, or from a preset. `models` holds where that says nothing."""
    models = models or PerceptionSettings()
    if not name:
        return CameraSettings(), models
    path = _file_of(name)
    given = {key.lower(): value for key, value in read_parameters(path, None, NODE_NAMES["perception_node"]).items()}
    try:
        names = [[field.name for field in fields(kind)] for kind in (CameraSettings, PerceptionSettings)]
        known = names[0] + names[1]
        for key in given.keys() - known:  # others may be meant for another node
            if difflib.get_close_matches(key, known, cutoff=0.85):
                raise unknown("parameter", key, known)
        of_camera, of_models = ({name: given[name] for name in group if name in given} for group in names)
        camera = CameraSettings(**coerced(CameraSettings, of_camera))
        beside = (path.parent / name for name in camera.other_cameras)  # a file names others from where it lies
        others = (
            str(file) if file.is_file() else name for file, name in zip(beside, camera.other_cameras, strict=True)
        )
        return replace(camera, other_cameras=tuple(others)), replace(models, **coerced(PerceptionSettings, of_models))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def with_other_cameras(first: CameraSettings) -> list[CameraSettings]:
    """All the cameras of a robot. What is the robot's, and not a camera's, is as for the first."""
    robots = {name: getattr(first, name) for name in ("map_frame", "localization_topic", "localization_hold_s")}
    cameras = [first, *(replace(read_camera(name)[0], **robots) for name in first.other_cameras)]
    if len({camera.color_topic.strip("/") for camera in cameras}) < len(cameras):
        raise InputError("two cameras have one color_topic: each of other_cameras needs topics of its own")
    return cameras


def _file_of(name: str) -> Path:
    if (path := Path(name).expanduser()).is_file():
        return path
    presets = {path.stem: path for path in sorted(resource("config/cameras").glob("*.yaml"))}
    if name.strip().lower() not in presets:
        raise unknown("camera, and no such file:", name, presets)
    return presets[name.strip().lower()]
