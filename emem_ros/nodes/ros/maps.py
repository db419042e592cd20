"""Occupancy grids as messages."""

from __future__ import annotations

import array

import numpy as np
from nav_msgs.msg import MapMetaData, OccupancyGrid

from emem_ros.geometry.pose import Pose
from emem_ros.nodes.ros.conversions import to_header, to_pose
from emem_ros.planning.navigation.grid import Grid


def grid_to_message(grid: Grid, t: float, frame: str) -> OccupancyGrid:
    height, width = grid.cells.shape
    info = MapMetaData(
        resolution=grid.resolution_m, width=width, height=height, origin=to_pose(Pose.planar(*grid.origin))
    )
    return OccupancyGrid(
        header=to_header(t, frame), info=info, data=array.array("b", grid.cells.astype(np.int8).tobytes())
    )


def is_same(a: Grid | None, b: Grid) -> bool:
    return (
        a is not None and (a.origin, a.resolution_m) == (b.origin, b.resolution_m) and np.array_equal(a.cells, b.cells)
    )
