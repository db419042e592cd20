"""One self-contained HTML page of a memory, to send to someone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from emem_ros.memory.memory import Memory
from emem_ros.memory.overview import Overview
from emem_ros.model.answers import Sighting
from emem_ros.web.data import (
    PICTURES_PER_OBJECT,
    Json,
    belief_data,
    history_data,
    keyframe_data,
    object_data,
    place_data,
)
from emem_ros.web.document import document
from emem_ros.web.vocabulary import vocabulary

MOST_MOMENTS = 80  # stops of the time slider
MOST_BELIEFS = 12_000  # objects times moments: a large memory gets fewer stops
MOST_OBJECTS = 5000  # those that were seen last
MOST_PICTURES = 400

OnProgress = Callable[[int, int], None]


def report_html(memory: Memory, t: float, title: str, on_progress: OnProgress = lambda *_: None) -> str:
    """The page for a memory as it stands at `t`. `on_progress` hears how many objects are done, and of how many."""
    return document(["report"], report_data(memory, t, title, on_progress))


def report_data(memory: Memory, t: float, title: str, on_progress: OnProgress) -> Json:
    memory.commit()
    overview = Overview.of(memory)
    names = sorted(overview.revisions(MOST_OBJECTS))
    histories = {name: [row for row in memory.history(name) if row.t <= t] for name in names}
    moments = _moments([row for rows in histories.values() for row in rows], t, len(names))
    objects = []
    for done, name in enumerate(names):
        on_progress(done, len(names))
        known = [overview.known([name], moment)[name] for moment in moments]
        if present := known[-1]:
            beliefs = [each and belief_data(each) for each in known]
            objects.append(object_data(present.belief) | history_data(histories[name]) | {"beliefs": beliefs})
    keyframes = overview.keyframes(t)
    words = {str(each[key]) for each in objects for key in ("label", "color") if each[key]}
    return {
        "title": title,
        "zone": memory.settings.time_zone,
        "moments": moments,
        "places": _places(overview, moments),
        "objects": objects,
        "leftOut": max(0, memory.count() - MOST_OBJECTS),
        "words": vocabulary(words | set(memory.place_names())),
        "scenes": list(filter(None, (keyframe_data(overview, id, keyframes[id]) for id in _worth_showing(keyframes)))),
        "sceneCount": len(keyframes),
    }


def _moments(rows: Sequence[Sighting], t: float, objects: int) -> list[float]:
    """Half of the stops fall on news, and half are evenly spaced, so that the slider also shows beliefs ageing."""
    news = sorted({min(time, t) for row in rows for time in (row.t, row.until)})
    if not news:
        return [t]
    count = max(2, min(MOST_MOMENTS, MOST_BELIEFS // objects) // 2)
    on_news = [news[round(index)] for index in np.linspace(0, len(news) - 1, count)]
    return sorted({*on_news, *map(float, np.linspace(news[0], t, count)[1:-1]), t})


def _places(overview: Overview, moments: Sequence[float]) -> list[list[tuple[int, Json]]]:
    """For each place, the numbers of the moments at which it changed, and to what."""
    editions: dict[str, list[tuple[int, Json]]] = {}
    for number, moment in enumerate(moments):
        for place in map(place_data, overview.places_then(moment)):
            own = editions.setdefault(place["name"], [])
            if not own or own[-1][1] != place:
                own.append((number, place))
    return list(editions.values())


def _worth_showing(keyframes: Mapping[int, Sequence[str]]) -> list[int]:
    """First a picture of every object, then more of each, then the newest of the rest."""
    shown: Counter[str] = Counter()
    chosen: set[int] = set()
    for wanted in (1, PICTURES_PER_OBJECT, None):
        for id, names in reversed(list(keyframes.items())):
            adds = wanted is None or any(shown[name] < wanted for name in names)
            if adds and id not in chosen and len(chosen) < MOST_PICTURES:
                chosen.add(id)
                shown.update(names)
    return [id for id in keyframes if id in chosen]
