"""Starts nodes as child processes with no `ros2 launch`, for the demo and the tests."""

from __future__ import annotations

import fcntl
import os
import random
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from emem_ros.common.errors import EmemError

PARENT_VARIABLE = "EMEM_PARENT_PID"  # a node that finds this set ends when that process does
PRIVATE_DOMAINS = range(30, 100)


@dataclass(frozen=True)
class NodeSpec:
    """What `launch_ros.actions.Node` takes. Later `parameters`, each a file or a mapping, override earlier ones."""

    executable: str  # in this package: a module of `emem_ros.nodes`
    parameters: Sequence[Path | Mapping[str, Any]] = ()
    namespace: str = ""
    remappings: Mapping[str, str] = field(default_factory=dict)
    package: str = "emem_ros"
    arguments: Sequence[str] = ()

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.executable}".strip("/")


@contextmanager
def private_domain() -> Iterator[int]:
    """Puts this process and its children in a DDS domain on loopback that no other demo or test run is using."""
    before = dict(os.environ)
    with _unused_domain() as domain:
        for variable in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY"):
            os.environ.pop(variable, None)
        os.environ.update(ROS_DOMAIN_ID=str(domain), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
        os.environ.update(GZ_IP="127.0.0.1", GZ_PARTITION=f"emem_{domain}")
        if os.environ.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        try:
            yield domain
        finally:
            os.environ.clear()
            os.environ.update(before)


@contextmanager
def _unused_domain() -> Iterator[int]:
    for domain in random.SystemRandom().sample(PRIVATE_DOMAINS, len(PRIVATE_DOMAINS)):
        with open(Path(tempfile.gettempdir(), f"emem_ros-{os.getuid()}-domain-{domain}.lock"), "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            yield domain
            return
    raise EmemError("every private DDS domain is taken by another demo or test run")


class Processes:
    """Running nodes, known by `NodeSpec.key`. Each one's output goes to a file in `folder`."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Processes:
        return self

    def __exit__(self, *_: object) -> None:
        for key in reversed(list(self._running)):
            self.stop(key)

    def start(self, *specs: NodeSpec, env: Mapping[str, str] | None = None) -> None:
        variables = {**os.environ, "PYTHONUNBUFFERED": "1", PARENT_VARIABLE: str(os.getpid()), **(env or {})}
        variables.setdefault("ROS_LOG_DIR", str(self._folder / "ros"))
        for spec in specs:
            if spec.key in self._running:
                raise EmemError(f"{spec.key} is already running")
            with open(self._file(spec.key, "log"), "wb") as log:
                self._running[spec.key] = subprocess.Popen(
                    self._command(spec), env=variables, stdin=subprocess.DEVNULL, stdout=log, stderr=log
                )

    def stop(self, key: str, how: signal.Signals = signal.SIGTERM) -> int:
        """Ends a node, and returns its exit status."""
        self._running[key].send_signal(how)
        try:
            return self.wait(key, timeout_s=20.0)
        except subprocess.TimeoutExpired:
            return self.stop(key, signal.SIGKILL)

    def wait(self, key: str, timeout_s: float = 60.0) -> int:
        """Waits for a node to end by itself, and returns its exit status."""
        status = self._running[key].wait(timeout_s)
        del self._running[key]
        return status

    def check(self) -> None:
        """Raises if a node has ended unasked, with its last words."""
        for key, process in self._running.items():
            if process.poll() is not None:
                last_words = "\n".join(self.output(key).splitlines()[-15:])
                raise EmemError(f"{key} ended with status {process.returncode}:\n{last_words}")

    def pid(self, key: str) -> int:
        return self._running[key].pid

    def output(self, key: str) -> str:
        return self._file(key, "log").read_text(errors="replace")

    def _file(self, key: str, suffix: str) -> Path:
        return self._folder / f"{key.replace('/', '.')}.{suffix}"

    def _command(self, spec: NodeSpec) -> list[str]:
        if spec.package == "emem_ros":
            program = [sys.executable, "-c", f"from emem_ros.nodes.{spec.executable} import main; exit(main())"]
        else:
            from ament_index_python.packages import get_package_prefix

            program = [f"{get_package_prefix(spec.package)}/lib/{spec.package}/{spec.executable}"]
        command = [*program, *spec.arguments, "--ros-args", "-r", f"__ns:=/{spec.namespace.strip('/')}"]
        for old, new in spec.remappings.items():
            command += ["-r", f"{old}:={new}"]
        for index, source in enumerate(spec.parameters):
            path = source if isinstance(source, Path) else self._file(spec.key, f"{index}.yaml")
            if not isinstance(source, Path):
                values = {name: str(value) if isinstance(value, Path) else value for name, value in source.items()}
                path.write_text(yaml.safe_dump({"/**": {"ros__parameters": values}}, allow_unicode=True), "utf-8")
            command += ["--params-file", str(path)]
        return command
