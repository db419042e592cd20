"""The planner and memory nodes as processes, against real action servers over DDS."""

import math
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from action_msgs.msg import GoalStatus
from emem_ros.action import FetchObject, FindObject, PutAway
from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient
from std_msgs.msg import String

from emem_ros.common.errors import InputError
from emem_ros.model.records import Told
from emem_ros.nodes.launching.processes import NodeSpec, Processes
from emem_ros.nodes.memory.client import connect
from emem_ros.nodes.planner.goals import Goals
from emem_ros.nodes.ros.conversions import seconds
from emem_ros.planning.robot import BasePose
from support.fickle_robot import FickleServer, on_its_thread
from support.planner_graph import Graph, memory_spec
from support.waiting import listen, wait_until

DOCK = BasePose(3.0, 1.7, math.pi)


@pytest.fixture(scope="module")
def _running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planner")
    with ExitStack() as stack:
        processes = stack.enter_context(Processes(folder))
        processes.start(memory := memory_spec(folder, "fickle"))
        graph = Graph(stack, processes, "fickle")
        graph.memory_node = memory
        graph.until_it_reports(map="True", pose="True", memory="True", manipulation="True")
        graph.until(graph.memory.sources, "a view")
        yield graph


@pytest.fixture
def graph(_running):
    graph, robot = _running, _running.robot

    def tidy():
        robot.world.__init__()
        robot.body.pose, robot.speed = DOCK, 20.0
        for server in robot.servers:
            server.mode, server.goals, server.error_code = "work", [], 0
            server.come()

    robot.do(tidy)
    tidied = time.time()
    graph.until(lambda: any(source.last_view > tidied for source in graph.memory.sources()), "the last test's views")
    graph.decisions.clear()
    graph.memory.reset()
    robot.show_everything()
    graph.until(lambda: graph.memory.where("bottle"), "the first view")
    yield graph
    print(graph.processes.output(graph.planner.key)[-3000:])


def test_a_question_reaches_a_late_subscriber_and_the_answer_leads_to_the_object(graph):
    texts = listen(graph.node, String, "emem/question_text")
    graph.robot.world.put("bottle", "coffee table")
    task = graph.find("bottle")
    question = graph.until(lambda: graph.client.question, "the question")
    assert "it isn't there now" in question.text
    assert seconds(question.deadline) - seconds(question.stamp) == pytest.approx(60)
    assert graph.until(lambda: texts)[0].data == question.text
    with pytest.raises(InputError, match="is not open"):
        graph.client.answer("on the desk", "q-old")
    answered = graph.emem("answer", typed="在茶几上\n")
    assert question.text in answered.stdout
    result = task.result(120)
    assert (result.succeeded, result.place) == (True, "coffee table")
    assert result.position == pytest.approx(graph.robot.world.position_of("bottle"))
    assert "I was told that it is there" in [decision.reason for decision in graph.decisions]
    graph.until(lambda: graph.client.question is None, "the question to close")


def test_a_terminal_has_an_object_fetched_and_handed_over(graph):
    run = graph.emem("robot", "fetch", "orange", typed="got it\n")
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Picking up the orange" in run.stdout
    assert run.stdout.endswith("I handed over the orange.\n")
    assert graph.robot.world.place_of("orange") is None


def test_cancel_pause_and_a_newer_goal_each_stop_the_drive(graph):
    robot, client = graph.robot, ActionClient(graph.node, FindObject, "emem/find_object")
    robot.speed = 0.01
    assert client.wait_for_server(60)
    sent = []
    robot.do(lambda: sent.append(client.send_goal_async(FindObject.Goal(label="bottle"))))
    graph.until(lambda: robot.body.moving and sent[0].done(), "the drive")
    assert sent[0].result().cancel_goal().goals_canceling
    assert sent[0].result().get_result().status == GoalStatus.STATUS_CANCELED
    graph.until(lambda: not robot.body.moving, "the cancel")

    older = graph.drive_off()
    graph.client.pause(True)
    graph.until(lambda: not robot.body.moving and "paused" in graph.decisions[-1].reason, "the pause")
    graph.client.pause(False)
    graph.until(lambda: robot.body.moving, "the drive to go on")
    newer = Goals(graph.node, FindObject, "emem/find_object", 60.0).send(FindObject.Goal(label="keys"))
    graph.until(newer.poll, "the newer goal")
    assert older.result(60).message == "A newer goal took over."
    graph.until(lambda: not robot.body.moving, "the robot to stand")


def test_a_drive_waits_while_nav2_is_inactive_and_an_error_code_is_put_in_words(graph):
    navigation = graph.robot.navigation
    navigation.mode = "refuse"
    task = graph.find("bottle")
    graph.until(lambda: len(navigation.goals) == 2, "the goal to come again")
    navigation.mode = "work"
    assert task.result(120).succeeded
    assert any("Waiting for the navigation" in str(decision) for decision in graph.decisions)

    navigation.mode = "abort"
    navigation.error_code = 205
    assert "Nav2 has the robot inside an obstacle (error code 205)" in graph.find("orange").result(120).message


def test_a_goal_that_is_never_answered_counts_as_unserved_like_one_that_is_refused(ros_node):
    server = FickleServer(ros_node, NavigateToPose, "navigate_to_pose", None)
    server.mode = "deaf"
    on_its_thread(ros_node, server.come)
    goals = on_its_thread(ros_node, lambda: Goals(ros_node, NavigateToPose, "navigate_to_pose", 0.5))
    wait_until(goals.is_served)
    outcome = wait_until(goals.send(NavigateToPose.Goal()).poll)
    assert (outcome.unserved, outcome.reason) == (True, "navigate_to_pose did not answer in 0.5 seconds")


@pytest.mark.parametrize(
    ("server", "mode", "words"),
    [
        ("arm", "refuse", "I could not pick the orange: emem/manipulate refused the goal"),
        ("arm", "abort", "I could not pick up the orange: it broke"),
        ("head", "abort", "I cannot turn my head"),
    ],
)
def test_an_arm_or_a_head_that_does_not_work_is_named(graph, server, mode, words):
    getattr(graph.robot, server).mode = mode
    assert words in graph.start("fetch_object", FetchObject.Goal(label="orange")).result(120).message
    assert graph.memory.where("orange")[0].place == "counter"


def test_an_aborted_drive_is_tried_from_another_side_and_a_restarted_server_gets_the_goal_again(graph):
    navigation = graph.robot.navigation
    navigation.mode = "abort, then hang"
    task = graph.find("bottle")
    graph.until(lambda: len(navigation.goals) == 2 and navigation.running, "a second goal, which hangs")
    assert navigation.goals[0].pose != navigation.goals[1].pose
    graph.robot.do(navigation.go)
    navigation.mode = "work"
    graph.robot.do(navigation.come)
    assert task.result(120).succeeded
    assert any(decision.doing == "Sending the goal again" for decision in graph.decisions)


def test_fetching_is_refused_before_driving_with_no_arm_and_works_with_a_person_for_an_arm(graph):
    robot = graph.robot
    robot.do(robot.arm.go)
    graph.until_it_reports(manipulation="False")
    assert "no manipulation server" in graph.start("fetch_object", FetchObject.Goal(label="bowl")).result(60).message
    assert not robot.navigation.goals

    graph.processes.start(handover := NodeSpec("handover_node", namespace=graph.namespace))
    graph.until_it_reports(manipulation="True")
    task, answered = graph.start("put_away", PutAway.Goal(label="bowl", place="left drawer")), set()
    replies = {"hand me the bowl": "here", "open the left": "it's locked", "Where else": "the desk"}
    replies |= {"let go": "my hands are full", "clear yes": "I've got it"}
    for words, reply in replies.items():
        question = graph.until(lambda: (q := graph.client.question) and q.id not in answered and q, words)
        assert words in question.text
        if words == "clear yes":
            assert len(robot.hand.goals) == 2
        if "hand me" in words:
            robot.world.hold("bowl")
        answered.add(question.id)
        graph.client.answer(reply, question.id)
    assert task.result(120).place == "desk"
    assert [goal.trajectory.points[0].positions[0] > 0 for goal in robot.hand.goals] == [True, False, True]
    assert [each.place.name for each in graph.memory.places() if not each.usable] == ["left drawer"]
    assert graph.processes.stop(handover.key) == 0


def test_an_arm_that_goes_away_ends_the_task_and_locks_no_drawer(graph):
    robot = graph.robot
    graph.until_it_reports(manipulation="True")
    robot.arm.mode = "hang"
    graph.memory.tell(Told(graph.memory.now(), "apple", "left drawer"))
    task = graph.find("apple")
    graph.until(lambda: robot.arm.running, "the goal to open")
    robot.do(robot.arm.go)
    assert "went away" in task.result(120).message
    assert all(each.usable for each in graph.memory.places())


def test_a_task_outlives_its_memory_node_and_a_malformed_map(graph):
    task = graph.drive_off()
    graph.robot.map.publish(OccupancyGrid(data=[0, 0, 0]))
    graph.processes.stop(graph.memory_node.key, signal.SIGKILL)
    graph.robot.speed = 20.0
    graph.processes.start(graph.memory_node)
    assert task.result(180).place == "desk"
    graph.until_it_reports(dropped_maps="1")
    graph.robot.publish_map()


def test_the_base_does_not_drive_on_while_the_planner_waits_for_a_memory_that_hangs(graph):
    task, memory = graph.drive_off(), graph.processes.pid(graph.memory_node.key)
    os.kill(memory, signal.SIGSTOP)
    try:
        graph.until(lambda: not graph.robot.body.moving, "the halt")
        graph.robot.speed = 20.0
    finally:
        os.kill(memory, signal.SIGCONT)
    assert task.result(120).place == "desk"


def test_the_run_stop_ends_a_task_and_another_clients_drive_is_left_alone(graph):
    robot, task = graph.robot, graph.drive_off()
    robot.run_stopped = True
    assert "run-stop is pressed" in task.result(60).message
    graph.until(lambda: not robot.body.moving, "the robot to stand")
    robot.run_stopped, robot.navigation.mode = False, "hang"
    foreign = Goals(graph.node, NavigateToPose, "navigate_to_pose", 60.0).send(NavigateToPose.Goal())
    graph.until(lambda: foreign.poll() or robot.navigation.running, "another client's goal")
    graph.until_it_reports(run_stop="False")
    assert "Another client is driving" in graph.find("bottle").result(60).message
    assert foreign.poll() is None
    foreign.cancel()
    graph.until(lambda: not robot.navigation.running, "the cancel")


def test_with_no_rescan_parameter_it_never_moves_unasked(graph):
    graph.memory.reset()
    graph.robot.show_everything(ago_s=30 * 86400)
    graph.until(graph.memory.what_is_stale, "stale entries")
    for _ in range(4):  # reports come once a second, and a rescan is thought of every other
        graph.until_it_reports(state="idle", no_rescan_because="the rescan parameter is false", next_patrol="none")
    assert not any(server.goals for server in graph.robot.servers)


def test_a_restarted_planner_cancels_the_goal_that_it_left_and_a_shutdown_stops_the_robot(graph):
    task = graph.drive_off()
    graph.processes.stop(graph.planner.key, signal.SIGKILL)
    assert graph.robot.body.moving
    graph.processes.start(graph.planner)
    graph.until(lambda: not graph.robot.body.moving, "the stray goal's cancel")
    assert not task.result(120).succeeded

    task = graph.drive_off()
    assert graph.processes.stop(graph.planner.key) == 0
    graph.until(lambda: not graph.robot.body.moving, "the robot to stand")
    assert task.result(60).message == "The planner is shutting down."
    graph.processes.start(graph.planner)
    graph.until_it_reports(state="idle", memory="True")  # or the next test's goal would go to the one that has gone


def test_ctrl_c_on_a_launch_ends_the_task_though_the_memory_node_goes_at_the_same_moment(graph):
    task = graph.drive_off()
    try:
        graph.processes.stop(graph.memory_node.key)
        assert graph.processes.stop(graph.planner.key) == 0
        assert task.result(60).message == "The planner is shutting down."
        graph.until(lambda: not graph.robot.body.moving, "the robot to stand")
    finally:
        graph.processes.start(graph.memory_node, graph.planner)
        graph.until_it_reports(state="idle", memory="True")


def test_a_robot_of_a_fleet_holds_things_in_a_gripper_of_its_own(processes, namespace, tmp_path):
    processes.start(memory_spec(tmp_path, namespace))
    with ExitStack() as stack:
        graph = Graph(stack, processes, f"{namespace}_a", home=namespace, answer_timeout_s=0.1)
        graph.until_it_reports(map="True", pose="True", memory="True", manipulation="True")
        memory = stack.enter_context(connect(namespace, 60.0))
        graph.robot.show_everything()
        graph.until(lambda: memory.where("orange"), "the orange")
        assert graph.start("fetch_object", FetchObject.Goal(label="orange")).result(180).succeeded
        assert [belief.label for belief in memory.what_is_at(f"{namespace}_a/gripper")] == ["orange"]
        assert not memory.what_is_at("gripper")


def test_the_example_tree_finds_the_first_thing_that_can_be_found(graph):
    command = [sys.executable, str(Path(__file__).parents[2] / "examples/find_tree.py"), "unicorn", "bottle"]
    ended = subprocess.run(
        [*command, "--ros-args", "-r", f"__ns:=/{graph.namespace}"], capture_output=True, text=True, timeout=180
    )
    refusal, found = ended.stdout.splitlines()
    assert ended.returncode == 0 and "cannot see 'unicorn'" in refusal and found == "The bottle is on the desk."
