"""The memory's services: one for each method of `MemoryClient`, under its name."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from std_srvs.srv import Trigger

from emem_ros import srv
from emem_ros.model.client import MemoryClient
from emem_ros.model.records import Correction, Edit, Event, Told, Watch
from emem_ros.model.view import Example
from emem_ros.nodes.ros import messages

STORE_FAULT = "store: "  # starts the message of a request that was sound, but that the store could not serve


@dataclass(frozen=True)
class Service:
    type: Any
    reply: str | None = None  # the response's field for what the method returns; None if that is a whole dataclass
    writes: bool = False
    may_be_long: bool = False  # its answer may list a good part of all objects
    dated: bool = False  # the request has no time, and the method takes the present as `t`
    record: type | None = None  # the method takes the request as this dataclass, not as keywords
    method: str | None = None  # where it is not the service's name


SERVICES = {
    "where": Service(srv.Where, "objects", may_be_long=True),
    "where_was": Service(srv.WhereWas, "objects", may_be_long=True),
    "what_is_at": Service(srv.WhatIsAt, "objects", may_be_long=True),
    "what_is_stale": Service(srv.ListObjects, "objects", may_be_long=True),
    "objects": Service(srv.ListObjects, "objects", may_be_long=True),
    "stalest_objects": Service(srv.ListSomeObjects, "objects", may_be_long=True, method="what_is_stale"),
    "latest_objects": Service(srv.ListSomeObjects, "objects", may_be_long=True, method="objects"),
    "explain": Service(srv.Explain),
    "search": Service(srv.Search, "objects", may_be_long=True),
    "reply": Service(srv.Reply, may_be_long=True),
    "what_changed": Service(srv.WhatChanged, "changes", may_be_long=True),
    "is_clear": Service(srv.IsClear, may_be_long=True),
    "watches": Service(srv.ListWatches, "watches"),
    "notices_after": Service(srv.ListNotices, "notices", method="notices"),
    "add_watch": Service(srv.AddWatch, "watch", writes=True, record=Watch),
    "remove_watch": Service(srv.RemoveWatch, writes=True),
    "where_to_put": Service(srv.WhereToPut, "options"),
    "events": Service(srv.ListEvents, "events"),
    "corrections": Service(srv.ListCorrections, "corrections"),
    "places": Service(srv.ListPlaces, "places"),
    "sources": Service(srv.ListSources, "sources"),
    "pose_correction": Service(srv.GetPoseCorrection, "correction"),
    "scenes": Service(srv.ListScenes, "scenes"),
    "caption_jobs": Service(srv.ListCaptionJobs, "jobs"),
    "describe": Service(srv.Describe, writes=True),
    "add_place": Service(srv.AddPlace, writes=True),
    "tell": Service(srv.Tell, "changes", writes=True, record=Told),
    "record": Service(srv.Record, "changes", writes=True, record=Event),
    "record_robot_event": Service(srv.RecordRobotEvent, "changes", writes=True, record=Event, method="record"),
    "correct": Service(srv.Correct, writes=True, record=Correction),
    "edit": Service(srv.Edit, writes=True, record=Edit),
    "undo": Service(srv.Undo, writes=True),
    "show": Service(srv.Show, writes=True, record=Example),
    "forget": Service(srv.Forget, "changes", writes=True),
    "reset": Service(Trigger, writes=True),
    "pause_recording": Service(Trigger, writes=True, dated=True),
    "resume_recording": Service(Trigger, writes=True, dated=True),
}


def invoke(memory: MemoryClient, method: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Calls a method with a request's fields, and returns the response's."""
    service = SERVICES[method]
    function: Callable[..., Any] = getattr(memory, service.method or method)
    if service.record:
        result = function(messages.build(service.record, arguments))
    else:
        optional = ("label", "instance") if "instance" in arguments else ("source",)  # empty stands for None
        result = function(**arguments | {name: None for name in optional if arguments.get(name) == ""})
    if service.reply:
        return {service.reply: result}
    return {} if result is None else vars(result)
