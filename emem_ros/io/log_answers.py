"""Answers as the log format writes them."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from emem_ros.geometry.pose import Vec3
from emem_ros.io.log_lines import Query
from emem_ros.model.answers import Belief
from emem_ros.model.client import MemoryClient


def answer(memory: MemoryClient, query: Query) -> dict[str, Any]:
    subject, t = query.subject or "", query.t
    if query.ask == "where_to_put":
        options = memory.where_to_put(subject, t)
        return {"id": query.id, "places": [{**asdict(option), "because": list(option.because)} for option in options]}
    if query.ask == "where":
        beliefs = memory.where(query.subject, t, instance=query.instance)
    elif query.ask == "where_was":
        beliefs = memory.where_was(query.subject, at=t if query.at is None else query.at, instance=query.instance)
    elif query.ask == "what_is_at":
        beliefs = memory.what_is_at(subject, t)
    elif query.ask == "search":
        beliefs = memory.search(subject, t)
    else:
        beliefs = memory.what_is_stale(t)
    return {"id": query.id, "objects": [belief_json(belief) for belief in beliefs]}


def belief_json(belief: Belief) -> dict[str, Any]:
    """The fields that every object has, and then those that this one has something for."""
    extras = {
        "room": belief.room,
        "size": _rounded(belief.size),
        "yaw": belief.yaw,
        "color": belief.color,
        "caption": belief.caption,
        "captioned_at": belief.captioned_at,
        "relations": [vars(relation) for relation in belief.relations] or None,
        "states": [vars(state) for state in belief.states] or None,
        "unverifiable": belief.unverifiable or None,
        "scene": belief.scene,
        "match": belief.match,
        "note": belief.note,
    }
    return {
        "object": belief.object,
        "label": belief.label,
        "status": belief.status,
        "last_seen": belief.last_seen,
        "candidates": [
            {"place": candidate.place, "position": _rounded(candidate.position), "probability": candidate.probability}
            for candidate in belief.candidates
        ],
        "elsewhere": belief.elsewhere,
        **{name: value for name, value in extras.items() if value is not None},
    }


def _rounded(lengths_m: Vec3 | None) -> list[float] | None:
    return None if lengths_m is None else [round(length_m, 4) for length_m in lengths_m]
