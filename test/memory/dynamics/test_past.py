"""Questions about the past, news that comes late, and entries that change hands."""

import random

import pytest

from emem_ros import Detection, Memory, View
from emem_ros.common.durations import DAY, HOUR, MINUTE
from emem_ros.lab.forecast.households import FIRST_MONDAY as MONDAY
from emem_ros.lab.forecast.households import household
from emem_ros.lab.forecast.trial import Patrols, waking_times
from emem_ros.memory.dynamics.learner import Learner
from emem_ros.memory.dynamics.look import Look, Missed, Recalled, Seen
from emem_ros.memory.dynamics.records import DictStore
from emem_ros.model.validity import Validity


def taught(sightings, store=None):
    """Each is (hour, object, site)."""
    learner = Learner(Validity.default(), store=store)
    for hour, name, site in sightings:
        learner.observe(Look(MONDAY + hour * HOUR, [Seen(name, "mug", site)]))
    return learner


def office_days(name, days):
    return [(hour, name, "desk" if 9 <= hour % 24 < 17 else "sink") for hour in range(days[0] * 24, days[1] * 24, 5)]


def test_where_was_says_what_where_said_in_a_household_with_routines():
    home, rng, said = household("home", 12, seed=1), random.Random(0), []
    views = list(Patrols.of(home, 6, seed=1).views())
    with Memory.open() as memory:
        for t in waking_times(home.days, 100, rng):
            while views and views[0].t <= t:
                memory.observe(views.pop(0))
            said += [(t, belief) for belief in memory.where(t=t, instance=rng.choice(home.objects))]
        pairs = [(then, memory.where_was(instance=then.object, at=t)[0]) for t, then in said]
    assert len(pairs) > 1000
    assert sum(then.status == now.status for then, now in pairs) >= 0.99 * len(pairs)
    assert sum(abs(then.still_there - now.still_there) for then, now in pairs) < 0.01 * len(pairs)


def test_confirmations_at_frame_rate_keep_nothing_and_are_still_answered_for():
    store = DictStore()
    learner = taught([(second / HOUR, "mug", "desk") for second in range(500)], store)
    learner.checkpoint()
    assert not store.keys("past/")
    said = learner.forecast("mug", MONDAY + 2 * HOUR)
    learner.observe(Look(MONDAY + 3 * HOUR, [Seen("mug", "mug", "sink")]))
    assert learner.forecast_then("mug", MONDAY - 1) is None
    assert learner.forecast_then("mug", MONDAY + 100).sites["desk"] > 0.99
    assert learner.forecast_then("mug", MONDAY + 2 * HOUR).sites == pytest.approx(said.sites, abs=0.01)


def test_a_still_thing_that_is_seen_every_few_minutes_keeps_no_curves_and_still_teaches():
    store = DictStore()
    learner = taught([(look / 12, "mug", "desk") for look in range(12 * 24)], store)
    learner.checkpoint()
    assert not store.keys("past/")
    assert learner.forecast_then("mug", MONDAY + HOUR + MINUTE).sites["desk"] > 0.99
    assert learner.validities()[0].evidence > 130  # of 143 intervals of ten minutes
    assert learner.forecast("mug", MONDAY + DAY).validity_s > 5 * HOUR


def test_a_search_shows_in_the_past_from_its_very_moment():
    learner = taught([(0, "mug", "desk")])
    learner.observe(Look(MONDAY + MINUTE, missed=[Missed("mug", "desk", 0.95)]))
    learner.observe(Look(MONDAY + HOUR, [Seen("mug", "mug", "sink")]))
    before, after = (learner.forecast_then("mug", MONDAY + age_s).sites["desk"] for age_s in (MINUTE - 0.1, MINUTE))
    assert after < 0.3 < 0.99 < before


def test_a_past_that_is_not_kept_is_worked_out_from_what_the_history_recalls():
    learner, t = taught(office_days("mug", (0, 14))), MONDAY + DAY + 13 * HOUR
    assert learner.forecast_then("mug", t)
    learner.prune(MONDAY + 5 * DAY)
    assert learner.forecast_then("mug", t) is None
    assert learner.forecast_then("mug", MONDAY + 5 * DAY)
    assert learner.forecast_then("mug", t, Recalled("desk", t - HOUR)).sites["desk"] > 0.8
    assert learner.forecast_then("mug", t, Recalled("desk", t - HOUR, missed=[(t, 0.95)])).sites["desk"] < 0.3


def test_late_sightings_leave_the_statuses_of_time_order():
    rng, same, asked = random.Random(0), 0, 0
    for _ in range(30):
        views, place, t, restless = [], "desk", MONDAY, rng.choice((0, 0.2, 0.6))
        for _ in range(rng.randint(2, 8)):
            t += rng.uniform(0.3, 5) * HOUR
            place = rng.choice(("desk", "sink", "shelf")) if rng.random() < restless else place
            views.append(View(t, [Detection("cup", place=place, instance="cup")], inspected=[place]))
        statuses = []
        for order in (views, rng.sample(views, len(views))):
            with Memory.open() as memory:
                for view in order:
                    memory.observe(view)
                statuses.append([memory.where("cup", t + hours * HOUR)[0].status for hours in (0.3, 1, 3, 10, 30)])
        same, asked = same + sum(a == b for a, b in zip(*statuses, strict=True)), asked + 5
    assert same >= 0.97 * asked


@pytest.mark.parametrize("late", [0, 1, 2])
def test_a_late_confirmation_teaches_what_it_would_have_in_time(late):
    sightings = [(3 * k, "mug", "desk") for k in range(4)]
    in_order, other = taught(sightings), taught([*sightings[:late], *sightings[late + 1 :], sightings[late]])
    assert other.forecast("mug", MONDAY + DAY).sites == pytest.approx(
        in_order.forecast("mug", MONDAY + DAY).sites, abs=0.01
    )
    assert other.validities()[0].evidence == 3


def test_a_renamed_object_keeps_its_routine_and_its_past():
    store, t = DictStore(), MONDAY + 14 * DAY + 13 * HOUR
    learner = taught(office_days("old", (0, 14)), store)
    before = learner.forecast("old", t), learner.forecast_then("old", MONDAY + DAY)
    learner.rename("old", "new")
    learner.checkpoint()
    assert (learner.forecast("new", t), learner.forecast_then("new", MONDAY + DAY)) == before
    assert not [key for key in store.values if "/old" in key]


@pytest.mark.parametrize(("kept", "dropped"), [("first", "second"), ("second", "first")])
def test_two_entries_that_are_merged_know_what_one_would_have(kept, dropped):
    learner = taught(office_days("first", (0, 5)) + office_days("second", (5, 15)))
    whole, t = taught(office_days("mug", (0, 15))), MONDAY + 15 * DAY + 13 * HOUR
    learner.merge(kept, dropped)
    assert learner.forecast(kept, t).sites == pytest.approx(whole.forecast("mug", t).sites, abs=0.1)
    assert learner.validities()[0].evidence == whole.validities()[0].evidence
    with pytest.raises(KeyError):
        learner.forecast(dropped, t)


def test_a_merged_entry_takes_the_newer_sighting_and_the_searches_since():
    learner = taught([(0, "kept", "desk"), (1, "dropped", "sink")])
    learner.observe(Look(MONDAY + 2 * HOUR, missed=[Missed("dropped", "sink", 0.95)]))
    learner.merge("kept", "dropped")
    assert learner.forecast("kept", MONDAY + 1.1 * HOUR).sites["sink"] > 0.9
    assert learner.forecast("kept", MONDAY + 2 * HOUR).sites["sink"] < 0.3
