"""How soon `emem --help` and `emem where` answer, and whether they load any of the heavy libraries."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from emem_ros.common.errors import EmemError
from emem_ros.lab.speed.memory_hall import singular_label
from emem_ros.lab.speed.memory_scale import large_hall
from emem_ros.lab.speed.timing import Figure, Options

HEAVY = frozenset({"torch", "open3d", "rclpy", "rosidl_parser", "transformers", "ultralytics"})


def figures(options: Options) -> Iterator[Figure]:
    hall = large_hall(options)
    with tempfile.TemporaryDirectory() as folder:
        where = ["where", singular_label(0), "--db", str(hall.copy_into(Path(folder)))]
        for what, words in (("emem --help", ["--help"]), (f"emem where, with {hall.objects:,} objects,", where)):
            loaded = sorted(HEAVY & _packages_loaded(words))
            taken_s = min(_seconds(words, options) for _ in range(1 if options.quick else 5))
            detail = ", ".join([*loaded, f"it takes {taken_s:.2f} s"])
            yield Figure(f"{what} loads", len(loaded), "of torch, Open3D, ROS and their like", detail, at_most=0)


def _emem(words: Sequence[str], *python_options: str) -> str:
    ended = subprocess.run([sys.executable, *python_options, "-m", "emem_ros.cli", *words], capture_output=True)
    errors = ended.stderr.decode(errors="replace")
    if ended.returncode:
        raise EmemError(f"emem {' '.join(words)} failed: {errors[-500:]}")
    return errors


def _packages_loaded(words: Sequence[str]) -> set[str]:
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in _emem(words, "-X", "importtime").splitlines()}


def _seconds(words: Sequence[str], options: Options) -> float:
    def clock() -> float:
        return os.times().children_user + os.times().children_system if options.cpu_time else time.perf_counter()

    began = clock()
    _emem(words)
    return clock() - began
