"""Which of a box's depth samples are the object's own.

A box shows the object, what it stands on, the background, and whatever is in front. All but the object carry on
outside the box, and that is how they are told from it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emem_ros.geometry.pose import Floats
from emem_ros.perception.camera.frame import Frame, Mask
from emem_ros.perception.lifting.planes import level_planes, walls
from emem_ros.perception.lifting.samples import GRID, IS_RIM, RING, Samples, quantiles

STEEPEST_SURFACE = 4.0  # a larger change of depth per sideways step is an edge
FEWEST_SAMPLES = 6
LEAST_BEHIND = 0.03  # the share of a box that an object behind an occluder must show in
ONE_DEPTH = 0.15  # pieces whose depths differ by less than this share may be one object
# What a sample is worth as evidence of where the object is, beside 1 for a surface that stays inside the box.
WORTH_OF_SUPPORT, WORTH_OF_HOLE, WORTH_OF_SURROUNDINGS = 0.2, 0.1, 0.1

_offsets = (np.arange(GRID + 2 * RING) - RING + 0.5) / GRID - 0.5
_IN, _FIRST, _LAST = np.s_[RING:-RING], np.s_[RING : RING + 3], np.s_[-RING - 3 : -RING]
_SIDES: list[tuple[Any, Any]] = [  # for each side of a box, the rim beyond it and the band within it
    (np.s_[:, 0, _IN], np.s_[:, _FIRST, _IN]),
    (np.s_[:, -1, _IN], np.s_[:, _LAST, _IN]),
    (np.s_[:, _IN, 0], np.s_[:, _IN, _FIRST]),
    (np.s_[:, _IN, -1], np.s_[:, _IN, _LAST]),
]
_CENTRALITY = np.exp(-(_offsets[:, None] ** 2 + _offsets**2) / (2 * 0.3**2)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Segments:
    body: Mask  # (boxes, rows, columns); empty where the depth does not show the object
    flush: Mask  # (boxes,): the body is a patch of a larger surface, like a picture on a wall
    planes_z: Floats  # (2, boxes): heights, from the camera, of level surfaces around the box; NaN for none
    on_plane: Mask  # (2, boxes, rows, columns)


def segment(frame: Frame, samples: Samples, is_furniture: Mask, floor_z: float) -> Segments:
    weight = _CENTRALITY * samples.own
    weight /= _total(weight)[:, None, None]
    valid = np.isfinite(samples.depth_m)
    planes_z, on_plane = level_planes(samples, valid, is_furniture, floor_z)
    on_support = on_plane[0] | on_plane[1]
    on_wall = walls(samples, valid & ~on_support)
    patches, count = _connect(frame, samples, valid & ~on_support & ~on_wall.any(axis=0))
    for wall in on_wall:  # each is one patch, however the object cuts it up
        patches = np.where(wall, count + np.arange(len(wall))[:, None, None], patches)
        count += len(wall)

    rim = IS_RIM & samples.in_image
    rim_size = np.maximum(_total(rim), IS_RIM.sum() / 2)
    inside = np.bincount(patches.ravel(), weight.ravel(), count).astype(float, copy=False)
    outside = np.bincount(patches[:, IS_RIM].ravel(), np.repeat(1 / rim_size, IS_RIM.sum()), count)
    # A large object may touch clutter that leaves the box, so a patch loses its worth only by degrees.
    worth = np.maximum(inside - 1.2 * outside, WORTH_OF_SURROUNDINGS * inside + 0.6 * np.maximum(inside - outside, 0))
    worth[0] = 0.0
    is_piece = (outside < 0.5 * inside) & (inside > 0.005)
    is_piece[0] = False
    pieces = is_piece[patches] & samples.own
    claims = (worth + _backing(samples, patches, weight, inside, is_piece)).astype(np.float32)[patches]
    best = _strongest(patches, claims)
    best = _behind_occluders(samples, patches, best, claims * (pieces & ~is_furniture[:, None, None]), count)
    core = (patches == best[:, None, None]) & (patches > 0) & samples.own
    body = _with_pieces(frame, samples, core, pieces, is_furniture)

    holes = _total(weight * ~valid)
    flush = outside[best] > 0.7 * inside[best]
    body_worth = np.where(flush, worth[best], np.maximum(worth[best], _total(weight * body) - 1.2 * outside[best]))
    support = _total(weight * on_support) * ~is_furniture  # the floor shows between any furniture's legs
    hidden = np.isfinite(planes_z[0]) & (body_worth < WORTH_OF_SUPPORT * support + WORTH_OF_HOLE * holes)
    only_background = flush & (holes > _total(rim & ~valid) / rim_size + 0.3)
    body[hidden | only_background | (_total(body) < FEWEST_SAMPLES)] = False
    return Segments(body, flush, planes_z, on_plane)


def _total(values: Floats | Mask) -> Floats:
    return values.reshape(len(values), -1).sum(axis=1, dtype=np.float32)


def _strongest(patches: NDArray[np.intp], claims: Floats) -> NDArray[np.intp]:
    return patches.reshape(len(patches), -1)[np.arange(len(patches)), claims.reshape(len(patches), -1).argmax(axis=1)]


def _behind_occluders(
    samples: Samples, patches: NDArray[np.intp], best: NDArray[np.intp], claims: Floats, count: int
) -> NDArray[np.intp]:
    """An object ends at its box's sides. An arm before it may fill more of the box, but passes through them.

    Furniture frames whatever is seen through its gaps, so `claims` leaves it out.
    """
    leaves, reaches = np.zeros((2, 4, count), bool)
    for side, (rim, band) in enumerate(_SIDES):
        leaves[side, patches[rim]] = reaches[side, patches[band]] = True
    ends = (reaches & ~leaves).sum(axis=0)
    suspects = np.flatnonzero(leaves[:, best].any(axis=0) & (ends[best] <= 2))
    if not len(suspects):
        return best
    patches, depth_m = patches[suspects], samples.depth_m[suspects]
    [far] = quantiles(depth_m, patches == best[suspects, None, None], [0.9])
    framed = (ends >= 2) & ~leaves.any(axis=0)
    claims = claims[suspects] * (framed[patches] & (depth_m > (1 + ONE_DEPTH) * far[:, None, None]))
    best[suspects] = np.where(claims.max(axis=(1, 2)) > LEAST_BEHIND, _strongest(patches, claims), best[suspects])
    return best


def _backing(samples: Samples, patches: NDArray[np.intp], weight: Floats, inside: Floats, is_piece: Mask) -> Floats:
    """Holes, or a pole in front, cut an object into pieces. Those of one box at one depth speak for each other."""
    numbers = np.flatnonzero(is_piece)
    box_of = np.zeros(len(inside), np.intp)
    box_of[patches] = np.arange(len(patches))[:, None, None]
    depth_m = np.bincount(patches.ravel(), (weight * samples.depth_m).ravel(), len(inside))[numbers] / inside[numbers]
    order = np.argsort(key := box_of[numbers] * 100 + np.log(depth_m))  # by box, and within one by depth
    numbers, key = numbers[order], key[order]
    up_to = np.append(0.0, inside[numbers].cumsum())
    alike = up_to[np.searchsorted(key, key + ONE_DEPTH)] - up_to[np.searchsorted(key, key - ONE_DEPTH)]
    backing = np.zeros(len(inside))
    backing[numbers] = 0.5 * (alike - inside[numbers])
    return backing


def _connect(frame: Frame, samples: Samples, usable: Mask) -> tuple[NDArray[np.intp], int]:
    """Numbers the patches of unbroken surface from 1, and says how many numbers there are, with 0 for no patch."""
    from scipy import ndimage

    depth_m = np.where(usable, samples.depth_m, np.nan)
    noise_m = 0.008 + 0.005 * depth_m**2
    count, side, _ = depth_m.shape
    lattice = np.zeros((count, 2 * side, 2 * side), bool)  # samples at even indices, their links between them
    lattice[:, ::2, ::2] = usable
    across = np.s_[:, :, :-1], np.s_[:, :, 1:], samples.u / frame.intrinsics.fx, lattice[:, ::2, 1:-1:2]
    down = np.s_[:, :-1], np.s_[:, 1:], samples.v / frame.intrinsics.fy, lattice[:, 1:-1:2, ::2]
    for a, b, angle, links in (across, down):
        reach = (STEEPEST_SURFACE * (angle[b] - angle[a])).astype(np.float32)
        smooth = np.abs(depth_m[a] - depth_m[b]) < reach * depth_m[a] + noise_m[a]
        one_top = samples.level[a] & samples.level[b] & (np.abs(samples.z[a] - samples.z[b]) < 0.01)
        links[...] = smooth | (one_top & usable[a] & usable[b])
    numbers, patches = ndimage.label(lattice.reshape(-1, 2 * side))
    return numbers.reshape(lattice.shape)[:, ::2, ::2].astype(np.intp), patches + 1


def _with_pieces(frame: Frame, samples: Samples, core: Mask, pieces: Mask, is_furniture: Mask) -> Mask:
    """The main patch, with pieces at its depth (a chair's legs, a cup's inside), less what is too far to belong."""
    depth_m, lens = samples.depth_m, frame.intrinsics
    near, middle, far = quantiles(depth_m, core, [0.02, 0.5, 0.98])[:, :, None, None]
    x0, y0, x1, y1 = samples.boxes_px.T
    diagonal_m = middle * np.hypot((x1 - x0) / lens.fx, (y1 - y0) / lens.fy).astype(np.float32)[:, None, None]
    slack = diagonal_m * np.where(is_furniture, 0.35, 0.2).astype(np.float32)[:, None, None]
    body = core | (pieces & (depth_m > near - slack) & (depth_m < far + slack))
    return body & (np.abs(depth_m - middle) < 4 * slack + 0.02)
