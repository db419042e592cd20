import dataclasses
import math

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from emem_ros import msg
from emem_ros.common.errors import InputError
from emem_ros.geometry.box import Box
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Pose
from emem_ros.model.answers import Belief, Candidate, Relation, State
from emem_ros.model.client import MemoryClient
from emem_ros.model.view import Camera, Detection, Embedding, Picture, View
from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.memory.services import SERVICES
from emem_ros.nodes.ros import messages
from emem_ros.nodes.ros.conversions import seconds, to_stamp

DEPTH_M = np.array([[1.0, np.nan, 2.5], [0.5, 0.75, 4.0]], np.float32)
CUP = Detection(
    "cup",
    tuple(np.float32([1, 2, 0.75])),  # NumPy's scalars are what ROS's field checks refuse
    (0.1, 0.1, 0.12),
    yaw=0.0,
    score=np.float32(0.5),
    box_px=tuple(np.arange(4)),
    truncated=np.bool_(True),
    other_labels={"bowl": np.float32(0.25)},
    supports=(Box((1, 2, 0.7), (1, 1, 0.02), 0.5),),
)


def over_the_wire(message):
    return deserialize_message(serialize_message(message), type(message))


def frame():
    camera = Camera(Pose((1, 2, 3)), Intrinsics(500, 500, 320, 240, 640, 480), DEPTH_M, 0.02)
    picture = Picture(b"\xff\xd8\x00", Embedding("model", np.array([0.6, 0.8])))
    return View(1767261600.25, [CUP, Detection("杯子")], "head", ["desk"], camera, frozenset({"cup"}), picture)


@pytest.mark.parametrize("name", [name for name in messages.RECORD_TYPES if name != "View"])
def test_each_message_has_the_fields_of_its_dataclass(name):
    on_the_wire = {field for field in getattr(msg, name).get_fields_and_field_types() if not field.startswith("has_")}
    on_the_wire |= {"robot"} if name == "Event" else set()  # it travels in RecordRobotEvent, and is not stored
    assert on_the_wire == {field.name for field in dataclasses.fields(messages.RECORD_TYPES[name])}


def test_every_method_of_the_protocol_has_a_service_and_a_remote_call():
    methods = {name for name in vars(MemoryClient) if not name.startswith("_")}
    assert methods == {service.method or name for name, service in SERVICES.items()}
    assert methods <= set(vars(RemoteMemory))


def test_a_frame_arrives_as_it_was_sent():
    got = messages.view_from_message(over_the_wire(messages.view_to_message(frame())))
    assert (got.t, got.source, got.inspected, got.labels) == (1767261600.25, "head", ("desk",), {"cup"})
    assert got.detections == (CUP, Detection("杯子"))
    assert (got.camera.pose, got.camera.intrinsics) == (frame().camera.pose, frame().camera.intrinsics)
    np.testing.assert_array_equal(got.camera.depth_m, DEPTH_M)
    assert got.picture.jpeg == b"\xff\xd8\x00"
    assert got.picture.embedding.similarity(frame().picture.embedding) == pytest.approx(1)


@pytest.mark.parametrize("labels", [None, frozenset()])
def test_a_detector_that_knows_nothing_differs_from_one_that_is_not_known(labels):
    assert messages.view_from_message(messages.view_to_message(View(5.0, labels=labels))).labels == labels


def test_a_belief_from_before_the_simulator_started_keeps_its_times():
    candidates = (Candidate("desk", (1, 2, 3), 0.6), Candidate(None, None, 0.3))
    details = {"relations": (Relation("on", "desk"),), "states": (State("open", 900.5, False, "e1"),), "scene": 0}
    belief = Belief("cup-1", "cup", "stale", 400.25, candidates, 0.1, validity_s=math.inf, **details)
    message = over_the_wire(messages.to_message(belief, offset_s=1000.0))
    assert seconds(message.last_seen) == -599.75
    assert messages.from_message(message, offset_s=1000.0) == belief


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda view: setattr(view.detections[0].position, "x", math.nan), "detections: position"),
        (lambda view: setattr(view.detections[0], "score", math.nan), "score: not a number"),
        (lambda view: setattr(view.camera.depth_m, "width", 4), "depth_m: expected a 32FC1"),
        (lambda view: setattr(view.camera.pose.orientation, "w", 0.0), "not a pose"),
        (lambda view: setattr(view.camera.intrinsics, "fx", 0.0), "focal length"),
        (lambda view: view.picture.embedding.vector.append(math.inf), "vector: not finite"),
    ],
)
def test_a_malformed_view_is_refused_by_field(spoil, complaint):
    message = messages.view_to_message(frame())
    spoil(message)
    with pytest.raises(InputError, match=complaint):
        messages.view_from_message(message)


def test_a_time_that_no_stamp_can_hold_is_refused():
    with pytest.raises(InputError, match="does not fit"):
        to_stamp(1e12)
