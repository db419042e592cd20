"""What holds for any looks at all, and what holds however many there are."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emem_ros.common.durations import DAY, HOUR
from emem_ros.common.errors import StoreError
from emem_ros.memory.dynamics.clock import HomeClock
from emem_ros.memory.dynamics.filtering import drifted, predict
from emem_ros.memory.dynamics.learner import Learner
from emem_ros.memory.dynamics.look import Look, Missed, Seen
from emem_ros.memory.dynamics.records import DictStore
from emem_ros.model.validity import Validity

START = 1767571200.0
LABELS = {"mug-1": "mug", "mug-2": "mug", "phone-1": "phone", "couch-1": "couch"}
SITES = [*(f"place {number}" for number in range(10)), "@1,2", "gripper"]
GAPS_S = (0, 1, 700, HOUR, 3 * HOUR, 3 * HOUR, DAY, -HOUR, 200 * DAY)

quick = settings(derandomize=True, deadline=None, max_examples=10, database=None)
seeds, lengths = st.integers(0, 10**6), st.integers(1, 50)


def random_looks(seed, count):
    """The first one shows every object. Some are late, some share a stamp, and some come after months."""
    rng, t = random.Random(seed), START
    sites = rng.sample(SITES, rng.choice((2, 3, 12)))
    looks = [Look(t, [Seen(name, label, sites[0]) for name, label in LABELS.items()])]
    for _ in range(count):
        t += rng.choices(GAPS_S, (3, 3, 9, 9, 9, 9, 3, 2, 0.1))[0]
        together = rng.choice(sites)
        seen = [
            Seen(
                name,
                label,
                together if label == "mug" else rng.choice(sites),
                rng.choice(("seen",) * 8 + ("told", "handled")),
                rng.choice((1.0, 1.0, 0.98, 0.0)),
                rng.random() < 0.1,
            )
            for name, label in LABELS.items()
            if rng.random() < 0.6
        ]
        missed = [Missed(name, rng.choice(sites), rng.choice((0, 0.8, 1))) for name in LABELS if rng.random() < 0.1]
        searched = {site: rng.choice((0.0, 0.3, 0.95, 1.0)) for site in sites if rng.random() < 0.5}
        looks.append(Look(t, seen, searched, missed, rng.choice((None, frozenset({"mug"})))))
    return looks


def taught(looks, store=None):
    learner = Learner(Validity.default(), "Europe/Paris", store=store)
    for look in looks:
        learner.observe(look)
    return learner


def answers(learner, t):
    return [(learner.forecast(name, t), learner.explain(name, t)) for name in LABELS], learner.validities()


def end_of(looks):
    return max(look.t for look in looks)


@quick
@given(seeds, lengths, st.sampled_from((0, 1, HOUR, 9 * DAY, 1e10)))
def test_probabilities_sum_to_one(seed, count, age_s):
    looks = random_looks(seed, count)
    for forecast, _ in answers(taught(looks), end_of(looks) + age_s)[0]:
        assert sum(forecast.sites.values()) + forecast.elsewhere == pytest.approx(1, abs=1e-9)
        assert min(*forecast.sites.values(), forecast.elsewhere) >= 0
        assert forecast.validity_s > 0


@quick
@given(seeds, lengths, st.floats(0.01, 1.0), st.sampled_from((0, 1, HOUR, 3 * DAY)))
def test_a_vain_search_never_raises_the_place_searched(seed, count, recall, age_s):
    looks = random_looks(seed, count)
    learner, t = taught(looks), end_of(looks) + age_s
    for site in SITES:
        before = {name: learner.forecast(name, t).sites.get(site, 0) for name in LABELS}
        learner.observe(Look(t, searched={site: recall}))
        for name in LABELS:
            assert learner.forecast(name, t).sites.get(site, 0) <= before[name] + 1e-12


@quick
@given(seeds, lengths)
def test_neither_a_restart_nor_a_question_changes_any_answer(seed, count):
    looks, store = random_looks(seed, count), DictStore()
    for look in looks:
        restarted = taught([look], store)
        restarted.forecast("mug-1", look.t + DAY)
        restarted.checkpoint()
    t = end_of(looks) + HOUR
    assert answers(taught([], store), t) == answers(taught(looks), t)


@quick
@given(seeds, st.integers(1, 12), st.sampled_from((0, HOUR, 9 * DAY)))
def test_the_short_cut_for_plain_objects_gives_what_the_full_filter_does(seed, count, age_s):
    looks = random_looks(seed, count)
    learner, t = taught(looks), end_of(looks) + age_s
    for name in LABELS:
        case = replace(learner._case(name, learner._last(name), t, t), routine=None, vain={}, hints=[], analogues=None)
        times = np.array([case.last.t, t])
        assert drifted(case, times)[1] == pytest.approx(
            predict(case, times, HomeClock("UTC"), np.ones((2, 1)), 0).beliefs[:, 0, 1:]
        )


class CountingStore(DictStore):
    touched = 0

    def get(self, key):
        self.touched += 1
        return super().get(key)

    def put(self, key, value):
        self.touched += 1
        super().put(key, value)


def test_a_look_and_a_question_touch_no_more_records_in_a_large_home():
    touched = []
    for count in (100, 10_000):
        store = CountingStore()
        crowd = [Seen(f"mug-{number}", "mug", SITES[number % 10]) for number in range(count)]
        taught([Look(START, crowd)], store).checkpoint()
        store.touched = 0
        learner = taught([Look(START + HOUR, crowd[:3], dict.fromkeys(SITES, 0.9))], store)
        learner.forecast("mug-7", START + 2 * HOUR)
        learner.checkpoint()
        touched.append(store.touched)
    assert touched[0] == touched[1]


def test_what_is_kept_stops_growing_within_a_year():
    rng, store, sizes = random.Random(0), DictStore(), []
    learner = taught([Look(START, [Seen("lost", "book", SITES[0])])], store)
    for step in range(365 * 8):
        seen = [Seen("mug", "mug", SITES[step % 8 > 3])] if rng.random() < 0.5 else []
        learner.observe(
            Look(START + step * 3 * HOUR, seen, dict.fromkeys(SITES[:3], 0.5), [Missed("lost", SITES[0], 0.9)])
        )
        if step % 80 == 0:
            learner.prune(START + step * 3 * HOUR - 90 * DAY)
            learner.checkpoint()
            sizes.append(sum(map(len, store.values.values())))
    assert max(sizes[26:]) < 1.05 * max(sizes[:26])
    assert max(sizes) < 200_000


@pytest.mark.parametrize(
    ("damage", "message"), [(lambda blob: blob[:9], "damaged"), (lambda blob: b"c" + blob[1:], "format 99")]
)
def test_a_damaged_or_newer_record_is_a_store_error(damage, message):
    store = DictStore()
    taught(random_looks(0, 1), store).checkpoint()
    store.values = {key: damage(blob) for key, blob in store.values.items()}
    with pytest.raises(StoreError, match=message):
        taught([], store).forecast("mug-1", START + DAY)
