"""The benchmark's figures as Markdown tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from emem_ros.lab.stats import Estimate
from emem_ros.lab.summary import Figures

Columns = Mapping[str, tuple[str, Callable[[Estimate], str]]]  # heading: the figure's name, and how it is written


def percent(estimate: Estimate) -> str:
    return f"{100 * estimate['value']:.1f} ({100 * estimate['low']:.0f} to {100 * estimate['high']:.0f})"


def _plain(digits: int, scale: float = 1.0) -> Callable[[Estimate], str]:
    return lambda estimate: f"{scale * estimate['value']:.{digits}f}"


_PERCENT = _plain(0, 100)
_SEARCH: Columns = {
    "found, %": ("success", _PERCENT),
    "travel, m": ("travel_m", lambda each: f"{each['value']:.1f} ({each['low']:.1f} to {each['high']:.1f})"),
    "drives": ("steps", _plain(1)),
    "questions": ("questions", _plain(2)),
    "requests": ("success", lambda each: str(each["n"])),
}
_UPKEEP: Columns = {
    "likeliest place wrong, %": ("wrong", percent),
    "last sighting wrong, %": ("last_seen_wrong", percent),
    "travel a day, m": ("travel_m", _plain(0)),
}
_QUESTIONS: Columns = {
    "confidence before, %": ("confidence_before", _PERCENT),
    "right before, %": ("right_before", _PERCENT),
    "right after, %": ("right_after", _PERCENT),
    "past right, %": ("past_right", _PERCENT),
    "error before, m": ("error_before_m", _plain(2)),
    "error after, m": ("error_after_m", _plain(2)),
    "time to adapt, s": ("adapt_s", _plain(1)),
}
_ACTING: Columns = {
    "first goal right before, %": ("first_goal_right_before", _PERCENT),
    "first goal right after, %": ("first_goal_right_after", _PERCENT),
    "task done, %": ("task_success", _PERCENT),
    "task steps": ("task_steps", _plain(1)),
}


def tables(figures: Figures) -> Iterator[str]:
    """Paragraphs. Figures in brackets are 95% confidence intervals."""
    yield figures["notice"]
    if families := figures.get("families"):
        yield "Success, % (95% interval), of so many episodes:"
        cells = {
            variant: [
                f"{percent(each := family['variants'][variant]['success'])} of {each['n']}"
                for family in families.values()
            ]
            for variant in figures["success"]
        }
        yield _table("variant", list(families), cells)
    if routines := figures.get("routines"):
        yield f"Travel saved against last_seen, %: {percent(routines['travel_saved'])}"
        yield f"The oracle saves, %: {percent(routines['travel_saved_by_the_oracle'])}"
        yield f"Travel saved against no_learning, %: {percent(routines['travel_saved_by_learning'])}"
        yield _columns("nobody to ask", routines["alone"], _SEARCH)
        yield _columns("a person at home", routines["with_a_person"], _SEARCH)
        by_place, by_sighting = map(percent, figures["upkeep"]["saved"].values())
        yield f"Wrong entries saved against a patrol, %: {by_place} by likeliest place, {by_sighting} by last sighting"
        yield f"The oracle saves, %: {percent(figures['upkeep']['saved_by_the_oracle']['wrong'])} by likeliest place"
        yield _columns("upkeep", figures["upkeep"]["policies"], _UPKEEP)
        yield f"Expected calibration error: {figures['calibration']['expected_error']:.3f}"
    if probes := figures.get("probes"):
        yield "Staleness probes, before and after one revisit:"
        for columns in (_QUESTIONS, _ACTING):
            yield _columns("change, or age", probes["by_change"] | probes["by_age"], columns)


def _columns(corner: str, rows: Mapping[str, Figures], columns: Columns) -> str:
    cells = {
        name: [write(row[key]) if row[key] else "-" for key, write in columns.values()] for name, row in rows.items()
    }
    return _table(corner, list(columns), cells)


def _table(corner: str, headings: Sequence[str], cells: Mapping[str, Sequence[str]]) -> str:
    rows = [[corner, *headings], *([name, *row] for name, row in cells.items())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
