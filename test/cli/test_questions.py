import json
import subprocess
import sys

import pytest

from emem_ros import Detection, Memory, View
from emem_ros.cli.main import main

T = 1767603600.0


@pytest.fixture
def emem(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("EMEM_DB", str(tmp_path / "home.db"))
    with Memory.open(tmp_path / "home.db") as memory:
        phone = Detection("cell phone", place="desk", caption="a black phone\x1b[2J")
        memory.observe(View(T, [phone, Detection("dining table", (5, 0, 0.37), (1, 1, 0.74))]))

    def run(words, status=0):
        assert main(words.split()) == status
        return capsys.readouterr()[bool(status)]

    return run


def test_where_shows_status_age_and_probabilities(emem):
    lines = emem("where cell phone --time 2026-01-05T12:00").splitlines()
    assert lines[0] == "cell phone-1 (black cell phone): stale, last seen 3 hours ago"
    assert lines[1].endswith("%  desk") and lines[2].endswith("%  elsewhere") and "\x1b" not in lines[3]
    assert emem("where giraffe").startswith("No giraffe")


def test_json_is_the_logs_answer(emem):
    assert json.loads(emem("at desk --time latest --json"))["objects"][0]["object"] == "cell phone-1"


def test_a_word_changes_the_present_and_not_the_past(emem):
    assert "sofa" in emem("tell cell_phone sofa --time 2026-01-05T12:00")
    assert "said to be at sofa" in emem("explain cell phone --time latest")
    assert "sofa" not in emem("where-was cell phone --at 2026-01-05T10:00")


def test_stale_leaves_out_the_furniture(emem):
    assert "table" not in (listed := emem("stale --time 2026-01-06T09:00")) and "phone" in listed


def test_forget_and_reset_take_care(emem, tmp_path):
    assert "Did you mean 'cell phone'" in emem("forget cellphone", 2)
    assert "--yes" in emem("reset", 2)
    assert "no memory" in emem(f"reset --yes --db {tmp_path}/other.db", 2) and not (tmp_path / "other.db").exists()
    assert emem("forget cell phone") == "Forgot cell phone-1.\n"
    emem("reset --yes")
    assert emem("stale") == "All 0 objects are fresh.\n"


def test_a_place_takes_the_box_of_the_furniture_that_was_pointed_at(emem):
    emem("place add kitchen table --center 5.2 0.1 0.75 --room kitchen")
    listed = emem("place list")
    assert "kitchen table: surface in kitchen, at (5.00, 0.00, 0.73), 1.00 x 1.00" in listed and "dining" not in listed
    assert "Did you mean 'kitchen table'" in emem("at kitchen tabel", 2)


@pytest.mark.parametrize("words", [["--help"], ["where", "cell phone"]])
def test_questions_load_no_model_and_no_ros(emem, words):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "emem_ros.cli", *words], capture_output=True, text=True
    )
    loaded = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert run.returncode == 0 and "argparse" in loaded and not loaded & {"torch", "open3d", "rclpy", "transformers"}
