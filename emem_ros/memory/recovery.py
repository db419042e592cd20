"""Makes a sound memory of what can be read in a damaged one."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from emem_ros.common.files import replacing
from emem_ros.memory.beliefs import believe
from emem_ros.memory.memory import Memory
from emem_ros.memory.storage.connection import Connection
from emem_ros.memory.storage.damage import salvage
from emem_ros.memory.storage.store import Store
from emem_ros.model.view import Detection, View


class Recovered(NamedTuple):
    objects: int
    restarted: list[str]  # objects of which only the last sighting is left
    incomplete_tables: list[str]


def recover(path: Path, target: Path) -> Recovered:
    with replacing(target) as partial:
        tables = salvage(path, partial)
        with closing(Store(partial)) as store:
            connection = Connection(store, None, None)
            memory, restarted = Memory(connection, None), []
            with memory.batch():
                for view in _last_sightings_of_the_broken(connection):
                    restarted += [change.object for change in memory.observe(view)]
            objects = memory.count()
    return Recovered(objects, restarted, [name for name, (_, lost) in tables.items() if lost])


def _last_sightings_of_the_broken(connection: Connection) -> list[View]:
    """Takes out the objects that no belief can be formed of, since what was learned of them is lost."""
    views = []
    with connection.writing() as parts:
        for thing in parts.tracks.each():
            try:
                believe(parts, thing, max(parts.latest or 0.0, thing.last_news))
            except Exception:  # whatever the learner makes of a record that is not there
                parts.tracks.remove(thing)
                parts.learner.forget(thing.name)
                place = parts.places.spell(thing.place)
                views.append(
                    View(thing.last_seen, [Detection(thing.label, thing.position, place=place, instance=thing.name)])
                )
    return sorted(views, key=lambda view: view.t)
