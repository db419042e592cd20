import json
import random
from pathlib import Path

from emem_ros.agent.training.examples import read_examples
from emem_ros.cli.main import main
from emem_ros.lab.models.lessons import episode_in
from emem_ros.lab.models.own_store import pictured_pairs_from
from emem_ros.lab.models.pairs import Moment, Pair
from emem_ros.memory.memory import Memory
from emem_ros.model.records import Correction
from emem_ros.model.view import Detection, View
from emem_ros.planning.robot import BasePose
from emem_ros.sim.ground_truth import NO_NOISE, GroundTruthDetector
from emem_ros.sim.robot import SimulatedRobot
from emem_ros.sim.world import World

NINE_AM = 1767603600.0


def lines(path):
    read_examples(path)
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_generated_homes_give_every_kind_of_example_split_by_home_and_the_same_each_time(tmp_path):
    assert main(["dataset", str(tmp_path / "a"), "--homes", "2"]) == 0
    train, test = lines(tmp_path / "a/train.jsonl"), lines(tmp_path / "a/test.jsonl")
    assert {kind for each in train for kind in each["kinds"]} >= {"write", "query", "act", "text pair", "picture pair"}
    assert len({each["home"] for each in train}) == 2
    assert test and not {each["home"] for each in train} & {each["home"] for each in test}
    assert main(["dataset", str(tmp_path / "b"), "--homes", "1"]) == 0
    assert lines(tmp_path / "b/test.jsonl") == test


def test_no_seed_trains_on_a_home_that_is_tested_on():
    assert {
        episode_in(n, seed, unseen).home.seed % 2 == unseen for n, seed in ((0, 1), (3, 2)) for unseen in (0, 1)
    } == {True}


def test_an_own_store_gives_examples_of_its_own_things_and_is_left_as_it_was(tmp_path, capsys):
    db = tmp_path / "home.db"
    with Memory.open(db) as memory:
        for hours, place in ((0, "piano"), (3, "porch")):
            seen = [Detection("harmonica", place=place, instance="h"), Detection("kite", place="piano")]
            memory.observe(View(NINE_AM + 3600 * hours, seen, inspected=["piano", place]))
        memory.correct(Correction(NINE_AM, "harmonica", "piano"))
        before = memory.objects()
        assert main(["dataset", str(tmp_path / "data"), "--db", str(db)]) == 0
        assert memory.objects() == before
    train = lines(tmp_path / "data/train.jsonl")
    assert {kind for each in train for kind in each["kinds"]} >= {"write", "query", "act", "text pair"}
    said = [said["content"] for each in train for said in each["messages"]]
    assert '{"tool":"correction","label":"harmonica","belongs_in":"piano"}' in said
    assert any(text.startswith("The piano, 3 hours ago: harmonica, kite.\nNow: kite.") for text in said)

    for flags, cause in ((["--db", db, "--test-db", db], "named twice"), (["--db", tmp_path / "no.db"], "no memory")):
        assert main(["dataset", str(tmp_path / "data"), *map(str, flags)]) == 2
        assert cause in capsys.readouterr().err


def test_keyframes_from_one_pose_make_a_pair_that_shows_what_came():
    world, memory = World(), Memory.open()
    robot = SimulatedRobot(world, memory.observe, NINE_AM, detector=GroundTruthDetector(world.home, NO_NOISE))
    robot.body.pose = BasePose(1.6, 4.0, 3.14)
    for brought in (None, "vase"):
        if brought:
            world.put(brought, "kitchen table")
        for _ in range(5):
            robot.skip(60)
            robot.wait()
    pair = next(pair for pair in pictured_pairs_from(memory) if "vase" in pair.after.things)
    assert len(pair.pictures) == 2 and "vase" not in pair.before.things
    assert "cup" in set(pair.before.things) & set(pair.after.things)


def test_a_pairs_answers_follow_from_its_two_moments():
    pair = Pair("desk", Moment(0, ("cup", "pen")), Moment(7200, ("pen", "key")))
    talks = (pair.conversation(random.Random(seed)) for seed in range(60))
    assert {(asked["content"].split("\n")[-1], answer["content"]) for asked, answer in talks} == {
        ("What has changed?", "Gone: cup. New: key."),
        ("Is the cup still where it was?", "No. It was at the desk 2 hours ago, and is gone."),
        ("Is the pen still where it was?", "Yes, it is still there."),
        ("Was the pen there 2 hours ago?", "Yes, it was there already."),
        ("Was the key there 2 hours ago?", "No, it came in the last 2 hours."),
    }
