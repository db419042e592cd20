"""Where things go. Corrections become rules, and a rule carries over to things of the same kind or trait."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from emem_ros.common.names import name_key
from emem_ros.language.lexicon import KIND
from emem_ros.language.meaning import or_without
from emem_ros.language.similarity import ALIKE, SAME_THING, listed_as, same_label, semantic_similarity
from emem_ros.memory.episodic.states import is_state_word
from emem_ros.memory.episodic.traits import Described, read_label
from emem_ros.model.answers import PutOption
from emem_ros.model.records import Correction, Event
from emem_ros.model.view import Embedder

_OVERRIDDEN = 0.15  # what is left of a correction after a later one for the same label
_HABIT = 0.2  # the most that the robot's own placements of one label can weigh, where a correction weighs 1
_SAID, _SEEN = 0.7, 0.3  # a correction that shares a trait, which it named or its object only had
_DOUBT = 0.25  # the weight of "somewhere else"
_MOST_PLACEMENTS_CITED = 5


@dataclass(frozen=True)
class _Support:
    place: str
    weight: float
    records: Sequence[Correction | Event]


def where_to_put(
    asked: str | Described,
    corrections: Sequence[Correction],
    placements: Sequence[Event],
    embedder: Embedder | None,
    known: Callable[[str, float], Described] = lambda label, _t: read_label(label),
) -> list[PutOption]:
    """Where experience says that such an object goes, the best first. Both histories are in time order.

    `known` tells what the objects of a label were like at a time.
    """
    thing = read_label(name_key(asked)) if isinstance(asked, str) else asked
    return _options(or_without(partial(_supports, thing, corrections, placements, known), embedder))


def _supports(
    thing: Described,
    corrections: Sequence[Correction],
    placements: Sequence[Event],
    known: Callable[[str, float], Described],
    embedder: Embedder | None,
) -> list[_Support]:
    by_label: dict[str, list[Correction]] = defaultdict(list)
    for correction in corrections:
        by_label[correction.label].append(correction)
    own_labels = {label for label in by_label if _covers(read_label(label), thing)}
    own = [correction for correction in corrections if correction.label in own_labels]
    others = {label: told for label, told in by_label.items() if label not in own_labels and read_label(label).noun}

    ruling = _ruling(own)
    overridden = _latest_per_place([each for each in own if each is not ruling])
    supports = [_Support(each.belongs_in, 2 * _OVERRIDDEN, [each]) for each in overridden]
    supports += _from_traits(thing, [told[-1] for told in others.values()], known)
    if thing.noun:
        supports += _from_kin(thing, others, embedder)
        supports += _from_placements(thing.noun, placements, by_label, embedder)
    if ruling:  # the latest word on this very thing outweighs all else together
        supports.append(_Support(ruling.belongs_in, 2 + 2 * sum(each.weight for each in supports), [ruling]))
    return supports


def _covers(rule: Described, thing: Described) -> bool:
    return thing.has(rule.traits) and (not rule.noun or same_label(thing.noun, rule.noun))


def _ruling(own: Sequence[Correction]) -> Correction | None:
    """The latest of those that none is more exact than. A rule for a passing state is an exception to the others."""
    rules = {label: read_label(label) for label in {each.label for each in own}}
    passing = {label for label, rule in rules.items() if any(is_state_word(value) for _, value in rule.traits)}
    standing = {
        label
        for label in passing or rules
        if not any(
            other.traits > rules[label].traits and (other.noun or not rules[label].noun) for other in rules.values()
        )
    }
    return next((each for each in reversed(own) if each.label in (standing or passing)), None)


def _from_traits(
    thing: Described, latest: Sequence[Correction], known: Callable[[str, float], Described]
) -> Iterator[_Support]:
    """Two or more other things that share a trait with it, and that all go to one place, make a rule of that trait."""
    described = [(each, known(each.label, each.t)) for each in latest] if thing.traits else []
    for trait in sorted(thing.traits):
        sharing = [
            (each, other.noun, trait in read_label(each.label).traits)
            for each, other in described
            if trait in (read_label(each.label).traits if trait[0] == "colour" else other.traits)
        ]
        if len({noun for _, noun, _ in sharing}) > 1 and len({each.belongs_in for each, *_ in sharing}) == 1:
            yield from (_Support(each.belongs_in, _SAID if said else _SEEN, [each]) for each, _, said in sharing)


def _from_kin(thing: Described, others: dict[str, list[Correction]], embedder: Embedder | None) -> Iterator[_Support]:
    wide = _family_rules(thing.noun, others)
    for other, told in others.items():
        rule = read_label(other)
        if weight := semantic_similarity(thing.noun, rule.noun, embedder) or (ALIKE if other in wide else 0.0):
            weight *= _OVERRIDDEN if thing.denies(rule.traits) else 1.0
            yield _Support(told[-1].belongs_in, weight, told[-1:])
            for earlier in _latest_per_place(told[:-1]):
                agrees = earlier.belongs_in == told[-1].belongs_in
                yield _Support(earlier.belongs_in, 0.0 if agrees else weight * _OVERRIDDEN, [earlier])


def _family_rules(label: str, others: dict[str, list[Correction]]) -> set[str]:
    """Labels whose rule covers their whole family: once milk, ham and apples go in the fridge, so may other food."""
    families = {concept[0] for concept in listed_as(label)} & {"food", "kitchenware", "electronics", "personal care"}
    kinds: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for other, told in others.items():
        for concept in listed_as(other)[:1]:
            if concept[0] in families:
                kinds[told[-1].belongs_in][other] = concept[:KIND]
    return {other for rule in kinds.values() if len(set(rule.values())) > 2 for other in rule}


def _from_placements(
    label: str, placements: Sequence[Event], corrections: dict[str, list[Correction]], embedder: Embedder | None
) -> Iterator[_Support]:
    """What the robot did, and nobody corrected. It carries over only from two or more other labels."""
    grouped: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in placements:
        if event.label and event.target:
            grouped[event.label, event.target].append(event)
    kin: dict[str, list[_Support]] = defaultdict(list)
    for (other, place), events in grouped.items():
        objections = [each.t for each in corrections.get(other, ()) if each.belongs_in != place]
        standing = [event for event in events if not objections or event.t > objections[-1]]
        weight, cited = _HABIT * len(standing) / (len(standing) + 1), standing[-_MOST_PLACEMENTS_CITED:]
        if standing and same_label(label, read_label(other).noun):
            yield _Support(place, weight, cited)
        elif standing and (related := semantic_similarity(label, other, embedder)) > ALIKE:
            kin[place].append(_Support(place, weight * related, cited))
            if related == SAME_THING:
                yield kin[place].pop()
    for supports in kin.values():
        if len(supports) > 1:
            yield from (_Support(each.place, each.weight / len(supports), each.records) for each in supports)


def _latest_per_place(corrections: Sequence[Correction]) -> list[Correction]:
    return list({correction.belongs_in: correction for correction in corrections}.values())


def _options(supports: Sequence[_Support]) -> list[PutOption]:
    weights: dict[str, float] = defaultdict(float)
    records: dict[str, list[Correction | Event]] = defaultdict(list)
    for support in supports:
        weights[support.place] += support.weight
        records[support.place] += support.records
    total = sum(weights.values()) + _DOUBT
    ranked = sorted(weights, key=lambda place: (-round(weights[place], 9), -max(each.t for each in records[place])))
    return [PutOption(place, weights[place] / total, _ids(records[place])) for place in ranked]


def _ids(records: Sequence[Correction | Event]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.id for each in sorted(records, key=lambda each: each.t) if each.id is not None))
