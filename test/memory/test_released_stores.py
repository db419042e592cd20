"""A memory that a release stored opens, whole, in every later one."""

import gzip
import json

import pytest

from emem_ros import Detection, Memory, View
from emem_ros.memory.storage.schema import FORMAT
from support.released_store import FOLDER, facts


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
@pytest.mark.parametrize("read_only", [True, False])
def test_it_gives_the_answers_that_it_gave(tmp_path, version, read_only):
    (tmp_path / "home.db").write_bytes(gzip.decompress((FOLDER / f"format-{version}.db.gz").read_bytes()))
    expected = json.loads((FOLDER / f"format-{version}.json").read_text(encoding="utf-8"))
    with Memory.open(tmp_path / "home.db", read_only=read_only) as memory:
        found = facts(memory)
        assert found["recorded"] == expected["recorded"]
        assert found["chances"] == pytest.approx(expected["chances"], abs=0.1)
        if not read_only:
            changes = memory.observe(View(memory.latest + 60, [Detection("ball", place="desk", instance="7")]))
            assert [(change.kind, change.object) for change in changes] == [("moved", "7")]
