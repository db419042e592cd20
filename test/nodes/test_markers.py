from dataclasses import replace

from visualization_msgs.msg import Marker, MarkerArray

from emem_ros.geometry.box import Box
from emem_ros.model.answers import Belief, Candidate, Change
from emem_ros.model.records import Place
from emem_ros.nodes.memory.markers import MarkerPublisher, draw
from support.waiting import listen, wait_until

HERE = (1.0, 2.0, 0.8)
CUP = Belief("cup-1", "cup", "fresh", 0.0, (Candidate("desk", HERE, 1.0),), 0.0, "desk", position=HERE)
BOWL = replace(CUP, object="bowl-1", label="bowl")
SINK = Place("sink", box=Box((4, 4, 0.8), (0.5, 0.5, 0.1)))


def test_a_box_turns_from_green_to_red_as_it_goes_stale():
    ages = [("fresh", 1.0), ("fresh", 0.85), ("suspect", 0.7), ("stale", 0.4)]
    shapes = [draw([replace(CUP, status=status, still_there=p)], [], {}, 0.0) for status, p in ages]
    greenness = [(color := shape["objects", "cup-1", 0].color)[1] - color[0] for shape in shapes]
    assert greenness == sorted(set(greenness), reverse=True)
    assert greenness[0] > 0.5 > -0.5 > greenness[-1]


def test_a_doubted_object_has_its_age_its_chance_and_a_ghost_where_else_it_may_be():
    candidates = (Candidate("desk", HERE, 0.62), Candidate("sink", None, 0.3), Candidate("unmapped", None, 0.08))
    shapes = draw([replace(CUP, status="suspect", still_there=0.62, candidates=candidates)], [SINK], {}, 3 * 3600.0)
    assert shapes["labels", "cup-1", 0].text == "cup-1\n3h/62%"
    assert [shape.position[:2] for key, shape in shapes.items() if key[0] == "ghosts"] == [(4, 4), (4, 4)]


def test_a_move_is_an_arrow_for_a_while():
    moves = {"cup-1": Change(10.0, "moved", "cup-1", "cup", "desk", HERE, "sink")}
    assert draw([CUP], [SINK], moves, 60.0)["moves", "cup-1", 0].points == ((4, 4, 0.9), HERE)
    assert ("moves", "cup-1", 0) not in draw([CUP], [SINK], moves, 86400.0)


def test_only_changes_are_sent_yet_a_late_listener_gets_everything(ros_node, monkeypatch):
    monkeypatch.setattr("emem_ros.nodes.memory.markers.REFRESH_S", 1e9)
    publisher = MarkerPublisher(ros_node, "map")
    early = listen(ros_node, MarkerArray, "emem/markers")
    wait_until(publisher.is_watched)
    for beliefs in ([CUP, BOWL], [replace(CUP, position=(1.001, 2.0, 0.8)), BOWL], [CUP]):
        publisher.show(draw(beliefs, [], {}, 0.0))
    wait_until(lambda: early and early[-1].markers[0].action == Marker.DELETE)
    added = {(marker.ns, marker.id) for marker in early[0].markers[-2:]}
    assert [len(array.markers) for array in early] == [5, 2]
    assert {(marker.ns, marker.id) for marker in early[1].markers} == added

    late = listen(ros_node, MarkerArray, "emem/markers")
    wait_until(lambda: publisher.show(draw([CUP], [], {}, 0.0)) or late)
    assert [marker.action for marker in late[0].markers] == [Marker.DELETEALL, Marker.ADD, Marker.ADD]


def test_a_listener_that_has_cleared_its_markers_gets_them_again(ros_node, monkeypatch):
    monkeypatch.setattr("emem_ros.nodes.memory.markers.REFRESH_S", 0.1)
    publisher, heard = MarkerPublisher(ros_node, "map"), listen(ros_node, MarkerArray, "emem/markers")
    wait_until(lambda: publisher.show(draw([CUP], [], {}, 0.0)) or len(heard) >= 4)
    assert [marker.action for marker in heard[3].markers] == [Marker.DELETEALL, Marker.ADD, Marker.ADD]
