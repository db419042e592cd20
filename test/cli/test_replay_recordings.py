"""`emem replay` with bags, and with real models."""

import json
import re
import zlib
from dataclasses import replace

import pytest

from emem_ros.cli.main import main
from emem_ros.memory.memory import Memory
from emem_ros.perception import pipeline
from emem_ros.perception.captioner import SMALLEST_MODEL
from emem_ros.perception.detectors.loading import FALLBACK_MODEL, load_detector
from emem_ros.sim.world import World
from support.bags import KINDS, write_bag
from support.camera_cases import RedFinder, scene, usual, with_color, with_depth
from support.recordings import frame_line, messages_of, real_frames, write_log
from support.tiny_yolo import table_frames, tiny_yolo


class Remembering:
    """The real detector, run once for each picture however often that is played."""

    def __init__(self, detector):
        self.labels, self._detector, self._found = detector.labels, detector, {}

    def detect(self, rgb):
        if (key := zlib.crc32(rgb.tobytes())) not in self._found:
            self._found[key] = self._detector.detect(rgb)
        return self._found[key]


@pytest.fixture
def replay(capsys):
    def answers(*arguments):
        assert main(["replay", *map(str, arguments)]) == 0
        return [json.loads(line)["objects"] for line in capsys.readouterr().out.splitlines()]

    return answers


def queries(folder, t, *labels):
    return write_log(
        folder / "ask.jsonl", [{"type": "query", "t": t, "ask": "where", "label": each} for each in labels]
    )


def gist(objects):
    return [(each["object"], each["status"], each["candidates"][0]["position"]) for each in objects]


def about(objects):
    return [(name, status, pytest.approx(position, abs=1e-3)) for name, status, position in gist(objects)]


def test_the_real_frames_give_their_logs_answers_from_each_kind_of_bag(replay, shared, tmp_path, monkeypatch):
    detector = Remembering(load_detector(FALLBACK_MODEL))
    monkeypatch.setattr(pipeline, "load_detector", lambda *_, **__: detector)
    frames = real_frames(shared, [12, 13, 14, 18])
    asked = queries(tmp_path, frames[-1].t + 1, "cup", "keyboard", "tv")
    expected = replay(write_log(tmp_path / "log.jsonl", [frame_line(tmp_path, frame) for frame in frames]), asked)
    assert [len(objects) for objects in expected[:2]] == [1, 1]
    for kind in KINDS:
        bag = write_bag(tmp_path, [sent for frame in frames for sent in messages_of(frame)], kind)
        assert list(map(gist, replay(bag, asked))) == list(map(about, expected))


def test_a_bag_is_played_with_the_named_detector_and_counts_once(replay, tmp_path, capsys):
    frames = list(table_frames(5, seed=7))
    bag, db = write_bag(tmp_path, [sent for frame in frames for sent in messages_of(frame)]), tmp_path / "home.db"
    weights = tiny_yolo()
    capsys.readouterr()  # of its training, where it was not cached
    for played in (5, 0):
        assert main(["replay", str(bag / "metadata.yaml"), "--db", str(db), "--detector", str(weights)]) == 0
        said = capsys.readouterr()
        assert not said.out and "5/5" in said.err
        assert f"played {played} frames; the memory holds bowl (1), cup (1)" in said.err
    [[cup]] = replay(queries(tmp_path, frames[-1].t, "cup"), "--db", db)
    assert cup["candidates"][0]["position"] == pytest.approx(World().position_of("red cup"), abs=0.03)


@pytest.mark.parametrize(
    ("messages_at", "words"),
    [
        (usual, "empty, because none of 1 detections became an object"),
        (lambda t: with_color(t, scene().color * 0), "Distrusted .*: 1, .* too dark"),
        (lambda t: with_color(t, scene().color // 2), "because nothing was detected"),
        (lambda t: with_depth(t, lambda: scene().depth_m * 0, "32FC1"), "no position: 1 of 1, .* no readings"),
    ],
)
def test_a_memory_that_stays_empty_gets_its_cause(tmp_path, capsys, monkeypatch, messages_at, words):
    monkeypatch.setattr(pipeline, "load_detector", lambda *_, **__: RedFinder())
    assert main(["replay", str(write_bag(tmp_path, messages_at(1_700_000_000.0)))]) == 0
    said = capsys.readouterr().err
    assert re.search(words, said) and "the memory is empty" in said


def test_the_real_captioners_words_find_a_real_object(replay, shared, tmp_path):
    [frame] = real_frames(shared, [12])
    boxes = [{"label": "keyboard", "box": [289, 203, 558, 352]}]
    lines = [frame_line(tmp_path, replace(frame, t=frame.t + second), detections=boxes) for second in (0, 2, 4)]
    log, db = write_log(tmp_path / "log.jsonl", lines), tmp_path / "home.db"
    [[keyboard]] = replay(log, queries(tmp_path, frame.t + 5, "keyboard"), "--captioner", SMALLEST_MODEL, "--db", db)
    with Memory.open(db, read_only=True) as memory:
        assert "keyboard" in keyboard["caption"].lower()
        assert [each.object for each in memory.search(keyboard["caption"])] == [keyboard["object"]]
        assert all(scene.caption for scene in memory.scenes()) and memory.scenes() and not memory.caption_jobs(1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.mcap"], "absent.mcap: there is no such file"),
        (["--every", "nan"], "--every takes"),
        (["--camera", "realsens"], "Did you mean 'realsense'"),
        (["--captioner", "./absent"], "absent will not load"),
    ],
)
def test_a_bad_argument_is_named_before_a_store_is_made(tmp_path, capsys, arguments, cause):
    assert main(["replay", str(queries(tmp_path, 0, "cup")), *arguments, "--db", str(tmp_path / "home.db")]) == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "home.db").exists()
