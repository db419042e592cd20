"""Which calls a model may make now. Nothing that it reads can widen this."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from emem_ros.agent.body import Situation
from emem_ros.agent.calls import Call, Menu, Tool
from emem_ros.agent.prompts import TOOLS
from emem_ros.language.orders import Order
from emem_ros.model.answers import PlaceStatus


@dataclass
class Progress:
    """How far one instruction has got."""

    text: str
    order: Order | None  # as the ordinary planner reads it, if it can
    things: list[str]  # what the instruction names, and what the memory has answered; only these may be touched
    retrieves: bool = True
    failed: set[tuple[bool, str]] = field(default_factory=set)  # whether in putting down, and at which place
    asked: set[str] = field(default_factory=set)
    achieved: Call | None = None  # the last action or write that succeeded


def menu(progress: Progress, situation: Situation, places: Sequence[PlaceStatus]) -> Menu:
    """An order to find moves no object, an order to move writes nothing, and a piece of news does not drive."""
    order, tools = progress.order, []
    if progress.retrieves:
        tools += _questions(progress, places)
    if order is None or order.is_news:
        tools += _writes(progress.things, places)
    if order is None or not order.is_news:
        tools += _actions(progress, situation, places)
    tools += [TOOLS["done"]] if progress.achieved else []
    return _possible([*tools, TOOLS["give_up"]])


def hearing_menu(label: str, places: Sequence[PlaceStatus]) -> Menu:
    return _possible([*_writes([label], places), TOOLS["skip"]])


def _questions(progress: Progress, places: Sequence[PlaceStatus]) -> list[Tool]:
    things, order = progress.things, progress.order
    texts = [*things, *([order.what] if order and order.what else [])] or [progress.text]
    at_places = [TOOLS["what_is_at"].offered(place=_names(places))] if order is None else []
    return [
        TOOLS["where"].offered(free=order is None, label=things),
        TOOLS["search"].offered(free=order is None, text=texts),
        TOOLS["where_to_put"].offered(free=True, label=things),
        *at_places,
    ]


def _writes(labels: Sequence[str], places: Sequence[PlaceStatus]) -> list[Tool]:
    return [
        TOOLS["told"].offered(label=labels, place=_names(places)),
        TOOLS["correction"].offered(label=labels, belongs_in=_names(places)),
    ]


def _actions(progress: Progress, situation: Situation, places: Sequence[PlaceStatus]) -> list[Tool]:
    things, order = progress.things, progress.order
    topics = [about for about in ("where", "belongs") if situation.may_ask and about not in progress.asked]
    unsearched = [name for name in _names(places) if (False, name) not in progress.failed]
    tools = [TOOLS["look"].offered(label=things, place=unsearched)]
    if situation.can_manipulate and (order is None or order.carries):
        furniture = _names([status for status in places if status.place.kind != "room"])
        untried = [name for name in furniture if (True, name) not in progress.failed]
        holding = [TOOLS["put"].offered(place=untried), TOOLS["hand_over"]]
        tools += holding if situation.held else [TOOLS["pick"].offered(label=things, place=unsearched)]
    return [*tools, TOOLS["ask"].offered(label=things, about=topics)]


def _names(places: Sequence[PlaceStatus]) -> list[str]:
    return [status.place.name for status in places]


def _possible(tools: Sequence[Tool]) -> Menu:
    return [tool for tool in tools if all(argument.choices for argument in tool.arguments)]
