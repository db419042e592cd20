"""ROS 2 from wheels, under a prefix of its own.

Inside the virtual environment, the wheels' `.pth` file would restart every Python once to set the library path.
"""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from bootstrap import pip
from bootstrap.python_env import FITS_THE_WHEELS
from bootstrap.steps import CACHE, ROOT, Environment, SetupError, call, digest, expose, locked, say, succeeds

REQUIREMENTS = {"kilted": "ros-wheels.txt", "jazzy": "ros-wheels-jazzy.txt"}
PRINT_INCLUDES = "import numpy, sysconfig; print(sysconfig.get_path('include')); print(numpy.get_include())"


def distro() -> str:
    name = os.environ.get("EMEM_ROS", "").strip().lower() or "kilted"
    if name not in REQUIREMENTS:
        raise SetupError(f"EMEM_ROS is {name!r}, but there are wheels only of {' and '.join(REQUIREMENTS)}")
    return name


def _requirements() -> Path:
    return ROOT / "requirements" / REQUIREMENTS[distro()]


def prefix_for(python: str) -> Path:
    return CACHE / f"ros-{digest(_requirements(), str(Path(python).resolve()))}"


def set_up(env: Environment, python: str, install: bool) -> bool:
    prefix = prefix_for(python)
    done = prefix / "installed"
    if not done.exists():
        if not install:
            return False
        with locked("ros"):
            if not done.exists():
                _install(prefix, python)
                done.touch()
    expose(env, prefix)
    return True


def _install(prefix: Path, python: str) -> None:
    if not succeeds([python, "-c", FITS_THE_WHEELS]):
        raise SetupError(f"ROS 2's wheels need Python 3.10 to 3.12. Source a ROS 2, or install one and delete {CACHE}")
    say(f"no ROS 2 is sourced: installing {distro().title()} from wheels")
    shutil.rmtree(prefix, ignore_errors=True)
    options = ["--no-warn-script-location", f"--prefix={prefix}", f"--requirement={_requirements()}"]
    pip.install("install ROS 2", python, options, prefix)
    _mend_include_folders(prefix, python)


def _mend_include_folders(prefix: Path, python: str) -> None:
    """The wheels' CMake files name the Python and NumPy headers of the machine that built them."""
    python_headers, numpy_headers = call("find Python's headers", [python, "-c", PRINT_INCLUDES]).splitlines()[-2:]
    for path in prefix.glob("share/**/*.cmake"):
        text = path.read_text("utf-8")
        mended = re.sub(r'/opt/python/[^;"]*/numpy/_?core/include', lambda _: numpy_headers, text)
        mended = re.sub(r'/opt/python/[^;"]*/include/python3\.\d+', lambda _: python_headers, mended)
        if mended != text:
            path.write_text(mended, "utf-8")
