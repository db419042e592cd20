"""Says in words what a forecast rests on."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from emem_ros.common.durations import DAY, HOUR, spoken
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.clock import WEEKDAYS
from emem_ros.memory.dynamics.filtering import ANALOGUES, STILL, Case
from emem_ros.memory.dynamics.routine import FADING, TABLES, Routine
from emem_ros.memory.dynamics.searches import Search
from emem_ros.memory.dynamics.tables import WEEKLY
from emem_ros.model.validity import Period

Spell = Callable[[str], str]


def of_period(configured: Period, validity_s: float, own_looks: int, class_looks: int, label: str) -> str:
    start = f"Its validity period is {spoken(validity_s)}"
    if configured.pinned:
        return f"{start}, pinned by the configuration."
    if validity_s == configured.seconds:
        return f"{start}, as configured; nothing that was learned changes it yet."
    others = class_looks - own_looks
    sources = [f"{_times(own_looks, 'look')} at it"] if own_looks else []
    sources += [f"{_times(others, 'look')} at other {label} objects"] if others > 0 else []
    basis = " and ".join(sources) or "how long things have stayed there"
    return f"{start} (configured: {spoken(configured.seconds)}), learned from {basis}."


def of_evidence(case: Case, t: float, spell: Spell) -> Iterator[str]:
    """What has been seen since the last sighting."""
    last = case.last
    if last.how == "told":
        chance = f"{1 - last.doubt:.0%}"
        yield f"A person's word is strong but fallible: it put the chance for {spell(last.site)} at {chance}."
    searches = [_searched(spell(site), own, t) for site, own in case.vain.items() if own]
    if searches:
        yield f"A search of {', and of '.join(searches)} did not find it, which shifts probability to the other places."
    for when, companion, site in case.hints:
        yield f"It tends to move together with {companion}, which was seen at {spell(site)} {_ago(t - when)}."


def of_destinations(case: Case, spell: Spell) -> str:
    others = {site: share for site, share in case.destinations.items() if site != case.last.site}
    if not others:
        return "Nothing is known yet of where it goes when it is moved."
    likeliest = sorted(others, key=others.__getitem__, reverse=True)[:3]
    return f"When moved, it or others of its class have turned up at {', '.join(map(spell, likeliest))}."


def of_routine(routine: Routine, weights: Floats, local_s: float, spell: Spell) -> Iterator[str]:
    """`weights` are the experts'."""
    by_table = weights[1 : 1 + FADING].reshape(len(TABLES), -1).sum(axis=1)
    weekly, chained = by_table[-len(WEEKLY) :].sum(), weights[1 + FADING : STILL].sum()
    table = routine.tables_at(np.array([local_s]))[0, TABLES.index(WEEKLY[0] if weekly > 0.5 else "hour")]
    state = int(np.argmax(table))
    where = f"at {spell(routine.sites[state - 1])}" if state else "at none of its usual places"
    day = f" on a {WEEKDAYS[int(local_s // DAY) % 7]}" if weekly > 0.5 else ""
    clock = f"{int(local_s % DAY // HOUR):02d}:{int(local_s % HOUR // 60):02d}"
    basis = _times(routine.rows, "look") if routine.rows else "another of its kind"
    yield f"Around {clock}{day} it is most often {where} ({table[state]:.0%}, from {basis})."
    shares = {
        "how long it stays": weights[0] + by_table[0],
        "where it is at each hour": by_table[1 : -len(WEEKLY)].sum(),
        "its weekly rhythm": weekly,
        "the order of its moves through the day": chained,
        "what followed when the home was last this way": weights[ANALOGUES],
    }
    best = max(shares, key=shares.__getitem__)
    yield f"The forecast rests most on {best} ({shares[best]:.0%} of the weight), which has been predicting it best."
    if weights[STILL] > 0.5:
        yield "Lately it has stayed put when it would usually have moved, so its routine counts for less."


def _searched(place: str, searches: list[Search], t: float) -> str:
    when, recall = searches[-1]
    again = f"{_times(len(searches), 'time')}, last " if len(searches) > 1 else ""
    return f"{place} ({again}{_ago(t - when)}, {recall:.0%} thorough)"


def _ago(age_s: float) -> str:
    return "just now" if age_s < 1 else f"{spoken(age_s)} ago"


def _times(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
