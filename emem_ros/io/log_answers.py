"""Answers as the log format writes them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from emem_ros.geometry.pose import Vec3
from emem_ros.io.log_lines import Query
from emem_ros.language.speech import Speaker
from emem_ros.memory.questions import Questions
from emem_ros.model.answers import Belief, Change, SpokenAnswer


def answer(memory: Questions, query: Query) -> dict[str, Any]:
    subject, t = query.subject or "", query.t
    if query.ask == "search":
        return {"id": query.id, **reply_json(memory.reply(subject, t))}
    fields, words = _ask(memory, query, subject, t)
    return {"id": query.id, **fields, "sentence": memory.say(t, words)}


def _ask(memory: Questions, query: Query, subject: str, t: float) -> tuple[dict[str, Any], Callable[[Speaker], str]]:
    if query.ask == "where_to_put":
        options = memory.where_to_put(subject, t)
        places = [{**asdict(option), "because": list(option.because)} for option in options]
        return {"places": places}, lambda voice: voice.goes(options)
    if query.ask == "what_changed":
        changes = memory.what_changed(query.at or 0.0, t)
        return {"changes": list(map(change_json, changes))}, lambda voice: voice.changes(changes)
    if query.ask == "is_clear":
        found = memory.is_clear(subject, t)
        return {"probability": found.probability, **_objects(found.objects)}, lambda voice: voice.clear(found)
    if query.ask == "what_is_at":
        there = memory.what_is_at(subject, t)
        return _objects(there), lambda voice: voice.contents(there)
    if query.ask == "what_is_stale":
        doubtful = memory.what_is_stale(t)
        return _objects(doubtful), lambda voice: voice.doubts(doubtful)
    if query.ask == "where":
        beliefs, verb = memory.where(query.subject, t, instance=query.instance), "is"
    else:
        at = t if query.at is None else query.at
        beliefs, verb = memory.where_was(query.subject, at=at, instance=query.instance), "was"
    unknown = f"I know of no {query.instance or subject}."
    return _objects(beliefs), lambda voice: voice.where(beliefs, verb) if beliefs else unknown


def _objects(beliefs: Sequence[Belief]) -> dict[str, Any]:
    return {"objects": [belief_json(belief) for belief in beliefs]}


def reply_json(reply: SpokenAnswer) -> dict[str, Any]:
    changes = {"changes": list(map(change_json, reply.changes))} if reply.changes else {}
    return {**_objects(reply.objects), **changes, "sentence": reply.sentence, "understood": reply.understood}


def change_json(change: Change) -> dict[str, Any]:
    return {name: getattr(change, name) for name in ("t", "kind", "object", "label", "place", "from_place")}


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
