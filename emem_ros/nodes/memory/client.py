"""A `MemoryClient` over a memory node's services."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rclpy.client import Client
from rclpy.node import Node

from emem_ros.common.errors import InputError, StoreError
from emem_ros.geometry.pose import Pose
from emem_ros.model.answers import (
    Belief,
    CaptionJob,
    Change,
    Clearance,
    Edited,
    Explanation,
    Notice,
    PlaceStatus,
    PutOption,
    Scene,
    SourceStatus,
    SpokenAnswer,
)
from emem_ros.model.records import Correction, Edit, Event, Place, Told, Watch
from emem_ros.model.view import Example
from emem_ros.nodes.memory.services import SERVICES, STORE_FAULT
from emem_ros.nodes.ros import messages
from emem_ros.nodes.ros.background import background_node
from emem_ros.nodes.ros.conversions import seconds
from emem_ros.srv import GetCalendar

ASK_AGAIN_S = 4.0  # DDS can lose the reply to a client that it has only just discovered


class MemoryUnavailableError(StoreError):
    """No memory node answers."""


@contextmanager
def connect(namespace: str = "", timeout_s: float = 20.0) -> Iterator[RemoteMemory]:
    """A client for a program that is no node. Its times are seconds since the Unix epoch, as in the store's file."""
    with background_node(namespace) as node:
        memory = RemoteMemory(node, timeout_s)
        memory.offset_s = memory.calendar_offset_s()
        yield memory


class RemoteMemory:
    """Each call blocks, so make it from any thread but the one that spins `node`. Times are on the ROS clock."""

    def __init__(self, node: Node, timeout_s: float = 30.0) -> None:
        self.offset_s = 0.0  # what is added to every stamp that comes back
        self._timeout_s, self._gives_up_at = timeout_s, math.inf
        self._node = node
        self._clients = {name: node.create_client(service.type, f"emem/{name}") for name, service in SERVICES.items()}
        self._calendar = node.create_client(GetCalendar, "emem/calendar")

    def is_ready(self) -> bool:
        """Whether a memory node is there. Never blocks."""
        return all(client.service_is_ready() for client in (*self._clients.values(), self._calendar))

    def give_up_after(self, seconds: float) -> None:
        """For a shutdown: every call fails from then on, those that are already waiting too."""
        self._gives_up_at = time.monotonic() + seconds

    def now(self) -> float:
        """The memory's present."""
        return seconds(self._exchange(self._calendar, GetCalendar.Request(), repeatable=True).now) + self.offset_s

    def calendar_offset_s(self) -> float:
        """What the memory adds to the ROS clock to get seconds since the Unix epoch: 0 but in a simulator."""
        return self._exchange(self._calendar, GetCalendar.Request(), repeatable=True).offset_s

    def where(self, label: str | None = None, t: float | None = None, *, instance: str | None = None) -> list[Belief]:
        return self._call("where", label=label, t=t, instance=instance)

    def where_was(self, label: str | None = None, *, at: float, instance: str | None = None) -> list[Belief]:
        return self._call("where_was", label=label, at=at, instance=instance)

    def what_is_at(self, place: str, t: float | None = None) -> list[Belief]:
        return self._call("what_is_at", place=place, t=t)

    def what_is_stale(self, t: float | None = None, limit: int | None = None) -> list[Belief]:
        return self._call("what_is_stale" if limit is None else "stalest_objects", t=t, limit=limit)

    def objects(self, t: float | None = None, limit: int | None = None) -> list[Belief]:
        return self._call("objects" if limit is None else "latest_objects", t=t, limit=limit)

    def explain(self, name: str, t: float | None = None) -> Explanation:
        return Explanation(**self._call("explain", name=name, t=t))

    def search(self, text: str, t: float | None = None) -> list[Belief]:
        return self._call("search", text=text, t=t)

    def reply(self, text: str, t: float | None = None) -> SpokenAnswer:
        return SpokenAnswer(**self._call("reply", text=text, t=t))

    def what_changed(self, since: float, t: float | None = None) -> list[Change]:
        return self._call("what_changed", since=since, t=t)

    def is_clear(self, place: str, t: float | None = None) -> Clearance:
        return Clearance(**self._call("is_clear", place=place, t=t))

    def watches(self) -> list[Watch]:
        return self._call("watches")

    def notices(self, after: int = 0) -> list[Notice]:
        return self._call("notices_after", after=after)

    def add_watch(self, watch: Watch) -> Watch:
        return self._call("add_watch", **vars(watch))

    def remove_watch(self, id: int) -> None:
        self._call("remove_watch", id=id)

    def where_to_put(self, label: str, t: float | None = None) -> list[PutOption]:
        return self._call("where_to_put", label=label, t=t)

    def events(self, about: str | None = None, t: float | None = None) -> list[Event]:
        return self._call("events", about=about, t=t)

    def corrections(self, t: float | None = None) -> list[Correction]:
        return self._call("corrections", t=t)

    def places(self, t: float | None = None) -> list[PlaceStatus]:
        return self._call("places", t=t)

    def sources(self) -> list[SourceStatus]:
        return self._call("sources")

    def pose_correction(self, source: str | None = None, t: float | None = None) -> Pose:
        return self._call("pose_correction", source=source, t=t)

    def scenes(self, ids: Sequence[int] | None = None, t: float | None = None) -> list[Scene]:
        return self._call("scenes", ids=ids, t=t)

    def caption_jobs(self, limit: int) -> list[CaptionJob]:
        return self._call("caption_jobs", limit=max(limit, 0))

    def describe(self, job: int, caption: str, model: str) -> None:
        self._call("describe", job=job, caption=caption, model=model)

    def add_place(self, place: Place) -> None:
        self._call("add_place", place=place)

    def tell(self, told: Told) -> list[Change]:
        return self._call("tell", **vars(told))

    def record(self, event: Event) -> list[Change]:
        return self._call("record_robot_event" if event.robot else "record", **vars(event))

    def correct(self, correction: Correction) -> None:
        self._call("correct", **vars(correction))

    def edit(self, edit: Edit) -> Edited:
        return Edited(**self._call("edit", **vars(edit)))

    def undo(self, t: float | None = None) -> Edited:
        return Edited(**self._call("undo", t=t))

    def show(self, example: Example) -> None:
        self._call("show", **vars(example))

    def forget(self, name: str, t: float | None = None) -> list[Change]:
        return self._call("forget", name=name, t=t)

    def reset(self) -> None:
        self._call("reset")

    def pause_recording(self, t: float | None = None) -> None:
        self._call("pause_recording")

    def resume_recording(self, t: float | None = None) -> None:
        self._call("resume_recording")

    def _call(self, method: str, **arguments: Any) -> Any:
        service = SERVICES[method]
        request = messages.fill(service.type.Request(), arguments, self.offset_s)
        response = self._exchange(self._clients[method], request, repeatable=not service.writes)
        if not response.success:
            error = StoreError if response.message.startswith(STORE_FAULT) else InputError
            raise error(response.message.removeprefix(STORE_FAULT))
        reply = messages.read(response, self.offset_s)
        del reply["success"], reply["message"]
        result = reply[service.reply] if service.reply else reply
        return list(result) if isinstance(result, tuple) else result

    def _exchange(self, client: Client, request: Any, repeatable: bool) -> Any:
        deadline, ask_at = time.monotonic() + self._timeout_s, 0.0
        answered = threading.Event()
        futures: list[Any] = []
        try:
            while (now := time.monotonic()) < min(deadline, self._gives_up_at) and self._node.context.ok():
                if now >= ask_at and client.service_is_ready():
                    futures.append(client.call_async(request))
                    futures[-1].add_done_callback(lambda _: answered.set())
                    ask_at = now + ASK_AGAIN_S * len(futures) if repeatable else math.inf
                if answered.wait(0.2 if futures else 0.02):
                    return next(future.result() for future in futures if future.done())
        finally:
            for future in futures:
                client.remove_pending_request(future)
        name = self._node.resolve_service_name(client.srv_name)
        if futures:
            raise MemoryUnavailableError(f"the memory node did not answer {name} within {self._timeout_s:g} s")
        raise MemoryUnavailableError(f"no memory node serves {name}: is one running, with this ROS_DOMAIN_ID?")
