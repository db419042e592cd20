import math
from dataclasses import replace

import pytest

from emem_ros.common.errors import InputError
from emem_ros.model.view import Detection, View
from emem_ros.planning.settings import Settings
from support.flat import HOUR, Flat


def stale_flat(**settings):
    flat = Flat(**settings)
    flat.t += 8 * HOUR  # five in the afternoon
    return flat


def test_nothing_stale_means_no_motion():
    flat = Flat()
    assert flat.planner.rescan().message == "Nothing is worth a rescan."
    assert not flat.goals
    assert flat.planner.is_rested()


def test_it_refreshes_stale_entries_finds_a_moved_cup_and_returns():
    flat = stale_flat()
    start = flat.pose()
    flat.world.put("red cup", "coffee table")
    assert flat.planner.rescan().succeeded
    assert {belief.place for belief in flat.memory.where("cup", flat.t)} == {"coffee table", "sideboard"}
    assert not flat.memory.what_is_stale(flat.t)
    assert flat.pose() == pytest.approx(start)
    assert not flat.planner.is_rested()


def test_a_short_budget_goes_to_the_most_stale_entries_per_metre():
    flat = Flat(known=False)
    flat.body.pose = flat.body.pose._replace(x=3.6)
    spots = [("kitchen table", (0.4, 3.7 + 0.3 * n, 0.8)) for n in range(3)] + [("desk", (4.5, 5.2, 0.8))]
    flat.memory.observe(View(flat.t, [Detection("cup", position, place=place) for place, position in spots]))
    flat.t += 8 * HOUR
    assert flat.planner.rescan(budget_s=32.0).succeeded
    assert "kitchen table" in flat.decisions[0].doing
    assert not flat.said("desk")
    assert flat.steady < 32


@pytest.mark.parametrize(
    ("status", "words"),
    [
        ({"run_stopped": True}, "run-stop"),
        ({"driven_by_another": True}, "another client"),
        ({"charging": True}, "charging"),
        ({"battery": 0.1}, "battery is low"),
    ],
)
def test_it_does_not_start_or_go_on_against_the_robots_state(status, words):
    flat = stale_flat()
    flat.when(lambda: flat.body.driven_m > 0.5, lambda: flat.set(**status))
    start, first = flat.pose(), flat.planner.rescan()
    assert not flat.body.moving
    assert flat.body.driven_m < 2.5
    if "battery" in status:
        assert math.dist(flat.pose()[:2], start[:2]) < 0.1
    else:
        assert words in first.message
    goals = len(flat.goals)
    assert words in flat.planner.rescan().message
    assert len(flat.goals) == goals


def test_quiet_hours_may_span_midnight_and_bad_ones_are_refused():
    flat = stale_flat(quiet_hours=("16:30-07:00",))
    assert "quiet hours" in flat.planner.rescan().message
    flat.t += 15 * HOUR
    assert flat.planner.rescan().succeeded
    with pytest.raises(InputError, match="22:00-07:00"):
        Settings(quiet_hours=("at night",))


def test_it_keeps_out_of_a_room_and_away_from_another_robots_spots():
    other = stale_flat()
    other.planner.rescan()
    flat = stale_flat(keep_out=("study",))
    flat.taken = frozenset(key for claim in other.claims for key in claim if "kitchen table" in key)
    assert flat.taken
    assert flat.planner.rescan().succeeded
    assert not flat.said("desk") + flat.said("kitchen table")
    assert not any(pose.x > 3 and pose.y > 2.7 for pose in flat.track)
    assert flat.claims[-1] == frozenset()


def test_what_looking_cannot_settle_gets_a_second_side_and_is_then_left_alone():
    flat = Flat(known=False)
    flat.memory.observe(View(flat.t, [Detection("cell phone", (4.2, 1.5, 0.0))]))
    flat.t += 8 * HOUR
    assert flat.planner.rescan().succeeded
    stops = zip(flat.said("Rescanning"), flat.goals, strict=False)
    first, second = (goal for said, goal in stops if "cell phone's spot" in said)
    assert math.dist(first[:2], second[:2]) > 0.6
    flat.t += 24 * HOUR
    flat.planner.rescan()
    assert len(flat.said("cell phone's spot")) == 2


def test_an_entry_that_stays_in_doubt_after_a_sighting_is_not_looked_at_for_ever(monkeypatch):
    flat = Flat()
    flat.t += 8 * HOUR

    def doubted(t, limit):
        return [replace(belief, status="suspect", still_there=0.7) for belief in flat.memory.where("bottle", t)]

    monkeypatch.setattr(flat.memory, "what_is_stale", doubted)
    assert flat.planner.rescan().succeeded
    assert len(flat.said("Rescanning the desk")) == 1
