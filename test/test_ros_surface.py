"""The documents that list the ROS surface say what the code does."""

import re

from emem_ros.common.resources import resource
from emem_ros.nodes.launching.graph import launch_arguments
from emem_ros.nodes.memory.services import SERVICES
from tools.parameter_list import listing

RENEW = "./run exec python -m tools.parameter_list > config/parameters.yaml"


def first_cells(heading):
    section = resource("docs/ros.md").read_text("utf-8").split(f"# {heading}\n")[1].split("\n#")[0]
    return set(re.findall(r"^\| `([\w/]+)`", section, re.MULTILINE))


def test_the_parameter_list_is_up_to_date():
    assert resource("config/parameters.yaml").read_text("utf-8") == listing(), f"run: {RENEW}"


def test_the_manual_has_every_launch_argument():
    assert first_cells("Launch arguments") == {name for name, _, _ in launch_arguments()}


def test_the_manual_has_every_service_of_the_memory():
    assert first_cells("Services") == {f"emem/{name}" for name in (*SERVICES, "calendar", "deliver")}
