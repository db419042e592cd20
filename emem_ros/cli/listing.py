"""Prints beliefs: a few lines each for a person, or the log's JSON for a program."""

from __future__ import annotations

import argparse
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emem_ros.model.answers import Belief

MOST_CANDIDATES = 4
LEAST_SHOWN = 0.01


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="answer as a log's query does")


def add_limit(parser: argparse.ArgumentParser) -> None:
    def count(text: str) -> int:
        if not text.isdecimal() or not 1 <= int(text) <= 10**9:
            raise argparse.ArgumentTypeError(f"takes a whole number from 1 up, not {text!r}")
        return int(text)

    parser.add_argument("--limit", type=count, metavar="N", help="list at most so many (default: all)")


def print_beliefs(beliefs: Sequence[Belief], t: float, as_json: bool, if_none: str) -> None:
    from emem_ros.io.log_answers import belief_json

    if as_json:
        print(json.dumps({"objects": [belief_json(belief) for belief in beliefs]}))
    elif beliefs:
        print("\n".join(printable(line) for belief in beliefs for line in _lines(belief, t)))
    else:
        print(printable(if_none))


def printable(text: str) -> str:
    """Labels and captions come from outside, and must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _lines(belief: Belief, t: float) -> list[str]:
    from emem_ros.common.durations import spoken
    from emem_ros.memory.explain import whereabouts

    what = " ".join(filter(None, (belief.color, belief.label)))
    lines = [f"{belief.object} ({what}): {belief.status}, last seen {spoken(max(0.0, t - belief.last_seen))} ago"]
    shares = [(c.probability, whereabouts(c.place, c.position)) for c in belief.candidates[:MOST_CANDIDATES]]
    shares = [(share, where) for share, where in shares if share >= LEAST_SHOWN]
    if (rest := 1 - sum(share for share, _ in shares)) >= LEAST_SHOWN:
        shares.append((rest, "elsewhere"))
    lines += [f"  {share:4.0%}  {where}" for share, where in shares]
    if belief.states:
        lines.append(f"  {', '.join(state.name + ' (stale)' * state.stale for state in belief.states)}")
    if belief.caption:
        age = spoken(max(0.0, t - (belief.captioned_at or belief.last_seen)))
        lines.append(f'  described {age} ago as "{belief.caption}"')
    if belief.note:
        lines.append(f"  note: {belief.note}")
    return lines
