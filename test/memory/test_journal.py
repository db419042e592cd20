import json

import pytest

from emem_ros import Box, Detection, Edit, InputError, Memory, Place, Settings, Told, View, Watch
from emem_ros.cli.main import main
from emem_ros.language.watches import read_watch
from support.home_log import HOUR, START, HomeLog, emem, seen
from support.solids import CUP, TABLE

DAY = 24 * HOUR


def look(memory, hour, place, *labels, **fields):
    memory.observe(
        View(START + hour * HOUR, [Detection(label, place=place, **fields) for label in labels], inspected=[place])
    )


def entries(memory, hour=-1):
    return [(c.kind, c.object, c.from_place, c.place) for c in memory.what_changed(START + hour * HOUR)]


@pytest.fixture
def memory(tmp_path):
    with Memory.open(tmp_path / "home.db") as opened:
        opened.add_place(Place("shelf", room="bathroom"))
        opened.add_place(Place("desk", room="study"))
        look(opened, 0, "shelf", "pills", "cup")
        yield opened


def test_the_journal_outlasts_a_restart_and_leaves_out_what_only_went_stale(memory):
    look(memory, 1, "shelf", "cup")
    look(memory, 2, "desk", "pills")
    assert memory.tick(START + 400 * DAY)
    memory.close()
    with Memory.open(memory.store.path, read_only=True) as again:
        assert entries(again, 0) == [("vanished", "pills-1", "shelf", None), ("moved", "pills-1", "shelf", "desk")]
        assert [kind for kind, *_ in entries(again)] == ["appeared", "appeared", "vanished", "moved"]
        assert len(again.what_changed(START, START + 1.5 * HOUR)) == 1


def test_it_follows_a_renamed_place_and_keeps_only_the_fact_of_forgetting(memory):
    memory.tell(Told(START + HOUR, "cup", "desk"))
    memory.edit(Edit(START + 2 * HOUR, "rename_place", ("desk",), name="bureau"))
    memory.forget("pills")
    assert entries(memory) == [
        ("appeared", "cup-1", None, "shelf"),
        ("moved", "cup-1", "shelf", "bureau"),
        ("forgotten", "pills-1", None, None),
    ]


def test_it_is_kept_for_the_retention_period():
    memory = Memory.open(settings=Settings(retention_s=2 * DAY))
    for day in range(8):
        memory.tell(Told(START + day * DAY, "cup", f"place {day}"))
        look(memory, 24 * day + 1, "hall")
    assert 2 <= len(entries(memory)) <= 3


def test_a_place_is_clear_only_as_far_as_it_was_seen_and_lately(memory):
    def clear(place, hour):
        return memory.is_clear(place, START + hour * HOUR).probability

    assert clear("desk", 0) == clear("a place that nobody knows", 0) < 0.5
    assert clear("shelf", 0) < 0.01 and len(memory.is_clear("shelf").objects) == 2
    look(memory, 1, "desk")
    assert (
        clear("desk", 1) > 0.9 > clear("desk", 6) > clear("desk", 24 * 7) == pytest.approx(clear("hall", 0), abs=0.01)
    )
    assert clear("study", 1) < 0.5  # its floor has not been seen


def test_a_camera_clears_only_what_it_saw(tmp_path):
    home = HomeLog(tmp_path, step_s=1.0)
    home.place("table", center=TABLE.center, size=TABLE.size)
    home.place("long bench", center=[TABLE.center[0], 2.5, TABLE.center[2]], size=[0.6, 6.0, TABLE.size[2]])
    home.frames([], [TABLE], count=4)
    table, bench = (json.loads(home.run("is-clear", "--json", name))["probability"] for name in ("table", "long bench"))
    assert table > 0.85 and bench < 0.65
    home.frames([("cup", CUP)], [TABLE], count=4)
    assert home.run("is-clear", "table") == "0% clear. No: the red cup is there.\n"


def said(memory):
    return [notice.sentence for notice in memory.notices()]


def test_a_leaving_is_noticed_once_though_it_is_seen_twice(memory):
    watch = memory.add_watch(Watch("leaves", "pills", "Bathroom"))
    assert memory.add_watch(Watch("leaves", "pills", "bathroom")) == watch
    look(memory, 1, "shelf", "pills")
    look(memory, 2, "shelf")
    look(memory, 3, "desk", "pills")
    assert said(memory) == ["The pills have gone from the shelf."]
    memory.tell(Told(START + 4 * HOUR, "pills", "shelf"))
    memory.tell(Told(START + 5 * HOUR, "pills", "desk"))
    assert [notice.sentence for notice in memory.notices(after=1)] == ["The pills moved from the shelf to the desk."]
    memory.remove_watch(watch.id)
    memory.tell(Told(START + 6 * HOUR, "pills", "shelf"))
    look(memory, 7, "shelf")
    assert len(said(memory)) == 2


def test_words_watch_what_they_fit_also_if_it_comes_later(memory):
    memory.add_watch(Watch("arrives", "red mug", "desk"))
    look(memory, 1, "desk", "cup", color="blue", instance="blue")
    assert said(memory) == []
    memory.observe(View(START + 2 * HOUR, [Detection("cup", place="desk", color="red", instance="red")]))
    assert [notice.change.object for notice in memory.notices()] == ["red"]


def test_the_floor_needs_no_place(memory):
    memory.add_place(Place("stool", box=Box((2.0, 0.0, 0.06), (0.4, 0.4, 0.12))))
    memory.add_watch(Watch("arrives", place="floor"))
    things = {"sock": (0.0, 0.0, 0.03), "book": (2.0, 0.0, 0.15), "clock": (4.0, 0.0, 1.8)}
    memory.observe(View(START + HOUR, [Detection(label, at, (0.1, 0.1, 0.06)) for label, at in things.items()]))
    assert [notice.change.label for notice in memory.notices()] == ["sock"]


def test_a_watch_on_an_unknown_place_is_refused_with_the_nearest(memory):
    with pytest.raises(InputError, match="shelf"):
        memory.add_watch(Watch("leaves", "pills", "shlef"))
    assert memory.watches() == []


@pytest.mark.parametrize(
    ("words", "watch"),
    [
        ("Tell me when the pills leave the shelf.", Watch("leaves", "pills", "shelf")),
        ("let me know if my keys are taken from the desk", Watch("leaves", "keys", "desk")),
        ("when anything appears on the floor", Watch("arrives", None, "floor")),
        ("something is on the desk", Watch("arrives", None, "desk")),
        ("the red mug moves", Watch("moves", "red mug")),
        ("cup-1 goes missing", Watch("leaves", "cup-1")),
    ],
)
def test_watches_in_words(memory, words, watch):
    assert read_watch(words, memory.places()) == watch


def test_the_log_and_the_commands(tmp_path, capsys):
    home = HomeLog(tmp_path)
    home.view(seen("pills", "shelf"), inspected=["shelf"])
    home.ask("what_is_stale")
    assert emem("watch", "the pills leave the shelf", "--db", home.db) == "Watch 1: when pills leave the shelf.\n"
    home.view(inspected=["shelf"])
    assert home.run("changes", "--since", "ten minutes ago").splitlines()[1].endswith("pills-1 vanished: shelf")
    assert emem("watch", "--db", home.db).endswith("The pills have gone from the shelf.\n")
    queries = [{"ask": "what_changed", "since": START + 6}, {"ask": "is_clear", "place": "shelf"}]
    lines = (json.dumps({"type": "query", "t": home.t + 1, **query}) + "\n" for query in queries)
    (tmp_path / "ask.jsonl").write_text("".join(lines))
    changed, clear = map(json.loads, emem("replay", tmp_path / "ask.jsonl", "--db", home.db).splitlines())
    assert changed["changes"] == [
        {
            "t": START + 10,
            "kind": "vanished",
            "object": "pills-1",
            "label": "pills",
            "place": None,
            "from_place": "shelf",
        }
    ]
    assert clear["probability"] > 0.8 and clear["objects"] == []
    assert main(["is-clear", "shlef", "--db", str(home.db)]) == 2 and "shelf" in capsys.readouterr().err
