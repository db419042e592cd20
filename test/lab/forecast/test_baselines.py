from dataclasses import replace

import numpy as np
import pytest

from emem_ros.common.durations import DAY, HOUR
from emem_ros.lab.forecast.baselines import BASELINES, ask_baseline
from emem_ros.lab.forecast.households import FIRST_MONDAY, household
from emem_ros.lab.forecast.past import Past
from emem_ros.lab.forecast.persistence import persistence_filter
from emem_ros.lab.forecast.placements import Placements
from emem_ros.lab.forecast.trial import RECALL, UNSEEN, Patrols, Questions


@pytest.mark.parametrize("name", BASELINES)
def test_no_baseline_sees_the_future_or_gives_more_than_certainty(name):
    patrols = Patrols.of(household("home", 8, seed=0), 6, seed=0)
    asked_t = np.linspace(patrols.t[0] - 1, patrols.t[30] - 1, 12)
    past = Past.of(patrols, 0, asked_t)
    blind = replace(past, seen=past.seen & (past.t < patrols.t[30])[:, None])
    for table, same in zip(BASELINES[name](past), BASELINES[name](blind), strict=True):
        assert table == pytest.approx(same)
        assert table.min() >= 0
        assert table.sum(axis=1).max() <= 1 + 1e-9


@pytest.mark.parametrize("name", ["time-of-day frequency", "FreMEn", "decay + habit"])
def test_the_periodic_baselines_find_a_clockwork_rhythm(name):
    rhythm = ((9, "desk"), (17, "sink"))
    home = Placements.of("", [(FIRST_MONDAY + d * DAY + h * HOUR, "mug", at) for d in range(20) for h, at in rhythm])
    asked = Questions.of(home, (home.days, 20), seed=0)
    tested = asked.days >= home.days[15]
    assert ask_baseline(BASELINES[name], Patrols.of(home, 8, seed=0), asked, ~tested, tested)[tested].wrong < 0.06


def test_the_persistence_filter_is_bayes_rule_for_an_exponential_lifetime():
    """Seen at hour 0, missed at hour 1, asked at hour 2. The fifth rate is once an hour."""
    patrols = Patrols(None, np.array([0, HOUR]), np.ones((2, 1), bool), np.array([[0], [UNSEEN]]))
    table = list(persistence_filter(Past.of(patrols, 0, np.array([2 * HOUR]))))[4]
    overlooked = np.exp(-1) * (1 - RECALL)
    assert table[0, 0] == pytest.approx(overlooked / (overlooked + 1 - np.exp(-1)) * np.exp(-1))
