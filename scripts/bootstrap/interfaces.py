"""Builds this package's interfaces, and stand-ins for the standard ones that are absent.

Each build lands in a folder named after its sources, so a rebuild never touches what a running node has loaded.
"""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from bootstrap import ros_wheels, system
from bootstrap.python_env import sourced_distro
from bootstrap.steps import CACHE, ROOT, Environment, SetupError, call, digest, expose, locked, say, succeeds

CMAKE_LISTS = Path(__file__).with_name("interfaces.cmake")
MANIFEST = """<package format="3">
  <name>{name}</name><version>0.0.0</version><description>Interfaces built by ./run</description>
  <maintainer email="maintainers@example.com">emem_ros</maintainer><license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
"""
HAS_HEADERS = "import os, sysconfig; os.stat(sysconfig.get_path('include') + '/Python.h')"


def set_up(env: Environment, python: str, build: bool) -> bool:
    stand_ins = [path for path in sorted((ROOT / "stand_ins").iterdir()) if path.is_dir()]
    packages = {path.name: path for path in stand_ins if not _is_installed(path.name, env)} | {"emem_ros": ROOT}
    ros = sourced_distro() or ros_wheels.prefix_for(python).name
    files = {name: _interface_files(source) for name, source in packages.items()}
    prefixes = {name: CACHE / "interfaces" / f"{name}-{digest(ros, CMAKE_LISTS, *files[name])}" for name in packages}
    unbuilt = [name for name in reversed(packages) if not (prefixes[name] / "installed").exists()]  # the slowest first
    if unbuilt:
        if not build:
            return False
        from concurrent.futures import ThreadPoolExecutor

        _require_compiler(python)

        def build_one(name: str) -> None:
            own_env = dict(env)
            for needed in _packages_used(files[name]) & packages.keys() - {name}:
                build_one(needed)
                expose(own_env, prefixes[needed])
            _build_once(name, files[name], prefixes[name], own_env, python)

        with ThreadPoolExecutor(2) as pool:  # the generators use one core each
            list(pool.map(build_one, unbuilt))
    for prefix in prefixes.values():
        expose(env, prefix)
    _add_executables_and_launch_files(prefixes["emem_ros"])
    return True


def _interface_files(package: Path) -> list[Path]:
    return sorted(path for kind in ("msg", "srv", "action") for path in package.glob(f"{kind}/*.{kind}"))


def _packages_used(files: list[Path]) -> set[str]:
    return {package for path in files for package in re.findall(r"^\s*(\w+)/", path.read_text("utf-8"), re.MULTILINE)}


def _build_once(name: str, files: list[Path], prefix: Path, env: Environment, python: str) -> None:
    with locked(f"interfaces-{name}"):
        if not (prefix / "installed").exists():
            _build(name, files, prefix, env, python)
            (prefix / "installed").touch()


def _build(name: str, files: list[Path], prefix: Path, env: Environment, python: str) -> None:
    say(f"building the {len(files)} interfaces of {name}")
    shutil.rmtree(prefix, ignore_errors=True)
    source, build = prefix / "work" / name, prefix / "work" / "build"
    for path in files:
        (source / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, source / path.parent.name)
    shutil.copy(CMAKE_LISTS, source / "CMakeLists.txt")
    (source / "package.xml").write_text(MANIFEST.format(name=name))
    settings = {
        "NAME": name,
        "DEPENDENCIES": ";".join(sorted(_packages_used(files) - {name})),
        "PYTHON_ONLY": "OFF" if sourced_distro() else "ON",
        "BUILD_TESTING": "OFF",
        "CMAKE_INSTALL_PREFIX": prefix,
        "Python3_EXECUTABLE": python,
        "PYTHON_EXECUTABLE": python,
    }
    what = f"build the interfaces of {name}"
    call(what, ["cmake", "-S", source, "-B", build, *(f"-D{key}={value}" for key, value in settings.items())], env)
    jobs = str(len(os.sched_getaffinity(0)))
    call(what, ["cmake", "--build", build, "--parallel", jobs, "--target", "install"], env)
    shutil.rmtree(prefix / "work")


def _is_installed(package: str, env: Environment) -> bool:
    prefixes = env.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    return any(Path(prefix, "share/ament_index/resource_index/packages", package).exists() for prefix in prefixes)


def _require_compiler(python: str) -> None:
    missing = system.missing_build_tools() + ([] if succeeds([python, "-c", HAS_HEADERS]) else ["python3-dev"])
    if not system.install(missing):
        raise SetupError(system.advice(missing))


def _add_executables_and_launch_files(prefix: Path) -> None:
    """With these, `./run exec ros2 launch emem_ros ...` starts this checkout's nodes."""
    nodes = [path.stem for path in (ROOT / "emem_ros" / "nodes").glob("*_node.py")]
    copies = {prefix / "lib" / "emem_ros" / name: ROOT / "scripts" / "executable" for name in ["emem", *nodes]}
    copies |= {prefix / "share" / "emem_ros" / "launch" / path.name: path for path in ROOT.glob("launch/*.py")}
    for target, source in copies.items():
        if not target.exists() or target.read_bytes() != source.read_bytes():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)
