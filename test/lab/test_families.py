import math
import statistics

import pytest

from emem_ros.common.errors import InputError
from emem_ros.lab.families import FAMILIES, generate
from emem_ros.lab.home import generate_home
from emem_ros.model.records import Correction
from emem_ros.model.view import View


def records(episode, kind):
    return [record for step in episode.history for record in step.records if isinstance(record, kind)]


@pytest.mark.parametrize("family", FAMILIES)
def test_histories_have_the_papers_length_and_gap_and_tell_no_truth(family):
    for episode in (generate(family, seed) for seed in range(10)):
        assert 80 <= len(episode.history) <= 110
        assert any(step.cue for step in episode.history)
        assert not any(step.cue for step in episode.history[-51:])
        assert episode.world.place_of(episode.target) != episode.goal
        views = records(episode, View)
        assert not any(view.inspected for view in views)
        assert not any(seen.instance or seen.place for view in views for seen in view.detections)


def test_the_passing_view_is_crowded_and_the_target_is_not_seen_again():
    episodes = [generate("passive_observation", seed) for seed in range(10)]
    assert 10 <= statistics.mean(max(step.in_view for step in e.history if step.cue) for e in episodes) <= 12
    for episode in episodes:
        at = episode.world.lying[episode.target].position
        views = [view for step in episode.history if not step.cue for view in step.records if isinstance(view, View)]
        assert all(math.dist(seen.position, at) > 0.2 for view in views for seen in view.detections)


def test_the_thing_to_put_away_was_never_corrected_but_its_kind_was():
    for episode in (generate("experience_generalization", seed) for seed in range(5)):
        corrections = records(episode, Correction)
        assert episode.target.label not in {each.label for each in corrections}
        assert sum(each.belongs_in == episode.goal for each in corrections) >= 2
        assert len({each.belongs_in for each in corrections}) == 3


def test_a_seed_gives_the_same_episode_again_and_an_unknown_family_is_named():
    def sensed(seed):
        return [
            (view.t, seen.label, seen.position)
            for view in records(generate("dynamic_tracking", seed), View)
            for seen in view.detections
        ]

    assert sensed(3) == sensed(3) != sensed(4)
    with pytest.raises(InputError, match="dynamic_tracking"):
        generate("tracking", 0)


@pytest.mark.parametrize("seed", range(3))
def test_every_piece_of_furniture_can_be_driven_to(seed):
    home = generate_home(seed)
    first, *others = (piece.stance for piece in home.furniture.values())
    assert all(home.grid.roadmap(0.25).path_length_m(first, other) < 40 for other in others)
