"""The papers' experiments, for any model, in homes that no dataset trains on."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from threading import Event
from typing import Any, get_args

from emem_ros.agent.calls import Menu
from emem_ros.agent.decider import Decider, Fallback
from emem_ros.agent.instruct import Instructor
from emem_ros.agent.model import Message, Model, Reply, message
from emem_ros.agent.prompts import TOOLS, Form
from emem_ros.agent.settings import AgentSettings
from emem_ros.lab.episode import Episode, Trial
from emem_ros.lab.models.forms import Coordinates, History, Prose
from emem_ros.lab.models.lessons import Talkative, episode_in, lessons_of, moved
from emem_ros.lab.models.phrasing import WORDINGS, Speaker, Wording
from emem_ros.lab.models.teacher import Decision, DecisionKind
from emem_ros.lab.snapshot import BenchMemory
from emem_ros.lab.stats import Estimate, mean, pooled_mean, share
from emem_ros.planning.planner import Planner

_MOVED_EVERY = 5  # in one episode of so many the target has since been moved, and a person is at home


@dataclass(frozen=True)
class Variant:
    form: Callable[[Episode], Form] = lambda _: Form()
    wording: Wording = "neutral"


VARIANTS = {
    "structured": Variant(),
    "history": Variant(lambda episode: History(episode.history, episode.home)),
    "coordinates": Variant(lambda _: Coordinates()),
    "prose": Variant(lambda _: Prose()),
    "stale_wording": Variant(wording="stale"),
    "fresh_wording": Variant(wording="fresh"),
}


@dataclass(frozen=True)
class Case:
    episode: Episode
    memory: BenchMemory  # with the history played
    has_moved: bool

    @staticmethod
    def numbered(number: int, seed: int) -> Case:
        episode = episode_in(number, seed, unseen=True)
        return Case(episode, episode.played_memory(), number % _MOVED_EVERY == _MOVED_EVERY - 1)

    def decisions(self) -> list[Decision]:
        """Those that the teacher faced. Where it knew nothing better than to give up, there is no right answer."""
        lessons = lessons_of(self.episode, self.memory, unseen=True, mixed_forms=False)
        return [each for lesson in lessons for each in lesson.decisions if each.right[0].tool != "give_up"]


class _Metered:
    def __init__(self, model: Model) -> None:
        self._model, self.tokens, self.latency_s, self.cpu_s = model, 0, 0.0, 0.0

    def reply(self, messages: Sequence[Message], menu: Menu, abandoned: Event) -> Reply:
        wall_s, cpu_s = time.monotonic(), time.process_time()
        reply = self._model.reply(messages, menu, abandoned)
        self.tokens += reply.tokens
        self.latency_s += time.monotonic() - wall_s
        self.cpu_s += time.process_time() - cpu_s
        return reply


def check_that_it_answers(model: Model) -> None:
    """A server that is down would otherwise score as a model that is always wrong."""
    model.reply([message("user", "Call done.")], [TOOLS["done"]], Event())


def is_right(model: Model, settings: AgentSettings, decision: Decision) -> bool:
    """Whatever would make the loop fall back is wrong."""
    try:
        call = Decider(model, settings).decide(decision.messages, decision.menu, lambda: None, lambda _: None)
    except Fallback:
        return False
    return call in decision.right


def decision_shares(homes: Sequence[Sequence[tuple[DecisionKind, bool]]]) -> dict[str, Estimate]:
    """`all` leaves out the easy decision to end. The intervals draw whole homes."""
    kinds = {"all": ("write", "query", "act"), **{kind: (kind,) for kind in get_args(DecisionKind)}}
    return {
        name: pooled_mean([[float(right) for kind, right in home if kind in among] for home in homes])
        for name, among in kinds.items()
    }


def attempt(case: Case, variant: Variant, model: Model | None, settings: AgentSettings) -> dict[str, Any]:
    """One task through the product's own `Instructor`; with no model, by the ordinary planner."""
    rng = random.Random(f"attempt {case.episode.seed}")
    episode = moved(case.episode, rng) if case.has_moved else case.episode
    trial = Trial(episode, BenchMemory.copy_of(case.memory), person_at_home=case.has_moved)
    speaker = Speaker.at_home(episode.home, rng, unseen=True)
    planner = Planner(trial.memory, trial.robot, Talkative(trial.human, speaker), supervisor=trial)
    text = replace(episode.task, thing=WORDINGS[variant.wording].format(episode.task.thing)).instruction
    metered = _Metered(model) if model else None
    result = Instructor(planner, settings, metered, variant.form(episode)).instruct(text)
    reached = trial.verdict().success
    return {
        "family": "moved" if case.has_moved else episode.family,
        "success": reached and not result.fallback,
        "fallback": bool(result.fallback),
        "success_with_fallback": reached,
        **{name: getattr(metered, name, 0) for name in ("tokens", "latency_s", "cpu_s")},
    }


def task_figures(attempts: Sequence[dict[str, Any]]) -> dict[str, Any]:
    families = dict.fromkeys(each["family"] for each in attempts)
    return {
        **{name: share(each[name] for each in attempts) for name in ("success", "fallback", "success_with_fallback")},
        **{name: mean(each[name] for each in attempts) for name in ("tokens", "latency_s", "cpu_s")},
        "by_family": {name: share(each["success"] for each in attempts if each["family"] == name) for name in families},
    }
