"""Which stops to make, and in what order, to gain the most within a time budget and still get to the end."""

from __future__ import annotations

import numpy as np

from emem_ros.geometry.pose import Floats


def best_tour(worth: Floats, leg_s: Floats, budget_s: float) -> list[int]:
    """`leg_s[a, b]` is the time to go from one stop to another and work there. Its last two are the start and the end.

    To take the best rate step by step would spend the budget on what is near. So each stop in turn is made the first
    of a tour, and the others are fitted in by their worth per second of detour.
    """
    start, end = len(worth), len(worth) + 1
    fits = np.flatnonzero(leg_s[start, :start] + leg_s[:start, end] <= budget_s)
    tours = [_filled([start, int(stop), end], worth, leg_s, budget_s) for stop in fits]
    best = max(tours, key=lambda tour: (round(worth[tour[1:-1]].sum(), 6), -_time_s(tour, leg_s)), default=[start, end])
    return best[1:-1]


def _time_s(tour: list[int], leg_s: Floats) -> float:
    return float(leg_s[tour[:-1], tour[1:]].sum())


def _filled(tour: list[int], worth: Floats, leg_s: Floats, budget_s: float) -> list[int]:
    count = len(worth)
    while True:
        before, after = tour[:-1], tour[1:]
        detour_s = leg_s[before, :count] + leg_s[:count, after].T - leg_s[before, after][:, None]
        rate = np.where(detour_s <= budget_s - _time_s(tour, leg_s), worth / np.maximum(detour_s, 1e-3), 0.0)
        rate[:, tour[1:-1]] = 0.0
        if not rate.any():
            return tour
        leg, stop = divmod(int(rate.argmax()), count)
        tour.insert(leg + 1, stop)
