"""Finds the commands, runs one, and turns what a user can mend into one line and exit status 2."""

import argparse
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence

from emem_ros import __version__
from emem_ros.cli import commands
from emem_ros.common.errors import EmemError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="emem", description="A robot's object memory: where things are now.")
    parser.add_argument("--version", action="version", version=f"emem_ros {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    try:
        return args.run(args) or 0
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (EmemError, OSError) as error:
        print(f"emem: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
