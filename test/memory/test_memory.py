"""Whole looks, people's words and questions, through the public Python names."""

import itertools
import math
import subprocess
import sys

import pytest

from emem_ros import Box, Detection, InputError, Memory, Place, Told, Validity, View

T, HOUR, DAY = 1_767_603_600.0, 3600.0, 86400.0


@pytest.fixture
def memory():
    with Memory.open() as memory:
        memory.add_place(Place("Office", "room"))
        memory.add_place(Place("Desk", box=Box((2, 0, 0.73), (1.2, 0.6, 0.04)), room="office"))
        yield memory


def see(memory, t, label, place=None, inspected=(), **fields):
    changes = memory.observe(View(t, [Detection(label, place=place, **fields)], inspected=inspected))
    return [(change.kind, change.object) for change in changes]


def places(belief):
    return {candidate.place: candidate.probability for candidate in belief.candidates}


def test_an_entry_goes_from_fresh_over_suspect_to_stale():
    with Memory.open(validity=Validity.from_mapping({"classes": {"cup": "1 hour"}})) as memory:
        see(memory, T, "cup", "desk")
        assert [memory.where("cup", T + hours * HOUR)[0].status for hours in (0.9, 1.1, 48)] == [
            "fresh",
            "suspect",
            "stale",
        ]
        assert memory.where("cup", T + HOUR)[0].still_there == pytest.approx(0.8, abs=0.01)


def test_a_phone_goes_stale_while_a_refrigerator_stays_fresh(memory):
    memory.observe(View(T, [Detection("cell phone", place="desk"), Detection("refrigerator", (5, 5, 0.9))]))
    assert [belief.label for belief in memory.what_is_stale(T + 7 * DAY)] == ["cell phone"]
    changes = [change for hour in range(48) for change in memory.tick(T + hour * HOUR)]
    assert [(change.kind, change.label) for change in changes] == [("went_stale", "cell phone")]


def test_a_position_over_a_box_is_at_the_place_and_in_its_room(memory):
    see(memory, T, "cup", position=(2.1, 0.1, 0.8))
    see(memory, T, "ball", position=(2.1, 0.1, 0.1))
    assert [belief.label for place in ("desk", " OFFICE") for belief in memory.what_is_at(place)] == ["cup", "cup"]
    assert memory.where("CUP")[0].candidates[0].place == "Desk"


def test_an_inspection_that_lacks_an_object_is_strong_evidence_but_no_certainty(memory):
    see(memory, T, "cup", "desk")
    memory.observe(View(T + HOUR, inspected=["desk"]))
    [cup] = memory.where("cup")
    assert cup.status == "missing" and 0 < places(cup)["Desk"] < 0.3
    assert memory.what_is_at("desk") == []


def test_a_view_that_inspects_nothing_says_nothing_of_what_it_lacks(memory):
    see(memory, T, "cup", "desk")
    see(memory, T + 60, "book", "desk")
    assert memory.where("cup")[0].status == "fresh"


@pytest.mark.parametrize("old_place_first", [True, False])
def test_an_object_that_is_gone_here_and_found_there_is_one_object(memory, old_place_first):
    see(memory, T, "cup", "desk")
    looks = [View(0, inspected=["desk"]), View(0, [Detection("cup", place="sink")], inspected=["sink"])]
    for minute, look in enumerate(looks if old_place_first else looks[::-1], start=5):
        memory.observe(View(T + 60 * minute, look.detections, inspected=look.inspected))
    [cup] = memory.where("cup")
    assert (cup.object, cup.status, cup.candidates[0].place) == ("cup-1", "fresh", "sink")


def test_a_persons_word_is_strong_and_fallible(memory):
    see(memory, T, "cup", "desk")
    memory.tell(Told(T + 60, "cup", "sofa"))
    [cup] = memory.where("cup")
    assert 0.7 < places(cup)["sofa"] < 1 and places(cup)["Desk"] > 0
    memory.observe(View(T + 120, inspected=["sofa"]))
    assert memory.where("cup")[0].candidates[0].place == "Desk"


def test_a_word_means_the_object_that_is_missing(memory):
    see(memory, T, "cup", "desk", instance="a")
    see(memory, T, "cup", "sink", instance="b")
    memory.observe(View(T + 60, inspected=["sink"]))
    assert [change.object for change in memory.tell(Told(T + 120, "cup", "sofa"))] == ["b"]


def test_where_was_knows_only_what_had_happened(memory):
    see(memory, T, "cup", "desk", instance="mug")
    see(memory, T + 2 * HOUR, "cup", "sink", instance="mug")
    assert memory.where_was("cup", at=T - 1) == []
    [then] = memory.where_was(instance="mug", at=T + HOUR)
    assert then.last_seen == T and list(places(then)) == ["Desk"]


def test_late_news_never_overrides_newer_news():
    looks = [(T, "desk"), (T + HOUR, "sink"), (T + 2 * HOUR, "sofa")]
    for order in itertools.permutations(looks):
        with Memory.open() as memory:
            for t, place in order:
                see(memory, t, "cup", place, instance="mug")
            assert [memory.where_was("cup", at=t + 1)[0].candidates[0].place for t, _ in looks] == [p for _, p in looks]
            assert memory.where("cup")[0].last_seen == T + 2 * HOUR


def test_a_late_sighting_at_a_place_that_was_since_inspected_is_missing(memory):
    memory.observe(View(T + HOUR, inspected=["desk"]))
    see(memory, T, "cup", "desk")
    assert memory.where("cup")[0].status == "missing"


def test_an_explanation_names_the_sensor_and_what_contradicted_it(memory):
    memory.observe(View(T, [Detection("cup", place="desk")], "head camera"))
    memory.observe(View(T + HOUR, source="wrist camera", inspected=["desk"]))
    text = " ".join(memory.explain("cup").reasons)
    assert "09:00:00: seen at Desk by head camera" in text and "10:00:00: found gone at Desk by wrist camera" in text


def test_near_lists_the_nearest_first(memory):
    memory.observe(View(T, [Detection(label, (x, 0, 0)) for label, x in (("cup", 0.9), ("book", 0.2), ("vase", 1.1))]))
    assert [found.label for found in memory.near((0, 0, 0), 1.0)] == ["book", "cup"]


def test_a_forgotten_objects_name_is_not_given_again(memory):
    see(memory, T, "cup", "desk")
    memory.forget("cup-1")
    assert memory.where("cup") == [] and see(memory, T + 1, "cup", "desk") == [("appeared", "cup-2")]


def test_a_reset_keeps_only_the_named_places(memory):
    see(memory, T, "cup", "sink")
    memory.reset()
    assert memory.objects() == [] and {status.place.name for status in memory.places()} == {"Office", "Desk"}


def test_a_name_given_to_found_furniture_replaces_the_found_one():
    with Memory.open() as memory:
        memory.observe(View(T, [Detection("dining table", (5, 0, 0.37), (1, 1, 0.74)), Detection("cup", (5, 0, 0.8))]))
        memory.add_place(Place("workbench", box=Box((5, 0, 0.73), (1, 1, 0.04))))
        assert [status.place.name for status in memory.places()] == ["workbench"]
        assert see(memory, T + 60, "cup", position=(5, 0, 0.8)) == []
        assert [belief.label for belief in memory.what_is_at("workbench")] == ["cup"]


@pytest.mark.parametrize(
    ("view", "field"),
    [
        (View(T * 1000), "milliseconds"),
        (View(math.nan), "t:"),
        (View(T, [Detection("cup"), Detection(" ")]), r"detections\[1\].label"),
        (View(T, [Detection("cup", (0, math.nan, 0))]), "position"),
        (View(T, [Detection("cup", (0, 0, 0), (-1, 1, 1))]), "size"),
        (View(T, [Detection("cup", score=95)]), "score"),
    ],
)
def test_a_view_that_makes_no_sense_is_refused_whole(memory, view, field):
    with pytest.raises(InputError, match=field):
        memory.observe(view)
    assert memory.objects() == []


def test_text_stays_text(memory):
    name = "x'); DROP TABLE things; -- %_"
    see(memory, T, name, name, instance=name)
    assert memory.what_is_at(name)[0].object == name and memory.where("%") == []


def test_a_view_that_waits_for_the_disk_gets_there_with_the_next_tick(tmp_path):
    with Memory.open(tmp_path / "home.db") as memory, Memory.open(tmp_path / "home.db", read_only=True) as reader:
        for t in (T, T + 1):
            memory.observe(View(t, [Detection("cup", place="desk")]), sync=False)
        assert reader.where("cup")[0].last_seen == T
        memory.tick(T + 2)
        assert reader.where("cup")[0].last_seen == T + 1


def test_a_notebook_needs_neither_ros_nor_a_model():
    program = (
        "import sys; from emem_ros import *; Memory.open().where('cup');"
        "print([name for name in ('torch', 'open3d', 'rclpy', 'transformers') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(("label", "count"), [("keys", 1), ("laptop", 1), ("cup", 2), ("tv", 2)])
def test_seen_elsewhere_a_personal_thing_has_moved_and_a_common_one_is_another(memory, label, count):
    see(memory, T, label, "desk")
    see(memory, T + 600, label, "sofa")
    assert len(memory.where(label)) == count and memory.where(label)[0].place == "sofa"


def test_two_phones_that_were_taken_for_one_are_told_apart_on_the_next_round(memory):
    for minute, place in enumerate(["desk", "sofa"] * 3):
        see(memory, T + 300 * minute, "cell phone", place, inspected=[place])
    assert sorted(phone.place for phone in memory.where("cell phone")) == ["Desk", "sofa"]


def test_a_detection_with_no_whereabouts_is_at_the_one_place_that_was_inspected(memory):
    see(memory, T, "cup")
    see(memory, T + 60, "cup")
    see(memory, T + 120, "book", inspected=["desk"])
    assert [(belief.object, belief.place) for belief in memory.objects()] == [("book-1", "Desk"), ("cup-1", None)]
