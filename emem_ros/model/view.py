"""What perception hands to the memory. Times are seconds since the Unix epoch; lengths are metres in the map."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from emem_ros.geometry.box import Box
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Floats, Pose, Vec3

PixelBox = tuple[float, float, float, float]  # x0, y0, x1, y1
IMAGE_TEXT_MODEL = "google/siglip-base-patch16-224"  # the default
UNNAMED = "unnamed"  # the label of a thing that no detector names


@dataclass(frozen=True, eq=False)
class Embedding:
    """A unit vector. Vectors of different models are never compared."""

    model: str
    vector: Floats

    def similarity(self, other: Embedding | None) -> float | None:
        if other is None or other.model != self.model or other.vector.shape != self.vector.shape:
            return None
        return float(self.vector @ other.vector)


class Embedder(Protocol):
    """Turns texts into unit vectors, one row each. Callers supply it: the memory loads no model."""

    @property
    def name(self) -> str: ...

    def embed(self, texts: Sequence[str]) -> Floats: ...


class ImageTextModel(Protocol):
    """Turns pictures and words into unit vectors of one space, one row each. Callers supply this too."""

    @property
    def name(self) -> str: ...

    def __hash__(self) -> int: ...

    def embed_images(self, jpegs: Sequence[bytes]) -> Floats: ...

    def embed_texts(self, texts: Sequence[str]) -> Floats: ...


@dataclass(frozen=True)
class Example:
    """One picture of a thing, which teaches its name."""

    t: float
    name: str
    jpeg: bytes  # cut close around the thing


@dataclass(frozen=True)
class Detection:
    label: str
    position: Vec3 | None = None  # the centre; None where the source knows only the place, or had no depth
    size: Vec3 | None = None  # along the map's axes, or along the object's own where `yaw` is given
    yaw: float | None = None
    score: float = 1.0
    place: str | None = None
    instance: str | None = None  # an identity that the source already knows
    caption: str | None = None
    color: str | None = None  # a basic English colour word
    box_px: PixelBox | None = None  # in the camera's full image
    truncated: bool = False  # cut by the image's edge: only a part of the object was measured
    other_labels: Mapping[str, float] = field(default_factory=dict)  # scores of rival boxes on the same pixels
    embedding: Embedding | None = None  # appearance: near 1 for the same object, under 0.6 for a different-looking one
    supports: tuple[Box, ...] = ()  # level planes of a piece of furniture, each a thin box


@dataclass(frozen=True, eq=False)
class Camera:
    """Where a frame was taken from, and how far it saw."""

    pose: Pose  # the optical frame in the map
    intrinsics: Intrinsics  # of the full image
    depth_m: Floats  # small and min-pooled, spanning the full image; NaN marks a hole
    pose_sigma_m: float = 0.0  # the localiser's own standard deviations; 0 where it reports none
    pose_sigma_rad: float = 0.0
    turn_rate_rad_s: float = 0.0
    odom: Pose | None = None  # the odometry frame in the map; it jumps at a loop closure


@dataclass(frozen=True, eq=False)
class Picture:
    """The colour image, offered to the scene memory, with people already blurred."""

    jpeg: bytes  # may be smaller than the full image, in the same proportions
    embedding: Embedding | None = None  # of the whole view: over 0.9 for the same view, under 0.8 once it changed


@dataclass(frozen=True)
class View:
    """One look. With a `camera` it is a frame, which votes; without one it is a whole look, which decides."""

    t: float
    detections: Sequence[Detection] = ()
    source: str = ""
    inspected: Sequence[str] = ()  # places that were searched in full
    camera: Camera | None = None
    labels: frozenset[str] | None = None  # what the detector can name; None where that is not known
    picture: Picture | None = None
    votes: bool = False  # one of a stream, so it votes even with no camera (a user's own 3D detector)
    unnamed: Sequence[Detection] | None = None  # things of no class; None where the frame was not searched for them
