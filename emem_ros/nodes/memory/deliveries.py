"""The memory node's end of the uplinks: each view that a robot delivers counts once, however often it is sent."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rclpy.node import Node

from emem_ros import msg
from emem_ros.common.errors import InputError, StoreError
from emem_ros.memory.memory import Memory
from emem_ros.memory.storage.store import FAULTS
from emem_ros.model.answers import Change
from emem_ros.model.checks import check_name, check_view
from emem_ros.model.view import View
from emem_ros.srv import Deliver

RUNS_KEPT = 4  # of each robot: a request of an uplink that has been restarted may still be on its way
_STORE_FAULTS = (StoreError, *FAULTS)  # a full disk is not the view's fault, and may pass


class Deliveries:
    """The last number of each run is stored in one transaction with its views, so a kill cannot part the two."""

    def __init__(
        self,
        node: Node,
        memory: Memory,
        admit: Callable[[msg.View], View | None],
        announce: Callable[[Sequence[Change]], None],
        drop: Callable[[str, object], None],
    ) -> None:
        self._memory, self._admit, self._announce, self._drop = memory, admit, announce, drop
        self.taken = self.repeated = 0
        node.create_service(Deliver, "emem/deliver", self._serve)

    def _serve(self, request: Deliver.Request, _response: Deliver.Response) -> Deliver.Response:
        try:
            _check(request)
            passed = self._last_numbers(request.robot).get(request.run, 0)
            fresh = [(n, message) for n, message in zip(request.numbers, request.views, strict=True) if n > passed]
            self._take(request, [(number, self._usable(message)) for number, message in fresh])
        except Exception as error:  # the robot keeps the views, and tries again
            self._drop("deliveries", error)
            return Deliver.Response(success=False, message=str(error))
        self.repeated += len(request.views) - len(fresh)
        return Deliver.Response(success=True)

    def _usable(self, message: msg.View) -> View | None:
        try:
            if view := self._admit(message):
                check_view(view)
            return view
        except _STORE_FAULTS:
            raise
        except Exception as error:  # sending it again would not mend it
            self._drop("views", error)
            return None

    def _take(self, request: Deliver.Request, numbered: Sequence[tuple[int, View | None]]) -> None:
        """All in one commit. A view that trips the memory undoes the others, so they are then taken one by one."""
        if not numbered:
            return
        views = [view for _, view in numbered if view]
        try:
            with self._memory.batch():
                self._pass(request, numbered[-1][0])
                changes = [change for view in views for change in self._memory.observe(view)]
        except Exception as error:
            if isinstance(error, _STORE_FAULTS) or not views:
                raise
            if len(numbered) == 1:
                self._drop("views", repr(error))
            for number, view in numbered:
                self._take(request, [(number, view if len(numbered) > 1 else None)])
        else:
            self.taken += len(views)
            self._announce(changes)

    def _last_numbers(self, robot: str) -> dict[str, int]:
        return dict(self._memory.store.get(f"delivered/{robot}", []))

    def _pass(self, request: Deliver.Request, number: int) -> None:
        others = [entry for entry in self._last_numbers(request.robot).items() if entry[0] != request.run]
        self._memory.store.set(f"delivered/{request.robot}", [*others, (request.run, number)][-RUNS_KEPT:])


def _check(request: Deliver.Request) -> None:
    check_name(request.robot or None, "robot", needed=False)
    check_name(request.run, "run")
    numbers = list(request.numbers)
    if len(numbers) != len(request.views) or numbers != sorted(set(numbers)) or 0 in numbers:
        raise InputError("numbers: must hold one for each view, and rise from 1 or more")
