"""Before-and-after pairs: one place at two times, and a question that needs both."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from emem_ros.agent.model import Message, message
from emem_ros.agent.prompts import plain
from emem_ros.common.durations import spoken


@dataclass(frozen=True)
class Moment:
    t: float
    things: tuple[str, ...]  # at the place
    jpeg: bytes | None = None


@dataclass(frozen=True)
class Pair:
    place: str
    before: Moment
    after: Moment

    @property
    def pictures(self) -> list[bytes]:
        return [self.before.jpeg, self.after.jpeg] if self.before.jpeg and self.after.jpeg else []

    def conversation(self, rng: random.Random) -> list[Message]:
        """With pictures, the things are not listed: the model has to look."""
        place, age = plain(self.place), spoken(self.after.t - self.before.t)
        question, answer = rng.choice(list(self._questions(place, age, rng)))
        if self.pictures:
            words = f"The first picture shows the {place} {age} ago, and the second shows it now. {question}"
            content = [{"type": "image"}, {"type": "image"}, {"type": "text", "text": words}]
            return [
                {"role": "user", "content": content},
                {"role": "assistant", "content": [{"type": "text", "text": answer}]},
            ]
        then, now = (_listed(moment.things) for moment in (self.before, self.after))
        return [
            message("user", f"The {place}, {age} ago: {then}.\nNow: {now}.\n{question}"),
            message("assistant", answer),
        ]

    def _questions(self, place: str, age: str, rng: random.Random) -> Iterator[tuple[str, str]]:
        before, after = self.before.things, self.after.things
        gone, new = [thing for thing in before if thing not in after], [thing for thing in after if thing not in before]
        changes = [f"{what}: {_listed(things)}." for what, things in (("Gone", gone), ("New", new)) if things]
        yield "What has changed?", " ".join(changes) or "Nothing has changed."
        if before:
            thing = rng.choice(gone if gone and rng.random() < 0.5 else before)
            answer = (
                "Yes, it is still there." if thing in after else f"No. It was at the {place} {age} ago, and is gone."
            )
            yield f"Is the {plain(thing)} still where it was?", answer
        if after:
            thing = rng.choice(new if new and rng.random() < 0.5 else after)
            answer = "Yes, it was there already." if thing in before else f"No, it came in the last {age}."
            yield f"Was the {plain(thing)} there {age} ago?", answer


def _listed(things: Sequence[str]) -> str:
    return ", ".join(map(plain, things)) or "nothing"
