"""The real SmolLM2, untuned."""

import math
from threading import Event

import pytest

from emem_ros.agent.calls import Call, read_call
from emem_ros.agent.instruct import Instructor
from emem_ros.agent.local_model import LocalModel
from emem_ros.agent.model import message
from emem_ros.agent.prompts import TOOLS
from emem_ros.agent.settings import AgentSettings
from emem_ros.common.errors import ModelError
from emem_ros.lab.episode import Trial
from emem_ros.lab.models.lessons import episode_in
from support.scripted_model import SMOL_LM


@pytest.fixture(scope="module")
def model():
    return LocalModel(SMOL_LM, "cpu")


def test_the_prompt_decides_among_the_choices_whatever_was_read_before(model):
    menu = [TOOLS["put"].offered(place=["desk", "desk lamp", "sink", '桌"子\\'])]

    def choice(place):
        asked = [message("user", f'Repeat exactly: {{"tool":"put","place":"{place}"}}')]
        return read_call(model.reply(asked, menu, Event()).text, menu)

    places = ["sink", "desk lamp", "desk", "desk", "sink"]
    assert [choice(place) for place in places] == [Call("put", {"place": place}) for place in places]


def test_it_stops_when_nobody_waits_and_refuses_what_is_too_long_for_it(model):
    menu, abandoned = [TOOLS["done"], TOOLS["skip"]], Event()
    with pytest.raises(ModelError, match="reads 8192"):
        model.reply([message("user", "cup " * 9000)], menu, abandoned)
    abandoned.set()
    with pytest.raises(ModelError, match="abandoned"):
        model.reply([message("user", "Hello")], menu, abandoned)


def test_a_real_episode_ends_at_its_goal_and_the_model_only_ever_writes_valid_calls(model):
    episode = episode_in(2, seed=0, unseen=True)
    trial = Trial(episode, episode.played_memory())
    trial.robot.max_steps = math.inf  # an untuned model wastes steps before the planner takes over
    settings = AgentSettings(model_timeout_s=600.0, model_steps=5)
    result = Instructor(trial.planner(), settings, model).instruct(episode.task.instruction)
    assert any(decision.reason == "the model chose it" for decision in trial.decisions)
    assert result.succeeded and trial.verdict().success
    assert not any(fault in result.fallback for fault in ("JSON", "unknown", "did not"))
