"""`emem tell`, `correct`, `forget` and `reset`: a person's word, to the file or to the node that holds it."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import print_beliefs, printable
from emem_ros.cli.memory_file import add_db, add_time, must_exist, open_to_write
from emem_ros.common.errors import InputError

if TYPE_CHECKING:
    from emem_ros.model.answers import Belief
    from emem_ros.model.client import MemoryClient


def register(commands: Commands) -> None:
    told = commands.add_parser("tell", help="say where an object is now")
    told.add_argument("object", metavar="OBJECT", help="a label, an object's name, or words such as `red mug`")
    told.add_argument("place", metavar="PLACE", help="or `not there`")
    corrected = commands.add_parser("correct", help="say where such an object belongs")
    corrected.add_argument("label", metavar="LABEL")
    corrected.add_argument("place", metavar="PLACE")
    forgotten = commands.add_parser("forget", help="forget an object, or every object of a label")
    forgotten.add_argument("words", nargs="+", metavar="OBJECT", help="a label, or an object's name")
    emptied = commands.add_parser("reset", help="forget everything but the places that were named")
    emptied.add_argument("--yes", action="store_true", help="do not ask first")
    for parser, run in ((told, tell), (corrected, correct), (forgotten, forget), (emptied, reset)):
        add_db(parser)
        parser.set_defaults(run=run)
    for parser in (told, corrected):
        add_time(parser)
        parser.add_argument("--new-place", action="store_true", help="though its name looks like a slip for another")


def tell(args: argparse.Namespace) -> None:
    from emem_ros.model.failures import Failure
    from emem_ros.model.records import Edit, Told

    with open_to_write(args) as (memory, t):
        named = _meant(memory, args.object, t)
        if Failure.read(args.place) is Failure.NOT_THERE:
            print(printable(memory.edit(Edit(t, "gone", (named.object if named else args.object,))).summary))
            return
        label, instance = (named.label, named.object) if named else (args.object, None)
        memory.tell(Told(t, label, _place(memory, args, t), instance))
        beliefs = [belief for belief in memory.where(label, t) if abs(belief.last_seen - t) < 1e-3]
    print_beliefs(beliefs, t, False, "Noted in its history: the memory has newer news of it.")


def _meant(memory: MemoryClient, words: str, t: float) -> Belief | None:
    """The known object that a name or a description means. None for a label, or for a new kind of thing."""
    from emem_ros.model.answers import SURE_MATCH

    if (named := memory.where(t=t, instance=words)) or memory.where(words, t):
        return named[0] if named else None
    fitting = [belief for belief in memory.search(words, t) if (belief.match or 0.0) >= SURE_MATCH]
    if len(fitting) > 1 and fitting[0].match == fitting[1].match:
        raise InputError(f"which {words}? Give a name: {', '.join(belief.object for belief in fitting[:9])}")
    return fitting[0] if fitting else None


def _place(memory: MemoryClient, args: argparse.Namespace, t: float) -> str:
    from emem_ros.common.names import name_key
    from emem_ros.language.spelling import misspelling_of

    names = [status.place.name for status in memory.places(t)]
    if name_key(args.place) not in map(name_key, names):
        if not args.new_place and (meant := misspelling_of(args.place, names)):
            raise InputError(f"there is no place {args.place!r}: did you mean {meant!r}? If not, add --new-place")
        print(printable(f"{args.place!r} is a new place: `emem place remove` takes it away."), file=sys.stderr)
    return str(args.place)


def correct(args: argparse.Namespace) -> None:
    from emem_ros.model.records import Correction

    with open_to_write(args) as (memory, t):
        memory.correct(Correction(t, args.label, _place(memory, args, t)))
    print(printable(f"Noted: {args.label} belongs in {args.place}."))


def forget(args: argparse.Namespace) -> None:
    must_exist(args.db)
    with open_to_write(args) as (memory, _):
        changes = memory.forget(" ".join(args.words))
    print(printable(f"Forgot {', '.join(change.object for change in changes) or 'a glimpse'}."))


def reset(args: argparse.Namespace) -> int:
    must_exist(args.db)
    if not args.yes:
        if not sys.stdin.isatty():
            raise InputError(f"reset erases what {args.db} has seen and learned: add --yes to confirm")
        if input(f"Erase what {args.db} has seen and learned? [y/N] ").strip().lower() not in ("y", "yes"):
            return 1
    with open_to_write(args) as (memory, _):
        memory.reset()
    print("Forgot everything but the places that were named.")
    return 0
