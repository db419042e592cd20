"""Starts memory nodes in a blink, by forking a process that has done the imports. Each line of input is a command."""

import json
import os
import signal
import sys

from emem_ros.nodes.launching.processes import PARENT_VARIABLE
from emem_ros.nodes.memory_node import MemoryNode
from emem_ros.nodes.ros.running import run_node

if __name__ == "__main__":
    os.environ[PARENT_VARIABLE] = str(os.getpid())
    while line := sys.stdin.readline():
        if (child := os.fork()) == 0:
            os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
            os._exit(run_node(MemoryNode, json.loads(line)))
        sys.stdin.readline()
        os.kill(child, signal.SIGKILL)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
