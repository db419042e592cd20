"""The real captioner's words, on a real frame, find the objects."""

import json
import math

from emem_ros.memory.memory import Memory
from emem_ros.perception.captioner import SMALLEST_MODEL, Captioner, caption_batch
from support.home_log import emem

FRAME = 12
BOXES = {"cup": [241, 160, 298, 226], "object": [290, 204, 558, 353]}  # model-labelled; the second is the keyboard
CUP, KEYBOARD = (0.56, 0.69, 0.85), (0.73, 0.93, 0.80)


def test_captions_find_their_objects_even_one_that_the_detector_could_not_name(shared, tmp_path):
    recording = shared / "data/rgbd/tum_fr1_rpy"
    frame = json.loads((recording / "log.jsonl").read_text().splitlines()[FRAME])
    frame |= {name: str(recording / frame[name]) for name in ("color", "depth")}
    frame["detections"] = [{"label": label, "box": box} for label, box in BOXES.items()]
    lines = (json.dumps(frame | {"t": frame["t"] + 2 * n}) + "\n" for n in range(3))
    (tmp_path / "log.jsonl").write_text("".join(lines))
    emem("replay", tmp_path / "log.jsonl", "--db", tmp_path / "desk.db")

    with Memory.open(tmp_path / "desk.db") as memory:
        assert memory.search("keyboard") == []
        captioner = Captioner(SMALLEST_MODEL, device="cpu")
        for _ in BOXES:  # objects come before the keyframe, whose caption this test can do without
            caption_batch(memory, captioner)
        (cup,) = memory.where("cup")
        for text, position in ((cup.caption, CUP), ("白色的杯子", CUP), ("where is the keyboard?", KEYBOARD)):
            found = [math.dist(belief.position, position) < 0.15 for belief in memory.search(text)]
            assert found == [True], (text, [belief.caption for belief in memory.objects()])
