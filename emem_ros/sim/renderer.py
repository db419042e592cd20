"""RGB-D pictures of a world by Open3D ray casting, with no display or GPU."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from emem_ros.common.pillow import Resampling
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Floats, Pose
from emem_ros.model.view import PixelBox
from emem_ros.sim.home import WALL_HEIGHT_M, Body
from emem_ros.sim.world import World

if TYPE_CHECKING:
    from open3d.core import Tensor
    from open3d.t.geometry import RaycastingScene

DEPTH_RANGE_M = (0.25, 8.0)
_TO_LIGHT = np.array([0.22, -0.16, 0.96], dtype=np.float32)
_SHADOW_STRIDE = 3  # one shadow ray for a square of this many pixels, which also softens the shadows


def camera_intrinsics(width: int = 640, height: int = 480, field_of_view_deg: float = 60.0) -> Intrinsics:
    focal = width / 2 / math.tan(math.radians(field_of_view_deg) / 2)
    return Intrinsics(focal, focal, (width - 1) / 2, (height - 1) / 2, width, height)


@dataclass(frozen=True, eq=False)
class Outline:
    """What a picture truly shows of one labelled body."""

    body: Body
    label: str
    box_px: PixelBox
    mask: NDArray[np.bool_]


class Renderer:
    def __init__(self, world: World) -> None:
        self._world = world
        self._scene: tuple[int, _Scene] | None = None
        self._last: Shot | None = None

    def render(self, pose_camera_in_map: Pose, intrinsics: Intrinsics) -> Shot:
        """The very same shot comes back for as long as neither the camera nor anything else has moved."""
        if self._scene is None or self._scene[0] != self._world.version:
            self._scene, self._last = (self._world.version, _Scene(self._world.bodies())), None
        if self._last is None or (self._last.pose, self._last.intrinsics) != (pose_camera_in_map, intrinsics):
            self._last = Shot(self._scene[1], pose_camera_in_map, intrinsics)
        return self._last


class Shot:
    """One picture. Colour and outlines are worked out only when they are asked for."""

    def __init__(self, scene: _Scene, pose: Pose, intrinsics: Intrinsics) -> None:
        self.pose, self.intrinsics = pose, intrinsics
        self._scene = scene
        self._directions = _pixel_rays(intrinsics) @ pose.rotation.T.astype(np.float32)
        self.true_depth_m, self._triangle = scene.cast(pose.position, self._directions)  # the rays have z = 1

    def depth_m(self, rng: np.random.Generator) -> Floats:
        """Depth as a stereo camera gives it: noise that grows with range squared, and NaN along the edges."""
        true = self.true_depth_m
        noisy = true + (0.001 + 0.0015 * true**2) * rng.standard_normal(true.shape, dtype=np.float32)
        edge = np.abs(np.diff(true, axis=1, append=true[:, -1:])) > 0.1 * true
        noisy[edge] = np.where(rng.random(np.count_nonzero(edge)) < 0.5, np.nan, noisy[edge])
        noisy[(true < DEPTH_RANGE_M[0]) | (true > DEPTH_RANGE_M[1])] = np.nan
        return noisy

    @cached_property
    def color(self) -> NDArray[np.uint8]:
        """RGB, shape (height, width, 3)."""
        scene, eye = self._scene, np.array(self.pose.position, dtype=np.float32)
        points = self._directions * self.true_depth_m[..., None] + eye
        light = self._daylight(points, eye) * (1 + scene.grain.take(self._triangle) * _wood_grain(points))
        rgb = scene.shades(eye).take(self._triangle, axis=0) * light[..., None]
        sharp = Image.fromarray(np.minimum(rgb, 255).astype(np.uint8))
        return np.array(sharp.filter(ImageFilter.BoxBlur(0.3)))

    @cached_property
    def outlines(self) -> list[Outline]:
        shown = self._scene.body_index.take(self._triangle)
        outlines = []
        for index in np.flatnonzero(np.bincount(shown.ravel())).tolist():
            body = self._scene.bodies[index]
            if body.label is not None:
                mask = shown == index
                rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
                box = (float(columns[0]), float(rows[0]), float(columns[-1] + 1), float(rows[-1] + 1))
                outlines.append(Outline(body, body.label, box, mask))
        return outlines

    def _daylight(self, points: Floats, eye: Floats) -> Floats:
        """For each pixel, 1 in the light and less in shadow; walls also darken gently towards the floor."""
        sparse = points[_SHADOW_STRIDE // 2 :: _SHADOW_STRIDE, _SHADOW_STRIDE // 2 :: _SHADOW_STRIDE]
        shadow = self._scene.shadowed(sparse + (eye - sparse) * 0.002)
        light = (1 - 0.27 * shadow) * (0.92 + 0.08 * np.minimum(sparse[..., 2], 1.5))
        size = (self.intrinsics.width, self.intrinsics.height)
        return np.asarray(Image.fromarray(light.astype(np.float32)).resize(size, Resampling.BILINEAR))


class _Scene:
    """The bodies as one list of triangles, each with its own look."""

    def __init__(self, bodies: Sequence[Body]) -> None:
        self.bodies = bodies
        meshes = [(index, mesh.moved(body.pose)) for index, body in enumerate(bodies) for mesh in body.model]
        counts = [len(mesh.triangles) for _, mesh in meshes]
        corners = np.concatenate([mesh.vertices[mesh.triangles] for _, mesh in meshes]).astype(np.float32)
        looks = [(*mesh.material.color, mesh.material.shine, mesh.material.grain) for _, mesh in meshes]
        look = np.repeat(np.array(looks, dtype=np.float32), counts, axis=0)
        self.body_index = np.repeat([index for index, _ in meshes], counts)
        self._colors, self._shine, self.grain = look[:, :3], look[:, 3], look[:, 4].copy()
        self._centers = corners.mean(axis=1)
        self._normals = _unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        self._corners = corners
        self._caster = _caster_of(corners)

    def cast(self, origin: Sequence[float], directions: Floats) -> tuple[Floats, NDArray[np.intp]]:
        """How far along each ray the nearest triangle is, and which. A ray that meets none ends out of range."""
        hits = self._caster.cast_rays(_rays(origin, directions, directions.shape))
        distance, triangle = hits["t_hit"].numpy(), hits["primitive_ids"].numpy()
        return np.minimum(distance, 2 * DEPTH_RANGE_M[1]), np.where(np.isfinite(distance), triangle, 0).astype(np.intp)

    def shadowed(self, points: Floats) -> NDArray[np.bool_]:
        return self._shadow_caster.test_occlusions(_rays(points, _TO_LIGHT, points.shape), tnear=0.003).numpy()

    @cached_property
    def _shadow_caster(self) -> RaycastingScene:
        """The light is indoors, so walls and ceiling cast no shadow."""
        low = np.array([body.box.top < WALL_HEIGHT_M - 0.01 for body in self.bodies])
        return _caster_of(self._corners[low[self.body_index]])

    def shades(self, eye: Floats) -> Floats:
        """Each triangle's colour from 0 to 255, under one light from above and a weak one beside the camera."""
        to_eye = _unit(eye - self._centers)
        facing = np.abs(np.einsum("ij,ij->i", self._normals, to_eye))
        halfway = np.einsum("ij,ij->i", self._normals, _unit(to_eye + _unit(to_eye + _TO_LIGHT)))
        curved = self._shine > 0.12
        diffuse = 0.72 + 0.3 * (self._normals @ _TO_LIGHT) + 0.08 * np.abs(self._normals[:, 0])
        diffuse = diffuse * np.where(curved, 0.62 + 0.5 * facing, 1.05)
        highlight = self._shine * curved * np.clip(halfway, 0.5, 1) ** 50
        return (255 * (self._colors * diffuse[:, None] + 0.6 * highlight[:, None])).astype(np.float32)


def _caster_of(corners: Floats) -> RaycastingScene:
    import open3d

    caster, tensor = open3d.t.geometry.RaycastingScene(), open3d.core.Tensor.from_numpy
    triangles = np.arange(corners.size // 3, dtype=np.uint32).reshape(-1, 3)
    caster.add_triangles(tensor(corners.reshape(-1, 3)), tensor(triangles))
    return caster


def _rays(origins: Sequence[float] | Floats, directions: Floats, shape: tuple[int, ...]) -> Tensor:
    import open3d

    rays = np.empty((*shape[:-1], 6), dtype=np.float32)
    rays[..., :3], rays[..., 3:] = origins, directions
    return open3d.core.Tensor.from_numpy(rays)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20)


def _wood_grain(points: Floats) -> Floats:
    x, y, z = points[..., 0], points[..., 1], points[..., 2]
    across = 55 * (y + z) + 1.5 * np.sin(3 * x + 7 * y)
    return 0.3 * np.sin(across) + 0.2 * np.sin(2.7 * across + 2 * x)


@lru_cache(maxsize=4)
def _pixel_rays(intrinsics: Intrinsics) -> Floats:
    u, v = np.meshgrid(np.arange(intrinsics.width), np.arange(intrinsics.height))
    return intrinsics.unproject(u, v, 1.0).astype(np.float32)
