"""Small households, written out look by look."""

import math
import random

import pytest

from emem_ros.common.durations import DAY, HOUR, MINUTE, MONTH
from emem_ros.common.errors import InputError
from emem_ros.memory.dynamics.learner import Learner
from emem_ros.memory.dynamics.look import Look, Missed, Seen
from emem_ros.model.validity import Validity

MONDAY = 1767571200.0
PLACES = ("desk", "sink", "shelf", "table", "drawer")
MUG_S = Validity.default().period_s("mug")


@pytest.fixture
def learner():
    return Learner(Validity.default())


def at(day, hour=0.0):
    return MONDAY + day * DAY + hour * HOUR


def see(learner, t, searched=(), how="seen", **sites):
    """`mug_2="desk"` is the object `mug_2`, of the class `mug`, at the desk."""
    seen = [Seen(name, name.split("_")[0], site, how) for name, site in sites.items()]
    learner.observe(Look(t, seen, dict.fromkeys(searched, 0.95)))


def patrol(learner, days, whereabouts, per_day=8, seed=0):
    rng = random.Random(seed)
    for day in days:
        for hour in sorted(rng.uniform(0, 24) for _ in range(per_day)):
            sites = {name: site for name, site in whereabouts(day, hour).items() if site}
            see(learner, at(day, hour), PLACES, **sites)


def chance(learner, name, t, site):
    return learner.forecast(name, t).sites.get(site, 0.0)


@pytest.mark.parametrize("learning", [True, False])
@pytest.mark.parametrize("label", ["phone", "mug", "refrigerator"])
def test_with_no_evidence_the_configured_period_holds(label, learning):
    learner, period_s = Learner(Validity.default(), learning=learning), Validity.default().period_s(label)
    see(learner, at(0), **{label: "desk"})
    assert chance(learner, label, at(0) + period_s / 100, "desk") > 0.99
    assert chance(learner, label, at(0) + period_s, "desk") == pytest.approx(0.8, abs=0.002)
    assert chance(learner, label, at(0) + 5 * period_s, "desk") < 0.5
    assert learner.forecast(label, at(0)).validity_s == period_s


def test_confirmations_seconds_apart_are_hardly_evidence(learner):
    for second in range(900):
        see(learner, at(0) + second, mug="desk")
    assert learner.forecast("mug", at(0, 1)).validity_s == pytest.approx(MUG_S, rel=0.2)


def test_a_mug_that_never_moves_holds_longer_and_a_new_mug_inherits_that(learner):
    patrol(learner, range(14), lambda day, hour: {"mug": "shelf"}, per_day=3)
    see(learner, at(14), mug="shelf", mug_2="desk", phone="shelf")
    assert chance(learner, "mug", at(15), "shelf") > 0.9
    assert chance(learner, "mug_2", at(15), "desk") > 0.5  # by its configured period, 0.2
    assert learner.forecast("phone", at(15)).validity_s == Validity.default().period_s("phone")
    row, phone = learner.validities()
    assert (phone.learned_s, phone.evidence) == (phone.configured_s, 0)
    assert (row.label, row.configured_s, row.pinned) == ("mug", MUG_S, False)
    assert row.learned_s > 10 * MUG_S
    assert 35 <= row.evidence <= 42


def test_a_book_that_moves_a_lot_holds_shorter_and_a_new_book_goes_where_books_go(learner):
    rng = random.Random(0)
    for step in range(60):
        see(learner, at(0, step), PLACES, book=rng.choice(PLACES[:3]))
    see(learner, at(3), book_2="table")
    forecast = learner.forecast("book_2", at(3, 6))
    assert forecast.validity_s < 2 * HOUR
    assert sum(forecast.sites[site] for site in PLACES[:3]) > 0.5


def test_things_that_vanish_and_are_never_seen_again_teach_their_class(learner):
    for day in range(8):
        see(learner, at(day), **{f"book_{day}": "desk"})
        learner.observe(Look(at(day, 1), missed=[Missed(f"book_{day}", "desk", 0.95)]))
    assert learner.validities()[0].learned_s < 3 * HOUR


def test_one_mug_holds_longer_on_the_shelf_than_on_the_table(learner):
    for day in range(15):
        for hour, site in ((6, "shelf"), (12, "shelf"), (12.5, "table"), (13.5, "shelf"), (20, "shelf")):
            see(learner, at(day, hour), mug=site)
    see(learner, at(15), mug_2="shelf", mug_3="table")
    assert learner.forecast("mug_2", at(15)).validity_s > 3 * learner.forecast("mug_3", at(15)).validity_s


def test_a_place_where_many_classes_stay_holds_a_new_class_longer(learner):
    patrol(learner, range(10), lambda day, hour: dict.fromkeys(("mug", "bowl", "pen", "toy"), "shelf"), per_day=2)
    see(learner, at(10), bottle="shelf", bottle_2="desk")
    assert learner.forecast("bottle", at(10)).validity_s > 1.5 * learner.forecast("bottle_2", at(10)).validity_s


def test_a_thing_that_is_shifted_about_its_place_loses_validity_but_stays_at_the_place(learner):
    for step in range(30):
        learner.observe(Look(at(0, step), [Seen("book", "book", "desk", shifted=True)]))
    forecast = learner.forecast("book", at(0, 35))
    assert forecast.validity_s < 2 * HOUR
    assert forecast.sites["desk"] > 0.85


@pytest.mark.parametrize(
    "fixed",
    [
        lambda: Learner(Validity.from_mapping({"classes": {"mug": {"pinned": True}}}, "test")),
        lambda: Learner(Validity.default(), learning=False),
    ],
)
def test_a_pinned_period_is_not_replaced(fixed):
    learner = fixed()
    patrol(learner, range(7), lambda day, hour: {"mug": "shelf"})
    see(learner, at(7), mug="shelf")
    assert learner.forecast("mug", at(7)).validity_s == MUG_S
    assert chance(learner, "mug", at(7) + MUG_S, "shelf") == pytest.approx(0.8, abs=0.002)


def test_a_period_set_for_a_place_is_not_overridden_by_the_class_elsewhere():
    learner = Learner(Validity.from_mapping({"places": {"drawer": "1 month"}}, "test"))
    for step in range(30):
        see(learner, at(0, step), mug=PLACES[step % 2])
    see(learner, at(2), mug_2="drawer")
    assert learner.forecast("mug_2", at(2)).validity_s == MONTH


def office_hours(day, hour):
    return {"mug": "desk" if 9 <= hour < 17 else "sink"}


def test_a_daily_rhythm_outweighs_the_last_sighting(learner):
    patrol(learner, range(14), office_hours)
    see(learner, at(14, 7), mug="sink")
    assert chance(learner, "mug", at(14, 7.1), "sink") > 0.95
    assert chance(learner, "mug", at(14, 13), "desk") > 0.8
    assert chance(learner, "mug", at(14, 21), "sink") > 0.9
    assert chance(learner, "mug", at(17, 13), "desk") > 0.8
    assert any("most often at desk" in sentence for sentence in learner.explain("mug", at(14, 13)))


def test_a_thing_that_is_out_of_the_house_by_day_is_forecast_to_be_elsewhere(learner):
    patrol(learner, range(21), lambda day, hour: {"keys": None if 9 <= hour < 17 else "shelf"})
    see(learner, at(21, 7), keys="shelf")
    assert learner.forecast("keys", at(21, 13)).elsewhere > 0.7
    assert chance(learner, "keys", at(21, 22), "shelf") > 0.85


def test_weekends_differ_from_working_days(learner):
    patrol(learner, range(32), lambda day, hour: office_hours(day, hour) if day % 7 < 5 else {"mug": "sink"})
    see(learner, at(32, 6), mug="sink")
    assert chance(learner, "mug", at(32, 13), "desk") > 0.75  # a Friday
    assert chance(learner, "mug", at(33, 13), "sink") > 0.75


def test_one_day_of_the_week_differs_from_the_others(learner):
    patrol(learner, range(50), lambda day, hour: office_hours(day, hour) if day % 7 == 2 else {"mug": "sink"})
    see(learner, at(50, 6), mug="sink")
    assert chance(learner, "mug", at(50, 13), "sink") > 0.8
    assert chance(learner, "mug", at(51, 13), "desk") > 0.5


def test_a_rhythm_follows_the_home_clock_into_summer_time():
    """Paris goes from UTC+1 to UTC+2 on day 83."""
    chances = {}
    for zone in ("Europe/Paris", "UTC"):
        learner = Learner(Validity.default(), zone)
        patrol(learner, range(62, 83), lambda day, hour: office_hours(day, hour + 1), per_day=20)
        see(learner, at(84, 4), mug="sink")
        chances[zone] = chance(learner, "mug", at(84, 7.5), "desk")
    assert chances["Europe/Paris"] > 0.7 > 0.3 > chances["UTC"]


def test_an_unknown_time_zone_gets_a_suggestion():
    with pytest.raises(InputError, match="Europe/Paris"):
        Learner(Validity.default(), "Europe/Pariss")


def test_the_bowl_on_the_table_says_where_the_spoon_is(learner):
    rng = random.Random(1)

    def meals(day, hour):
        return {"bowl": "table", "spoon": "table"} if rng.random() < 0.3 else {"bowl": "shelf", "spoon": "drawer"}

    patrol(learner, range(14), meals, per_day=5)
    see(learner, at(14, 6), bowl="shelf", spoon="drawer")
    alone = chance(learner, "spoon", at(14, 12), "table")
    see(learner, at(14, 12), bowl="table")
    assert alone < 0.45 < 0.7 < chance(learner, "spoon", at(14, 12.01), "table")
    assert any("together with bowl" in sentence for sentence in learner.explain("spoon", at(14, 12.01)))


def test_a_changed_habit_replaces_the_old_one_within_a_week(learner):
    patrol(learner, range(42), office_hours)
    patrol(learner, range(42, 49), lambda day, hour: {"mug": "table" if 9 <= hour < 17 else "sink"})
    see(learner, at(49, 6), mug="sink")
    assert chance(learner, "mug", at(49, 13), "table") > 0.75


def test_a_mug_that_starts_to_move_loses_its_long_period(learner):
    patrol(learner, range(60), lambda day, hour: {"mug": "desk"}, per_day=2)
    for step in range(20):
        see(learner, at(60, step), mug=PLACES[(step + 1) % 2])
    assert learner.forecast("mug", at(60, 19)).validity_s < 3 * HOUR


def test_a_routine_counts_for_less_while_the_household_is_away(learner):
    patrol(learner, range(21), office_hours)
    patrol(learner, range(21, 23), lambda day, hour: {"mug": "sink"})
    see(learner, at(23, 7), mug="sink")
    assert chance(learner, "mug", at(23, 13), "sink") > 0.7


@pytest.mark.parametrize("age_s", [MINUTE, HOUR, DAY])
def test_a_vain_search_shifts_probability_to_the_other_places(learner, age_s):
    see(learner, at(0), mug="sink")
    see(learner, at(1), mug="desk")
    before = learner.forecast("mug", at(1) + age_s)
    see(learner, at(1) + age_s, searched=["desk"])
    after = learner.forecast("mug", at(1) + age_s)
    assert 0 < after.sites["desk"] < 0.25
    assert after.sites["sink"] > before.sites["sink"]
    assert any("search of DESK" in sentence for sentence in learner.explain("mug", at(1) + age_s, str.upper))


@pytest.mark.parametrize("label", ["phone", "mug", "tv", "sink"])
def test_a_thing_that_an_inspection_does_not_find_is_unlikely_however_long_its_period(learner, label):
    see(learner, at(0), **{label: "desk"})
    learner.observe(Look(at(0) + MINUTE, missed=[Missed(label, "desk", 0.95)]))
    once = chance(learner, label, at(0) + MINUTE, "desk")
    learner.observe(Look(at(0) + MINUTE, missed=[Missed(label, "desk", 0.5)]))
    twice = chance(learner, label, at(0) + MINUTE, "desk")
    assert once < 0.3
    assert twice / (1 - twice) == pytest.approx(0.5 * once / (1 - once), rel=0.1)


def test_sources_that_overlook_things_are_forgiven_an_inspection_but_proof_by_depth_still_counts(learner):
    for hour in range(40):
        overlooked = hour % 10 == 9
        learner.observe(Look(at(0, hour), [] if overlooked else [Seen("tv", "tv", "desk")], {"desk": 0.95}))
    assert chance(learner, "tv", at(0, 39), "desk") > 0.6
    see(learner, at(2), tv="desk")
    learner.observe(Look(at(2) + 1, missed=[Missed("tv", "desk", 1 - 1e-6)]))
    assert chance(learner, "tv", at(2) + 1, "desk") < 0.01


def test_a_searched_place_regains_its_share_with_time(learner):
    see(learner, at(0), mug="sink")
    see(learner, at(1), mug="desk")
    see(learner, at(2), searched=["sink"])
    assert chance(learner, "mug", at(3), "sink") > 3 * chance(learner, "mug", at(2), "sink")


def test_a_search_says_less_the_less_it_saw_and_nothing_of_labels_that_it_cannot_name(learner):
    see(learner, at(0), mug="desk", cup="sink", fork="shelf", spoon="table")
    unsearched = chance(learner, "mug", at(0, 2), "desk")
    hidden = [Missed("spoon", "table", 0)]
    learner.observe(Look(at(0, 2), searched={"desk": 0.9, "sink": 0.3, "table": 0.9}, missed=hidden))
    learner.observe(Look(at(0, 2), searched={"shelf": 0.9}, labels=frozenset({"book"})))
    assert chance(learner, "mug", at(0, 2), "desk") < chance(learner, "cup", at(0, 2), "sink") < unsearched
    assert chance(learner, "fork", at(0, 2), "shelf") == pytest.approx(unsearched)
    assert chance(learner, "spoon", at(0, 2), "table") == pytest.approx(unsearched)


@pytest.mark.parametrize("label", ["cup", "chair", "refrigerator"])
@pytest.mark.parametrize("first_move_s", [3, 20 * MINUTE])
@pytest.mark.parametrize("sites", [("desk", "sink"), ("desk", "desk")])
def test_one_bout_of_handling_does_not_make_a_thing_restless(learner, label, first_move_s, sites):
    period_s, t = Validity.default().period_s(label), at(0) + first_move_s
    see(learner, at(0), **{label: "desk"})
    see(learner, t - 1, **{label: "desk"})
    for move in range(1, 10):
        learner.observe(Look(t + 5 * move, [Seen(label, label, sites[move % 2], shifted=sites[0] == sites[1])]))
    for look in range(1, 9):
        see(learner, t + 11 * MINUTE * look, **{label: sites[1]})
    assert learner.forecast(label, t).validity_s > period_s / 3
    assert chance(learner, label, t + 88 * MINUTE + period_s / 10, sites[1]) > 0.9


def test_a_fridge_that_was_moved_once_gets_no_daily_routine(learner):
    patrol(learner, range(6), lambda day, hour: {"refrigerator": "desk" if day < 3 else "sink"})
    assert chance(learner, "refrigerator", at(9), "sink") > 0.85


def test_a_word_comes_first_below_certainty_and_a_vain_search_brings_back_the_old_place(learner):
    see(learner, at(0), mug="desk")
    see(learner, at(0, 0.1), how="told", mug="sink")
    assert 0.8 < chance(learner, "mug", at(0, 0.1), "sink") < 0.95
    see(learner, at(0, 0.2), searched=["sink"])
    assert chance(learner, "mug", at(0, 0.2), "desk") > chance(learner, "mug", at(0, 0.2), "sink")


def test_a_word_that_proves_wrong_does_not_bring_back_a_place_that_was_searched_before_it(learner):
    see(learner, at(0), mug="desk")
    see(learner, at(0, 1), searched=["desk"])
    searched = chance(learner, "mug", at(0, 1), "desk")
    see(learner, at(0, 1.01), how="told", mug="sink")
    see(learner, at(0, 1.02), searched=["sink"])
    assert chance(learner, "mug", at(0, 1.02), "desk") < 1.2 * searched


def test_a_sighting_that_may_be_false_counts_for_less_until_it_is_repeated(learner):
    learner.observe(Look(at(0), [Seen("mug", "mug", "desk", trust=0.7)]))
    assert chance(learner, "mug", at(0), "desk") == pytest.approx(0.7, abs=0.001)
    learner.observe(Look(at(0) + 2, [Seen("mug", "mug", "desk", trust=0.7)]))
    assert chance(learner, "mug", at(0) + 2, "desk") > 0.85


def test_the_gripper_holds_until_the_next_news_and_is_no_habit(learner):
    see(learner, at(0), mug="desk")
    see(learner, at(0, 1), how="handled", mug="gripper")
    assert learner.forecast("mug", at(9)).sites == {"gripper": 1.0}
    see(learner, at(9), how="handled", mug="sink")
    forecast = learner.forecast("mug", at(10))
    assert set(forecast.sites) == {"sink", "desk"}
    assert forecast.validity_s == MUG_S


def test_late_news_never_overrides_newer_news(learner):
    see(learner, at(1), mug="desk")
    before = chance(learner, "mug", at(1, 1), "desk")
    see(learner, at(0), searched=["desk"], mug="sink")
    learner.observe(Look(at(0, 1), missed=[Missed("mug", "desk", 0.99)]))
    assert chance(learner, "mug", at(1, 1), "desk") == pytest.approx(before, abs=0.02)  # it has learned of a move


def test_a_late_sighting_meets_the_searches_that_came_after_it(learner):
    see(learner, at(0), mug="desk")
    see(learner, at(0, 2), searched=["sink"])
    see(learner, at(0, 1), mug="sink")
    assert chance(learner, "mug", at(0, 2), "sink") < 0.3


def test_relabelling_moves_the_evidence_and_forgetting_drops_the_object(learner):
    patrol(learner, range(5), lambda day, hour: {"mug": "shelf"}, per_day=2)
    learner.relabel("mug", "bowl")
    bowl, mug = learner.validities()
    assert (mug.evidence, mug.learned_s) == (0, pytest.approx(MUG_S, rel=0.05))
    assert bowl.evidence == 9
    learner.forget("mug")
    with pytest.raises(KeyError):
        learner.forecast("mug", at(5))


@pytest.mark.parametrize("period_s", [HOUR, 3 * HOUR, DAY])
@pytest.mark.parametrize("seed", [0, 1])
def test_the_true_period_is_found_from_looks_that_never_see_a_move(learner, period_s, seed, monkeypatch):
    monkeypatch.setattr("emem_ros.memory.dynamics.learner.is_due", lambda *_: False)  # routines only take time here
    rng, t, sites = random.Random(seed), at(0), {f"mug_{number}": "desk" for number in range(6)}
    for _ in range(120):
        gap_s = rng.expovariate(1 / (3 * HOUR))
        t += gap_s
        for name in sites:
            left_s = gap_s
            while (left_s := left_s - rng.expovariate(-math.log(0.8) / period_s)) > 0:
                sites[name] = rng.choice([place for place in PLACES if place != sites[name]])
        see(learner, t, PLACES, **sites)
    assert period_s / 1.6 < learner.validities()[0].learned_s < period_s * 1.6


def test_in_a_crowded_class_the_restless_one_is_still_told_from_the_others(learner):
    crowd = {f"mug_{number}": "shelf" for number in range(100)}
    for look in range(25):
        see(learner, at(0, 2 * look), **crowd, mug_restless=PLACES[look % 2])
    assert learner.forecast("mug_restless", at(2)).validity_s < MUG_S
    assert learner.forecast("mug_98", at(2)).validity_s > 2 * DAY
    assert learner.validities()[0].evidence == 101 * 24


def test_a_thing_that_is_never_twice_at_one_place_is_expected_somewhere_new(learner):
    for day, place in enumerate(PLACES):
        see(learner, at(day), mug=place)
    forecast = learner.forecast("mug", at(7))
    assert forecast.elsewhere > 1.5 * max(forecast.sites.values())
