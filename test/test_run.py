"""`./run`, once all is set up."""

import json
import subprocess
from pathlib import Path

import pytest

from bootstrap import cpu_torch, ros_wheels
from bootstrap.pip import Progress
from bootstrap.python_env import EVERYTHING, constraints
from bootstrap.steps import SetupError
from run import packages_for

RUN = Path(__file__).resolve().parents[1] / "run"


def run(*arguments, cwd):
    return subprocess.run([RUN, *arguments], cwd=cwd, capture_output=True, text=True)


def test_the_command_line_keeps_the_callers_folder_and_prints_only_answers(tmp_path):
    lines = [
        {"type": "told", "t": 1767261600, "label": "keys", "place": "desk"},
        {"type": "query", "t": 1767261660, "id": "q", "ask": "where", "label": "keys"},
    ]
    (tmp_path / "my day.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    done = run("emem", "replay", "my day.jsonl", "--db", "home.db", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["id"]) == (0, "q")
    assert "[set-up]" not in done.stderr
    assert (tmp_path / "home.db").exists()


def test_an_unknown_command_gets_the_usage(tmp_path):
    done = run("dmeo", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Usage: ./run" in done.stderr


@pytest.mark.parametrize(
    ("installed", "pins"),
    [
        ({"numpy": "1.26.4", "torch": "2.5.0a0+nv24.8", "scipy": "1.11"}, ["numpy==1.26.4", "torch==2.5.0a0+nv24.8"]),
        ({"numpy": "1.21.5"}, ["numpy<2"]),
    ],
)
def test_over_a_sourced_ros_the_systems_numpy_and_torch_are_kept(installed, pins):
    assert constraints(installed) == pins


def test_the_demo_installs_no_tools_and_the_tests_every_list():
    assert packages_for("demo", ()) == ("core", "models", "yolo")
    assert "backends" in packages_for("demo", ("--detector=mine.onnx",)) and "dev" not in packages_for("emem", ())
    lists = {path.name for path in RUN.with_name("requirements").iterdir()}
    assert lists == {f"{name}.txt" for name in EVERYTHING} | set(ros_wheels.REQUIREMENTS.values())


@pytest.mark.parametrize(
    ("wish", "has_gpu", "pip_config", "cpu_build"),
    [
        ("", False, "global.timeout='60'", True),
        ("", True, "", False),
        ("", False, "global.index-url='http://localhost/simple'", False),
        ("", False, ":env:.find-links='/wheels'", False),
        ("cpu", True, "global.index-url='http://localhost/simple'", True),
        ("pip", False, "", False),
    ],
)
def test_who_gets_torch_without_cuda(wish, has_gpu, pip_config, cpu_build):
    assert cpu_torch.suits(wish, has_gpu, pip_config) is cpu_build


def test_a_distribution_that_has_no_wheels_is_refused(monkeypatch):
    monkeypatch.setenv("EMEM_ROS", "Humble")
    with pytest.raises(SetupError, match="only of kilted and jazzy"):
        ros_wheels.distro()


def test_the_bar_follows_what_pip_has_unpacked(tmp_path):
    site = tmp_path / "lib" / "python3.11" / "site-packages"
    (site / "pip-23.dist-info").mkdir(parents=True)
    progress = Progress(tmp_path)
    for line in ("Collecting numpy", "  Downloading numpy.whl", "Collecting tqdm"):
        progress.hear(line)
    assert "downloading: 2 packages" in str(progress)
    progress.hear("Installing collected packages: tqdm, numpy")
    (site / "tqdm-4.dist-info").mkdir()
    assert f"[{'#' * 15}{'.' * 15}] unpacking 1 of 2" in str(progress)
