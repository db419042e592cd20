"""The real node, in a process of its own, over DDS."""

import math
import os
import signal
import time

import pytest
from emem_ros.srv import ListObjects
from rclpy.serialization import serialize_message
from rclpy.subscription import Subscription
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose
from visualization_msgs.msg import Marker, MarkerArray

from emem_ros import msg
from emem_ros.cli.main import main
from emem_ros.common.durations import DAY, HOUR
from emem_ros.common.errors import InputError
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Pose
from emem_ros.memory.memory import Memory
from emem_ros.model.records import Correction, Edit, Event, Place, Told, Watch
from emem_ros.model.view import Detection, View
from emem_ros.nodes.memory.client import MemoryUnavailableError, connect
from emem_ros.nodes.ros.calendar import FIRST_SIMULATED_DAY
from emem_ros.nodes.ros.conversions import seconds, to_header, to_point, to_transform, to_vector
from emem_ros.nodes.ros.messages import view_to_message
from emem_ros.nodes.ros.running import LATCHED
from support.memory_rig import ON_THE_DESK, Rig
from support.waiting import listen, wait_until


@pytest.fixture
def rig(ros_node, namespace, processes, tmp_path):
    return Rig(ros_node, namespace, processes, tmp_path)


def test_the_services_answer_as_the_file_does(rig):
    rig.start()
    memory, t = rig.memory, float(int(time.time()) - 600)
    rig.see(t, Detection("cup", ON_THE_DESK, (0.1, 0.1, 0.1), color="red"), Detection("cell phone", (2.3, 0, 0.76)))
    rig.until(lambda: memory.where("cup"))
    memory.add_place(Place("sink", box=Box((5, 5, 0.8), (0.5, 0.5, 0.1))))
    assert [change.kind for change in memory.tell(Told(t + 60, "cup", "sink"))] == ["moved"]
    memory.record(Event(t + 70, "open", "failed", target="drawer", reason="locked"))
    memory.correct(Correction(t + 80, "cup", "sink", "c1"))
    assert memory.where("cup")[0].candidates[0].place == "sink"
    assert memory.where_was("cup", at=t + 30)[0].candidates[0].place == "Desk"

    questions = [
        lambda m: m.where("cup", t + 90),
        lambda m: m.where(t=t + 90, instance="cup-1"),
        lambda m: m.where_was("cup", at=t + 30),
        lambda m: m.what_is_at("sink", t + 90),
        lambda m: m.what_is_stale(t + DAY),
        lambda m: m.objects(t + 90),
        lambda m: m.explain("cup", t + 90),
        lambda m: m.search("the red mug", t + 90),
        lambda m: m.where_to_put("cup", t + 90),
        lambda m: m.events("drawer", t + 90),
        lambda m: m.corrections(t + 90),
        lambda m: m.places(t + 90),
        lambda m: m.sources(),
        lambda m: m.pose_correction(),
        lambda m: m.pose_correction("test", t + 90),
    ]
    with Memory.open(rig.db, read_only=True) as file:
        for ask in questions:
            assert ask(memory)
            assert ask(memory) == ask(file)
    assert memory.scenes() == memory.caption_jobs(5) == []

    markers = listen(rig.node, MarkerArray, "emem/markers")
    rig.until(lambda: markers)
    assert {"objects", "labels", "moves", "places"} <= {marker.ns for marker in markers[0].markers}
    assert [change.object for change in memory.forget("cup")] == ["cup-1"]
    rig.until(lambda: any(marker.action == Marker.DELETE for array in markers for marker in array.markers))
    memory.reset()
    assert memory.objects() == []
    assert {"Desk", "sink"} <= {status.place.name for status in memory.places()}
    assert rig.processes.stop(rig.key, signal.SIGINT) == 0
    wait_until(lambda: [marker.action for marker in markers[-1].markers] == [Marker.DELETEALL])


def test_nonsense_is_refused_or_counted_and_the_node_goes_on(rig):
    rig.start()
    memory, t = rig.memory, time.time()
    for call, complaint in [
        (lambda: memory.where(""), "needs a label"),
        (lambda: memory.explain("unicorn"), "unknown object"),
        (lambda: memory.tell(Told(t + DAY, "cup", "desk")), "ahead of this node's clock"),
        (lambda: memory.record(Event(t, "opne", "failed")), "Did you mean 'open'"),
        (lambda: memory.add_place(Place("shelf", "table")), "unknown kind"),
    ]:
        with pytest.raises(InputError, match=complaint):
            call()

    cup = Detection("cup", ON_THE_DESK)
    rig.see(t + DAY, cup)
    rig.see(t, Detection("cup", (math.nan, 0, 0)))
    rig.see(t, Detection(" ", ON_THE_DESK))
    rig.views.publish(view_to_message(View(t, [cup]), frame="odom"))
    rig.views.publish(msg.View(has_camera=True))
    rig.views.publish(serialize_message(view_to_message(View(t, [cup])))[:40])  # DDS itself drops this one
    rig.see(t, Detection("bowl", ON_THE_DESK))
    rig.until(lambda: rig.figures()["views"] == "1")
    assert rig.figures()["dropped views"] == "5"
    assert [belief.label for belief in memory.objects()] == ["bowl"]


@pytest.mark.skipif(not hasattr(Subscription, "CallbackType"), reason="Humble's rclpy gives no sequence numbers")
def test_a_node_that_is_starved_counts_the_views_that_it_lost(rig):
    rig.start()
    t = time.time() - 3600
    rig.until(lambda: rig.see(t) or rig.memory.sources())
    rig.see(t, Detection("cup", ON_THE_DESK))
    rig.until(lambda: rig.memory.where("cup"))
    (before,) = rig.memory.sources()
    os.kill(rig.processes.pid(rig.key), signal.SIGSTOP)
    try:
        for number in range(1, 1801):
            rig.see(t + number)
    finally:
        os.kill(rig.processes.pid(rig.key), signal.SIGCONT)
    rig.until(lambda: rig.memory.sources()[0].last_view == pytest.approx(t + 1800, abs=0.1))
    lost = 1800 - (rig.memory.sources()[0].views - before.views)
    assert lost > 0
    rig.until(lambda: rig.figures().get("lost views") == str(lost))
    assert "views so far" in rig.processes.output(rig.key)


def test_a_users_own_detections_are_moved_into_the_map_and_vote(rig):
    rig.start()
    lidar = to_transform(Pose.planar(2.0, -0.9, math.pi / 2, 0.8), 0.0, "map", "lidar")
    rig.node.create_publisher(TFMessage, "tf_static", LATCHED).publish(TFMessage(transforms=[lidar]))
    publisher = rig.node.create_publisher(Detection3DArray, "emem/detections_3d", 10)
    found = Detection3D(results=[ObjectHypothesisWithPose()])
    found.results[0].hypothesis.class_id, found.results[0].hypothesis.score = "cup", 0.9
    found.bbox.center.position, found.bbox.size = to_point((1, 0, 0)), to_vector((0.2, 0.1, 0.1))
    stamps = iter(range(int(time.time()) - 50_000, int(time.time()), 3))

    def publish_and_ask():
        publisher.publish(Detection3DArray(header=to_header(next(stamps), "lidar"), detections=[found]))
        return rig.memory.where("cup")

    (cup,) = rig.until(publish_and_ask)
    assert (cup.place, cup.position) == ("Desk", pytest.approx(ON_THE_DESK))
    assert cup.size == pytest.approx((0.1, 0.2, 0.1))
    assert rig.memory.sources()[0].views >= 3


def test_what_was_acknowledged_survives_a_kill_and_the_same_client_goes_on(rig):
    rig.start()
    rig.memory.tell(Told(time.time(), "keys", "desk"))
    rig.memory.add_place(moved := Place("Desk", box=Box((4, 0, 0.73), (1.2, 0.6, 0.04))))
    rig.processes.stop(rig.key, signal.SIGKILL)
    rig.start()
    assert rig.memory.where("keys")[0].place == "Desk"
    assert [status.place for status in rig.memory.places()] == [moved], "the unchanged places file undid it"


def test_a_looping_bag_counts_once_and_makes_no_age_negative(rig):
    recorded = 1_305_031_100.0
    now = rig.run_clock(recorded + 20)
    rig.start(use_sim_time=True)
    rig.until(lambda: rig.memory.now() == recorded + 20)
    stray = Detection("cup", ON_THE_DESK)

    def play(views):
        for second in (10, 15):  # two votes, where three make an object
            rig.see(recorded + second, stray, votes=True)
        rig.until(lambda: int(rig.figures()["views"]) + int(rig.figures()["repeated views"]) == views)

    play(2)
    now[0] = recorded + 16
    rig.until(lambda: seconds(rig.own_reports()[-1].header.stamp) == recorded + 16)
    play(4)
    assert (rig.figures()["repeated views"], rig.memory.objects()) == ("2", [])
    assert rig.memory.now() == recorded + 20


def test_a_simulators_days_go_on_after_a_restart(rig):
    now = rig.run_clock(9 * HOUR)
    rig.start(use_sim_time=True)
    rig.until(lambda: rig.memory.now() == 9 * HOUR)
    rig.see(9 * HOUR, Detection("cell phone", ON_THE_DESK))
    rig.until(lambda: rig.kinds() == ["appeared"])
    now[0] = 20 * HOUR
    rig.until(lambda: rig.kinds() == ["appeared", "went_stale"])
    rig.memory.tell(Told(20 * HOUR, "keys", "desk"))

    rig.processes.stop(rig.key)
    now[0] = 9 * HOUR
    rig.start(use_sim_time=True)
    rig.until(lambda: rig.memory.calendar_offset_s() == FIRST_SIMULATED_DAY + DAY)
    assert rig.memory.where("keys")[0].last_seen == -4 * HOUR
    with connect(rig.namespace) as memory:
        assert memory.where("keys")[0].last_seen == FIRST_SIMULATED_DAY + 20 * HOUR

    rig.processes.stop(rig.key)
    rig.launch()
    assert rig.processes.wait(rig.key) == 2
    assert "runs on simulated time" in rig.processes.output(rig.key)


@pytest.mark.parametrize(
    ("parameters", "complaint"),
    [({}, "one writer"), ({"votes": 0}, "votes must be from"), ({"places_file": "absent.yaml"}, "absent.yaml")],
)
def test_a_fault_at_start_up_is_one_line(rig, parameters, complaint):
    with Memory.open(rig.db):
        rig.launch(**parameters)
        assert rig.processes.wait(rig.key) == 2
    (line,) = rig.processes.output(rig.key).splitlines()
    assert complaint in line


def test_with_no_node_the_client_says_so(namespace):
    with pytest.raises(MemoryUnavailableError, match=f"no memory node serves /{namespace}/"), connect(namespace, 0.2):
        pass


def test_recording_is_paused_through_the_node_and_a_late_view_from_the_pause_is_dropped(rig, capsys):
    rig.start()
    assert main(["recording", "pause", "--db", str(rig.db)]) == 0 and "is paused" in capsys.readouterr().out
    during = time.time()
    rig.memory.resume_recording()
    for label, t in (("diary", during), ("book", time.time())):
        rig.views.publish(view_to_message(View(t, [Detection(label, place="desk")])))
    wait_until(lambda: rig.memory.where("book"), processes=rig.processes)
    assert rig.memory.where("diary") == []


def test_a_long_question_holds_up_no_other(rig):
    with Memory.open(rig.db) as memory, memory.batch():
        for bay in range(30):
            found = [Detection("cup", (9.0 + bay, row, 0.8), instance=f"cup {bay} {row}") for row in range(100)]
            memory.observe(View(time.time() - 9 * DAY + bay, found))
    rig.start()
    client = rig.node.create_client(ListObjects, "emem/objects")
    rig.until(lambda: client.service_is_ready() and rig.memory.sources())
    everything = client.call_async(ListObjects.Request())
    rig.memory.tell(Told(time.time(), "keys", "desk"))
    assert len(rig.memory.where("keys")) == 1 and len(rig.memory.what_is_stale(limit=3)) == 3
    assert not everything.done()
    rig.until(everything.done)
    assert len(everything.result().objects) >= 3000
    with pytest.raises(InputError, match="label"):
        rig.memory.where(" ")


def test_a_watch_is_announced_once_and_kept_for_a_client_that_was_away(rig):
    rig.start()
    memory, t, notices = rig.memory, float(int(time.time()) - 600), listen(rig.node, msg.Notice, "emem/notices")
    rig.see(t, Detection("pills", ON_THE_DESK), inspected=["desk"])
    rig.until(lambda: memory.where("pills"))
    watch = memory.add_watch(Watch("leaves", "pills", "desk"))
    assert memory.is_clear("desk", t + 1).probability < 0.1

    for later in (60, 120):
        rig.see(t + later, inspected=["desk"])
    rig.until(lambda: notices and memory.is_clear("desk", t + 121).probability > 0.9)
    assert [notice.watch for notice in memory.notices()] == [watch]
    assert [notice.sentence for notice in notices] == [memory.notices()[0].sentence]
    assert [(each.kind, each.from_place) for each in memory.what_changed(t + 1)] == [("vanished", "Desk")]
    assert "pills" in memory.reply("what is missing?").sentence
    memory.remove_watch(watch.id)
    assert memory.watches() == []


def test_an_edit_and_its_undoing_go_over_the_services(rig):
    rig.start()
    memory, t = rig.memory, float(int(time.time()) - 600)
    rig.see(t, Detection("cup", ON_THE_DESK))
    rig.until(lambda: memory.where("cup"))
    memory.edit(Edit(t + 1, "edit", ("cup-1",), "my mug"))
    assert [belief.object for belief in memory.where(instance="cup-1")] == ["my mug"]
    memory.undo()
    assert [belief.object for belief in memory.where("cup")] == ["cup-1"]
    with pytest.raises(InputError, match="cup-1"):
        memory.edit(Edit(t + 2, "gone", ("cup-7",)))
