import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emem_ros.memory.episodic.rules import where_to_put
from emem_ros.model.records import Correction, Event


def told(*pairs):
    return [Correction(float(t), label, place, f"c{t}") for t, (label, place) in enumerate(pairs)]


def placed(t, label, place):
    return Event(t, "place", "succeeded", label, target=place, id=f"e{t}")


def places(label, corrections, placements=()):
    return [option.place for option in where_to_put(label, corrections, placements, None)]


def test_knife_and_spoon_go_in_the_drawer_so_the_fork_does_and_the_banana_does_not():
    corrections = told(("knife", "drawer"), ("apple", "bowl"), ("spoon", "drawer"))
    (fork,) = where_to_put("Fork", corrections, [], None)
    assert (fork.place, fork.because) == ("drawer", ("c0", "c2"))
    assert places("banana", corrections) == ["bowl"]
    assert places("hammer", corrections) == []


@pytest.mark.parametrize(
    ("taught", "kin", "strangers"),
    [
        (("刀", "勺子"), ("fork", "叉子", "steak knife"), ("香蕉", "plate")),
        (("hammer", "screwdriver"), ("pliers", "hacksaw", "扳手"), ("spoon", "nail polish")),
        (("sock", "blazer"), ("cardigan", "leggings", "毛衣"), ("towel", "shoe")),
        (("apple", "papaya"), ("nectarine", "red grapes"), ("apple juice", "carrot", "orange ball")),
        (("lego", "doll"), ("toy train", "yo-yo", "teddy bear"), ("train", "book")),
        (("milk", "cheddar"), ("yogurt", "carton of milk"), ("shampoo bottle", "milk jug")),
    ],
)
def test_a_rule_carries_over_within_a_kind_only(taught, kin, strangers):
    corrections = told(*((label, "there") for label in taught))
    assert [label for label in (*kin, *strangers) if places(label, corrections)] == list(kin)


def test_the_latest_correction_for_a_label_ranks_first_and_the_rest_stay_as_weaker_options():
    corrections = told(*[("fork", "drawer")] * 5, ("knife", "drawer"), ("fork", "tray"), ("spoon", "drawer"))
    assert places("fork", corrections, [placed(t, "fork", "drawer") for t in range(10, 60)]) == ["tray", "drawer"]


def test_a_correction_in_the_other_language_overrides_too():
    assert places("fork", told(("fork", "drawer"), ("叉子", "tray"))) == ["tray", "drawer"]


def test_a_rule_follows_its_corrections_when_they_are_overridden():
    corrections = told(("knife", "drawer"), ("spoon", "drawer"), ("knife", "tray"), ("spoon", "tray"))
    assert places("fork", corrections) == ["tray", "drawer"]


def test_the_nearer_kin_decides():
    assert places("mug", told(("cup", "hook"), ("teapot", "shelf"), ("plate", "rack"))) == ["hook", "shelf", "rack"]


def test_three_kinds_of_food_make_a_rule_for_food():
    corrections = told(("milk", "fridge"), ("apple", "fridge"), ("beer", "fridge"))
    assert (places("carrot", corrections), places("carrot", corrections[:2])) == (["fridge"], [])


def test_the_robots_own_placements_count_for_less_than_a_correction():
    placements = [placed(t, "fork", "counter") for t in range(10, 40)]
    assert where_to_put("fork", [], placements[:1], None)[0].because == ("e10",)
    assert places("fork", told(("spoon", "drawer")), placements) == ["drawer", "counter"]


def test_a_placement_that_was_corrected_is_no_support():
    placements = [placed(-2, "knife", "counter"), placed(-1, "spoon", "counter")]
    corrections = told(("knife", "drawer"), ("spoon", "drawer"))
    assert places("fork", [], placements) == ["counter"]
    assert places("fork", [], placements[:1]) == []
    assert places("fork", corrections, placements) == places("knife", corrections, placements) == ["drawer"]


LABELS = st.sampled_from(["fork", "knife", "cup", "mug", "apple", "gizmo", "?"])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(LABELS, st.sampled_from("abc")), min_size=1, max_size=12), st.lists(LABELS, max_size=5))
def test_options_are_ranked_explained_and_sum_to_at_most_one(pairs, put):
    label, latest = pairs[-1]
    options = where_to_put(label, told(*pairs), [placed(20 + t, each, "d") for t, each in enumerate(put)], None)
    chances = [option.probability for option in options]
    assert options[0].place == latest and all(option.because for option in options)
    assert chances == pytest.approx(sorted(chances, reverse=True)) and 0 < sum(chances) <= 1
