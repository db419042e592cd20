"""What a label says about the side of a thing that the camera cannot see. Any other label goes by its depth alone."""

from __future__ import annotations

from enum import Enum, auto

from emem_ros.common.names import name_key


class Shape(Enum):
    ROUND = auto()  # as deep as it is wide, and stands up
    FLAT = auto()  # lies on things, often thinner than the depth noise
    PANEL = auto()  # has nothing behind its face
    CABINET = auto()  # has much behind its face
    TABLE = auto()  # one level top, with nothing of its own above that
    FURNITURE = auto()  # anything else that stands on the floor, and that things stand on
    OTHER = auto()


FURNITURE = (Shape.TABLE, Shape.FURNITURE)
_LABELS = {
    Shape.ROUND: "cup, mug, glass, wine glass, bottle, bowl, vase, jar, can, kettle, pot, potted plant, apple, orange, "
    "sports ball, ball, fire hydrant, trash can",
    Shape.FLAT: "cell phone, phone, keyboard, remote, book, mouse, fork, knife, spoon, scissors, toothbrush, pen, "
    "keys, wallet, tablet, plate, pizza, frisbee",
    Shape.PANEL: "tv, monitor, screen, laptop, clock, stop sign, picture, mirror, door, window",
    Shape.CABINET: "refrigerator, fridge, oven, microwave, dishwasher, washing machine, cabinet, cupboard, wardrobe",
    Shape.TABLE: "dining table, table, desk, coffee table, side table, nightstand, counter, countertop, dresser",
    Shape.FURNITURE: "shelf, bookshelf, bookcase, bed, couch, sofa, bench, chair, armchair, stool",
}
_SHAPES = {label: shape for shape, labels in _LABELS.items() for label in labels.split(", ")}


def shape_of(label: str) -> Shape:
    return _SHAPES.get(name_key(label), Shape.OTHER)
