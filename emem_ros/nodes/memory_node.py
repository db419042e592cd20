"""The memory node: views in; answers, changes and markers out. It is the one writer of its store."""

from __future__ import annotations

import os
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from emem_ros import msg
from emem_ros.common.errors import EmemError, StoreError
from emem_ros.common.settings import Checked, setting
from emem_ros.io.places_file import read_places
from emem_ros.io.yaml_file import read_yaml
from emem_ros.memory.memory import Memory
from emem_ros.model.answers import Change
from emem_ros.model.records import Place
from emem_ros.model.settings import Settings
from emem_ros.model.validity import Validity
from emem_ros.model.view import IMAGE_TEXT_MODEL, View
from emem_ros.nodes.memory import markers
from emem_ros.nodes.memory.captioner_watch import CaptionerWatch
from emem_ros.nodes.memory.deliveries import Deliveries
from emem_ros.nodes.memory.embedding import CropEmbedder, Deferred, ModelNeededError
from emem_ros.nodes.memory.map_rooms import MapRooms
from emem_ros.nodes.memory.readers import Readers
from emem_ros.nodes.memory.services import SERVICES, STORE_FAULT, invoke
from emem_ros.nodes.memory.standard_forms import OutputSettings, StandardForms
from emem_ros.nodes.memory.view_input import InputSettings, ViewInput
from emem_ros.nodes.ros import messages
from emem_ros.nodes.ros.calendar import Calendar
from emem_ros.nodes.ros.conversions import now_s, seconds, to_stamp
from emem_ros.nodes.ros.diagnostics import Diagnostics
from emem_ros.nodes.ros.parameters import declare
from emem_ros.nodes.ros.running import run_node
from emem_ros.perception.image_text import ImageTextEmbedder
from emem_ros.perception.models import share_the_cpu
from emem_ros.perception.text import DEFAULT_MODEL, TextEmbedder
from emem_ros.srv import GetCalendar

TICK_S = 0.5  # on the wall's clock
DRAWING_SHARE = 0.1  # of the node's time, at most
MOST_DRAWN = 2000
MANY_OBJECTS = 500  # from which an answer may take long enough to be given from a thread
OFFSET_KEY, PLACES_KEY, ANNOUNCED_KEY = "calendar_offset_s", "places_file", "announced"


@dataclass(frozen=True)
class NodeSettings(Checked):
    db: str = setting("", "The memory's file; empty for $ROS_HOME/emem/<map_name>.db")
    map_name: str = setting("", "The map that positions refer to; a store refuses any other")
    map_topic: str = setting("map", "The occupancy map that rooms are found in; empty for none")
    places_file: str = setting("", "A YAML file of named places")
    validity_file: str = setting("", "A YAML file of validity periods and classes, over the shipped ones")
    text_model: str = setting("", f"A sentence model for words that no list knows, such as {DEFAULT_MODEL}")
    image_text_model: str = setting("", f"Finds things by description; the launch file's default is {IMAGE_TEXT_MODEL}")


class MemoryNode(Node):
    def __init__(self) -> None:
        super().__init__("emem_memory")
        settings, self._input_settings = declare(self, NodeSettings), declare(self, InputSettings)
        self._simulated = self.get_parameter("use_sim_time").value
        self._path = store_path(settings, self._simulated)
        self._memory = memory = self._open(settings, declare(self, Settings))
        self._calendar = Calendar(self._simulated, memory.latest, memory.store.get(OFFSET_KEY))
        self._views = self._writes = 0
        self._moves: dict[str, Change] = {}  # each object's latest, while its arrow is shown
        self._next_drawing = 0.0

        self._diagnostics = Diagnostics(self, self._figures)
        CaptionerWatch(self, self._diagnostics)
        self._changes = self.create_publisher(msg.Change, "emem/changes", 1000)
        self._notices = self.create_publisher(msg.Notice, "emem/notices", 100)
        self._markers = markers.MarkerPublisher(self, self._input_settings.map_frame)
        self._forms = StandardForms(self, memory, self._input_settings.map_frame, declare(self, OutputSettings))
        self._rooms = MapRooms(self, settings.map_topic, memory, self._diagnostics)
        self._input = ViewInput(self, self._input_settings, self._date, self._observe, self._diagnostics)
        self._deliveries = Deliveries(self, memory, self._input.admit, self._announce, self._diagnostics.drop)
        model = ImageTextEmbedder(settings.image_text_model) if settings.image_text_model else None
        memory.image_text = model and Deferred(model.name)
        self._crops = CropEmbedder(memory, model) if model else None
        self._readers, self._objects = Readers(self, self._path, memory.embedder, model), memory.count()
        overlapping = ReentrantCallbackGroup()
        for method, service in SERVICES.items():
            self.create_service(service.type, f"emem/{method}", self._server(method), callback_group=overlapping)
        self.create_service(GetCalendar, "emem/calendar", self._tell_the_date)
        self.create_timer(TICK_S, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self.get_logger().info(f"Remembering {memory.count()} objects in {self._path}")

    def destroy_node(self) -> None:
        self._markers.clear()  # nobody would keep them true
        if self._crops:
            self._crops.close()
        self._memory.close()
        super().destroy_node()

    def _open(self, settings: NodeSettings, memory_settings: Settings) -> Memory:
        places = read_places(settings.places_file) if settings.places_file else []
        periods = read_yaml(Path(settings.validity_file).expanduser()) if settings.validity_file else None
        embedder = TextEmbedder(settings.text_model) if settings.text_model else None
        if embedder:
            embedder.load()
        memory = Memory.open(
            self._path,
            settings=memory_settings,
            validity=Validity.from_mapping(periods, settings.validity_file),
            embedder=embedder,
            clock="sim" if self._simulated else "wall",
            map_name=settings.map_name or None,
            owner=self.get_namespace(),
        )
        _add_edited_places(memory, places)
        return memory

    def _now(self) -> float:
        return self._calendar.now(now_s(self))

    def _date(self, stamp_s: float, clock_s: float, max_lead_s: float) -> float:
        t = self._calendar.date(stamp_s, clock_s, max_lead_s)
        self._keep_offset()
        return t

    def _observe(self, view: View) -> None:
        self._announce(self._memory.observe(view, sync=False))
        self._views += 1

    def _keep_offset(self) -> None:
        if self._simulated and self._memory.store.get(OFFSET_KEY) != self._calendar.offset_s:
            with self._memory.batch():
                self._memory.store.set(OFFSET_KEY, self._calendar.offset_s)

    def _announce(self, changes: Sequence[Change]) -> None:
        """The memory has them on disk by the time it returns them."""
        for change in changes:
            self._changes.publish(messages.to_message(change, self._calendar.offset_s))
            if change.kind == "moved":
                self._moves[change.object] = change
            elif change.kind in ("appeared", "forgotten"):  # after a reset, names are given out again
                self._moves.pop(change.object, None)

    def _announce_notices(self) -> None:
        """The store knows the last that was announced, so a restart neither repeats nor drops any."""
        memory = self._memory
        for notice in memory.notices(memory.store.get(ANNOUNCED_KEY, 0)):
            self._notices.publish(messages.to_message(notice, self._calendar.offset_s))
            self.get_logger().info(notice.sentence)
            with memory.batch():
                memory.store.set(ANNOUNCED_KEY, notice.id)

    def _server(self, method: str) -> Callable[[Any, Any], Awaitable[Any]]:
        async def serve(request: Any, response: Any) -> Any:
            try:
                return await self._serve(method, request, response)
            except Exception as error:  # no request may stop the node
                self._note_fault(error)
                fault = STORE_FAULT if isinstance(error, StoreError) else ""
                return type(response)(success=False, message=f"{fault}{error}")

        return serve

    async def _serve(self, method: str, request: Any, response: Any) -> Any:
        service, arguments = SERVICES[method], self._arguments(method, request)
        offset_s = self._calendar.offset_s

        def answer(memory: Memory) -> Any:
            reply = invoke(memory, method, arguments)
            if service.writes:
                self._announce(reply.get("changes", ()))
            return messages.fill(response, reply | {"success": True}, offset_s)

        if service.writes:
            self._keep_offset()
        if not (service.may_be_long and self._objects > MANY_OBJECTS and not arguments.get("instance")):
            self._writes += service.writes
            with suppress(ModelNeededError):
                return answer(self._memory)
        self._memory.commit()
        reply = await self._readers.answer((method, repr(request), self._writes), answer)
        if method in ("search", "reply"):
            self._memory.bring_forward([messages.from_message(each) for each in reply.objects[:1]])
        return reply

    def _arguments(self, method: str, request: Any) -> dict[str, Any]:
        now = self._now()
        arguments = messages.read(request, self._calendar.offset_s)
        if "t" in arguments and SERVICES[method].writes:
            arguments["t"] = self._calendar.date(seconds(request.t), now_s(self), self._input_settings.max_clock_lead_s)
        elif SERVICES[method].dated or ("t" in arguments and not seconds(request.t)):
            arguments["t"] = now
        if "since" in arguments and method == "what_changed" and not seconds(request.since):
            arguments["since"] = 0.0
        return arguments

    def _tell_the_date(self, _request: GetCalendar.Request, response: GetCalendar.Response) -> GetCalendar.Response:
        response.now = to_stamp(self._now() - self._calendar.offset_s)
        response.offset_s = self._calendar.offset_s
        return response

    def _tick(self) -> None:
        self._input.pass_on()
        silent = "use_sim_time is set, but /clock is silent"
        self._diagnostics.problem("clock", silent if self._views and not now_s(self) else None)
        try:
            self._announce(self._memory.tick(self._now()))
            if self._crops:
                self._announce(self._crops.step())
                self._diagnostics.problem("image-text model", self._crops.problem)
            self._announce_notices()
            self._rooms.step()
            self._draw()
        except Exception as error:  # a full disk may have room again at the next tick
            self._note_fault(error)

    def _draw(self) -> None:
        began, t = time.monotonic(), self._now()
        self._moves = {name: move for name, move in self._moves.items() if t - move.t < markers.ARROW_SHOWN_S}
        if began < self._next_drawing:
            return
        self._forms.publish(t)
        if self._markers.is_watched():
            places = [status.place for status in self._memory.places(t)]
            self._markers.show(markers.draw(self._memory.objects(t, limit=MOST_DRAWN), places, self._moves, t))
        self._next_drawing = began + (time.monotonic() - began) / DRAWING_SHARE

    def _note_fault(self, error: Exception) -> None:
        if isinstance(error, StoreError):
            self._diagnostics.drop("writes", error)
        elif not isinstance(error, EmemError):
            self._diagnostics.drop("work", repr(error))

    def _figures(self) -> dict[str, object]:
        self._objects = self._memory.count()
        taken, repeated = self._views + self._deliveries.taken, self._input.repeated + self._deliveries.repeated
        views = {"views": taken, "repeated views": repeated}
        views["crops embedded"] = self._crops.embedded if self._crops else 0
        views["recording"] = not self._memory.is_paused
        return {"store": self._path, "objects": self._objects, **views}


def _add_edited_places(memory: Memory, places: Sequence[Place]) -> None:
    """A place whose entry has not changed is left alone: since then it may have moved, or been described anew."""
    with memory.batch():
        before = memory.store.get(PLACES_KEY) or []
        for place in places:
            if repr(place) not in before:
                memory.add_place(place)
        memory.store.set(PLACES_KEY, list(map(repr, places)))


def store_path(settings: NodeSettings, simulated: bool) -> Path:
    if settings.db:
        return Path(settings.db).expanduser()
    folder = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser() / "emem"
    name = settings.map_name or "home"
    return folder / (f"sim_{name}.db" if simulated and not name.startswith("sim_") else f"{name}.db")


def main() -> int:
    share_the_cpu()
    return run_node(MemoryNode)
