"""Small scenes from a generator that shares no code with the product, scored as the documented figures are."""

import importlib
from pathlib import Path
from statistics import mean

import pytest


@pytest.mark.parametrize("scene", [{"use": True, "sigma": "stock"}, {"push": True}], ids=["in use", "pushed"])
def test_a_table_is_mapped_rightly_with_a_localisers_error(shared, tmp_path, monkeypatch, scene):
    monkeypatch.syspath_prepend(shared / "tools")
    monkeypatch.chdir(Path(__file__).parents[3])
    importlib.import_module("make_visits").write(tmp_path, "table", visits=20, seed=6, pose="amcl", **scene)
    scores = importlib.import_module("map_check").score_map(tmp_path)
    assert mean(scores["found"]) >= 0.95 and mean(scores["ghosts"]) <= 0.05 and mean(scores["still"]) >= 0.98
    assert mean(scores["moved"] + scores["removed"]) >= 0.85
