"""The real SmolLM2, untuned."""

from threading import Event

import pytest

from emem_ros.agent.calls import Call, read_call
from emem_ros.agent.local_model import LocalModel
from emem_ros.agent.model import message
from emem_ros.agent.prompts import TOOLS
from emem_ros.agent.settings import AgentSettings
from emem_ros.bench.models.experiments import Case, Variant, attempt
from emem_ros.errors import ModelError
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


def test_a_real_episode_is_the_models_own_success_or_a_stated_fallback(model):
    outcome = attempt(Case.numbered(2, seed=0), Variant(), model, AgentSettings(model_timeout_s=600.0, model_steps=6))
    assert outcome["tokens"] > 300
    assert outcome["success"] != outcome["fallback"]
