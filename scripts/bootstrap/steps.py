"""Set-up steps: each is done once, under a lock, with its progress on standard error."""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "emem_ros"

Environment = dict[str, str]


class SetupError(Exception):
    """A step failed; the message says what to do."""


def say(text: str) -> None:
    print(f"[set-up] {text}", file=sys.stderr, flush=True)


def digest(*parts: str | Path) -> str:
    """A short fingerprint of texts, and of files' names and contents."""
    texts = [f"{part.name}\n{part.read_text('utf-8')}" if isinstance(part, Path) else part for part in parts]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:12]


def prepend(env: Environment, variable: str, *paths: Path) -> None:
    entries = [*map(str, paths), *env.get(variable, "").split(os.pathsep)]
    env[variable] = os.pathsep.join(dict.fromkeys(filter(None, entries)))


def expose(env: Environment, prefix: Path) -> None:
    """Does for an install prefix what sourcing its setup script would."""
    prepend(env, "AMENT_PREFIX_PATH", prefix)
    prepend(env, "CMAKE_PREFIX_PATH", prefix)
    prepend(env, "LD_LIBRARY_PATH", prefix / "lib", *sorted(prefix.glob("lib/python3*/site-packages/ros_*.libs")))
    packages = [*prefix.glob("lib/python3*/*-packages"), *prefix.glob("local/lib/python3*/*-packages")]
    prepend(env, "PYTHONPATH", *packages)


@contextlib.contextmanager
def locked(name: str) -> Iterator[None]:
    """Keeps two `./run`s from doing the same step at once."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another ./run to finish setting up: {name}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def call(
    what: str,
    argv: Sequence[str | Path],
    env: Environment | None = None,
    on_line: Callable[[str], object] = lambda _line: None,
) -> str:
    """Runs a command and returns its output."""
    import subprocess  # slow to import, and a second start never gets here

    lines = []
    with subprocess.Popen(
        argv, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in process.stdout or ():
            lines.append(line)
            on_line(line)
    if process.returncode:
        raise SetupError(f"could not {what}:\n{''.join(lines[-40:])}")
    return "".join(lines)


def succeeds(argv: Sequence[str | Path], env: Environment | None = None) -> bool:
    try:
        call("", argv, env)
    except (SetupError, OSError):
        return False
    return True
