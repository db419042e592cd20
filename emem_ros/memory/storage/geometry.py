"""The table of static geometry: for each cell of the floor plan and each layer, bytes that the tracker encodes."""

from __future__ import annotations

from typing import NamedTuple

from emem_ros.memory.storage.store import Store


class GeometryCell(NamedTuple):
    cell_x: int
    cell_y: int
    layer: int
    t: float
    data: bytes


class GeometryTable:
    def __init__(self, store: Store) -> None:
        self._store = store

    def within(self, x0: int, x1: int, y0: int, y1: int) -> list[GeometryCell]:
        """Every layer of a rectangle of cells, its edges included. Each column is one look-up in the index."""
        sql = "SELECT * FROM geometry WHERE cell_x = ? AND cell_y BETWEEN ? AND ? ORDER BY cell_y, layer"
        return [GeometryCell(*row) for x in range(x0, x1 + 1) for row in self._store.rows(sql, x, y0, y1)]

    def all(self) -> list[GeometryCell]:
        return [GeometryCell(*row) for row in self._store.rows("SELECT * FROM geometry ORDER BY cell_x, cell_y, layer")]

    def write(self, *cells: GeometryCell) -> None:
        """The numbers must be Python's: SQLite takes NumPy's integers for bytes."""
        self._store.write_many("INSERT OR REPLACE INTO geometry VALUES (?, ?, ?, ?, ?)", cells)

    def delete(self, cell_x: int, cell_y: int, layer: int) -> None:
        self._store.write("DELETE FROM geometry WHERE cell_x = ? AND cell_y = ? AND layer = ?", cell_x, cell_y, layer)

    def clear(self) -> None:
        self._store.write("DELETE FROM geometry")
