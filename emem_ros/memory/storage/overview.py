"""What a page reads of the whole store at once."""

from __future__ import annotations

from emem_ros.geometry.pose import Vec3, vec3
from emem_ros.memory.storage.store import Store

_CARRIED = """
SELECT carried.x - before.x, carried.y - before.y, carried.z - before.z FROM sightings AS carried
JOIN sightings AS before ON before.id = (
    SELECT id FROM sightings WHERE object = carried.object AND t < carried.t ORDER BY t DESC, id DESC LIMIT 1)
WHERE carried.place = ? AND carried.kind = 'carried' AND carried.t > ? AND carried.x NOTNULL AND before.x NOTNULL
GROUP BY carried.t
"""


def revisions(store: Store, limit: int) -> dict[str, int]:
    """For each of the objects that were seen last, a number that changes when its record does."""
    newest = "SELECT rowid FROM things WHERE confirmed ORDER BY last_seen DESC LIMIT ?"
    rows = store.rows(f"SELECT name, state FROM things WHERE rowid IN ({newest}) ORDER BY last_seen DESC", limit)
    return {name: hash(state) for name, state in rows}


def first_sighting(store: Store) -> float | None:
    t: float | None = store.value("SELECT min(t) FROM sightings")
    return t


def carried_since(store: Store, place: str, t: float) -> Vec3:
    """How far a place has taken its contents along."""
    shifts = store.rows(_CARRIED, place, t)
    return vec3(sum(shift[axis] for shift in shifts) for axis in range(3))
