"""Writes `train.jsonl` and `test.jsonl`. A home, generated or the user's own, is in one of them only."""

from __future__ import annotations

import hashlib
import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emem_ros.agent.model import Message
from emem_ros.common.files import replacing, write_whole
from emem_ros.lab.models import own_store
from emem_ros.lab.models.lessons import Lesson, episode_in, lessons_of
from emem_ros.lab.models.pairs import Pair
from emem_ros.lab.snapshot import BenchMemory
from emem_ros.memory.memory import Memory

_MOST_OBJECTS = 500  # of one store


@dataclass(frozen=True)
class Split:
    name: str
    homes: int  # generated ones
    stores: Sequence[Path] = ()

    @property
    def unseen(self) -> bool:
        return self.name == "test"


def write_split(folder: Path, split: Split, seed: int, pictures: int, on_home: Callable[[], None]) -> Counter[str]:
    """Returns how many decisions and pairs of each kind it wrote. The file appears only once it is whole."""
    counts = Counter[str]()
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / f"{split.name}.jsonl") as partial, partial.open("w", encoding="utf-8") as file:
        for home, lessons, pairs in _homes(split, seed, pictures):
            rng = random.Random(f"questions {home} {seed}")
            for example in (*_of_lessons(lessons), *(pair_example(pair, folder, rng) for pair in pairs)):
                counts.update(example["kinds"])
                file.write(json.dumps({"home": home, **example}, ensure_ascii=False) + "\n")
            on_home()
    return counts


def _homes(split: Split, seed: int, pictures: int) -> Iterator[tuple[str, Iterable[Lesson], Iterable[Pair]]]:
    for path in split.stores:
        with Memory.open(path, read_only=True) as stored:
            memory, rng = BenchMemory.copy_of(stored), random.Random(seed)  # type: ignore[arg-type]
        beliefs = memory.objects(limit=_MOST_OBJECTS)
        pairs = [
            *own_store.pairs_from(memory, beliefs, rng),
            *(own_store.pictured_pairs_from(memory) if pictures else ()),
        ]
        yield str(path), own_store.lessons_from(memory, beliefs, rng, split.unseen), pairs
    for number in range(split.homes):
        episode = episode_in(number, seed, split.unseen)
        memory, rng = episode.played_memory(), random.Random(f"pairs {episode.seed}")
        beliefs = memory.objects()
        pairs = list(own_store.pairs_from(memory, rng.sample(beliefs, len(beliefs)), rng))
        changed = [pair for pair in pairs if pair.before.things != pair.after.things]
        pairs = (changed if changed and number % 3 else pairs)[:1]
        if pictures:
            from emem_ros.lab.models.pictures import pictured_pair  # loads Open3D

            surfaces = rng.choices(episode.home.names("surface"), k=pictures)
            pairs += [pictured_pair(episode.home.furniture[name], rng) for name in surfaces]
        yield f"generated {episode.home.seed}", lessons_of(episode, memory, split.unseen, mixed_forms=True), pairs


def _of_lessons(lessons: Iterable[Lesson]) -> Iterator[dict[str, Any]]:
    for lesson in lessons:
        for messages in lesson.conversations:
            kinds = [each.kind for each in lesson.decisions if each.messages[1] is messages[1]]
            if kinds:
                yield {"kinds": kinds, "messages": _to_the_last_answer(messages)}


def _to_the_last_answer(messages: list[Message]) -> list[Message]:
    return messages if messages[-1]["role"] == "assistant" else messages[:-1]


def pair_example(pair: Pair, folder: Path, rng: random.Random) -> dict[str, Any]:
    names = [f"images/{hashlib.sha256(jpeg).hexdigest()[:16]}.jpg" for jpeg in pair.pictures]
    for name, jpeg in zip(names, pair.pictures, strict=True):
        (folder / "images").mkdir(exist_ok=True)
        write_whole(folder / name, jpeg)
    return {"kinds": ["picture pair" if names else "text pair"], "messages": pair.conversation(rng), "images": names}
