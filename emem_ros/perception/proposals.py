"""Object proposals with no model: what rises from a level surface, or lies on it in another colour."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.model.view import UNNAMED, PixelBox
from emem_ros.perception.camera.depth import has_reading
from emem_ros.perception.camera.frame import Frame, Mask
from emem_ros.perception.detectors.detector import Box2D

WIDTH_PX = 640  # a larger image is reduced to this
CELL_PX = 4  # of the grid on which surfaces are found
MOST_SURFACES, MOST_PROPOSALS = 3, 40
LEAST_SURFACE = 0.015  # of the image
FURTHEST_M = 3.0
SIZE_M = (0.025, 0.5)  # of the longest side
SMALLEST_PX = 12
RISE_M = 0.012  # beside the depth's noise
CONTRAST = 14.0  # in CIELAB with its lightness halved, as shadows change that most; a patterned surface needs more
EDGE = 7.0  # the same, between neighbouring pixels
LEAST_CLARITY, CLEAR = 0.45, 0.8
CORD_M = 0.007  # what is thinner joins no two things
_TO_BYTES = np.array([5, 1, 1], np.float32)
_PLAN_M, _PLAN_BINS = 0.03, 256  # a floor plan around the camera
TALL_M = 0.05  # what rises so far is apart from the flat things that it hides


@dataclass(frozen=True, eq=False)
class _Surface:
    """On the grid of cells."""

    bare: Mask
    outline: Mask  # the bare cells, and all that lie between them
    rise_m: Floats  # above it, less the depth's noise; NaN with no reading
    range_m: Floats  # the depth at which each ray meets it


@dataclass(frozen=True, eq=False)
class _Blob:
    box: np.ndarray  # x0, y0, x1, y1
    mask: Mask  # within the box
    clarity: float  # high for a compact shape whose outline is a step in colour, as that of glare or a shadow is not
    alone: bool  # the bare surface is all around it
    area: int

    def shared(self, other: _Blob) -> int:
        (x0, y0), (x1, y1) = map(max, self.box[:2], other.box[:2]), map(min, self.box[2:], other.box[2:])
        if x1 <= x0 or y1 <= y0:
            return 0
        a, b = (it.mask[y0 - it.box[1] : y1 - it.box[1], x0 - it.box[0] : x1 - it.box[0]] for it in (self, other))
        return int(np.count_nonzero(a & b))


def propose(frame: Frame, known: Sequence[PixelBox]) -> list[Box2D]:
    """Things of a size to carry, other than those in the `known` boxes. The frame has colour."""
    assert frame.color is not None
    scale = min(1.0, WIDTH_PX / frame.intrinsics.width)
    columns, rows = (
        max(2, round(side * scale / CELL_PX)) for side in (frame.intrinsics.width, frame.intrinsics.height)
    )
    surfaces = list(_surfaces(frame, columns, rows))
    if not surfaces:
        return []
    size = columns * CELL_PX, rows * CELL_PX
    lab = cv2.cvtColor(cv2.resize(frame.color, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2LAB)
    lab = cv2.multiply(lab, (0.2, 1.0, 1.0, 0.0), dtype=cv2.CV_32F)
    to_frame = np.array([frame.intrinsics.width / size[0], frame.intrinsics.height / size[1]] * 2)
    boxes = np.reshape(known, (-1, 4)) / to_frame
    blobs = [blob for surface in surfaces for blob in _blobs(lab, surface, frame.intrinsics.fx / to_frame[0])]
    found = []
    for blob in _apart([blob for blob in blobs if not _is_known(blob, boxes)])[:MOST_PROPOSALS]:
        mask = np.zeros(size[::-1], bool)
        mask[blob.box[1] : blob.box[3], blob.box[0] : blob.box[2]] = blob.mask
        found.append(Box2D(UNNAMED, tuple((blob.box * to_frame).tolist()), 1.0, mask))
    return found


def _apart(blobs: list[_Blob]) -> list[_Blob]:
    """One for each thing. A clear outline comes before the same with its shadow, and a whole before a small part."""
    kept: list[_Blob] = []
    for blob in sorted(blobs, key=lambda blob: (-min(blob.clarity, CLEAR), -blob.area))[: 10 * MOST_PROPOSALS]:
        rivals = [other for other in kept if blob.shared(other) > 0.3 * min(blob.area, other.area)]
        if sum(other.area for other in rivals) < 0.6 * blob.clarity * blob.area:
            kept = [*(other for other in kept if other not in rivals), blob]
    return kept


def _surfaces(frame: Frame, columns: int, rows: int) -> Iterator[_Surface]:
    """The level planes that the frame shows most of. Each is fitted with a slope, since a pose is a little off."""
    depth_m = cv2.resize(frame.depth_m.astype(np.float32), (columns, rows), interpolation=cv2.INTER_NEAREST_EXACT)
    depth_m[~has_reading(depth_m) | (depth_m > FURTHEST_M)] = np.nan
    lens = frame.intrinsics.resized(columns, rows)
    rays = (lens.unproject(np.arange(columns), np.arange(rows)[:, None], 1.0) @ frame.pose.rotation.T).astype("f4")
    points, noise_m = rays * depth_m[..., None], 0.003 + 0.003 * depth_m**2
    level = points[..., 2] < 0
    for axis in (0, 1):
        step = np.roll(points, 2, axis) - np.roll(points, -2, axis)
        level &= np.abs(step[..., 2]) < 0.3 * np.hypot(step[..., 0], step[..., 1])
    least = LEAST_SURFACE * rows * columns
    for _ in range(MOST_SURFACES):
        heights = np.sort(points[level, 2])
        within = np.searchsorted(heights, heights + 0.02) - np.arange(len(heights))
        if not len(heights) or within.max() < least:
            return
        plane = np.array([0.0, 0.0, heights[within.argmax()] + 0.01])
        over_m = points[..., 2] - plane[2]
        for band_m in (0.02, 0.015, 0.008):
            fitted = points[level & (np.abs(over_m) < band_m + noise_m)][::4]
            plane = np.linalg.lstsq(np.c_[fitted[:, :2], np.ones(len(fitted))], fitted[:, 2], rcond=None)[0]
            normal = np.array([-plane[0], -plane[1], 1.0], np.float32)
            over_m = points @ normal - np.float32(plane[2])
        bare = np.abs(over_m) < RISE_M / 2 + noise_m
        outline = np.zeros((rows, columns), np.uint8)
        for contour in cv2.findContours((bare & level).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            if cv2.contourArea(contour) >= least / 2:
                cv2.fillConvexPoly(outline, cv2.convexHull(contour), 1)
        level &= ~(np.abs(over_m) < TALL_M + noise_m)
        walls = _on_walls(points, over_m)
        inside = outline.view(bool) & ~(over_m < -RISE_M - noise_m) & ~walls
        if (bare & inside).any():
            range_m = np.float32(plane[2]) / np.minimum(rays @ normal, -1e-3)
            yield _Surface(bare & inside, inside, np.where(walls, np.nan, over_m - noise_m), range_m)


def _on_walls(points: Floats, over_m: Floats) -> Mask:
    """The cells of whatever stands taller than a thing to carry. A thing before it would be one blob with it."""
    known = np.isfinite(over_m)
    bins = np.where(known[..., None], points[..., :2], 0.0) / _PLAN_M + _PLAN_BINS / 2
    x, y = np.moveaxis(bins.astype(np.intp).clip(0, _PLAN_BINS - 1), -1, 0)
    middle, high, cut = np.zeros((3, _PLAN_BINS, _PLAN_BINS), np.uint8)
    for plan, share in ((middle, 0.6), (high, 1.0)):  # both, or it may be a cupboard that hangs above
        band = (over_m > share * SIZE_M[1]) & (over_m < (share + 0.25) * SIZE_M[1])
        plan[x[band], y[band]] = 1
    rim = (over_m > 3 * TALL_M) & np.pad(np.zeros(np.subtract(known.shape, 2), bool), 1, constant_values=True)
    cut[x[rim], y[rim]] = 1  # it goes on beyond the image
    return np.asarray(cv2.dilate(middle & high | cut, np.ones((3, 3), np.uint8)).view(bool)[x, y] & known)


def _blobs(lab: Floats, surface: _Surface, focal_px: float) -> Iterator[_Blob]:
    """Connected regions at several thresholds, so the same thing comes several times."""
    size = lab.shape[1], lab.shape[0]

    def enlarged(mask: Mask) -> np.ndarray:
        return cv2.resize(mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST)

    def risen_by(height_m: float) -> np.ndarray:
        cells = ((surface.rise_m > height_m) & (surface.rise_m < SIZE_M[1])).view(np.uint8)
        return enlarged(cv2.erode(cells, _disc(3)))  # depth spills over a thing's outline

    px_per_m = focal_px / float(np.median(surface.range_m[surface.bare]))
    contrast = _length(lab - _background(lab, surface.bare, px_per_m))
    steps = _length(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, _disc(3)))
    usual_contrast, usual_step = (
        float(np.median(each[::CELL_PX, ::CELL_PX][surface.bare])) for each in (contrast, steps)
    )
    least, inside, risen = max(CONTRAST, 4 * usual_contrast), enlarged(surface.outline), risen_by(RISE_M)
    edges = (steps > max(EDGE, 3 * usual_step)).view(np.uint8)
    faint, strong = (((contrast > each * least) & inside) | risen for each in (1, 2))
    outlined = cv2.erode(cv2.morphologyEx(faint | (edges & inside), cv2.MORPH_CLOSE, _disc(5)), _disc(3))
    cord = _disc(max(3, round(CORD_M * px_per_m)) + 1)
    layers = [outlined, strong, *(cv2.morphologyEx(each, cv2.MORPH_OPEN, cord) for each in (outlined, strong))]
    layers += [cv2.dilate(each, _disc(2 * CELL_PX)) for each in (risen, risen_by(TALL_M))]
    near_edge, clear = cv2.dilate(edges, _disc(3)), enlarged(surface.bare) & (1 - faint)
    for layer in layers:
        contours, tree = cv2.findContours(layer, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
        for number, contour in enumerate(contours):
            if len(contour) < 2 * SMALLEST_PX or tree[0, number, 3] >= 0:
                continue
            x, y, width, height = cv2.boundingRect(contour)
            m_per_px = surface.range_m[(y + height - 1) // CELL_PX, (x + width // 2) // CELL_PX] / focal_px
            short_px, long_px = sorted(cv2.minAreaRect(contour)[1])
            if (
                long_px < SMALLEST_PX
                or short_px * m_per_px < CORD_M
                or not SIZE_M[0] <= long_px * m_per_px <= SIZE_M[1]
            ):
                continue
            solidity = (cv2.contourArea(contour) + 1) / (cv2.contourArea(cv2.convexHull(contour)) + len(contour) / 4)
            window, mask = np.s_[y : y + height, x : x + width], np.zeros((height, width), np.uint8)
            mask = cv2.drawContours(mask, [contour], 0, 1, cv2.FILLED, offset=(-x, -y)).view(bool)
            if layer[window][mask].mean() < 0.45 or inside[window][mask].mean() < 0.15:
                continue  # a loop of cord, or something behind the surface
            sharpness = near_edge[contour[:, 0, 1], contour[:, 0, 0]].mean()
            clarity = min(1.0, solidity + 0.15) * max(sharpness, min(0.7, risen[window][mask].mean()))
            if clarity > LEAST_CLARITY:
                ring = (contour[:, 0, None] + np.array([(6, 0), (-6, 0), (0, 6), (0, -6)])).clip(
                    0, np.subtract(size, 1)
                )
                alone = clear[ring[..., 1], ring[..., 0]].any(axis=1).mean() > 0.8
                yield _Blob(np.array([x, y, x + width, y + height]), mask, float(clarity), bool(alone), int(mask.sum()))


def _background(lab: Floats, bare: Mask, px_per_m: float) -> Floats:
    """The surface's own colour at each pixel: a median of the bare cells over more than a flat thing's size."""
    rows, columns = bare.shape
    cells = cv2.resize(lab, (columns, rows), interpolation=cv2.INTER_AREA)
    side = 2 * min(50, max(3, round(0.22 * px_per_m / CELL_PX))) + 1
    weight = bare.astype(np.float32) + 1e-4 * bare.any()
    usual = np.where(bare[..., None], cells, np.median(cells[bare], axis=0))
    around = cv2.blur(usual * weight[..., None], (side, side)) / cv2.blur(weight, (side, side))[..., None]
    filled = np.where(bare[..., None], cells, around) * _TO_BYTES
    median = cv2.medianBlur(filled.round().clip(0, 255).astype(np.uint8), side) / _TO_BYTES
    return cv2.resize(median, (lab.shape[1], lab.shape[0]), interpolation=cv2.INTER_LINEAR)


def _length(vectors: Floats) -> Floats:
    return cv2.sqrt(cv2.transform(vectors * vectors, np.ones((1, 3), np.float32)))


def _disc(diameter_px: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (diameter_px | 1, diameter_px | 1))


def _is_known(blob: _Blob, boxes: Floats) -> bool:
    """Whether it is what the boxes show, or a part of that. A small thing that lies alone in a large box is its own."""
    covered, corners = np.zeros_like(blob.mask), np.maximum(0, boxes - blob.box[[0, 1, 0, 1]]).astype(int)
    is_large = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) > 5 * blob.mask.size
    for x0, y0, x1, y1 in (corners[~is_large] if blob.alone else corners).tolist():
        covered[y0:y1, x0:x1] = True
    return bool(np.count_nonzero(covered & blob.mask) > 0.45 * blob.area)
