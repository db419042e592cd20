"""`emem place add` beside a robot: from an RViz click, or from the camera's view."""

import pytest
from geometry_msgs.msg import PointStamped

from emem_ros import Memory
from emem_ros.cli.main import main
from emem_ros.nodes.ros.conversions import to_header, to_point
from emem_ros.nodes.ros.messages import view_to_message
from support.solids import TABLE, camera
from support.tabletop import Tabletop


def repeat(node, topic, message):
    publisher = node.create_publisher(type(message), topic, 1)
    node.create_timer(0.1, lambda: publisher.publish(message))


def added(tmp_path, namespace, *flags):
    assert main(["place", "add", "desk", "--db", str(tmp_path / "home.db"), "--namespace", namespace, *flags]) == 0
    with Memory.open(tmp_path / "home.db") as memory:
        [status] = memory.places()
    return status.place


def test_the_surface_in_the_middle_of_the_view_is_measured(ros_node, namespace, tmp_path):
    view = view_to_message(Tabletop({}).view(camera(eye=(0.0, 0.0, 1.5), target=(1.5, 0.0, 0.75))))
    repeat(ros_node, "emem/views", view)
    box = added(tmp_path, namespace).box
    assert box.center == pytest.approx(TABLE.center, abs=0.08)
    assert sorted(box.size[:2]) == pytest.approx(TABLE.size[:2], abs=0.15)


def test_a_click_names_a_container(ros_node, namespace, tmp_path):
    repeat(ros_node, "clicked_point", PointStamped(header=to_header(0.0, "map"), point=to_point((1, 2, 0.5))))
    place = added(tmp_path, namespace, "--click", "--kind", "container")
    assert (place.kind, place.box.center) == ("container", (1, 2, 0.5))


def test_a_click_in_another_frame_is_refused(ros_node, namespace, tmp_path, capsys):
    repeat(ros_node, "clicked_point", PointStamped(header=to_header(0.0, "odom")))
    assert main(["place", "add", "desk", "--click", "--db", str(tmp_path / "home.db"), "--namespace", namespace]) == 2
    assert "Fixed Frame" in capsys.readouterr().err
