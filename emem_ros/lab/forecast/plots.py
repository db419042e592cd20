"""The forecast benchmark's pictures."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from emem_ros.common.files import replacing
from emem_ros.geometry.pose import Floats
from emem_ros.lab.forecast.camera import CameraResult
from emem_ros.lab.forecast.comparison import FIXED, MEMORY, UNCHANGED, Comparison, Recovery
from emem_ros.lab.forecast.marks import Marks

_COLORS = {
    MEMORY: "#1f6fb2",
    FIXED: "#9aa0a6",
    UNCHANGED: "#8fc1e8",
    "FreMEn": "#e8a33d",
    "persistence filter": "#9aa0a6",
}
_RIVALS = ("persistence filter", "FreMEn")
_FEWEST_IN_A_BIN = 30
_PANEL_INCHES, _COLUMNS = 3.4, 3
_Series = TypeVar("_Series")


def save_plots(
    folder: Path, comparisons: Sequence[Comparison], recovery: Recovery | None, camera: CameraResult | None
) -> list[Path]:
    diagrams = {
        each.title: {method: Marks.joined(each.tested[method]) for method in (*_RIVALS, MEMORY)} for each in comparisons
    }
    if camera:
        diagrams["camera alone, twin cups"] = {MEMORY: camera.each_object}
    curves = {each.title: each.daily_brier for each in comparisons}
    if recovery:
        curves[f"habits change on day {recovery.change_day + 1}"] = recovery.daily_brier
    return [
        *_save(folder / "forecast_reliability.png", diagrams, _reliability),
        *_save(folder / "forecast_learning.png", curves, _learning),
    ]


def _save(path: Path, panels: Mapping[str, _Series], draw: Callable[[Axes, _Series], None]) -> list[Path]:
    """With no panels there is no picture."""
    if not panels:
        return []
    columns = min(len(panels), _COLUMNS)
    rows = math.ceil(len(panels) / columns)
    figure = Figure((_PANEL_INCHES * columns, _PANEL_INCHES * rows), layout="constrained")
    for number, (title, series) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(rows, columns, number)
        draw(axes, series)
        axes.set_title(title.replace("$", r"\$"), fontsize=11)
        axes.legend(fontsize=8, frameon=False, loc="upper left")
        axes.spines[["top", "right"]].set_visible(False)
    with replacing(path) as partial:
        figure.savefig(partial, format="png", dpi=90)
    return [path]


def _reliability(axes: Axes, methods: Mapping[str, Marks]) -> None:
    """A dot's area grows with its share of the forecasts."""
    axes.plot((0, 1), (0, 1), ":", color="black", linewidth=0.8)
    for method, marks in methods.items():
        confidence, right, count = np.reshape(
            [bin for bin in marks.bins() if bin.forecasts >= _FEWEST_IN_A_BIN], (-1, 3)
        ).T
        axes.plot(confidence, right, color=_COLORS[method], label=method)
        axes.scatter(confidence, right, 8 + 150 * count / len(marks), color=_COLORS[method], zorder=3, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="stated chance of the first guess", ylabel="how often it was right")


def _learning(axes: Axes, curves: Mapping[str, Floats]) -> None:
    for method, brier in curves.items():
        axes.plot(1 + np.arange(len(brier)), brier, color=_COLORS[method], label=method, zorder=2 + (method == MEMORY))
    highest = max(float(brier.max()) for brier in curves.values())
    axes.set(ylim=(0, 1.3 * highest + 0.01), xlabel="day", ylabel="Brier score (lower is better)")
