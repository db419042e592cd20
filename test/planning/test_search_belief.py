from dataclasses import replace

from emem_ros.model.answers import Belief, Candidate
from emem_ros.planning.robot import BasePose
from emem_ros.planning.search.belief import SearchBelief
from emem_ros.planning.spots import Layout
from support.flat import HOUR, Flat


def cup(place, last_seen, color="red"):
    return Belief(place, "cup", "fresh", last_seen, (Candidate(place, None, 0.9),), 0.1, place, color=color)


def chances(leads, layout, *beliefs):
    found = leads.chances(layout, beliefs)
    return [sum(chance for spot, chance in found.items() if spot.place == belief.place) for belief in beliefs]


def test_of_two_look_alikes_the_newer_entry_counts_for_more():
    layout, old, new = Layout(Flat().memory.places(), 0.0), cup("desk", 0.0), cup("coffee table", HOUR)
    older, newer = chances(SearchBelief(), layout, old, new)
    assert newer > 2 * older
    older, newer = chances(SearchBelief(), layout, old, replace(new, color="blue"))
    assert newer < 1.2 * older


def test_a_spot_in_plain_view_gets_a_second_look_and_no_third():
    layout, leads, belief = Layout(Flat().memory.places(), 0.0), SearchBelief(), cup("desk", 0.0)
    spot, listed = layout.last_spot(belief), []
    for t in (1.0, 2.0):
        leads.looked_in_vain(spot, 0.9, False, t, BasePose(t, 0.0), layout)
        listed.append(spot in leads.chances(layout, [belief]))
    assert listed == [True, False]
