"""Status, candidates and listings all read one distribution."""

from dataclasses import replace

import pytest

from emem_ros import Detection, Memory, Told, View
from support.tabletop import START, Tabletop, standing

HOUR, DAY = 3600, 86400


def test_fresh_means_likely_for_a_thing_with_a_daily_routine():
    memory, statuses = Memory.open(), set()
    for look in range(20 * 6):
        t, place = START + look * 4 * HOUR, "desk" if look % 6 < 3 else "shelf"
        memory.observe(View(t, [Detection("laptop", place=place)], inspected=["desk", "shelf"]))
        for hours in (0.1, 2, 3.9) if look > 100 else ():
            [laptop] = memory.where("laptop", t + hours * HOUR)
            statuses.add(laptop.status)
            assert (laptop.status == "fresh") == (laptop.still_there >= 0.8)
    assert {"fresh", "stale"} <= statuses


def test_missing_means_unlikely_even_for_a_thing_that_never_moves():
    memory = Memory.open()
    for day in range(10):
        memory.observe(View(START + day * DAY, [Detection("tv", place="stand")], inspected=["stand"]))
    memory.observe(View(START + 9 * DAY + 60, [], inspected=["stand"]))
    [tv] = memory.where("tv")
    assert tv.status == "missing" and tv.still_there < 0.5 and memory.what_is_at("stand") == []


def test_a_word_that_confirms_one_of_many_moves_none():
    memory = Memory.open()
    shelves = [f"shelf {number}" for number in range(70)]
    memory.observe(View(START, [Detection("book", place=shelf) for shelf in shelves], inspected=shelves))
    assert memory.tell(Told(START + HOUR, "book", "shelf 0")) == []


@pytest.mark.parametrize("label", ["cell_phone", "Cup"])
def test_a_detectors_spelling_does_not_keep_a_thing_from_going_missing(label):
    table = Tabletop({label: standing(1.5, 0.0, (0.08, 0.15, 0.012), round=False)})
    table.look()
    table.things.clear()
    for _ in range(12):
        table.t += 1
        table.memory.observe(replace(table.view(), labels=frozenset({label})))
    assert [belief.status for belief in table.where(label)] == ["missing"]
