import json

import pytest
from PIL import Image

from emem_ros.cli.main import main
from emem_ros.lab.families import FAMILIES
from emem_ros.lab.plots import save_plots
from emem_ros.lab.probes import probe_home
from emem_ros.lab.routines import RESCAN_BUDGET_S, live_in
from emem_ros.lab.suite import Results
from emem_ros.lab.summary import summarize
from emem_ros.lab.tables import tables


def test_the_command_writes_its_figures_and_says_whose_episodes_they_are(tmp_path, capsys):
    options = ["--seed", "0", "--episodes", "1", "--only", "families", "--plots", str(tmp_path)]
    assert main(["bench", *options, "--json", str(tmp_path / "new" / "figures.json")]) == 0
    success = json.loads((tmp_path / "new" / "figures.json").read_text())["success"]
    assert list(success["full"]) == list(success["no_memory"]) == list(FAMILIES)
    assert sum(success["oracle"].values()) == 4
    assert sum(success["no_memory"].values()) < sum(success["full"].values())
    assert "not the published EMem-Bench" in capsys.readouterr().out
    assert Image.open(tmp_path / "bench_families.png").width > 1000


@pytest.mark.parametrize("options", [("--episodes", "0"), ("--jobs", "0"), ("--json", ".")])
def test_bad_options_are_refused_before_the_run(options, capsys):
    assert main(["bench", *options]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_a_lived_in_home_and_the_probes_are_measured_and_drawn(tmp_path):
    home = live_in(0, settling_days=1, requests=1)
    probes = probe_home(0, ("shift", "hide", "remove"), ("5 min",))
    figures = summarize(Results([], [home], [probes]))

    upkeep = figures["upkeep"]["policies"]
    assert upkeep["rescans"]["wrong"]["value"] < upkeep["no_rescans"]["wrong"]["value"]
    assert 0 < home.upkeep_m["rescans"] < 15 * RESCAN_BUDGET_S * 0.3
    assert 0 < home.upkeep_m["patrol"] < 15 * RESCAN_BUDGET_S * 0.3
    searches = figures["routines"]["with_a_person"]
    assert searches["always_ask"]["questions"]["value"] > searches["no_asking"]["questions"]["value"] == 0
    assert searches["always_rescan"]["travel_m"]["value"] > searches["oracle"]["travel_m"]["value"]
    assert [(probe.right_before, probe.right_after) for probe in probes] == [(False, True), (True, True), (False, True)]
    assert "| remove " in "\n".join(tables(figures))
    assert len(save_plots(figures, tmp_path)) == len(list(tmp_path.iterdir())) == 3
