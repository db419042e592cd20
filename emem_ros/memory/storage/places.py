"""The table of places, with their former names and the grid of sites."""

from __future__ import annotations

from collections.abc import Iterable

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Pose, vec3
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.storage import codec
from emem_ros.memory.storage.store import Store


class PlaceTable:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[KnownPlace]:
        """In the order in which they became known."""
        return list(map(codec.decode_place, self._store.column("SELECT state FROM places ORDER BY rowid")))

    def write(self, places: Iterable[KnownPlace]) -> None:
        rows = [(place.key, codec.encode_place(place)) for place in places]
        self._store.write_many("INSERT INTO places VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET state = ?2", rows)

    def delete(self, key: str) -> None:
        self._store.write("DELETE FROM places WHERE key = ?", key)

    def renamed(self) -> dict[str, str]:
        """From a former key to the present one."""
        return dict(self._store.get("renamed_places", {}))

    def set_renamed(self, renamed: dict[str, str]) -> None:
        self._store.set("renamed_places", renamed)

    def removed(self) -> list[tuple[str, Box]]:
        """The kind and the box of each place that is not to be found again."""
        kept = self._store.get("removed_places", ())
        return [(kind, Box(vec3(center), vec3(size), yaw)) for kind, center, size, yaw in kept]

    def set_removed(self, removed: list[tuple[str, Box]]) -> None:
        self._store.set("removed_places", [(kind, box.center, box.size, box.yaw) for kind, box in removed])

    def site_grid(self) -> Pose | None:
        """The first map's origin in the present one, if the memory has been re-anchored."""
        return Pose(*grid) if (grid := self._store.get("site_grid")) else None

    def set_site_grid(self, grid: Pose) -> None:
        self._store.set("site_grid", [grid.position, grid.orientation])
