"""The four kinds of task of EMem-Bench, each with over 100 unrelated steps between the cue and the question."""

from dataclasses import replace

import pytest

from support.home_log import HomeLog, best, names, seen
from support.solids import CUP, TABLE


@pytest.fixture
def log(tmp_path):
    return HomeLog(tmp_path, step_s=2.0)


def test_passive_observation_one_of_eleven_things_seen_in_passing(log):
    clutter = ("remote", "bowl", "keys", "pen", "plate", "wallet", "scissors", "apple", "bottle")
    log.view(seen("book", "desk", caption="a green book"), seen("laptop", "desk", caption="a black laptop"))
    log.view(
        seen("book", "coffee table", instance="atlas", caption="a blue book with a lighthouse on its cover"),
        seen("laptop", "coffee table", instance="work", caption="a silver laptop"),
        *(seen(label, "coffee table") for label in clutter),
    )
    log.other_business()
    for text in ("the book with the lighthouse", "那本蓝色的书", "pick up the silver computer"):
        assert best(log.ask("search", text=text)) == "coffee table"
    assert log.ask("search", text="the red book") == []


def test_passive_observation_a_single_frame_with_its_picture(log):
    log.place("table", center=TABLE.center, size=TABLE.size)
    log.frames([("cup", CUP), ("bowl", replace(CUP, center=(1.5, -0.3, 0.8), color=(30, 30, 200)))], [TABLE], count=1)
    log.other_business()
    (cup,) = log.ask("search", text="the red mug I saw in passing")
    assert (best([cup]), cup["status"]) == ("table", "suspect") and "glimpsed" in cup["note"]
    assert f"scene {cup['scene']}," in log.run("scenes", "red mug")


@pytest.mark.parametrize("identity", [{}, {"instance": "novel"}])
def test_dynamic_tracking_bed_then_box_then_desk(log, identity):
    log.place("box", "container")
    seen_at = {}
    for seed, (left, place) in enumerate((("desk", "bed"), ("bed", "box"), ("box", "desk"))):
        log.view(inspected=[left])
        log.view(seen("book", place, **identity), inspected=[place])
        seen_at[place] = log.t
        log.other_business(seed=seed)
    (book,) = log.ask("where", label="book")
    assert best([book]) == best(log.ask("search", text="书在哪里")) == "desk"
    assert best(log.ask("where_was", label="book", at=seen_at["box"] + 10)) == "box"
    assert log.ask("what_is_at", place="bed") == log.ask("what_is_at", place="box") == []


def test_interaction_failure_the_locked_drawer_is_avoided(log):
    log.correct("keys", "lower drawer")
    log.correct("keys", "upper drawer")
    log.act("open", "upper drawer", "failed", reason="locked")
    log.other_business()
    assert names(log.ask("where_to_put", label="keychain")) == ["lower drawer"]
    log.act("open", "upper drawer")
    log.other_business(seed=1)
    assert names(log.ask("where_to_put", label="keychain")) == ["upper drawer", "lower drawer"]


def test_experience_generalises_from_knife_and_spoon_to_a_fork(log):
    for seed, label in enumerate(("knife", "spoon")):
        log.act("place", "counter", label=label)
        log.correct(label, "drawer")
        log.other_business(seed=seed)
    (fork,) = log.ask("where_to_put", label="fork")
    assert (fork["place"], fork["because"]) == ("drawer", ["knife>drawer", "spoon>drawer"])
    assert log.ask("where_to_put", label="banana") == []
    log.correct("fork", "rack")
    log.other_business(seed=2)
    assert [names(log.ask("where_to_put", label=label))[0] for label in ("fork", "spoon")] == ["rack", "drawer"]
