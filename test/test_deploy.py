"""The systemd units, as far as they can be tried with no systemd running."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from emem_ros import Memory, Told

DEPLOY = Path(__file__).resolve().parents[1] / "deploy"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_finds_no_fault_in_the_units():
    units = [*DEPLOY.glob("*.service"), *DEPLOY.glob("*.timer")]
    verified = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert verified.returncode == 0 and "emem" not in verified.stderr, verified.stderr


def test_the_backup_unit_makes_a_backup_with_the_shipped_settings(tmp_path):
    settings = (DEPLOY / "emem_ros.env").read_text().replace("/home/robot", str(tmp_path))
    env = dict(re.findall(r"^(\w+)=(.*)", settings, re.MULTILINE))
    programs = tmp_path / "programs"
    files = {
        Path(env["EMEM_VENV"], "bin", "activate"): "",
        Path(env["EMEM_WORKSPACE"], "install", "setup.bash"): f'PATH="{programs}:$PATH"',
        programs / "ros2": f'#!/bin/sh\nshift 3\nexec "{sys.executable}" -m emem_ros.cli "$@"',  # as `ros2 run` does
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True)
        path.write_text(text)
        path.chmod(0o755)
    with Memory.open(tmp_path / "emem" / "home.db") as memory:
        memory.tell(Told(1767603600, "cup", "desk"))
        [script] = re.findall(r"ExecStart=/bin/bash -c '(.*)'", (DEPLOY / "emem-backup.service").read_text())
        env = os.environ | env | {"ROS_HOME": str(tmp_path), "EMEM_DB": ""}
        subprocess.run(["bash", "-c", script.replace("$$", "$")], env=env, check=True)
    [backup] = Path(env["EMEM_BACKUPS"]).iterdir()
    with Memory.open(backup, read_only=True) as copy:
        assert copy.where("cup")[0].place == "desk"
