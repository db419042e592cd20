"""The launch file and RViz's file load, and fit the nodes."""

import importlib.util
import runpy
import sys
from types import SimpleNamespace

import pytest
import yaml

from emem_ros.common.resources import resource
from emem_ros.io.camera_file import read_camera
from emem_ros.nodes.launching.graph import Options, describe

LAUNCH_FILE = str(resource("launch/bringup.launch.py"))
PRESETS = sorted(path.stem for path in resource("config/cameras").glob("*.yaml"))


def recorder(*arguments, **options):
    return SimpleNamespace(given=arguments, **options)


@pytest.fixture
def launched(monkeypatch):
    """No registry has ROS 2's `launch`, so each of its classes is stood in for by a record of its arguments."""
    names = "DeclareLaunchArgument OpaqueFunction TimerAction Node ParameterValue ProcessExited Action LaunchContext"
    stand_in = SimpleNamespace(**dict.fromkeys(names.split(), recorder), LaunchDescription=list)
    for module in ("", ".actions", ".events.process", "_ros.actions", "_ros.parameter_descriptions"):
        monkeypatch.setitem(sys.modules, f"launch{module}", stand_in)

    def nodes(**words):
        *arguments, opaque = runpy.run_path(LAUNCH_FILE)["generate_launch_description"]()
        defaults = {each.given[0]: each.default_value for each in arguments}
        return {node.executable: node for node in opaque.function(recorder(launch_configurations=defaults | words))}

    return nodes


@pytest.fixture(scope="module")
def rviz():
    return yaml.safe_load(resource("rviz/emem.rviz").read_text("utf-8"))["Visualization Manager"]


def topic_of(items, kind):
    [item] = [each for each in items if each["Class"] == f"rviz_default_plugins/{kind}"]
    return item["Topic"]["Value"]


def test_the_launch_file_starts_the_nodes_with_typed_parameters(launched):
    nodes = launched(camera="realsense", robot="tiago", namespace="one", rviz="true")
    assert list(nodes) == ["perception_node", "memory_node", "planner_node", "rviz2"]
    assert {node.namespace for node in nodes.values()} == {"one"}
    topic = nodes["perception_node"].parameters[0]["color_topic"]
    assert (topic.given, topic.value_type) == (("camera/camera/color/image_raw",), str)
    assert nodes["planner_node"].parameters[0]["head_joints"].value_type.__args__ == (str,)


def test_it_restarts_a_node_that_was_killed_and_not_one_that_gave_up(launched):
    restart, running = launched()["memory_node"].on_exit, recorder(is_shutdown=False)
    [timer] = restart(recorder(returncode=-9), running)
    assert timer.actions[0].executable == "memory_node"
    assert (
        restart(recorder(returncode=2), running) == restart(recorder(returncode=-2), recorder(is_shutdown=True)) == []
    )


@pytest.mark.skipif(importlib.util.find_spec("launch_ros") is None, reason="needs an installed ROS 2")
def test_the_real_launch_loads_it():
    from launch import LaunchContext

    *arguments, opaque = runpy.run_path(LAUNCH_FILE)["generate_launch_description"]().entities
    context = LaunchContext()
    for argument in arguments:
        argument.execute(context)
    assert [node.node_executable for node in opaque.execute(context)] == [
        each.executable for each in describe(Options())
    ]


@pytest.mark.parametrize("camera", ["", *PRESETS])
def test_rviz_shows_the_camera_that_perception_watches(rviz, camera):
    remappings = describe(Options(camera=camera, rviz=True))[-1].remappings
    shown = topic_of(rviz["Displays"], "Image")
    assert remappings.get(shown, shown) == read_camera(camera)[0].color_topic


def test_rviz_shows_the_memory_and_publishes_clicks(rviz):
    assert topic_of(rviz["Displays"], "MarkerArray") == "emem/markers"
    assert topic_of(rviz["Tools"], "PublishPoint") == "clicked_point"
    assert "<exec_depend>rviz2<" in resource("package.xml").read_text("utf-8")
