"""The story against the real nodes, known only by their topics, services and actions.

The detector is the ground-truth one, inside the real perception node. `./run demo` plays the same with a model.
"""

import math

from emem_ros.msg import Question
from std_msgs.msg import String

from emem_ros.nodes.demo.performance import GROUND_TRUTH, Performance, nodes_for
from emem_ros.nodes.demo.stage import RosStage
from emem_ros.nodes.launching.graph import Options, describe
from emem_ros.sim.narration import Narration
from emem_ros.sim.story import FRAME_TOLERANCE_M, Story
from support.waiting import listen


def stage_for(node, processes):
    stage = RosStage(node, Narration(print), [processes.check])
    stage.wait_until_ready()
    return stage


def test_the_robot_maps_notices_staleness_looks_again_and_asks(processes, ros_node, namespace, tmp_path):
    processes.start(*nodes_for(Performance(tmp_path, detector=GROUND_TRUTH), tmp_path / "home.db", namespace))
    questions, spoken = listen(ros_node, Question, "emem/question"), listen(ros_node, String, "emem/question_text")
    stage = stage_for(ros_node, processes)

    Story(stage).play(with_arm=False)

    [cup] = [belief for belief in stage.memory.what_is_at("desk") if belief.label == "cup"]
    assert cup.color == "red" and math.dist(cup.position, stage.script("where", "red cup").position) < FRAME_TOLERANCE_M
    news = [(change.kind, change.place) for change in stage.changes if change.object == cup.object]
    assert news[:2] == [("appeared", "kitchen table"), ("went_stale", "kitchen table")] and news[-1] == (
        "moved",
        "desk",
    )
    yesterday = min(change.t for change in stage.changes) + 3600
    assert [belief.place for belief in stage.memory.where_was(instance=cup.object, at=yesterday)] == ["kitchen table"]

    assert {change.kind for change in stage.changes if change.label in ("couch", "tv", "dining table")} - {
        "forgotten"  # a double that was merged
    } == {"appeared"}
    assert "vanished" not in {change.kind for change in stage.changes if change.label == "bowl"}

    asked, closed = questions
    assert (asked.label, asked.open, closed.id, closed.open) == ("bottle", True, asked.id, False)
    assert [each.data for each in spoken] == [asked.text]
    assert [(belief.place, belief.status) for belief in stage.memory.where("bottle")] == [("coffee table", "fresh")]


def test_with_no_script_people_move_things_and_the_robot_keeps_up(processes, ros_node, namespace, tmp_path):
    simulator = {"detector": GROUND_TRUTH, "camera.width": 240, "start_hour": 8.0}
    options = Options(sim="home", perception=False, db=str(tmp_path / "home.db"), namespace=namespace)
    processes.start(*describe(options, {"sim_node": simulator}))
    stage = stage_for(ros_node, processes)
    assert stage.ask_robot("survey").succeeded

    stage.script("skip", seconds=4 * 3600.0)
    assert stage.script("where", "red cup").place == "desk"
    moved = "moved", "cup", "desk"
    stage.wait_for(lambda: [each for each in stage.changes if (each.kind, each.label, each.place) == moved], "a move")
    assert "cup" in [belief.label for belief in stage.memory.what_is_at("desk")]
