"""Fast DDS 3 runs its type lookup on threads of its own, so their names show whether it is on."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.ros.middleware import FORMER_PROFILE_VARIABLE, PROFILE_VARIABLE, use_shipped_profile
from support.planner_graph import memory_spec
from support.waiting import wait_until

CLIENT = """
from pathlib import Path
from emem_ros.nodes.ros.background import background_node
with background_node():
    print(*(file.read_text() for file in Path("/proc/self/task").glob("*/comm")))
"""


def runs_dds_with_no_type_lookup(threads):
    return "dds.ev" in threads and "dds.tls" not in threads


def test_a_node_waits_for_no_type_lookup(processes, ros_node, namespace, tmp_path):
    processes.start(spec := memory_spec(tmp_path, namespace), env={PROFILE_VARIABLE: ""})
    wait_until(RemoteMemory(ros_node).is_ready, processes=processes)
    names = Path(f"/proc/{processes.pid(spec.key)}/task").glob("*/comm")
    assert runs_dds_with_no_type_lookup("".join(file.read_text() for file in names))


def test_nor_does_a_client():
    env = os.environ | {PROFILE_VARIABLE: ""}
    assert runs_dds_with_no_type_lookup(subprocess.check_output([sys.executable, "-c", CLIENT], env=env, text=True))


@pytest.mark.parametrize("variable", [PROFILE_VARIABLE, FORMER_PROFILE_VARIABLE])
def test_a_users_own_profile_stands(monkeypatch, variable):
    monkeypatch.delenv(PROFILE_VARIABLE, raising=False)
    monkeypatch.setenv(variable, "mine.xml")
    before = dict(os.environ)
    use_shipped_profile()
    assert dict(os.environ) == before
