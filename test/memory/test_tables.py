"""The store's tables, and that nothing else speaks SQL."""

import ast
import re
from pathlib import Path

import emem_ros
from emem_ros import Memory
from emem_ros.memory.storage.geometry import GeometryCell, GeometryTable

SQL = re.compile(r"\b(SELECT .*FROM|INSERT (OR \w+ )?INTO|DELETE FROM|PRAGMA|CREATE TABLE|WHERE)\b|^UPDATE ")


def test_all_sql_is_in_the_storage_package():
    package = Path(emem_ros.__file__).parent
    folders = {
        path.parent.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and SQL.search(node.value)
    }
    assert folders == {"memory/storage"}


def test_geometry_is_read_by_range_and_erased_by_a_reset():
    with Memory.open() as memory:
        table = GeometryTable(memory.store)
        table.write(*(GeometryCell(x, y, z, 1.0, b"old") for x in range(-2, 3) for y in range(-2, 3) for z in (0, 1)))
        table.write(GeometryCell(0, 2, 0, 2.0, b"new"))
        table.delete(-1, 2, 1)
        assert table.within(-1, 0, 2, 9) == [(-1, 2, 0, 1.0, b"old"), (0, 2, 0, 2.0, b"new"), (0, 2, 1, 1.0, b"old")]
        assert len(table.all()) == 49
        memory.reset()
        assert table.all() == []
