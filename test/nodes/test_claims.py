"""Two planners that rescan, on one memory."""

from contextlib import ExitStack

from nav2_msgs.action import NavigateToPose
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String

from emem_ros.nodes.planner.goals import Goals
from support.planner_graph import Graph, memory_spec
from support.waiting import listen


def test_two_robots_rescan_only_when_they_may_and_never_the_same_spot(processes, namespace, tmp_path):
    with ExitStack() as stack:
        processes.start(memory_spec(tmp_path, namespace))
        one = Graph(stack, processes, namespace, rescan=True, rescan_rest_s=0.0, answer_timeout_s=0.5)
        two = Graph(stack, processes, f"{namespace}_2", namespace, one.robot.world, rescan=True, rescan_rest_s=0.0)
        logs = [listen(graph.node, String, "emem/decisions") for graph in (one, two)]
        charging = BatteryState(percentage=0.9, power_supply_status=BatteryState.POWER_SUPPLY_STATUS_CHARGING)
        one.robot.battery = two.robot.battery = charging  # each new reason is heard before the last is lifted
        for graph in (one, two):
            graph.until_it_reports(no_rescan_because="charging")
        one.robot.show_everything(ago_s=30 * 86400)
        one.until(lambda: len(one.memory.what_is_stale()) >= 5, "stale entries")

        one.robot.run_stopped = True
        one.until_it_reports(no_rescan_because="run-stop")
        one.robot.navigation.mode = "hang"
        foreign = Goals(one.node, NavigateToPose, "navigate_to_pose", 60.0).send(NavigateToPose.Goal())
        one.until(lambda: foreign.poll() or one.robot.navigation.running, "another client's goal")
        one.robot.run_stopped, two.robot.battery = False, BatteryState(percentage=12.0, current=-1.0)
        one.until_it_reports(no_rescan_because="another client")
        one.robot.battery = BatteryState(percentage=0.9)
        two.until_it_reports(no_rescan_because="battery is low (12%)")
        assert (len(one.robot.navigation.goals), len(two.robot.navigation.goals)) == (1, 0)

        two.robot.navigation.mode = "hang"
        foreign.cancel()
        two.robot.battery = BatteryState(percentage=0.9)

        def headed_for():
            places = [set(log[-1].data.split(":")[0].removeprefix("Rescanning ").split(" and ")) for log in logs if log]
            on_their_way = all(len(graph.robot.navigation.running) == 1 for graph in (one, two))
            return on_their_way and all(log and log[-1].data.startswith("Rescanning") for log in logs) and places

        one.until(lambda: (places := headed_for()) and not places[0] & places[1], "each to have a spot of its own")
        one.robot.navigation.mode = "work"
        assert one.find("bottle").result(120).succeeded  # which pre-empts the rescan
        assert "A newer goal took over." in processes.output(one.planner.key)
