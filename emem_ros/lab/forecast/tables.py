"""The forecast benchmark's figures as Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from emem_ros.lab.forecast.camera import CameraResult
from emem_ros.lab.forecast.comparison import FIXED, HINDSIGHT, MEMORY, Comparison, Recovery
from emem_ros.lab.forecast.year import YearResult

_FIGURES = {"wrong first guesses": "wrong", "Brier score": "brier", "calibration error": "calibration_error"}


def of_comparison(comparison: Comparison) -> str:
    mean, curves = comparison.mean, comparison.daily_brier
    rows = [[method, *(f"{mean(method, figure):.4f}" for figure in _FIGURES.values())] for method in comparison.tested]
    worse = ", ".join(map(str, comparison.worse_days)) or "none"
    return (
        f"{comparison.title}, mean of {len(comparison.tested[MEMORY])} seeds:\n\n{_table(['', *_FIGURES], rows)}\n\n"
        f"Wrong first guesses: {_ratio(mean(MEMORY, 'wrong'), mean('last seen', 'wrong'))} x last seen."
        f" Brier score: {_ratio(mean(MEMORY, 'brier'), mean(HINDSIGHT, 'brier'))} x {HINDSIGHT}.\n"
        f"Brier score on day 1: {curves[MEMORY][0]:.3f}, and {curves[FIXED][0]:.3f} with the {FIXED}."
        f" Days out of {len(curves[MEMORY])} on which it is worse than with those: {worse}."
    )


def of_recovery(recovery: Recovery) -> str:
    cost, after = recovery.daily_cost, slice(recovery.change_day, None)
    weeks = ", ".join(f"{cost[day : day + 7].mean():.3f} in week {day // 7 + 1}" for day in range(0, len(cost), 7))
    worse = int((recovery.daily_brier[MEMORY][after] > recovery.daily_brier[FIXED][after]).sum())
    return (
        f"After every habit changes, the Brier score is higher by {cost[:2].mean():.3f} in the first two days, {weeks}."
        f" Days after the change on which it is worse than with the {FIXED}: {worse}."
    )


def of_camera(result: CameraResult, days: int) -> str:
    rows = [
        [name, str(len(marks)), *(f"{getattr(marks, figure):.4f}" for figure in _FIGURES.values())]
        for name, marks in (("every listed object", result.each_object), ("the first object", result.first_answer))
    ]
    return (
        f"From the camera alone, {result.frames} frames in {days} days; entries for the two cups: {result.cups}.\n\n"
        + _table(["", "forecasts", *_FIGURES], rows)
    )


def of_year(result: YearResult) -> str:
    costs = ", ".join(f"{ms:.2f} ms after {days} days" for days, ms in result.question_ms.items())
    sizes = ", ".join(f"{mb:.1f} MB on day {day}" for day, mb in result.resident_mb.items())
    return f"Over {result.looks} looks, a question takes {costs}.\nThe process holds {sizes}."


def _ratio(ours: float, theirs: float) -> str:
    return f"{ours / theirs:.3f}" if theirs else "-"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))
