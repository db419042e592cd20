"""A small store with a little of everything, and the answers that it has to give in every later release.

When a release brings a new format: `./run exec python -m support.released_store`, from `test/`. The files of a format
that has been released never change.
"""

import gzip
import json
import tempfile
from pathlib import Path

from emem_ros import Memory, Settings, Validity
from emem_ros.io.log_lines import parse_line
from emem_ros.io.replay import Player
from emem_ros.memory.storage.schema import FORMAT
from support import household
from support.tabletop import Tabletop, standing

FOLDER = Path(__file__).parents[1] / "memory" / "released_stores"
DAYS = 8


def facts(memory):
    """What was recorded, which must stay exact; and the chances, which a better model may move a little."""
    t = memory.latest + 3600
    objects = memory.objects(t)
    recorded = {
        "objects": [
            [b.object, b.label, b.last_seen, b.place, b.position, b.size, b.color, b.caption, b.status == "missing"]
            for b in objects
        ],
        "history": {
            b.object: [[r.kind, r.t, r.until, r.place, r.source] for r in memory.history(b.object)] for b in objects
        },
        "places": [
            [s.place.name, s.place.kind, s.place.room, s.place.box and s.place.box.center, s.usable]
            for s in memory.places(t)
        ],
        "events": [[event.t, event.action, event.result, event.target] for event in memory.events()],
        "corrections": [[each.label, each.belongs_in] for each in memory.corrections()],
        "scenes": [[s.t, s.caption, len(s.jpeg), [b.object for b in s.objects]] for s in memory.scenes()],
        "configured": [memory.settings.time_zone, memory.validity.period_s("keys", "desk")],
    }
    later = [memory.where("cup", t + 3600 * hours)[0] for hours in (0, 12, 18)]
    chances = [b.still_there for b in objects] + [
        sum(c.probability for c in b.candidates if c.place == "desk") for b in later
    ]
    return json.loads(json.dumps({"recorded": recorded, "chances": chances}))


def fill(memory):
    for line in household.lines(DAYS):
        Player(memory).apply(parse_line(line, FOLDER))
    table = Tabletop(
        {"vase": standing(1.5, 0.1), "bottle": standing(1.5, -0.3, (0.07, 0.07, 0.2))}, memory, pictures=True
    )
    table.t = memory.latest
    table.look()
    del table.things["bottle"]
    table.look()
    for job in memory.caption_jobs(2):
        memory.describe(job.id, "a red vase on a table", "written for this test")


def freeze(folder):
    """Writes a store of today's format into a folder, with its answers."""
    with tempfile.TemporaryDirectory() as scratch:
        validity = Validity.from_mapping({"classes": {"keys": "3 hours"}})
        with Memory.open(Path(scratch, "home.db"), Settings(time_zone="Asia/Tokyo"), validity=validity) as memory:
            fill(memory)
            answers = facts(memory)
        (folder / f"format-{FORMAT}.db.gz").write_bytes(gzip.compress(Path(scratch, "home.db").read_bytes(), mtime=0))
        (folder / f"format-{FORMAT}.json").write_text(json.dumps(answers, ensure_ascii=False) + "\n", encoding="utf-8")


def thaw(version, db, folder=FOLDER):
    """Unpacks a frozen store to `db`, and gives its answers."""
    db.write_bytes(gzip.decompress((folder / f"format-{version}.db.gz").read_bytes()))
    return json.loads((folder / f"format-{version}.json").read_text(encoding="utf-8"))


if __name__ == "__main__":
    freeze(FOLDER)
