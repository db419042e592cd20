"""Things that have no class, with the real image-text model on real pictures of a table."""

import json
import math

import pytest

from emem_ros import Edit, Example, ImageTextEmbedder, InputError, Memory
from emem_ros.cli.main import main
from emem_ros.io.examples import read_example
from emem_ros.io.log import read_log
from emem_ros.io.replay import Player
from support.tabletop import Tabletop, standing


@pytest.fixture(scope="module")
def model():
    return ImageTextEmbedder()


class Table:
    def __init__(self, shared, memory, scene="hots_office"):
        self.folder, self.memory = shared / "data/changes" / scene, memory
        self.visits = json.loads((self.folder / "truth.json").read_text())["visits"]
        self._frames, self._player = [line.record for line in read_log(self.folder / "boxes.jsonl")], Player(memory)

    def visit(self, number):
        """Returns the truth by id."""
        until = self.visits[number]["until"]
        for frame in self._frames:
            if until - 60 < frame.t <= until:
                self._player.apply(frame)
        self.memory.embed_crops()
        return {thing["id"]: thing for thing in self.visits[number]["objects"]}

    def found(self, words):
        return [belief for belief in self.memory.search(words) if belief.status != "missing"]


def is_on(beliefs, thing):
    return math.dist(beliefs[0].position[:2], thing["position"][:2]) < 0.08


def test_words_find_what_no_detector_names_and_nothing_that_is_not_there(shared, model):
    table = Table(shared, Memory.open(image_text=model))
    things = table.visit(14)
    assert "unnamed" not in {belief.label for belief in table.memory.objects()}
    assert is_on(found := table.found("where is the green soda can?"), things["can_jumbo"])
    assert table.found("my wallet") == table.found("the reading glasses") == table.found("a pink soda can") == []
    assert [belief.object for belief in table.memory.objects() if belief.label == "unnamed"] == [found[0].object]


def test_a_name_that_was_shown_once_finds_that_thing_and_not_its_look_alike(shared, model):
    table = Table(shared, Memory.open(image_text=model))
    cup = table.visit(13)["cup_black"]
    photo = table.folder / table.visits[13]["color"]
    table.memory.show(read_example(table.visits[13]["until"], "Anna's cup", photo, cup["box"]))
    table.memory.embed_crops()
    look_alike = table.visit(15)["cup_red"]
    assert not any(is_on([belief], look_alike) for belief in table.found("Anna's cup"))
    things = table.visit(16)
    assert is_on(table.found("where is anna's cup"), things["cup_black"])
    table.memory.image_text = None
    assert is_on(table.memory.where("Anna's cup"), things["cup_black"])
    table.memory.forget("Anna's cup")
    assert table.memory.where("Anna's cup") == []


def test_a_thing_of_no_class_keeps_its_history_when_it_moves(shared, model):
    table = Table(shared, Memory.open(image_text=model))
    before, name = table.visit(21)["can_jumbo"], table.found("green soda can")[0].object
    after = table.visit(22)["can_jumbo"]
    assert math.dist(before["position"], after["position"]) > 0.1
    assert is_on(table.memory.where(instance=name), after)


def test_what_a_detector_names_keeps_its_class_though_it_was_once_seen_with_none(shared, model):
    table = Table(shared, Memory.open(image_text=model), "hots_mix")
    table.visit(0)  # the detector misses the books
    books = [thing for thing in table.visit(1).values() if thing["label"] == "book"]
    assert any(is_on([belief], book) for belief in table.memory.where("book") for book in books)


def test_without_the_model_all_else_works_and_it_says_what_is_off(shared, tmp_path, capsys):
    frames = [json.loads(line) for line in (shared / "data/changes/hots_mix/boxes.jsonl").read_text().splitlines()[:6]]
    lines = [
        line | {key: str(shared / "data/changes/hots_mix" / line[key]) for key in ("color", "depth")} for line in frames
    ]
    lines += [{"type": "query", "t": lines[-1]["t"], "ask": "search", "text": text} for text in ("cup", "juice box")]
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert main(["replay", str(log), "--image-text-model", str(tmp_path / "no_model")]) == 0
    out, err = capsys.readouterr()
    assert [bool(json.loads(line)["objects"]) for line in out.splitlines()] == [True, False]
    assert err.count("things are not found by description") == 1 and "no_model" in err


def test_an_example_that_shows_nothing_is_refused(shared):
    photo = shared / "data/changes/hots_mix/mix_2_top_raw_0.jpg"
    with pytest.raises(InputError, match="covers nothing of the 640x480 picture"):
        read_example(0.0, "pills", photo, [700, 10, 800, 50])
    with pytest.raises(InputError, match="not a JPEG"):
        Memory.open().show(Example(0.0, "pills", b"text"))


def test_a_thing_in_the_background_makes_no_news_and_no_stale_entry():
    table = Tabletop({"cup": standing(1.5, -0.3)}, pictures=True)
    table.clutter.append(standing(1.5, 0.2, color=(20, 160, 40), round=False))
    assert table.look(5, unnamed=True) == [("appeared", "cup-1")]
    assert table.memory.where(instance="unnamed-1")[0].position == pytest.approx((1.5, 0.2, 0.8), abs=0.05)
    assert [change.object for change in table.memory.tick(table.t + 1e7)] == ["cup-1"]
    assert [belief.object for belief in table.memory.what_is_stale(table.t + 1e7)] == ["cup-1"]


@pytest.mark.parametrize(("kept", "other"), [("cup-1", "unnamed-1"), ("unnamed-1", "cup-1")])
def test_a_thing_that_the_detector_names_only_now_and_then_stays_one_object_of_its_class(kept, other):
    table = Tabletop({"cup": standing(1.5, -0.3)}, pictures=True)
    table.look(5, unnamed=True)
    del table.things["cup"]
    table.clutter.append(standing(1.5, 0.2))
    table.look(8, unnamed=True)
    table.memory.edit(Edit(table.t, "merge", (kept, other)))
    assert table.look(12, unnamed=True) == []

    table.things["cup"] = table.clutter.pop()
    assert table.look(12, unnamed=True) == []
    assert [(belief.object, belief.status) for belief in table.memory.where("cup")] == [(kept, "fresh")]
    table.things["cup"] = standing(1.5, -0.3)
    assert table.look(8, unnamed=True) == [("moved", kept)]
