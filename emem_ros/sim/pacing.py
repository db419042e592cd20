"""When a simulator takes a frame. In lockstep it follows the detector, so a slow computer sees the same story."""

from __future__ import annotations

import math
from collections import deque

SETTLING_S = 0.25  # simulated time from a stop to a frame, so that perception measures no turn in it
NEXT_GOAL_S = 0.15  # this and the rest are on the wall's clock. A planner may follow one motion with another so soon
REACTION_S = 0.4  # after a view a planner may move on, before another frame is spent on that spot
NOMINAL_FRAME_S = 1.0  # the simulated clock waits for a detector that takes longer
LEAST_PATIENCE_S = 5.0  # a frame that gives no view for so long, and for thrice as long as the last, was lost
_SAME_STAMP_S = 0.01


class Pacing:
    """`t` is the simulated clock, and `now` the wall's."""

    def __init__(self, rate_hz: float) -> None:
        self.lockstep = False
        self._period_s = 1 / rate_hz
        self._sent = self._moved = self._moved_t = self._answered = -math.inf
        self._unanswered: deque[tuple[float, float]] = deque(maxlen=100)  # each frame's `t` and `now`
        self._turnaround_s = 0.0

    def note_motion(self, t: float, now: float) -> None:
        self._moved_t, self._moved = t, now

    def note_frame(self, t: float, now: float) -> None:
        self._sent = now
        if self.lockstep:
            self._unanswered.append((t, now))

    def note_view(self, t: float, now: float) -> None:
        """It settles its own frame, and the older ones, which perception has dropped."""
        while self._unanswered and self._unanswered[0][0] <= t + _SAME_STAMP_S:
            self._turnaround_s, self._answered = now - self._unanswered.popleft()[1], now

    def is_due(self, t: float, now: float) -> bool:
        if now - self._sent < self._period_s:
            return False
        if not self.lockstep:
            return True
        if self._is_waiting(now) or t - self._moved_t < SETTLING_S or now - self._moved < NEXT_GOAL_S:
            return False
        return self._moved > self._sent or now - self._answered > max(REACTION_S, self._turnaround_s / 2)

    def holds_the_clock(self, now: float) -> bool:
        return self.lockstep and self._is_waiting(now) and now - self._sent > NOMINAL_FRAME_S

    def _is_waiting(self, now: float) -> bool:
        return bool(self._unanswered) and now - self._sent < max(LEAST_PATIENCE_S, 3 * self._turnaround_s)
