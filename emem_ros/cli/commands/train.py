"""`emem train`: LoRA fine-tuning on what `emem dataset` wrote."""

from __future__ import annotations

import argparse
import signal
import sys
import threading
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from emem_ros.agent.training.recipe import Recipe
from emem_ros.cli.arguments import Commands
from emem_ros.common.errors import InputError, unknown
from emem_ros.common.resources import resource

if TYPE_CHECKING:
    from emem_ros.agent.training.lora import Training

_FLAGS = ("model", "epochs", "steps", "batch", "learning_rate", "seed")
_MOST_TESTED = 100


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "train",
        help="fine-tune a language model on a dataset",
        description="Trains a LoRA adapter, which the planner node takes as its `model`. Ctrl-C saves and stops;"
        " the same command then goes on from there.",
    )
    parser.add_argument("data", type=Path, metavar="DATASET", help="the folder that `emem dataset` wrote")
    parser.add_argument("adapter", type=Path, metavar="ADAPTER", help="the folder to write to")
    parser.add_argument("--recipe", help="a YAML file of settings, or qwen3-vl-8b; the flags below override it")
    for field in fields(Recipe):
        if field.name in _FLAGS:
            help = f"{field.metadata['help']} (default: {field.default})"
            parser.add_argument(f"--{field.name.replace('_', '-')}", type=type(field.default), help=help)
    parser.add_argument("--device", default="auto", help="auto, cpu or cuda")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from emem_ros.agent.training.examples import read_examples
    from emem_ros.perception.models import loading

    recipe, test_file = _recipe(args), args.data / "test.jsonl"
    examples, tests = read_examples(args.data / "train.jsonl"), read_examples(test_file) if test_file.exists() else []
    with loading("peft"):
        from emem_ros.agent.training.lora import Training

    training = Training(recipe, examples, args.adapter, args.device, _tell)
    if training.losses:
        _tell(f"Going on after step {len(training.losses)} of {training.steps}.")
    if not _train(training):
        _tell(f"Stopped and saved after step {len(training.losses)} of {training.steps}. The same command goes on.")
        return 130
    tested = training.usable(tests[:_MOST_TESTED], lambda _: None)
    on_test = f", and {training.loss_on(tested):.3f} on {len(tested)} examples of unseen homes" if tested else ""
    first, last = training.losses[0], _recent(training.losses)
    print(f"{args.adapter}: {training.steps} steps. The loss went from {first:.3f} to {last:.3f}{on_test}.")
    return 0


def _train(training: Training) -> bool:
    """Whether it got to the end. A signal lets the step in hand finish, so that what is saved is whole."""
    from tqdm import tqdm

    stop = threading.Event()
    handlers = {number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    every_s = 0.2 if sys.stderr.isatty() else 10.0
    try:
        with tqdm(total=training.steps, initial=len(training.losses), unit="step", mininterval=every_s) as bar:

            def on_step() -> None:
                bar.set_postfix_str(f"loss {_recent(training.losses):.3f}", refresh=False)
                bar.update()

            training.run(on_step, stop.is_set)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return len(training.losses) == training.steps


def _recipe(args: argparse.Namespace) -> Recipe:
    from emem_ros.io.yaml_file import read_yaml

    given: dict[str, object] = {}
    if args.recipe:
        shipped = {path.stem: path for path in resource("config/recipes").glob("*.yaml")}
        if not (path := shipped.get(args.recipe, Path(args.recipe).expanduser())).exists():
            raise unknown("recipe or file", args.recipe, shipped)
        if not isinstance(given := read_yaml(path) or {}, dict):
            raise InputError(f"{path}: a recipe is a list of `setting: value` lines")
    return Recipe.from_mapping(given | {name: value for name in _FLAGS if (value := getattr(args, name)) is not None})


def _recent(losses: list[float]) -> float:
    recent = losses[-max(1, min(20, len(losses) // 2)) :]
    return sum(recent) / len(recent)


def _tell(line: str) -> None:
    print(line, file=sys.stderr)
