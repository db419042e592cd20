"""The benchmark's figures as pictures. Every whisker is a 95% confidence interval."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from emem_ros.common.files import replacing
from emem_ros.lab.stats import Estimate
from emem_ros.lab.summary import Figures

_OURS, _BASELINE, _ABLATION = "#1f6fb2", "#9aa0a6", "#e8a33d"
_PROBE_PANELS = {  # title: the figures in it, and their scale
    "answer is right, %": ({"before a revisit": "right_before", "after": "right_after"}, 100),
    "position error, m": ({"before a revisit": "error_before_m", "after": "error_after_m"}, 1),
    "time to adapt, s": ({"": "adapt_s"}, 1),
    "first goal is right, %": ({"before a revisit": "first_goal_right_before", "after": "first_goal_right_after"}, 100),
    "task is done, %": ({"": "task_success"}, 100),
}


def save_plots(figures: Figures, folder: Path) -> list[Path]:
    paths = []
    for name, draw in (
        ("families", _families),
        ("routines", _routines),
        ("calibration", _calibration),
        ("probes", _probes),
    ):
        if name in figures:
            paths.append(folder / f"bench_{name}.png")
            with replacing(paths[-1]) as partial:
                draw(figures).savefig(partial, format="png", dpi=90)
    return paths


def _families(figures: Figures) -> Figure:
    figure = Figure((13, 4.4), layout="constrained")
    for axes, (name, family) in zip(figure.subplots(1, 4, sharey=True), figures["families"].items(), strict=True):
        _bars(axes, {variant: each["success"] for variant, each in family["variants"].items()}, 100)
        axes.set(title=name.replace("_", " "), xlabel="success, %", xlim=(0, 102))
    return figure


def _routines(figures: Figures) -> Figure:
    figure = Figure((13, 4.4), layout="constrained")
    panels = figure.subplot_mosaic([["alone", "travel", "questions"], ["upkeep", "travel", "questions"]])
    for panel, rows, key, scale, title in (
        ("alone", figures["routines"]["alone"], "travel_m", 1, "travel to find a thing with nobody to ask, m"),
        ("travel", figures["routines"]["with_a_person"], "travel_m", 1, "travel with a person at home, m"),
        ("questions", figures["routines"]["with_a_person"], "questions", 1, "questions a request"),
        ("upkeep", figures["upkeep"]["policies"], "wrong", 100, "entries that are wrong, % of the time"),
    ):
        _bars(panels[panel], {name: row[key] for name, row in rows.items()}, scale)
        panels[panel].set_title(title)
    return figure


def _calibration(figures: Figures) -> Figure:
    figure, bins, ages = (
        Figure((13, 3.8), layout="constrained"),
        figures["calibration"]["by_probability"],
        figures["calibration"]["by_age"],
    )
    reliability, by_age, errors = figure.subplots(1, 3)
    reliability.plot((0, 100), (0, 100), color=_BASELINE, linestyle="--")
    _points(reliability, [100 * each["probability"] for each in bins], [each["right"] for each in bins], 100)
    reliability.set(title="the likeliest place", xlabel="stated probability, %", ylabel="right, %")
    _points(by_age, range(len(ages)), [each["right"] for each in ages.values()], 100, "right")
    by_age.plot([100 * each["probability"] for each in ages.values()], "x", color=_ABLATION, label="stated")
    by_age.set(title="by age, %", ylim=(0, 102))
    by_age.legend()
    _points(errors, range(len(ages)), [each["error_m"] for each in ages.values()], 1)
    errors.set(title="mean position error by age, m")
    for axes in (by_age, errors):
        axes.set_xticks(range(len(ages)), list(ages))
    return figure


def _probes(figures: Figures) -> Figure:
    figure = Figure((15, 6.5), layout="constrained")
    for row, levels in zip(figure.subplots(2, len(_PROBE_PANELS)), figures["probes"].values(), strict=True):
        for axes, (title, (series, scale)) in zip(row, _PROBE_PANELS.items(), strict=True):
            for number, (label, key) in enumerate(series.items()):
                xs = [x + 0.2 * number - 0.1 * (len(series) - 1) for x in range(len(levels))]
                color = _OURS if number == len(series) - 1 else _BASELINE
                _points(axes, xs, [each[key] for each in levels.values()], scale, label, color)
            axes.set_xticks(range(len(levels)), [name.replace("_", " ") for name in levels], rotation=30, ha="right")
            axes.set(title=title, xlim=(-0.5, len(levels) - 0.5))
            axes.set_ylim((-4, 104) if scale == 100 else (0, None))
    figure.axes[3].legend(loc="lower left")
    return figure


def _bars(axes: Axes, estimates: Mapping[str, Estimate], scale: float) -> None:
    colors = [
        _OURS if name in ("full", "rescans") else _ABLATION if _is_ablation(name) else _BASELINE for name in estimates
    ]
    values, whiskers = _scaled(list(estimates.values()), scale)
    axes.barh([name.replace("_", " ") for name in estimates], values, xerr=whiskers, color=colors, capsize=2)
    axes.set_ylim(len(estimates) - 0.5, -0.5)
    axes.spines[["top", "right"]].set_visible(False)


def _is_ablation(variant: str) -> bool:
    return variant.startswith("no_") and variant != "no_memory"


def _points(
    axes: Axes,
    xs: Sequence[float],
    estimates: Sequence[Estimate | None],
    scale: float,
    label: str = "",
    color: str = _OURS,
) -> None:
    values, whiskers = _scaled([each for each in estimates if each], scale)
    known = [x for x, each in zip(xs, estimates, strict=True) if each]
    axes.errorbar(known, values, whiskers if known else None, fmt="o", color=color, capsize=2, label=label)
    axes.grid(alpha=0.3)


def _scaled(estimates: Sequence[Estimate], scale: float) -> tuple[list[float], list[list[float]]]:
    below = [scale * max(0.0, each["value"] - each["low"]) for each in estimates]
    above = [scale * max(0.0, each["high"] - each["value"]) for each in estimates]
    return [scale * each["value"] for each in estimates], [below, above]
