"""What a result of Nav2 says. On Humble it is empty; since Jazzy it has an `error_code`, and may have words.

`NavigateToPose` passes on the code of the server that failed, so the numbers are those of nav2_msgs' `FollowPath`,
`ComputePathToPose` and `Spin` as well as its own.
"""

from __future__ import annotations

import itertools
import math
from typing import Any

from emem_ros.planning.job import Outcome

_NOT_READY = {  # it passes, once the robot is localised and every server is active
    **dict.fromkeys((1, 2), "one of Nav2's servers does not take goals"),
    **dict.fromkeys((102, 202, 702, 9002), "Nav2 has no transform from the map to the base"),
}
_NO_GOAL_WILL_DO = {
    101: "Nav2 has no controller of the name that its behaviour tree asks for",
    201: "Nav2 has no planner of the name that its behaviour tree asks for",
    203: "Nav2 has the robot outside its map",
    205: "Nav2 has the robot inside an obstacle",
    9001: "Nav2 cannot load its behaviour tree",
}
_THIS_GOAL = {
    103: "the path was not valid",
    104: "the controller ran out of patience",
    105: "the base made no progress",
    106: "the controller found no safe way to move",
    **dict.fromkeys((107, 108), "the controller timed out"),
    204: "the goal is outside Nav2's map",
    206: "something stands at the goal",
    207: "planning the path took too long",
    208: "there is no way there",
    701: "the turn took too long",
    703: "something is in the way of the turn",
    9003: "Nav2 timed out",
}
_WORDS = _NOT_READY | _NO_GOAL_WILL_DO | _THIS_GOAL


def motion_outcome(succeeded: bool, result: Any) -> Outcome:
    if succeeded:
        return Outcome(True)
    code = getattr(result, "error_code", 0)
    words = _WORDS.get(code) or getattr(result, "error_msg", "") or "the goal was aborted"
    reason = f"{words} (error code {code})" if code else words
    return Outcome(False, reason, unserved=code in _NOT_READY | _NO_GOAL_WILL_DO, not_ready=code in _NOT_READY)


def path_outcome(succeeded: bool, result: Any) -> Outcome:
    points = [(each.pose.position.x, each.pose.position.y) for each in result.path.poses]
    if not (succeeded and points):
        return motion_outcome(False, result)
    return Outcome(True, length_m=sum(itertools.starmap(math.dist, itertools.pairwise(points))), path=tuple(points))
