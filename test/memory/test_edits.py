import json

import pytest

from emem_ros import Box, Detection, Edit, InputError, Memory, Place, Told, View
from emem_ros.cli.main import main
from support.tabletop import Tabletop, standing

T, HOUR = 1_767_600_000.0, 3600.0
DESK, SHELF = (1.0, 0.0, 0.8), (5.0, 0.0, 0.8)


def see(memory, t, *things, inspected=()):
    return memory.observe(View(T + t, [Detection(label, at) for label, at in things], inspected=inspected))


def edit(memory, t, kind, *subjects, **details):
    return memory.edit(Edit(T + t, kind, subjects, **details))


def held(memory):
    return {belief.object: (belief.label, belief.status, belief.place) for belief in memory.objects()}


def stories(memory):
    return {name: [(row.kind, row.t, row.position) for row in memory.history(name)] for name in held(memory)}


@pytest.fixture
def home(tmp_path):
    with Memory.open(tmp_path / "home.db") as memory:
        for name, (x, y, _) in (("desk", DESK), ("shelf", SHELF)):
            memory.add_place(Place(name, box=Box((x, y, 0.73), (1.0, 1.0, 0.04))))
        see(memory, 0, ("cup", DESK))
        see(memory, 5, ("cup", SHELF), ("bowl", (5.3, 0.3, 0.8)))
        assert list(held(memory)) == ["bowl-1", "cup-1", "cup-2"]
        yield memory


def test_a_name_finds_the_object_and_so_does_the_old_one(home):
    edit(home, 10, "edit", "cup-1", name="Anna's mug")
    see(home, 20, ("cup", DESK))
    answers = [home.where(instance="cup-1"), home.where("anna's MUG"), home.search("where is Anna's mug?")]
    assert [[(each.object, each.last_seen) for each in found] for found in answers] == [[("Anna's mug", T + 20)]] * 3
    assert len(home.history("cup-1")) == 2 and len(home.where("cup")) == 2


def test_a_label_outlasts_the_detectors_and_follows_the_thing_when_it_moves():
    table = Tabletop({"cup": standing(1.5, 0.2)})
    table.look()
    table.memory.edit(Edit(table.t, "edit", ("cup-1",), label="Pen pot"))
    assert table.look(frames=12) == []
    table.t += HOUR
    table.move("cup", dy=-0.5)
    assert table.look(frames=6) == [("moved", "cup-1")]
    assert [belief.label for belief in table.memory.objects()] == ["pen pot"] and table.where("cup") == []


def test_a_label_outlasts_whole_looks(home):
    edit(home, 10, "edit", "bowl-1", label="plate")
    see(home, 20, ("bowl", (5.3, 0.3, 0.8)))
    see(home, HOUR, inspected=["shelf"])
    see(home, HOUR + 5, ("bowl", (1.3, 0.3, 0.8)))
    assert held(home)["bowl-1"] == ("plate", "fresh", "desk") and home.where("bowl") == []


def test_merged_entries_are_where_the_later_one_is_with_both_histories(home):
    assert [(each.kind, each.object) for each in edit(home, 10, "merge", "cup-1", "cup-2").changes] == [
        ("forgotten", "cup-2")
    ]
    see(home, 20, ("cup", SHELF))
    assert [(belief.object, belief.place) for belief in home.where("cup")] == [("cup-1", "shelf")]
    assert home.where_was("cup", at=T + 2)[0].place == "desk"
    assert home.where(instance="cup-2")[0].object == "cup-1"


def test_two_boxes_on_one_thing_stay_merged():
    table = Tabletop({"vase": standing(1.5, 0.0), "bowl": standing(1.5, 0.13, color=(30, 30, 200))})
    table.look()
    table.memory.edit(Edit(table.t, "merge", ("vase-1", "bowl-1")))
    table.t += HOUR
    assert table.look(frames=8) == [] and list(held(table.memory)) == ["vase-1"]


def test_a_split_gives_the_later_sightings_to_a_new_object(home):
    see(home, HOUR, ("bowl", (5.3, -0.3, 0.8)))
    assert len(home.where("bowl")) == 1
    edit(home, HOUR + 5, "split", "bowl-1")
    see(home, HOUR + 10, ("bowl", (5.3, -0.3, 0.8)))
    bowls = {belief.object: (belief.position[1], belief.last_seen) for belief in home.where("bowl")}
    assert bowls == {"bowl-1": (0.3, T + 5), "bowl-2": (-0.3, T + HOUR + 10)}


def test_a_thing_that_is_gone_is_missing_until_it_is_seen(home):
    edit(home, 10, "gone", "bowl")
    assert held(home)["bowl-1"][1] == "missing" and "cup-2" in [each.object for each in home.what_is_at("shelf")]
    see(home, 20, ("bowl", (1.3, 0.3, 0.8)))
    assert held(home)["bowl-1"] == ("bowl", "fresh", "desk")


def test_the_same_view_does_not_bring_back_what_was_dismissed_but_a_real_one_is_seen():
    table = Tabletop({"cup": standing(1.5, 0.3)})
    table.look()
    table.memory.edit(Edit(table.t, "dismiss", ("cup-1",)))
    table.t += 200 * 24 * HOUR
    assert table.look(frames=40, every_s=24 * HOUR) == []
    assert table.memory.search("cup") == table.memory.where(instance="cup-1") == []
    table.things["cup#real"] = standing(1.5, -0.3)
    assert table.look() == [("appeared", "cup-2")]


def test_a_removed_place_leaves_its_objects(home):
    home.tell(Told(T + 6, "keys", "shelf"))
    edit(home, 10, "remove_place", "Shelf")
    see(home, 20, ("cup", SHELF))
    assert home.place_names() == ["desk"] and held(home)["cup-2"] == ("cup", "fresh", None)
    assert home.where("keys")[0].candidates[0].position == (5.0, 0.0, 0.73)
    assert "shelf" not in [each.place for belief in home.objects(T + 9 * HOUR) for each in belief.candidates]


def test_a_renamed_place_answers_to_both_names(home):
    edit(home, 10, "rename_place", "desk", name="Bureau")
    assert [each.place for name in ("desk", "bureau") for each in home.what_is_at(name)] == ["Bureau"] * 2


EDITS = [
    Edit(T + 10, "edit", ("cup-1",), "my mug", "mug"),
    Edit(T + 10, "merge", ("cup-1", "cup-2", "bowl-1")),
    Edit(T + 10, "gone", ("cup-2",)),
    Edit(T + 10, "dismiss", ("cup-2",)),
    Edit(T + 10, "remove_place", ("shelf",)),
    Edit(T + 10, "rename_place", ("shelf",), "rack"),
    Told(T + 10, "bowl", "kitchen tabel"),
    Told(T + 10, "wallet", "desk"),
]


@pytest.mark.parametrize("made", EDITS, ids=lambda made: getattr(made, "kind", "told"))
def test_undo_restores_objects_places_and_histories_also_after_a_restart(home, made):
    before = held(home), stories(home), sorted(home.place_names())
    home.tell(made) if isinstance(made, Told) else home.edit(made)
    assert (held(home), stories(home), sorted(home.place_names())) != before
    home.close()
    with Memory.open(home.store.path) as memory:
        assert memory.undo().summary.startswith("Undone")
        assert (held(memory), stories(memory), sorted(memory.place_names())) == before
        assert see(memory, 20, ("cup", DESK), ("cup", SHELF), ("bowl", (5.3, 0.3, 0.8))) == []
        with pytest.raises(InputError, match="no edit to undo"):
            memory.undo()
    home.close = lambda: None


def test_undo_keeps_what_was_seen_after_the_edit(home):
    see(home, HOUR, ("cup", SHELF))
    edit(home, HOUR + 10, "merge", "cup-1", "cup-2")
    see(home, HOUR + 20, ("cup", SHELF))
    home.undo()
    cups = {belief.object: (belief.place, belief.last_seen) for belief in home.where("cup")}
    assert cups == {"cup-1": ("desk", T), "cup-2": ("shelf", T + HOUR + 20)}


def test_a_split_can_be_undone(home):
    see(home, HOUR, ("bowl", (5.3, -0.3, 0.8)))
    before = held(home), stories(home)
    edit(home, HOUR, "split", "bowl-1")
    home.undo()
    assert (held(home), stories(home)) == before


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (Edit(T, "gone", ("bwol-1",)), "Did you mean 'bowl-1'"),
        (Edit(T, "merge", ("cup-1", "cup-9")), "unknown object 'cup-9'"),
        (Edit(T, "merge", ("cup-1", "cup-1")), "stand for cup-1 already"),
        (Edit(T, "dismiss", ("cup",)), "cup-1, cup-2"),
        (Edit(T, "edit", ("cup-1",), "CUP-2"), "another object is called"),
        (Edit(T, "edit", ("cup-1",)), "needs a new name"),
        (Edit(T, "split", ("cup-1",)), "nothing to split off"),
        (Edit(T, "remove_place", ("dsk",)), "Did you mean 'desk'"),
        (Edit(T, "rename_place", ("desk",), "Shelf"), "called 'shelf' already"),
    ],
)
def test_an_edit_that_makes_no_sense_changes_nothing(home, wrong, cause):
    before = held(home), stories(home)
    with pytest.raises(InputError, match=cause):
        home.edit(wrong)
    assert (held(home), stories(home)) == before


def test_edits_as_log_lines_outlast_an_export(tmp_path, capsys):
    def play(db, *lines):
        (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, lines)))
        assert main(["replay", str(log), "--db", str(db)]) == 0

    def view(t):
        labels = "cup", "vase", "book", "clock"
        return {
            "type": "view",
            "t": T + t,
            "detections": [{"label": x, "position": [n, 0, 1]} for n, x in enumerate(labels)],
        }

    play(
        first := tmp_path / "first.db",
        view(0),
        {"type": "told", "t": T, "label": "keys", "place": "hook"},
        {"type": "edit", "t": T + 1, "instance": "cup-1", "name": "pen pot", "label": "pot"},
        {"type": "dismiss", "t": T + 2, "instance": "vase-1"},
        {"type": "gone", "t": T + 3, "instance": "book-1"},
        {"type": "remove_place", "t": T + 4, "name": "hook"},
        {"type": "dismiss", "t": T + 5, "instance": "clock-1"},
        {"type": "undo", "t": T + 6},
    )
    assert main(["export", str(tmp_path / "out.jsonl"), "--db", str(first)]) == 0
    second = tmp_path / "second.db"
    assert main(["replay", str(tmp_path / "out.jsonl"), "--db", str(second)]) == 0
    with Memory.open(second) as memory:
        assert held(memory)["book-1"][1] == "missing" and memory.place_names() == []
    play(second, view(60))
    with Memory.open(second) as memory:
        assert sorted(held(memory)) == ["book-1", "clock-1", "keys-1", "pen pot"]
        assert memory.where(instance="cup-1")[0].label == "pot"


def test_the_command_line_edits_and_undoes(home, capsys):
    home.close()
    home.close = lambda: None
    for command in ("edit cup-1 --name Bertha", "merge Bertha cup-2", "gone bowl", "place remove desk", "undo"):
        assert main([*command.split(), "--db", str(home.store.path)]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "cup-1 is now called Bertha.",
        "cup-2 and Bertha are now one: Bertha.",
        "bowl-1 is no longer where it was last seen.",
        "The place desk is removed.",
        "Undone: The place desk is removed.",
    ]
