"""Where things go. Corrections become rules, and a rule carries over to other things of the same kind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from emem_ros.common.names import name_key
from emem_ros.language.lexicon import KIND
from emem_ros.language.meaning import or_without
from emem_ros.language.similarity import ALIKE, SAME_THING, listed_as, same_label, semantic_similarity
from emem_ros.model.answers import PutOption
from emem_ros.model.records import Correction, Event
from emem_ros.model.view import Embedder

_OVERRIDDEN = 0.15  # what is left of a correction after a later one for the same label
_HABIT = 0.2  # the most that the robot's own placements of one label can weigh, where a correction weighs 1
_DOUBT = 0.25  # the weight of "somewhere else"
_MOST_PLACEMENTS_CITED = 5


@dataclass(frozen=True)
class _Support:
    place: str
    weight: float
    records: Sequence[Correction | Event]


def where_to_put(
    label: str, corrections: Sequence[Correction], placements: Sequence[Event], embedder: Embedder | None
) -> list[PutOption]:
    """Where experience says that such an object goes, the best first. Both histories are in time order."""
    return _options(or_without(partial(_supports, name_key(label), corrections, placements), embedder))


def _supports(
    label: str, corrections: Sequence[Correction], placements: Sequence[Event], embedder: Embedder | None
) -> list[_Support]:
    by_label: dict[str, list[Correction]] = defaultdict(list)
    for correction in corrections:
        by_label[correction.label].append(correction)
    own_labels = {other for other in by_label if same_label(label, other)}
    own = [correction for correction in corrections if correction.label in own_labels]
    others = {other: told for other, told in by_label.items() if other not in own_labels}

    supports = [_Support(each.belongs_in, 2 * _OVERRIDDEN, [each]) for each in _latest_per_place(own[:-1])]
    supports += _from_kin(label, others, embedder)
    supports += _from_placements(label, placements, by_label, embedder)
    if own:  # the latest word on this very label outweighs all else together
        supports.append(_Support(own[-1].belongs_in, 2 + 2 * sum(each.weight for each in supports), own[-1:]))
    return supports


def _from_kin(label: str, others: dict[str, list[Correction]], embedder: Embedder | None) -> Iterator[_Support]:
    wide = _family_rules(label, others)
    for other, told in others.items():
        if weight := semantic_similarity(label, other, embedder) or (ALIKE if other in wide else 0.0):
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
        if standing and same_label(label, other):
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
