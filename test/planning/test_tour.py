import numpy as np

from emem_ros.planning.navigation.tour import best_tour


def corridor_s(*positions_s):
    """It starts and ends at 0, and a stop takes 4 s."""
    at = np.array([*positions_s, 0.0, 0.0])
    return np.abs(at[:, None] - at) + 4.0 * (at != 0)


def test_a_far_stop_of_much_worth_is_not_given_up_for_a_near_one_with_a_better_rate():
    assert best_tour(np.array([0.3, 1.0]), corridor_s(-5, 45), 100.0) == [1]


def test_what_is_on_the_way_is_taken_in_and_what_does_not_fit_is_left():
    assert sorted(best_tour(np.array([0.1, 1.0, 5.0]), corridor_s(20, 45, 60), 100.0)) == [0, 1]
    assert best_tour(np.array([1.0]), corridor_s(60), 100.0) == []
    assert best_tour(np.array([]), corridor_s(), 100.0) == []
