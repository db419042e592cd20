"""The demo's story in one process, with the ground-truth detector."""

from dataclasses import replace

import pytest

from emem_ros.model.answers import Change
from emem_ros.sim.stage import StoryError
from emem_ros.sim.story import Story
from support.local_stage import LocalStage


@pytest.mark.parametrize(("seed", "named"), [(0, True), (2, True), (1, False), (5, False)])
def test_the_story_happens_whatever_the_detector_misses(seed, named):
    stage = LocalStage(named, seed=seed)
    Story(stage).play()
    assert len(stage.telling.proven) == 8
    places = {name: stage.world.place_of(name) for name in ("red cup", "blue cup", "orange")}
    assert places == {"red cup": "right drawer", "blue cup": "right drawer", "orange": "kitchen table"}


class BlindToBowls(LocalStage):
    def observe(self, view):
        super().observe(replace(view, detections=[each for each in view.detections if each.label != "bowl"]))


class GivesUpOnTheHidden(LocalStage):
    def observe(self, view):
        if self.world.place_of("box"):
            self._note([Change(view.t, "vanished", "bowl-1", "bowl")])
        super().observe(view)


class NeverAsks(LocalStage):
    def ask_robot(self, *request):
        self.planner.settings = replace(self.planner.settings, interruption_cost_s=1e6)
        return super().ask_robot(*request)


@pytest.mark.parametrize(
    ("faulty", "chapter", "complaint"),
    [
        (BlindToBowls, 1, "0 entries for the bowl"),
        (GivesUpOnTheHidden, 2, "the bowl was declared gone"),
        (NeverAsks, 3, "asked 0 questions"),
    ],
)
def test_the_story_ends_in_the_chapter_that_a_faulty_robot_fails(faulty, chapter, complaint):
    stage = faulty()
    with pytest.raises(StoryError, match=complaint):
        Story(stage).play()
    assert stage.telling.chapter.number == chapter
