"""The service `sim/script`, through which a story or a user plays the people of a simulated home."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from rclpy.node import Node

from emem_ros.common.durations import YEAR
from emem_ros.common.errors import InputError, unknown
from emem_ros.nodes.ros.conversions import to_point, to_stamp
from emem_ros.sim.people import ACTIONS, Chore
from emem_ros.sim.world import World
from emem_ros.srv import Script

_LAST_T = 60 * YEAR  # a ROS stamp holds 68 years


class ScriptServer:
    """Changes `world`, whose `version` tells a simulator to follow. `switches` are further actions, by name."""

    def __init__(
        self,
        node: Node,
        world: World,
        now_s: Callable[[], float],
        skip: Callable[[float], None],
        switches: Mapping[str, Callable[[], None]] | None = None,
    ) -> None:
        self._world, self._now_s, self._skip, self._switches = world, now_s, skip, switches or {}
        node.create_service(Script, "sim/script", self._serve)

    def _serve(self, request: Script.Request, response: Script.Response) -> Script.Response:
        try:
            if request.object or request.action == "where":
                self._world.item(request.object)
            self._obey(request)
            if request.object:
                response.place = self._world.place_of(request.object) or ""
                response.position = to_point(self._world.position_of(request.object) or (0, 0, 0))
            response.succeeded = True
        except InputError as error:
            response.message = str(error)
        response.now = to_stamp(self._now_s())
        return response

    def _obey(self, request: Script.Request) -> None:
        if request.action in ACTIONS:
            Chore(request.action, request.object, request.place).do(self._world)
        elif request.action in self._switches:
            self._switches[request.action]()
        elif request.action == "skip":
            most_s = min(YEAR, _LAST_T - self._now_s())
            if not 0 <= request.seconds <= most_s:
                raise InputError(f"a skip takes from 0 to {most_s:.0f} seconds, not {request.seconds:g}")
            self._skip(request.seconds)
        elif request.action != "where":
            raise unknown("action", request.action, [*ACTIONS, *self._switches, "skip", "where"])
