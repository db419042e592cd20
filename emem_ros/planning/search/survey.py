"""The tour of a home from its map alone: a few viewpoints that between them see the furniture and the walls."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pose import Floats, Vec3, vec3
from emem_ros.planning.navigation.roadmap import Point
from emem_ros.planning.robot import BasePose
from emem_ros.planning.settings import Settings
from emem_ros.planning.skills.gaze import TABLE_HEIGHT_M
from emem_ros.planning.skills.navigation_map import NavigationMap
from emem_ros.planning.skills.primitives import Skills
from emem_ros.planning.spots import SPOT_WIDTH_M

_SAMPLE_M = 0.25  # the grain of what there is to see
_VIEWPOINT_SPACING_M = 0.4
_DEEPEST_M = 0.6  # solid that is farther from the floor is inside something, or outside the home
_WALL_WORTH = 0.1  # of a sample of bare wall, against one of furniture
_PLACE_WORTH = 3.0  # of a spot of a known place
_LEAST_PER_VIEWPOINT, _LEAST_PER_GAZE = 1.8, 0.9
_USED_VIEW = 0.85  # of the field of view; the rest overlaps the next gaze


@dataclass(frozen=True)
class Viewpoint:
    pose: BasePose
    gazes: tuple[Vec3, ...]  # from right to left


def survey(skills: Skills, seen: Callable[[], bool] | None = None, known: Sequence[Vec3] = ()) -> tuple[int, int]:
    """Tours all but the `known` spots, until `seen`. Returns how many viewpoints it reached, and out of how many."""
    surfaces = [spot.point for spot in skills.layout().spots() if not spot.container]
    tour, reached = plan_tour(skills.navigation_map(), skills.settings, skills.pose(), surfaces, known), 0
    for number, viewpoint in enumerate(tour, start=1):
        skills.report(f"Surveying from viewpoint {number} of {len(tour)}", "it shows what the others do not")
        if not skills.navigate(viewpoint.pose).succeeded:
            skills.report(f"Passing over viewpoint {number}", "there is no way to it")
            continue
        reached += 1
        for point in viewpoint.gazes:
            if skills.gaze.look_at(point, seen):
                return reached, len(tour)
    return reached, len(tour)


def plan_tour(
    nav_map: NavigationMap, settings: Settings, start: Point, surfaces: Sequence[Vec3] = (), known: Sequence[Vec3] = ()
) -> list[Viewpoint]:
    """Takes the viewpoint that adds most to what is seen, until none adds enough; then orders them for driving."""
    targets, worth, range_m = _targets(nav_map, settings, surfaces, known)
    nodes = nav_map.every(_VIEWPOINT_SPACING_M)
    nodes = nodes[np.isfinite(nav_map.roadmap.distances_m(start)[nodes])]
    roomy = nav_map.roadmap.clearance_m[nodes] >= settings.base_radius_m + 0.1
    nodes = nodes[roomy] if roomy.any() else nodes
    views = [_view_from(nav_map, settings, nav_map.roadmap.points[node], targets, range_m) for node in nodes]
    best_seen, chosen = np.zeros(len(targets)), {}
    while views:
        gains = [worth[shown] * np.maximum(0.0, quality - best_seen[shown]) for shown, quality in views]
        best = int(np.argmax([gain.sum() for gain in gains]))
        if gains[best].sum() < _LEAST_PER_VIEWPOINT:
            break
        (shown, quality), eye = views[best], nav_map.roadmap.points[nodes[best]]
        gazes, taken = _gazes(eye, targets[shown], gains[best], _USED_VIEW * settings.field_of_view_rad)
        views[best] = shown[:0], quality[:0]
        if gains[best][taken].sum() >= _LEAST_PER_VIEWPOINT:
            best_seen[shown[taken]] = np.maximum(best_seen[shown[taken]], quality[taken])
            chosen[int(nodes[best])] = _facing(eye, gazes, settings)
    return [chosen[node] for node in _short_tour(nav_map, start, list(chosen))]


def _targets(
    nav_map: NavigationMap, settings: Settings, surfaces: Sequence[Vec3], known: Sequence[Vec3]
) -> tuple[Floats, Floats, Floats]:
    """Points to see, what each is worth, and from how far it is seen well enough."""
    from scipy.ndimage import binary_dilation, distance_transform_edt

    grid = nav_map.grid
    depth_m = distance_transform_edt(grid.solid) * grid.resolution_m
    by_a_wall = binary_dilation(grid.walls)
    furniture = _sampled(nav_map, grid.solid & ~by_a_wall & (depth_m <= _DEEPEST_M))
    walls = _sampled(nav_map, binary_dilation(by_a_wall) & ~by_a_wall & ~grid.solid)
    groups = [
        (furniture, TABLE_HEIGHT_M, 1.0, settings.view_range_m),
        (walls, TABLE_HEIGHT_M, _WALL_WORTH, 1.5 * settings.view_range_m),
        (np.reshape(surfaces, (-1, 3)), 0.0, _PLACE_WORTH, settings.view_range_m),
    ]
    points = np.vstack([group + np.array([0.0, 0.0, height_m]) for group, height_m, _, _ in groups])
    worth, range_m = (np.concatenate([np.full(len(group[0]), group[i]) for group in groups]) for i in (2, 3))
    wanted = np.array([not nav_map.is_kept_out(point) for point in points], dtype=bool)
    for point in known:
        wanted &= np.linalg.norm(points[:, :2] - point[:2], axis=1) > 0.7 * SPOT_WIDTH_M
    return points[wanted], worth[wanted], range_m[wanted]


def _sampled(nav_map: NavigationMap, cells: np.ndarray) -> Floats:
    """One of the cells in each small square, on the floor."""
    points = nav_map.grid.center_of(*np.nonzero(cells))
    squares = np.floor(points / _SAMPLE_M)
    central_first = np.argsort(np.abs(points / _SAMPLE_M - squares - 0.5).sum(axis=1), kind="stable")
    _, firsts = np.unique(squares[central_first], axis=0, return_index=True)
    return np.pad(points[central_first[firsts]], ((0, 0), (0, 1)))


def _view_from(
    nav_map: NavigationMap, settings: Settings, eye: Floats, targets: Floats, range_m: Floats
) -> tuple[np.ndarray, Floats]:
    """The targets that a point shows, and how well: fully at the stand-off, less when far, or too near to take in."""
    distance_m = np.linalg.norm(targets[:, :2] - eye, axis=1)
    shown = np.flatnonzero(distance_m <= 1.15 * range_m)
    shown = shown[nav_map.sees(eye, targets[shown, :2])]
    share, too_near = distance_m[shown] / range_m[shown], distance_m[shown] / settings.stand_off_m
    return shown, np.interp(share, (0.85, 1.0, 1.15), (1.0, 0.85, 0.4)) * np.interp(too_near, (0.45, 0.8), (0.0, 1.0))


def _gazes(eye: Floats, targets: Floats, gains: Floats, width_rad: float) -> tuple[list[Vec3], np.ndarray]:
    """Where to look from one point, and which of the targets that takes in."""
    offsets = (targets[:, 0] - eye[0]) + 1j * (targets[:, 1] - eye[1])
    headings = np.linspace(0.0, math.tau, 72, endpoint=False)
    off_axis = np.abs(np.angle(offsets * np.exp(-1j * headings)[:, None])) / (width_rad / 2)
    gazes: list[Vec3] = []
    taken = np.zeros(len(targets), bool)
    while True:
        left = gains * ~taken * (off_axis <= 1)
        best = int(np.argmax((left * (1 - 0.2 * off_axis**2)).sum(axis=1)))
        if left[best].sum() < _LEAST_PER_GAZE:
            return gazes, taken
        range_m, height_m = (
            float(np.average(values, weights=left[best])) for values in (np.abs(offsets), targets[:, 2])
        )
        gazes.append(
            vec3((*(eye + range_m * np.array([math.cos(headings[best]), math.sin(headings[best])])), height_m))
        )
        taken |= off_axis[best] <= 1


def _facing(eye: Floats, gazes: Sequence[Vec3], settings: Settings) -> Viewpoint:
    """The base faces so that the head can take as many of the gazes as possible, starting after the widest gap."""
    turns = sorted((math.atan2(gaze[1] - eye[1], gaze[0] - eye[0]), gaze) for gaze in gazes)
    first = max(range(len(turns)), key=lambda i: (turns[i][0] - turns[i - 1][0]) % math.tau)
    turns = turns[first:] + turns[:first]
    span_rad = (turns[-1][0] - turns[0][0]) % math.tau
    yaw = math.remainder(turns[0][0] + min(span_rad / 2, -settings.pan_min_rad), math.tau)
    return Viewpoint(BasePose(float(eye[0]), float(eye[1]), yaw), tuple(gaze for _, gaze in turns))


def _short_tour(nav_map: NavigationMap, start: Point, nodes: list[int]) -> list[int]:
    """Nearest first, then uncrossed."""
    stops = [nav_map.roadmap.nearest(start), *nodes]
    if len(stops) <= 2:
        return nodes
    between_m = np.array([nav_map.roadmap.distances_from_node_m(node)[stops] for node in stops])
    order = [0]
    while len(order) < len(stops):
        order.append(min(set(range(len(stops))) - set(order), key=lambda stop: between_m[order[-1], stop]))
    for _ in range(3):
        for i, j in itertools.combinations(range(1, len(order) + 1), 2):
            other = order[:i] + order[i:j][::-1] + order[j:]
            if between_m[other[:-1], other[1:]].sum() < between_m[order[:-1], order[1:]].sum() - 1e-3:
                order = other
    return [stops[stop] for stop in order[1:]]
