"""The questions that the robot asks, and what it does with the replies. It does not ask the same thing twice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from emem_ros.common.durations import HOUR, spoken
from emem_ros.common.names import name_key
from emem_ros.language import consent, replies
from emem_ros.model.answers import Belief, PlaceStatus
from emem_ros.model.records import Correction, Told, is_gripper
from emem_ros.planning.context import Stop
from emem_ros.planning.human import Question, QuestionKind
from emem_ros.planning.search.request import Request
from emem_ros.planning.settings import NEVER_ASK_S
from emem_ros.planning.skills.primitives import Skills
from emem_ros.planning.spots import Layout, Spot

_ASK_AGAIN_AFTER_S = 12 * HOUR
_ASK_AGAIN_UNANSWERED_S = HOUR
_MOST_OPTIONS = 4
_CALLED_OFF = "I was told to leave it."


@dataclass(frozen=True)
class Exchange:
    t: float
    reply: str | None
    meant: tuple[str, ...] = ()  # the objects that it singled out, which may have moved since


Asked = dict[tuple[str, ...], Exchange]  # by what the question was about; it outlives a task


class Dialogue:
    def __init__(self, skills: Skills, asked: Asked):
        self._skills, self._asked = skills, asked
        self._allowed = skills.settings.interruption_cost_s < NEVER_ASK_S

    def which(self, request: Request) -> Request:
        """Narrows a request that several objects fit. If several are left, the task's result says that it guessed."""
        skills = self._skills
        beliefs = request.beliefs(skills.memory, skills.robot.now())
        present = [belief for belief in beliefs if belief.status != "missing"]
        offered = [belief for belief in present if not is_gripper(name_key(belief.place or ""))]
        if present and not offered:
            raise Stop(f"Another robot is holding the {present[0].label}: it is in {present[0].place}.")
        meant, settled = self._choose(request, offered) if len(offered) > 1 and self._allowed else (offered, False)
        if len(meant) > 1 and not settled:
            skills.context.caveat = f"That was a guess: {len(meant)} fit, and I was not told which."
        return request.narrowed(meant, beliefs) if 0 < len(meant) < len(present) else request

    def _choose(self, request: Request, offered: list[Belief]) -> tuple[list[Belief], bool]:
        """Those that the person means, and whether they said that any of them will do."""
        layout, topic = self._skills.layout(), ("which", request.said, *sorted(belief.object for belief in offered))
        if (exchange := self._earlier(topic)) is None:
            reply = self._ask_which(topic, request, offered, layout)
            meant = replies.objects_meant(reply, offered, layout.statuses) if reply else offered
            exchange = self._asked[topic] = replace(self._asked[topic], meant=tuple(belief.object for belief in meant))
        return [b for b in offered if b.object in exchange.meant], replies.any_will_do(exchange.reply or "")

    def _ask_which(
        self, topic: tuple[str, ...], request: Request, offered: Sequence[Belief], layout: Layout
    ) -> str | None:
        options = [_described(belief, layout) for belief in offered[:_MOST_OPTIONS]]
        if len(set(options)) < len(options):
            options = [f"{words} ({belief.object})" for words, belief in zip(options, offered, strict=False)]
        text = f"I know of {len(offered)} that fit: {', '.join(options[:-1])} or {options[-1]}. Which do you mean?"
        return self._ask(topic, "which", text, f"{len(offered)} objects fit the request", request.label, "", options)

    def may_ask_where(self, request: Request, beliefs: Sequence[Belief]) -> bool:
        """Not again, unless the object has been seen since."""
        earlier = self._earlier(_where_topic(request))
        return self._allowed and (earlier is None or any(belief.last_seen > earlier.t + 0.01 for belief in beliefs))

    def where(self, request: Request, beliefs: Sequence[Belief], reason: str, hidden: bool) -> list[Spot]:
        """Asks where it is and tells the memory. Returns the spots that the reply points to."""
        skills, layout = self._skills, self._skills.layout()
        last = max(beliefs, key=lambda belief: belief.last_seen, default=None)
        news = last_news(request, last, layout, skills.robot.now(), hidden)
        text = f"{news} Do you know where it is, or shall I search?"
        options = [*(status.place.name for status in layout.statuses if status.place.box), "search"]
        topic = _where_topic(request)
        reply = self._ask(topic, "where", text, reason, request.label, last.object if last else "", options)
        if reply is None:
            return []
        names = [status.place.name for status in replies.places_meant(reply, layout.statuses)]
        neighbours = [] if names else self._neighbours(reply, request)
        names = names or [belief.place for belief in neighbours if belief.place]
        if len(names) == 1:
            label, instance = (last.label, last.object) if last else (request.label, None)
            known = instance and skills.memory.where(t=skills.robot.now(), instance=instance)
            skills.memory.tell(Told(skills.robot.now(), label, names[0], instance if known else None))
            self._asked[topic] = Exchange(skills.robot.now(), reply)
        spots = [spot for spot in map(layout.last_spot, neighbours) if spot]
        spots = spots or [spot for name in names for spot in layout.spots(name)]
        if not spots:
            skills.report("Searching alone", f"the reply {reply[:80]!r} names no place that I can find")
        return spots

    def belongs(self, label: str, failed: Sequence[str], reason: str) -> list[PlaceStatus]:
        """Asks where such a thing goes, and has the memory learn from the reply."""
        skills, topic = self._skills, ("belongs", name_key(label), *failed)
        asked_before, statuses = self._earlier(topic), skills.layout().statuses
        free = [status for status in statuses if status.usable and status.place.name not in failed]
        for other, exchange in reversed(self._asked.items()):  # a stand-in holds while the usual place is blocked
            meant = replies.places_meant(exchange.reply or "", statuses) if other[:2] == topic[:2] else []
            if any(status in free for status in meant):
                return meant
        if asked_before or not self._allowed:
            return []
        options = [s.place.name for s in statuses if s.usable and s.place.box and s.place.kind != "room"]
        text = f"I cannot use the {failed[-1]}. Where else shall I put the {label}?" if failed else None
        reply = self._ask(topic, "belongs", text or f"Where does the {label} go?", reason, label, "", options)
        meant = replies.places_meant(reply or "", statuses)
        if len(meant) == 1 and not failed:
            skills.memory.correct(Correction(skills.robot.now(), label, meant[0].place.name))
        return meant

    def offer(self, belief: Belief) -> bool:
        """Whether a person has taken hold of what the robot holds out. They asked for it, so this interrupts nobody."""
        text = f"Here is the {belief.label}. Tell me when you have hold of it, and I will let go."
        self._skills.report(f"Handing over the {belief.label}", "I let go only once someone has hold of it")
        timeout_s = self._skills.settings.answer_timeout_s
        for _ in range(consent.ASKS):
            reply = self._skills.ask(Question("help", text, belief.label, belief.object, ("ok", "no"), timeout_s))
            if reply is not None and consent.has_hold(reply):
                return True
            if reply is None or replies.calls_off(reply):
                break
            text = f"{consent.ASKING_AGAIN} Do you have hold of the {belief.label}?"
        return False

    def _ask(
        self,
        topic: tuple[str, ...],
        kind: QuestionKind,
        text: str,
        reason: str,
        label: str,
        name: str,
        options: Sequence[str],
    ) -> str | None:
        skills = self._skills
        skills.report(f"Asking: {text}", reason)
        reply = skills.ask(Question(kind, text, label, name, tuple(options), skills.settings.answer_timeout_s))
        if reply is not None and replies.calls_off(reply) and not replies.places_meant(reply, skills.layout().statuses):
            raise Stop(_CALLED_OFF)
        self._asked[topic] = Exchange(skills.robot.now(), reply)
        if reply is None:
            skills.report("Going on alone", "nobody answered")
        return reply

    def _earlier(self, topic: tuple[str, ...]) -> Exchange | None:
        now = self._skills.robot.now()
        for old, exchange in list(self._asked.items()):
            if abs(now - exchange.t) > (_ASK_AGAIN_UNANSWERED_S if exchange.reply is None else _ASK_AGAIN_AFTER_S):
                del self._asked[old]
        return self._asked.get(topic)

    def _neighbours(self, reply: str, request: Request) -> list[Belief]:
        """What "next to the laptop" points to."""
        memory, now = self._skills.memory, self._skills.robot.now()
        named = (belief for thing in replies.things_named(reply) for belief in memory.search(thing, now)[:1])
        return [b for b in named if name_key(b.label) not in request.labels and b.status != "missing"][:1]


def last_news(request: Request, last: Belief | None, layout: Layout, now: float, hidden: bool = False) -> str:
    if last is None:
        return f"I have never seen the {request.label}."
    since = (
        "it isn't there now" if last.status == "missing" else "I can't see it there" if hidden else "it may have moved"
    )
    return f"I last saw the {last.label} {layout.whereabouts(last)} {spoken(now - last.last_seen)} ago, and {since}."


def _where_topic(request: Request) -> tuple[str, ...]:
    return ("where", *request.labels)


def _described(belief: Belief, layout: Layout) -> str:
    return " ".join(filter(None, ("the", belief.color, belief.label, layout.whereabouts(belief))))
