"""`emem report`: one self-contained HTML page of a memory."""

from __future__ import annotations

import argparse
from pathlib import Path

from emem_ros.cli.arguments import Commands
from emem_ros.cli.memory_file import add_db, add_time, open_to_read, time_of
from emem_ros.cli.output_file import check_output
from emem_ros.cli.progress import Progress
from emem_ros.common.errors import InputError
from emem_ros.common.files import write_whole


def register(commands: Commands) -> None:
    parser = commands.add_parser("report", help="write one HTML page of a memory: map, time slider, pictures, history")
    parser.add_argument("-o", "--output", type=Path, default=Path("emem_report.html"), help="default: %(default)s")
    add_db(parser)
    add_time(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.web.report import report_html

    with open_to_read(args) as memory:
        if args.output.exists() and args.output.samefile(Path(args.db).expanduser()):
            raise InputError(f"--output: {args.output} is the memory itself")
        check_output("--output", args.output, "HTML")
        progress = Progress("objects")
        try:
            page = report_html(memory, time_of(args, memory), f"Memory report: {Path(args.db).name}", progress)
        finally:
            progress.clear()
    write_whole(args.output, page)
    print(args.output)
