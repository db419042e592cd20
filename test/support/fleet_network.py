"""Computers for a fleet: network namespaces that are wired to each other and to nothing else, each with its clock."""

import shutil
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

from emem_ros.nodes.launching.processes import Processes

BASE = "base"  # the memory's computer, which holds the switch
FAKETIME = next(
    (path for lib in ("lib", "lib/*") for path in Path("/usr").glob(f"{lib}/faketime/libfaketimeMT.so.1")), None
)
DDS = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",  # which ends at these namespaces
    "ROS_LOCALHOST_ONLY": "0",
    "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4",  # shared memory would get around a cut
}


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True, text=True)


def why_no_network():
    if not (shutil.which("ip") and FAKETIME):
        return "needs Debian's iproute2 and libfaketime"
    try:
        with network(["probe"]):
            return None
    except subprocess.CalledProcessError as error:
        return f"cannot make network namespaces (that takes root): {error.stderr.strip()}"


class Network:
    def __init__(self):
        self._prefix = f"emem-{uuid.uuid4().hex[:8]}-"
        self.hosts = []

    def name(self, host):
        return self._prefix + host

    def add(self, host):
        ip("netns", "add", self.name(host))
        self.hosts.append(host)
        here, base = ("-n", self.name(host)), ("-n", self.name(BASE))
        if host == BASE:
            ip(*here, "link", "add", "name", "eth0", "type", "bridge", "mcast_snooping", "0")
        else:
            ip(*base, "link", "add", "name", host, "type", "veth", "peer", "name", "eth0", "netns", self.name(host))
            ip(*base, "link", "set", "dev", host, "master", "eth0", "up")
        ip(*here, "address", "add", f"192.0.2.{len(self.hosts)}/24", "dev", "eth0")
        for device in ("lo", "eth0"):
            ip(*here, "link", "set", "dev", device, "up")
        ip(*here, "route", "add", "224.0.0.0/4", "dev", "eth0")

    def cut(self, host):
        ip("-n", self.name(BASE), "link", "set", "dev", host, "down")

    def restore(self, host):
        ip("-n", self.name(BASE), "link", "set", "dev", host, "up")


@contextmanager
def network(robots):
    wires = Network()
    try:
        for host in (BASE, *robots):
            wires.add(host)
        yield wires
    finally:
        for host in wires.hosts:
            ip("netns", "delete", wires.name(host))


class Computer(Processes):
    """Starts nodes in a namespace. With `skew_s`, they read a wall clock that is so far ahead."""

    def __init__(self, folder, netns, skew_s=None):
        super().__init__(folder)
        self.folder, self._netns = folder, netns
        self._variables = DDS | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        if skew_s is not None:
            self.set_clock(skew_s)
            self._variables |= {"LD_PRELOAD": FAKETIME, "FAKETIME_TIMESTAMP_FILE": folder / "skew"}
            self._variables |= {"FAKETIME_CACHE_DURATION": 1, "FAKETIME_DONT_FAKE_MONOTONIC": 1}
            self._variables |= {"FAKETIME_FORCE_MONOTONIC_FIX": 0, "NO_FAKE_STAT": 1}

    def set_clock(self, skew_s):
        self.skew_s = skew_s
        replace_text(self.folder / "skew", f"{skew_s:+}")

    def _command(self, spec):
        python, option, _, *arguments = super()._command(spec)
        module = "support.fleet_robot" if spec.executable == "robot" else f"emem_ros.nodes.{spec.executable}"
        program = (
            # libfaketime 0.9.10 breaks the absolute clock_nanosleep that is behind time.sleep since Python 3.11.
            "import select, sys, time; time.sleep = lambda s: select.select([], [], [], s);"
            f"sys.path.append({str(Path(__file__).parents[1])!r}); from {module} import main; exit(main())"
        )
        variables = [f"{name}={value}" for name, value in self._variables.items()]
        return ["ip", "netns", "exec", self._netns, "env", *variables, python, option, program, *arguments]


def replace_text(path, text):
    """A reader sees all of the old text or all of the new."""
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)
