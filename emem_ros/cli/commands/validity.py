"""`emem validity`: each class's configured validity period beside the learned one."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import printable
from emem_ros.cli.memory_file import add_db, open_to_read

if TYPE_CHECKING:
    from emem_ros.memory.dynamics.forecaster import ValidityRow
    from emem_ros.model.validity import Validity


def register(commands: Commands) -> None:
    parser = commands.add_parser("validity", help="show each class's configured and learned validity period")
    parser.add_argument("--yaml", action="store_true", help="print all periods, as learned, as a file for --config")
    add_db(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    with open_to_read(args) as memory:
        rows, configured = memory.validities(), memory.validity
    print(_yaml(configured, rows) if args.yaml else _table(rows) if rows else "The memory has seen no object yet.")


def _table(rows: Sequence[ValidityRow]) -> str:
    from emem_ros.common.durations import spoken

    lines = [("class", "configured", "learned", "evidence", "")]
    for row in rows:
        note = "pinned: the configured period is used" if row.pinned else ""
        lines.append((printable(row.label), spoken(row.configured_s), spoken(row.learned_s), str(row.evidence), note))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _yaml(configured: Validity, rows: Sequence[ValidityRow]) -> str:
    import yaml

    from emem_ros.common.durations import spoken

    periods = configured.to_mapping()
    changed = (row for row in rows if not row.pinned and row.learned_s != row.configured_s)
    periods["classes"] |= {row.label: spoken(max(row.learned_s, 1.0)) for row in changed}
    return yaml.safe_dump(periods, allow_unicode=True).rstrip()
