"""The virtual environment. Over a sourced ROS 2 it sees the system's packages, and keeps their NumPy and torch."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from bootstrap import cpu_torch, pip, system
from bootstrap.steps import CACHE, ROOT, Environment, SetupError, call, digest, locked, prepend, say, succeeds

DEMO = ("core", "models", "yolo")  # the lists in requirements/ that each use needs
COMMAND_LINE = (*DEMO, "backends", "agent", "train", "web", "stretch")
EVERYTHING = (*COMMAND_LINE, "dev")
FITS_THE_WHEELS = "import sys; sys.exit(not (3, 10) <= sys.version_info[:2] <= (3, 12))"
LIST_VERSIONS = "from importlib import metadata as m; [print('has', d.name, d.version) for d in m.distributions()]"


def sourced_distro() -> str | None:
    return os.environ.get("ROS_DISTRO") if os.environ.get("AMENT_PREFIX_PATH") else None


def set_up(env: Environment, names: tuple[str, ...]) -> str:
    """Activates the environment in `env`, with these lists of packages in it, and returns its Python."""
    distro = sourced_distro()
    venv = CACHE / (f"venv-{distro}" if distro else "venv")
    python = venv / "bin" / "python"
    unwanted = ("yolo", "backends") if os.environ.get("EMEM_NO_YOLO") else ()
    lists = [ROOT / "requirements" / f"{name}.txt" for name in names if name not in unwanted]
    marks = [venv / f"installed-{path.stem}-{digest(path)}" for path in lists]
    if not all(path.exists() for path in (python, *marks)):
        with locked(venv.name):
            if not (python.exists() and (venv / "bin" / "pip").exists()):
                _create(venv, distro)
            if not all(mark.exists() for mark in marks):
                _install(venv, lists, distro)
                for mark in marks:
                    mark.touch()
    env["VIRTUAL_ENV"] = str(venv)
    prepend(env, "PATH", venv / "bin")
    return str(python)


def constraints(installed: dict[str, str]) -> list[str]:
    """Pins what the system already has: ROS is compiled against its NumPy, and its torch may be a vendor's build."""
    pins = {name: f"{name}=={installed[name]}" for name in ("numpy", "torch", "torchvision") if name in installed}
    if installed.get("numpy", "").startswith(("1.21.", "1.22.")):  # too old for the detectors
        pins["numpy"] = "numpy<2"  # the same binary interface, and only inside this environment
    return list(pins.values())


def _create(venv: Path, distro: str | None) -> None:
    candidates = ["python3", "/usr/bin/python3", "python3.12", "python3.11", "python3.10", sys.executable]
    probe = "import rclpy.node" if distro else FITS_THE_WHEELS
    base = next((python for python in candidates if succeeds([python, "-c", probe])), None)
    if base is None and distro:
        raise SetupError(f"ROS 2 {distro} is sourced, but no Python here can import its rclpy")
    say(f"creating {venv}")
    command = [base or sys.executable, "-m", "venv", "--clear", str(venv)] + ["--system-site-packages"] * bool(distro)
    if not succeeds(command):
        system.install(["python3-venv"])
        call("create a virtual environment (sudo apt install python3-venv)", command)
    if distro:
        listing = call("list the system's packages", [base or sys.executable, "-c", LIST_VERSIONS]).splitlines()
        rows = [line.lower().split() for line in reversed(listing)]  # the first on the path wins
        installed = {row[1]: row[2] for row in rows if len(row) == 3 and row[0] == "has"}
        (venv / "constraints.txt").write_text("\n".join(constraints(installed)) + "\n")


def _install(venv: Path, lists: list[Path], distro: str | None) -> None:
    missing = system.missing_libraries()
    if not system.install(missing):
        say(f"the built-in home and YOLO will not load, because {system.advice(missing)}")
    cpu_torch.install_if_it_suits(venv)
    say(f"installing Python packages: {', '.join(path.stem for path in lists)}")
    options = [f"--requirement={path}" for path in lists]
    if distro:
        options.append(f"--constraint={venv / 'constraints.txt'}")
    pip.install("install the Python packages", venv / "bin" / "python", options, venv)
