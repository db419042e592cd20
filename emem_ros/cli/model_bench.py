"""`emem bench models`: how well language models use the memory."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from emem_ros.agent.settings import AgentSettings
from emem_ros.agent.training.recipe import Recipe
from emem_ros.cli.output_file import check_output
from emem_ros.cli.progress import Progress
from emem_ros.common.errors import InputError, unknown
from emem_ros.common.files import write_whole

if TYPE_CHECKING:
    from emem_ros.lab.stats import Estimate

HELP = "language models: base against tuned, full history against memory, forms of memory, wordings"
T = TypeVar("T")
R = TypeVar("R")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", action="append", help=f"a model or an adapter's folder; may be repeated (default: {Recipe.model})")
    add("--endpoint", default="", help="an OpenAI-compatible server that has these models")
    add("--device", default="auto", help="auto, cpu or cuda")
    add("--timeout", type=float, default=600.0, metavar="SECONDS", help="for one decision")
    add("--episodes", type=int, default=40, metavar="N", help="each in an unseen home of its own (default: 40)")
    add("--seed", type=int, default=0)
    add("--only", help="some of: decisions,structured,history,coordinates,prose,stale_wording,fresh_wording")
    add("--json", type=Path, metavar="FILE", help="write the figures here too, after each experiment")


def run(args: argparse.Namespace) -> None:
    from emem_ros.agent.backends import open_model
    from emem_ros.lab.models import experiments as lab

    known = ["decisions", *lab.VARIANTS]
    chosen = [name.strip() for name in args.only.split(",")] if args.only else known
    for name in chosen:
        if name not in known:
            raise unknown("experiment", name, known)
    if args.episodes < 1 or args.seed < 0:
        raise InputError("--episodes must be at least 1, and --seed not negative")
    if args.json:
        check_output("--json", args.json, "JSON")
    everyone = [AgentSettings(name, args.endpoint, args.device, args.timeout) for name in args.model or [Recipe.model]]
    report: dict[str, Any] = {"episodes": args.episodes, "seed": args.seed, "models": {}}
    cases = _each("episodes", range(args.episodes), lambda number: lab.Case.numbered(number, args.seed))
    homes = _each("homes", cases, lab.Case.decisions) if "decisions" in chosen else []

    def note(model: str, experiment: str, figures: dict[str, Any]) -> None:
        report["models"].setdefault(model, {})[experiment] = figures
        print(f"{model}, {experiment}: {_summary(figures)}", flush=True)
        if args.json:
            write_whole(args.json, json.dumps(report, indent=1) + "\n")

    def tasks(variant: str, model: Any, settings: AgentSettings) -> dict[str, Any]:
        return lab.task_figures(
            _each("tasks", cases, lambda case: lab.attempt(case, lab.VARIANTS[variant], model, settings))
        )

    def decisions(model: Any, settings: AgentSettings) -> dict[str, Any]:
        marks = _each("homes", homes, lambda home: [(d.kind, lab.is_right(model, settings, d)) for d in home])
        return lab.decision_shares(marks)

    if "structured" in chosen:
        note("no model", "structured", tasks("structured", None, AgentSettings()))
    for settings in everyone:
        model = open_model(settings)
        lab.check_that_it_answers(model)
        for name in chosen:
            note(
                settings.model,
                name,
                decisions(model, settings) if name == "decisions" else tasks(name, model, settings),
            )


def _each(what: str, items: Sequence[T], work: Callable[[T], R]) -> list[R]:
    progress, results = Progress(what), []
    for item in items:
        results.append(work(item))
        progress(len(results), len(items))
    progress.clear()
    return results


def _summary(figures: dict[str, Any]) -> str:
    if "success" not in figures:
        return "; ".join(f"{kind} {_percent(estimate)}" for kind, estimate in figures.items())
    value = {name: estimate.get("value") for name, estimate in figures.items()}
    return (
        f"success {_percent(figures['success'])}; fell back {value['fallback']:.0%}; success with the fallback's help"
        f" {value['success_with_fallback']:.0%}; a task takes {value['tokens']:.0f} tokens, {value['latency_s']:.2f} s"
        f" and {value['cpu_s']:.2f} CPU-s in the model"
    )


def _percent(estimate: Estimate) -> str:
    return f"{estimate['value']:.0%} ({estimate['low']:.0%} to {estimate['high']:.0%}, n={estimate['n']})"
