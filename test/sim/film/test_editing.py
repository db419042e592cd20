import itertools
import math

import numpy as np

from emem_ros.geometry.pose import Pose
from emem_ros.model.view import Camera, Detection, View
from emem_ros.planning.robot import BasePose
from emem_ros.sim.film.editing import STEP_M, edit
from emem_ros.sim.film.moment import Knowledge, Moment, Photo
from emem_ros.sim.narration import Chapter, Line
from emem_ros.sim.renderer import camera_intrinsics

CHAPTER = Chapter(1, 1, "A test")


def photo(t, x, *labels):
    camera = Camera(Pose.planar(x, 0, 0), camera_intrinsics(), np.ones((3, 4)))
    return Photo(b"", View(t, [Detection(label) for label in labels], camera=camera))


def moment(line, seen, x):
    return Moment(0.0, line, seen, BasePose(x, 0), Knowledge([], [], []))


def test_a_proof_is_shown_over_its_evidence_and_idle_photos_are_cut():
    start, going = Line(CHAPTER, "story", "It begins."), Line(CHAPTER, "planner", "Going back")
    couch, cup, wall = photo(1, 0, "couch"), photo(2, 3, "cup"), photo(3, 0)
    proof = Line(CHAPTER, "ok", "It saw the cup.", evidence_t=2)
    recorded = [
        (start, couch, 0),
        (start, cup, 3),
        (going, cup, 3),
        (going, cup, 1),
        (going, wall, 0),
        (proof, wall, 0),
    ]
    frames = [each for each, _ in edit([moment(*each) for each in recorded])]
    assert next((each.photo, each.robot.x) for each in frames if each.line is proof) == (cup, 3)
    assert {each.photo for each in frames} == {couch, cup}
    assert max(math.dist(a.robot[:2], b.robot[:2]) for a, b in itertools.pairwise(frames)) < 2 * STEP_M


def test_a_question_stays_long_enough_to_be_read():
    seen = photo(1, 0, "couch")
    lines = [Line(CHAPTER, "memory", "cup-1 vanished"), Line(CHAPTER, "robot", '"Where is it?"')]
    (_, news_ms), (_, question_ms) = edit([moment(line, seen, 0) for line in lines])
    assert news_ms < 1000 < 2500 < question_ms
