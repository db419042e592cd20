"""One robot of the fleet test: a camera, the real perception node, and on request a base for a planner to drive.

The test is outside the network, so it writes `orders.json` and reads `report.json`, in the folder that is named first.
"""

import json
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.clock import Clock, ClockType
from std_msgs.msg import String

from emem_ros import Pose, msg
from emem_ros.nodes.perception_node import PerceptionNode
from emem_ros.nodes.ros.running import run_node
from emem_ros.perception.detectors.detector import Box2D
from support.bags import camera_info, image, transform
from support.camera_cases import COLOR, DEPTH, INFO, OPTICAL, millimetres
from support.fleet_network import replace_text
from support.live_camera import LiveCamera
from support.solids import LENS, ROOM, TABLE, Solid, camera, render
from support.waiting import listen

PAINT = {"book": (200, 30, 30), "clock": (30, 30, 200), "teddy bear": (30, 200, 30)}
TABLES = {"hall": Pose.planar(30, 0, 0), "cellar": Pose.planar(60, 0, 0)}  # far from the built-in home
SMALL_LENS = LENS.resized(200, 150)
FRAME_S = 0.4


def standing_at(y):
    return (1.5, y, 0.81)


@cache
def shot(things, eye_y):
    solids = [Solid(standing_at(y), (0.12,) * 3, color=PAINT[label]) for label, y in things]
    return render([*ROOM, TABLE, *solids], camera((0.3, eye_y, 1.3)), SMALL_LENS)


class PaintFinder:
    labels = frozenset({*PAINT, "person"})

    def detect(self, rgb):
        pixels = {label: np.nonzero((rgb == paint).all(axis=2)) for label, paint in PAINT.items()}
        boxes = {label: (u.min(), v.min(), u.max() + 1, v.max() + 1) for label, (v, u) in pixels.items() if len(u)}
        return [Box2D(label, box, 0.9) for label, box in boxes.items()]


class Robot(PerceptionNode):
    def __init__(self):
        super().__init__(PaintFinder())
        self.folder, self.camera, self.base = Path(sys.argv[1]), LiveCamera(self), None
        self.views, self.figures = 0, {}
        self.changes = listen(self, msg.Change, "/emem/changes")
        self.decisions = listen(self, String, "emem/decisions")
        self.create_subscription(msg.View, "emem/views", self.count_view, 100, raw=True)
        self.create_subscription(DiagnosticArray, "/diagnostics", self.note_figures, 20)
        self.create_timer(FRAME_S, self.obey, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def count_view(self, _view):
        self.views += 1

    def note_figures(self, report):
        for status in report.status:
            self.figures[status.name] = {each.key: each.value for each in status.values} | {"": status.message}

    def obey(self):
        orders = json.loads((self.folder / "orders.json").read_text())
        if orders.get("table"):
            self.take_frame(orders["table"], tuple(orders["things"].items()), orders["eye_y"])
        if orders.get("base"):
            self.drive(orders["base"])
        report = {
            "orders": orders,
            "views": self.views,
            "figures": self.figures,
            "knows of the memory": self.count_publishers("/emem/changes") > 0,
            "changes": [f"{change.object} {change.kind}" for change in self.changes],
            "decisions": [decision.data for decision in self.decisions],
            "driving": bool(self.base and self.base.navigation.running),
        }
        replace_text(self.folder / "report.json", json.dumps(report))

    def take_frame(self, table, things, eye_y):
        frame, t = shot(things, eye_y), time.time()
        self.camera.send(
            [
                transform("tf", t, "map", OPTICAL, TABLES[table] @ frame.pose),
                camera_info(INFO, t, OPTICAL, SMALL_LENS),
                image(COLOR, t, OPTICAL, frame.color, "rgb8"),
                image(DEPTH, t, OPTICAL, millimetres(frame.depth_m), "16UC1"),
            ]
        )

    def drive(self, mode):
        from support import fickle_robot

        if self.base is None:
            fickle_robot.TICK_S = FRAME_S / 2  # a quarter of its usual CPU
            fickle_robot.on_its_thread = lambda _, work: work()  # which this is
            self.base = fickle_robot.FickleRobot(self)
        if mode == "work" and self.base.navigation.mode == "hang":
            navigation = self.base.navigation
            navigation.running = [(goal, navigation.start(goal.request), end) for goal, _, end in navigation.running]
        self.base.navigation.mode = mode


def main():
    return run_node(Robot)
