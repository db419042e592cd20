import os
import uuid
from pathlib import Path

import pytest

from emem_ros.nodes.launching.processes import Processes, private_domain

SHARED = Path(__file__).resolve().parents[2] / "shared"

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
os.environ.setdefault("YOLO_OFFLINE", "true")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def pytest_addoption(parser):
    parser.addoption("--gazebo", action="store_true", help="run the tests that need Gazebo, and only those")


def pytest_collection_modifyitems(config, items):
    wanted = config.getoption("--gazebo")
    config.hook.pytest_deselected(items=[item for item in items if bool(item.get_closest_marker("gazebo")) != wanted])
    items[:] = [item for item in items if bool(item.get_closest_marker("gazebo")) == wanted]


@pytest.fixture(scope="session", autouse=True)
def _apart_from_any_robot(tmp_path_factory):
    """A DDS domain and a ROS home of this run's own."""
    with private_domain():
        os.environ["ROS_HOME"] = str(tmp_path_factory.mktemp("ros_home"))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data, which lies beside the checkout."""
    if not (SHARED / "data").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the recordings in {SHARED}/data")
    return SHARED


@pytest.fixture
def namespace():
    """A ROS namespace that no other test uses."""
    return f"test_{uuid.uuid4().hex[:8]}"


@pytest.fixture
def processes(tmp_path):
    """Starts real nodes, and stops them after the test. Their output is shown if it fails."""
    with Processes(tmp_path / "nodes") as running:
        yield running
    for log in sorted((tmp_path / "nodes").glob("*.log")):
        print(f"--- {log.stem}\n{log.read_text(errors='replace')[-4000:]}")


@pytest.fixture
def ros_node(namespace):
    """A node in the test's namespace that spins on a thread."""
    from emem_ros.nodes.ros.background import background_node

    with background_node(namespace) as node:
        yield node
