"""Detectors put several boxes, under several labels, on one object. These are found and joined."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from emem_ros.common.names import name_key
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats
from emem_ros.model.catalog import ClassCatalog, Shape
from emem_ros.perception.lifting.boxes import Lifted

SAME_PIXELS = 0.75  # intersection over union that makes any two boxes one object, if they agree in depth
ALIKE_PIXELS = 0.5  # the same for labels of one shape, which detectors confuse
PART_OF = 0.85  # the share of a box that lies in another of its label


def group_rivals(labels: Sequence[str], lifted: Lifted, catalog: ClassCatalog) -> dict[int, list[int]]:
    """For boxes in order of falling score: the index of each object's best box, with those of its other boxes."""
    overlap, enclosed = overlaps(lifted.samples.boxes_px)
    groups: dict[int, list[int]] = {i: [] for i in range(len(labels))}
    keys = np.array([name_key(label) for label in labels])
    suspects = (overlap > ALIKE_PIXELS) | ((enclosed > PART_OF) & (keys[:, None] == keys))
    for best, rival in np.argwhere(suspects).tolist():
        if best >= rival or best not in groups or rival not in groups:
            continue
        pair = (labels[best], labels[rival]), (lifted.boxes[best], lifted.boxes[rival])
        if _one_object(catalog, *pair, overlap[best, rival], enclosed[best, rival]):
            groups[best].append(rival)
            del groups[rival]
    return groups


def overlaps(boxes_px: Floats) -> tuple[Floats, Floats]:
    """For each pair of boxes, their intersection over their union, and over the smaller one."""
    sides = np.minimum(boxes_px[:, None, 2:], boxes_px[:, 2:]) - np.maximum(boxes_px[:, None, :2], boxes_px[:, :2])
    shared = sides.clip(0).prod(axis=2)
    areas = shared.diagonal()
    return shared / (areas[:, None] + areas - shared), shared / np.minimum(areas[:, None], areas)


def _one_object(
    catalog: ClassCatalog,
    labels: tuple[str, str],
    boxes: tuple[Box | None, Box | None],
    overlap: float,
    enclosed: float,
) -> bool:
    keys, shapes = {name_key(label) for label in labels}, {catalog[label].shape for label in labels}
    if len(keys) == 2 and any(catalog[key].agent for key in keys):  # a person fills the box of their chair
        return False
    alike = len(keys) == 1 or (len(shapes) == 1 and not shapes & {Shape.OTHER, Shape.FLAT})
    a, b = boxes
    if a is None or b is None:
        return overlap > SAME_PIXELS
    small, large = sorted((a, b), key=lambda box: math.hypot(*box.size))
    if overlap > (ALIKE_PIXELS if alike else SAME_PIXELS):
        return math.dist(a.center, b.center) < 0.4 * math.hypot(*large.size)
    return len(keys) == 1 and enclosed > PART_OF and large.contains(small.center, margin_m=0.02)
