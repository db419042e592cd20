"""Gazebo: the one that is installed, or else one from conda-forge."""

from __future__ import annotations

import shlex
import shutil
from pathlib import Path

from bootstrap import system
from bootstrap.steps import CACHE, Environment, SetupError, call, locked, prepend, say, succeeds

PACKAGES = ["gz-sim9", "gz-transport14-python", "gz-msgs11-python", "gz-tools", "numpy", "pyyaml", "typing_extensions"]
PRINT_VERSION = "import sys; print('%d.%d' % sys.version_info[:2])"
WRAPPER = """#!/usr/bin/env bash
export CONDA_PREFIX={prefix}
export PATH=$CONDA_PREFIX/bin:$PATH
for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done
exec "$CONDA_PREFIX/bin/{program}" "$@"
"""


def set_up(env: Environment, python: str) -> None:
    """Puts `gz` on the path, and with a Gazebo from conda-forge also `gz-python`, which has its bindings."""
    prefix = CACHE / "gazebo"
    wrappers = prefix / "wrappers"
    if shutil.which("gz") and succeeds(["gz", "sim", "--versions"]):
        return
    with locked("gazebo"):
        if not (wrappers / "gz").exists():
            _install(prefix, python)
            wrappers.mkdir(exist_ok=True)
            for name, program in (("gz-python", "python"), ("gz", "gz")):
                (wrappers / name).write_text(WRAPPER.format(prefix=shlex.quote(str(prefix)), program=program))
                (wrappers / name).chmod(0o755)
    prepend(env, "PATH", wrappers)


def _install(prefix: Path, python: str) -> None:
    conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if conda is None:
        raise SetupError(
            "Gazebo is not installed. With ROS 2 Jazzy or newer: sudo apt install ros-$ROS_DISTRO-ros-gz. "
            "Or install micromamba, and ./run will get Gazebo from conda-forge."
        )
    missing = system.missing_libraries(system.SOFTWARE_RENDERER)
    if not system.install(missing):
        say(f"with no GPU, Gazebo's camera will not work, because {system.advice(missing)}")
    say("installing Gazebo from conda-forge (3 GB)")
    version = call("ask Python's version", [python, "-c", PRINT_VERSION]).split()[-1]  # the bridge imports rclpy too
    verb = "install" if (prefix / "conda-meta" / "history").exists() else "create"
    channel = ["--override-channels", "--channel", "conda-forge"]
    call("install Gazebo", [conda, verb, "--yes", "--prefix", prefix, *channel, f"python={version}", *PACKAGES])
