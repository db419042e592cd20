"""The whole graph, whose nodes are killed and come back."""

import signal

from diagnostic_msgs.msg import DiagnosticArray
from emem_ros.action import FindObject

from emem_ros.model.records import Told
from emem_ros.nodes.launching.graph import Options, describe
from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.planner.client import PlannerClient
from support.waiting import listen, wait_until

PATIENCE_S = 120.0


def test_nodes_start_in_any_order_and_the_rest_go_on_when_one_comes_back(ros_node, namespace, processes, tmp_path):
    options = Options(sim="home", perception=False, rescan=False, namespace=namespace, db=str(tmp_path / "home.db"))
    simulator = {"detector": "ground_truth", "routine": False, "camera.width": 240, "clock_rate": 3.0}
    patient = {"server_timeout_s": PATIENCE_S, "memory_timeout_s": PATIENCE_S, "answer_timeout_s": 1.0}
    sim, memory_node, planner_node = describe(options, {"sim_node": simulator, "planner_node": patient})
    memory = RemoteMemory(ros_node, PATIENCE_S)
    reports = listen(ros_node, DiagnosticArray, "/diagnostics")

    def views():
        return sum(source.views for source in memory.sources())

    def restart(*specs):
        for spec in specs:
            processes.stop(spec.key, signal.SIGKILL)
        processes.start(*specs)

    def planner_is_there():
        """DDS lists a killed node's services for a while yet, so go by its heartbeat."""
        return sum(report.status[0].name == f"/{namespace}/emem_planner" for report in list(reports)) >= 2

    def find_the_bottle():
        reports.clear()
        wait_until(planner_is_there, "the planner", PATIENCE_S, processes)
        before = views()
        wait_until(lambda: views() > before + 1, "views to reach the memory", PATIENCE_S, processes)
        found = PlannerClient(ros_node, PATIENCE_S).run("find_object", FindObject.Goal(label="bottle"))
        assert (found.succeeded, found.place) == (True, "desk"), found.message
        return found.object

    processes.start(planner_node, memory_node, sim)  # the reverse of their order of need
    wait_until(views, "the first view", PATIENCE_S, processes)
    memory.tell(Told(0.0, "bottle", "desk"))
    bottle = find_the_bottle()

    restart(memory_node, sim)  # the simulator is the camera, perception and Nav2, and its clock starts over
    assert find_the_bottle() == bottle
    restart(planner_node)
    assert find_the_bottle() == bottle
    assert len(memory.where("bottle")) == 1
