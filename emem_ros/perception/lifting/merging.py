"""Detectors put several boxes on one object, one box on several, and boxes on parts and on pictures of objects."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.model.catalog import FURNITURE, ClassCatalog, Shape
from emem_ros.perception.lifting.boxes import Lifted
from emem_ros.perception.lifting.occlusion import SAME_PIXELS

ALIKE_PIXELS = 0.5  # as `SAME_PIXELS`, for labels that detectors confuse
PART_OF = 0.85  # the share of a box that lies in the box of its whole
IN_SETS = 5  # a home has so many of a class that several boxes in one are a group, not one object's parts
ON_SCREEN_M = 0.05


def group_rivals(labels: Sequence[str], lifted: Lifted, catalog: ClassCatalog) -> dict[int, list[int]]:
    """For boxes in order of falling score: the index of each object's best box, with those of its rival boxes."""
    overlap, enclosed = overlaps(lifted.samples.boxes_px)
    areas = np.prod(lifted.samples.boxes_px[:, 2:] - lifted.samples.boxes_px[:, :2], axis=1)
    holds = (enclosed > PART_OF) & (areas[:, None] > areas)
    dropped = {i for i, empty in enumerate(lifted.empty) if empty}
    for whole in np.flatnonzero(holds.any(axis=1)).tolist():
        if whole in dropped:
            continue
        inside, name = np.flatnonzero(holds[whole]).tolist(), catalog[labels[whole]].name
        if catalog[name].parts:
            dropped |= {i for i in inside if catalog.has_part(labels[whole], labels[i]) and _touch(lifted, whole, i)}
        if catalog[name].display:
            dropped |= {i for i in inside if overlap[whole, i] < ALIKE_PIXELS and _is_shown(lifted, whole, i)}
        if _is_group(lifted, whole, [i for i in inside if catalog[labels[i]].name == name], enclosed):
            dropped.add(whole)

    groups: dict[int, list[int]] = {i: [] for i in range(len(labels)) if i not in dropped}
    names = np.array([each.name for each in lifted.classes])
    suspects = (overlap > ALIKE_PIXELS) | ((enclosed > PART_OF) & (names[:, None] == names))
    for best, rival in np.argwhere(np.triu(suspects, 1)).tolist():
        if best in groups and rival in groups:
            confusable = catalog.confusable(labels[best], labels[rival])
            if _one_object(lifted, best, rival, overlap[best, rival], confusable):
                groups[best].append(rival)
                del groups[rival]
    return groups


def overlaps(boxes_px: Floats) -> tuple[Floats, Floats]:
    """For each pair of boxes, their intersection over their union, and over the smaller one."""
    sides = np.minimum(boxes_px[:, None, 2:], boxes_px[:, 2:]) - np.maximum(boxes_px[:, None, :2], boxes_px[:, :2])
    shared = sides.clip(0).prod(axis=2)
    areas = shared.diagonal()
    return shared / (areas[:, None] + areas - shared), shared / np.minimum(areas[:, None], areas)


def _touch(lifted: Lifted, whole: int, part: int) -> bool:
    """Generous, since the depth may have shown only another part of the whole."""
    a, b = lifted.boxes[whole], lifted.boxes[part]
    return a is None or b is None or math.dist(a.center, b.center) < max(a.size) + max(b.size) / 2


def _is_shown(lifted: Lifted, display: int, i: int) -> bool:
    """Whether a box holds nothing but a patch of a display's face."""
    screen, box = lifted.boxes[display], lifted.boxes[i]
    if screen is None or box is None or not lifted.flush[i] or lifted.classes[i].shape in FURNITURE:
        return False
    return box.size[1] < ON_SCREEN_M < box.size[2] and screen.contains(box.center, ON_SCREEN_M)


def _is_group(lifted: Lifted, whole: int, inside: list[int], enclosed: Floats) -> bool:
    """Whether boxes of its own class, apart from each other, account for all of a box."""
    kind, box = lifted.classes[whole], lifted.boxes[whole]
    if len(inside) < 2 or box is None:
        return False
    if kind.count < IN_SETS and not (kind.size_m and max(box.size) > kind.size_m[1]):
        return False
    members: list[int] = []
    for i in inside:
        member = lifted.boxes[i]
        full_height = member is not None and (kind.shape not in FURNITURE or member.size[2] > 0.7 * box.size[2])
        if full_height and (enclosed[i, members] < 0.5).all():
            members.append(i)
    if len(members) < 2:
        return False
    boxes_px = lifted.samples.boxes_px
    around = np.append(boxes_px[members, :2].min(axis=0), boxes_px[members, 2:].max(axis=0))
    least = PART_OF if whole in lifted.in_row else ALIKE_PIXELS  # in a row, any box may hold its neighbours'
    return bool(overlaps(np.array([around, boxes_px[whole]]))[0][0, 1] > least)


def _one_object(lifted: Lifted, i: int, j: int, overlap: float, confusable: bool) -> bool:
    one, other, a, b = lifted.classes[i], lifted.classes[j], lifted.boxes[i], lifted.boxes[j]
    if one.agent != other.agent and not {one.shape, other.shape}.isdisjoint(FURNITURE):  # a person fills their chair
        return False
    if ("person" in one.lineage) != ("person" in other.lineage):
        return False
    if a is None or b is None:
        return overlap > SAME_PIXELS
    small, large = sorted((a, b), key=lambda box: math.hypot(*box.size))
    if i in lifted.in_row and j in lifted.in_row:
        return large.contains(small.center)
    # Flat things lie on and across each other, so that their boxes overlap.
    similar = confusable or one.shape is other.shape is not Shape.OTHER
    alike = one.name == other.name or (similar and Shape.FLAT not in (one.shape, other.shape))
    if overlap > (ALIKE_PIXELS if alike else SAME_PIXELS):
        return math.dist(a.center, b.center) < 0.4 * math.hypot(*large.size)
    return one.name == other.name and large.contains(small.center, margin_m=0.02)
