"""Finds the commands, runs one, and turns what a user can mend into one line and exit status 2."""

import argparse
import importlib.util
import io
import logging
import os
import pkgutil
import re
import sys
from collections.abc import Sequence

from emem_ros import __version__
from emem_ros.cli import commands
from emem_ros.cli.listing import printable
from emem_ros.common.errors import EmemError, InputError

_ROS_MODULE = re.compile(r"rclpy.*|\w+_(msgs|srvs|interfaces).*|emem_ros(\.(msg|srv|action))?")


class _Warnings(logging.Handler):
    """What the package logs goes to standard error, a line each."""

    def emit(self, record: logging.LogRecord) -> None:
        print("warning:", printable(record.getMessage()).removeprefix("warning: "), file=sys.stderr, flush=True)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="emem", description="A robot's object memory: where things are now.")
    parser.add_argument("--version", action="version", version=f"emem_ros {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args, warnings = build_parser().parse_args(argv), _Warnings(logging.WARNING)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label that the locale cannot spell is no fault
    logging.getLogger("emem_ros").addHandler(warnings)
    try:
        _check_encoding(args)
        return args.run(args) or 0
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (EmemError, OSError) as error:
        print(f"emem: {error}", file=sys.stderr)
        return 2
    except ImportError as error:
        if not _ROS_MODULE.fullmatch(error.name or "") or importlib.util.find_spec("rclpy"):
            raise
        print(
            f"emem: `{args.command}` needs ROS 2 here: source a workspace that has emem_ros, or use ./run",
            file=sys.stderr,
        )
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        logging.getLogger("emem_ros").removeHandler(warnings)


def _check_encoding(args: argparse.Namespace) -> None:
    """A file's name may be any bytes, but words may not."""
    for value in vars(args).values():
        for word in value if isinstance(value, list) else [value]:
            if isinstance(word, str) and any("\ud800" <= character <= "\udfff" for character in word):
                raise InputError(f"the argument {word!r:.60} is not UTF-8: set the terminal's encoding to UTF-8")
