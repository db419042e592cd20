"""`emem demo` as a user runs it, with the ground-truth detector in place of a model."""

import os
import signal
import subprocess
import sys

import pytest
from PIL import Image

from emem_ros.cli.main import main
from emem_ros.memory.memory import Memory


@pytest.fixture
def demo(tmp_path):
    """Starts the command as a terminal would, in a process group of its own."""
    started = []

    def start(detector):
        command = [sys.executable, "-m", "emem_ros.cli", "demo", "--detector", detector, "--out", str(tmp_path)]
        command = ["env", "--default-signal=INT", *command]  # a shell's background jobs inherit it as ignored
        piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        started.append(subprocess.Popen(command, start_new_session=True, **piped))
        return started[-1]

    yield start
    for process in started:
        process.terminate()
        process.communicate()


def finish(process):
    """Its output, once it and every node that it started have ended."""
    output, _ = process.communicate(timeout=900)
    print(output)
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    return output


def test_the_whole_story_happens_and_is_drawn(demo, tmp_path):
    process = demo("ground_truth")
    output = finish(process)
    assert process.returncode == 0
    assert "ground-truth detector" in output and "6/6 Tidy by a learned rule" in output and "8 checks held" in output
    with Image.open(tmp_path / "demo.gif") as animation, Image.open(tmp_path / "demo.png") as checks:
        assert animation.n_frames > 50 and checks.size == (2 * animation.width, 4 * animation.height)
    with Memory.open(tmp_path / "memory.db") as memory:
        assert [belief.place for belief in memory.where("cup")] == ["right drawer"] * 2


def test_ctrl_c_in_mid_task_leaves_no_process(demo):
    process = demo("ground_truth")
    assert any("Surveying" in line for line in process.stdout)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in finish(process)
    assert process.returncode == 130


def test_a_failure_names_its_cause_and_the_logs(demo, tmp_path):
    process = demo(str(tmp_path / "no_such_weights.pt"))
    output = finish(process)
    assert process.returncode == 1
    assert (
        "did not happen" in output and "no_such_weights.pt" in output and f"logs are in {tmp_path / 'logs'}" in output
    )


def test_gazebo_has_no_ground_truth_detector(capsys):
    assert main(["demo", "--sim", "gazebo", "--detector", "ground_truth"]) == 2
    assert "built-in home only" in capsys.readouterr().err
