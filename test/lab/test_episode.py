import math

import pytest

from emem_ros.lab.episode import Trial
from emem_ros.lab.families import generate
from emem_ros.lab.snapshot import BenchMemory
from emem_ros.lab.suite import NEEDED_MEMORY
from emem_ros.lab.variants import VARIANTS
from emem_ros.planning.robot import BasePose, Manipulation


def blank_trial(family):
    episode = generate(family, 0)
    return Trial(episode, episode.blank_memory())


def drive_to(trial, place):
    x, y, _ = trial.world.furniture[place].point(0.0, 0.6, 0.0)
    assert trial.robot.navigate(BasePose(x, y)).succeeded
    trial.robot._camera.error = BasePose(0.0, 0.0, 0.0)  # the goals here are true points


def test_the_judge_reads_the_world_and_the_arm_needs_reach_and_an_open_container():
    trial = blank_trial("interaction_failure")
    episode, robot = trial.episode, trial.robot
    robot.max_steps = 20
    lying, locked = trial.world.lying[episode.target], next(p for p, s in trial.world.blocked.items() if s == "locked")

    def act(action, place):
        return robot.manipulate(Manipulation(action, place=place, point=trial.world.furniture[place].box.center))

    assert robot.manipulate(Manipulation("pick", point=lying.position)).reason == "out of reach"
    drive_to(trial, lying.place)
    assert robot.manipulate(Manipulation("pick", point=lying.position)).succeeded
    drive_to(trial, locked)
    assert act("open", locked).reason == "locked"
    drive_to(trial, episode.goal)
    assert act("place", episode.goal).reason == "closed"
    assert not trial.verdict().success
    assert act("open", episode.goal).succeeded
    assert act("place", episode.goal).succeeded
    assert (trial.verdict().success, trial.verdict().steps) == (True, 9)
    assert episode.world.lying[episode.target] == lying


def test_a_task_ends_when_its_steps_are_used_up():
    trial = blank_trial("dynamic_tracking")
    trial.robot.max_steps = 2
    assert trial.episode.task.give_to(trial.planner()).message == "The steps are used up."
    assert (trial.verdict().success, trial.verdict().steps) == (False, 2)


def test_a_copy_answers_alike_and_leaves_the_original_alone():
    episode = generate("interaction_failure", 0)
    played = episode.played_memory()
    copy, before = BenchMemory.copy_of(played), (played.objects(episode.t), played.places(episode.t))
    assert [(b.object, b.place) for b in copy.objects(episode.t)] == [(b.object, b.place) for b in before[0]]
    assert sum(not status.usable for status in copy.places(episode.t)) == 3
    copy.drop_objects()
    copy.drop_events()
    assert not copy.objects(episode.t)
    assert all(status.usable for status in copy.places(episode.t))
    assert (played.objects(episode.t), played.places(episode.t)) == before


def test_the_product_succeeds_where_it_fails_without_the_memory_that_a_family_needs():
    with_it = without_it = 0
    for family, ablation in NEEDED_MEMORY.items():
        for episode in (generate(family, seed) for seed in (2, 3, 4)):
            played = episode.played_memory()
            with_it += VARIANTS["full"].verdict(episode, played).success
            without_it += VARIANTS[ablation].verdict(episode, played).success
    assert with_it >= 10
    assert without_it <= 6


@pytest.mark.parametrize(("family", "seed"), [("experience_generalization", 5), ("passive_observation", 4)])
def test_the_memorys_frame_stays_with_the_map_from_room_to_room(family, seed):
    episode = generate(family, seed)
    memory, corrections_m = episode.blank_memory(), []
    for record in (record for step in episode.history for record in step.records):
        memory.play([record])
        if camera := getattr(record, "camera", None):
            corrections_m.append(math.dist(memory.pose_correction().apply(camera.pose.position), camera.pose.position))
    assert max(corrections_m) < 0.5


@pytest.mark.parametrize("seed", [16, 20, 23])
def test_a_glimpse_that_is_confirmed_under_a_new_name_is_the_thing_that_was_asked_for(seed):
    episode = generate("passive_observation", seed)
    assert VARIANTS["full"].verdict(episode, episode.played_memory()).success
