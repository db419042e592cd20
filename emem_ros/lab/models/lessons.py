"""The teacher at work in the benchmark's homes: each episode's own task, and a few more on the same memory."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from emem_ros.agent.body import Body, RobotBody
from emem_ros.agent.calls import Call
from emem_ros.agent.decider import Decider, Fallback
from emem_ros.agent.loop import Loop
from emem_ros.agent.model import Message
from emem_ros.agent.prompts import Form
from emem_ros.agent.settings import AgentSettings
from emem_ros.common.durations import HOUR
from emem_ros.lab.episode import Episode, Task, Trial
from emem_ros.lab.families import EPISODES_PER_HOME, FAMILIES, generate
from emem_ros.lab.models.forms import Coordinates, History, Prose, sightings
from emem_ros.lab.models.phrasing import Goal, Speaker, Wording
from emem_ros.lab.models.teacher import Decision, Teacher, noting
from emem_ros.lab.snapshot import BenchMemory
from emem_ros.lab.things import Thing
from emem_ros.model.client import MemoryClient
from emem_ros.planning.context import Result
from emem_ros.planning.human import Human, Question
from emem_ros.planning.job import Job, Outcome
from emem_ros.planning.planner import Planner

_FIRST_HOME = 2_000_000  # far from the homes of the planner's benchmark
_HOMES_PER_SEED = 1_000_000
_MOST_DECISIONS = 10
_SHORT_HISTORY = 12  # steps


@dataclass(frozen=True)
class Lesson:
    conversations: list[list[Message]]
    decisions: list[Decision]


def episode_in(number: int, seed: int, unseen: bool) -> Episode:
    """One episode for each home, the families in turn. Even homes are for training, and odd ones are never."""
    home = _FIRST_HOME + 2 * (seed * _HOMES_PER_SEED + number) + unseen
    return generate(list(FAMILIES)[number % len(FAMILIES)], home * EPISODES_PER_HOME)


def goal_of(episode: Episode) -> Goal:
    return Goal(episode.task.verb, episode.task.thing, episode.target.label, episode.task.place)


def moved(episode: Episode, rng: random.Random) -> Episode:
    """Hours later, when someone has taken the target to another surface."""
    world, elsewhere = episode.world.copy(), (episode.goal, episode.world.place_of(episode.target))
    places = [name for name in world.home.names("surface") if name not in elsewhere and world.free_points(name)]
    world.put(episode.target, rng.choice(places), rng)
    return replace(episode, world=world, t=episode.t + rng.uniform(2, 30) * HOUR)


def lessons_of(episode: Episode, played: BenchMemory, unseen: bool, mixed_forms: bool) -> Iterator[Lesson]:
    """The episode's task; another, which is often about a thing that has moved; and a piece of news."""
    rng = random.Random(f"lessons {episode.seed}")
    speaker = Speaker.at_home(episode.home, rng, unseen)
    other, thing = _other_task(episode, rng), rng.choice(list(episode.world.lying))
    news = Goal(rng.choice(("told", "correction")), thing.label, thing.label, rng.choice(list(speaker.places)))
    for each, goal in ((episode, goal_of(episode)), (other, goal_of(other)), (episode, news)):
        form = _some_form(each, rng) if mixed_forms and goal is not news else Form()
        wording: Wording = "neutral" if goal is news else rng.choice(("neutral", "neutral", "stale", "fresh"))
        yield _lesson(each, BenchMemory.copy_of(played), goal, speaker.order(goal, wording), form, speaker)


def taught(text: str, memory: MemoryClient, body: Body, teacher: Teacher, form: Form, into: list[Lesson]) -> Result:
    """Runs the loop with the teacher as its model. What it got through is kept, however it ends."""
    loop = Loop(text, memory, body, Decider(teacher, AgentSettings(model_steps=_MOST_DECISIONS)), form)
    into.append(Lesson(loop.conversations, teacher.decisions))
    with suppress(Fallback):
        return loop.run()
    return Result(False, "The teacher gave up.")


def _lesson(episode: Episode, memory: BenchMemory, goal: Goal, text: str, form: Form, speaker: Speaker) -> Lesson:
    trial, lessons = Trial(episode, memory, person_at_home=speaker.rng.random() < 0.85), list[Lesson]()
    trial.robot.max_steps = float("inf")
    teacher = Teacher(goal, memory, trial.robot.now, form)
    person = Talkative(trial.human, speaker, lambda meaning: setattr(teacher, "last_reply", meaning))
    planner = Planner(memory, trial.robot, person, supervisor=trial)
    planner.run(lambda skills: taught(text, memory, RobotBody(skills), teacher, form, lessons))
    return lessons[0]


class Talkative:
    """Puts a person's bare answers into sentences, and tells `meant` what each one means."""

    def __init__(self, person: Human, speaker: Speaker, meant: Callable[[Call], None] = lambda _: None) -> None:
        self._person, self._speaker, self._meant = person, speaker, meant

    def ask(self, question: Question) -> Job:
        outcome = self._person.ask(question).poll()
        if not (outcome and outcome.succeeded and question.kind in ("where", "belongs")):
            return outcome or Outcome(False)
        if outcome.reply not in self._speaker.places:
            self._meant(Call("skip"))
            return Outcome(True, reply=self._speaker.say("no reply"))
        self._meant(noting("told" if question.kind == "where" else "correction", question.label, outcome.reply))
        return Outcome(True, reply=self._speaker.say(f"reply {question.kind}", place=outcome.reply))


def _other_task(episode: Episode, rng: random.Random) -> Episode:
    things: list[Thing] = list(episode.world.lying)
    labels = [thing.label for thing in things]
    target = rng.choice([thing for thing in things if labels.count(thing.label) == 1])
    surface, container = (rng.choice(episode.home.names(kind)) for kind in ("surface", "container"))  # type: ignore[arg-type]
    task, goal = rng.choice(
        (
            (Task("find", target.label), surface),
            (Task("fetch", target.label), surface),
            (Task("fetch", target.label, surface), surface),
            (Task("put_away", target.label), container),
        )
    )
    other = replace(episode, task=task, target=target, goal=goal)
    return moved(other, rng) if rng.random() < 0.6 else other


def _some_form(episode: Episode, rng: random.Random) -> Form:
    """Mostly the product's own. The others are there so that a tuned model has met what it is compared on."""
    return rng.choices((Form(), Prose(), Coordinates(), _abridged(episode, rng)), (70, 14, 8, 8))[0]


def _abridged(episode: Episode, rng: random.Random) -> History:
    """The last steps that bear on the task, among a few others. A whole history costs as much as ten lessons."""
    steps, words = episode.history, episode.target.words
    shown = [n for n, step in enumerate(steps) if any(words in seen for seen in sightings(step, episode.home).values())]
    telling = [n for n, step in enumerate(steps) if step.text.endswith(("locked", "full", '"'))]
    kept = {*shown[-2:], *telling}
    kept |= set(rng.sample(range(len(steps)), max(2, _SHORT_HISTORY - len(kept))))
    return History([steps[n] for n in sorted(kept)], episode.home)
