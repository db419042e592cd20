"""The wheel, installed far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
NOT_SOURCES = shutil.ignore_patterns(
    ".*", "__pycache__", "build", "install", "log", "out", "test", "docs", "*.egg-info"
)
LOG = [
    {"type": "place", "name": "desk", "center": [2, 0, 0.73], "size": [1.2, 0.6, 0.04]},
    {"type": "view", "t": 1767261600, "detections": [{"label": "cup", "position": [2, 0.1, 0.8]}]},
    {"type": "query", "t": 1767261660, "id": "q", "ask": "search", "text": "the mug"},
]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    shutil.copytree(ROOT, folder / "source", ignore=NOT_SOURCES)
    pip("wheel", "--no-build-isolation", "--wheel-dir", folder, folder / "source")
    shutil.rmtree(folder / "source")
    return next(folder.glob("*.whl"))


def pip(command, *arguments):
    options = ["--quiet", "--no-deps", "--no-index", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", command, *options, *arguments], check=True, env=without_the_checkout())


def without_the_checkout():
    return {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "LD_LIBRARY_PATH")}


def files_in(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*"))
    return {str(path.relative_to(ROOT)) for path in paths if path.is_file() and "__pycache__" not in path.parts}


def test_the_wheel_has_every_file_that_the_code_reads_and_the_licences(wheel):
    packed = set(zipfile.ZipFile(wheel).namelist())
    assert files_in("emem_ros") <= packed
    assert {f"emem_ros/share/{path}" for path in files_in("config", "rviz", "worlds")} <= packed
    assert {"LICENSE", "NOTICE"} <= {Path(name).name for name in packed}


def test_installed_from_the_wheel_with_no_ros_it_replays_a_log_and_answers(wheel, tmp_path):
    pip("install", "--no-compile", "--target", tmp_path / "site", wheel)
    (tmp_path / "day.jsonl").write_text("".join(json.dumps(line) + "\n" for line in LOG))
    command = [tmp_path / "site" / "bin" / "emem-ros", "replay", "day.jsonl"]
    env = without_the_checkout() | {"PYTHONPATH": str(tmp_path / "site")}
    answer = json.loads(subprocess.run(command, cwd=tmp_path, env=env, check=True, stdout=subprocess.PIPE).stdout)
    assert [(each["label"], each["candidates"][0]["place"]) for each in answer["objects"]] == [("cup", "desk")]
    for words in (["robot", "find", "cup"], ["answer"], ["do", "fetch the cup"], ["place", "add", "desk"], ["doctor"]):
        ended = subprocess.run(
            [command[0], *words], env=env | {"ROS_HOME": str(tmp_path)}, capture_output=True, text=True
        )
        assert (ended.returncode, ended.stderr.count("\n"), "needs ROS" in ended.stderr) == (2, 1, True), ended.stderr
