"""One self-contained HTML page of an evaluation, with no script."""

from __future__ import annotations

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from html import escape
from statistics import fmean

from emem_ros.common.durations import DAY, HOUR, MINUTE, WEEK
from emem_ros.lab.forecast.charts import Axis, Point, chart
from emem_ros.lab.forecast.evaluation import SAME_SPOT_M, Scored
from emem_ros.lab.forecast.marks import Marks

MOST_CHARTED = 200  # classes; the table lists all
_AGES_S = {
    "1m": MINUTE,
    "10m": 10 * MINUTE,
    "1h": HOUR,
    "3h": 3 * HOUR,
    "8h": 8 * HOUR,
    "1d": DAY,
    "1w": WEEK,
}
_AGE = Axis("time since the last sighting", {(k + 1) / (len(_AGES_S) + 1): name for k, name in enumerate(_AGES_S)})
_PERCENT = {k / 4: f"{k / 4:.0%}" for k in range(5)}
_HEADINGS = (
    "forecasts",
    "first guess right",
    "last sighting right",
    "Brier score",
    "calibration error",
    "position error",
)
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #202124; max-width: 1080px; margin: 2em auto; padding: 0 1em }
h1, th, summary { overflow-wrap: anywhere } summary { cursor: pointer; padding: .2em 0 }
table { border-collapse: collapse } td, th { padding: .25em .8em; text-align: right; border-bottom: 1px solid #e3e5e8 }
th:first-child { text-align: left } tbody th { font-weight: normal }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); gap: 1em; margin: 1em 0 }
figure { margin: 0 } figcaption { font-size: 13px; font-weight: 600 } .note { color: #5f6368 }
text { font-size: 11px; fill: #5f6368; text-anchor: middle } text.y { text-anchor: end } .grid { stroke: #e3e5e8 }
polyline { fill: none; stroke-width: 2 } .memory { fill: #1f6fb2; stroke: #1f6fb2; color: #1f6fb2 }
.last { fill: #e8a33d; stroke: #e8a33d; color: #b06f0a } .ideal { stroke: #9aa0a6; stroke-dasharray: 2 4 }
.verdict { font-size: 18px } td { white-space: nowrap }
@media (max-width: 700px) {
  thead { display: none } table, tbody { display: block }
  tr { display: grid; grid-template-columns: repeat(3, 1fr); padding: .4em 0; border-bottom: 1px solid #e3e5e8 }
  td, th { border: 0; padding: .1em 0; text-align: left } tbody th { grid-column: 1 / -1; font-weight: 600 }
  td::before { content: attr(data-heading); display: block; font-size: 12px; color: #5f6368 }
}
"""
_HOW = f"""Just before each sighting of a known object the memory was asked where it is, from the earlier lines alone.
A guess is right if it names the place of the sighting or, at no named place, lies within {SAME_SPOT_M} m of it.
<b class="memory">Blue</b> is the memory, and <b class="last">orange</b> is to trust the last sighting. A larger dot
stands for more forecasts. The Brier score runs from 0 (best) to 2. Only what was seen again can be scored: a robot
that looks mostly where it expects things flatters both."""


def evaluation_html(scored: Sequence[Scored], title: str) -> str:
    by_class: dict[str, list[Scored]] = defaultdict(list)
    for each in scored:
        by_class[each.label].append(each)
    classes = sorted(by_class.items(), key=lambda item: (-_mistakes(item[1]), item[0]))
    folds = (
        f"<details><summary>{escape(label)}</summary>{_charts(own)}</details>" for label, own in classes[:MOST_CHARTED]
    )
    body = (
        f'<p class="verdict">{escape(verdict(scored))}</p>{_table([("all classes", scored)])}{_charts(scored)}'
        f'<p class="note">{_HOW}</p>'
        f"<h2>By class, those with the most wrong guesses first</h2>{_table(classes)}"
        f"<h2>Charts of each class</h2>{''.join(folds)}"
        if scored
        else "<p>No object is seen twice in this log, so there is no forecast to score.</p>"
    )
    return (
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head>"
        f"<body><h1>{escape(title)}</h1>{body}</body></html>\n"
    )


def verdict(scored: Sequence[Scored]) -> str:
    """Whether the memory earns its keep on this log, and where it does worst."""
    marks = Marks.of(each.mark for each in scored)
    won = sum(each.mark.right and not each.stayed for each in scored)
    lost = sum(each.stayed and not each.mark.right for each in scored)
    clear = abs(won - lost) > 2 * math.sqrt(won + lost)  # McNemar's test
    than = "no clearly better or worse than" if not clear else "better than" if won > lost else "worse than"
    said = [
        f"The memory's first guess was right {1 - marks.wrong:.0%} of the time, which is {than} trusting the last"
        f" sighting ({fmean(each.stayed for each in scored):.0%}).",
        f"Its probabilities are off by {100 * marks.calibration_error:.0f} points on average.",
    ]
    if worst := Counter(each.label for each in scored if not each.mark.right).most_common(3):
        said.append(f"It was most often wrong about: {', '.join(f'{label} ({count})' for label, count in worst)}.")
    return " ".join(said)


def _mistakes(scored: Sequence[Scored]) -> int:
    return sum(not each.mark.right for each in scored)


def summary(scored: Sequence[Scored]) -> dict[str, str]:
    """The figures of some forecasts, as they are written."""
    marks, errors_m = Marks.of(each.mark for each in scored), [s.error_m for s in scored if s.error_m is not None]
    cells = (
        str(len(marks)),
        f"{1 - marks.wrong:.1%}",
        f"{fmean(each.stayed for each in scored):.1%}",
        f"{marks.brier:.3f}",
        f"{marks.calibration_error:.3f}",
        f"{fmean(errors_m):.2f} m" if errors_m else "unknown",
    )
    return dict(zip(_HEADINGS, cells, strict=True))


def _table(groups: Sequence[tuple[str, Sequence[Scored]]]) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in ("", *_HEADINGS))
    rows = (f"<tr><th>{escape(name)}</th>{_cells(own)}</tr>" for name, own in groups)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"


def _cells(scored: Sequence[Scored]) -> str:
    return "".join(f'<td data-heading="{heading}">{cell}</td>' for heading, cell in summary(scored).items())


def _charts(scored: Sequence[Scored]) -> str:
    right = {
        "last": _by_age(scored, lambda s: s.stayed, ".0%"),
        "memory": _by_age(scored, lambda s: s.mark.right, ".0%"),
    }
    accuracy = chart("Accuracy against memory age", _AGE, Axis("first guess right", _PERCENT), right)
    return f'<div class="charts">{_reliability(scored)}{accuracy}{_position_error(scored)}</div>'


def _reliability(scored: Sequence[Scored]) -> str:
    points = [
        Point(said, right, count / len(scored), f"said {said:.0%}, right {right:.0%}, {count} forecasts")
        for said, right, count in Marks.of(each.mark for each in scored).bins()
    ]
    lines = {"ideal": [Point(0, 0, 0, ""), Point(1, 1, 0, "")], "memory": points}
    stated = Axis("stated chance of the first guess", _PERCENT)
    return chart("Reliability diagram", stated, Axis("how often it was right", _PERCENT), lines)


def _position_error(scored: Sequence[Scored]) -> str:
    title = "Position error against memory age"
    points = _by_age([each for each in scored if each.error_m is not None], lambda each: each.error_m or 0.0, ".2f")
    if not points:
        return (
            f'<figure><figcaption>{title}</figcaption><p class="note">These sightings have no positions.</p></figure>'
        )
    top_m = 0.04 * 2 ** next(k for k in range(64) if 0.04 * 2**k >= max(point.y for point in points))
    metres = Axis("mean error", {k / 4: f"{k / 4 * top_m:.3g} m" for k in range(5)})
    return chart(title, _AGE, metres, {"memory": [point._replace(y=point.y / top_m) for point in points]})


def _by_age(scored: Sequence[Scored], value: Callable[[Scored], float], form: str) -> list[Point]:
    """The mean of a value between each two ticks of the age axis."""
    bounds_s, groups = list(_AGES_S.values()), defaultdict(list)
    for each in scored:
        groups[bisect.bisect(bounds_s, each.age_s)].append(value(each))
    means = ((number, fmean(values), len(values)) for number, values in sorted(groups.items()))
    return [
        Point((number + 0.5) / (len(bounds_s) + 1), mean, count / len(scored), f"{mean:{form}}, {count} forecasts")
        for number, mean, count in means
    ]
