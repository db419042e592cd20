"""The store's tables, and that nothing else speaks SQL."""

import ast
import re
from pathlib import Path

import emem_ros

SQL = re.compile(r"\b(SELECT .*FROM|INSERT (OR \w+ )?INTO|DELETE FROM|PRAGMA|CREATE TABLE|WHERE)\b|^UPDATE ")
READS_ROSBAG_FILES = "io/bag_repair.py"


def test_all_sql_is_in_the_storage_package():
    package = Path(emem_ros.__file__).parent
    folders = {
        path.parent.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        if path != package / READS_ROSBAG_FILES
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and SQL.search(node.value)
    }
    assert folders == {"memory/storage"}
