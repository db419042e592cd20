"""In a large memory, questions weigh few objects and still find the right ones."""

import json

import pytest

from emem_ros import Detection, Memory, View
from emem_ros.cli.main import main
from emem_ros.memory import beliefs

T, HOUR = 1767571200.0, 3600.0
LABELS = ("cup", "book", "bottle", "vase", "remote")
NOW = T + 4 * HOUR


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """Five objects on each of 300 shelves, with a few odd ones among them."""
    path = tmp_path_factory.mktemp("large") / "hall.db"
    with Memory.open(path) as memory, memory.batch():
        memory.observe(View(T - 60, [Detection("cup", place="sink", instance="odd", caption="a chipped red mug")]))
        memory.observe(View(T - 30, [Detection("box", place="sink", instance="tin", caption="a tin of Darjeeling")]))
        for shelf in range(300):
            found = [Detection(label, place=f"shelf {shelf}", instance=f"{label}#{shelf}") for label in LABELS]
            memory.observe(View(T + 40 * shelf, found))
        memory.observe(View(NOW - 60, inspected=["shelf 298"]))
    return path


@pytest.fixture
def memory(db):
    with Memory.open(db, read_only=True) as memory:
        yield memory


@pytest.fixture
def weighed(monkeypatch):
    """The objects of which a belief was formed."""
    names, compose = [], beliefs._compose
    monkeypatch.setattr(beliefs, "_compose", lambda *given: names.append(given[1].name) or compose(*given))
    return names


def test_the_stalest_are_those_that_the_whole_list_starts_with(memory, weighed):
    some = memory.what_is_stale(NOW, limit=50)
    assert len(weighed) < 80
    assert some == memory.what_is_stale(NOW)[:50]
    assert "missing" in {belief.status for belief in some}


def test_what_is_at_a_shelf_weighs_only_what_may_be_there(memory, weighed):
    assert {belief.object for belief in memory.what_is_at("shelf 299", NOW)} == {f"{label}#299" for label in LABELS}
    assert len(weighed) <= 10


@pytest.mark.parametrize(
    ("words", "best"),
    [("the chipped cup", "odd"), ("my red mug", "odd"), ("Darjeeling", "tin"), ("the vase on shelf 7", "vase#7")],
)
def test_a_description_finds_the_one_among_many(memory, weighed, words, best):
    assert memory.search(words, NOW)[0].object == best
    assert len(weighed) < 150


def test_a_bare_label_lists_all_unless_there_is_a_limit(memory, weighed):
    [cup, *_] = memory.search("cup", NOW, limit=3)
    assert len(weighed) < 150 and "Not all" in cup.note
    assert len(memory.search("cup", NOW)) == 301


@pytest.mark.parametrize("words", ["stale", "where book", "at sink", "ask book", "where-was book --at 1767580000"])
def test_a_listing_takes_a_limit(db, capsys, words):
    def listed(*flags):
        present = [] if "--at" in words else ["--time", str(T if "sink" in words else NOW)]
        assert main([*words.split(), "--db", str(db), "--json", *present, *flags]) == 0
        return [each["object"] for each in json.loads(capsys.readouterr().out)["objects"]]

    everything = listed()
    assert len(everything) > 1 and listed("--limit", "1") == everything[:1]
