"""`./run`, once all is set up."""

import json
import subprocess
from pathlib import Path

import pytest

from bootstrap.python_env import constraints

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
