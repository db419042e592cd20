"""Writes a log as the format says, line by line, and plays it with `emem replay`."""

import contextlib
import io
import json
import random
from dataclasses import asdict

import numpy as np
from PIL import Image

from emem_ros.cli.main import main
from support.solids import LENS, ROOM, box_of, camera, render

START = 1767603600.0  # Monday, 5 January 2026, 09:00 UTC
HOUR = 3600.0
SMALL_LENS = LENS.resized(240, 180)

_ODDS = ("pillow", "vase", "towel", "umbrella", "clock", "candle")
_FAR_PLACES = ("bench", "rack", "sill", "ledge")


def emem(*arguments):
    """What a command prints."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main([str(argument) for argument in arguments]) == 0
    return printed.getvalue()


def seen(label, place=None, **fields):
    return {"label": label, **({"place": place} if place else {}), **fields}


def best(answer):
    """The likeliest place of an answer's first object."""
    return answer[0]["candidates"][0]["place"]


def names(answer):
    return [each.get("object") or each["place"] for each in answer]


class HomeLog:
    """Each line with a time is `step_s` after the one before."""

    def __init__(self, folder, step_s=5.0):
        self.folder, self.db, self.t, self.step_s = folder, folder / "home.db", START, step_s
        self._lines, self._frames = [], 0

    def add(self, type, **fields):
        self.t += self.step_s
        self._lines.append({"type": type, "t": self.t, **fields})

    def place(self, name, kind="surface", **fields):
        self._lines.append({"type": "place", "name": name, "kind": kind, **fields})

    def view(self, *detections, inspected=()):
        self.add("view", detections=detections, inspected=inspected)

    def act(self, action, target, result="succeeded", **fields):
        self.add("event", action=action, target=target, result=result, **fields)

    def correct(self, label, place):
        self.add("correction", label=label, belongs_in=place, id=f"{label}>{place}")

    def frames(self, labelled, scenery=(), pose=None, count=3):
        """RGB-D frames of solids, with a perfect detector's box round each (label, solid)."""
        frame = render([*ROOM, *scenery, *(solid for _, solid in labelled)], pose or camera(), SMALL_LENS)
        self._frames += 1
        files = {"depth": f"{self._frames}.npy", "color": f"{self._frames}.png"}
        np.save(self.folder / files["depth"], frame.depth_m)
        Image.fromarray(frame.color).save(self.folder / files["color"])
        boxes = [seen(label, box=list(map(float, box_of(label, solid, frame).box))) for label, solid in labelled]
        lens = {name: getattr(SMALL_LENS, name) for name in ("fx", "fy", "cx", "cy")}
        for _ in range(count):
            self.add("frame", **files, intrinsics=lens, pose=asdict(frame.pose), detections=boxes)

    def other_business(self, steps=120, seed=0):
        """Looks, drives, doors and errands that have nothing to do with any test's objects."""
        rng, start = random.Random(seed), len(self._lines)
        while len(self._lines) < start + steps:
            label, (here, there) = rng.choice(_ODDS), rng.sample(_FAR_PLACES, 2)
            self.act("navigate", here)
            self.view(seen(label, here), inspected=[here])
            self.act("open", "shed", rng.choice(("succeeded", "failed")))
            self.act("pick", here, label=label)
            self.act("place", there, label=label)

    def ask(self, ask, *options, **fields):
        """Plays the lines so far, and returns the answer's list."""
        self._lines.append({"type": "query", "id": "q", "t": self.t + 1, "ask": ask, **fields})
        path = self.folder / "log.jsonl"
        path.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in self._lines), "utf-8")
        self._lines.clear()
        answer = json.loads(emem("replay", path, "--db", self.db, *options))
        return answer["places" if ask == "where_to_put" else "objects"]

    def run(self, command, *arguments):
        """What a command prints of the memory, with the lines so far played."""
        self.ask("what_is_at", place="nowhere")
        return emem(command, *arguments, "--db", self.db, "--time", self.t + 1)
