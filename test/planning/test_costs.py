import itertools

import numpy as np

from emem_ros.planning.search.costs import Odds, ask_or_look_s, cheapest_order


def corridor(chances, positions_s):
    at = np.array(positions_s, dtype=float)
    return Odds(np.array(chances), np.abs(at) + 4, np.abs(at[:, None] - at) + 4)


def test_a_less_likely_spot_on_the_way_comes_first_but_not_one_in_the_other_direction():
    assert cheapest_order(corridor([0.7, 0.2], [60, 20]))[0] == 1
    assert cheapest_order(corridor([0.7, 0.2], [60, -20]))[0] == 0


def test_the_order_is_near_the_best_of_all_orders():
    rng, ratios = np.random.default_rng(0), []
    for _ in range(30):
        odds = corridor(rng.dirichlet([0.5] * 6)[:5], rng.uniform(-40, 40, 5))
        best_s = min(odds.expected_s(list(order)) for order in itertools.permutations(range(5)))
        ratios.append(odds.expected_s(cheapest_order(odds)) / best_s)
    assert np.mean(ratios) < 1.02


def test_it_looks_when_fairly_sure_and_asks_when_the_search_would_be_long():
    sure, lost = corridor([0.9, 0.05], [20, -60]), corridor([0.15] * 6, [-90, -60, -30, 30, 60, 90])
    ask_s, look_s = ask_or_look_s(sure, cheapest_order(sure), 30.0)
    assert look_s < ask_s
    ask_s, look_s = ask_or_look_s(lost, cheapest_order(lost), 30.0)
    assert ask_s < look_s
