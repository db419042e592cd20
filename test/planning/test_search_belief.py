import pytest

from emem_ros.model.answers import Belief, Candidate
from emem_ros.planning.robot import BasePose
from emem_ros.planning.search.belief import SearchBelief
from emem_ros.planning.spots import Layout
from support.flat import Flat


def cup(on_the_coffee_table):
    candidates = Candidate("coffee table", None, on_the_coffee_table), Candidate("left drawer", None, 0.05)
    return Belief("cup-1", "cup", "fresh", 0.0, candidates, 0.95 - on_the_coffee_table, "coffee table")


@pytest.fixture
def layout():
    return Layout(Flat().memory.places(), 0.0)


def test_a_look_changes_a_chance_only_through_the_memory_and_three_sides_are_enough(layout):
    search, (spot,) = SearchBelief(), layout.spots("coffee table")
    before = search.chances(layout, [cup(0.9)])
    assert before == pytest.approx(layout.chances(cup(0.9)), abs=0.01)
    for side in range(3):
        assert search.chances(layout, [cup(0.9)]) == before
        search.looked(spot, BasePose(side, 0.0), layout)
        assert spot not in search.chances(layout, [cup(0.05)])
    assert spot not in search.chances(layout, [cup(0.9)])


def test_places_that_a_person_names_come_first_in_the_memory_s_proportions(layout):
    search, drawers = SearchBelief(), [*layout.spots("left drawer"), *layout.spots("right drawer")]
    search.hear(drawers)
    chances = search.chances(layout, [cup(0.9)])
    assert list(chances) == drawers and chances[drawers[0]] > 0.9
    for drawer in drawers:
        search.looked(drawer, BasePose(0.0, 0.0), layout)
    chances = search.chances(layout, [cup(0.9)])
    assert max(chances, key=chances.get).place == "coffee table"
