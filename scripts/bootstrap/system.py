"""System packages, by their Debian and Ubuntu names. They are installed where that needs no password, else named."""

from __future__ import annotations

import os
import shutil
import sys

from bootstrap.steps import say, succeeds

LIBRARIES = {  # what the Open3D and OpenCV wheels load but do not bring
    "libusb-1.0.so.0": "libusb-1.0-0",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgomp.so.1": "libgomp1",
    "libX11.so.6": "libx11-6",
}
SOFTWARE_RENDERER = {"libEGL_mesa.so.0": "libegl-mesa0 libgl1-mesa-dri"}
BUILD_TOOLS = {"g++": "g++", "cmake": "cmake", "make": "make"}


def missing_libraries(libraries: dict[str, str] = LIBRARIES) -> list[str]:
    load = [sys.executable, "-S", "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])"]
    return [name for library, names in libraries.items() if not succeeds([*load, library]) for name in names.split()]


def missing_build_tools() -> list[str]:
    return [package for program, package in BUILD_TOOLS.items() if not shutil.which(program)]


def install(packages: list[str]) -> bool:
    """Says whether the packages are there now."""
    if not packages:
        return True
    as_root = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=120", "--yes"]
    if not succeeds([*apt, "--version"]):
        return False
    say(f"installing system packages: {' '.join(packages)}")
    command = [*apt, "install", "--no-install-recommends", *packages]
    return succeeds(command) or (succeeds([*apt, "update"]) and succeeds(command))


def advice(packages: list[str]) -> str:
    return f"system packages are missing. On Debian or Ubuntu: sudo apt install {' '.join(packages)}"
