"""The benchmark's figures, as its JSON has them."""

from __future__ import annotations

import bisect
import statistics
from collections.abc import Iterable, Sequence
from typing import Any

from emem_ros.common.durations import HOUR
from emem_ros.lab.episode import Verdict
from emem_ros.lab.families import FAMILIES
from emem_ros.lab.probes import Probe
from emem_ros.lab.routines import Answer, HomeResult
from emem_ros.lab.stats import Estimate, mean, pooled_mean, saving, share
from emem_ros.lab.suite import Played, Results
from emem_ros.lab.variants import VARIANTS

Figures = dict[str, Any]

NOTICE = (
    "These are emem_ros's own episodes, not the published EMem-Bench: the scores cannot be compared with the paper's."
)
_AGES_S = {"under 1 h": HOUR, "1 to 3 h": 3 * HOUR, "3 to 8 h": 8 * HOUR, "over 8 h": float("inf")}
_PROBABILITY_BINS = 10
_PROBE_SHARES = (
    *("right_before", "right_after", "past_right"),
    *("first_goal_right_before", "first_goal_right_after", "task_success"),
)
_PROBE_MEANS = ("confidence_before", "error_before_m", "error_after_m", "adapt_s", "task_steps")


def summarize(results: Results) -> Figures:
    figures: Figures = {"notice": NOTICE}
    if results.episodes:
        families = {name: _family([each for each in results.episodes if each.family == name]) for name in FAMILIES}
        figures["success"] = {
            variant: {name: family["variants"][variant]["success"]["value"] for name, family in families.items()}
            for variant in next(iter(families.values()))["variants"]
        }
        figures["families"] = families
    if homes := results.homes:
        figures |= {"routines": _routines(homes), "upkeep": _upkeep(homes), "calibration": _calibration(homes)}
    if probes := results.probes:
        figures["probes"] = {f"by_{factor}": _probes_by(factor, probes) for factor in ("change", "age")}
    return figures


def _verdicts(verdicts: Sequence[Verdict]) -> Figures:
    means = {name: mean(getattr(each, name) for each in verdicts) for name in ("steps", "travel_m", "questions")}
    return {"success": share(each.success for each in verdicts), **means}


def _family(episodes: Sequence[Played]) -> Figures:
    def spread(name: str) -> Figures:
        values = [getattr(each, name) for each in episodes]
        return {"min": min(values), "median": statistics.median(values), "max": max(values)}

    by_variant = {name: [each.verdicts[name] for each in episodes if name in each.verdicts] for name in VARIANTS}
    return {
        **{name: spread(name) for name in ("history_steps", "gap_steps", "cue_objects")},
        "variants": {name: _verdicts(verdicts) for name, verdicts in by_variant.items() if verdicts},
    }


def _routines(homes: Sequence[HomeResult]) -> Figures:
    def table(by_home: Sequence[dict[str, list[Verdict]]]) -> Figures:
        return {name: _verdicts([each for home in by_home for each in home[name]]) for name in by_home[0]}

    metres = {name: [sum(each.travel_m for each in home.alone[name]) for home in homes] for name in homes[0].alone}
    return {
        "travel_saved": saving(metres["full"], metres["last_seen"]),
        "travel_saved_by_learning": saving(metres["full"], metres["no_learning"]),
        "travel_saved_by_the_oracle": saving(metres["oracle"], metres["last_seen"]),
        "alone": table([home.alone for home in homes]),
        "with_a_person": table([home.with_a_person for home in homes]),
    }


def _upkeep(homes: Sequence[HomeResult]) -> Figures:
    """An entry is wrong by its likeliest place, or else by where it was last seen."""
    figures: Figures = {name: {"travel_m": mean(home.upkeep_m[name] for home in homes)} for name in homes[0].answers}
    saved, by_the_oracle = {}, {}
    for measure, field in (("wrong", "right"), ("last_seen_wrong", "last_seen_right")):
        wrong = {name: [[not getattr(a, field) for a in home.answers[name]] for home in homes] for name in figures}
        for name, groups in wrong.items():
            figures[name][measure] = pooled_mean(groups)
        saved[measure] = saving([*map(sum, wrong["rescans"])], [*map(sum, wrong["patrol"])])
        by_the_oracle[measure] = saving([*map(sum, wrong["oracle"])], [*map(sum, wrong["patrol"])])
    return {"saved": saved, "saved_by_the_oracle": by_the_oracle, "policies": figures}


def _calibration(homes: Sequence[HomeResult]) -> Figures:
    """Of the likeliest place's probability, under all kinds of upkeep."""
    answers = [[each for policy in home.answers.values() for each in policy if each.probability] for home in homes]
    by_probability = _binned(
        answers, [[min(int(a.probability * _PROBABILITY_BINS), _PROBABILITY_BINS - 1) for a in h] for h in answers]
    )
    by_age = _binned(answers, [[bisect.bisect(list(_AGES_S.values()), a.age_s) for a in home] for home in answers])
    gaps = (each["right"]["n"] * abs(each["right"]["value"] - each["probability"]) for each in by_probability.values())
    return {
        "expected_error": round(sum(gaps) / sum(map(len, answers)), 4),
        "by_probability": list(by_probability.values()),
        "by_age": {list(_AGES_S)[number]: figures for number, figures in by_age.items()},
    }


def _binned(answers: Sequence[Sequence[Answer]], bins: Sequence[Sequence[int]]) -> dict[int, Figures]:
    figures = {}
    for number in sorted({number for home in bins for number in home}):
        groups = [
            [a for a, its in zip(*home, strict=True) if its == number] for home in zip(answers, bins, strict=True)
        ]
        figures[number] = {
            "probability": round(statistics.fmean(each.probability for group in groups for each in group), 4),
            "right": _pooled([each.right for each in group] for group in groups),
            "error_m": _pooled([each.error_m for each in group] for group in groups),
        }
    return figures


def _probes_by(factor: str, homes: Sequence[Sequence[Probe]]) -> Figures:
    figures = {}
    for level in dict.fromkeys(getattr(probe, factor) for probe in homes[0]):
        probes = [probe for home in homes for probe in home if getattr(probe, factor) == level]
        shares = {name: share(getattr(probe, name) for probe in probes) for name in _PROBE_SHARES}
        figures[level] = shares | {name: _pooled([getattr(probe, name)] for probe in probes) for name in _PROBE_MEANS}
    return figures


def _pooled(groups: Iterable[Sequence[float | None]]) -> Estimate | None:
    """Of the values that there are."""
    known = [values for group in groups if (values := [value for value in group if value is not None])]
    return pooled_mean(known) if known else None
