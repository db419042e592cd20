"""Real training steps: SmolLM2 on text, and SmolVLM on a pair of pictures."""

import json
import math
import random
import re
from threading import Event

import pytest
import torch

from emem_ros.agent.chat_model import ChatModel
from emem_ros.agent.local_model import LocalModel
from emem_ros.agent.model import message
from emem_ros.agent.prompts import TOOLS
from emem_ros.agent.training.examples import Example, read_examples
from emem_ros.agent.training.lora import Training
from emem_ros.agent.training.loss import encode, summed_loss
from emem_ros.agent.training.recipe import Recipe
from emem_ros.cli.main import main
from emem_ros.common.errors import InputError
from emem_ros.common.resources import resource
from emem_ros.io.yaml_file import read_yaml
from emem_ros.lab.home import generate_home
from emem_ros.lab.models.dataset import pair_example
from emem_ros.lab.models.pictures import pictured_pair
from support.scripted_model import SMOL_LM

SMOL_VLM = "HuggingFaceTB/SmolVLM-256M-Instruct"


def lesson(said, answer):
    return [message("user", said), message("assistant", answer)]


def write(folder, *examples):
    (folder / "train.jsonl").write_text("".join(json.dumps(example) + "\n" for example in examples))
    return read_examples(folder / "train.jsonl")


def test_the_loss_is_that_of_the_answers_alone_with_or_without_a_shared_prompt():
    chat = ChatModel(SMOL_LM, "cpu")
    chat.network.float()
    turns = ([*lesson("Go<|im_end|>", "desk"), *lesson("ok", "done")], lesson("Where?", "the sink"))
    batch = [encode(chat, Example([message("system", "Be brief. " * 12), *each])) for each in turns]
    labels = [
        [token if is_answer else -100 for token, is_answer in zip(e.tokens, e.answers, strict=True)] for e in batch
    ]
    assert chat.tokenizer.decode([token for token in labels[0] if token >= 0]) == "desk<|im_end|>done<|im_end|>"
    assert batch[0].text.count("<|im_end|>") == 5
    with torch.no_grad():
        plain = sum(
            chat.network(torch.tensor([each.tokens]), labels=torch.tensor([row])).loss * sum(each.answers)
            for each, row in zip(batch, labels, strict=True)
        )
        for share_prefix in (True, False):
            assert float(summed_loss(chat, batch, share_prefix)) == pytest.approx(float(plain), rel=1e-3)


def test_a_stopped_run_goes_on_and_the_agent_loads_what_it_learned(tmp_path, capsys):
    messages = lesson("Put it on the desk.", '{"tool":"put","place":"sink"}')
    examples, adapter = write(tmp_path, {"messages": messages}), tmp_path / "adapter"
    first = Training(Recipe(steps=6, batch=1, gradient_checkpointing=True), examples, adapter, "cpu", print)
    first.run(lambda: None, stopping=lambda: len(first.losses) == 2)

    command = ["train", str(tmp_path), str(adapter), "--steps", "6", "--batch", "1", "--device", "cpu"]
    assert main(command) == 0
    output = capsys.readouterr()
    assert "Going on after step 2 of 6" in output.err and "6/6" in output.err
    losses = torch.load(adapter / "checkpoint.pt")["losses"]
    first.run(lambda: None)
    assert losses == pytest.approx(first.losses, rel=0.02, abs=1e-3)
    assert losses[-1] < losses[0] / 4

    menu = [TOOLS["put"].offered(place=["desk", "sink"])]
    assert LocalModel(str(adapter), "cpu").reply(messages[:1], menu, Event()).text == messages[1]["content"]
    assert main([*command, "--seed", "1"]) == 2
    assert "holds a run with other seed" in capsys.readouterr().err


def test_a_vision_model_learns_from_a_pair_of_pictures(tmp_path):
    home, rng = generate_home(0), random.Random(0)
    examples = write(
        tmp_path, pair_example(pictured_pair(home.furniture[home.names("surface")[0]], rng), tmp_path, rng)
    )
    recipe = Recipe(SMOL_VLM, steps=2, batch=1)
    training = Training(recipe, examples, tmp_path / "adapter", "cpu", print)
    training.run(lambda: None)
    assert len(examples[0].images) == 2
    assert math.isfinite(training.losses[0]) and training.losses[1] < training.losses[0]
    assert (tmp_path / "adapter" / "adapter_model.safetensors").exists()


@pytest.mark.parametrize(
    ("example", "cause"),
    [
        ([], "messages: must be a list"),
        ({"messages": [message("robot", "hi")]}, "a role among"),
        ({"messages": [message("user", "hi")]}, "an answer"),
        ({"messages": lesson([{"type": "image"}], "no")}, "one file for each image"),
        ({"messages": lesson([{"type": "image"}], "no"), "images": ["gone.jpg"]}, "there is no file"),
    ],
)
def test_a_bad_example_is_named_by_its_line(tmp_path, example, cause):
    with pytest.raises(InputError, match=rf"train\.jsonl, line 2: .*{re.escape(cause)}"):
        write(tmp_path, {"messages": lesson("a", "b")}, example)


def test_recipes(tmp_path, capsys):
    assert "Qwen3-VL-8B" in Recipe.from_mapping(read_yaml(resource("config/recipes/qwen3-vl-8b.yaml"))).model
    (tmp_path / "mine.yaml").write_text("epoch: 2\n")
    for recipe, cause in (
        ("qwen3-vl", "Did you mean 'qwen3-vl-8b'"),
        (tmp_path / "mine.yaml", "Did you mean 'epochs'"),
    ):
        assert main(["train", str(tmp_path), str(tmp_path / "out"), "--recipe", str(recipe)]) == 2
        assert cause in capsys.readouterr().err
