"""A memory node in a process of its own, with a client and a publisher of views."""

from diagnostic_msgs.msg import DiagnosticArray
from rosgraph_msgs.msg import Clock

from emem_ros import msg
from emem_ros.model.view import View
from emem_ros.nodes.launching.processes import NodeSpec
from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.ros.conversions import to_stamp
from emem_ros.nodes.ros.messages import view_to_message
from support.waiting import listen, wait_until

ON_THE_DESK = (2.0, 0.1, 0.8)


class Rig:
    def __init__(self, node, namespace, processes, folder):
        self.node, self.namespace, self.processes, self.db = node, namespace, processes, folder / "home.db"
        self.places = folder / "places.yaml"
        self.places.write_text("places:\n  - {name: Desk, center: [2, 0, 0.73], size: [1.2, 0.6, 0.04]}\n")
        self.key = f"{namespace}/memory_node"
        self.memory = RemoteMemory(node, timeout_s=60)
        self.views = node.create_publisher(msg.View, "emem/views", 100)
        self.changes = listen(node, msg.Change, "emem/changes")
        self.reports = listen(node, DiagnosticArray, "/diagnostics")

    def launch(self, **parameters):
        values = {"db": self.db, "places_file": self.places} | parameters
        self.processes.start(NodeSpec("memory_node", [values], self.namespace))

    def start(self, **parameters):
        self.launch(**parameters)
        self.reports.clear()
        self.until(lambda: self.figures() and self.memory.is_ready() and self.views.get_subscription_count())

    def until(self, condition):
        return wait_until(condition, processes=self.processes)

    def see(self, t, *detections, **view):
        self.views.publish(view_to_message(View(t, detections, "test", **view)))

    def run_clock(self, t):
        """Returns a list whose one item is the time to publish."""
        clock, now = self.node.create_publisher(Clock, "/clock", 1), [t]
        self.node.create_timer(0.05, lambda: clock.publish(Clock(clock=to_stamp(now[0]))))
        return now

    def own_reports(self):
        return [report for report in self.reports if self.namespace in report.status[0].name]

    def figures(self):
        ours = self.own_reports()
        return {pair.key: pair.value for pair in ours[-1].status[0].values} if ours else {}

    def kinds(self):
        return [change.kind for change in self.changes]
