"""`emem note`: a state or an attribute of an object or a place, in any words."""

from __future__ import annotations

import argparse

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import printable
from emem_ros.cli.memory_file import add_db, add_time, must_exist, open_to_write
from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key


def register(commands: Commands) -> None:
    parser = commands.add_parser("note", help="say what state an object or a place is in: emem note cup-1 dirty")
    parser.add_argument("subject", metavar="OBJECT|PLACE", help="an object's name, the label of just one, or a place")
    parser.add_argument("words", nargs="+", metavar="STATE", help="such as: dirty, not full, material: wood")
    add_db(parser)
    add_time(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.model.records import Event

    must_exist(args.db)
    words, key = " ".join(args.words), name_key(args.subject)
    with open_to_write(args) as (memory, t):
        places = [status.place.name for status in memory.places(t)]
        beliefs = memory.where(t=t, instance=args.subject)
        if not beliefs and key in map(name_key, places):
            memory.record(Event(t, "note", "succeeded", target=args.subject, reason=words))
            name, states = next((s.place.name, s.states) for s in memory.places(t) if name_key(s.place.name) == key)
        else:
            names = [belief.object for belief in beliefs or memory.where(args.subject, t)]
            if not names:
                raise unknown("object or place", args.subject, [*(b.label for b in memory.objects(t, 300)), *places])
            if len(names) > 1:
                raise InputError(
                    f"{args.subject!r} may be {', '.join(names[:5])}{', ...' * (len(names) > 5)}: name one"
                )
            memory.record(Event(t, "note", "succeeded", instance=names[0], reason=words))
            name, states = names[0], memory.where(t=t, instance=names[0])[0].states
    print(printable(f"{name}: {', '.join(state.name for state in states if not state.stale) or 'no state is known'}."))
